"""Migrating takes as long as a hundred tests, so a migrated database is kept until a migration or a pin changes."""

import fcntl
import hashlib
import shutil

import pytest


@pytest.fixture(scope="session")
def django_db_setup(pytestconfig, django_test_environment, django_db_blocker):
    from django.db import connection
    from django.test.utils import setup_databases

    root, folder = pytestconfig.rootpath, pytestconfig.cache.mkdir("databases")
    sources = [root / "requirements.txt", *sorted(root.glob("*/migrations/*.py"))]
    kept = folder / hashlib.sha256(b"".join(path.name.encode() + path.read_bytes() for path in sources)).hexdigest()
    own = connection.settings_dict["TEST"]["NAME"]  # in this process's own folder, which goes at its exit
    with django_db_blocker.unblock(), open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if kept.exists():
            shutil.copyfile(kept, own)
        setup_databases(verbosity=0, interactive=False, keepdb=True, serialized_aliases=set())
        if not kept.exists():
            connection.close()  # folds the write-ahead log into the file
            shutil.copyfile(own, folder / "draft").replace(kept)
