"""Back up an installation while it runs."""

import json
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.utils import timezone

from common.errors import BadInput
from portal.backups import tables
from portal.backups.archive import FILES, INDEX, KEYS, TABLES, Index, Writer, writing
from portal.processes import installation

_ATTEMPTS = 3


def back_up(path: Path, passphrase: bytes | None = None) -> tuple[Index, list[str]]:
    """Also gives the files that rows name and the store lacks.

    A file is stored before its row and deleted after it. So rows are read first, and a file can be absent only if it
    was lost, or was deleted since: then the next attempt no longer has its row.
    """
    installation.reach_database()
    installation.require_shared_parts()  # with other keys, the backup would be of no use
    lost_before: list[str] = []
    for _ in range(_ATTEMPTS):
        with writing(path, passphrase) as archive:
            index, lost = _write(archive)
        if lost == lost_before or not lost:
            break
        lost_before = lost
    return index, lost


def stored_files(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in sorted(files))
    for name in sorted(folders):
        yield from stored_files(f"{folder}{name}/")


def _write(archive: Writer) -> tuple[Index, list[str]]:
    archive.add(KEYS, [json.dumps({"secret": settings.SECRET_KEY, "encryption": settings.ENCRYPTION_KEY}).encode()])
    rows: dict[str, int] = {}
    named: set[str] = set()
    with tables.snapshot():
        made_at = timezone.now()
        if not (migrations := installation.applied_migrations()):
            raise BadInput("no_installation", "The database is empty. Use the same settings as `rackproof serve`.")
        for name, table in tables.tables_at(migrations).items():
            archive.add(TABLES + name, tables.lines_of(table))
            rows[name] = table._base_manager.count()
            named.update(tables.files_named_in(table))
    for name in stored_files():
        try:
            file = default_storage.open(name)
        except FileNotFoundError:
            continue
        with file:
            archive.add(FILES + name, file.chunks())
    index = Index(
        version=version("rackproof"), made_at=made_at, migrations=sorted(migrations), rows=rows, sha256=archive.sha256
    )
    archive.add(INDEX, [index.model_dump_json(indent=1).encode()])
    return index, sorted(name for name in named if FILES + name not in index.sha256)
