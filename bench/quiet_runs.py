"""A thousand quiet runs on two workers."""

import os
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from redis import Redis

from bench.crowd import UNDER_WAY
from bench.figures import Figure, confirm, percentile
from bench.lab import Lab
from bench.processes import available_megabytes, busy_seconds, cpu_seconds, peak_megabytes, watchers_of
from bench.site import Site, manifest, until
from remote.routing import WORKERS

_AT_ONCE = 24  # runs that are starting
_SPARE_MB = 2000
# Every visit begins by taking the lease, so this misses none.
_RECORD_VISITS = """
CREATE TABLE visits (job uuid, at float8);
CREATE FUNCTION visited() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN INSERT INTO visits VALUES (NEW.id, extract(epoch FROM clock_timestamp())); RETURN NULL; END';
CREATE TRIGGER visited AFTER UPDATE OF lease ON remote_job FOR EACH ROW
    WHEN (NEW.lease IS NOT NULL AND NEW.lease IS DISTINCT FROM OLD.lease) EXECUTE FUNCTION visited()"""


class _Hosts:
    """Pauses the probes that watch the workloads: a thousand take a core, and real hosts have their own."""

    def __init__(self, workdir: Path) -> None:
        self._listed, self._paused = workdir / "workloads", dict[int, set[int]]()
        self._listed.touch()
        waits = {"run": "echo $$ >>workloads; exec sleep 1800", "gpus": 0, "timeout": "30m"}
        self.source = manifest(workdir, execution=waits)

    def pause(self) -> None:
        for workload in set(map(int, self._listed.read_text().split())) - self._paused.keys():
            self._paused[workload] = watchers_of(workload)
            for pid in self._paused[workload]:
                os.kill(pid, signal.SIGSTOP)

    def resume(self) -> None:
        for pid in set().union(*self._paused.values()):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)


def _start(site: Site, hosts: _Hosts, count: int) -> list[str]:
    rentals, source = site.rentals(count), hosts.source
    runs: list[str] = []

    def few_are_starting() -> bool:
        hosts.pause()
        confirm(available_megabytes() > _SPARE_MB, f"The hosts filled this machine's memory at {len(runs)} runs.")
        return bool(len(runs) - site.one(UNDER_WAY, runs) <= _AT_ONCE)

    with ThreadPoolExecutor(2) as pool:
        for first in range(0, count, _AT_ONCE):
            until(few_are_starting, "runs to start", pause=0.5)
            versions = pool.map(lambda rental: site.add_manifest(rental, source), rentals[first : first + _AT_ONCE])
            runs += pool.map(lambda version: site.start_run(version, steps=["execution"]), versions)
    until(lambda: site.one(UNDER_WAY, runs) == count, "all the runs to be under way", pause=0.5)
    hosts.pause()
    return runs


def _longest_waits(site: Site, runs: list[str], start: float, end: float) -> list[float]:
    """Each run's longest time from one visit to the next, of those that reach into the period."""
    last, longest = dict.fromkeys(runs, start), dict.fromkeys(runs, 0.0)
    for job, at in site.rows("SELECT job::text, at FROM visits WHERE at < %s ORDER BY at", end):
        if at > start:
            longest[job] = max(longest[job], at - last[job])
        last[job] = at
    return [max(longest[run], end - last[run]) for run in runs]


def _watch(lab: Lab, site: Site, runs: list[str], workers: list[int]) -> dict[str, Any]:
    def counters() -> dict[str, float]:
        cpu = {"workers": cpu_seconds(*workers), "postgresql": cpu_seconds(lab.postgres.process.pid)}
        return cpu | {"machine": busy_seconds(), "logins": lab.hosts.logins(), "at": time.time()}

    before = counters()
    time.sleep(lab.sizes.quiet_seconds)
    after = counters()
    confirm(site.one(UNDER_WAY, runs) == len(runs), "Some runs ended or lost their host.")
    visits = site.one("SELECT count(*) FROM visits WHERE at BETWEEN %s AND %s", before["at"], after["at"])
    confirm(visits, "No run was visited.")
    spent = {name: after[name] - before[name] for name in before}
    return {
        "waits": _longest_waits(site, runs, before["at"], after["at"]),
        "runs": len(runs),
        "watched_s": spent["at"],
        "visits": visits,
        "handshakes": spent["logins"],
        "workers_cores": spent["workers"] / spent["at"],
        "postgresql_cores": spent["postgresql"] / spent["at"],
        "machine_cores": spent["machine"] / spent["at"],
        "worker_ms_a_visit": 1000 * spent["workers"] / visits,
        "postgresql_ms_a_visit": 1000 * spent["postgresql"] / visits,
        "worker_mb": list(map(peak_megabytes, workers)),
    }


def _measured(lab: Lab) -> dict[str, Any]:
    if "quiet_runs" not in lab.kept:
        lab.kept["quiet_runs"] = None  # too long to try again for each key
        lab.kept["quiet_runs"] = _measure(lab)
    confirm(lab.kept["quiet_runs"], "The quiet runs failed.")
    return dict(lab.kept["quiet_runs"])


def _measure(lab: Lab) -> dict[str, Any]:
    count, hosts = lab.sizes.quiet_runs, _Hosts(lab.new_folder("quiet"))
    with lab.new_site() as site:
        workers = [site.portal.worker, site.portal.process("second-worker", "worker")]
        pids = [worker.process.pid for worker in workers]
        with Redis.from_url(site.portal.settings["REDIS_URL"]) as redis:
            until(lambda: redis.zcard(WORKERS) == 2, "both workers")
        site.database.execute(_RECORD_VISITS)
        idle, logins, free = list(map(peak_megabytes, pids)), lab.hosts.logins(), available_megabytes()
        try:
            runs = _start(site, hosts, count)
            return _watch(lab, site, runs, pids) | {
                "idle_worker_mb": idle,
                "handshakes_since_the_first_run": lab.hosts.logins() - logins,
                "machine_mb_a_run": (free - available_megabytes()) / count,
            }
        finally:
            hosts.resume()
            for worker in workers:
                worker.stop()
            for home in {host.home for host in lab.hosts.first(count)}:
                shutil.rmtree(home / ".rackproof" / "jobs", ignore_errors=True)  # each probe then ends its workload


def handshakes(lab: Lab) -> Figure:
    found = _measured(lab)
    del found["waits"]
    return Figure(found["handshakes"] / found["visits"], {}, found)


def longest_wait(lab: Lab) -> Figure:
    waits = _measured(lab)["waits"]
    return Figure(max(waits), {}, {"runs": len(waits), "median_of_the_runs_s": percentile(waits, 50)})


def cores(lab: Lab) -> Figure:
    found = _measured(lab)
    both = {name: [found[name]] for name in ("workers_cores", "postgresql_cores")}
    return Figure(found["workers_cores"] + found["postgresql_cores"], both, {"runs": found["runs"]})


def memory(lab: Lab) -> Figure:
    found = _measured(lab)
    return Figure(max(found["worker_mb"]), {"worker_mb": found["worker_mb"]}, {"runs": found["runs"]})
