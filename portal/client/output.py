"""What the client prints and saves. Results go to standard output, and everything else to standard error."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from common.errors import BadInput
from common.text import printable


def _write(stream: TextIO, text: str) -> None:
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
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        show("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def save(path: Path, data: bytes) -> None:
    """Whole or not at all."""
    try:
        if path.is_symlink() or (path.exists() and not path.is_file()):  # such as /dev/stdout: never replace it
            path.write_bytes(data)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.{os.getpid()}")
        try:
            partial.write_bytes(data)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput("unwritable", f"{path} cannot be written: {error.strerror}.") from None
