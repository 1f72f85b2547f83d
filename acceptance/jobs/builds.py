"""What runs have built on a host, and the job that removes it."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from acceptance.manifest import Manifest
from acceptance.models import Decision, Environment, JudgedStep, ManifestVersion, Run
from acceptance.steps.builds import SETUP, as_built
from acceptance.steps.evidence import Shape, Unusable, read, require_completed
from common.text import counted
from orders.access import add_order_history
from orders.models import Delivery, Order
from remote.models import Job
from remote.steps import Outcome, Step

REMOVAL = "removal"


def built_by(run: Run, rank: int = 0) -> Manifest:
    manifest, jobs = run.version.manifest, run.parts.filter(delivery__rank=rank).values("job") if rank else [run.pk]
    return as_built(manifest, _newest(job__in=jobs)) if manifest.builds else manifest


def built_on(delivery: Delivery, version: ManifestVersion) -> Manifest:
    """As the reference's run built it, if it is that version on this host; else as its last run here did."""
    if not version.manifest.builds:
        return version.manifest
    runs = version.runs.filter(delivery=delivery)
    adopted = runs.filter(pk__in=Environment.objects.filter(pk=version.environment_id).values("current_switch__run"))
    return as_built(version.manifest, _newest(job__in=adopted.values("job")) or _newest(job__in=runs.values("job")))


def _newest(**which: Any) -> dict[str, Any]:
    steps = JudgedStep.objects.filter(name=SETUP, facts__has_key="workdir", **which)
    return steps.order_by("created_at").values_list("facts", flat=True).last() or {}


def builds_of(runs: QuerySet[Run]) -> dict[UUID, str]:
    """The name of each run's build, where it has one."""
    steps = JudgedStep.objects.filter(name=SETUP, job__in=runs.values("job"))
    return {run: build for run, build in steps.values_list("job", "facts__build") if build}


def _still_built(delivery: Delivery) -> QuerySet[Run]:
    return Run.objects.filter(delivery=delivery).exclude(drifts__found_by__kind=REMOVAL)


def _needed(order: Order) -> set[str]:
    """What is in use, what a rollback restores, and what may be adopted next."""
    runs: list[Run | None] = []
    for environment in order.environments.select_related("current_switch__run"):
        switch = environment.current_switch
        runs += [environment.baseline_run, switch.way_back.run if switch and switch.way_back else None]
        runs.append(environment.runs.order_by("number").defer("observed").last())
        accepted = environment.runs.filter(baseline_switch=switch, decisions__kind=Decision.Kind.ACCEPT)
        runs += accepted.exclude(decisions__kind=Decision.Kind.DECLINE).defer("observed")
    return set(builds_of(Run.objects.filter(pk__in=[run.pk for run in runs if run])).values())


def old_builds(delivery: Delivery) -> dict[UUID, str]:
    """By run, the builds on this host that nothing needs."""
    built = builds_of(_still_built(delivery))
    needed = _needed(delivery.order) if built else set()
    return {run: build for run, build in built.items() if build not in needed}


class _Removed(Shape):
    count: int


class RemovalJob:
    """Removes the builds of the runs that its action marked, and those that no run completed."""

    def _delivery(self, job: Job) -> Delivery:
        deliveries = job.host.deliveries.filter(order__team=job.team, created_at__lte=job.created_at)
        return deliveries.latest("created_at")

    def request(self, job: Job, name: str) -> Step:
        delivery = self._delivery(job)
        keep = _needed(delivery.order) | set(builds_of(_still_built(delivery)).values())
        ended = job.host.jobs.filter(team=job.team, kind="run", ended_at__isnull=False)
        jobs = [str(pk) for pk in ended.values_list("pk", flat=True)]
        return Step(name=name, task="remove_builds", arguments={"jobs": jobs, "keep": sorted(keep)})

    def judge(self, job: Job, step: Step, outcome: Outcome) -> tuple[str, str]:
        try:
            require_completed(outcome)
            count = read(outcome, "removed", _Removed).count
        except Unusable as why:
            return "builds.not_removed", f"Old builds may still be on the host. {why}"
        return "builds.removed", f"Removed {counted(count, 'old build')} from the host."

    def store(self, job: Job, step: Step, judged: tuple[str, str]) -> None:
        add_order_history(self._delivery(job).order, None, *judged)

    def job_ended(self, job: Job) -> None:
        if job.state != Job.State.FINISHED:
            summary = f"Old builds may still be on the host. {job.reason}"
            add_order_history(self._delivery(job).order, None, "builds.not_removed", summary)
