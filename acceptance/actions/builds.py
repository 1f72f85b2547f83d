"""Rebuild the reference, and remove the builds that nothing needs."""

from django.db import transaction

from acceptance.actions.environments import add_version, lock_environment
from acceptance.actions.runs import live_delivery, start_run
from acceptance.jobs.builds import REMOVAL, old_builds
from acceptance.models import Drift, Environment, ManifestVersion, Run
from accounts.models import User
from accounts.roles import require_member
from common.errors import Refused
from common.text import counted
from orders.access import add_order_history
from orders.actions import lock_order
from orders.models import Order
from remote.jobs import create_job
from remote.steps import PlannedStep


@transaction.atomic
def rebuild_reference(*, actor: User, environment: Environment) -> Run:
    """A full run of the reference's manifest, or in a renewal of the earlier order's. Its results are the baseline."""
    require_member(actor, environment.order.team_id)
    environment = lock_environment(environment)
    if (reference := environment.baseline_run) is None:
        raise Refused("no_reference", "Nothing has been adopted here, so there is no reference to rebuild.")
    version: ManifestVersion | None = reference.version
    if reference.environment_id != environment.pk:
        version = environment.versions.filter(sha256=reference.manifest_sha256).order_by("number").last()
    version = version or add_version(actor=actor, environment=environment, source=reference.version.source)
    return start_run(actor=actor, version=version)


@transaction.atomic
def remove_old_builds(*, actor: User, order: Order) -> int:
    """Gives how many. Their runs are stale from now on, so none can be adopted while the host removes them."""
    require_member(actor, order.team_id)
    order = lock_order(order)
    delivery = live_delivery(order)
    plan = [PlannedStep(REMOVAL)]
    job = create_job(kind=REMOVAL, plan=plan, host=delivery.host, team=order.team, deadline=order.ends_at)
    old = old_builds(delivery)
    Drift.objects.bulk_create(
        Drift(run_id=run, found_by=job, differences=[{"item": "its build", "before": build, "after": "removed"}])
        for run, build in old.items()
    )
    count = len(set(old.values()))
    add_order_history(order, actor, "builds.removal_requested", f"Asked to remove {counted(count, 'old build')}.")
    return count
