"""From a line printed on the host until each of many watchers has its text."""

import asyncio
import json
import re
import time
from contextlib import AsyncExitStack, suppress
from itertools import cycle
from pathlib import Path
from typing import Any

from websockets.asyncio.client import ClientConnection, connect

from bench.figures import Failed, Figure, percentile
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
    """Follows a log as a page does. Its HTTP is bare, since 200 of these share the portal's cores."""

    def __init__(self, site: Site, run: str, header: tuple[str, str], socket: ClientConnection, after: int) -> None:
        self._site, self._run, self._header, self._socket, self._after = site, run, header, socket, after
        self._http: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self.lines: dict[int, tuple[float, float]] = {}  # when each was printed, and when it came
        self.fetches = 0

    async def watch(self, lines: int) -> None:
        try:
            async for text in self._socket:
                message = json.loads(text)
                if message["type"] != "log" or not self._follow_on(message["events"]):
                    await self._catch_up()
                if len(self.lines) == lines:
                    return
            raise Failed("The portal closed a socket.")
        finally:
            if self._http:
                self._http[1].close()

    def _follow_on(self, events: list[dict[str, Any]]) -> bool:
        """Returns False at a gap in the numbers."""
        for event in events:
            if event["number"] > self._after + 1:
                return False
            self._take(event)
        return True

    async def _catch_up(self) -> None:
        more = True
        while more:
            page = json.loads(await self._get(f"/api/v1/runs/{self._run}/events/?kind=log&after={self._after}"))
            for event in page["results"]:
                self._take(event)
            more = page["next"] is not None
            self.fetches += 1

    def _take(self, event: dict[str, Any]) -> None:
        self._after = max(self._after, event["number"])
        for number, printed in _LINE.findall(event["data"]["text"]):
            self.lines.setdefault(int(number), (float(printed), time.time()))

    async def _get(self, path: str) -> str:
        header = ": ".join(self._header)
        for _ in range(2):  # the server closes a connection that was idle
            if self._http is None:
                self._http = await asyncio.open_connection("127.0.0.1", self._site.portal.port)
            reader, writer = self._http
            with suppress(asyncio.IncompleteReadError, ConnectionError):
                writer.write(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{header}\r\n\r\n".encode())
                head = (await reader.readuntil(b"\r\n\r\n")).decode()
                length = re.search(r"(?i)content-length: (\d+)", head)
                if not (head.startswith("HTTP/1.1 200") and length):
                    raise Failed(f"A fetch of events was answered with {head.splitlines()[0]}.")
                return (await reader.readexactly(int(length[1]))).decode()
            writer.close()
            self._http = None
        raise Failed("The portal dropped a fetch of events twice.")


async def _watch(lab: Lab, run: str, workdir: Path, people: list[dict[str, str]]) -> list[Watcher]:
    site = lab.site
    place = f"127.0.0.1:{site.portal.port}"
    after = site.one("SELECT max(number) FROM remote_event WHERE job_id = %s AND kind = 'log'", run)
    async with AsyncExitStack() as sockets:
        watchers = []
        for person, name in zip(people, cycle(["Authorization", "Cookie"])):
            header = (name, person[name])
            headers = [header, ("Origin", f"http://{place}")]
            opening = connect(f"ws://{place}/ws/runs/{run}/", additional_headers=headers, proxy=None)
            watchers.append(Watcher(site, run, header, await sockets.enter_async_context(opening), after))
        (workdir / "go").touch()
        try:
            async with asyncio.timeout(lab.sizes.lines * _SECONDS_APART + 60):
                await asyncio.gather(*(watcher.watch(lab.sizes.lines) for watcher in watchers))
        except TimeoutError:
            raise Failed("A minute after the last line, some watchers still lacked it.") from None
    return watchers


def to_watchers(lab: Lab) -> Figure:
    site, workdir = lab.site, lab.new_folder("live")
    people = site.inside("add_viewers", count=lab.sizes.sockets)  # each socket's access is its own to check
    (workdir / "lines.py").write_text(_WORKLOAD.format(lines=lab.sizes.lines, apart=_SECONDS_APART))
    run = site.start_run(
        site.add_manifest(site.rentals(1)[0], manifest(workdir, "python3 lines.py")), steps=["execution"]
    )
    try:
        site.wait_for_line(run, "ready")
        watchers = asyncio.run(_watch(lab, run, workdir, people))
    finally:
        (workdir / "go").touch()
        (workdir / "stop").touch()
        site.wait_for_end([run])
    site.confirm_passed(run, "execution")
    lines = [1000 * (came - printed) for watcher in watchers for printed, came in watcher.lines.values()]
    details = {"sockets": len(watchers), "fetches": sum(watcher.fetches for watcher in watchers)}
    return Figure(percentile(lines, 95), {"line_ms": lines}, details)
