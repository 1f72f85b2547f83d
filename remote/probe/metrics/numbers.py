"""Numbers as metrics files spell them."""

from __future__ import annotations

import math
import re
from decimal import Decimal
from typing import Iterable, NamedTuple

_PLAIN = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,4})?")
_COMMA = re.compile(r"[+-]?[0-9]*,[0-9]+(?:[eE][+-]?[0-9]{1,4})?")
_EITHER = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_GROUPED = re.compile(r"([+-]?[1-9][0-9]{0,2}([,. '\u2019\xa0\u202f])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")
_NOT_FINITE = re.compile(r"[+-]?(?:\.?[sq]?nan(?:\(\w*\))?|\.?inf(?:inity)?|\u221e|1\.#\w+)", re.IGNORECASE)
_NULLS = {"null", "none", "na", "n/a", "<na>", "#n/a", "-"}
_ERROR_KEY = re.compile(r"(?:err|error|exception|traceback)(?:_?(?:msg|message))?", re.IGNORECASE)
_NO_ERROR = _NULLS | {"", "false", "no", "ok"}

AN_ERROR = "an error"  # the text of a row that reports one in place of its value


class Unreadable(Exception):
    """The file is damaged, or the field does not hold numbers. The message follows the file's name."""


class Undecided(Unreadable):
    """The file may be sound, but it is past a limit or can be read in two ways."""


class Sample(NamedTuple):
    line: int  # 0 where the file is one JSON document
    text: str
    number: Decimal | None  # None for a null


def at(line: int) -> str:
    return f" on line {line}" if line else ""


def quoted(text: str) -> str:
    return '"' + (text if len(text) <= 60 else text[:60] + "...") + '"'


def is_numeric(text: str) -> bool:
    return any(form.fullmatch(text) for form in (_PLAIN, _COMMA, _GROUPED, _NOT_FINITE))


def tells_of_error(key: str, text: str) -> bool:
    """An `error` that is a number is a metric."""
    return bool(_ERROR_KEY.fullmatch(key)) and text.lower() not in _NO_ERROR and not is_numeric(text)


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells use beyond doubt."""
    marks = set()
    for cell in cells:
        if _EITHER.fullmatch(cell):
            continue
        grouped = _GROUPED.fullmatch(cell)
        if grouped:
            marks.add(cell[grouped.end(1)] if grouped[3] else {",": ".", ".": ","}.get(grouped[2], ""))
        elif _COMMA.fullmatch(cell):
            marks.add(",")
        elif "." in cell and _PLAIN.fullmatch(cell):
            marks.add(".")
    return marks - {""}


def sample(text: str, line: int, field: str, mark: str) -> Sample:
    """Read one value. `mark` is the file's decimal mark, which settles `1,234`; empty when it is not known."""
    plain = text.strip().replace("\u2212", "-")
    if not plain or plain.lower() in _NULLS:
        return Sample(line, text if plain else "a blank", None)
    if _NOT_FINITE.fullmatch(plain):
        return Sample(line, text, Decimal("NaN"))
    grouped = _GROUPED.fullmatch(plain)
    if _EITHER.fullmatch(plain):
        fraction, whole = plain.replace(",", "."), re.sub("[.,]", "", plain)
        if not mark:
            raise Undecided(
                f"has {quoted(text)} for {field}{at(line)}, which may mean {fraction} or {whole}. "
                "Write it as JSON, or as comma-separated values with a decimal point and no thousands separator"
            )
        plain = fraction if mark in plain else whole
    elif grouped:
        plain = grouped[1].replace(grouped[2], "") + (f".{grouped[3]}" if grouped[3] else "")
    elif _COMMA.fullmatch(plain):
        plain = plain.replace(",", ".")
    if not _PLAIN.fullmatch(plain) or len(plain) > 400:
        raise Unreadable(f"has {quoted(text)} for {field}{at(line)}, which is not a plain number")
    return Sample(line, text, Decimal(plain if math.isfinite(float(plain)) else "NaN"))
