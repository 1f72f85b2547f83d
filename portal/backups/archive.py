"""The backup's container: a zip file whose index holds the SHA-256 of every other member. Needs no Django.

With a passphrase each member is encrypted as WinZip's AES-256, so that neither side puts a plain copy on disk.
"""

import codecs
import hashlib
import os
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Literal, cast

import pyzipper
from pydantic import BaseModel, TypeAdapter, ValidationError

from common.errors import BadInput

INDEX = "rackproof-backup.json"
KEYS = "keys.json"
TABLES = "tables/"
FILES = "files/"
FORMAT = 1
KeyName = Literal["secret", "encryption"]
_MAX_INDEX_BYTES = 2**30
SHORTEST_PASSPHRASE = 20  # the format hardly slows guessing down
_BAD_ZIP = (zipfile.BadZipFile, pyzipper.BadZipFile)
_ZIP_ERRORS = (*_BAD_ZIP, zlib.error, struct.error, EOFError, RuntimeError, ValueError, OSError)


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


def passphrase_in(path: Path | None) -> bytes | None:
    """Its first line. On a command line, every user of the machine could read it."""
    if path is None:
        return None
    try:
        with path.open("rb") as file:
            passphrase = file.readline(4096).removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n")
    except OSError as error:
        raise BadInput("invalid_passphrase", f"The passphrase file {path} cannot be read: {error.strerror}.") from None
    if not passphrase:
        raise BadInput("invalid_passphrase", f"The first line of {path} is empty, and should be the passphrase.")
    return passphrase


def _zip(file: Path | IO[bytes], mode: Literal["r", "w"], passphrase: bytes | None) -> zipfile.ZipFile:
    if not passphrase:
        return zipfile.ZipFile(file, mode, zipfile.ZIP_DEFLATED, compresslevel=3)
    archive = pyzipper.AESZipFile(file, mode, zipfile.ZIP_DEFLATED, compresslevel=3, encryption=pyzipper.WZ_AES)
    archive.setpassword(passphrase)
    return cast(zipfile.ZipFile, archive)


@contextmanager
def writing(path: Path, passphrase: bytes | None = None) -> Iterator[Writer]:
    """The archive takes its name only once it is whole, and only its owner can read it."""
    draft = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            with _zip(file, "w", passphrase) as archive:
                yield Writer(archive)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Backup:
    """An archive that has been read through once and found whole."""

    def __init__(self, path: Path, passphrase: bytes | None = None) -> None:
        self.path = path
        if not path.is_file():
            raise BadInput("no_backup", f"{path} is not a file.")
        try:
            self._archive = _zip(path, "r", passphrase)
            self.index = self._read_index(passphrase)
            self._check_members()
            self.keys = TypeAdapter(dict[KeyName, str]).validate_json(self._archive.read(KEYS))
        except (ValidationError, KeyError):
            raise self.damaged("its index or its keys cannot be read") from None
        except _ZIP_ERRORS as error:
            cause = str(error).replace("Bad password for file", "it cannot decrypt")  # the index had the right one
            raise BadInput("damaged_backup", f"{path} is damaged, or is not a Rackproof backup: {cause}.") from None
        if len(self.keys) != 2:
            raise self.damaged("a key is missing")

    def open(self, name: str) -> IO[bytes]:
        return self._archive.open(name)

    def size_of(self, name: str) -> int:
        return self._archive.getinfo(name).file_size

    @property
    def files(self) -> list[str]:
        return [name.removeprefix(FILES) for name in self.index.sha256 if name.startswith(FILES)]

    def damaged(self, how: str) -> BadInput:
        return BadInput("damaged_backup", f"{self.path} is damaged: {how}.")

    def from_later_version(self, version: str) -> BadInput:
        return BadInput(
            "later_version", f"{self.path} was made by a later Rackproof ({version}). Restore it with that version."
        )

    def _read_index(self, passphrase: bytes | None) -> Index:
        if INDEX not in self._archive.namelist() or self._archive.getinfo(INDEX).file_size > _MAX_INDEX_BYTES:
            raise BadInput("foreign_backup", f"{self.path} is not a Rackproof backup.")
        encrypted = self._archive.getinfo(INDEX).flag_bits & 1
        if encrypted and not passphrase:
            raise BadInput("no_passphrase", f"{self.path} is encrypted. Give its passphrase with --passphrase-file.")
        if passphrase and not encrypted:  # anyone could have put this one in its place
            raise BadInput("not_encrypted", f"{self.path} is not encrypted. If you expect that, give no passphrase.")
        try:
            text = self._archive.read(INDEX)
        except RuntimeError as error:
            if "Bad password" not in str(error):
                raise
            raise BadInput("wrong_passphrase", f"This is not the passphrase of {self.path}.") from None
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
