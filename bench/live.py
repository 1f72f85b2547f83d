"""From a line printed on the host until each of many watchers has its text."""

import asyncio
import json
import re
import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from websockets.asyncio.client import ClientConnection, connect

from bench.figures import Failed, Figure, confirm, percentile
from bench.lab import Lab
from bench.site import Site, manifest

_SECONDS_APART = 1.037  # in step with none of the product's timers
_WORKLOAD = """
import os, time
print("ready", flush=True)
while not os.path.exists("go"):
    time.sleep(0.05)
for number in range({lines}):
    time.sleep({apart})
    print(f"line {{number}} printed at {{time.time():.6f}}.", flush=True)
while not os.path.exists("stop"):
    time.sleep(0.05)
"""
_LINE = re.compile(r"line (\d+) printed at (\d+\.\d+)\.")


class Watcher:
    """A socket, and a connection to fetch over. Its HTTP is bare, since 200 of these share the portal's cores."""

    def __init__(self, site: Site, run: str, socket: ClientConnection, after: int) -> None:
        self._site, self._run, self._socket, self._after = site, run, socket, after
        self._http: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self._news = asyncio.Event()
        self.messages: list[float] = []  # when each came
        self.lines: dict[int, tuple[float, float]] = {}  # when each was printed, and when it came
        self.fetches = 0

    async def watch(self, lines: int) -> None:
        listening = asyncio.create_task(self._listen(lines))
        try:
            while True:
                await self._news.wait()
                self._news.clear()
                if listening.done():
                    listening.result()
                    confirm(len(self.lines) == lines, "The portal closed a socket.")
                if len(self.lines) < lines:
                    await self.catch_up()
                if len(self.lines) == lines:
                    return
        finally:
            listening.cancel()
            if self._http:
                self._http[1].close()

    async def catch_up(self) -> None:
        more = True
        while more:
            body = await self._get(f"/api/v1/runs/{self._run}/events/?after={self._after}")
            self._take(body)
            page = json.loads(body)
            self._after = max([self._after, *(event["number"] for event in page["results"])])
            more = page["next"] is not None
            self.fetches += 1

    async def _listen(self, lines: int) -> None:
        try:
            async for message in self._socket:
                self.messages.append(time.time())
                if not self._take(str(message)) or len(self.lines) == lines:  # only a nudge calls for a fetch
                    self._news.set()
        finally:
            self._news.set()

    def _take(self, text: str) -> bool:
        now, found = time.time(), _LINE.findall(text)
        for number, printed in found:
            self.lines.setdefault(int(number), (float(printed), now))
        return bool(found)

    async def _get(self, path: str) -> str:
        token = self._site.customer.headers["Authorization"]
        for _ in range(2):  # the server closes a connection that was idle
            if self._http is None:
                self._http = await asyncio.open_connection("127.0.0.1", self._site.portal.port)
            reader, writer = self._http
            with suppress(asyncio.IncompleteReadError, ConnectionError):
                writer.write(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: {token}\r\n\r\n".encode())
                head = (await reader.readuntil(b"\r\n\r\n")).decode()
                length = re.search(r"(?i)content-length: (\d+)", head)
                if not (head.startswith("HTTP/1.1 200") and length):
                    raise Failed(f"A fetch of events was answered with {head.splitlines()[0]}.")
                return (await reader.readexactly(int(length[1]))).decode()
            writer.close()
            self._http = None
        raise Failed("The portal dropped a fetch of events twice.")


async def _watch(lab: Lab, run: str, workdir: Path) -> list[Watcher]:
    site = lab.site
    address = f"ws://127.0.0.1:{site.portal.port}/ws/runs/{run}/"
    headers = {"Authorization": site.customer.headers["Authorization"]}
    after = site.one("SELECT max(number) FROM remote_event WHERE job_id = %s", run)
    async with AsyncExitStack() as sockets:
        watchers = []
        for _ in range(lab.sizes.sockets):
            socket = await sockets.enter_async_context(connect(address, additional_headers=headers, proxy=None))
            watchers.append(Watcher(site, run, socket, after))
        await watchers[0].catch_up()  # a warm-up
        (workdir / "go").touch()
        try:
            async with asyncio.timeout(lab.sizes.lines * _SECONDS_APART + 60):
                await asyncio.gather(*(watcher.watch(lab.sizes.lines) for watcher in watchers))
        except TimeoutError:
            raise Failed("A minute after the last line, some watchers still lacked it.") from None
    return watchers


def to_watchers(lab: Lab) -> Figure:
    site, workdir = lab.site, lab.new_folder("live")
    (workdir / "lines.py").write_text(_WORKLOAD.format(lines=lab.sizes.lines, apart=_SECONDS_APART))
    run = site.start_run(
        site.add_manifest(site.rentals(1)[0], manifest(workdir, "python3 lines.py")), steps=["execution"]
    )
    try:
        site.wait_for_line(run, "ready")
        watchers = asyncio.run(_watch(lab, run, workdir))
    finally:
        (workdir / "go").touch()
        (workdir / "stop").touch()
        site.wait_for_end([run])
    site.confirm_passed(run, "execution")
    lines = [1000 * (came - printed) for watcher in watchers for printed, came in watcher.lines.values()]
    # Each line is one event and one message, so the two pair up in order.
    nudges = [
        1000 * (came - printed)
        for watcher in watchers
        for (printed, _), came in zip(sorted(watcher.lines.values()), watcher.messages, strict=False)
    ]
    details = {
        "sockets": len(watchers),
        "fetches": sum(watcher.fetches for watcher in watchers),
        "socket_message_alone_p95_ms": percentile(nudges, 95),
    }
    return Figure(percentile(lines, 95), {"line_ms": lines}, details)
