"""Turn a draft into the one document that its page, PDF, JSON and CSV all show."""

import hashlib
import re
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.db.models import Q

from common.text import printable
from common.verdicts import Finding, Verdict, worst
from inspections import live, readers, verdicts
from inspections.layout.display import DISCLAIMER, HEADLINES, NOT_CHECKED
from inspections.models import Evidence, Inspection, LiveRun, Photo
from inspections.reports import circumstances, current_report, past
from inspections.verdicts.checks import CHECKS
from orders.models import Unit
from orders.terms import Terms
from remote.models import Host

FORMAT = "rackproof-inspection-report/1"
TITLE = "Hardware quality report"


def terms_of(unit: Unit) -> Terms:
    """An offer may rent out part of a unit; an inspection is of all of it."""
    return replace(unit.offer.terms, gpu_count=max(unit.offer.gpu_count, unit.gpus.count()))


def evidence_files(inspection: Inspection) -> dict[str, Evidence]:
    """By the names that readers see. An uploaded file's own name may hold a host's."""
    rows = inspection.evidence.all()
    return {f"evidence-{number:02}.txt": row for number, row in enumerate(rows, 1)}


def photo_files(inspection: Inspection) -> dict[str, Photo]:
    return {f"photo-{number:02}.jpg": row for number, row in enumerate(inspection.photos.all(), 1)}


def is_simulated(inspection: Inspection) -> bool:
    return bool(inspection.simulated or settings.DEMO or inspection.unit.has_simulated_host)


