"""`rackproof restore`: fill an empty installation from a backup."""

import os
from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path

from django.db import DatabaseError

from common.errors import BadInput
from common.text import counted
from portal.backups.archive import Backup, passphrase_in
from portal.config import environment
from portal.config.services import SQLITE_FILE
from portal.processes.startup import data_folder, load_django


def main(parser: ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("archive", type=Path, help="made by `rackproof backup`")
    parser.add_argument("--data-dir", help="a new or empty folder (default: $RACKPROOF_DATA_DIR or rackproof-data)")
    parser.add_argument(
        "--resume-jobs",
        action="store_true",
        help="carry on with unfinished jobs; only if the old portal was stopped before the backup and stayed so",
    )
    parser.add_argument("--passphrase-file", type=Path, metavar="FILE", help="its first line opens an encrypted backup")
    options = parser.parse_args(argv)
    folder = data_folder(options.data_dir)
    if os.path.exists(folder / SQLITE_FILE) or any(folder.glob("keys/*")):
        raise BadInput("not_empty", f"{folder} is not empty: it holds keys or a database. Restore into a new folder.")
    backup = Backup(options.archive, passphrase_in(options.passphrase_file))
    with ExitStack() as undo:
        _put_keys(backup, folder, undo)
        load_django()

        from portal.backups import restoring
        from portal.processes.installation import STORAGE_ERRORS

        for ending in ("", "-wal", "-shm"):
            undo.callback((folder / f"{SQLITE_FILE}{ending}").unlink, missing_ok=True)
        try:
            restoring.restore(backup, undo)
            cancelled = 0 if options.resume_jobs else restoring.cancel_unfinished_jobs()
        except (DatabaseError, *STORAGE_ERRORS) as error:
            raise BadInput("restore_failed", f"Nothing was restored: {error}") from None
        undo.pop_all()
    rows, files = counted(sum(backup.index.rows.values()), "row"), counted(len(backup.files), "file")
    print(f"Restored {rows}, {files} and the keys, as of {backup.index.made_at:%Y-%m-%d %H:%M} UTC.")
    if cancelled:
        print(f"Cancelled {counted(cancelled, 'unfinished job')}.")
    return 0


def _put_keys(backup: Backup, folder: Path, undo: ExitStack) -> None:
    """Before Django loads, which would make new ones."""
    for name, key in backup.keys.items():
        variable, path = f"RACKPROOF_{name.upper()}_KEY", folder / "keys" / name
        if environment.text(variable, key) != key:
            raise BadInput("wrong_key", f"{variable} is not the backup's key. Unset it, and the backup's is used.")
        if not environment.text(variable):
            try:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                environment.keep(path, key)
            except OSError as error:
                raise BadInput(
                    "invalid_setting", f"The data folder {folder} cannot be used: {error.strerror}."
                ) from None
            undo.callback(path.unlink)
