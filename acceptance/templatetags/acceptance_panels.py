"""The panels that this app lends to the order pages."""

from collections.abc import Iterable
from uuid import UUID

from django import template
from django.utils.translation import gettext as _

from acceptance.access import environments_of
from acceptance.models import Check, Run
from acceptance.status import overview, way
from acceptance.status.banners import ending_banners, environment_banners
from acceptance.status.decider import Decider
from acceptance.status.environments import statuses_of
from acceptance.status.run_rows import Owners
from acceptance.status.standing import CheckStanding, StepStanding
from acceptance.steps.context import LOOSENED
from acceptance.turns import question_turns
from common.templatetags.parts import state
from common.verdicts import Verdict
from orders.models import Order
from orders.whose_turn import Reader

register = template.Library()
register.filter("run_state", overview.state_of)
register.simple_tag(overview.reservations_of)


@register.simple_tag
def acceptance_states(orders: Iterable[Order]) -> dict[UUID, str]:
    """Each order's badge, by its id, for `states|of:order`."""
    states = overview.acceptance_states([order.pk for order in orders])
    return {pk: _badge(value) for pk, value in states.items()}


def _badge(value: str) -> str:
    return state(value, tone="busy" if value == "in_progress" else "")


@register.filter
def of(states: dict[UUID, str], row: Order | Run) -> str:
    return states.get(row.pk, "")


@register.simple_tag
def acceptance_progress(order: Order, reader: Reader) -> dict[str, object]:
    """All that the order's first tab tells of its acceptance."""
    statuses = statuses_of(environments_of(order))
    banners = list(environment_banners(reader, statuses)) if order.starts_at else []
    accepted = overview.acceptance_state([status.stale for status in statuses if status.version])
    return {
        "state": _badge(accepted),
        "stale": accepted == "stale",
        "owner": (statuses[0].owners if statuses else Owners(order)).acceptance,
        "milestones": way.milestones(order, statuses),
        "environments": sum(bool(status.version) for status in statuses),
        "urgent": ending_banners(reader, statuses) if order.ending else [],
        "banners": [*banners, *map(reader.banner, question_turns(order))],
    }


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


@register.inclusion_tag("acceptance/parts/order_environments.html")
def order_environments(order: Order) -> dict[str, object]:
    statuses = statuses_of(environments_of(order))
    rows = overview.version_rows([one.environment for one in statuses], 5)
    environments = [{"status": one, "rows": rows[one.environment.pk]} for one in statuses]
    return {"order": order, "environments": environments}
