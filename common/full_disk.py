"""Tell a full disk from other failures, whoever met it. Needs no Django."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from common.errors import Problem

# Files leave this much to SQLite, so that people can still sign in, end rentals and delete things.
RESERVE = 32 * 2**20

_SIGNS: dict[str, tuple[object, ...]] = {
    "errno": (errno.ENOSPC, errno.EDQUOT),
    "sqlite_errorname": ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE"),
    "sqlstate": ("53100",),
}


class DiskFull(Problem):
    status = 507

    def __init__(self) -> None:
        super().__init__("disk_full", "The portal's disk is full, so this was not done. Try again once there is room.")


def is_disk_full(error: BaseException | None) -> bool:
    """Also when it only led to this error: SQLite ends the whole transaction, and Django's rollback then fails."""
    while error is not None:
        if isinstance(error, DiskFull) or any(getattr(error, name, None) in signs for name, signs in _SIGNS.items()):
            return True
        error = error.__context__
    return False


@contextmanager
def if_there_is_room() -> Iterator[None]:
    """For a write on the side, which must not keep anyone from reading."""
    try:
        yield
    except Exception as error:
        if not is_disk_full(error):
            raise


def has_room(folder: Path | str, size: int) -> bool:
    return shutil.disk_usage(folder).free >= RESERVE + size
