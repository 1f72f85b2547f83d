"""What a command prints. Results go to standard output, and everything else to standard error."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, TextIO

from common.text import printable
from portal.client.exits import Exit

Columns = Mapping[str, Callable[[Any], object]]  # by heading, what a row shows there


def _write(stream: TextIO, text: str) -> None:
    """A terminal that cannot show a name must not turn a good result into a traceback."""
    encoding = stream.encoding or "utf-8"
    print(printable(text).encode(encoding, "replace").decode(encoding), file=stream, flush=True)


def show(text: str) -> None:
    _write(sys.stdout, text)


def say(text: str) -> None:
    _write(sys.stderr, text)


def show_json(data: object) -> None:
    print(json.dumps(data, indent=2), flush=True)  # ASCII only, so it cannot steer a terminal either


def one_line(value: object) -> str:
    """With a line break, someone's text could pose as a line of ours."""
    return " ".join(printable(str(value)).split())


def show_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    lines = [list(headings), *(["-" if cell is None else one_line(cell) for cell in row] for row in rows)]
    show("\n".join(aligned(lines)))


def tell(options: Namespace, answer: object, *sentences: str) -> Exit:
    """The portal's answer with --json, and otherwise what it means."""
    if options.json:
        show_json(answer)
    else:
        show("\n".join(map(one_line, sentences)))
    return Exit.OK


def tell_list(options: Namespace, found: Sequence[Any], columns: Columns) -> Exit:
    if options.json:
        show_json(found)
    elif found:
        show_table(list(columns), [[cell(row) for cell in columns.values()] for row in found])
    else:
        say("There is none.")
    return Exit.OK


def moment(text: str | None) -> str | None:
    return datetime.fromisoformat(text).astimezone().strftime("%Y-%m-%d %H:%M %Z") if text else None


def aligned(lines: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
