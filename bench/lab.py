"""The servers and files that measurements share. Each starts on first use, and all end with the lab."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from bench.figures import Sizes
from bench.hosts import Hosts
from bench.site import Site
from tests.support.services import Postgres, Redis

SMALL_FILE_BYTES = 1024


class Lab(ExitStack):
    def __init__(self, sizes: Sizes, round_trip: float = 0) -> None:
        super().__init__()
        self.sizes, self._round_trip = sizes, round_trip
        self.folder = Path(tempfile.mkdtemp(prefix="rackproof-bench-"))
        # A probe whose folder is gone ends its workload, so nothing outlives an interrupted benchmark.
        self.callback(shutil.rmtree, self.folder, ignore_errors=True)
        self.kept: dict[str, Any] = {}  # what one measurement leaves for the next
        self._numbers = count()

    def new_folder(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.folder))

    def logs(self) -> list[Path]:
        return sorted(self.folder.glob("site-*/*.log")) + (self.far.logs() if "far" in vars(self) else [])

    @cached_property
    def far(self) -> "Lab":
        """Another, whose hosts are 50 ms away for every side."""
        return self.enter_context(Lab(self.sizes, round_trip=0.05))

    @cached_property
    def postgres(self) -> Postgres:
        server = Postgres()
        self.callback(shutil.rmtree, server.folder)
        self.callback(server.stop)
        return server

    @cached_property
    def hosts(self) -> Hosts:
        return self.enter_context(Hosts(self.new_folder("hosts"), self._round_trip))

    @cached_property
    def site(self) -> Site:
        """PostgreSQL, Redis, one web process and one worker, with the default settings."""
        return self.enter_context(self.new_site())

    @contextmanager
    def new_site(self, *, embedded: bool = False, **settings: str) -> Iterator[Site]:
        with ExitStack() as stack:
            if not embedded:
                redis = Redis()
                stack.callback(redis.stop)
                settings |= {"DATABASE_URL": self.postgres.migrated_database(), "REDIS_URL": redis.url}
            site = stack.enter_context(Site(self.folder / f"site-{next(self._numbers)}", self.hosts, **settings))
            site.start()
            yield site

    def small_files(self, number: int) -> Path:
        """A workdir whose `inputs` holds that many different files, a thousand to a folder."""
        workdir = self.folder / f"files-{number}"
        if not workdir.exists():
            for first in range(0, number, 1000):
                folder = workdir / "inputs" / f"{first // 1000:03}"
                folder.mkdir(parents=True)
                for index in range(first, min(first + 1000, number)):
                    with open(f"{folder}/sample-{index:06}.bin", "wb", buffering=0) as file:
                        file.write(os.urandom(SMALL_FILE_BYTES))
            os.sync()  # or the kernel writes them out during someone's turn
        return workdir