def build(inspection: Inspection, *, fresh: bool = False) -> dict[str, Any]:
    """The draft as it stands. `fresh` reads all the evidence again rather than trusting a recent assessment."""
    unit, evidence = inspection.unit, evidence_files(inspection)
    terms = terms_of(unit)
    runs = list(inspection.live_runs.select_related("job"))
    assessment = _fit_to_publish(_assess(inspection, terms, evidence, fresh=fresh), unit)
    power = circumstances.judge_power(inspection)
    own = [
        power,
        circumstances.judge_condition(inspection),
        *circumstances.judge_lot(inspection),
        *circumstances.judge_live_runs(runs),
    ]
    verdict = worst([assessment["verdict"], *(finding.verdict for finding in own)])
    untested = "" if evidence else _why_untested(inspection)
    previous = current_report(unit)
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
        "serials": inspection.serials,
        "condition": circumstances.condition_rows(inspection),
        "power": {"state": inspection.power, "label": inspection.get_power_display(), "note": inspection.power_note},
        "recognised": assessment["recognised"] if evidence else "",
        "driver": assessment["driver"],
        "link_name": assessment["link_name"],
        "checks": [_check(finding) for finding in [*map(asdict, own), *(assessment["findings"] if evidence else [])]],
        "gpus": assessment["gpus"],
        "measurements": assessment["measurements"],
        "legend": assessment["legend"],
        "limits": _limits(inspection, assessment, own, runs, untested),
        "notes": inspection.notes,
        "live_runs": [
            {
                "started_at": _moment(run.created_at),
                "burn_seconds": run.burn_seconds,
                "depth": run.depth,
                "state": run.job.state,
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


def _assess(inspection: Inspection, terms: Terms, evidence: dict[str, Evidence], *, fresh: bool) -> dict[str, Any]:
    known = [uuid for uuid in inspection.unit.gpus.values_list("uuid", flat=True) if uuid]
    files = [(row.sha256, row.moment, row.pci_order) for row in evidence.values()]
    inputs = (inspection.pk, terms, known, files, [check.key for check in CHECKS])
    key = f"assessment:{hashlib.sha256(repr(inputs).encode()).hexdigest()}"
    if fresh or (assessment := cache.get(key)) is None:
        read = [
            verdicts.Evidence(
                name=name,
                readings=readers.read(row.read()),
                moment=row.moment,  # type: ignore[arg-type]
                pci_order=row.pci_order,
            )
            for name, row in evidence.items()
            if row.formats  # live output that no reader knew is kept, and its step states that limit
        ]
        seen = {gpu.uuid.lower() for each in read for reading in each.readings for gpu in reading.gpus if gpu.uuid}
        reported = past.errors(inspection, seen)
        models = {gpu.model for each in read for reading in each.readings for gpu in reading.gpus if gpu.model}
        earlier = past.speeds(inspection, seen, models, simulated=is_simulated(inspection))
        assessment = verdicts.assess(
            terms, read, known_uuids=known, reported_errors=reported, earlier=earlier
        ).as_json()
        cache.set(key, assessment, 600)
    return dict(assessment)


def gathered_at(inspection: Inspection) -> datetime | None:
    """When the oldest evidence that the verdicts rest on was gathered. A correction keeps its original's times."""
    evidence, unit = evidence_files(inspection), inspection.unit
    if run := inspection.live_runs.last():
        own = {name: row for name, row in evidence.items() if row.live_run_id == run.pk}
        if (
            len(own) < len(evidence)
            and _assess(inspection, terms_of(unit), own, fresh=True)["verdict"] == Verdict.PASSED
        ):
            return run.created_at  # it proves all by itself; older evidence can only have lowered the result
    # A burn log that was imported before is as old as it was then.
    burns = [row.sha256 for row in evidence.values() if not row.live_run_id and "gpu-burn" in row.formats]
    times = [row.live_run.created_at if row.live_run else row.created_at for row in evidence.values()]
    return min([*times, *Evidence.objects.filter(sha256__in=burns).values_list("created_at", flat=True)], default=None)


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
    open_ = [finding.name.lower() for finding in own if finding.verdict is Verdict.NOT_CHECKED]
    return " ".join(
        [*failed, circumstances.sentence(about_gpus), *([f"Not completed: {', '.join(open_)}."] if open_ else [])]
    )


def _check(finding: dict[str, Any]) -> dict[str, str]:
    return {name: str(finding[name]) for name in ("key", "name", "verdict", "expected", "observed", "reason")}


def _limits(
    inspection: Inspection, assessment: dict[str, Any], own: list[Finding], runs: list[LiveRun], untested: str
) -> list[dict[str, Any]]:
    stated = [(finding.name, finding.reason) for finding in own if finding.verdict is Verdict.NOT_CHECKED]
    if untested:
        names = ["GPU identification", *(column["check"] for column in assessment["legend"]["columns"])]
        stated += [(name, untested) for name in names]
    if carried := circumstances.carried_forward(inspection):
        stated.append(("Visual condition", carried))
    if not inspection.serials:
        stated.append(("Serial numbers", "No label was recorded."))
    stated += [(f"Serial number: {row['part']}", "No label.") for row in inspection.serials if not row["serial"]]
    for run in runs:
        if reason := circumstances.unfinished(run):
            stated.append(("Live inspection", reason))
    # What an earlier run could not do, the last one either did or says again.
    for step in runs[-1].steps if runs else []:
        if inspection.unit.offer.vendor == "amd" and step["name"] == "kernel-log" and assessment["gpus"]:
            continue  # the assessment already says so
        stated += [(limit["check"], limit["reason"]) for limit in _fit_to_publish(step["limits"], inspection.unit)]
    stated += [(limit["check"], limit["reason"]) for limit in inspection.limits]
    limits = [{"check": check, "reason": reason, "gpus": []} for check, reason in dict.fromkeys(stated)]
    return limits if untested else [*limits, *assessment["limits"]]


def _fit_to_publish(value: Any, unit: Unit) -> Any:
    """A host's words, without control characters and without the machine's address, which tools may quote."""
    hosts = Host.objects.filter(Q(servers__unit=unit) | Q(deliveries__unit=unit))
    addresses = sorted(set(hosts.values_list("address", flat=True)), key=len, reverse=True)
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
