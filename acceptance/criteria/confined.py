"""Calls a function in another process, under limits of memory and time.

A host's image can crash its decoder or exhaust memory, and a manifest's pattern may never finish. Neither may take the
portal with it.
"""

import importlib
import marshal
import os
import resource
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from acceptance.criteria import budget
from common.slots import LOOK_SECONDS, Slots
from remote.probe.journal import write_all

MEMORY = 3 * 2**30
_AT_ONCE = 2
_IDLE_SECONDS = 30  # a process is used again, because loading the decoders takes longer than decoding a frame
_PATIENCE = 20  # on a busy machine, seconds on the clock for each second of processor time
_ROOT = str(Path(__file__).parents[2])

Supply = Callable[..., bytes]
_caller: Connection  # in the other process


class Stopped(Exception):
    """The call did not return. The message follows a subject: "crashed (signal 11)"."""


class _OutOfTime(Stopped):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"passed its limit of {seconds:g} s")


class _Process:
    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            start = f"import sys; sys.path[:0] = sys.argv[2:]; from {__name__} import serve; serve(int(sys.argv[1]))"
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", start, str(theirs.fileno()), _ROOT],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,  # OpenEXR prints its warnings
                stderr=subprocess.DEVNULL,
                # None of the portal's secrets. NumPy would otherwise reserve memory for every core.
                env={
                    **{name: value for name, value in os.environ.items() if name.startswith(("PYTHON", "LD_", "HOME"))},
                    "OPENBLAS_NUM_THREADS": "1",
                },
                start_new_session=True,
            )
        ours.setblocking(True)
        self.connection = Connection(ours.detach())
        self.used = time.monotonic()

    def ask(self, function: str, arguments: tuple[Any, ...], seconds: float, supply: Supply | None) -> Any:
        allowed, asked_at = budget.current(), time.monotonic()
        try:
            self.connection.send_bytes(marshal.dumps((function, arguments, seconds)))
            while True:
                give_up_at = time.monotonic() + _PATIENCE * (seconds + 1)
                allowed.watch()
                while not self.connection.poll(LOOK_SECONDS):
                    allowed.watch()
                    if time.monotonic() > give_up_at:
                        raise _OutOfTime(seconds)
                problem, answer, spent = marshal.loads(self.connection.recv_bytes())
                if problem is not None or supply is None:
                    break
                write_all(self.connection.fileno(), supply(*answer))
        except (EOFError, OSError):
            if (code := self.process.wait()) == -signal.SIGPROF:
                raise _OutOfTime(seconds) from None
            allowed.spent_confined += min(time.monotonic() - asked_at, seconds)
            raise Stopped(f"crashed ({f'signal {-code}' if code < 0 else f'exit code {code}'})") from None
        allowed.spent_confined += spent
        if problem:
            raise Stopped(problem)
        self.used = time.monotonic()
        return answer

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self.connection.close()


_idle: list[_Process] = []
_slots = Slots(_AT_ONCE)
os.register_at_fork(after_in_child=_idle.clear)


def call(function: str, *arguments: Any, seconds: float, supply: Supply | None = None) -> Any:
    """`function` is `module:name`, and takes and returns plain data. `seconds` is processor time. Raises Stopped.

    `supply` answers the function's calls of `fetch_into`, and must not raise OSError. The call takes the turn and the
    time of the current `budget`, whose `check` may end it too.
    """
    allowed = budget.current()
    with _slots.taken(allowed.team, allowed.watch):
        allowed.check()
        seconds = min(seconds, max(allowed.left, 0.01))  # a timer of 0 is no timer
        process = _take()
        try:
            answer = process.ask(function, arguments, seconds, supply)
        except BaseException as error:
            process.end()
            if isinstance(error, _OutOfTime):
                allowed.spent_confined += seconds
                allowed.check()
            raise
        _idle.append(process)
        return answer


def _take() -> _Process:
    with suppress(IndexError):
        while process := _idle.pop():
            if time.monotonic() - process.used < _IDLE_SECONDS and process.process.poll() is None:
                return process
            process.end()
    try:
        return _Process()
    except OSError as error:
        raise Stopped(f"could not be started: {error.strerror}") from None


def serve(descriptor: int) -> None:
    """The other process. It ends with its caller, or once it has been idle for longer than a caller relies on."""
    for limit, most in ((resource.RLIMIT_AS, MEMORY), (resource.RLIMIT_CORE, 0)):
        with suppress(ValueError, OSError):  # a lower limit is in force already
            resource.setrlimit(limit, (most, most))
    with suppress(OSError):  # where memory runs out sooner, the kernel ends this process and not the portal
        Path("/proc/self/oom_score_adj").write_text("1000")
    global _caller
    _caller = connection = Connection(descriptor)
    while connection.poll(2 * _IDLE_SECONDS):
        began = time.process_time()
        problem, answer = _answer(*marshal.loads(connection.recv_bytes()))
        connection.send_bytes(marshal.dumps((problem, answer, time.process_time() - began)))


def fetch_into(buffer: memoryview, *which: Any) -> None:
    """In the other process: have the caller's `supply(*which)` fill the buffer, which is of just that size."""
    _caller.send_bytes(marshal.dumps((None, which, 0)))
    while buffer:
        if not (count := os.readv(_caller.fileno(), [buffer])):
            os._exit(1)  # the caller is gone
        buffer = buffer[count:]


def _answer(function: str, arguments: tuple[Any, ...], seconds: float) -> tuple[str, Any]:
    module, _, name = function.partition(":")
    try:
        target = getattr(importlib.import_module(module), name)
        signal.setitimer(signal.ITIMER_PROF, seconds)  # unhandled, its signal ends even a loop in C
        return "", target(*arguments)
    except MemoryError:
        return f"passed its limit of {MEMORY / 2**30:g} GiB of memory", None
    except Exception as error:
        return f"failed: {str(error)[:200] or type(error).__name__}", None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
