"""Migrating takes as long as a hundred tests, so a migrated database is kept until a migration or a pin changes."""

import fcntl
import hashlib
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.portal import RACKPROOF, clean_environment

ROOT = Path(__file__).parents[2]
FILE_NAME = "rackproof.sqlite3"  # in a data folder


def migrate(**settings):
    command = [*RACKPROOF, "manage", "migrate", "--skip-checks", "-v", "0"]
    subprocess.run(command, cwd=ROOT, env=clean_environment(**settings), check=True)


def migrated_database():
    sources = [ROOT / "requirements.txt", *sorted(ROOT.glob("*/migrations/*.py"))]
    digest = hashlib.sha256(b"".join(path.name.encode() + path.read_bytes() for path in sources)).hexdigest()
    kept = ROOT / ".pytest_cache" / "databases" / digest
    kept.parent.mkdir(parents=True, exist_ok=True)
    with open(kept.parent / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not kept.exists():
            with tempfile.TemporaryDirectory(dir=kept.parent) as data:
                migrate(RACKPROOF_DATA_DIR=data)
                with closing(sqlite3.connect(Path(data, FILE_NAME))) as database:
                    database.execute("VACUUM INTO ?", [str(Path(data, "whole"))])  # with its write-ahead log
                Path(data, "whole").replace(kept)
    return kept


@pytest.fixture(scope="session")
def django_db_setup(django_test_environment, django_db_blocker):
    from django.db import connection
    from django.test.utils import setup_databases

    own = connection.settings_dict["TEST"]["NAME"]  # in this process's own folder, which goes at its exit
    shutil.copyfile(migrated_database(), own)
    with django_db_blocker.unblock():
        setup_databases(verbosity=0, interactive=False, keepdb=True, serialized_aliases=set())
