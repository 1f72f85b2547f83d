"""A small disk that really fills: a tmpfs in a mount namespace of its own."""

import errno
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.programs import need


class SmallDisk:
    """Commands that start with `enter` find it at `inside`. This process finds it at `path`."""

    def __init__(self, inside, holder):
        self.inside, self.path = inside, Path(f"/proc/{holder}/root{inside}")
        self.enter = [need("nsenter"), f"--target={holder}", "--user", "--mount", "--preserve-credentials", "--wd=."]

    def fill(self, leaving=0):
        with open(self.path / "filler", "ab", buffering=0) as filler:
            with pytest.raises(OSError) as full:
                while True:
                    filler.write(bytes(2**20))
            assert full.value.errno == errno.ENOSPC
            filler.truncate(os.fstat(filler.fileno()).st_size - leaving)

    def make_room(self):
        (self.path / "filler").unlink()


@pytest.fixture
def small_disk(tmp_path, system_programs):
    (inside := tmp_path / "disk").mkdir()
    script = f"mount -t tmpfs -o size=128m none {inside} && echo mounted && exec cat"
    command = [need("unshare"), "--user", "--map-root-user", "--mount", "sh", "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("This machine allows no user namespaces.")
        yield SmallDisk(inside, holder.pid)
