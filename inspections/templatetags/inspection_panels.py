"""Panels that the home page and the pages of offers, units and orders borrow."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from django import template
from django.conf import settings
from django.template import Context

from accounts.roles import works_in
from common.pages import NextAction
from inspections import fleet
from inspections.models import Fault, HealthCheck, Inspection, LiveRun, Report
from inspections.offer_results import OfferResult, results_of
from inspections.reports import current_report, pinned_report
from inspections.turns import order_turns
from orders.models import Offer, Order, Unit
from orders.whose_turn import Reader
from remote.models import Job

register = template.Library()


@register.inclusion_tag("inspections/panels/offer.html")
def offer_reports(offer: Offer) -> dict[str, Any]:
    units = offer.all_units()
    current = Report.objects.filter(unit__in=units, superseded_by=None).defer("envelope").order_by("unit__name")
    rows = [{"report": report, "other_terms": not report.judged_against(offer)} for report in current]
    return {"rows": rows, "uninspected": units.filter(reports=None).count()}


@register.inclusion_tag("inspections/panels/unit.html", takes_context=True)
def unit_inspections(context: Context, unit: Unit) -> dict[str, Any]:
    user = context["request"].user
    if not user.is_staff:
        return {}
    return {
        "unit": unit,
        "csrf_token": context.get("csrf_token"),
        "may_inspect": user.is_operations and not unit.retired_at,
        "draft": Inspection.objects.filter(unit=unit, report=None).first(),
        "running": LiveRun.objects.filter(inspection__unit=unit, job__state__in=Job.ACTIVE).first(),
        "faults": Fault.objects.filter(delivery__unit=unit, delivery__ended_at=None).select_related("found_by")[:3],
        "reports": list(unit.reports.defer("source", "envelope").order_by("-created_at")[:4]),
    }


@register.inclusion_tag("inspections/panels/order.html")
def order_report(order: Order) -> dict[str, Any]:
    delivery = order.deliveries.select_related("unit").order_by("-created_at").first()
    report = pinned_report(delivery) if delivery else None
    latest = current_report(delivery.unit) if delivery else None
    return {"delivered": delivery is not None, "report": report, "later": latest if latest != report else None}


@register.inclusion_tag("inspections/panels/health.html", takes_context=True)
def order_health(context: Context, order: Order) -> dict[str, Any]:
    if not order.starts_at:
        return {}
    checks = HealthCheck.objects.filter(delivery__order=order).exclude(started_by=None, job__state=Job.State.CANCELLED)
    return {
        "order": order,
        "checks": checks.select_related("job", "delivery__server").defer("result").order_by("-created_at")[:3],
        "faults": Fault.objects.filter(delivery__order=order).reverse()[:20],
        "hours": settings.DRIFT_HOURS,
        "may_test": order.time_left and works_in(context["request"].user, order.team_id),
    }


@register.inclusion_tag("inspections/panels/overview.html")
def hardware_overview() -> dict[str, Any]:
    return {"counts": fleet.overview(), "days": fleet.DUE_BACK_DAYS}


@register.simple_tag
def unit_summary(unit: Any) -> dict[str, Any]:
    """What the list says of a unit from `fleet.units_in_full`."""
    return {
        "states": sorted(Counter(gpu.state for gpu in unit.slots).items()),
        "orders": list(dict.fromkeys(delivery.order for delivery in unit.rentals)),
        "failed": sum(gpu.verdict == "failed" for gpu in unit.slots),
        "flagged": sum(gpu.flagged for gpu in unit.slots),
        "unseen": sum(gpu.result is None for gpu in unit.slots),
        "unreachable": sum(bool(host.why_unreachable) for host in unit.hosts),
    }


@register.simple_tag
def fault_banners(order: Order, reader: Reader) -> list[NextAction]:
    """Each fault has a turn for either side. The reader is shown one of them."""
    turns = groupby(order_turns(order) if order.starts_at else (), lambda turn: turn.about)
    return [banner for _, sides in turns if (banner := reader.first(sides))]


@register.simple_tag
def inspection_results(offers: Iterable[Offer]) -> list[tuple[Offer, OfferResult]]:
    return results_of(list(offers))
