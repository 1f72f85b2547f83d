"""The files that a command is given, and those that it writes."""

import os
import sys
from pathlib import Path

from common.errors import BadInput


def read_file(name: str | Path, most: int) -> bytes:
    """Up to one byte more than `most`, so that the caller can tell a file that is too large. "-" is standard input."""
    try:
        if name == "-":
            return sys.stdin.buffer.read(most + 1)
        with open(name, "rb") as file:
            return file.read(most + 1)
    except OSError as error:
        raise BadInput("unreadable", f"{name} cannot be read: {error.strerror}.") from None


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
