"""What a task can do. A task is a module of `tasks/` with `def run(step: StepContext) -> None`."""

from __future__ import annotations

import hashlib
import math
import os
import struct
import threading
import time
from pathlib import Path
from typing import Any, BinaryIO, Callable, Iterator, Mapping

from . import commands, limits, processes
from .containers import Container, Unavailable
from .journal import StepFolder, encode, job_folder, write_all
from .masking import storable
from .shell import Setup, command_shell

FRAME = struct.Struct("!BI")  # index into KINDS, length
KINDS = ("log", "progress", "observation", "attachment", "end")


class HoldsSecret(Exception):
    """The message follows the name of a file."""


class Reporter:
    def __init__(self, pipe: int) -> None:
        self._pipe, self._lock = pipe, threading.Lock()

    def send(self, kind: str, payload: bytes) -> None:
        with self._lock:
            write_all(self._pipe, FRAME.pack(KINDS.index(kind), len(payload)) + payload)


class StepContext:
    def __init__(self, folder: StepFolder, arguments: Mapping[str, Any], setup: Setup, reporter: Reporter) -> None:
        self.arguments = arguments
        self.job_id = folder.job
        self.job_folder = folder.job_folder  # mode 0700, shared by the job's steps
        self.home = folder.home
        self.start_folder = setup.start
        self.upload = folder.upload
        self.workdir = setup.workdir  # `~` expanded; it may not exist
        # Login shell + secrets_file + env + activate + RACKPROOF_RUN_ID. It never leaves the host.
        self.environment: Mapping[str, str] = setup.environment
        # Why `workdir`, `secrets_file` or `activate` failed, by that key. `environment` then holds what did work.
        self.shell_problems: Mapping[str, str] = setup.problems
        self.container = setup.container  # where commands that are given as text run; None for the host
        self.guard: Callable[[], None] | None = None  # raises to end the commands that are running
        self._inside = setup.inside
        self.past_limit = ""  # kept here, so that a task which catches the error still cannot complete
        self._folder, self._masker, self._reporter = folder, setup.masker, reporter
        self._allowance, self._lock = limits.Allowance(), threading.Lock()
        self._next_progress = 0.0

    def folder_of(self, job_id: str) -> Path:
        """Another job's folder on this host. It may not exist."""
        return job_folder(self._folder.home, job_id)

    def enter(self, spec: Mapping[str, Any]) -> Container:
        self.container = Container(spec, self._folder, self.workdir, self.environment)
        return self.container

    def observe(self, name: str, data: Mapping[str, Any]) -> None:
        """Line finite JSON of at most 512 KiB, with secrets masked. Send long lists in several parts."""
        content = encode(self._masker.data(data))
        self._count(self._allowance.observe, len(content))
        self._reporter.send("observation", b'{"name":%s,"data":%s}' % (encode(name), content))

    def note(self, text: str) -> None:
        """Add a line to the live log."""
        self._log(self._masker.data(text if text.endswith("\n") else text + "\n"))

    def progress(self, done: float, total: float, label: str = "") -> None:
        """Report progress; calls that come too fast are dropped."""
        if math.isfinite(done) and math.isfinite(total) and (done >= total or time.monotonic() >= self._next_progress):
            self._next_progress = time.monotonic() + 0.05
            shown = self._masker.data(label)[: limits.NAME]
            self._reporter.send("progress", encode({"done": done, "total": total, "label": shown}))

    def attach(self, source: Path | bytes, name: str) -> None:
        """Send a file or bytes of at most 32 MiB along as evidence."""
        name = self._masker.data(name)
        if not 0 < len(name) <= limits.NAME:
            raise ValueError(f"An attached file needs a name of at most {limits.NAME} characters.")
        if not isinstance(source, bytes):
            with open(self.workdir / source, "rb") as file:
                source = file.read(limits.ATTACHMENT + 1)
        content = self._masker.file(source)
        self._attach(content, name, hashlib.sha256(content).hexdigest())

    def attach_part(self, content: bytes, digest: str) -> None:
        """Send one of a file's `parts`."""
        self._attach(content, limits.PART_PREFIX + digest, digest)

    def parts(self, file: BinaryIO) -> Iterator[bytes]:
        """Raises HoldsSecret before any part that holds a secret or its start: a masked copy would be another file."""
        secrets = self._masker.file_forms()
        while part := file.read(limits.PART):
            ahead = part + os.pread(file.fileno(), max(map(len, secrets)), file.tell()) if secrets else part
            if any(secret in ahead for secret in secrets):
                raise HoldsSecret("holds a declared secret, so it does not leave the host")
            yield part

    def masked(self, text: str) -> str:
        return storable(self._masker.text(text))

    def _attach(self, content: bytes, name: str, digest: str) -> None:
        index = self._count(self._allowance.attach, len(content))
        self._folder.attachment(index).write_bytes(content)  # a copy, since the file may change before it is fetched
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
        stated: bool = False,
        leaves_running: bool = False,
    ) -> commands.Finished:
        """Run a string under `bash -o pipefail`, or a list directly (exit code 127 when there is no such program).

        It starts in `cwd`, else `workdir`, and `env` adds to `environment`. `log` streams its output to the live
        log. `on_tick` is called about ten times a second while it runs. When it exits, whatever it left is ended.
        A string runs in the step's container if it has one. `stated` is for a manifest's own command: the log names
        what it left, or its container ends with it, unless a service lives there. With `leaves_running`, what a
        command that exits with 0 left is not ended.
        """

        def take(text: str) -> None:
            if log:
                self._log(text)
            if on_output:
                on_output(text)

        def tick() -> None:
            for call in filter(None, (self.guard, on_tick)):
                call()

        folder = self.workdir / cwd if cwd else self.workdir
        container = self.container if isinstance(command, str) else None
        arguments = [*command_shell(self.environment), command] if isinstance(command, str) else command
        environment = {**self.environment, "PWD": str(folder), **(env or {})}
        if container:
            try:
                arguments, environment = container.command(arguments[-1], {**self._inside, **(env or {})}, folder)
            except Unavailable as why:
                take(said := self._masker.text(f"{why}\n"))
                return commands.Finished(125, False, said, False, 0.0)
        finished = commands.run(
            arguments,
            environment=environment,
            cwd=folder,
            timeout=timeout,
            masker=self._masker,
            keep=keep,
            on_output=take,
            on_tick=tick,
            on_leftovers=self._name_leftovers if stated and not container else None,
            leaves_running=leaves_running,
        )
        if container and (stated or finished.timed_out) and not self.guard:  # only the engine's client has ended
            container.stop()
        return finished

    def _name_leftovers(self, count: int) -> None:
        what = "a process that it had" if count == 1 else f"{count} processes that it had"
        self.note(f"The command ended, and with it {what} left running. A server belongs under `service`.")

    def descendants(self) -> set[int]:
        """The ids of all live processes that this step started, daemonised ones included."""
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
