"""Keep a manifest's service running beside its workload, and observe how it fared."""

from __future__ import annotations

import threading
import time
from contextlib import contextmanager, suppress
from typing import Callable, Iterator

from . import files
from .commands import Finished
from .context import StepContext
from .manifest_commands import ending_of

_PAUSE = 0.1
_ONE_TRY = 60.0
_LAST_LOOK = 30.0  # a server may need a moment to recover from its load


class _Ended(Exception):
    """Raised in a command's tick, which ends that command."""


@contextmanager
def running(step: StepContext, on_tick: Callable[[], None]) -> Iterator[bool]:
    """Gives whether the workload may start. The service's end stops the command that is running, and ends the block."""
    if not step.arguments.get("service"):
        yield True
        return
    service = _Service(step, on_tick)
    # Then something else would be taking the load, such as last week's server on the same port.
    seen = {"ready_before": service.ask(5).exit_code == 0, "reached": "start", "ready_after": 0.0}
    started = time.monotonic()
    service.thread.start()
    step.guard = service.raise_if_ended
    try:
        if ready := service.wait(service.timeout):
            seen.update(reached="ready", ready_after=time.monotonic() - started)
            step.note(f"The service is ready after {seen['ready_after']:.1f} s.")
        yield ready
        if ready:
            service.thread.join(_PAUSE)
            seen["reached"] = "end" if service.wait(min(service.timeout, _LAST_LOOK)) else "worked"
    except _Ended:
        pass
    finally:
        step.guard = None
        ended = service.ended
        service.stop()
    last_try = service.last_try and ending_of(service.last_try)
    step.observe("service", {**seen, "ended": ended and ending_of(ended), "last_try": last_try, "log": service.log})


class _Service:
    def __init__(self, step: StepContext, on_tick: Callable[[], None]) -> None:
        self._step, self._on_tick, self._stated = step, on_tick, step.arguments["service"]
        self.timeout: float = self._stated["timeout"]
        self.thread = threading.Thread(target=self._run, daemon=True)
        self.ended: Finished | None = None
        self.last_try: Finished | None = None
        self.log = self._unfinished_line = ""
        self._stopping = False

    def ask(self, timeout: float) -> Finished:
        variables = files.variables(self._step)
        return self._step.run(
            self._stated["ready"], env=variables, timeout=timeout, log=False, keep=2000, on_tick=self._on_tick
        )

    def wait(self, seconds: float) -> bool:
        started = time.monotonic()
        with suppress(_Ended):
            while not self.ended and (left := started + seconds - time.monotonic()) > 0:
                self.last_try = self.ask(min(max(left, 1), _ONE_TRY))
                if self.last_try.exit_code == 0:
                    return not self.ended
                self.thread.join(_PAUSE if time.monotonic() - started < 10 else 1)
                self._on_tick()
        return False

    def raise_if_ended(self) -> None:
        if self.ended:
            raise _Ended

    def stop(self) -> None:
        self._stopping = True
        self.thread.join()
        self._take("\n" * bool(self._unfinished_line))
        if self._step.container:
            self._step.container.stop()

    def _run(self) -> None:
        def tick() -> None:
            if self._stopping:
                raise _Ended

        try:
            variables = files.variables(self._step)
            self.ended = self._step.run(
                self._stated["start"], env=variables, log=False, keep=2, on_output=self._take, on_tick=tick
            )
        except _Ended:
            pass
        except Exception as error:
            self._take(f"{error}\n")
            self.ended = Finished(-9, False, "", False, 0.0)

    def _take(self, text: str) -> None:
        """Whole lines, so that they stand apart from the workload's."""
        self.log = (self.log + text)[-4000:]
        *lines, self._unfinished_line = (self._unfinished_line + text).split("\n")
        if len(self._unfinished_line) > 4000:
            lines, self._unfinished_line = [*lines, self._unfinished_line], ""
        if lines:
            self._step.note("".join(f"service | {line}\n" for line in lines))
