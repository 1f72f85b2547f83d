"""`rackproof backup`: save the database, files and keys in one archive."""

import os
import sys
from argparse import ArgumentParser
from pathlib import Path

from django.db import DatabaseError

from common.errors import BadInput
from common.text import counted, listed, printable
from portal.backups.archive import FILES, SHORTEST_PASSPHRASE, passphrase_in
from portal.config.services import SQLITE_FILE
from portal.processes.startup import data_folder, load_django


def main(parser: ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("archive", type=Path, help="a new file, such as rackproof.zip; it will hold the keys")
    parser.add_argument("--data-dir", help="the same folder as `serve` uses")
    parser.add_argument("--passphrase-file", type=Path, metavar="FILE", help="encrypt it with this file's first line")
    options = parser.parse_args(argv)
    passphrase = passphrase_in(options.passphrase_file)
    if passphrase and (len(passphrase) < SHORTEST_PASSPHRASE or len(set(passphrase)) < 5):
        advice = f"needs {SHORTEST_PASSPHRASE} or more random characters. Try `openssl rand -hex 32`"
        raise BadInput("invalid_passphrase", f"The passphrase {advice}.")
    folder = data_folder(options.data_dir)
    if not os.environ.get("DATABASE_URL") and not (folder / SQLITE_FILE).exists():
        raise BadInput("no_installation", f"{folder} holds no installation. Use the same settings as `serve`.")
    if os.path.lexists(options.archive):
        raise BadInput("archive_exists", f"{options.archive} exists. Name a new file.")
    if options.archive.resolve().is_relative_to(folder / "files"):
        raise BadInput("invalid_archive", f"{options.archive} is among the files to be backed up. Put it elsewhere.")
    load_django()

    from portal.backups.saving import back_up
    from portal.processes.installation import STORAGE_ERRORS

    try:
        index, lost = back_up(options.archive, passphrase)
    except (DatabaseError, *STORAGE_ERRORS) as error:
        raise BadInput("backup_failed", f"The backup failed: {error}") from None
    files = sum(name.startswith(FILES) for name in index.sha256)
    print(f"Saved {counted(sum(index.rows.values()), 'row')}, {counted(files, 'file')} and the keys.")
    if passphrase:
        print(f"{options.archive} is encrypted. Keep the passphrase elsewhere too: nothing else opens it.")
    else:
        print(f"{options.archive} is not encrypted, and opens every host. Keep it like a password.")
    if lost:
        print(f"The file store has lost {counted(len(lost), 'file')}: {printable(listed(lost))}.", file=sys.stderr)
    return 1 if lost else 0
