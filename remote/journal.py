"""Check what a host sends: each entry has a known shape, is finite and bounded, and is the next one of its step."""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from common.text import printable
from remote.probe import limits
from remote.steps import Ending

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_MAX_LOG = limits.LOG_HEAD + limits.LOG_TAIL + 4 * limits.KIB  # with the probe's notes on what it left out
_ENVELOPE = {"number", "job", "step", "kind", "data"}


class RefusedEntry(Exception):
    def __init__(self, why: str) -> None:
        super().__init__(f"The host sent an entry that was refused: {why}")


@dataclass(frozen=True)
class Entry:
    kind: str
    data: dict[str, Any]


def _text(most: int, least: int = 0) -> Callable[[Any], bool]:
    return lambda value: type(value) is str and least <= len(value) <= most


def _count(value: Any) -> bool:
    return type(value) is int and value >= 0


def _number(value: Any) -> bool:
    return type(value) in (int, float)


_SHAPES: dict[str, dict[str, Callable[[Any], object]]] = {
    "start": {},
    "log": {"text": _text(limits.LOG_ENTRY)},
    "progress": {"done": _number, "total": _number, "label": _text(limits.NAME)},
    "observation": {"name": _text(limits.NAME, 1), "data": lambda value: type(value) is dict},
    "attachment": {
        "name": _text(limits.NAME, 1),
        "index": _count,
        "size": _count,
        "sha256": lambda value: type(value) is str and re.fullmatch("[0-9a-f]{64}", value),
    },
    "end": {"ending": lambda value: value in list(Ending), "detail": _text(limits.DETAIL)},
}


class JournalChecker:
    """Reads one step's journal. `tally` is all that another checker needs to carry on."""

    def __init__(self, job_id: str, step_name: str, tally: Mapping[str, int] | None = None) -> None:
        self._job_id, self._step_name = job_id, step_name
        counts = dict(tally or {})
        self.received, self._logged = counts.pop("received", 0), counts.pop("logged", 0)
        self._allowance = limits.Allowance(**counts)

    @property
    def tally(self) -> dict[str, int]:
        return {"received": self.received, "logged": self._logged, **vars(self._allowance)}

    def read(self, lines: bytes) -> Iterator[Entry]:
        """Yield the entries up to the first that is refused, then raise."""
        *whole, torn = lines.split(b"\n")
        for index, line in enumerate(whole, 1):
            try:
                entry = self._check(line)
            except limits.PastLimit as error:
                raise RefusedEntry(str(error)) from None
            if entry.kind == "end" and (torn or index < len(whole)):
                raise RefusedEntry("it follows the step's end.")
            self.received += 1
            yield entry
        if torn or not whole:
            raise RefusedEntry(f"it has no end within the limit of {limits.ENTRY // limits.KIB} KiB.")

    def _check(self, line: bytes) -> Entry:
        if len(line) > limits.ENTRY:
            raise RefusedEntry(f"it is past the limit of {limits.ENTRY // limits.KIB} KiB.")
        if self.received >= limits.ENTRIES:
            raise RefusedEntry(f"the step is past the limit of {limits.ENTRIES:,} entries.")
        try:
            entry = json.loads(line.decode())
        except (ValueError, RecursionError):
            raise RefusedEntry("it is not readable JSON.") from None
        _check_values(entry, limits.DEPTH + 2)
        if type(entry) is not dict or entry.keys() != _ENVELOPE:
            raise RefusedEntry("it does not have the fields of an entry.")
        if (entry["job"], entry["step"]) != (self._job_id, self._step_name):
            raise RefusedEntry("it belongs to another job or step.")
        kind, data = entry["kind"], entry["data"]
        if type(entry["number"]) is not int or entry["number"] != self.received + 1:
            raise RefusedEntry(f"it is out of order; number {self.received + 1} was due.")
        shape = _SHAPES.get(kind) if type(kind) is str else None
        if shape is None or type(data) is not dict or data.keys() != shape.keys():
            raise RefusedEntry("its kind or fields are unknown.")
        for field, fits in shape.items():
            if not fits(data[field]):
                raise RefusedEntry(f"its {field} is not valid.")
        if kind != "end" and (kind == "start") != (self.received == 0):
            raise RefusedEntry("it is out of order; a step starts once, with its first entry.")
        if kind == "end" and self.received == 0 and data["ending"] == Ending.COMPLETED:
            raise RefusedEntry("it completes a step that never started.")

        if kind == "log":
            self._logged += len(data["text"].encode())
            if self._logged > _MAX_LOG:
                raise RefusedEntry("the log is past the limit of its first and last 1 MiB.")
        elif kind == "observation":
            self._allowance.observe(_size_of_data(line, entry))
        elif kind == "attachment":
            self._allowance.attach(data["size"])
        for field in {"text", "label", "detail"} & data.keys():
            data[field] = printable(data[field])
        return Entry(kind, data)


def _size_of_data(line: bytes, entry: dict[str, Any]) -> int:
    """As the probe counts it: the line without its wrapping."""
    wrapping = entry | {"data": entry["data"] | {"data": {}}}
    return len(line) - len(json.dumps(wrapping, ensure_ascii=False, separators=(",", ":")).encode()) + len("{}")


def _check_values(value: Any, levels: int) -> None:
    kind = type(value)
    if kind is str:
        if _UNSTORABLE.search(value):
            raise RefusedEntry("it holds a NUL or half a character.")
    elif kind is dict or kind is list:
        if not levels:
            raise RefusedEntry(f"it is nested past the limit of {limits.DEPTH} levels.")
        for inner in (*value, *value.values()) if kind is dict else value:
            _check_values(inner, levels - 1)
    elif (kind is float and not math.isfinite(value)) or (kind is int and value.bit_length() > 1023):
        raise RefusedEntry("it holds a number that is not finite.")
