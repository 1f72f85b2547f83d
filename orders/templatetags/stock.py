"""Stock, and the states of GPUs, for pages."""

from collections import Counter
from uuid import UUID

from django import template
from django.utils.html import format_html_join

from common.templatetags.parts import state
from orders.listings import gpu_states
from orders.models import Offer, Unit
from orders.models.catalogue import CAVEATS
from orders.stock import RETIRED, Stock

register = template.Library()

_TONES = {"available": "good", "reserved": "idle", "rented": "busy", "reclaiming": "warn", "quarantined": "bad"}


@register.filter
def stock_of(stock: Counter[UUID], offer: Offer) -> int:
    return stock[offer.pk]


def _caveat(verdict: str, label: str) -> str:
    return state(verdict, label, "bad" if verdict == "failed" else "warn")


@register.simple_tag
def stock_caveats(stock: Stock, offer: Offer) -> str:
    """`1 not inspected`, of those that are available."""
    counts = {verdict: stock.judged(offer, verdict) for verdict in CAVEATS}
    return format_html_join(" ", "{}", ((_caveat(key, f"{n} {CAVEATS[key]}"),) for key, n in counts.items() if n))


@register.simple_tag
def gpu_state(value: str, label: str = "") -> str:
    return state(value, label, "idle" if value == RETIRED else _TONES[value])


@register.simple_tag
def gpu_count(value: str, count: int) -> str:
    return gpu_state(value, f"{count} {value}")


@register.simple_tag
def unit_caveat(unit: Unit) -> str:
    return _caveat(unit.report_verdict, unit.caveat) if unit.caveat else ""


@register.simple_tag
def unit_states(unit: Unit) -> str:
    """`6 available` `2 rented`, for a unit from `units_of`."""
    if unit.retired_at:
        return gpu_state(RETIRED)
    counts = gpu_states(unit).items()
    states = [gpu_count(value, count) for value, count in counts if count]
    return format_html_join(" ", "{}", zip([*states, unit_caveat(unit)]))
