"""The detached process that owns a step: it holds the lock, writes the journal and ends the tree.

It runs no task code, so a task that hangs or crashes cannot keep it from writing the end entry.
"""

from __future__ import annotations

import json
import os
import select
import signal
import time
from contextlib import suppress
from typing import Any, Mapping

from . import containers, logind, processes
from .context import FRAME, KINDS
from .journal import Journal, LiveOutput, StepFolder, write_failure
from .runner import run_task

WIPED = "The step's folder was removed from the host while the step ran."
_TOLD = "The probe was told to stop, as happens when the host shuts down."
_KILLED = "The probe was killed on the host, perhaps for lack of memory."


def detach(folder: StepFolder, request: Mapping[str, Any], journal: Journal, lock: int) -> None:
    child = os.fork()
    if child:
        os.waitpid(child, 0)
        return
    try:
        os.setsid()
        if not os.fork():
            nothing = os.open(os.devnull, os.O_RDWR)
            for standard in (0, 1, 2):
                os.dup2(nothing, standard)
            processes.close_files(keep=(lock, journal.file, journal.reserve))
            Supervisor(folder, request, journal).run()
    finally:
        os._exit(0)


class Supervisor:
    def __init__(self, folder: StepFolder, request: Mapping[str, Any], journal: Journal) -> None:
        self._folder, self._request, self._journal = folder, request, journal
        self._output = LiveOutput(journal)
        self._deadline = time.monotonic() + request["spec"]["timeout"]
        self._received = bytearray()
        self._ending: tuple[str, str] | None = None
        self._runner = 0
        self._leaves_running = request["spec"].get("leaves_running")

    def run(self) -> None:
        processes.adopt_orphans()
        try:
            self._journal.append("start", b"{}")
            self._check()
            if not self._ending:
                self._watch(self._start_runner())
            self._output.finish()
        except OSError as error:
            self._ending = ("interrupted", write_failure(error))
        self._kill_runner()
        containers.remove(self._folder)
        assert self._ending
        ending, detail = self._ending
        survivors = None if self._leaves_running and ending == "completed" else processes.end_descendants()
        if survivors:
            with suppress(OSError):
                note = f"These processes could not be ended: {', '.join(map(str, sorted(survivors)[:20]))}.\n"
                self._journal.append("log", json.dumps({"text": note}).encode())
        self._journal.end(ending, logind.with_cause(detail) if detail in (_TOLD, _KILLED) else detail)

    def _start_runner(self) -> int:
        pipe, pipe_end = os.pipe()
        supervisor = os.getpid()
        self._runner = os.fork()
        if not self._runner:
            try:
                processes.close_files(keep=[pipe_end])  # above all the lock: it must die with the supervisor
                processes.signal_when_orphaned(signal.SIGKILL, supervisor)
                if not self._leaves_running:
                    processes.carry(self._folder.mark)
                run_task(self._folder, self._request, pipe_end)
            finally:
                os._exit(0)
        os.close(pipe_end)
        for stop in (signal.SIGTERM, signal.SIGHUP):  # systemd sends both to a login's processes
            signal.signal(stop, lambda number, frame: self._end("interrupted", _TOLD))
        return pipe

    def _watch(self, pipe: int) -> None:
        started, next_check = time.monotonic(), 0.0
        while not self._ending:
            pause = 0.04 if time.monotonic() - started < 5 else 0.25  # a long workload should not feel its watcher
            if select.select([pipe], [], [], 0.01 if self._output.pending else pause)[0] and not self._receive(pipe):
                time.sleep(0.005)  # the runner is gone, and is about to be reaped
            self._output.flush()
            if time.monotonic() >= next_check:
                next_check = time.monotonic() + pause - 0.01
                self._reap(pipe)
                self._check()
        self._kill_runner()
        self._drain(pipe)

    def _check(self) -> None:
        if self._folder.cancel.exists() or not _alive(self._request.get("caller")):
            self._end("cancelled", "The step was cancelled.")
        elif not (self._folder.journal.exists() and self._folder.lock.exists()):
            self._end("interrupted", WIPED)
        elif time.monotonic() > self._deadline:
            self._end("timed_out", f"The step was stopped at its time limit of {self._request['spec']['timeout']:g} s.")

    def _reap(self, pipe: int) -> None:
        while self._runner:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if not pid:
                return
            if pid == self._runner:
                self._runner = 0
                self._drain(pipe)
                code = processes.exit_code(status)
                if code in (-signal.SIGKILL, -signal.SIGTERM, -signal.SIGHUP):
                    self._end("interrupted", _KILLED)
                how = f"on signal {-code}" if code < 0 else f"with exit code {code}"
                self._end("crashed", f"The probe's task ended early, {how}.")

    def _drain(self, pipe: int) -> None:
        while select.select([pipe], [], [], 0)[0] and self._receive(pipe):
            pass

    def _receive(self, pipe: int) -> bool:
        chunk = os.read(pipe, 2**20)
        self._received += chunk
        while len(self._received) >= FRAME.size:
            index, length = FRAME.unpack_from(self._received)
            if len(self._received) < FRAME.size + length:
                break
            kind, payload = KINDS[index], bytes(self._received[FRAME.size : FRAME.size + length])
            del self._received[: FRAME.size + length]
            if kind == "log":
                self._output.log(payload)
            elif kind == "progress":
                self._output.progress(payload)
            elif kind == "end":
                self._end(*json.loads(payload))
            else:
                self._output.flush(now=True)
                self._journal.append(kind, payload)
        return bool(chunk)

    def _end(self, ending: str, detail: str) -> None:
        self._ending = self._ending or (ending, detail)

    def _kill_runner(self) -> None:
        """Before its commands, so that it cannot report their deaths as results."""
        if self._runner:
            processes.send([self._runner], signal.SIGKILL)
            processes.reap(self._runner, 0.1)  # far cheaper than finding it among all of the host's processes
            self._runner = 0


def _alive(pid: int | None) -> bool:
    try:
        if pid:
            os.kill(pid, 0)
    except PermissionError:
        pass  # it lives, as another user
    except OSError:
        return False
    return True
