"""Join an installation at start: reach its services, bring its database up to date, and share its keys and files."""

import fcntl
import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader
from django.utils.crypto import salted_hmac
from redis import RedisError

from common.errors import BadInput
from common.full_disk import DiskFull, is_disk_full
from portal.cache import redis_cache
from portal.config.logs import without_secrets
from portal.models import Fingerprint

FILES_MARK = "installation"  # a file in the store, which tells it from any other
STORAGE_ERRORS = (OSError, DiskFull, BotoCoreError, ClientError)
_TURN = 0x7261636B
ENCRYPTION_KEY = "RACKPROOF_ENCRYPTION_KEY"
_KEYS = {ENCRYPTION_KEY: "encryption", "RACKPROOF_SECRET_KEY": "secret"}


def join() -> None:
    reach_database()
    if settings.REDIS_URL:
        with _naming("Redis (REDIS_URL)", RedisError, TypeError):
            redis_cache(settings.REDIS_URL).get("nothing")
    with _naming("The database (DATABASE_URL)", DatabaseError), _in_turn():
        applied = applied_migrations()
        require_shared_parts()
        if set(MigrationLoader(None).graph.nodes) - applied or not Fingerprint.objects.exists():
            call_command("migrate", verbosity=0)
        if not Fingerprint.objects.exists():
            record_shared_parts()
    connection.close()


def be_the_only_server() -> None:
    """Without Redis, processes would share neither live updates nor rate limits, and each would do periodic work."""
    try:
        fcntl.flock(
            os.open(settings.DATA_DIR / "serving", os.O_CREAT | os.O_RDWR, 0o600), fcntl.LOCK_EX | fcntl.LOCK_NB
        )
    except BlockingIOError:
        raise BadInput(
            "already_serving",
            f"A portal is already running on {settings.DATA_DIR}. Several processes need DATABASE_URL and REDIS_URL.",
        ) from None


def reach_database() -> None:
    with _naming("The database (DATABASE_URL)", psycopg.Error, DatabaseError, OSError):
        if connection.vendor == "postgresql":  # not through the pool, which waits and then hides the cause
            psycopg.connect(**connection.get_connection_params()).close()
        else:  # it holds sessions, and a data folder made beforehand may be open to every user
            file = Path(connection.settings_dict["NAME"])
            file.touch(mode=0o600)
            file.chmod(0o600)
        connection.ensure_connection()


@contextmanager
def readable_on_a_full_disk() -> Iterator[None]:
    """SQLite removes its index file with its last connection, and cannot even read until it has made another."""
    if connection.vendor != "sqlite":
        yield
        return
    with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=30)) as held:
        held.execute("PRAGMA schema_version").fetchall()
        yield


def applied_migrations() -> set[tuple[str, str]]:
    loader = MigrationLoader(connection)
    if unknown := sorted(set(loader.applied_migrations) - set(loader.graph.nodes)):
        raise BadInput(
            "later_version",
            f"The database belongs to a later Rackproof, or to another program: it has {'.'.join(unknown[0])}. "
            "Install that version, or restore a backup from before the upgrade.",
        )
    return set(loader.applied_migrations)


def changed_keys() -> list[str]:
    """The names of those that this process has, and the database was not set up with."""
    recorded = dict(Fingerprint.objects.values_list("name", "digest"))
    return [name for name, digest in _key_fingerprints().items() if recorded.get(name, digest) != digest]


def require_shared_parts() -> None:
    if Fingerprint._meta.db_table not in connection.introspection.table_names():
        return
    meant = "If the change is meant, run `rackproof manage accept_settings`."
    if name := next(iter(changed_keys()), None):
        kept_in = settings.DATA_DIR / "keys" / _KEYS[name]
        rotate = "To change it, run `rackproof manage rotate_encryption_key < OLD_KEY_FILE`."
        raise BadInput(
            "wrong_key",
            f"{name}{'' if os.environ.get(name) else f' (not set, so read from {kept_in})'} is not the key that "
            f"this database was set up with. Give every process the same keys. "
            f"{rotate if name == ENCRYPTION_KEY else meant}",
        )
    if (files := Fingerprint.objects.filter(name="files").first()) and files.digest != _files_mark():
        raise BadInput(
            "wrong_files",
            f"{file_store()} does not hold this database's files. Give every process the same one. {meant}",
        )


def record_shared_parts() -> list[str]:
    """Gives the names of those that were recorded otherwise."""
    before = dict(Fingerprint.objects.values_list("name", "digest"))
    if not _files_mark():
        with _naming(file_store(), *STORAGE_ERRORS):
            default_storage.save(FILES_MARK, ContentFile(secrets.token_hex(16).encode()))
    present = _key_fingerprints() | {"files": _files_mark()}
    for name, digest in present.items():
        Fingerprint.objects.update_or_create(name=name, defaults={"digest": digest})
    return [name for name, digest in present.items() if before.get(name, digest) != digest]


def file_store() -> str:
    if bucket := getattr(default_storage, "bucket_name", None):
        return f"The bucket {bucket} (RACKPROOF_S3_BUCKET)"
    return f"The folder {settings.MEDIA_ROOT} (under RACKPROOF_DATA_DIR)"


def fingerprint_of(name: str, key: str) -> str:
    return salted_hmac("fingerprint", name, key, algorithm="sha256").hexdigest()


def _key_fingerprints() -> dict[str, str]:
    return {name: fingerprint_of(name, getattr(settings, name.removeprefix("RACKPROOF_"))) for name in _KEYS}


def _files_mark() -> str:
    with _naming(file_store(), *STORAGE_ERRORS):
        if not default_storage.exists(FILES_MARK):
            return ""
        with default_storage.open(FILES_MARK) as file:
            return str(file.read(64).decode(errors="replace"))


@contextmanager
def _in_turn() -> Iterator[None]:
    """Processes that start together take turns. One that fails here exits, which frees the lock."""
    if connection.vendor != "postgresql":
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_TURN])
        yield
        cursor.execute("SELECT pg_advisory_unlock(%s)", [_TURN])


@contextmanager
def _naming(what: str, *errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except errors as error:
        cause = "its disk is full." if is_disk_full(error) else without_secrets(" ".join(str(error).split()))
        raise BadInput("invalid_setting", f"{what} cannot be used: {cause}") from None
