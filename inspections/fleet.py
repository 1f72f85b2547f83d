"""The provider's hardware with what its latest reports say, in a fixed number of queries."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.core.cache import cache
from django.db.models import Count, Exists, F, OuterRef, Prefetch, Q, QuerySet, Subquery, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce, Lower, NullIf
from django.http import Http404
from django.utils import timezone

from accounts.models import User
from accounts.roles import require_staff
from inspections.layout.display import figure, values_of
from inspections.layout.released import measurements_of
from inspections.models import Fault, Inspection, Report, ReportedGpu
from inspections.verdicts.check import Metric
from inspections.verdicts.checks import metrics
from orders.models import Delivery, Gpu, Server, Unit
from orders.stock import gpus_with_state
from remote.models import Host

NOT_INSPECTED = "not_inspected"
DUE_BACK_DAYS = 3
_COUNTED_EACH_TIME = 500  # units


def gpus() -> QuerySet[Gpu]:
    """Adds `state`, and `verdict`, `flagged` and `result` from the current report on the GPU's unit.
    `known_uuid` is its UUID on record, or else the one in that report.

    A GPU with a UUID is found there by that alone, so one that was swapped in never inherits its slot's pass.
    """
    current = ReportedGpu.objects.filter(report__unit=OuterRef("unit"), report__superseded_by=None)
    same = Q(uuid=Lower(OuterRef("uuid"))) & ~Q(uuid="") | Q(slot_uuid="", index=OuterRef("index"))
    latest = current.alias(slot_uuid=Coalesce(OuterRef("uuid"), Value(""), output_field=Gpu._meta.get_field("uuid")))
    latest = latest.filter(same)
    return (
        gpus_with_state()
        .filter(unit__retired_at=None)
        .annotate(
            verdict=Coalesce(Subquery(latest.values("verdict")[:1]), Value(NOT_INSPECTED)),
            flagged=Coalesce(Subquery(latest.values("flagged")[:1]), Value(False)),
            result=Subquery(latest.values("result")[:1]),
            known_uuid=Coalesce(NullIf("uuid", Value("")), Subquery(latest.values("uuid")[:1]), Value("")),
        )
        .alias(known_serial=Subquery(latest.annotate(seen=KT("result__serial")).values("seen")[:1]))
    )


def gpus_for(actor: User) -> QuerySet[Gpu]:
    require_staff(actor)
    report = Report.objects.filter(unit=OuterRef("unit"), superseded_by=None)
    return (
        gpus()
        .select_related("unit__offer", "server")
        .annotate(
            unit_name=F("unit__name"),
            report=Subquery(report.values("code")[:1]),
            simulated=Exists(report.filter(simulated=True)),
        )
        .order_by("unit_name", "index")
    )


def units_for(actor: User, *, retired_too: bool = False) -> QuerySet[Unit]:
    """Adds `slots`, and `verdict`, `report`, `issued_at` and `simulated` from the current report."""
    require_staff(actor)
    report = Report.objects.filter(unit=OuterRef("pk"), superseded_by=None)
    return (
        Unit.objects.filter(Q() if retired_too else Q(retired_at=None))
        .select_related("offer")
        .annotate(
            verdict=Coalesce(Subquery(report.values("verdict")[:1]), Value(NOT_INSPECTED)),
            report=Subquery(report.values("code")[:1]),
            issued_at=Subquery(report.values("created_at")[:1]),
            simulated=Exists(report.filter(simulated=True)),
            draft=Subquery(Inspection.objects.filter(unit=OuterRef("pk"), report=None).values("pk")[:1]),
        )
        .prefetch_related(Prefetch("gpus", gpus(), "slots"))
        .order_by("name")
    )


def units_in_full(actor: User) -> QuerySet[Unit]:
    """For the page. Adds `rentals`, which are live deliveries, `new_fault`, and the state of each server's host."""
    rentals = Delivery.objects.filter(ended_at=None).select_related("order__team").order_by("order__ends_at")
    return (
        units_for(actor, retired_too=True)
        .annotate(new_fault=_new_fault())
        .prefetch_related(
            Prefetch("deliveries", rentals, "rentals"),
            Prefetch("servers", Server.objects.select_related(None)),
            Prefetch("servers__host", Host.objects.with_work()),
        )
    )


def _new_fault() -> Exists:
    return Exists(Fault.objects.filter(delivery__unit=OuterRef("pk"), delivery__ended_at=None))


