"""What issued reports say of the GPUs in a draft, and of others like them."""

from django.db.models import Q, QuerySet

from inspections.layout.display import values_of
from inspections.models import Inspection, ReportedGpu
from inspections.verdicts.results import Earlier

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
    return [
        Earlier(
            uuid=row.uuid,
            model=row.result["model"],
            sound=row.uuid not in uuids or row.pk in current,
            values=values_of(row.result["measurements"]),
            methods=row.result["methods"],
        )
        for row in [*fleet[::-1], *rows.filter(uuid__in=uuids)]
    ]
