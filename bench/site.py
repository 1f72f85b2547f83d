"""One running installation, with rented hosts."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import psycopg

from bench.figures import Failed, confirm
from bench.hosts import Host, Hosts
from tests.support.installation import Installation
from tests.support.portal import clean_environment

ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Rental:
    reference: str
    host: Host

    @property
    def environment(self) -> str:
        return f"orders/{self.reference}/environments/default/"


def until(condition: Callable[[], Any], what: str, seconds: float = 120, pause: float = 0.01) -> Any:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise Failed(f"Gave up after {seconds:g} s of waiting for {what}.")
        time.sleep(pause)
    return value


class Site(ExitStack):
    def __init__(self, folder: Path, hosts: Hosts, **settings: str) -> None:
        super().__init__()
        folder.mkdir()
        self._hosts = hosts
        self._rentals: list[Rental] = []
        # Out of reach but not lifted, so that each call still pays for being counted.
        self.portal = Installation(folder, RACKPROOF_API_RATE_LIMIT="1000000", **settings)

    def start(self) -> None:
        self.enter_context(self.portal).start()
        self.customer = self.portal.api("customer")

    @cached_property
    def database(self) -> psycopg.Connection[Any]:
        """Watching through the API would load the portal that is being timed."""
        return self.enter_context(psycopg.connect(self.portal.settings["DATABASE_URL"], autocommit=True))

    def rows(self, query: str, *values: object) -> list[Any]:
        return self.database.execute(query, values).fetchall()

    def one(self, query: str, *values: object) -> Any:
        return next((row[0] for row in self.rows(query, *values)), None)

    @property
    def environment(self) -> dict[str, str]:
        return dict(clean_environment(**self.portal.settings))

    def inside(self, function: str, **arguments: object) -> Any:
        """Call a function of `bench.inside`, in a process that has this installation's settings."""
        command = [sys.executable, "-m", "bench.inside", function]
        given = json.dumps(arguments)
        done = subprocess.run(command, input=given, env=self.environment, cwd=ROOT, capture_output=True, text=True)
        confirm(done.returncode == 0, f"{function} failed: {done.stderr[-2000:]}")
        return json.loads(done.stdout)

    def rentals(self, count: int) -> list[Rental]:
        """Delivered orders of the customer, each with a host of its own."""
        if hosts := self._hosts.first(count)[len(self._rentals) :]:
            logins = [
                {"address": h.address, "port": h.port, "login": h.server.login, "host_key": h.server.host_key}
                for h in hosts
            ]
            for host, (reference, public_key) in zip(hosts, self.inside("rent", logins=logins), strict=True):
                host.server.authorize(public_key)
                self._rentals.append(Rental(reference, host))
        return self._rentals[:count]

    def add_manifest(self, rental: Rental, source: str) -> str:
        return str(self.customer.write(f"{rental.environment}manifests/", source=source)["id"])

    def start_run(self, version: str, **only: object) -> str:
        return str(self.customer.write(f"manifests/{version}/runs/", **only)["id"])

    def wait_for_end(self, jobs: Sequence[str], seconds: float = 120, pause: float = 0.01) -> None:
        query = "SELECT count(*) FROM remote_job WHERE id = ANY(%s::uuid[]) AND ended_at IS NOT NULL"
        until(lambda: self.one(query, list(jobs)) == len(jobs), "the work to end", seconds, pause)

    def wait_for_line(self, job: str, line: str) -> None:
        query = "SELECT data->>'text' FROM remote_event WHERE job_id = %s AND kind = 'log' ORDER BY number DESC LIMIT 1"
        until(lambda: (self.one(query, job) or "").endswith(f"{line}\n"), f"the line {line!r}", pause=0.005)

    def confirm_passed(self, job: str, step: str) -> None:
        query = "SELECT verdict, name, reason FROM acceptance_check WHERE job_id = %s AND step = %s AND required"
        checks = self.rows(query, job, step)
        confirm({check[0] for check in checks} == {"passed"}, f"The {step} step did not pass: {checks}")

    def time_step(self, version: str, step: str) -> tuple[float, str]:
        """Run one step after those that it needs. Gives its seconds, from planned to judged, and the run."""
        run = self.start_run(version, steps=[step])
        self.wait_for_end([run])
        self.confirm_passed(run, step)
        return self.step_seconds(run)[step], run

    def step_seconds(self, job: str) -> dict[str, float]:
        query = """SELECT name, judged.created_at - planned.created_at FROM remote_jobstep planned
            JOIN acceptance_judgedstep judged USING (job_id, name) WHERE job_id = %s ORDER BY planned.created_at"""
        return {name: length.total_seconds() for name, length in self.rows(query, job)}


def manifest(workdir: Path, run: str = "true", **sections: object) -> str:
    usual = {"format": 1, "application": {"name": "bench"}, "workdir": str(workdir)}
    return json.dumps(usual | {"execution": {"run": run, "gpus": 0, "timeout": "15m"}} | sections)
