"""Run one command under a keeper: a small parent that adopts, and in the end ends, all that the command starts.

With a keeper each, one command's end leaves alone the commands that run beside it.
"""

from __future__ import annotations

import gc
import os
import select
import signal
import subprocess
import time
from pathlib import Path
from typing import Callable, Mapping, NamedTuple, NoReturn

from . import processes
from .masking import MaskedStream, Masker

_TICK = 0.1
keepers: set[int] = set()


class Finished(NamedTuple):
    exit_code: int | None  # negative for a signal; None when it timed out
    timed_out: bool
    output: str  # stdout and stderr together, secrets masked; head and tail when longer than `keep`
    cut: bool  # whether `output` lost its middle
    seconds: float


def run(
    arguments: list[str],
    *,
    environment: Mapping[str, str],
    cwd: Path,
    timeout: float | None,
    masker: Masker,
    keep: int,
    on_output: Callable[[str], None],
    on_tick: Callable[[], None] | None,
    on_leftovers: Callable[[int], None] | None = None,
    leaves_running: bool = False,
) -> Finished:
    started, parent = time.monotonic(), os.getpid()
    output, output_end = os.pipe()
    report, report_end = os.pipe()
    keeper = os.fork()
    if not keeper:
        try:
            gc.disable()  # collecting a file object would close a descriptor that is in use again
            # Holding the reading end spares a workload SIGPIPE while it winds down.
            processes.close_files(keep=(output, output_end, report_end))
            _keep(arguments, environment, cwd, timeout, parent, output_end, report_end, leaves_running)
        finally:
            os._exit(1)
    keepers.add(keeper)
    os.close(output_end)
    os.close(report_end)
    stream, kept = MaskedStream(masker), _HeadAndTail(keep)

    def take(chunk: bytes, last: bool = False) -> None:
        text = stream.feed(chunk, last)
        if text:
            kept.add(text)
            on_output(text)

    try:
        watched, next_tick = [output, report], started + _TICK / 2
        while True:
            ready = select.select(watched, [], [], max(0.0, next_tick - time.monotonic()))[0]
            if report in ready:
                break
            if ready:
                chunk = os.read(output, 65536)
                take(chunk)
                watched = watched if chunk else [report]
            if time.monotonic() >= next_tick:
                if on_tick:
                    on_tick()
                next_tick = time.monotonic() + _TICK
        said = os.read(report, 100).split()
        # No more than a pipe holds, as a process that could not be ended may write for ever.
        for _ in range(32):
            chunk = os.read(output, 65536) if select.select([output], [], [], 0)[0] else b""
            if not chunk:
                break
            take(chunk)
        take(b"", last=True)
    except BaseException:
        processes.send([keeper], signal.SIGTERM)
        raise
    finally:
        os.waitpid(keeper, 0)
        keepers.discard(keeper)
        os.close(output)
        os.close(report)
    if not said:
        raise RuntimeError("The process that watched the command was killed, so how the command ended is unknown.")
    code = None if said[0] == b"timeout" else int(said[0])
    if on_leftovers and code is not None and int(said[2]):
        on_leftovers(int(said[2]))
    return Finished(code, code is None, kept.text(), kept.cut, float(said[1]))


class _Stop(BaseException):
    pass


def _keep(
    arguments: list[str],
    environment: Mapping[str, str],
    cwd: Path,
    timeout: float | None,
    parent: int,
    output: int,
    report: int,
    leaves_running: bool,
) -> NoReturn:
    def disarm() -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        signal.signal(signal.SIGALRM, signal.SIG_IGN)

    def stop(number: int, frame: object) -> None:
        disarm()
        raise _Stop(number)

    processes.adopt_orphans()
    started, ending = time.monotonic(), ""
    try:
        signal.signal(signal.SIGTERM, stop)
        signal.signal(signal.SIGALRM, stop)
        processes.signal_when_orphaned(signal.SIGTERM, parent)
        if timeout is not None:
            signal.setitimer(signal.ITIMER_REAL, min(max(timeout, 0.001), 1e8))
        ending = str(_wait_for(arguments, environment, cwd, output))
        disarm()
    except _Stop as stopped:
        ending = ending or ("timeout" if stopped.args[0] == signal.SIGALRM else "")
    seconds = time.monotonic() - started
    left = processes.count_descendants()
    if not (leaves_running and ending == "0"):
        processes.end_descendants()
    if ending:
        os.write(report, f"{ending} {seconds:.6f} {left}".encode())
    os._exit(0)


def _wait_for(arguments: list[str], environment: Mapping[str, str], cwd: Path, output: int) -> int:
    try:
        os.chdir(cwd)
    except OSError as error:
        os.write(output, os.fsencode(f"{cwd} cannot be entered: {error.strerror}\n"))
        return 126
    try:
        command = subprocess.Popen(
            arguments, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
    except (OSError, ValueError) as error:
        os.write(output, os.fsencode(f"{arguments[0]}: {getattr(error, 'strerror', error)}\n"))
        return 127 if isinstance(error, FileNotFoundError) else 126
    while True:
        pid, status = os.wait()
        if pid == command.pid:
            return processes.exit_code(status)


class _HeadAndTail:
    def __init__(self, keep: int) -> None:
        self._head_room, self._tail_room = keep - keep // 2, keep // 2
        self._head: list[str] = []
        self._tail: list[str] = []
        self._held = self._past_head = 0

    def add(self, text: str) -> None:
        if self._head_room:
            self._head.append(text[: self._head_room])
            text = text[self._head_room :]
            self._head_room -= len(self._head[-1])
        self._tail.append(text)
        self._held += len(text)
        self._past_head += len(text)
        if self._held > 2 * self._tail_room:
            self._tail, self._held = [self._last()], self._tail_room

    @property
    def cut(self) -> bool:
        return self._past_head > self._tail_room

    def text(self) -> str:
        return "".join(self._head) + ("\n[...]\n" if self.cut else "") + self._last()

    def _last(self) -> str:
        tail = "".join(self._tail)
        return tail[max(0, len(tail) - self._tail_room) :]
