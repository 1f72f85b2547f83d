"""A step's folder on the host, and the numbered entries that its one writer appends there."""

from __future__ import annotations

import errno
import hashlib
import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import limits

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,59}")
_RESERVE = 16 * limits.KIB


def encode(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()


def job_folder(home: Path, job: str) -> Path:
    return home / "jobs" / _checked(job)


def is_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def write_failure(error: OSError) -> str:
    cause = "The host's disk is full" if is_full(error) else "The probe cannot use its folder on the host"
    return f"{cause} ({error.strerror or error})."


def write_all(descriptor: int, content: bytes) -> None:
    view = memoryview(content)
    while view:
        view = view[os.write(descriptor, view) :]


class StepFolder:
    def __init__(self, home: Path, job: str, step: str) -> None:
        self.home, self.job, self.step = home, job, step
        self.job_folder = job_folder(home, job)
        self.path = self.job_folder / "steps" / _checked(step)
        self.lock = self.path / "lock"  # held for as long as the step's supervisor lives
        self.journal = self.path / "journal"
        self.cancel = self.path / "cancel"
        self.upload = self.path / "upload"  # what the portal sent before the start
        self.reserve = self.path / "reserve"  # takes the end entry when the journal cannot
        self.mark = hashlib.sha256(os.fsencode(self.path)).hexdigest()[:32]

    def attachment(self, index: int) -> Path:
        return self.path / f"attachment-{index:d}"

    def create(self) -> None:
        for folder in (self.home, self.job_folder.parent, self.job_folder, self.path.parent, self.path):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.lock.touch(mode=0o600)


class Journal:
    """Raises OSError when the disk refuses an entry, and leaves no part of that entry behind."""

    def __init__(self, folder: StepFolder) -> None:
        self.folder = folder
        self.reserve = os.open(folder.reserve, os.O_WRONLY | os.O_CREAT, 0o600)
        try:
            write_all(self.reserve, b" " * _RESERVE)
            self.file = os.open(folder.journal, os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_APPEND, 0o600)
        except OSError:
            os.close(self.reserve)
            raise
        self._number = self._size = 0

    def append(self, kind: str, data: bytes) -> None:
        line = self._line(kind, data)
        try:
            write_all(self.file, line)
        except OSError:
            with suppress(OSError):
                os.ftruncate(self.file, self._size)
            raise
        self._number += 1
        self._size += len(line)

    def end(self, ending: str, detail: str) -> None:
        data = encode({"ending": ending, "detail": detail[: limits.DETAIL]})
        try:
            self.append("end", data)
        except OSError:
            try:
                os.pwrite(self.reserve, self._line("end", data), 0)
            except OSError:  # a copy-on-write file system needs free room even to overwrite
                os.ftruncate(self.reserve, 0)
                os.pwrite(self.reserve, self._line("end", data), 0)
        else:
            with suppress(OSError):
                self.folder.reserve.unlink()

    def close(self) -> None:
        os.close(self.file)
        os.close(self.reserve)

    def _line(self, kind: str, data: bytes) -> bytes:
        head = encode({"number": self._number + 1, "job": self.folder.job, "step": self.folder.step, "kind": kind})
        return b'%s,"data":%s}\n' % (head[:-1], data)


class LiveOutput:
    """Writes the head of the log and the progress as they come, and the tail of the log at the end."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._room = limits.LOG_HEAD
        self._head, self._tail = bytearray(), bytearray()
        self._past_head = 0
        self._progress = b""
        self._log_pace, self._progress_pace = _Pace(0.02), _Pace(0.1)

    def log(self, text: bytes) -> None:
        fits = _boundary(text, self._room)
        self._head += text[:fits]
        self._room -= fits
        if fits < len(text):
            if not self._past_head:
                self._room = 0
                self._head += b"\n[The log is past 1 MiB. Its last 1 MiB follows when the step ends.]\n"
            self._past_head += len(text) - fits
            self._tail += text[fits:]
            if len(self._tail) > 2 * limits.LOG_TAIL:
                del self._tail[: _boundary(self._tail, len(self._tail) - limits.LOG_TAIL)]

    def progress(self, data: bytes) -> None:
        self._progress = data

    @property
    def pending(self) -> bool:
        return bool(self._head or self._progress)

    def flush(self, now: bool = False) -> None:
        if self._head and (now or self._log_pace.due()):
            head, self._head = self._head, bytearray()
            self._write_log(head)
        if self._progress and (now or self._progress_pace.due()):
            progress, self._progress = self._progress, b""
            self._journal.append("progress", progress)

    def finish(self) -> None:
        self.flush(now=True)
        tail = self._tail[_boundary(self._tail, max(0, len(self._tail) - limits.LOG_TAIL)) :]
        if self._past_head > len(tail):
            self._write_log(bytearray(f"[{self._past_head - len(tail):,} bytes are left out here.]\n".encode()))
        self._write_log(tail)

    def _write_log(self, text: bytearray) -> None:
        while text:
            length = _boundary(text, limits.LOG_ENTRY)
            self._journal.append("log", encode({"text": text[:length].decode()}))
            del text[:length]


class _Pace:
    """Slows down as entries pile up, so that a month of dribbling output stays within limits.ENTRIES."""

    def __init__(self, gap: float) -> None:
        self._gap, self._count, self._next = gap, 0, 0.0

    def due(self) -> bool:
        if time.monotonic() < self._next:
            return False
        self._count += 1
        gap = self._gap if self._count < 10_000 else 1 if self._count < 40_000 else 30
        self._next = time.monotonic() + gap
        return True


def _boundary(text: bytes | bytearray, position: int) -> int:
    """The last place up to `position` that is between two UTF-8 characters."""
    position = min(position, len(text))
    while 0 < position < len(text) and text[position] & 0xC0 == 0x80:
        position -= 1
    return position


def _checked(name: str) -> str:
    if not NAME.fullmatch(name):
        raise ValueError(f"{name!r} cannot name a folder.")
    return name
