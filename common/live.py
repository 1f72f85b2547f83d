"""Tell open pages that there is more. A nudge carries no data: the page asks for it, under its own rights."""

import asyncio

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.db import transaction

_server_loop: asyncio.AbstractEventLoop | None = None


def send_from(loop: asyncio.AbstractEventLoop | None) -> None:
    """Name the loop that sends. The in-memory layer only wakes sockets promptly from their own loop."""
    global _server_loop
    _server_loop = loop


def announce(*groups: str, kind: str = "nudge") -> None:
    """Once the transaction commits, call the handler named `kind` on every socket of these groups."""

    def send_all() -> None:  # not a partial: Django logs a failed callback by its name, and a partial has none
        for group in groups:
            _send(group, kind)

    transaction.on_commit(send_all, robust=True)


def _send(group: str, kind: str) -> None:
    layer = get_channel_layer()
    if layer is None:
        return
    if _server_loop is None:
        async_to_sync(layer.group_send)(group, {"type": kind})
    else:
        asyncio.run_coroutine_threadsafe(layer.group_send(group, {"type": kind}), _server_loop)
