"""Answers the portal's requests for as long as a connection lasts. Steps outlive it.

A request is one line of JSON, and several may be on their way.
A reply is `MARK STATE LENGTH`, a newline and that many bytes.
"""

from __future__ import annotations

import binascii
import fcntl
import json
import os
import re
import shutil
import signal
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Iterator, Mapping

from . import builds, containers, kept_output, limits, logind, processes, retrieved, supervisor
from .journal import NAME, Journal, StepFolder, write_all, write_failure

_IDLE_SECONDS = 900  # a connection that died silently must not leave an agent behind for ever
_URGENT = re.compile(rb'"kind":"(?:log|end)"')


def serve(home: str, mark: str) -> None:
    agent = Agent(Path(home))
    _reply(mark, "ready", b"")
    while True:
        signal.alarm(_IDLE_SECONDS)
        line = sys.stdin.buffer.readline()
        signal.alarm(0)
        if not line.endswith(b"\n"):
            return
        request = json.loads(line)
        try:
            folder = StepFolder(agent.home, request["job"], request["step"])
            state, body = getattr(agent, request["do"])(folder, request)
        except OSError as error:
            state, body = "failed", write_failure(error).encode(errors="replace")
        _reply(mark, state, body)


def _reply(mark: str, state: str, body: bytes) -> None:
    write_all(1, f"{mark} {state} {len(body)}\n".encode() + body)


