"""The panels that this app lends to the order pages."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django import template
from django.db.models import F
from django.utils.translation import gettext as _

from acceptance.access import environments_of
from acceptance.models import Check
from acceptance.status import overview
from acceptance.status.banners import banner_of
from acceptance.status.decider import Decider
from acceptance.status.environments import EnvironmentStatus, statuses_of
from acceptance.status.standing import CheckStanding, StepStanding
from acceptance.steps.context import LOOSENED
from acceptance.turns import order_turns
from accounts.roles import works_in
from common.templatetags.parts import state
from common.verdicts import Verdict
from orders.models import Order

register = template.Library()
register.filter("run_state", overview.state_of)


@register.simple_tag
def acceptance_states(orders: Iterable[Order]) -> dict[UUID, str]:
    """Each order's badge, by its id, for `states|of:order`."""
    states = overview.acceptance_states([order.pk for order in orders])
    return {pk: state(value, tone="busy" if value == "in_progress" else "") for pk, value in states.items()}


@register.filter
def of(states: dict[UUID, str], order: Order) -> str:
    return states[order.pk]


@register.simple_tag
def acceptance_state(order: Order) -> str:
    return acceptance_states([order])[order.pk]


@register.simple_tag
def environment_statuses(order: Order) -> list[EnvironmentStatus]:
    return statuses_of(environments_of(order))


@register.inclusion_tag("parts/next_action.html", takes_context=True)
def acceptance_next(context: Any, order: Order, statuses: list[EnvironmentStatus]) -> dict[str, object]:
    return {"next": banner_of(context["user"], order_turns(order, statuses), [one.environment for one in statuses])}


@register.filter
def buttons_for(decider: Decider, one: CheckStanding) -> list[tuple[str, str]]:
    """The route and label of each decision that this person may take on an open check."""
    buttons = [
        (decider.why_not_review, "check-review", _("Sign off") if one.check.step == LOOSENED else _("Review")),
        (decider.why_not_sign_gap, "check-gap", _("Accept as a gap")),
        (decider.why_not_reassign, "check-reassign", _("Reassign")),
    ]
    return [(route, label) for why_not, route, label in buttons if not why_not(one)]


@register.simple_tag
def check_state(check: Check, one: CheckStanding | None) -> str:
    """A loosened criterion was not tested, so it neither passes nor fails: it is signed off or refused."""
    if check.step != LOOSENED or not one:
        return state(check.verdict, tone="" if check.required or check.verdict == Verdict.PASSED else "idle")
    if not one.review:
        return state(check.verdict, _("Needs sign-off"))
    return state(one.review.verdict, _("Refused") if one.failed else _("Signed off"))


@register.filter
def is_open(decider: Decider, one: CheckStanding) -> bool:
    return one.resolution == "open" and not decider.why_settled(one)


@register.filter
def unfolds(decider: Decider, step: StepStanding) -> bool:
    """A step starts open if it failed, or has something to decide."""
    return step.verdict == Verdict.FAILED or any(is_open(decider, one) for one in step.checks)


@register.inclusion_tag("acceptance/parts/order_environments.html", takes_context=True)
def order_environments(context: Any, order: Order, statuses: list[EnvironmentStatus]) -> dict[str, object]:
    rows = overview.version_rows([one.environment for one in statuses], 5)
    environments = [
        {"environment": one.environment, "rows": rows[one.environment.pk], "retrieval": one.retrieval}
        for one in statuses
    ]
    user = context["user"]
    questions = order.questions.select_related("asked_by", "answer__answered_by")
    return {
        "order": order,
        "environments": environments,
        "questions": questions.order_by(F("answer__created_at").desc(nulls_first=True))[:10],
        "member": works_in(user, order.team_id),
        "staff": user.is_staff,
    }
