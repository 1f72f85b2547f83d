"""Write a download's files into a folder, each verified by its hash, and none anywhere else."""

import hashlib
import os
import re
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from common.errors import BadInput
from portal.client.exits import NotWhole, Unreachable
from portal.client.output import one_line

_WORTH_A_CALL = 16 * 2**20  # bytes: a shorter stretch that is here already is quicker to read past
_MAX_EMPTY_ANSWERS = 3

Listed = Mapping[str, Any]


class Content:
    """The files end to end, read forwards through as many answers as that takes."""

    def __init__(self, ask_from: Callable[[int], Generator[bytes, None, None]]) -> None:
        self._ask_from, self._at, self._pending = ask_from, 0, b""
        self._answer: Generator[bytes, None, None] | None = None

    def read(self, start: int, end: int) -> Iterator[bytes]:
        if self._answer is None or start - self._at > _WORTH_A_CALL:
            self.close()
            self._at, self._pending = start, b""
        while self._at < end:
            pending = self._pending or self._next()
            yield pending[max(start - self._at, 0) : end - self._at]
            self._pending = pending[end - self._at :]
            self._at += len(pending) - len(self._pending)

    def close(self) -> None:
        if self._answer:
            self._answer.close()
        self._answer = None

    def _next(self) -> bytes:
        for _ in range(_MAX_EMPTY_ANSWERS + 1):
            self._answer = self._answer or self._ask_from(self._at)
            if chunk := next(self._answer, b""):
                return chunk
            self.close()
        raise Unreachable("download_broken", "The download keeps breaking off. Run the command again to go on.")


def fill(target: Path, files: Sequence[Listed], content: Content, progress: Callable[[int], None]) -> str:
    """Returns the SHA-256 of the whole set. A file that is there already, with the right hash, is not fetched."""
    whole, start = hashlib.sha256(), 0
    try:
        places = [_place(target, file["path"]) for file in files]
        for file, place in zip(files, places, strict=True):
            end = start + file["size"]
            if not _is_there(place, file):
                _write(place, file, content.read(start, end))
            whole.update(f"{file['sha256']}  {file['path']}\n".encode())
            progress(start := end)
        held: dict[tuple[int, int], Listed] = {}
        for file, status in zip(files, map(os.stat, places), strict=True):
            other = held.setdefault((status.st_dev, status.st_ino), file)
            if other["sha256"] != file["sha256"]:  # as on a disk that ignores case
                names = one_line(f"{other['path']} and {file['path']}")
                raise NotWhole("names_collide", f"{names} are one file in {target}. Choose another disk or folder.")
    except OSError as error:
        raise BadInput("unwritable", f"{error.filename or target} cannot be written: {error.strerror}.") from None
    return whole.hexdigest()


def _place(target: Path, path: str) -> Path:
    name = re.sub(rb"\\(?:x([0-9a-f]{2})|\\)", lambda it: bytes([int(it[1] or b"5c", 16)]), path.encode())
    if b"\0" not in name and not {b"", b".", b".."} & set(name.split(b"/")):
        place = target / os.fsdecode(name)
        if Path(os.path.realpath(place.parent)).is_relative_to(os.path.realpath(target)):
            return place
    raise NotWhole("path_leads_out", f"{one_line(path)} would lead out of {target}, so nothing was written.")


def _is_there(place: Path, file: Listed) -> bool:
    if place.is_symlink() or not place.is_file() or place.stat().st_size != file["size"]:
        return False
    with place.open("rb") as there:
        return bool(hashlib.file_digest(there, "sha256").hexdigest() == file["sha256"])


def _write(place: Path, file: Listed, parts: Iterator[bytes]) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    partial, digest = place.with_name(f".rackproof-{os.urandom(8).hex()}"), hashlib.sha256()
    try:
        with partial.open("xb") as written:
            for part in parts:
                written.write(part)
                digest.update(part)
        if digest.hexdigest() != file["sha256"]:
            message = f"{one_line(file['path'])} is not as it was listed. Once nothing writes to it, run this again."
            raise NotWhole("different_files", message)
        partial.replace(place)
    finally:
        partial.unlink(missing_ok=True)
