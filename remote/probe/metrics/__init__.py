"""Reads one field of metrics files: JSON, JSON Lines or CSV."""

from __future__ import annotations

import codecs
import difflib
import hashlib
import itertools
import json
import re
from decimal import Decimal
from pathlib import Path
from typing import Any, Callable, Iterable, Mapping

from . import csv_rows, json_rows
from .numbers import Sample, Undecided, Unreadable

MAX_BYTES = 64 * 1024 * 1024
MAX_SORTED = 5_000_000  # values of which a median or percentile is taken
MAX_TEXTS = 250_000
_LONGEST_TEXT = 200
_OF_ONE_ROW = ("last", "min", "max")
_TROUBLE = (Unreadable, RecursionError, OSError)
_TRAINING_LOSS = re.compile(r"(?:.*[./])?(?:(?:train|training|eval|val)_)?loss", re.IGNORECASE)
_NOT_FINITE = re.compile(r"\b(?:nan|inf|infinity)\b", re.IGNORECASE)
_SUDDEN = Decimal("0.1")  # no loss converges from here to exactly 0 between two rows


def _as_windows_1252(error: Any) -> tuple[str, int]:
    stray = error.object[error.start : error.end].decode("cp1252", "replace")
    return stray if error.encoding == "utf-8" else "\ufffd", error.end  # half a UTF-16 character is damage


codecs.register_error("as_windows_1252", _as_windows_1252)


def read_number(paths: Mapping[str, Path], field: str, pick: str) -> dict[str, Any]:
    """Of the files' rows together, the value `picked` and those that cast doubt; or the `problem` of a `file`."""
    summary = _Summary(field, pick)
    for name in sorted(paths, key=_counting_order):
        try:
            text = _text_of(path := paths[name])
            names: list[str] = []
            if _is_json(path, text):
                samples = json_rows.samples(text, field, names)
            else:  # a request that failed has no latency, and leaving it out would flatter a percentile
                samples = csv_rows.samples(text, field, names, from_start=pick not in _OF_ONE_ROW)
            summary.add(name, samples, names, text)
        except _TROUBLE as trouble:
            return _problem(name, trouble)
    return summary.observation()


def read_texts(
    paths: Mapping[str, Path], field: str, masked: Callable[[str], str]
) -> tuple[dict[str, Any], list[list[str | None]]]:
    """The `problem` of a `file`, if any; else for each file the field as it is written, with None for a null."""
    found: list[list[str | None]] = []
    room = MAX_TEXTS
    for name, path in paths.items():
        try:
            text = _text_of(path)
            names: list[str] = []
            values = (json_rows if _is_json(path, text) else csv_rows).texts(text, field, names)
            found.append([value and shortened(masked(value)) for value in itertools.islice(values, room + 1)])
            if (room := room - len(found[-1])) < 0:
                raise Undecided(f"takes the rows past the limit of {MAX_TEXTS:,}")
            if not found[-1]:
                raise Unreadable(f"has no rows with {field}") if field in names else _no_field(field, names)
        except _TROUBLE as trouble:
            return _problem(name, trouble), []
    return {"problem": ""}, found


def shortened(text: str) -> str:
    """Two long texts stay different."""
    if len(text) <= _LONGEST_TEXT:
        return text
    return f"{text[: _LONGEST_TEXT - 32]}\u2026{hashlib.sha256(text.encode()).hexdigest()[:32]}"