def due_back() -> Q:
    """Units with a rental that ends soon."""
    soon = timezone.now() + timedelta(days=DUE_BACK_DAYS)
    return Q(pk__in=Delivery.objects.filter(ended_at=None, order__ends_at__lte=soon).values("unit"))


def faulty() -> Q:
    """Units whose report failed, with a GPU in quarantine, or with a fault that a running rental has shown."""
    quarantined = Gpu.objects.exclude(quarantined_at=None).values("unit")
    return Q(report_verdict="failed") | Q(pk__in=quarantined) | Q(_new_fault())


def overview() -> dict[str, int]:
    """How many units are in each state. `STATE_gpus` counts GPUs, and `STATE_unproven` those whose unit has no pass.

    It reads every GPU, so a large fleet's counts are kept for 30 s.
    """
    if (counts := cache.get("fleet-overview")) is None:
        counts = Unit.objects.filter(retired_at=None).aggregate(
            units=Count("pk"), due_back=Count("pk", filter=due_back()), faulty=Count("pk", filter=faulty())
        )
        rows: QuerySet[Any] = gpus_with_state().order_by()
        by_state = rows.values_list("state").annotate(
            units=Count("unit", distinct=True),
            gpus=Count("pk"),
            passed=Count("pk", filter=Q(unit__report_verdict="passed")),
        )
        for state, units, gpus, passed in by_state:
            counts |= {state: units, f"{state}_gpus": gpus, f"{state}_unproven": gpus - passed}
        if counts["units"] > _COUNTED_EACH_TIME:
            cache.set("fleet-overview", counts, 30)
    return dict(counts)


def totals() -> Counter[str]:
    """How many GPUs there are in each state and with each verdict, and how many are `flagged`."""
    counts: Counter[str] = Counter()
    rows: QuerySet[Any] = gpus().order_by()
    for state, verdict, flagged in rows.values_list("state", "verdict", "flagged"):
        counts.update({state: 1, verdict: 1, "flagged": int(flagged)})
    return counts


@dataclass(frozen=True)
class GpuHistory:
    """One physical GPU, wherever it has been."""

    uuid: str
    slot: Gpu | None  # where it is on record now
    history: list[Any]  # its lines of reports, newest first

    @property
    def model(self) -> str:
        seen = next((row.result["model"] for row in self.history if row.result["model"]), "")
        return seen or (self.slot.unit.offer.gpu_model if self.slot else "")

    @property
    def serial(self) -> str:
        seen = next((row.result["serial"] for row in self.history if row.result["serial"]), "")
        return seen or (self.slot.serial if self.slot else "")

    @property
    def points(self) -> list[dict[str, Any]]:
        """For the plots, oldest first. A correction repeats its original's figures, so only it is drawn."""
        return [
            {"date": row.inspected_on, "values": values_of(measurements_of(row.result))}
            for row in reversed(self.history)
            if not row.corrected
        ]


def tabulate(rows: Sequence[Any]) -> list[Metric]:
    """The metrics that the rows' results hold. Each row gets its `figures`, in the same order."""
    held = [measurements_of(row.result) if row.result else [] for row in rows]
    # A cell of the same key gives the same number, or says why there is none.
    cells: list[dict[str, str]] = [row.result["cells"] if row.result else {} for row in rows]
    units = {each["key"]: each["unit"] for measurements in held for each in measurements}
    declared = {metric.key: metric for metric in metrics()}
    shown = [m for key, m in declared.items() if m.tracked and (key in units or any(key in each for each in cells))]
    shown += [Metric(key=key, name=key, unit=unit, decimals=2) for key, unit in units.items() if key not in declared]
    for row, values, words in zip(rows, map(values_of, held), cells, strict=True):
        row.figures = [(m, words.get(m.key) or figure(values.get(m.key), m.decimals)) for m in shown]
    return shown


def history_for(actor: User, uuid: str) -> GpuHistory:
    if not actor.is_staff or "\0" in uuid:
        raise Http404
    slot = gpus_for(actor).filter(uuid__iexact=uuid).first()
    history = list(
        ReportedGpu.objects.filter(uuid=uuid.lower())
        .annotate(
            reference=F("report__code"),
            unit_id=F("report__unit"),
            unit_name=F("report__unit__name"),
            simulated=F("report__simulated"),
            inspected_on=F("report__inspection__inspected_on"),
            corrected=Exists(Report.objects.filter(inspection__corrects=OuterRef("report"))),
        )
        .order_by("-inspected_on", "-created_at")
    )
    if not (slot or history):
        raise Http404
    return GpuHistory(slot.uuid if slot else history[0].result["uuid"], slot, history)
