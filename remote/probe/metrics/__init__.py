"""Reads one field of a metrics file: JSON, JSON Lines or CSV."""

from __future__ import annotations

import codecs
import difflib
import json
import re
from decimal import Decimal
from pathlib import Path
from typing import Any, Iterable

from . import csv_rows, json_rows
from .numbers import Sample, Undecided, Unreadable

MAX_BYTES = 64 * 1024 * 1024
_TRAINING_LOSS = re.compile(r"(?:.*[./])?(?:(?:train|training|eval|val)_)?loss", re.IGNORECASE)
_NOT_FINITE = re.compile(r"\b(?:nan|inf|infinity)\b", re.IGNORECASE)
_SUDDEN = Decimal("0.1")  # no loss converges from here to exactly 0 between two rows


def _as_windows_1252(error: Any) -> tuple[str, int]:
    stray = error.object[error.start : error.end].decode("cp1252", "replace")
    return stray if error.encoding == "utf-8" else "\ufffd", error.end  # half a UTF-16 character is damage


codecs.register_error("as_windows_1252", _as_windows_1252)


def read_field(path: Path, field: str) -> dict[str, Any]:
    """The last, least and greatest value and the first that is not finite; or `problem`, which follows the name."""
    try:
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
        names: list[str] = []
        reader = json_rows if _is_json(path, text) else csv_rows
        return _summary(reader.samples(text, field, names), field, names, text)
    except Unreadable as problem:
        return {"problem": str(problem), "undecided": isinstance(problem, Undecided)}
    except RecursionError:
        return {"problem": "is nested too deeply to be read", "undecided": True}
    except OSError as error:
        return {"problem": f"cannot be read: {error.strerror}", "undecided": False}


def _is_json(path: Path, text: str) -> bool:
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        return False
    return suffix in (".json", ".jsonl", ".ndjson") or text.lstrip().startswith(("{", "["))


def _summary(samples: Iterable[Sample], field: str, names: list[str], text: str) -> dict[str, Any]:
    kept: dict[str, Sample] = {}
    count, least, greatest = 0, Decimal("Infinity"), Decimal("-Infinity")
    previous, is_loss = Decimal(-1), bool(_TRAINING_LOSS.fullmatch(field))
    has_nan = is_loss and bool(_NOT_FINITE.search(text))
    for sample in samples:
        if sample.number is None:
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
        if sample.number < least:
            least, kept["min"] = sample.number, sample
        if sample.number > greatest:
            greatest, kept["max"] = sample.number, sample
    if previous != 0 and not has_nan:  # one batch with nothing to learn from, and the run went on
        kept.pop("suspect_zero", None)
    if not count:
        if kept or field in names:
            raise Unreadable(f"has no number for {field}: it is blank or null in every row")
        nearest = difflib.get_close_matches(field, names, 1)
        hint = f"the nearest is {nearest[0]}" if nearest else f"it has {', '.join(names[:10]) or 'none'}"
        raise Unreadable(f"has no field {field}; {hint[:300]}")
    return {
        "count": count,
        **{
            role: {"line": sample.line, "text": sample.text[:60], "number": str(sample.number)}
            for role, sample in kept.items()
        },
    }
