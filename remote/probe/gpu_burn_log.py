"""Following a gpu-burn log as it grows, for the live charts. The portal judges the log itself."""

from __future__ import annotations

import re
import time
from pathlib import Path
from typing import Any

from .context import StepContext

MAX_SAMPLES = 900
_MAX_NOTES = 200
_RECORD = re.compile(rb"\s*([\d.]+)%\s+proc'd:(.*?)errors:(.*?)temps:(.*?)(?:power:.*)?")
_WORK = re.compile(rb"(-?\d+) \((\S+) Gflop/s\)")
_ERRORS = re.compile(rb"(-?\d+) *(\(\w+!\))?")
_TEMPERATURE = re.compile(rb"(\d{1,3}) C|--")


class Follower:
    def __init__(self, step: StepContext, path: Path, seconds: float) -> None:
        self.step = step
        self.file = path.open("rb")
        self.started = time.monotonic()
        self.interval = max(1.0, seconds / MAX_SAMPLES)
        self.due = 0.0
        self.percent = 0.0
        self.errors: list[int] = []
        self.samples = self.notes = 0
        self._unread = b""
        self._unsent: dict[str, Any] | None = None

    def read(self) -> bool:
        """Take in what was added, and say whether there was anything."""
        added = self.file.read(2**20)
        # A record ends only where the next begins, so the last one waits.
        *records, unread = re.split(rb"[\r\n]", self._unread + added)
        self._unread = unread[-65536:]
        for record in records:
            self._take(record)
        if time.monotonic() >= self.due:
            self._send()
        return bool(added)

    def finish(self) -> None:
        with self.file:
            while self.read():
                pass
        self._take(self._unread)
        self._send()

    def _take(self, record: bytes) -> None:
        match = _RECORD.fullmatch(record)
        if not match:
            if record.strip() and b"Summary at" not in record and self.notes < _MAX_NOTES:
                self.notes += 1
                self.step.note(record.decode(errors="replace").strip()[:300])
            return
        # A dead worker's count is junk, and a count can overflow into the negative.
        errors = [1 if b"DIED" in mark else abs(int(count)) for count, mark in _ERRORS.findall(match[3])]
        earlier = self.errors + [0] * (len(errors) - len(self.errors))
        if any(now and not before for now, before in zip(errors, earlier)):
            self.due = 0  # a cancelled burn leaves no log, only what was sent by then
        self.errors = [max(pair) for pair in zip(earlier, errors + [0] * len(earlier))]
        self.percent = _number(match[1]) or 0.0
        self._unsent = {
            "gflops": [_number(rate) if int(done) > 0 else None for done, rate in _WORK.findall(match[2])],
            "temperatures": [_number(degrees) for degrees in _TEMPERATURE.findall(match[4])],
            "errors": self.errors,
        }

    def _send(self) -> None:
        if self._unsent and (self.samples < 2 * MAX_SAMPLES or not self.due):
            now = time.monotonic()
            self.step.observe("burn_sample", {"seconds": round(now - self.started, 1), **self._unsent})
            self.step.progress(self.percent, 100, "gpu-burn")
            self._unsent, self.due, self.samples = None, now + self.interval, self.samples + 1


def _number(text: bytes) -> float | None:
    return float(text) if re.fullmatch(rb"\d{1,12}(\.\d+)?", text) else None


def thin(source: Path, target: Path, most_bytes: int) -> bool:
    """Copy a log without the progress records that only repeat their neighbours' percentage and errors.

    Every other line stays, and so does each record before a summary. False when even that does not fit: the copy then
    lacks its end, and without the verdict lines it cannot pass.
    """
    previous = None
    with source.open(encoding="latin-1", newline="") as records, target.open("wb") as copy:
        for text in records:
            record = text.encode("latin-1")
            match = _RECORD.fullmatch(record[:-1]) if record.endswith(b"\r") else None
            essence = (match[1], match[3]) if match else None
            if essence is None or essence != previous:
                if copy.tell() + len(record) > most_bytes:
                    return False
                copy.write(record)
            previous = essence
    return True
