"""The files of a zip or tar archive, in memory. Nothing is ever unpacked to disk."""

import io
import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PureWindowsPath
from typing import IO

from common.errors import BadInput, TooLarge
from common.text import printable

MAX_FILES = 2000
MAX_BYTES = 256 * 2**20  # unpacked
_Entry = tuple[str, int, Callable[[], IO[bytes] | None] | None]  # a path, its size, and what opens it if it is a file
_DAMAGED = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)


def is_archive(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\x1f\x8b", b"\xfd7zXZ", b"BZh9")) or data[257:262] == b"ustar"


def _entries(data: bytes) -> Iterator[_Entry]:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as zipped:
            for info in zipped.infolist():
                if stat.S_ISLNK(info.external_attr >> 16):
                    raise BadInput("bad_archive", f"{printable(info.filename)} is a link. Put the file itself in.")
                yield info.filename, info.file_size, None if info.is_dir() else partial(zipped.open, info)
        return
    with tarfile.open(fileobj=io.BytesIO(data)) as tarred:
        for member in tarred:
            if not (member.isfile() or member.isdir()):
                raise BadInput("bad_archive", f"{printable(member.name)} is a link. Put the file itself in.")
            yield member.name, member.size, partial(tarred.extractfile, member) if member.isfile() else None


def files_in(data: bytes) -> list[tuple[str, bytes]]:
    """By path. What macOS and Windows add to a folder is left out."""
    files, total = [], 0
    try:
        for count, (name, size, open_) in enumerate(_entries(data), 1):
            path = PureWindowsPath(name)  # which knows both kinds of slash
            if path.anchor or ".." in path.parts:
                raise BadInput("bad_archive", f"The path {printable(name)[:200]} leads out of the archive.")
            if count > MAX_FILES or (total := total + size) > MAX_BYTES:
                limits = f"{MAX_FILES:,} entries and {MAX_BYTES >> 20} MiB once unpacked"
                raise TooLarge("archive_too_large", f"An archive holds at most {limits}.")
            litter = "__MACOSX" in path.parts or path.name.startswith(".") or path.name.lower() in _LITTER
            if open_ and not litter and (file := open_()):
                files.append((path.as_posix(), file.read(size)))
    except _DAMAGED:
        raise BadInput("bad_archive", "It is not a whole zip or tar archive, or it has a password.") from None
    return files


_LITTER = ("thumbs.db", "desktop.ini")
