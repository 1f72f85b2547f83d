"""Keep other sites' pages from opening a socket with a visitor's cookie."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings


async def turn_away(scope: Any, receive: Any, send: Any) -> None:
    await receive()
    await send({"type": "websocket.close"})


def same_origin_only(inner: Any) -> Any:
    """Browsers always send an Origin. Scripts send none, so Channels' own validator would shut them out."""

    async def guard(scope: Any, receive: Any, send: Any) -> None:
        headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
        origin = headers.get(b"origin")
        allowed = origin in (None, settings.SITE_URL) or urlsplit(origin).netloc == headers.get(b"host")
        await (inner if allowed else turn_away)(scope, receive, send)

    return guard
