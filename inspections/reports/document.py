"""Turn a draft into the one document that its page, PDF, JSON and CSV all show."""

import re
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from django.db.models import Q

from common.text import counted, gpus_numbered, listed, printable
from common.verdicts import Finding, Verdict, worst
from inspections import live, readers
from inspections.layout.display import DISCLAIMER, HEADLINES, NOT_CHECKED
from inspections.models import Evidence, Inspection, LiveRun, Photo
from inspections.reports import circumstances, current_report, past
from inspections.reports.assessing import assess_draft, is_simulated, terms_of
from orders.models import Server, Unit
from remote.models import Host

FORMAT = "rackproof-inspection-report/1"
TITLE = "Hardware quality report"


def evidence_files(inspection: Inspection) -> dict[str, Evidence]:
    """By the names that readers see. An uploaded file's own name may hold a host's."""
    rows = inspection.evidence.all()
    return {f"evidence-{number:02}.txt": row for number, row in enumerate(rows, 1)}


def photo_files(inspection: Inspection) -> dict[str, Photo]:
    return {f"photo-{number:02}.jpg": row for number, row in enumerate(inspection.photos.all(), 1)}


def build(inspection: Inspection, *, fresh: bool = False) -> dict[str, Any]:
    """The draft as it stands. `fresh` reads all the evidence again rather than trusting a recent assessment."""
    unit, evidence = inspection.unit, evidence_files(inspection)
    terms = terms_of(unit)
    runs = [run for run in inspection.live_runs.select_related("job") if not run.group_test]
    servers = {server.pk: server for server in unit.servers.all()}
    names: dict[Any, str] = {key: str(server) for key, server in servers.items()} if len(servers) > 1 else {}
    by_server: dict[str, list[LiveRun]] = {}
    for run in runs:
        by_server.setdefault(names.get(run.server_id, ""), []).append(run)
    assessment = _fit_to_publish(assess_draft(inspection, terms, evidence, fresh=fresh), unit)
    power = circumstances.judge_power(inspection)
    own = [
        power,
        circumstances.judge_condition(inspection),
        *circumstances.judge_lot(inspection),
        *past.judge_whereabouts(
            unit, {gpu["uuid"].lower() for gpu in assessment["gpus"] if gpu["present"] and gpu["uuid"]}
        ),
        *(_of_server(each, name) for name, own in by_server.items() for each in circumstances.judge_live_runs(own)),
    ]
    verdict = worst([assessment["verdict"], *(finding.verdict for finding in own)])
    untested = "" if evidence else _why_untested(inspection)
    previous = current_report(unit)
    serials = [*inspection.serials, *(row for server in servers.values() for row in _labels_of(server))]
    return {
        "format": FORMAT,
        "title": TITLE,
        "reference": inspection.code,
        "simulated": is_simulated(inspection),
        "inspected_on": inspection.inspected_on.isoformat(),
        "issued_at": None,
        "issued_by": None,
        "supersedes": previous and {"reference": previous.code, "verdict": previous.verdict, "sha256": previous.sha256},
        "verdict": verdict.value,
        "headline": HEADLINES[verdict],
        "summary": _summary("No GPU was tested." if untested else assessment["summary"], own),
        "item": {
            "name": unit.name,
            "kind": unit.kind,
            "manufacturer": inspection.manufacturer,
            "model": inspection.model,
            "gpu_model": terms.gpu_model,
            "gpu_count": terms.gpu_count,
            "as_lot": inspection.as_lot,
        },
        "offered": {name: getattr(terms, name) for name in ("vendor", "gpu_model", "memory_mib", "links")},
        "serials": serials,
        "condition": circumstances.condition_rows(inspection),
        "power": {"state": inspection.power, "label": inspection.get_power_display(), "note": inspection.power_note},
        "recognised": assessment["recognised"] if evidence else "",
        "driver": assessment["driver"],
        "link_name": assessment["link_name"],
        "checks": [
            _check(finding) for finding in [*map(_with_server, own), *(assessment["findings"] if evidence else [])]
        ],
        "gpus": assessment["gpus"],
        "servers": assessment["servers"],
        "measurements": assessment["measurements"],
        "legend": assessment["legend"],
        "limits": _limits(inspection, assessment, own, by_server, serials, untested),
        "notes": inspection.notes,
        "live_runs": [
            {
                "started_at": _moment(run.created_at),
                "burn_seconds": run.burn_seconds,
                "depth": run.depth,
                "state": run.job.state,
                "server": names.get(run.server_id),
            }
            for run in runs
        ],
        "photos": [
            {"file": name, "caption": photo.caption, "sha256": photo.sha256}
            for name, photo in photo_files(inspection).items()
        ],
        "evidence": [
            {
                "file": name,
                "formats": [readers.FORMATS.get(key, key) for key in row.formats],
                "origin": "live" if row.live_run_id else "imported",
                "step": live.LABELS.get(row.step),
                "server": names.get(row.server_id),
                "added_at": _moment(row.created_at),
                "size": row.size,
                "sha256": row.sha256,
            }
            for name, row in evidence.items()
        ],
        "evidence_published": inspection.publish_evidence,
        "how_to_read": [*assessment["guide"], NOT_CHECKED],
        "disclaimer": DISCLAIMER,
    }


