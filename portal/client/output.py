"""What a command prints. Results go to standard output, and everything else to standard error."""

import json
import sys
from collections.abc import Sequence
from typing import TextIO

from common.text import printable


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


def aligned(lines: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
