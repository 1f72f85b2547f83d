"""Where each of an order's environments stands, in the same few queries however many there are."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet, Subquery, prefetch_related_objects

from acceptance.models import Decision, Environment, LaunchNote, ManifestVersion, RetrievalPlan, RollbackRequest, Run
from acceptance.status.handover import LaunchReview
from acceptance.status.overview import acceptance_is_stale
from acceptance.status.retrieval import FinalRetrieval
from acceptance.status.run_rows import Owners, RunRows
from acceptance.status.standing import Standing
from remote.models import Job


@dataclass(frozen=True)
class EnvironmentStatus:
    environment: Environment
    owners: Owners
    last_number: int | None  # of its versions
    version: ManifestVersion | None  # the latest; one that was only tried supersedes nothing
    latest: Standing | None  # of its full runs
    accepted: Standing | None  # the last that was
    reference: Standing | None
    rollback_request: RollbackRequest | None
    launch_notes: list[LaunchNote]
    retrieval: FinalRetrieval
    busy: bool  # some run of it, of any kind, has not ended
    stale: bool | None  # its acceptance; None while it has none

    @cached_property
    def launch(self) -> LaunchReview | None:
        """Of the reference, or without one, of the latest version."""
        version = self.reference.run.version if self.reference else self.version
        return LaunchReview(version, self.launch_notes) if version else None

    @property
    def launch_questions(self) -> list[LaunchNote]:
        """Those with no answer."""
        return self.launch.open_questions if self.launch else []


def status_of(environment: Environment) -> EnvironmentStatus:
    return statuses_of([environment])[0]


def statuses_of(environments: Iterable[Environment]) -> list[EnvironmentStatus]:
    """They are of one order, from `environments_of`."""
    by_id = {one.pk: one for one in environments}
    if not (listed := list(by_id.values())):
        return []
    _read_renewed(listed)
    owners, newest = Owners(listed[0].order), _newest(listed)
    versions = ManifestVersion.objects.defer("source").in_bulk({row["version"] for row in newest.values()} - {None})
    wanted = {row[key] for row in newest.values() for key in ("latest", "accepted", "current_switch__run")}
    whole = Run.objects.select_related("job", "version", "delivery", "kept_output").defer("observed")
    runs = whole.in_bulk(wanted - {None})

    def having(what: str) -> list[Environment]:
        return [one for one in listed if newest[one.pk][what]]  # asking about none takes no query

    asked = RollbackRequest.objects.open().filter(environment__in=having("has_requests"))
    requests = {
        one.environment_id: one for one in asked.select_related("requested_by", "refusal", "switch__run__version")
    }
    written = LaunchNote.objects.filter(version__environment__in=having("has_notes")).defer("version__source")
    notes = list(written.select_related("version__written_by", "written_by"))

    # Each row would otherwise ask for its environment, and that for its order.
    held: list[Any] = [*versions.values(), *runs.values(), *requests.values()]
    for row in [*held, *(run.version for run in runs.values()), *(note.version for note in notes)]:
        row.environment = by_id[row.environment_id]

    rows = RunRows(list(runs.values()), owners)
    standings = {pk: Standing(run, rows) for pk, run in runs.items()}
    finals = FinalRetrieval.of_each(having("has_plans"))
    return [
        EnvironmentStatus(
            environment=by_id[pk],
            owners=owners,
            last_number=newest[pk]["last_number"],
            version=versions.get(newest[pk]["version"]),
            latest=standings.get(newest[pk]["latest"]),
            accepted=standings.get(newest[pk]["accepted"]),
            reference=standings.get(newest[pk]["current_switch__run"]),
            rollback_request=requests.get(pk),
            launch_notes=[note for note in notes if note.version.environment_id == pk],
            retrieval=finals.get(by_id[pk]) or FinalRetrieval(None, None),
            busy=newest[pk]["busy"],
            stale=newest[pk]["stale"],
        )
        for pk in by_id
    ]


def _newest(environments: list[Environment]) -> dict[UUID, dict[str, Any]]:
    return {row["pk"]: row for row in _newest_of_all().filter(pk__in=[one.pk for one in environments])}


@cache  # building it takes longer than running it; each use works on a copy
def _newest_of_all() -> Any:
    def first(rows: QuerySet, *order: str, field: str = "pk") -> Subquery:
        return Subquery(rows.order_by(*order, "-number").values(field)[:1])

    versions, its_runs = (
        ManifestVersion.objects.filter(environment=OuterRef("pk")),
        Run.objects.filter(version=OuterRef("pk")),
    )
    tried = versions.alias(only_tried=Exists(its_runs) & ~Exists(its_runs.filter(trial=False)))
    runs = Run.objects.filter(environment=OuterRef("pk"), diagnostic=False, trial=False)
    runs = runs.exclude(job__state=Job.State.CANCELLED)
    this = OuterRef("pk")
    return Environment.objects.values(
        "pk",
        "current_switch__run",
        last_number=first(versions, field="number"),
        version=first(tried, "only_tried"),
        latest=first(runs),
        accepted=first(runs.filter(decisions__kind=Decision.Kind.ACCEPT)),
        busy=Exists(Run.objects.filter(environment=this, job__ended_at=None)),
        stale=acceptance_is_stale(),
        has_requests=Exists(RollbackRequest.objects.filter(environment=this)),
        has_notes=Exists(LaunchNote.objects.filter(version__environment=this)),
        has_plans=Exists(RetrievalPlan.objects.filter(environment=this)),
    )


def _read_renewed(environments: list[Environment]) -> None:
    """For `baseline_run`, one renewal at a time."""
    while environments := [one for one in environments if one.continues_id and not one.current_switch_id]:
        prefetch_related_objects(environments, "continues__current_switch__run")
        environments = [one.continues for one in environments if one.continues]