class Agent:
    def __init__(self, home: Path) -> None:
        self.home = home
        self._place = (Path(), 0, 0)  # a journal, a number of entries, and the offset after them
        self._content: retrieved.Content | None = None
        self._output: Iterator[bytes] | None = None
        self._held = bytearray()

    def prepare(self, folder: StepFolder, request: Mapping[str, Any]) -> tuple[str, bytes]:
        folder.create()
        return "ok", b""

    def start(self, folder: StepFolder, request: Mapping[str, Any]) -> tuple[str, bytes]:
        """Safe to repeat: it starts only under the lock, in a prepared folder with no journal or cancel mark."""
        while folder.lock.exists() and not folder.journal.exists() and not folder.cancel.exists():
            with _locked(folder) as lock:
                if lock is not None and not folder.journal.exists() and not folder.cancel.exists():
                    journal = Journal(folder)
                    try:
                        _sync(folder.path)  # or a power cut could lose the proof that it started
                        supervisor.detach(folder, request, journal, lock)
                    finally:
                        journal.close()
                    break
            time.sleep(0.005)
        return "ok", b""

    def read(self, folder: StepFolder, request: Mapping[str, Any]) -> tuple[str, bytes]:
        """Whole entries after a number; else `quiet`, `cancelled` or `lost`.

        Each answer costs the portal a transaction, so only a log line or the end cuts the wait short.
        """
        started, lines = time.monotonic(), b""
        deadline = started + request["wait"]
        while True:
            # The lock is looked at first: a supervisor that has let go of it has written all that it will.
            with _locked(folder) as lock:
                supervised = lock is None and folder.lock.exists()
                begun = folder.journal.exists()
            size = _size(folder.journal)
            lines += self._lines(folder, request["after"] + lines.count(b"\n"), limits.BATCH - len(lines))
            over = not supervised or time.monotonic() >= deadline
            if lines and (over or _URGENT.search(lines) or len(lines) > limits.BATCH // 8):
                return "entries", lines
            if over:
                return ("quiet", b"") if supervised else self._without_supervisor(folder, begun)
            while _size(folder.journal) == size and time.monotonic() < deadline:
                time.sleep(0.004 if time.monotonic() - started < 0.08 else 0.01)

    def cancel(self, folder: StepFolder, request: Mapping[str, Any]) -> tuple[str, bytes]:
        """Leave the mark, and say whether the step has stopped within `wait` seconds."""
        try:
            folder.cancel.touch(mode=0o600)
        except FileNotFoundError:
            pass
        except OSError:
            folder.reserve.rename(folder.cancel)  # needs no room on a full disk
        deadline = time.monotonic() + request["wait"]
        while True:
            with _locked(folder) as lock:
                if lock is not None or not folder.lock.exists():
                    containers.remove(folder)
                    processes.end(lambda: processes.marked(folder.mark))
                    return "stopped", b""
            if time.monotonic() >= deadline:
                return "stopping", b""
            time.sleep(0.01)

    def fetch(self, folder: StepFolder, request: Mapping[str, Any]) -> tuple[str, bytes]:
        with suppress(FileNotFoundError), open(folder.attachment(request["index"]), "rb") as file:
            file.seek(request["offset"])
            return "ok", file.read(limits.BATCH)
        return "ok", b""

    def content(self, folder: StepFolder, request: Mapping[str, Any]) -> tuple[str, bytes]:
        """The next part of the folder that this job listed for download."""
        self._content = self._content or retrieved.Content(folder.job_folder)
        try:
            return "ok", self._content.read(request["start"], limits.BATCH)
        except retrieved.Changed as change:
            return "failed", str(change).encode()

    def output(self, folder: StepFolder, request: Mapping[str, Any]) -> tuple[str, bytes]:
        """The next part of the job's sealed output."""
        self._output = self._output or kept_output.stream(folder.job_folder)
        deadline = time.monotonic() + 5  # on a slow share, many small files take longer than the portal waits
        try:
            while len(self._held) < limits.BATCH and not (self._held and time.monotonic() > deadline):
                if not (block := next(self._output, b"")):
                    break
                self._held += block
        except kept_output.Unsound as problem:
            return "failed", str(problem).encode()
        part, self._held = self._held[: limits.BATCH], self._held[limits.BATCH :]
        return "ok", bytes(part)

    def upload(self, folder: StepFolder, request: Mapping[str, Any]) -> tuple[str, bytes]:
        """Add to what the step will find, and say how much there is. Safe to repeat."""
        if folder.journal.exists():
            return "started", b""
        try:
            with open(os.open(folder.upload, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
                file.seek(request["offset"])
                file.write(binascii.a2b_base64(request["content"]))
        except OSError:
            folder.upload.unlink(missing_ok=True)  # or the run would find the disk full
            raise
        return "ok", b"%d" % _size(folder.upload)

    def forget(self, folder: StepFolder, request: Mapping[str, Any]) -> tuple[str, bytes]:
        """A job that staff gave up on may still be running, and would write its folder anew."""
        names = [path.name for path in folder.path.parent.glob("*") if NAME.fullmatch(path.name)]
        steps = [StepFolder(self.home, folder.job, name) for name in names]
        for step in steps:
            with _locked(step) as lock:
                supervised = lock is None and step.lock.exists()
            if supervised and self.cancel(step, {"wait": 10})[0] != "stopped":
                return "failed", b"A step of that job still runs on the host, and did not stop."
            containers.remove(step)
        if processes.end(lambda: processes.marked(*(step.mark for step in steps))):
            return "failed", b"Processes of that job still run on the host, and could not be ended."
        builds.release(self.home, [folder.job])
        builds.remove(folder.job_folder)
        return "ok", b""

    def _lines(self, folder: StepFolder, after: int, room: int) -> bytes:
        path, count, offset = self._place
        if path != folder.journal or count > after:
            count = offset = 0
        with suppress(FileNotFoundError), open(folder.journal, "rb") as file:
            file.seek(offset)
            while count < after:
                line = file.readline(limits.BATCH)
                if not line.endswith(b"\n"):
                    return b""
                count, offset = count + 1, offset + len(line)
            chunk = file.read(max(0, min(room, os.fstat(file.fileno()).st_size - offset)))
            whole = chunk[: chunk.rfind(b"\n") + 1]
            self._place = (folder.journal, count + whole.count(b"\n"), offset + len(whole))
            # A line that fills a whole reply is no entry of ours. The portal gets to refuse it.
            return chunk if not whole and len(chunk) == limits.BATCH else whole
        return b""

    def _without_supervisor(self, folder: StepFolder, begun: bool) -> tuple[str, bytes]:
        with suppress(FileNotFoundError):
            line, whole, _ = folder.reserve.read_bytes().partition(b"\n")
            if whole and begun:
                return "entries", line + whole
        containers.remove(folder)
        processes.end(lambda: processes.marked(folder.mark))
        if not begun and folder.cancel.exists():
            return "cancelled", b""
        if not begun or not folder.lock.exists():
            return "lost", supervisor.WIPED.encode()
        if shutil.disk_usage(folder.path).free < 64 * limits.KIB:
            return "lost", b"The host's disk is full, and the probe ended without its last entry."
        gone = "The probe is gone from the host and left no end entry: it was killed, or the host restarted."
        return "lost", logind.with_cause(gone).encode()


@contextmanager
def _locked(folder: StepFolder) -> Iterator[int | None]:
    """The step's lock, or None when it is taken or missing. It is released when its last copy is closed."""
    try:
        lock = os.open(folder.lock, os.O_RDWR)
    except FileNotFoundError:
        yield None
        return
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield None
        else:
            yield lock
    finally:
        os.close(lock)


def _size(path: Path) -> int:
    try:
        return os.stat(path).st_size
    except OSError:
        return -1


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    with suppress(OSError):
        os.fsync(descriptor)
    os.close(descriptor)
