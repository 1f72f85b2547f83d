"""What the switch owner decides: adopt, decline, roll back."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db import transaction

from acceptance.actions.decisions import decide, locked_standing, required_text
from acceptance.actions.environments import carry_over, lock_environment
from acceptance.actions.kept_outputs import ask_to_keep
from acceptance.models import Decision, Environment, RollbackRefusal, RollbackRequest, Run, Switch, Task
from acceptance.status.decider import Decider, refuse
from acceptance.status.task_references import task_key, task_name
from accounts.models import User
from accounts.roles import require_member
from common.errors import BadInput, Refused
from common.live import announce
from common.text import listed
from orders.access import add_order_history, require_switch_owner

MAX_TASKS = 100


@transaction.atomic
def adopt_run(*, actor: User, run: Run, reason: str, tasks: Sequence[str], waive_rollback: str = "") -> Switch:
    standing = locked_standing(run)
    run, environment, order = standing.run, standing.run.environment, standing.run.order
    refuse(Decider(actor, standing).why_not_adopt())
    waiver = waive_rollback.strip() if standing.needs_waiver else ""
    if standing.needs_waiver and not waiver:
        raise Refused("rollback_unproven", "The rollback check did not pass. Adopting needs a written waiver.")
    names = _claim_tasks(environment, tasks)
    carry_over(order)
    switch = _switch(actor, environment, run, reason, kind=Switch.Kind.ADOPTION, tasks=names, rollback_waiver=waiver)
    ask_to_keep(run)
    summary = f"Adopted {run.version} for {listed(names)}: {switch.reason}"
    if waiver:
        summary += f"\nWaived the rollback check: {waiver}"
    add_order_history(order, actor, "run.adopted", summary, link=run.get_absolute_url(), version=run.version.number)
    return switch


@transaction.atomic
def decline_run(*, actor: User, run: Run, reason: str) -> Decision:
    refuse(Decider(actor, locked_standing(run)).why_not_decline())
    summary = f"Declined to adopt {run.version}"
    return decide(actor, run, "run.declined", summary, reason, kind=Decision.Kind.DECLINE)


@transaction.atomic
def roll_back(
    *,
    actor: User,
    environment: Environment,
    reason: str,
    from_version: int | None = None,
    from_switch: UUID | None = None,
) -> Switch:
    """Restore the adoption before the current one. Each `from_` guards against a reference that has just moved."""
    environment = lock_environment(environment)
    require_switch_owner(actor, environment.order)
    if from_switch and from_switch != environment.current_switch_id:
        raise Refused("reference_moved", "The reference has changed in the meantime. Look again before rolling back.")
    current, earlier = _way_back(environment, from_version)
    left = current.run.version
    switch = _switch(
        actor, environment, earlier.run, reason, kind=Switch.Kind.ROLLBACK, tasks=earlier.tasks, restores=earlier
    )
    number = earlier.run.version.number
    summary = f"Rolled {environment} back from version {left.number} to version {number}: {switch.reason}"
    if lost := current.tasks_lost_by_rollback:
        summary += f"\nLeft with no reference: {listed(lost)}."
    link = environment.get_absolute_url()
    add_order_history(environment.order, actor, "reference.rolled_back", summary, link=link, version=number)
    return switch


@transaction.atomic
def request_rollback(*, actor: User, environment: Environment, reason: str) -> RollbackRequest:
    require_member(actor, environment.order.team_id)
    environment = lock_environment(environment)
    current = switch_to_ask_about(environment)
    request = RollbackRequest.objects.create(
        environment=environment, switch=current, reason=required_text(reason), requested_by=actor
    )
    summary = f"Asked to roll back {current.run.version}: {request.reason}"
    add_order_history(environment.order, actor, "rollback.requested", summary, link=environment.get_absolute_url())
    return request


@transaction.atomic
def decline_rollback(*, actor: User, environment: Environment, reason: str) -> RollbackRequest:
    environment = lock_environment(environment)
    require_switch_owner(actor, environment.order)
    request = request_to_decline(environment)
    refusal = RollbackRefusal.objects.create(request=request, reason=required_text(reason), decided_by=actor)
    summary = f"Declined to roll back {request.switch.run.version}: {refusal.reason}"
    add_order_history(environment.order, actor, "rollback.declined", summary, link=environment.get_absolute_url())
    return request


def switch_to_ask_about(environment: Environment) -> Switch:
    current, _ = _way_back(environment)
    if waiting := environment.open_rollback_request():
        raise Refused("already_requested", f"{waiting.requested_by} has already asked for this rollback.")
    return current


def request_to_decline(environment: Environment) -> RollbackRequest:
    if (request := environment.open_rollback_request()) is None:
        raise Refused("not_requested", "No request to roll back is open.")
    return request


def _way_back(environment: Environment, from_version: int | None = None) -> tuple[Switch, Switch]:
    """The current switch, and the adoption that a rollback restores."""
    current = environment.current_switch
    if current is None:
        raise Refused("no_reference", "Nothing has been adopted here, so there is nothing to roll back.")
    number = current.run.version.number
    if from_version is not None and from_version != number:
        raise Refused("reference_moved", f"The reference is version {number}, not version {from_version}.")
    if current.way_back is None:
        raise Refused("no_earlier_adoption", f"Version {number} is the first adoption: there is none before it.")
    return current, current.way_back


def _switch(actor: User, environment: Environment, run: Run, reason: str, **fields: Any) -> Switch:
    previous = environment.current_switch
    environment.current_switch = Switch.objects.create(
        environment=environment,
        run=run,
        previous=previous,
        reason=required_text(reason),
        decided_by=actor,
        manifest_sha256=run.manifest_sha256,
        **fields,
    )
    environment.save(update_fields=["current_switch"])
    announce(run.job.group, *([previous.run.job.group] if previous else []))
    return environment.current_switch


def _claim_tasks(environment: Environment, typed: Sequence[str]) -> list[str]:
    names = {task_key(name): task_name(name) for name in typed if name.strip()}
    if not 0 < len(names) <= MAX_TASKS or any(len(name) > 100 for name in names.values()):
        raise BadInput("invalid_tasks", f"Name from 1 to {MAX_TASKS} tasks, each in at most 100 characters.")
    claimed = []
    for key, name in names.items():
        defaults = {"environment": environment, "name": name}
        task, _ = Task.objects.get_or_create(order=environment.order, key=key, defaults=defaults)
        if task.environment_id != environment.pk:
            raise Refused("task_taken", f"The task “{task}” belongs to the environment {task.environment}.")
        claimed.append(task.name)
    return claimed
