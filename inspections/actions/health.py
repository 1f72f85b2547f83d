"""Check a rental's GPUs, and take note of what was found."""

from django.db import transaction

from accounts.models import User
from accounts.roles import require_member
from common.errors import BadInput, Refused
from inspections import live
from inspections.depths import burn_time
from inspections.health.job import options_of
from inspections.models import HealthCheck
from orders.access import add_order_history
from orders.actions.locks import lock_order
from orders.models import Delivery, Order
from remote.jobs import create_job, request_cancel

KIND = "health"
MAX_BURN_SECONDS = 3600


@transaction.atomic
def check_health(
    *, actor: User | None, order: Order, burn_seconds: int = 0, python: str = "", rank: int | None = None
) -> HealthCheck:
    """A check of each server, or of one, and the first is given. `actor` is None on the schedule.

    Only the team may put its GPUs under load, or name what is run.
    """
    if actor and (burn_seconds or python or not actor.is_operations):
        require_member(actor, order.team_id)
    if not 0 <= burn_seconds <= MAX_BURN_SECONDS:
        raise BadInput("invalid_burn_time", f"The burn time must be from 0 to {MAX_BURN_SECONDS:,} seconds.")
    for delivery in reversed(deliveries_to_check(lock_order(order), rank)):
        check = HealthCheck(delivery=delivery, started_by=actor, burn_seconds=burn_seconds, python=python)
        plan = live.plan_for(options_of(check))
        check.job = create_job(
            kind=KIND, plan=plan, host=delivery.host, team=order.team, deadline=order.ends_at, gives_way=actor is None
        )
        check.save()
    if actor:
        what = f"a test of the GPUs, with a burn of {burn_time(burn_seconds)}" if burn_seconds else "a health check"
        add_order_history(order, actor, "health.started", f"Started {what}.", link=check.get_absolute_url())
    return check


def deliveries_to_check(order: Order, rank: int | None = None) -> list[Delivery]:
    if not (deliveries := [each for each in order.current_deliveries() if rank in (None, each.rank)]):
        raise Refused("no_live_delivery", f"{order.why_no_delivery}, so there are no GPUs to check.")
    return deliveries


@transaction.atomic
def cancel_check(*, actor: User, check: HealthCheck) -> HealthCheck:
    if not actor.is_operations:
        require_member(actor, check.order.team_id)
    if check.job.active and not check.job.cancel_requested_at:
        request_cancel(check.job, f"Cancelled by {actor}.")
        summary = "Cancelled a check of the GPUs."
        add_order_history(check.order, actor, "health.cancelled", summary, link=check.get_absolute_url())
    return check


def side_of(actor: User) -> str:
    """The field of a fault that this person's note sets."""
    return "noted_by_provider" if actor.is_operations else "noted_by_team"


@transaction.atomic
def note_faults(*, actor: User, check: HealthCheck) -> HealthCheck:
    """Takes them out of the inboxes of the actor's side. They stay on the order."""
    if not actor.is_operations:
        require_member(actor, check.order.team_id)
    if check.faults.filter(**{side_of(actor): False}).update(**{side_of(actor): True}):
        summary = "Took note of a fault of the GPUs."
        add_order_history(check.order, actor, "fault.noted", summary, link=check.get_absolute_url())
    return check
