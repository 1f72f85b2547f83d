"""Read a table as a spreadsheet saves it. Cells stay text, so a serial keeps its leading zeros."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from common.errors import BadInput, TooLarge
from common.text import decode, listed, printable

MAX_BYTES = 2**20
MAX_ROWS = 1000
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 30


@dataclass(frozen=True)
class Row:
    number: int  # as the spreadsheet shows it
    cells: dict[str, str]  # those that are not empty, by column
    fault: str = ""


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    ignored_columns: list[str]


def text_of(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise TooLarge("too_large", "A file to import is at most 1 MiB.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise BadInput("not_csv", "This is a workbook. Save it as CSV first.")
    return decode(data)


def folded(text: str) -> str:
    """For comparing names as people type them."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _column_key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", folded(heading))


def read_table(text: str, columns: Mapping[str, tuple[str, ...]]) -> Table:
    """`columns` gives each column's other headings. The header is the row near the top that names the most."""
    if len(text) > MAX_BYTES:
        raise TooLarge("too_large", "A file to import is at most 1 MiB.")
    text = printable(text.lstrip("\ufeff").rstrip("\x1a").replace("\0", ""))
    text = re.sub(r'\A"?sep=."?[,;\t]*\n', "", text, flags=re.IGNORECASE)  # a spreadsheet does not count this line
    known = {_column_key(heading): name for name, others in columns.items() for heading in (name, *others)}
    count, _, separator, header_row = max(
        (
            (len({known[key] for key in map(_column_key, cells) if key in known}), -number, separator, number)
            for separator in _SEPARATORS
            for number, cells in enumerate(islice(_records(text, separator, strict=False), _ROWS_ABOVE_HEADER), 1)
        ),
        default=(0, 0, "", 0),
    )
    if count < 2:
        raise BadInput("no_header", "No row names the columns, such as unit and offer. Start from the sample file.")

    records = islice(enumerate(_records(text, separator, strict=True), 1), header_row - 1, None)
    headings = next(records)[1]
    names = [known.get(_column_key(heading), "") for heading in headings]
    if twice := sorted({name for name in names if name and names.count(name) > 1}):
        raise BadInput("column_twice", f"More than one column stands for {listed(twice)}. Keep one of each.")
    rows: list[Row] = []
    for number, cells in records:
        if not any(cells) or cells == headings:
            continue
        if len(rows) == MAX_ROWS:
            raise TooLarge("too_many_rows", f"A file to import has at most {MAX_ROWS:,} rows.")
        stray = any(cells[len(headings) :])
        fault = f"It has more cells than the header. Put quotes around a value with “{separator}”." if stray else ""
        rows.append(Row(number, {name: cell for name, cell in zip(names, cells, strict=False) if name and cell}, fault))
    if not rows:
        raise BadInput("no_rows", "The file has a header and no rows under it.")
    return Table(rows, [heading[:60] for heading, name in zip(headings, names, strict=True) if heading and not name])


def _records(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    # A quote that is never closed would swallow the rows after it, and they would silently not be imported.
    reader = csv.reader(io.StringIO(text + "\n\0"), delimiter=separator, skipinitialspace=True)
    number = 0
    try:
        for cells in reader:
            if cells == ["\0"]:
                return
            if cells and cells[-1].endswith("\0"):
                raise csv.Error
            number += 1
            yield [_cell(cell) for cell in cells]
    except csv.Error:
        if strict:
            raise BadInput("invalid_csv", f"Row {number + 1} opens a quote and does not close it.") from None


def _cell(text: str) -> str:
    """Without the marks that keep a number text in a spreadsheet: ="007" and '007."""
    text = re.sub("[\u200b\ufeff]", "", text).replace("\xa0", " ").strip()
    return re.sub(r"""\A(?:="(.*)"|'(\d.*))\Z""", r"\1\2", text)


def whole_number(cell: str, column: str) -> int:
    """Also 8.0 and 2,222. A cell such as 2.000 could be 2 or 2000."""
    if found := re.fullmatch(r"(\d{1,9})(?:[.,]0{1,2})?|(\d{1,3})[, .'\u202f](?!000)(\d{3})", cell, re.ASCII):
        return int("".join(filter(None, found.groups())))
    raise BadInput("invalid_cell", f"The {column} “{cell[:40]}” is not a plain whole number.")


def intact(cell: str, column: str) -> str:
    """Refuse a serial that a spreadsheet took for a number, which loses digits."""
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+|\d[.,]\d+E\d+|\d{6,}[.,]0+|\d{1,3}([,.]\d{3}){3,}([.,]0+)?", cell, re.I):
        raise BadInput(
            "invalid_cell",
            f"The {column} “{cell[:40]}” was turned into a number by the spreadsheet, and may have lost digits. "
            "Format the column as text and enter it again.",
        )
    return cell
