"""Answer a form with a secret that is stored nowhere, not even in the session."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers


def shown_once(
    request: HttpRequest, secret: str, *, title: str, intro: str, back: str, usage: str = ""
) -> HttpResponse:
    shown = {"secret": secret, "title": title, "intro": intro, "back": back, "usage": usage}
    response = render(request, "accounts/shown_once.html", shown, status=201)
    add_never_cache_headers(response)
    return response
