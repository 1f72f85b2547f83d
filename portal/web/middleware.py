"""What every page response goes through."""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from common.api import problem
from common.database import release_connection
from common.errors import Problem
from common.files import new_files, remove_strays

POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
_SENT_AT_ONCE = 64 * 2**10  # what the server buffers without waiting for the reader


def content_security_policy(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


class ProblemPages(MiddlewareMixin):
    """Show a refusal that no form caught as a page with its reason."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Problem):
            return render(request, "problem.html", {"problem": error}, status=error.status)
        return None


def no_stray_files(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        with new_files() as names:
            response = respond(request)
        failed = response.status_code >= 400 and response.status_code != 503  # then a commit's outcome is unknown
        if failed or "Idempotent-Replayed" in response:
            remove_strays(names)
        return response

    return middleware


def untrusted_proxy(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Name the setting, where a redirect to https would go round for ever."""

    def middleware(request: HttpRequest) -> HttpResponse:
        disbelieved = request.headers.get("X-Forwarded-Proto") == "https" and not request.is_secure()
        if disbelieved and settings.SECURE_SSL_REDIRECT:
            address = request.META.get("REMOTE_ADDR")
            return problem(400, "untrusted_proxy", f"The proxy at {address} is not in RACKPROOF_TRUSTED_PROXIES.")
        return respond(request)

    return middleware


def streamed_downloads(respond: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    """Given a plain iterator, Django's ASGI handler would warn and read all of it into memory.

    Django keeps a request's database connection until its answer is sent, so slow readers would hold the whole pool.
    """

    async def one_by_one(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
        while (chunk := await sync_to_async(lambda: next(chunks, None))()) is not None:
            yield chunk

    def middleware(request: HttpRequest) -> Any:
        response = respond(request)
        if response.streaming or len(response.content) > _SENT_AT_ONCE:
            release_connection()
        if response.streaming and not response.is_async and isinstance(request, ASGIRequest):
            response.streaming_content = one_by_one(iter(response.streaming_content))
        return response

    return middleware
