"""Stock, and the states of GPUs, for pages."""

from collections import Counter
from uuid import UUID

from django import template
from django.utils.html import format_html_join

from common.templatetags.parts import state
from orders.listings import gpu_states
from orders.models import Offer, Unit

register = template.Library()

_TONES = {"available": "good", "reserved": "idle", "rented": "busy", "reclaiming": "warn", "quarantined": "bad"}


@register.filter
def stock_of(stock: Counter[UUID], offer: Offer) -> int:
    return stock[offer.pk]


@register.simple_tag
def gpu_state(value: str, label: str = "") -> str:
    return state(value, label, _TONES[value])


@register.simple_tag
def unit_states(unit: Unit) -> str:
    """`6 available` `2 rented`, for a unit from `units_of`."""
    counts = gpu_states(unit).items()
    return format_html_join(" ", "{}", ((gpu_state(value, f"{count} {value}"),) for value, count in counts if count))
