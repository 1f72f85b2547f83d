"""The backup's container: a zip file whose index holds the SHA-256 of every other member. Needs no Django."""

import hashlib
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Literal

from pydantic import BaseModel, TypeAdapter, ValidationError

from common.errors import BadInput

INDEX = "rackproof-backup.json"
KEYS = "keys.json"
TABLES = "tables/"
FILES = "files/"
FORMAT = 1
KeyName = Literal["secret", "encryption"]
_MAX_INDEX_BYTES = 2**30
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, UnicodeError, OSError)


class Heading(BaseModel):
    format: int = FORMAT
    version: str


class Index(Heading):
    made_at: datetime
    migrations: list[tuple[str, str]]
    rows: dict[str, int]  # by table
    sha256: dict[str, str]  # by member


class Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.sha256: dict[str, str] = {}

    def add(self, name: str, chunks: Iterable[bytes]) -> None:
        digest = hashlib.sha256()
        with self._archive.open(name, "w", force_zip64=True) as member:
            for chunk in chunks:
                digest.update(chunk)
                member.write(chunk)
        self.sha256[name] = digest.hexdigest()


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    """The archive takes its name only once it is whole, and only its owner can read it."""
    draft = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
                yield Writer(archive)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Backup:
    """An archive that has been read through once and found whole."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise BadInput("no_backup", f"{path} is not a file.")
        try:
            self._archive = zipfile.ZipFile(path)
            self.index = self._read_index()
            self._check_members()
            self.keys = TypeAdapter(dict[KeyName, str]).validate_json(self._archive.read(KEYS))
        except (ValidationError, KeyError):
            raise self.damaged("its index or its keys cannot be read") from None
        except _ZIP_ERRORS as error:
            raise BadInput("damaged_backup", f"{path} is damaged, or is not a Rackproof backup: {error}.") from None
        if len(self.keys) != 2:
            raise self.damaged("a key is missing")

    def open(self, name: str) -> IO[bytes]:
        return self._archive.open(name)

    @property
    def files(self) -> list[str]:
        return [name.removeprefix(FILES) for name in self.index.sha256 if name.startswith(FILES)]

    def damaged(self, how: str) -> BadInput:
        return BadInput("damaged_backup", f"{self.path} is damaged: {how}.")

    def from_later_version(self, version: str) -> BadInput:
        return BadInput(
            "later_version", f"{self.path} was made by a later Rackproof ({version}). Restore it with that version."
        )

    def _read_index(self) -> Index:
        if INDEX not in self._archive.namelist() or self._archive.getinfo(INDEX).file_size > _MAX_INDEX_BYTES:
            raise BadInput("foreign_backup", f"{self.path} is not a Rackproof backup.")
        text = self._archive.read(INDEX)
        if (heading := Heading.model_validate_json(text)).format > FORMAT:
            raise self.from_later_version(heading.version)
        return Index.model_validate_json(text)

    def _check_members(self) -> None:
        listed = {*self.index.sha256, *(TABLES + table for table in self.index.rows), INDEX}
        if odd := sorted(listed ^ set(self._archive.namelist())):
            raise self.damaged(f"{odd[0]} is {'missing' if odd[0] in listed else 'not in its index'}")
        for name in sorted(listed - {INDEX}):
            if name.startswith(FILES) and {"", ".", ".."} & set(name.replace("\\", "/").split("/")):
                raise self.damaged(f"{name} is not a plain file name")
            with self.open(name) as member:
                if hashlib.file_digest(member, "sha256").hexdigest() != self.index.sha256[name]:  # type: ignore[call-overload]
                    raise self.damaged(f"{name} does not match its checksum")
