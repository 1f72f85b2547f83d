"""An environment at a glance, for its page, the order's page and the API."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Prefetch, QuerySet

from acceptance.models import Decision, Environment, ManifestVersion, Run, Survey, Switch
from orders.models import Delivery, Order


def runs_with_state(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Newest first, each with what `state_of` needs."""

    def decided(kind: Decision.Kind) -> Exists:
        return Exists(Decision.objects.filter(run=OuterRef("pk"), kind=kind))

    later_deliveries = Delivery.objects.filter(
        order=OuterRef("delivery__order"), created_at__gt=OuterRef("delivery__created_at")
    )
    return (
        runs.select_related("job", "version", "started_by")
        .defer("observed", "version__source")
        .annotate(
            accepted=decided(Decision.Kind.ACCEPT),
            rejected=decided(Decision.Kind.REJECT),
            declined=decided(Decision.Kind.DECLINE),
            adopted=Exists(Switch.objects.filter(run=OuterRef("pk"))),
            stale=Exists(Survey.objects.filter(against=OuterRef("pk"), drifted=True)) | Exists(later_deliveries),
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
    run: Run | None  # its latest full run

    @property
    def state(self) -> str:
        return state_of(self.run) if self.run else "not_run"


def version_rows(environment: Environment, most: int = 50) -> list[VersionRow]:
    full_runs = Prefetch("runs", runs_with_state(Run.objects.filter(diagnostic=False))[:1], to_attr="latest_runs")
    versions = environment.versions.defer("source").select_related("written_by").prefetch_related(full_runs)
    adopted = set(environment.switches.values_list("run__version", flat=True))
    reference = environment.reference_run
    return [
        VersionRow(
            version,
            "reference"
            if reference and reference.version_id == version.pk
            else ("former_reference" if version.pk in adopted else "candidate"),
            next(iter(getattr(version, "latest_runs", ())), None),
        )
        for version in versions.order_by("-number")[:most]
    ]


def acceptance_state(order: Order) -> str:
    """The order's third fact: `not_started`, `in_progress`, `accepted` or `stale`. The least advanced one counts."""
    states = []
    for environment in order.environments.select_related("current_switch"):
        runs = runs_with_state(environment.runs.all())
        if environment.current_switch:
            runs = runs.filter(pk=environment.current_switch.run_id)
        if accepted := runs.filter(decisions__kind=Decision.Kind.ACCEPT).first():
            states.append("stale" if getattr(accepted, "stale", False) else "accepted")
        elif environment.versions.exists():
            states.append("in_progress")
    return next((state for state in ("stale", "in_progress", "accepted") if state in states), "not_started")
