"""Check what a host sends: each record has a known shape, is finite and bounded, and is the next one of its step."""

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


class RefusedLine(Exception):
    def __init__(self, why: str) -> None:
        super().__init__(f"The host sent a record that was refused: {why}")


@dataclass(frozen=True)
class Line:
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
    "log": {"text": _text(limits.LOG_RECORD)},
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

    def read(self, lines: bytes) -> Iterator[Line]:
        """Yield the records up to the first that is refused, then raise."""
        *whole, torn = lines.split(b"\n")
        for index, line in enumerate(whole, 1):
            try:
                record = self._check(line)
            except limits.PastLimit as error:
                raise RefusedLine(str(error)) from None
            if record.kind == "end" and (torn or index < len(whole)):
                raise RefusedLine("it follows the step's end.")
            self.received += 1
            yield record
        if torn or not whole:
            raise RefusedLine(f"it has no end within the limit of {limits.RECORD // limits.KIB} KiB.")

    def _check(self, line: bytes) -> Line:
        if len(line) > limits.RECORD:
            raise RefusedLine(f"it is past the limit of {limits.RECORD // limits.KIB} KiB.")
        if self.received >= limits.RECORDS:
            raise RefusedLine(f"the step is past the limit of {limits.RECORDS:,} records.")
        try:
            record = json.loads(line.decode())
        except (ValueError, RecursionError):
            raise RefusedLine("it is not readable JSON.") from None
        _check_values(record, limits.DEPTH + 2)
        if type(record) is not dict or record.keys() != _ENVELOPE:
            raise RefusedLine("it does not have the fields of a record.")
        if (record["job"], record["step"]) != (self._job_id, self._step_name):
            raise RefusedLine("it belongs to another job or step.")
        kind, data = record["kind"], record["data"]
        if type(record["number"]) is not int or record["number"] != self.received + 1:
            raise RefusedLine(f"it is out of order; number {self.received + 1} was due.")
        shape = _SHAPES.get(kind) if type(kind) is str else None
        if shape is None or type(data) is not dict or data.keys() != shape.keys():
            raise RefusedLine("its kind or fields are unknown.")
        for field, fits in shape.items():
            if not fits(data[field]):
                raise RefusedLine(f"its {field} is not valid.")
        if kind != "end" and (kind == "start") != (self.received == 0):
            raise RefusedLine("it is out of order; a step starts once, with its first record.")
        if kind == "end" and self.received == 0 and data["ending"] == Ending.COMPLETED:
            raise RefusedLine("it completes a step that never started.")

        if kind == "log":
            self._logged += len(data["text"].encode())
            if self._logged > _MAX_LOG:
                raise RefusedLine("the log is past the limit of its first and last 1 MiB.")
        elif kind == "observation":
            self._allowance.observe(_size_of_data(line, record))
        elif kind == "attachment":
            self._allowance.attach(data["size"])
        for field in {"text", "label", "detail"} & data.keys():
            data[field] = printable(data[field])
        return Line(kind, data)


def _size_of_data(line: bytes, record: dict[str, Any]) -> int:
    """As the probe counts it: the line without its wrapping."""
    wrapping = record | {"data": record["data"] | {"data": {}}}
    return len(line) - len(json.dumps(wrapping, ensure_ascii=False, separators=(",", ":")).encode()) + len("{}")


def _check_values(value: Any, levels: int) -> None:
    kind = type(value)
    if kind is str:
        if _UNSTORABLE.search(value):
            raise RefusedLine("it holds a NUL or half a character.")
    elif kind is dict or kind is list:
        if not levels:
            raise RefusedLine(f"it is nested past the limit of {limits.DEPTH} levels.")
        for inner in (*value, *value.values()) if kind is dict else value:
            _check_values(inner, levels - 1)
    elif (kind is float and not math.isfinite(value)) or (kind is int and value.bit_length() > 1023):
        raise RefusedLine("it holds a number that is not finite.")