def gathered_at(inspection: Inspection, *, fresh: bool = False) -> datetime | None:
    """When the oldest evidence that the verdicts rest on was gathered. A correction keeps its original's times."""
    evidence, unit = evidence_files(inspection), inspection.unit
    if last := {run.server_id: run for run in inspection.live_runs.all() if not run.group_test}:
        latest = {run.pk for run in last.values()}
        own = {name: row for name, row in evidence.items() if row.live_run_id in latest}
        if (
            len(own) < len(evidence)
            and assess_draft(inspection, terms_of(unit), own, fresh=fresh)["verdict"] == Verdict.PASSED
        ):
            # They prove all by themselves; older evidence can only have lowered the result.
            return min(run.created_at for run in last.values())
    # A burn log that was imported before is as old as it was then.
    burns = [row.sha256 for row in evidence.values() if not row.live_run_id and "gpu-burn" in row.formats]
    times = [row.live_run.created_at if row.live_run else row.created_at for row in evidence.values()]
    return min([*times, *Evidence.objects.filter(sha256__in=burns).values_list("created_at", flat=True)], default=None)


def _of_server(finding: Finding, name: str) -> Finding:
    return replace(finding, key=f"{name}/{finding.key}", name=f"{name}: {finding.name}") if name else finding


def _with_server(finding: Finding) -> dict[str, Any]:
    name = finding.key.rpartition("/")[0]
    return asdict(finding) | ({"server": name} if name else {})


def _labels_of(server: Server) -> list[dict[str, str]]:
    return [{"part": f"{server}: {row['part']}", "serial": row["serial"]} for row in server.labels]


def _why_untested(inspection: Inspection) -> str:
    if inspection.power in (Inspection.Power.UNAVAILABLE, Inspection.Power.FAILS):
        return "The unit was not running, so nothing could be measured."
    return circumstances.LOT_REASON if inspection.as_lot else "No tool output was gathered or imported."


def _summary(about_gpus: str, own: list[Finding]) -> str:
    words = {Verdict.FAILED: "failed", Verdict.NEEDS_REVIEW: "need review"}
    failed = [
        f"{finding.name} {words[finding.verdict]}. {finding.reason}" for finding in own if finding.verdict in words
    ]
    if any(finding.verdict is Verdict.FAILED for finding in own):
        about_gpus = about_gpus.removeprefix("No check failed. ")  # true only of the GPUs' checks
    open_ = dict.fromkeys(f.name.rpartition(": ")[2].lower() for f in own if f.verdict is Verdict.NOT_CHECKED)
    return " ".join(
        [*failed[:5], circumstances.sentence(about_gpus), *([f"Not completed: {', '.join(open_)}."] if open_ else [])]
    )


