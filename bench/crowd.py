"""Many long runs on few worker slots."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from bench.figures import Figure, confirm
from bench.lab import Lab
from bench.site import Site, manifest, until

SLOTS = 4
UNDER_WAY = """SELECT count(*) FROM remote_job job JOIN remote_jobstep step ON step.job_id = job.id
    WHERE state = 'running' AND name = 'execution' AND step.started_at IS NOT NULL AND trouble = ''
    AND job.id = ANY(%s::uuid[])"""


def _watch(site: Site, runs: list[str], newcomers: list[str], seconds: float) -> tuple[list[float], dict[str, float]]:
    """Each run's longest wait for a visit, and when each of the new runs was asked for meanwhile."""
    query = "SELECT id, leased_until FROM remote_job WHERE id = ANY(%s::uuid[])"  # each visit moves it
    started = time.monotonic()
    seen: dict[Any, tuple[Any, float]] = {}
    longest: dict[Any, float] = {}
    new: dict[str, float] = {}
    while (now := time.monotonic()) < started + seconds or len(new) < len(newcomers):
        for job, mark in site.rows(query, runs):
            earlier, since = seen.setdefault(job, (mark, now))
            longest[job] = max(longest.get(job, 0), now - since)
            if mark != earlier:
                seen[job] = mark, now
        if len(new) < len(newcomers) and now - started >= seconds * len(new) / len(newcomers):
            asked = time.time()
            new[site.start_run(newcomers[len(new)])] = asked
        time.sleep(0.1)
    return list(longest.values()), new


def _crowd(lab: Lab) -> dict[str, list[float]]:
    if kept := lab.kept.get("crowd"):
        return kept
    count, workdir = lab.sizes.long_runs, lab.new_folder("crowd")
    with lab.new_site(RACKPROOF_WORKER_SLOTS=str(SLOTS)) as site, ThreadPoolExecutor(2) as pool:
        source = manifest(workdir, "while echo working; do sleep 10; done")
        versions = list(
            pool.map(lambda rental: site.add_manifest(rental, source), site.rentals(count + lab.sizes.rounds))
        )
        runs: list[str] = []
        try:
            runs += pool.map(lambda version: site.start_run(version, steps=["execution"]), versions[:count])
            until(lambda: site.one(UNDER_WAY, runs) == count, "all the long runs to be under way", 300, pause=0.5)
            unvisited, asked = _watch(site, runs, versions[count:], lab.sizes.watched_seconds)
            confirm(site.one(UNDER_WAY, runs) == count, "Some long runs ended or lost their host.")
            query = "SELECT min(started_at) FROM remote_jobstep WHERE job_id = %s"
            starts = [
                until(partial(site.one, query, run), "a new run to start").timestamp() - moment
                for run, moment in asked.items()
            ]
        finally:
            site.portal.worker.stop()
            for home in {host.home for host in lab.hosts.first(len(versions))}:
                shutil.rmtree(home / ".rackproof" / "jobs", ignore_errors=True)  # each probe then ends its workload
    lab.kept["crowd"] = times = {"unvisited_s": unvisited, "start_s": starts}
    return times


def longest_unvisited(lab: Lab) -> Figure:
    times = _crowd(lab)["unvisited_s"]
    return Figure(max(times), {"unvisited_s": times}, {"runs": lab.sizes.long_runs, "slots": SLOTS})


def new_run_start(lab: Lab) -> Figure:
    times = _crowd(lab)["start_s"]
    return Figure(max(times), {"start_s": times}, {"runs": lab.sizes.long_runs, "slots": SLOTS})