def _counting_order(name: str) -> list[Any]:
    """epoch9 comes before epoch10."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split("([0-9]+)", name))]


def _problem(name: str, trouble: BaseException) -> dict[str, Any]:
    if isinstance(trouble, RecursionError):
        trouble = Undecided("is nested too deeply to be read")
    said = f"cannot be read: {trouble.strerror}" if isinstance(trouble, OSError) else str(trouble)
    return {"file": name, "problem": said, "undecided": isinstance(trouble, Undecided)}


def _no_field(field: str, names: list[str]) -> Unreadable:
    nearest = difflib.get_close_matches(field, names, 1)
    hint = f"the nearest is {nearest[0]}" if nearest else f"it has {', '.join(names[:10]) or 'none'}"
    return Unreadable(f"has no field {field}; {hint[:300]}")


def _text_of(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise Undecided(f"is larger than the limit of {MAX_BYTES >> 20} MiB for a metrics file")
    text = data.decode(json.detect_encoding(data), "as_windows_1252")
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    if not text.strip():
        raise Unreadable("is empty")
    if "\0" in text:
        raise Unreadable("holds binary data, not JSON, JSON Lines or CSV")
    return text


def _is_json(path: Path, text: str) -> bool:
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        return False
    return suffix in (".json", ".jsonl", ".ndjson") or text.lstrip().startswith(("{", "["))


class _Summary:
    def __init__(self, field: str, pick: str) -> None:
        self.field, self.pick = field, pick
        self.kept: dict[str, tuple[str, Sample]] = {}  # by role: the file and the value
        self.count, self.total = 0, Decimal(0)
        self.least, self.greatest = Decimal("Infinity"), Decimal("-Infinity")
        self.percent = Decimal(50) if pick == "median" else Decimal(pick[1:]) if pick[0] == "p" else None
        self.values: list[Decimal] = []

    def add(self, name: str, samples: Iterable[Sample], names: list[str], text: str) -> None:
        kept: dict[str, Sample] = {}
        count, previous, is_loss = 0, Decimal(-1), bool(_TRAINING_LOSS.fullmatch(self.field))
        has_nan = is_loss and bool(_NOT_FINITE.search(text))
        for sample in samples:
            if sample.number is None:
                kept.setdefault("null", sample)
                kept.setdefault("trailing_null", sample)
                continue
            count += 1
            kept.pop("trailing_null", None)
            if not sample.number.is_finite():
                kept.setdefault("not_finite", sample)
                continue
            # Hugging Face's Trainer logs a NaN loss as 0.
            if sample.number == 0 and previous != 0 and is_loss and (previous >= _SUDDEN or has_nan):
                kept.setdefault("suspect_zero", sample)
            kept["last"], previous = sample, sample.number
            if sample.number < self.least:
                self.least, kept["min"] = sample.number, sample
            if sample.number > self.greatest:
                self.greatest, kept["max"] = sample.number, sample
            self.total += sample.number
            if self.percent is not None:
                if len(self.values) >= MAX_SORTED:
                    raise Undecided(f"takes the values past the limit of {MAX_SORTED:,} for a median or percentile")
                self.values.append(sample.number)
        if previous != 0 and not has_nan:  # one batch with nothing to learn from, and the run went on
            kept.pop("suspect_zero", None)
        if not count and (kept or self.field in names):
            raise Unreadable(f"has no number for {self.field}: it is blank or null in every row")
        if not count:
            raise _no_field(self.field, names)
        self.count += count
        for role, sample in kept.items():
            if role in _OF_ONE_ROW or role not in self.kept:
                self.kept[role] = (name, sample)

    def observation(self) -> dict[str, Any]:
        kept = {role: entry for role, entry in self.kept.items() if role not in _OF_ONE_ROW}
        if "not_finite" not in kept:
            kept["picked"] = self.kept.get(self.pick) or ("", Sample(0, "", self._worked_out()))
        return {
            "problem": "",
            "count": self.count,
            **{
                role: {"file": name, "line": sample.line, "text": sample.text[:60], "number": str(sample.number)}
                for role, (name, sample) in kept.items()
            },
        }

    def _worked_out(self) -> Decimal:
        if self.percent is None:
            return self.total / self.count if self.pick == "mean" else self.total
        # Between the two nearest values, as NumPy and pandas do.
        self.values.sort()
        below, part = divmod((self.count - 1) * self.percent / 100, 1)
        low = self.values[int(below)]
        return low + (self.values[int(below) + 1] - low) * part.normalize() if part else low
