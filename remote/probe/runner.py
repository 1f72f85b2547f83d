"""The process in which a task runs. It tells the supervisor what to record, and never touches the journal."""

from __future__ import annotations

import hashlib
import importlib
import math
import os
import struct
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Callable, Mapping

from . import commands, limits, processes
from .context import Finished
from .journal import StepFolder, encode, is_full, job_folder, write_all, write_failure
from .masking import Masker
from .shell import Setup, command_shell

FRAME = struct.Struct("!BI")  # index into KINDS, length
KINDS = ("log", "progress", "observation", "attachment", "end")


class Reporter:
    def __init__(self, pipe: int) -> None:
        self._pipe, self._lock = pipe, threading.Lock()

    def send(self, kind: str, payload: bytes) -> None:
        with self._lock:
            write_all(self._pipe, FRAME.pack(KINDS.index(kind), len(payload)) + payload)


class Context:
    """Implements context.StepContext."""

    def __init__(self, folder: StepFolder, arguments: Mapping[str, Any], setup: Setup, reporter: Reporter) -> None:
        self.arguments = arguments
        self.job_id = folder.job
        self.job_folder = folder.job_folder
        self.workdir = setup.workdir
        self.environment: Mapping[str, str] = setup.environment
        self.shell_problems: Mapping[str, str] = setup.problems
        self.past_limit = ""  # kept here, so that a task which catches the error still cannot complete
        self._folder, self._masker, self._reporter = folder, setup.masker, reporter
        self._allowance, self._lock = limits.Allowance(), threading.Lock()
        self._next_progress = 0.0

    def folder_of(self, job_id: str) -> Path:
        return job_folder(self._folder.home, job_id)

    def observe(self, name: str, data: Mapping[str, Any]) -> None:
        content = encode(self._masker.data(data))
        self._count(self._allowance.observe, len(content))
        self._reporter.send("observation", b'{"name":%s,"data":%s}' % (encode(name), content))

    def note(self, text: str) -> None:
        self._log(self._masker.data(text if text.endswith("\n") else text + "\n"))

    def progress(self, done: float, total: float, label: str = "") -> None:
        if math.isfinite(done) and math.isfinite(total) and (done >= total or time.monotonic() >= self._next_progress):
            self._next_progress = time.monotonic() + 0.05
            shown = self._masker.data(label)[: limits.NAME]
            self._reporter.send("progress", encode({"done": done, "total": total, "label": shown}))

    def attach(self, source: Path | bytes, name: str) -> None:
        name = self._masker.data(name)
        if not 0 < len(name) <= limits.NAME:
            raise ValueError(f"An attached file needs a name of at most {limits.NAME} characters.")
        if not isinstance(source, bytes):
            with open(self.workdir / source, "rb") as file:
                source = file.read(limits.ATTACHMENT + 1)
        content = self._masker.file(source)
        index = self._count(self._allowance.attach, len(content))
        self._folder.attachment(index).write_bytes(content)  # a copy, since the file may change before it is fetched
        digest = hashlib.sha256(content).hexdigest()
        self._reporter.send(
            "attachment", encode({"name": name, "index": index, "size": len(content), "sha256": digest})
        )

    def run(
        self,
        command: str | list[str],
        *,
        timeout: float | None = None,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        log: bool = True,
        keep: int = 65536,
        on_output: Callable[[str], None] | None = None,
        on_tick: Callable[[], None] | None = None,
    ) -> Finished:
        def take(text: str) -> None:
            if log:
                self._log(text)
            if on_output:
                on_output(text)

        folder = self.workdir / cwd if cwd else self.workdir
        return commands.run(
            [*command_shell(self.environment), command] if isinstance(command, str) else command,
            environment={**self.environment, "PWD": str(folder), **(env or {})},
            cwd=folder,
            timeout=timeout,
            masker=self._masker,
            keep=keep,
            on_output=take,
            on_tick=on_tick,
        )

    def descendants(self) -> set[int]:
        return processes.descendants(os.getppid()) - {os.getpid()} - commands.keepers

    def _log(self, text: str) -> None:
        self._reporter.send("log", text.encode())

    def _count(self, spend: Callable[[int], None], size: int) -> int:
        with self._lock:
            try:
                spend(size)
            except limits.PastLimit as error:
                self.past_limit = str(error)
                raise
            return self._allowance.attachments


def run_task(folder: StepFolder, request: Mapping[str, Any], pipe: int) -> None:
    reporter, masker, step = Reporter(pipe), Masker(), request["spec"]
    try:
        own = {"RACKPROOF_RUN_ID": folder.job, processes.MARK: folder.mark}
        setup = Setup(step["shell"], own, request["login"])
        masker = setup.masker
        os.environ.clear()
        os.environ.update(setup.environment)
        os.chdir(folder.job_folder)
        with suppress(OSError):
            os.chdir(setup.workdir)
        context = Context(folder, step["arguments"], setup, reporter)
        for note in setup.notes:
            context.note(note)
        importlib.import_module(f"{__package__}.tasks.{step['task']}").run(context)
        ending, detail = ("crashed", context.past_limit) if context.past_limit else ("completed", "")
    except limits.PastLimit as error:
        ending, detail = "crashed", str(error)
    except BaseException as error:
        if isinstance(error, OSError) and is_full(error):
            ending, detail = "interrupted", write_failure(error)
        else:
            ending, detail = "crashed", f"The probe failed{_place(error)}: {type(error).__name__}: {error}"
    reporter.send("end", encode([ending, masker.data(detail)]))


def _place(error: BaseException) -> str:
    place, trace = "", error.__traceback__
    while trace:
        if trace.tb_frame.f_globals.get("__name__", "").startswith(f"{__package__}.tasks."):
            place = f" in {os.path.basename(trace.tb_frame.f_code.co_filename)}, line {trace.tb_lineno}"
        trace = trace.tb_next
    return place
