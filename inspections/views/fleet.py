"""Every unit and GPU at a glance, and one GPU's history."""

from collections import Counter
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django_filters import FilterSet

from accounts.roles import actor_of
from common.pages import page_of
from inspections import fleet
from inspections.listings import RESULTS, FleetGpuFilter, FleetUnitFilter
from orders.models import Gpu


def units(request: HttpRequest) -> HttpResponse:
    context = _listing(request, FleetUnitFilter(request.GET, fleet.units_for(actor_of(request))), 50)
    for unit in context["page"]:
        unit.states = list(Counter(gpu.state for gpu in unit.slots).items())
        unit.unseen = sum(gpu.result is None for gpu in unit.slots)
        unit.flagged = [gpu for gpu in unit.slots if gpu.flagged]
    return render(request, "inspections/fleet/units.html", context)


def gpus(request: HttpRequest) -> HttpResponse:
    context = _listing(request, FleetGpuFilter(request.GET, fleet.gpus_for(actor_of(request))), 100)
    context["metrics"] = fleet.tabulate(context["page"])
    return render(request, "inspections/fleet/gpus.html", context)


def _listing(request: HttpRequest, found: FilterSet, size: int) -> dict[str, Any]:
    totals = fleet.totals()
    tiles: list[tuple[object, str, int]] = [
        (label, f"state={state}", totals[state]) for state, label in Gpu.State.choices
    ]
    tiles += [
        (_("Failed"), "verdict=failed", totals["failed"]),
        (_("Flagged"), "flagged=true", totals["flagged"]),
        (_("Not inspected"), f"verdict={fleet.NOT_INSPECTED}", totals[fleet.NOT_INSPECTED]),
    ]
    rows = found.qs if found.is_valid() else found.queryset.none()
    page = page_of(request, rows, size)
    return {"page": page, "tiles": tiles, "states": Gpu.State.choices, "results": RESULTS}


def history(request: HttpRequest, uuid: str) -> HttpResponse:
    found = fleet.history_for(actor_of(request), uuid)
    simulated = any(row.simulated for row in found.history)
    context = {"gpu": found, "simulated": simulated, "metrics": fleet.tabulate(found.history)}
    return render(request, "inspections/fleet/history.html", context)
