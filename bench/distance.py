"""A relay on loopback that makes a server seem far away."""

import asyncio
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from tests.support.programs import free_port

Line = asyncio.Queue[tuple[float, bytes]]  # what is on its way, and when it arrives


@contextmanager
def far_away(addresses: Sequence[str], port: int, round_trip: float) -> Iterator[int]:
    """Gives another port of those addresses, where each byte takes half the round trip in each direction."""

    async def relay(near_in: asyncio.StreamReader, near_out: asyncio.StreamWriter) -> None:
        await asyncio.sleep(round_trip)  # TCP's own handshake, which the server sees the end of half a trip later
        there, back = Line(), Line()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(_take(near_in, there, round_trip / 2))
            await asyncio.sleep(round_trip / 2)
            far_in, far_out = await asyncio.open_connection(near_out.get_extra_info("sockname")[0], port)
            tasks.create_task(_take(far_in, back, round_trip / 2))
            tasks.create_task(_deliver(there, far_out))
            tasks.create_task(_deliver(back, near_out))

    loop, near_port = asyncio.new_event_loop(), free_port()
    server = loop.run_until_complete(asyncio.start_server(relay, addresses, near_port))
    threading.Thread(target=loop.run_forever, name="relay", daemon=True).start()
    try:
        yield near_port
    finally:
        loop.call_soon_threadsafe(server.close)


async def _take(source: asyncio.StreamReader, line: Line, delay: float) -> None:
    with suppress(OSError):
        while chunk := await source.read(2**18):
            line.put_nowait((time.monotonic() + delay, chunk))
    line.put_nowait((time.monotonic() + delay, b""))


async def _deliver(line: Line, target: asyncio.StreamWriter) -> None:
    with closing(target):
        while True:
            arrival, chunk = await line.get()
            await asyncio.sleep(arrival - time.monotonic())
            if not chunk or target.is_closing():
                return
            target.write(chunk)
