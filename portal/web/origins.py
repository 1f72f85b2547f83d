"""Keep other sites' pages from opening a socket with a visitor's cookie."""

from typing import Any

from django.conf import settings


async def turn_away(scope: Any, receive: Any, send: Any) -> None:
    await receive()
    await send({"type": "websocket.close"})


def same_origin_only(inner: Any) -> Any:
    """Browsers always send an Origin. Scripts send none, so Channels' own validator would shut them out."""

    async def guard(scope: Any, receive: Any, send: Any) -> None:
        headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
        origin = headers.get(b"origin")
        host = headers.get(b"host")
        # A portal on https takes only its own address: its plain http twin is another site.
        aliases = () if settings.SITE_URL.startswith("https:") else (f"http://{host}", f"https://{host}")
        allowed = origin in (None, settings.SITE_URL, *aliases)
        await (inner if allowed else turn_away)(scope, receive, send)

    return guard
