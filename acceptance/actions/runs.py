"""Start and cancel work on an order's host."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from acceptance.actions.environments import lock_environment
from acceptance.jobs.racks import PART
from acceptance.models import Environment, HostWork, ManifestVersion, Run, RunPart
from acceptance.steps import servers
from acceptance.steps.builds import SETUP
from acceptance.steps.plan import plan_for, step_names
from accounts.models import User
from accounts.roles import require_member
from common.errors import BadInput, Refused
from common.text import counted, listed
from orders.access import add_order_history
from orders.models import Delivery, Order
from remote.jobs import create_job, request_cancel
from remote.models import Job
from remote.steps import Plan, PlannedStep


def live_delivery(order: Order) -> Delivery:
    if (delivery := order.live_delivery()) is None:
        raise Refused("no_live_delivery", f"{order.why_no_delivery}, so there is no host to run on.")
    return delivery


def on_delivered_host(
    actor: User | None, environment: Environment, kind: str, plan: Plan = (), on: Delivery | None = None, **turn: bool
) -> dict[str, Any]:
    """Queue a job on the order's own host, and give the fields of its HostWork. The order must be locked.

    It is the first server's unless `on` another. With no plan, the job is one step that has its kind's name.
    `turn` is `queues` or `gives_way`, as for a job.
    """
    order = environment.order
    delivery = on or live_delivery(order)
    plan = plan or [PlannedStep(kind)]
    job = create_job(kind=kind, plan=plan, host=delivery.host, team=order.team, deadline=order.ends_at, **turn)
    return {"id": job.pk, "job": job, "environment": environment, "delivery": delivery, "started_by": actor}


def on_every_server(actor: User | None, environment: Environment, kind: str, **turn: bool) -> list[dict[str, Any]]:
    first, others = (
        on_delivered_host(actor, environment, kind, (), None, **turn),
        environment.order.current_deliveries()[1:],
    )
    return _led(first, [on_delivered_host(actor, environment, kind, (), each, **turn) for each in others])


def _led(first: dict[str, Any], others: list[dict[str, Any]]) -> list[dict[str, Any]]:
    for work in [first, *others] if others else ():
        leader = None if work is first else first["job"]
        Job.objects.filter(pk=work["id"]).update(leader=leader, label=str(work["delivery"].server))
    return [first, *others]


@transaction.atomic
def start_run(
    *, actor: User, version: ManifestVersion, steps: Sequence[str] = (), only_input: str = "", trial: bool = False
) -> Run:
    """Naming `steps` or `only_input` makes it a diagnostic run, which like a trial can never be accepted."""
    require_member(actor, version.environment.order.team_id)
    if unknown := sorted(set(steps) - set(step_names())):
        raise BadInput("unknown_step", f"There is no step {listed(unknown)}. The steps are {listed(step_names())}.")
    if set(steps) == {SETUP} and not version.manifest.builds:
        raise BadInput("unknown_step", "This version has no `source`, `setup` or `container`, and so no setup step.")
    diagnostic = bool(steps or only_input)
    if trial and diagnostic:
        raise BadInput("trial_is_full", "A trial is a full run. Leave out the steps and the input, or the trial.")
    environment = lock_environment(version.environment)
    reference = None if diagnostic else environment.reference_run
    rebuilds = reference and reference.manifest_sha256 == version.sha256 and version.manifest.builds
    if reference and rebuilds and reference.delivery.host_id != live_delivery(environment.order).host_id:
        reference = None  # it is itself the way back, which this host does not have yet
    way_back = reference.version.manifest if reference else None
    plan = plan_for(version.manifest, way_back, compared=environment.baseline_run is not None)
    deliveries = environment.order.current_deliveries()
    working = version.manifest.execution.host_count(len(deliveries))
    if deliveries and working > len(deliveries):
        has = counted(len(deliveries), "server")
        raise Refused("too_few_servers", f"`execution.hosts` asks for {working} servers, and this order has {has}.")
    first = on_delivered_host(actor, environment, "run", servers.plan_of_leader(plan, working), queues=True)
    run = Run.objects.create(
        **first,
        version=version,
        number=environment.runs.count() + 1,
        manifest_sha256=version.sha256,
        baseline_switch=environment.current_switch,
        baseline_run=environment.baseline_run,
        diagnostic=diagnostic,
        trial=trial,
        only_steps=[step for step in step_names() if step in steps],
        only_input=only_input,
    )
    others, resuming = [], way_back.execution.host_count(len(deliveries)) if way_back else 0
    for each in deliveries[1:]:
        own = servers.plan_of_follower(plan, works=each.rank < working, resumes=each.rank < resuming)
        others.append(on_delivered_host(actor, environment, PART, own, each, queues=True))
    RunPart.objects.bulk_create(RunPart(**work, run=run) for work in _led(first, others)[1:])
    verb = "Queued" if run.job.waiting else "Started"
    summary = f"{verb} {'diagnostic ' * diagnostic}{'trial ' * trial}run {run.number} on {version}."
    add_order_history(environment.order, actor, "run.started", summary, link=run.get_absolute_url())
    return run


@transaction.atomic
def cancel(*, actor: User, work: HostWork) -> None:
    if not actor.is_operations:
        require_member(actor, work.order.team_id)
    work.job.refresh_from_db()
    if not work.job.active:
        raise Refused("already_ended", f"The {work} has already ended.")
    if work.job.cancel_requested_at is None:
        add_order_history(work.order, actor, f"{work.job.kind}.cancel_requested", f"Asked to cancel {work}.")
        request_cancel(work.job, f"Cancelled by {actor}.")
