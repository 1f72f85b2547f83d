"""An environment at a glance, for its page, the order's page and the API."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from acceptance.models import Check, Decision, Drift, Environment, ManifestVersion, Run, Switch
from acceptance.status.run_rows import Owners, RunRows
from acceptance.status.standing import Standing
from acceptance.steps.context import LOOSENED, ROLLBACK_CHECK
from common.rows import first_of_each
from common.verdicts import Verdict
from orders.models import Delivery


def runs_with_state(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Newest first, each with what `state_of` needs."""

    def decided(kind: Decision.Kind) -> Exists:
        return Exists(Decision.objects.filter(run=OuterRef("pk"), kind=kind))

    later_deliveries = Delivery.objects.filter(order=OuterRef("delivery__order"), created_at__gt=OuterRef("created_at"))
    return (
        runs.select_related("job", "version", "started_by")
        .defer("observed", "version__source")
        .annotate(
            accepted=decided(Decision.Kind.ACCEPT),
            rejected=decided(Decision.Kind.REJECT),
            declined=decided(Decision.Kind.DECLINE),
            adopted=Exists(Switch.objects.filter(run=OuterRef("pk"))),
            stale=Exists(Drift.objects.filter(run=OuterRef("pk"), cleared=None)) | Exists(later_deliveries),
        )
        .order_by("-created_at")
    )


def state_of(run: Run) -> str:
    """The furthest that a run from `runs_with_state` has come."""
    for state in ("declined", "adopted", "accepted", "rejected"):
        if getattr(run, state):
            return "stale" if state in ("adopted", "accepted") and getattr(run, "stale", False) else state
    return run.verdict if run.job.state == "finished" else run.job.state


def reservations_of(runs: Iterable[Run]) -> dict[UUID, str]:
    """What a list says beside a pass. The runs are of one order, from `runs_with_state`."""
    passes = [run.pk for run in runs if state_of(run) in (Verdict.PASSED, "accepted", "adopted")]
    # Most passes have nothing against them, and need not be read whole.
    unsettled = Check.objects.filter(job=OuterRef("job"), step__in=[LOOSENED, ROLLBACK_CHECK], required=True)
    later = Run.objects.filter(environment__order=OuterRef("environment__order"), created_at__gt=OuterRef("created_at"))
    doubted = Run.objects.filter(
        Exists(unsettled.exclude(verdict=Verdict.PASSED)) | Exists(later.exclude(verdict=Verdict.PASSED)), pk__in=passes
    )
    if not (found := list(doubted.select_related("job", "version", "environment__order").defer("observed"))):
        return {}
    rows = RunRows(found, Owners(found[0].order))
    return {run.pk: Standing(run, rows).reservation for run in found}


@dataclass(frozen=True)
class VersionRow:
    version: ManifestVersion
    role: str  # reference, former_reference or candidate
    run: Run | None  # for the reference, the run that was adopted; otherwise its latest full one
    reservation: str = ""

    @property
    def state(self) -> str:
        return state_of(self.run) if self.run else "not_run"


def version_rows(
    environments: Sequence[Environment], most: int, among: QuerySet[ManifestVersion] | None = None
) -> dict[UUID, list[VersionRow]]:
    """The newest of each environment."""
    references = {run.version_id: run.pk for one in environments if (run := one.reference_run)}
    shown = Run.objects.filter(
        ~Q(version__in=references) | Q(pk__in=references.values()), diagnostic=False, trial=False
    )
    full_runs = Prefetch("runs", runs_with_state(shown)[:1], to_attr="latest_runs")
    among = ManifestVersion.objects.filter(environment__in=environments) if among is None else among
    versions = first_of_each(among, "environment", "-number", most).defer("source").prefetch_related(full_runs)
    roles = dict.fromkeys(
        Switch.objects.filter(environment__in=environments).values_list("run__version", flat=True), "former_reference"
    )
    roles |= dict.fromkeys(references, "reference")
    rows: dict[UUID, list[VersionRow]] = {one.pk: [] for one in environments}
    runs = {version: next(iter(getattr(version, "latest_runs", ())), None) for version in versions}
    held = reservations_of(filter(None, runs.values()))
    for version, run in runs.items():
        row = VersionRow(version, roles.get(version.pk, "candidate"), run, held.get(run.pk, "") if run else "")
        rows[version.environment_id].append(row)
    return rows


def acceptance_is_stale() -> Coalesce:
    """Of an environment: whether its reference's run is stale, else its last accepted one; null when none was."""
    accepted: QuerySet = runs_with_state(
        Run.objects.filter(environment=OuterRef("pk"), decisions__kind=Decision.Kind.ACCEPT)
    )
    return Coalesce(
        Subquery(accepted.filter(pk=OuterRef("current_switch__run")).values("stale")[:1]),
        Subquery(accepted.values("stale")[:1]),
    )


def acceptance_state(stale: Collection[bool | None]) -> str:
    """An order's third fact, from `acceptance_is_stale` of each environment that has a version. The weakest counts."""
    names = {True: "stale", None: "in_progress", False: "accepted"}
    return next((name for value, name in names.items() if value in stale), "not_started")


def acceptance_states(order_ids: list[UUID]) -> dict[UUID, str]:
    environments = Environment.objects.filter(
        Exists(ManifestVersion.objects.filter(environment=OuterRef("pk"))), order__in=order_ids
    )
    found: dict[UUID, set[bool | None]] = {pk: set() for pk in order_ids}
    for pk, stale in environments.values_list("order", acceptance_is_stale()):
        found[pk].add(stale)
    return {pk: acceptance_state(stale) for pk, stale in found.items()}
