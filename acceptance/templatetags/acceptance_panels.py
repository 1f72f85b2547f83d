"""The panels that this app lends to the order pages."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django import template
from django.db.models import F

from acceptance import overview
from acceptance.actions.environments import environments_of
from acceptance.handover import FinalRetrieval
from acceptance.next_actions import environment_next
from accounts.roles import works_in
from common.templatetags.parts import state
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


@register.inclusion_tag("parts/next_action.html", takes_context=True)
def acceptance_next(context: Any, order: Order) -> dict[str, object]:
    """The reader's own turn first, then anyone's."""
    actions = [environment_next(context["user"], environment) for environment in environments_of(order)]
    return {"next": min(actions, key=lambda action: (not action.mine, not action.owner))}


@register.inclusion_tag("acceptance/parts/order_environments.html", takes_context=True)
def order_environments(context: Any, order: Order) -> dict[str, object]:
    environments = [
        {"environment": one, "rows": overview.version_rows(one, 5), "retrieval": FinalRetrieval.of(one)}
        for one in environments_of(order)
    ]
    user = context["user"]
    questions = order.questions.select_related("asked_by", "answer__answered_by")
    return {
        "order": order,
        "environments": environments,
        "questions": questions.order_by(F("answer__created_at").desc(nulls_first=True))[:10],
        "member": works_in(user, order.tenant_id),
        "staff": user.is_staff,
    }
