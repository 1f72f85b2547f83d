"""One column of a table, as programs and spreadsheets save it."""

from __future__ import annotations

import csv
import io
import itertools
import re
from typing import Iterator

from .numbers import AN_ERROR, Sample, Undecided, Unreadable, decimal_marks, is_numeric, quoted, sample, tells_of_error

# The first also reads a table of one column, where a comma can only be part of a number.
DELIMITERS = ("\t", ",", ";", "|")
HEADER_WITHIN_LINES = 100
_NO_METRIC = re.compile(
    r"(?:.*[\W_])?(?:epoch|step|iter|iteration|batch|index|time|timestamp|lr|rate)s?|", re.IGNORECASE
)
_SUMMARY = re.compile(r"(?:grand |sub)?totals?:?|sum|mean|average|avg", re.IGNORECASE)


def _header(text: str, field: str, names: list[str]) -> tuple[str, int] | None:
    """The delimiter, and the lines above the header. The columns that the file does have are added to `names`."""
    lines = list(itertools.islice(io.StringIO(text), HEADER_WITHIN_LINES))
    heads = [
        (delimiter, number, _split(line, delimiter)) for number, line in enumerate(lines) for delimiter in DELIMITERS
    ]
    fitting = [head for head in heads if _columns(head[2], field)]
    delimiter, skipped, header = max(fitting or heads, key=lambda head: len(head[2]))
    names.extend(filter(None, header[:200]))
    return (delimiter, skipped) if fitting else None


def texts(text: str, field: str, names: list[str]) -> Iterator[str | None]:
    """Every cell of the column `field` as it is written, with None for a blank."""
    if not (found := _header(text, field, names)):
        return
    rows = _rows(text, *found)
    line, header = next(rows)
    column, *others = _columns(header, field)
    if others:
        raise Undecided(f"has {len(others) + 1} columns named {field} on line {line}")
    for line, row in rows:
        if not any(row) or [cell.lstrip("\ufeff") for cell in row] == header:  # files joined end to end repeat it
            continue
        if any(row[len(header) :]):
            raise Undecided(f"has {len(row)} cells on line {line} under a header of {len(header)}")
        if len(row) < len(header):
            raise Unreadable(f"is cut short on line {line}")
        yield row[column] or None


def samples(text: str, field: str, names: list[str], from_start: bool) -> Iterator[Sample]:
    """Every value in the column `field`, in order. With `from_start`, a blank before the first value is a null."""
    if not (found := _header(text, field, names)):
        return
    delimiter, skipped = found
    cells = list(_cells(text, delimiter, skipped, field, from_start))
    marks = decimal_marks(cell for _, cell in cells)
    if not marks:
        marks = decimal_marks(cell for _, row in _rows(text, delimiter, skipped) for cell in row)
    for line, cell in cells:
        if cell == AN_ERROR:
            yield Sample(line, cell, None)
            continue
        usual = "." if delimiter != ";" and "," not in cell and (delimiter == "," or not marks) else ""
        yield sample(cell, line, field, next(iter(marks)) if len(marks) == 1 else usual)


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    except csv.Error:
        return []


def _columns(row: list[str], field: str) -> list[int]:
    names = [cell.lstrip("\ufeff# ") if index == 0 and cell != field else cell for index, cell in enumerate(row)]
    exact = [index for index, name in enumerate(names) if name == field]
    return exact or [index for index, name in enumerate(names) if name.casefold() == field.casefold()]


def _rows(text: str, delimiter: str, skipped: int) -> Iterator[tuple[int, list[str]]]:
    # A space after a closing quote is harmless, but the strict reader, which notices an open quote, refuses it.
    padding = re.compile(f'" +(?={re.escape(delimiter)}|$)')
    lines = (padding.sub('"', line) for line in itertools.islice(io.StringIO(text), skipped, None))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if cells:
                yield skipped + reader.line_num, cells
    except csv.Error as error:
        raise Unreadable(f"is not valid CSV on line {skipped + reader.line_num}: {error}") from None


class _Blanks:
    """Tells a blank that pandas wrote for NaN from a row of a sparse log, which is there for other metrics."""

    def __init__(self, header: list[str]) -> None:
        self.header = header
        self.counters = {index for index, name in enumerate(header) if _NO_METRIC.fullmatch(name[:200])}
        self.valued: frozenset[int] = frozenset()  # the filled columns of the last row with a value
        self.recent: set[frozenset[int]] = set()  # those of the blank rows since
        self.usual: set[frozenset[int]] = set()  # those of blank rows that a value followed

    def after_value(self, row: list[str]) -> None:
        self.valued = frozenset(index for index, cell in enumerate(row) if cell)
        self.usual.update(self.recent)
        self.recent.clear()

    def is_nan(self, row: list[str]) -> bool:
        filled = frozenset(index for index, cell in enumerate(row) if cell)
        if not filled:  # a spreadsheet's empty row, unless the table has no step to fill in
            return not self.counters
        self.recent.add(filled)
        return filled <= self.valued and not (filled in self.usual and filled - self.counters - {0})


def _cells(text: str, delimiter: str, skipped: int, field: str, from_start: bool) -> Iterator[tuple[int, str]]:
    open_line = 0 if text.endswith("\n") else text.count("\n") + 1
    column, width, ragged, numbered = 0, 0, False, False
    blanks = _Blanks([])
    for line, row in _rows(text, delimiter, skipped):
        if not any(row):
            if len(row) == width and blanks.is_nan(row):
                yield line, ""
            continue
        columns = _columns(row, field)
        # A resumed job appends its header again, not always in the same order.
        if columns and (not width or not any(map(is_numeric, row))):
            if len(columns) > 1:
                raise Undecided(f"has {len(columns)} columns named {field} on line {line}")
            column, width, blanks = columns[0], len(row), _Blanks(row)
            continue
        if re.match(r"#[\s#]", row[0]) or row == ["#"]:
            continue
        if any(row[width:]):
            raise Undecided(
                f"has {len(row)} cells on line {line} under a header of {width}, so the column of {field} is not "
                "certain. Quote decimal commas, or separate the cells with semicolons"
            )
        if len(row) < width and line == open_line and not ragged:
            raise Unreadable(f"is cut short on line {line}")
        ragged = ragged or len(row) < width
        if column < len(row) and row[column]:
            if numbered and _SUMMARY.fullmatch(row[0]):
                raise Undecided(f"has a summary row, {quoted(row[0])}, on line {line}. Keep it in another file")
            blanks.after_value(row)
            yield line, row[column]
        elif any(map(tells_of_error, blanks.header, row)):
            yield line, AN_ERROR
        elif (from_start and not blanks.valued) or (column < len(row) and blanks.is_nan(row)):
            yield line, ""
        numbered = numbered or (row[0][:1].isdigit() or not row[0])
