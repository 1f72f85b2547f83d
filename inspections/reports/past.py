"""What issued reports say of the GPUs in a draft, and of others like them."""

from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Lower

from common.text import listed
from common.verdicts import Finding, Verdict
from inspections.layout.display import values_of
from inspections.models import Inspection, Report, ReportedGpu
from inspections.verdicts.results import Earlier
from orders.models import Gpu, Unit

MAX_FLEET = 1000  # the newest are enough for a median


def _rows(inspection: Inspection) -> QuerySet[ReportedGpu]:
    """A correction is not compared with what it corrects, which would hide a change that the original showed."""
    corrected, report = [], inspection.corrects
    while report:
        corrected.append(report.pk)
        report = report.inspection.corrects
    return ReportedGpu.objects.exclude(report__in=corrected).order_by("created_at")


def errors(inspection: Inspection, uuids: set[str]) -> dict[str, int]:
    counts = _rows(inspection).filter(uuid__in=uuids).values_list("uuid", "result__ecc_counts__aggregate_uncorrected")
    return {uuid: count for uuid, count in counts if count is not None}


def speeds(inspection: Inspection, uuids: set[str], models: set[str], *, simulated: bool) -> list[Earlier]:
    """Oldest first. Simulated and real GPUs are never each other's baseline."""
    rows = _rows(inspection).filter(report__simulated=simulated, result__has_key="methods").exclude(uuid="")
    sound = Q(verdict="passed", report__superseded_by=None, result__model__in=sorted(models))
    fleet = list(rows.filter(sound).exclude(uuid__in=uuids).reverse()[:MAX_FLEET])
    current = set(rows.filter(sound, uuid__in=uuids).values_list("pk", flat=True))
    every = [*fleet[::-1], *rows.filter(uuid__in=uuids)]
    return [_earlier(row, sound=row.uuid not in uuids or row.pk in current) for row in every]


def in_report(report: Report) -> dict[str, Any]:
    """The arguments of `assess` that hold GPUs to this one report."""
    rows = list(report.gpus.exclude(uuid=""))
    counts = {row.uuid: row.result["ecc_counts"]["aggregate_uncorrected"] for row in rows}
    return {
        "reported_errors": {uuid: count for uuid, count in counts.items() if count is not None},
        "earlier": [_earlier(row, sound=False) for row in rows if "methods" in row.result],
    }


def _earlier(row: ReportedGpu, *, sound: bool) -> Earlier:
    values, methods = values_of(row.result["measurements"]), row.result["methods"]
    return Earlier(uuid=row.uuid, model=row.result["model"], sound=sound, values=values, methods=methods)


def judge_whereabouts(unit: Unit, uuids: set[str]) -> list[Finding]:
    """One machine's output must not pass two units. A GPU that was moved is cleared by recording it here."""
    new = uuids - {uuid.lower() for uuid in unit.gpus.values_list("uuid", flat=True)}
    reported = ReportedGpu.objects.filter(uuid__in=new, present=True, report__superseded_by=None)
    recorded = Gpu.objects.annotate(lower=Lower("uuid")).filter(lower__in=new).values_list("lower", flat=True)
    elsewhere = sorted({*reported.exclude(report__unit=unit).values_list("uuid", flat=True), *recorded})
    reason = f"Last seen in another unit: {listed(elsewhere, 4)}. If they were moved, record them in this one."
    return [Finding(key="elsewhere", name="GPUs of another unit", verdict=Verdict.NEEDS_REVIEW, reason=reason)] * bool(
        elsewhere
    )
