"""Run a module of the probe in a process of its own, so that a hanging driver cannot hang the caller."""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
import select
import signal
import sys
import time
from typing import Any, Mapping

from . import processes

_START = "import importlib, sys; sys.path[:] = sys.argv[2:]; importlib.import_module(sys.argv[1]).main()"


class Helper:
    """It speaks lines of JSON, and runs in the step's environment."""

    def __init__(self, module: str, environment: Mapping[str, str]) -> None:
        requests, self._requests = os.pipe()
        self._answers, answers = os.pipe()
        self._pid = os.fork()
        if not self._pid:
            try:
                _become(f"{__package__}.{module}", dict(environment), requests, answers)
            finally:
                os._exit(1)
        os.close(requests)
        os.close(answers)
        self.ended = False
        self._unread = b""

    def send(self, message: Any) -> None:
        if self._pid:
            with contextlib.suppress(OSError):
                os.write(self._requests, json.dumps(message).encode() + b"\n")

    def receive(self, timeout: float) -> Any:
        """The next message; None when none came in time or the helper has ended."""
        deadline = time.monotonic() + timeout
        while True:
            while b"\n" not in self._unread:
                if self.ended or not select.select([self._answers], [], [], max(0.0, deadline - time.monotonic()))[0]:
                    return None
                chunk = os.read(self._answers, 65536)
                self.ended = not chunk
                self._unread += chunk
            line, self._unread = self._unread.split(b"\n", 1)
            if line.startswith(b"{"):  # the library prints warnings of its own
                with contextlib.suppress(ValueError):
                    return json.loads(line)

    def close(self) -> None:
        self.ended = True
        if self._pid:
            processes.send([self._pid], signal.SIGKILL)
            processes.reap(self._pid, 1)  # stuck in the driver, it may ignore SIGKILL
            os.close(self._requests)
            os.close(self._answers)
            self._pid = 0


def _become(module: str, environment: dict[str, str], requests: int, answers: int) -> None:
    gc.freeze()  # collecting one of the parent's file objects would close a descriptor that is in use again
    os.dup2(requests, 0)
    os.dup2(answers, 1)
    processes.close_files(keep=())
    os.chdir("/")
    # The loader reads LD_LIBRARY_PATH once, at start-up, so only a new Python finds the NVML that the workload would.
    if _for_the_loader(environment) != _for_the_loader(processes.FIRST_ENVIRONMENT):
        arguments = [sys.executable, "-ISB", "-c", _START, module, *map(os.path.abspath, sys.path)]
        os.execve(sys.executable, arguments, environment)
    with contextlib.suppress(OSError), open("/proc/self/comm", "w") as name:
        name.write(module.rpartition(".")[2])  # for `top`, which would show one more "python3"
    os.environ.clear()
    os.environ.update(environment)
    with open(0, closefd=False) as sys.stdin, open(1, "w", closefd=False) as sys.stdout:
        importlib.import_module(module).main()


def _for_the_loader(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name.startswith("LD_")}
