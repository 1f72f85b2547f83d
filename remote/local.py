"""Drive the probe as a process of this machine, with the caller's environment in place of a login shell's."""

import hashlib
import os
import select
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

from remote.agent import Agent, HostFailed, Unreachable, python_arguments, spec_of
from remote.journal import JournalChecker, RefusedEntry
from remote.probe.journal import StepFolder, job_folder
from remote.steps import Attachment, Ending, Observation, Outcome, Step

OnEvent = Callable[[str, Mapping[str, Any]], None]


class LocalPipes:
    def __init__(self, command: list[str]) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        # In a session of its own, Ctrl-C reaches only the caller, which then cancels in good order.
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors, start_new_session=True
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout

    def send(self, content: bytes) -> None:
        with suppress(BrokenPipeError):  # the reply's absence tells
            self._input.write(content)
            self._input.flush()

    def receive(self, seconds: float) -> bytes:
        if not select.select([self._output], [], [], seconds)[0]:
            raise TimeoutError
        return os.read(self._output.fileno(), 2**20)

    def last_words(self) -> str:
        self._errors.seek(0)
        return self._errors.read()[-2000:].decode(errors="replace")

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for file in (self._input, self._output, self._errors):
            with suppress(BrokenPipeError):
                file.close()


class LocalProbe:
    def __init__(self, home: Path, job_id: str, *, python: str = sys.executable) -> None:
        self.home, self.job_id = Path(home).expanduser().absolute(), job_id
        self.job_folder = job_folder(self.home, job_id)
        self._python = python
        self._agent: Agent | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        if self._agent:
            self._agent.close()
            self._agent = None

    def run(self, step: Step, on_event: OnEvent | None = None) -> Outcome:
        """Run a step to its end. Whatever interrupts the caller, Ctrl-C above all, ends the step's processes first."""
        tell = on_event or (lambda kind, data: None)
        spec = spec_of(step)
        if StepFolder(self.home, self.job_id, step.name).journal.exists():
            raise ValueError(f"Job {self.job_id} has run a step named {step.name} already.")
        tell("step_started", {})
        try:
            outcome = self._follow(step.name, spec, tell)
        except BaseException as error:
            self.close()  # it may be in the middle of a reply
            with suppress(Unreachable, HostFailed):
                self._connected().cancel(step.name, wait=10)
            if not isinstance(error, Unreachable | HostFailed):
                raise
            outcome = Outcome(ending=Ending.INTERRUPTED, detail=str(error))
        tell("step_ended", {"ending": outcome.ending.value, "detail": outcome.detail})
        return outcome

    def _connected(self) -> Agent:
        if not self._agent:
            pipes = LocalPipes([self._python, *python_arguments()])
            self._agent = Agent(pipes, self.job_id, python=self._python, home=str(self.home))
        return self._agent

    def _follow(self, name: str, spec: dict[str, Any], tell: OnEvent) -> Outcome:
        agent, checker = self._connected(), JournalChecker(self.job_id, name)
        observations, attachments = [], {}
        agent.prepare(name)
        agent.start(spec, login=False, caller=os.getpid())
        while True:
            news = agent.news(name, checker, wait=0.2)
            for entry in news.entries:
                if entry.kind == "attachment":
                    try:
                        agent.fetch(name, entry.data)
                    except RefusedEntry as refusal:
                        news = agent.refuse(name, [], refusal)
                        break
                    attachments[entry.data["name"]] = self._attachment(name, entry.data)
                elif entry.kind != "start":
                    if entry.kind == "observation":
                        observations.append(Observation(**entry.data))
                    tell(entry.kind, entry.data)
            if news.ending:
                return Outcome(
                    ending=news.ending, detail=news.detail, observations=observations, attachments=attachments
                )

    def _attachment(self, step_name: str, data: Mapping[str, Any]) -> Attachment:
        path = StepFolder(self.home, self.job_id, step_name).attachment(data["index"])
        return Attachment(data["name"], data["size"], data["sha256"], partial(_read_unchanged, path, data["sha256"]))


def _read_unchanged(path: Path, digest: str) -> bytes:
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != digest:
        raise OSError(f"{path} changed after it was attached.")
    return content


def default_home() -> Path:
    """Holds each run's folder, with the output that later runs compare with."""
    return Path(os.environ.get("RACKPROOF_HOME") or "~/.rackproof").expanduser().absolute()
