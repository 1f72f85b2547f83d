"""Panels that the pages of offers, units, orders and reclaims borrow. Only operations see them."""

from typing import Any

from django import template
from django.template import Context

from orders.models import Offer, Order, Reclaim, Unit
from provisioning.access import logins_for

register = template.Library()


@register.inclusion_tag("provisioning/panels/rule.html", takes_context=True)
def provisioning_rule(context: Context, subject: Offer | Unit) -> dict[str, Any]:
    if not getattr(context["request"].user, "is_operations", False):
        return {}
    own, is_unit = getattr(subject, "provisioning_rule", None), isinstance(subject, Unit)
    inherited = getattr(subject.offer, "provisioning_rule", None) if isinstance(subject, Unit) and not own else None
    return {
        "subject": subject,
        "rule": own or inherited,
        "inherited": inherited,
        "route": "unit-rule" if is_unit else "offer-rule",
    }


@register.inclusion_tag("provisioning/panels/logins.html", takes_context=True)
def script_logins(context: Context, subject: Order | Unit | Reclaim) -> dict[str, Any]:
    user = context["request"].user
    if not user.is_operations:
        return {}
    path = {Order: "order", Unit: "server__unit", Reclaim: "host__deliveries__reclaim"}[type(subject)]
    return {"logins": logins_for(user).filter(**{path: subject})[:10]}
