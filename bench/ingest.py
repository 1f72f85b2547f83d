"""How fast a run's events are stored, beside a bare bulk insert."""

import json
import time
from typing import NamedTuple

from bench.figures import Figure, Times, confirm, ratio
from bench.lab import Lab
from bench.site import manifest, until
from remote.probe.journal import StepFolder, encode

_LAST = "SELECT max(number) FROM remote_event WHERE job_id = %s"
_LINE = "step {:06} of epoch 3: loss 0.4182, 1,912 samples a second"


class Stored(NamedTuple):
    seconds: float
    events: tuple[str, int, int]  # the job, and its first and last number


def _backlog(lab: Lab) -> Stored:
    """The probe joins output into at most 50 entries a second, so a backlog is written into its journal for it."""
    site, count = lab.site, lab.sizes.events
    [rental] = site.rentals(1)
    run = site.start_run(site.add_manifest(rental, manifest(lab.folder, "echo ready; sleep 600")), steps=["execution"])
    try:
        site.wait_for_line(run, "ready")
        journal = StepFolder(rental.host.home / ".rackproof", run, "execution").journal
        last, before = json.loads(journal.read_bytes().splitlines()[-1]), site.one(_LAST, run)
        texts = [_LINE.format(number) + "\n" for number in range(count)]
        entries = b"".join(
            encode(last | {"number": number, "kind": "log", "data": {"text": text}}) + b"\n"
            for number, text in enumerate(texts, last["number"] + 1)
        )
        started = time.perf_counter()
        with journal.open("ab") as file:
            file.write(entries)
        until(lambda: site.one(_LAST, run) >= before + count, "the events to be stored", 60)
        seconds = time.perf_counter() - started
        query = "SELECT data->>'text' FROM remote_event WHERE job_id = %s AND number > %s ORDER BY number"
        confirm([row[0] for row in site.rows(query, run, before)] == texts, "The stored lines are not those sent.")
    finally:
        site.customer.post(f"runs/{run}/cancel/")
        site.wait_for_end([run])
    return Stored(seconds, (run, before + 1, before + count))


def _printed(lab: Lab) -> Stored:
    """The same lines from the workload itself, all at once. They come as a few large events."""
    site, workdir = lab.site, lab.new_folder("ingest")
    text = "".join(_LINE.format(number) + "\n" for number in range(lab.sizes.events // 2))  # within the log's head
    (workdir / "lines").write_text(text)
    workload = "mkfifo go; echo ready; read -r < go; cat lines; sleep 0.5"
    run = site.start_run(site.add_manifest(site.rentals(1)[0], manifest(workdir, workload)), steps=["execution"])
    site.wait_for_line(run, "ready")
    before, started = site.one(_LAST, run), time.perf_counter()
    (workdir / "go").write_text("\n")
    site.wait_for_line(run, text[-len(_LINE.format(0)) - 1 : -1])
    seconds = time.perf_counter() - started
    site.wait_for_end([run])
    query = "SELECT number, data->>'text' FROM remote_event WHERE job_id = %s AND number > %s AND kind = 'log'"
    rows = sorted(site.rows(query, run, before))
    confirm("".join(row[1] for row in rows) == text, "The stored lines are not those printed.")
    return Stored(seconds, (run, rows[0][0], rows[-1][0]))


def beside_bulk_insert(lab: Lab) -> Figure:
    raw: Times = {"backlog_s": [], "backlog_bulk_create_s": [], "printed_s": [], "printed_bulk_create_s": []}
    for _ in range(lab.sizes.rounds):
        ours = {"backlog": _backlog(lab), "printed": _printed(lab)}
        bare = lab.site.inside("insert_again", ranges=[stored.events for stored in ours.values()])
        for (name, stored), seconds in zip(ours.items(), bare, strict=True):
            raw[f"{name}_s"].append(stored.seconds)
            raw[f"{name}_bulk_create_s"].append(seconds)
    details = {
        "events": lab.sizes.events,
        "events_per_second": ratio([lab.sizes.events], raw["backlog_s"]),
    }
    ratios = {name: ratio(raw[f"{name}_bulk_create_s"], raw[f"{name}_s"]) for name in ("backlog", "printed")}
    return Figure(min(ratios.values()), raw, details | ratios)
