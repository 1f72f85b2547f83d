"""Tell open pages what is new. Messages are not kept: whoever misses one reads the same from the database."""

import asyncio

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.db import transaction

MAX_LOG_BYTES = 64 * 2**10  # of events in one message

_server_loop: asyncio.AbstractEventLoop | None = None


class Outbox:
    """What one socket has yet to send. A reader who falls behind gets a nudge in place of what does not fit."""

    def __init__(self) -> None:
        self._log: list[str] = []
        self._size, self._changed = 0, False

    def nudge(self) -> None:
        self._changed = True

    def add_log(self, events: str) -> None:
        """Takes JSON objects with commas between them, so that they are encoded once for all sockets."""
        self._size += len(events)
        if self._size <= MAX_LOG_BYTES:
            self._log.append(events)
        else:
            self.nudge()

    def take(self) -> list[str]:
        messages = [f'{{"type": "log", "events": [{", ".join(self._log)}]}}'] if self._log else []
        if self._changed:
            messages.append('{"type": "changed"}')
        self._log, self._size, self._changed = [], 0, False
        return messages


def send_from(loop: asyncio.AbstractEventLoop | None) -> None:
    """Name the loop that sends. The in-memory layer only wakes sockets promptly from their own loop."""
    global _server_loop
    _server_loop = loop


def announce(*groups: str, kind: str = "nudge", **fields: str) -> None:
    """Once the transaction commits, send a message of this kind to every socket of these groups."""

    def send_all() -> None:  # not a partial: Django logs a failed callback by its name, and a partial has none
        for group in groups:
            _send(group, {"type": kind, **fields})

    transaction.on_commit(send_all, robust=True)


def _send(group: str, message: dict[str, str]) -> None:
    layer = get_channel_layer()
    if layer is None:
        return
    if _server_loop is None:
        async_to_sync(layer.group_send)(group, message)
    else:
        asyncio.run_coroutine_threadsafe(layer.group_send(group, message), _server_loop)
