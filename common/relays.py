"""One subscription for each group in a process, however many sockets listen to it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any, cast

from channels.layers import get_channel_layer

Listener = Callable[[dict[str, Any]], None]

_GAP_SECONDS = 0.1  # what follows sooner is handed on together, so that a chatty job cannot fill the process


class _Relay:
    def __init__(self, group: str) -> None:
        self.listeners: set[Listener] = set()
        self._group, self._loop = group, asyncio.get_running_loop()
        self._layer = cast(Any, get_channel_layer())
        self._held: list[dict[str, Any]] = []
        self._not_before = 0.0
        self._channel = asyncio.create_task(self._layer.new_channel())
        self._receiving = asyncio.create_task(self._receive())

    async def subscribe(self) -> None:
        """For each new listener, since the in-memory layer forgets a subscription after a day."""
        await self._layer.group_add(self._group, await asyncio.shield(self._channel))

    async def close(self) -> None:
        self._receiving.cancel()
        if self._channel.done() and not self._channel.cancelled() and not self._channel.exception():
            await self._layer.group_discard(self._group, self._channel.result())

    async def _receive(self) -> None:
        channel = await self._channel
        while True:
            message = await self._layer.receive(channel)
            if not self._held:
                self._loop.call_at(self._not_before, self._hand_on)
            self._held.append(message)

    def _hand_on(self) -> None:
        held, self._held, self._not_before = self._held, [], self._loop.time() + _GAP_SECONDS
        for message in held:
            for listener in self.listeners:
                listener(message)


_relays: dict[tuple[asyncio.AbstractEventLoop, str], _Relay] = {}


@asynccontextmanager
async def listening(group: str, listener: Listener) -> AsyncIterator[None]:
    """Meanwhile, call the listener with each message that is announced to the group."""
    key = (asyncio.get_running_loop(), group)
    relay = _relays[key] = _relays.get(key) or _Relay(group)
    relay.listeners.add(listener)
    try:
        await relay.subscribe()
        yield
    finally:
        relay.listeners.remove(listener)
        if not relay.listeners:
            await _relays.pop(key).close()
