"""Single values as the tools print them. A value that cannot be read is None, never a guess."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from common.errors import TooLarge
from common.text import printable
from inspections.observations import NA, NotAvailable, Reading

MAX_GPUS = 1024
MAX_PARTS = 1000

Found = list[tuple[int, Reading]]  # each with its position in the text

# A line that stands for lines which the writer left out.
GAP = re.compile(
    r"^[ \t]{0,40}[\[(<#-]{0,4} ?"
    r"(?:(?:\.{3,40}|…|⋮)[^\n:]{0,60}|(?:\w{1,12} ){0,3}(?:snip(?:ped)?|truncated|omitted)[^\w\n]{0,9})$",
    re.MULTILINE | re.IGNORECASE,
)

_MISSING = re.compile(
    r"[\[<#]*(?:n/a|not[ _]supported|not available|unknown error|err!|insufficient permissions?|gpu is lost"
    r"|gpu requires reset|function not found|(?:requested functionality has been )?deprecated)[\]>]*",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(\d{1,3}(?:([, '])\d{3})(?:\2\d{3}){0,5}|\d{1,20})(?:[.,](\d{1,12}))? ?([A-Za-z/%°]{0,6})", re.A)
_MIB = {"": 1, "mib": 1, "mb": 1, "gib": 1024, "gb": 1024, "b": 2**-20}
_YES = {"yes", "enabled", "active", "true", "1", "on"}
_NO = {"no", "disabled", "not active", "false", "0", "off"}


def limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise TooLarge("output_too_large", f"This holds more than {most:,} {what}. Split it and read the parts.")


def outputs(whole: str, starts: list[int], read: Callable[[str], Reading]) -> Found:
    """Read from each start to the next."""
    limit(len(starts), MAX_PARTS, "outputs")
    return [(start, read(whole[start:end])) for start, end in pairwise([*starts, len(whole)])]


def text(raw: Any) -> str | NotAvailable | None:
    if isinstance(raw, dict):  # amd-smi's {"value": 64, "unit": "MB"}
        raw = raw.get("value")
    if not isinstance(raw, str | int | float):
        return None
    value = " ".join(str(raw)[:600].split())
    if not value.isprintable():  # JSON and XML can spell any character
        value = printable(value)
    return NA if _MISSING.fullmatch(value) else value or None


def _measure(raw: Any) -> tuple[float, str] | NotAvailable | None:
    value = text(raw)
    if not isinstance(value, str):
        return value
    match = _NUMBER.fullmatch(value)
    if not match:
        return None
    whole = int(re.sub(r"\D", "", match[1]))
    unit = match[4] or (str(raw.get("unit", "")).strip() if isinstance(raw, dict) else "")
    return (float(f"{whole}.{match[3]}") if match[3] else whole), unit.lower()


def number(raw: Any, *units: str) -> float | NotAvailable | None:
    """`700.00 W`, or as a spreadsheet saves it: `700,00`, `1,400`."""
    measure = _measure(raw)
    if not isinstance(measure, tuple):
        return measure
    return measure[0] if measure[1] in ("", *units) else None


def count(raw: Any, *units: str) -> int | NotAvailable | None:
    # 1.000 is a thousand in some countries and one in others.
    if isinstance(raw, str) and re.fullmatch(r"\s*[1-9]\d{0,2}\.\d{3}\s*", raw):
        return None
    value = number(raw, *units)
    if isinstance(value, float):
        return int(value) if value.is_integer() else None
    return value


def mebibytes(raw: Any, unit: str = "") -> int | NotAvailable | None:
    if isinstance(raw, str) and not unit:  # MiB are whole, so the point in 81.559 groups thousands
        raw = re.sub(r"^\s*(\d{1,3})\.(\d{3})(?=\s*(?:MiB)?\s*$)", r"\1\2", raw)
    measure = _measure(raw)
    if not isinstance(measure, tuple):
        return measure
    factor = _MIB.get(measure[1] or unit)
    return round(measure[0] * factor) if factor else None


def switch(raw: Any) -> bool | NotAvailable | None:
    value = text(raw)
    if not isinstance(value, str):
        return value
    return True if value.lower() in _YES else False if value.lower() in _NO else None


def driver(raw: Any) -> str | NotAvailable | None:
    value = text(raw)
    return value.partition(" [")[0] if isinstance(value, str) else value


def whole_driver(value: str) -> bool:
    """Whether this can be all of an NVIDIA driver's version."""
    return bool(re.fullmatch(r"\d{3}\.\d{2,3}(?:\.\d{2})?", value))


def mark_cut(reading: Reading, note: str) -> None:
    reading.cut = True
    if note not in reading.notes:
        reading.notes.append(note)