def _check(finding: dict[str, Any]) -> dict[str, str]:
    names = ("key", "name", "verdict", "expected", "observed", "reason", "server")
    return {name: str(finding[name]) for name in names if name in finding}


def _limits(
    inspection: Inspection,
    assessment: dict[str, Any],
    own: list[Finding],
    by_server: dict[str, list[LiveRun]],
    serials: list[dict[str, str]],
    untested: str,
) -> list[dict[str, Any]]:
    stated = [(finding.name, finding.reason) for finding in own if finding.verdict is Verdict.NOT_CHECKED]
    if untested:
        names = ["GPU identification", *(column["check"] for column in assessment["legend"]["columns"])]
        stated += [(name, untested) for name in names]
    if carried := circumstances.carried_forward(inspection):
        stated.append(("Visual condition", carried))
    if not (serials or any(server["serial"] for server in assessment["servers"])):
        stated.append(("Serial numbers", "No label was recorded."))
    stated += [(f"Serial number: {row['part']}", "No label.") for row in serials if not row["serial"]]
    if inspection.as_lot and not untested:
        stated.append(("Sample", _sample(assessment)))
    of_runs: dict[tuple[str, str], list[str]] = {}
    for name, runs in by_server.items():
        own_limits = [("Live inspection", reason) for run in runs if (reason := circumstances.unfinished(run))]
        # What an earlier run could not do, the last one either did or says again.
        own_limits += [
            (limit["check"], limit["reason"])
            for step in runs[-1].steps
            if not (inspection.unit.offer.vendor == "amd" and step["name"] == "kernel-log" and assessment["recognised"])
            for limit in step["limits"]
        ]
        for limit in dict.fromkeys(own_limits):
            if not (name and (f"{name}: {limit[0]}", limit[1]) in stated) and limit not in stated:
                of_runs.setdefault(limit, []).append(name)
    stated += [(limit["check"], limit["reason"]) for limit in inspection.limits]
    limits = [{"check": check, "reason": reason, "gpus": []} for check, reason in dict.fromkeys(stated)]
    from_hosts = [
        {"check": check, "reason": reason, "gpus": [], **({"servers": names} if any(names) else {})}
        for (check, reason), names in of_runs.items()
    ]
    limits += _fit_to_publish(from_hosts, inspection.unit) if from_hosts else []
    return limits if untested else [*limits, *assessment["limits"]]


def _sample(assessment: dict[str, Any]) -> str:
    gpus, servers = assessment["gpus"], assessment["servers"]
    seen = [gpu for gpu in gpus if gpu["present"]]
    which = listed([server["name"] for server in servers if server["examined"]], 30)
    where = f"in {which}" if len(servers) > 1 else gpus_numbered(gpu["index"] for gpu in seen)
    return f"{len(seen)} of {counted(len(gpus), 'GPU')} examined ({where}). The checks stopped there."


def _fit_to_publish(value: Any, unit: Unit) -> Any:
    """A host's words, without control characters and without the machine's address, which tools may quote."""
    hosts = Host.objects.filter(Q(servers__unit=unit) | Q(deliveries__unit=unit))
    addresses = sorted(
        {each for row in hosts.values_list("address", "public_address") for each in row}, key=len, reverse=True
    )
    # A bare name such as "gpu" or "h100" would also match ordinary words, and tells an outsider nothing.
    pattern = "|".join(re.escape(address) for address in addresses if re.search("[.:]", address))

    def scrub(inner: Any) -> Any:
        if isinstance(inner, dict):
            return {key: scrub(item) for key, item in inner.items()}
        if isinstance(inner, list):
            return [scrub(item) for item in inner]
        if not isinstance(inner, str):
            return inner
        return printable(re.sub(pattern, "[host]", inner, flags=re.IGNORECASE) if pattern else inner)

    return scrub(value)


def _moment(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")
