"""Refuse a request that is too large before Django has spooled it to disk, or that the disk has no room for."""

import asyncio
from contextlib import suppress
from io import BytesIO
from typing import Any

from asgiref.sync import ThreadSensitiveContext
from channels.db import database_sync_to_async
from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.core.handlers.asgi import ASGIRequest
from django.db import DatabaseError
from django.urls import Resolver404, resolve
from rest_framework.exceptions import AuthenticationFailed

from accounts.api.authentication import token_in
from accounts.api.parsers import MAX_JSON_BYTES
from common.errors import Forbidden, Problem, TooLarge
from common.full_disk import DiskFull, is_disk_full
from portal.web.views import refusal

ANYONE_MAY_SEND = MAX_JSON_BYTES
_DRAIN_SECONDS = 10


def within_limits(inner: Any) -> Any:
    async def guard(scope: Any, receive: Any, send: Any) -> None:
        limit: int | None = None  # looked up only for a large request
        received, more = 0, True

        async def refused(size: int) -> bool:
            nonlocal limit
            if size > ANYONE_MAY_SEND and limit is None:
                async with ThreadSensitiveContext():
                    limit = await _limit(scope)
            return limit is not None and size > limit

        async def counted() -> Any:
            nonlocal received, more
            message = await receive()
            received += len(message.get("body", b""))
            more = message.get("more_body", False)
            if not await refused(received):
                return message
            await _refuse(scope, _too_large(limit or 0), receive if more else None, send)
            return {"type": "http.disconnect"}

        declared = dict(scope["headers"]).get(b"content-length", b"")
        if declared.isdigit() and await refused(int(declared[:18])):
            return await _refuse(scope, _too_large(limit or 0), receive, send)
        try:
            await inner(scope, counted, send)
        except OSError as error:  # Django spools a body before any of its own handlers run
            if not is_disk_full(error):
                raise
            await _refuse(scope, DiskFull(), receive if more else None, send)

    return guard


@database_sync_to_async
def _limit(scope: Any) -> int:
    try:
        request = ASGIRequest(scope, BytesIO())
        view = getattr(resolve(request.path_info).func, "view_class", None)
        if header := request.headers.get("Authorization"):
            token_in(header)
        elif "_auth_user_id" not in SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME)):
            return ANYONE_MAY_SEND
    except (Resolver404, AuthenticationFailed, Forbidden, ValueError, DatabaseError):
        return ANYONE_MAY_SEND
    if request.content_type == "multipart/form-data":
        return int(settings.MAX_UPLOAD_BYTES)
    return max(ANYONE_MAY_SEND, getattr(view, "max_json_bytes", settings.DATA_UPLOAD_MAX_MEMORY_SIZE))


def _too_large(limit: int) -> Problem:
    return TooLarge(
        "too_large", f"The request is larger than the {limit / 2**20:g} MiB that this address takes from you."
    )


async def _refuse(scope: Any, cause: Problem, receive: Any, send: Any) -> None:
    response = refusal(scope["path"], cause)
    headers = {"content-type": response["Content-Type"], "content-length": len(response.content), "connection": "close"}
    encoded = [(name.encode(), str(value).encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": cause.status, "headers": encoded})
    await send({"type": "http.response.body", "body": response.content, "more_body": True})
    # Most clients read only once they have sent everything, and would see a reset in place of the answer.
    with suppress(TimeoutError):
        async with asyncio.timeout(_DRAIN_SECONDS):
            while receive and (await receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})
