"""An environment at a glance, for its page, the order's page and the API."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from acceptance.models import Decision, Drift, Environment, ManifestVersion, Run, Switch
from common.rows import first_of_each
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


@dataclass(frozen=True)
class VersionRow:
    version: ManifestVersion
    role: str  # reference, former_reference or candidate
    run: Run | None  # for the reference, the run that was adopted; otherwise its latest full one

    @property
    def state(self) -> str:
        return state_of(self.run) if self.run else "not_run"


def version_rows(
    environments: Sequence[Environment], most: int, among: QuerySet[ManifestVersion] | None = None
) -> dict[UUID, list[VersionRow]]:
    """The newest of each environment."""
    references = {run.version_id: run.pk for one in environments if (run := one.reference_run)}
    shown = Run.objects.filter(~Q(version__in=references) | Q(pk__in=references.values()), diagnostic=False)
    full_runs = Prefetch("runs", runs_with_state(shown)[:1], to_attr="latest_runs")
    among = ManifestVersion.objects.filter(environment__in=environments) if among is None else among
    versions = first_of_each(among, "environment", "-number", most).defer("source").prefetch_related(full_runs)
    roles = dict.fromkeys(
        Switch.objects.filter(environment__in=environments).values_list("run__version", flat=True), "former_reference"
    )
    roles |= dict.fromkeys(references, "reference")
    rows: dict[UUID, list[VersionRow]] = {one.pk: [] for one in environments}
    for version in versions:
        run = next(iter(getattr(version, "latest_runs", ())), None)
        rows[version.environment_id].append(VersionRow(version, roles.get(version.pk, "candidate"), run))
    return rows


def acceptance_states(order_ids: list[UUID]) -> dict[UUID, str]:
    """Each order's third fact: `not_started`, `in_progress`, `accepted` or `stale`. Its weakest environment counts."""
    accepted: QuerySet = runs_with_state(
        Run.objects.filter(environment=OuterRef("pk"), decisions__kind=Decision.Kind.ACCEPT)
    )
    environments = Environment.objects.filter(
        Exists(ManifestVersion.objects.filter(environment=OuterRef("pk"))), order__in=order_ids
    ).annotate(
        # Whether the reference's run is stale, else the latest accepted one; null when none was accepted.
        stale=Coalesce(
            Subquery(accepted.filter(pk=OuterRef("current_switch__run")).values("stale")[:1]),
            Subquery(accepted.values("stale")[:1]),
        )
    )
    found = set(environments.values_list("order", "stale"))
    names = {True: "stale", None: "in_progress", False: "accepted"}
    return {
        pk: next((name for stale, name in names.items() if (pk, stale) in found), "not_started") for pk in order_ids
    }
