"""Throwaway PostgreSQL and Redis servers on loopback."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from functools import cached_property
from pathlib import Path

import pytest

from tests.support.database import migrate
from tests.support.programs import free_port, listening, need, wait_for


class Postgres:
    def __init__(self):
        self.programs = Path(need("initdb")).resolve().parent
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="rackproof-postgres-"))
        self.as_user = {"cwd": self.folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self.as_user |= {"user": nobody.pw_uid, "group": nobody.pw_gid}
        setup = [self.programs / "initdb", "-D", "data", "-U", "rackproof", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*setup, "--no-locale"], check=True, capture_output=True, **self.as_user)
        self.start()

    def start(self):
        command = [self.programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL, **self.as_user)
        ready = [self.programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        wait_for(lambda: subprocess.run(ready).returncode == 0, "PostgreSQL")

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def crash(self):
        """No checkpoint and no goodbye: the next start has to recover."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def new_database(self, template="template1"):
        import psycopg

        name, server = f"portal_{os.urandom(4).hex()}", f"postgres://rackproof@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return f"{server}/{name}"

    def migrated_database(self):
        """Where a test is not about the first start."""
        return self.new_database(self._migrated)

    @cached_property
    def _migrated(self):
        url = self.new_database()
        with tempfile.TemporaryDirectory() as data:
            migrate(RACKPROOF_DATA_DIR=data, DATABASE_URL=url)
        return url.rpartition("/")[2]


class Redis:
    def __init__(self):
        self.program = need("redis-server")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        command = [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir())
        wait_for(lambda: listening(self.port), "Redis")

    def stop(self):
        self.process.terminate()
        self.process.wait()


@pytest.fixture(scope="session")
def postgres(system_programs):
    server = Postgres()
    yield server
    server.stop()
    shutil.rmtree(server.folder)


@pytest.fixture
def redis(system_programs):
    server = Redis()
    yield server
    server.stop()
