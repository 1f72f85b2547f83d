"""Talk to the probe's agent over any pair of pipes: an SSH session or a local process."""

import base64
import hashlib
import json
import re
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol

from common.text import printable
from remote import bundle, logins
from remote.journal import Entry, JournalChecker, RefusedEntry
from remote.probe import limits
from remote.probe.journal import NAME
from remote.steps import Ending, Shell, Step

OLDEST_PYTHON = (3, 8)
REPLY_SECONDS = 20.0  # of silence
_WHOLE_REPLY_SECONDS = 120.0
_MAX_NOISE = limits.MIB


class Cause(StrEnum):
    REFUSED = "refused"
    TIMED_OUT = "timed_out"
    UNKNOWN_ADDRESS = "unknown_address"
    UNREACHABLE = "unreachable"
    KEY_REJECTED = "key_rejected"
    HOST_KEY_CHANGED = "host_key_changed"
    HOST_KEY_UNKNOWN = "host_key_unknown"
    NO_PYTHON = "no_python"
    PYTHON_TOO_OLD = "python_too_old"
    PROBE_FAILED = "probe_failed"
    DROPPED = "dropped"


class Unreachable(Exception):
    """The host cannot be asked just now. That says nothing about what runs on it."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(printable(message))
        self.cause = cause


class NeedsTerminal(Unreachable):
    """The login said so, and ran nothing."""


class HostFailed(Exception):
    """The host answered, and cannot do what was asked: its disk is full, for one."""


class Pipes(Protocol):
    def send(self, content: bytes) -> None: ...

    def receive(self, seconds: float) -> bytes:
        """Some bytes, or none at the end. Raises TimeoutError."""

    def last_words(self) -> str:
        """The end of what the process wrote to stderr."""

    def close(self) -> None: ...


@dataclass
class News:
    """What a step has added. `ending` is set once there will be no more."""

    entries: list[Entry] = field(default_factory=list)
    ending: Ending | None = None
    detail: str = ""


def python_arguments() -> list[str]:
    """Any Python can say its version with this, and any shell can pass it on in single quotes."""
    code = (
        'import os,sys;sys.path=list(filter(None,sys.path));v="%03d%03d"%sys.version_info[:2];'
        '[__import__("tty").setraw(n) for n in (0,1) if os.isatty(n)];'  # a terminal would echo and rewrite bytes
        'os.write(1,("rackproof"+"-python "+v+" 0"+chr(10)).encode());'
        'exec(eval(getattr(sys.stdin,"buffer",sys.stdin).readline() or "str()"))'
    )
    return ["-E", "-s", "-S", "-c", code]


def spec_of(step: Step) -> dict[str, Any]:
    """A step as plain JSON."""
    if not NAME.fullmatch(step.name) or not step.task.isidentifier() or not step.timeout > 0:
        raise ValueError(f"Step {step.name!r} needs a plain name, a task and a timeout above 0.")
    spec = vars(step) | {"shell": vars(step.shell)}
    return dict(json.loads(json.dumps(spec, allow_nan=False, default=_plain)))


def step_of(spec: Mapping[str, Any]) -> Step:
    shell = {**spec["shell"], "secrets": tuple(spec["shell"]["secrets"])}
    return Step(**{**spec, "shell": Shell(**shell)})


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"A step's arguments cannot hold a {type(value).__name__}.")


class Agent:
    """One job's line to the probe. After Unreachable, close it and open another."""

    def __init__(self, pipes: Pipes, job_id: str, *, python: str, home: str = "", terminal: bool = False) -> None:
        self._pipes, self._job_id = pipes, job_id
        self._buffer = bytearray()
        self._mark = f"rackproof-{secrets.token_hex(8)}"
        self._unanswered = 0
        self._ahead = ""
        try:
            self._greet(python, terminal)
            self._install(home)
        except BaseException:
            self.close()
            raise

    def prepare(self, step_name: str) -> None:
        """Returns once the host has made the step's folder."""
        if step_name != self._ahead:
            self._send("prepare", step_name)
        self._ahead = ""
        self._last_answer()

    def prepare_ahead(self, step_name: str) -> None:
        """Saves the next `prepare` its round trip."""
        self._send("prepare", step_name)
        self._ahead = step_name

    def start(self, spec: Mapping[str, Any], *, login: bool = True, caller: int | None = None) -> None:
        """The next call raises if this failed. The step is cancelled when the process `caller` on the host is gone."""
        self._send("start", spec["name"], spec=spec, login=login, caller=caller)

    def cancel(self, step_name: str, wait: float = 0) -> bool:
        """Whether nothing of the step runs any more."""
        return self._ask("cancel", step_name, wait=wait)[0] == "stopped"

    def forget(self, job_id: str = "") -> None:
        """End what is left of this job or another, and remove its folder. Raises HostFailed if any of it stays."""
        self._ask("forget", "all", job=job_id or self._job_id)

    def news(self, step_name: str, checker: JournalChecker, wait: float) -> News:
        state, body = self._ask("read", step_name, after=checker.received, wait=wait)
        if state == "lost":
            return News(ending=Ending.INTERRUPTED, detail=_sentence(body))
        if state == "cancelled":
            return News(ending=Ending.CANCELLED, detail="The step was cancelled before it started.")
        news = News()
        try:
            for entry in checker.read(body) if state == "entries" else ():
                if entry.kind == "end":
                    news.ending, news.detail = Ending(entry.data["ending"]), entry.data["detail"]
                else:
                    news.entries.append(entry)
        except RefusedEntry as refusal:
            return self.refuse(step_name, news.entries, refusal)
        return news

    def refuse(self, step_name: str, sound: list[Entry], refusal: RefusedEntry) -> News:
        """Stop a step that can no longer be believed. The job goes on only if it did stop."""
        stopped = self.cancel(step_name, wait=10)
        return News(sound, Ending.CRASHED if stopped else Ending.INTERRUPTED, str(refusal))

    def fetch(self, step_name: str, attachment: Mapping[str, Any]) -> bytes:
        content = bytearray()
        while len(content) < attachment["size"]:
            part = self._ask("fetch", step_name, index=attachment["index"], offset=len(content))[1]
            content += part
            if len(part) < limits.BATCH:
                break
        if len(content) != attachment["size"] or hashlib.sha256(content).hexdigest() != attachment["sha256"]:
            raise RefusedEntry(f"the file {printable(attachment['name'])} does not match its digest.")
        return bytes(content)

    def content(self, start: int) -> bytes:
        """From that byte of the files that the job's `download` task listed, end to end. Nothing at their end."""
        return self._ask("content", "all", start=start)[1]

    def output(self) -> bytes:
        """The next part of the job's sealed output. Nothing at its end."""
        return self._ask("output", "all")[1]

    def upload(self, step_name: str, offset: int = 0, content: bytes = b"") -> int | None:
        """How many bytes the host now has for the step; None once that has started."""
        size = self._ask("upload", step_name, offset=offset, content=base64.b64encode(content).decode())[1]
        return int(size) if size.isdigit() and len(size) < 20 else None

    def close(self) -> None:
        self._pipes.close()

    def _greet(self, python: str, terminal: bool) -> None:
        try:
            digits = self._reply("rackproof-python")[0]
        except EOFError:
            said = self._pipes.last_words() or self._buffer.decode(errors="replace")
            raise _not_started(said, python) from None
        except Unreachable as trouble:
            if trouble.cause != Cause.TIMED_OUT:
                raise
            if b"\x1b[?1049h" in self._buffer:  # it took over a terminal's screen
                raise Unreachable(Cause.PROBE_FAILED, logins.STARTS_TMUX) from None
            if terminal:
                raise Unreachable(Cause.PROBE_FAILED, logins.ONLY_A_SHELL) from None
            hint = "Its login may be waiting for input, or opening a shell in place of the portal's command."
            raise Unreachable(Cause.TIMED_OUT, f"{trouble} {hint}") from None
        version = divmod(int(digits), 1000) if digits.isdecimal() else (0, 0)
        if version < OLDEST_PYTHON:
            found = f"{python} on the host is Python {version[0]}.{version[1]}"
            raise Unreachable(Cause.PYTHON_TOO_OLD, f"Python is too old: {found}, and the probe needs 3.8 or later.")

    def _install(self, home: str) -> None:
        probe = bundle.current()
        call = f"main{(self._mark, bundle.PACKAGE, probe.digest, len(probe.content), home)!r}"
        self._pipes.send(ascii(f"{probe.bootstrap}\n{call}").encode() + b"\n")
        try:
            if self._reply(self._mark)[0] == "missing":
                self._pipes.send(probe.content)
                self._reply(self._mark)
        except EOFError:
            said = _quote(self._pipes.last_words())
            raise Unreachable(Cause.PROBE_FAILED, f"The probe did not start on the host.{said}") from None

    def _ask(self, do: str, step_name: str, **fields: object) -> tuple[str, bytes]:
        self._send(do, step_name, **fields)
        return self._last_answer()

    def _send(self, do: str, step_name: str, **fields: object) -> None:
        self._pipes.send(json.dumps({"do": do, "job": self._job_id, "step": step_name, **fields}).encode() + b"\n")
        self._unanswered += 1

    def _last_answer(self) -> tuple[str, bytes]:
        """The probe answers in order."""
        answer = "ok", b""
        try:
            while self._unanswered:
                self._unanswered -= 1
                answer = self._reply(self._mark)
        except EOFError:
            said = _quote(self._pipes.last_words())
            raise Unreachable(Cause.DROPPED, f"The connection to the host was lost.{said}") from None
        return answer

    def _reply(self, mark: str) -> tuple[str, bytes]:
        """The next frame. Whatever a login script prints around it is skipped."""
        header = re.compile(mark.encode() + rb" (\w{1,20}) (\d{1,10})\n")
        deadline = time.monotonic() + _WHOLE_REPLY_SECONDS
        while not (found := header.search(self._buffer)):
            if len(self._buffer) > _MAX_NOISE:
                raise Unreachable(Cause.PROBE_FAILED, "The host sent over 1 MiB of text instead of an answer.")
            self._receive(deadline)
        state, start, length = found[1].decode(), found.end(), int(found[2])
        if length > limits.BATCH:
            raise HostFailed(f"The host sent an answer past the limit of {limits.BATCH // limits.MIB} MiB.")
        while len(self._buffer) < start + length:
            self._receive(deadline)
        body = bytes(self._buffer[start : start + length])
        del self._buffer[: start + length]
        if state == "failed":
            raise HostFailed(_sentence(body))
        return state, body

    def _receive(self, deadline: float) -> None:
        try:
            if time.monotonic() > deadline:
                raise TimeoutError
            chunk = self._pipes.receive(REPLY_SECONDS)
        except TimeoutError:
            raise Unreachable(Cause.TIMED_OUT, "The connection timed out: the host stopped answering.") from None
        if not chunk:
            raise EOFError
        self._buffer += chunk


def _not_started(said: str, python: str) -> Unreachable:
    if logins.lacks_python(said, python):
        return Unreachable(Cause.NO_PYTHON, f"No Python: {python} did not start on the host.{_quote(said)}")
    if logins.starts_tmux(said):
        return Unreachable(Cause.PROBE_FAILED, logins.STARTS_TMUX + _quote(said))
    kind = NeedsTerminal if logins.wants_terminal(said) else Unreachable
    return kind(Cause.PROBE_FAILED, logins.RAN_NOTHING + _quote(said))


def _sentence(body: bytes) -> str:
    return printable(body[: limits.DETAIL].decode(errors="replace"))


def _quote(said: str) -> str:
    lines = said.strip().splitlines()
    return f" It said: {lines[-1][-300:]}" if lines else ""
