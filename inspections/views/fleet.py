"""Staff's lists of hardware, the one search through them all, and one GPU's history."""

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe
from django_filters import FilterSet

from accounts.roles import actor_of, require_staff
from common.pages import page_of
from common.verdicts import VERDICT_CHOICES
from inspections import fleet
from inspections.listings import RESULTS, FleetGpuFilter, InspectionFilter, StaffReportFilter, UnitPageFilter
from inspections.models import Inspection, LiveRun, Report
from orders.listings import ReclaimFilter, reclaims_of
from orders.models import Gpu
from remote.access import listed_hosts
from remote.listings import HostFilter
from remote.models import Job

_FOUND_OF_EACH = 5


def _matching(found: FilterSet) -> QuerySet:
    return found.qs if found.is_valid() else found.queryset.none()


def _drafts() -> QuerySet[Inspection]:
    return Inspection.objects.filter(report=None).select_related("unit", "opened_by").order_by("-created_at")


def _reports() -> QuerySet[Report]:
    return Report.objects.select_related("unit", "superseded_by").defer("envelope").order_by("-created_at")


@require_safe
def units(request: HttpRequest) -> HttpResponse:
    page = page_of(request, _matching(UnitPageFilter(request.GET, fleet.units_in_full(actor_of(request)))))
    context = {"page": page, "states": UnitPageFilter.STATES, "results": RESULTS, "on_units": True}
    return render(request, "inspections/fleet/units.html", context)


def gpus(request: HttpRequest) -> HttpResponse:
    page = page_of(request, _matching(FleetGpuFilter(request.GET, fleet.gpus_for(actor_of(request)))), 25)
    totals = fleet.totals()
    tiles: list[tuple[object, str, int]] = [
        (label, f"state={state}", totals[state]) for state, label in Gpu.State.choices
    ]
    tiles += [
        (_("Failed"), "verdict=failed", totals["failed"]),
        (_("With remarks"), "flagged=true", totals["flagged"]),
        (_("Not inspected"), f"verdict={fleet.NOT_INSPECTED}", totals[fleet.NOT_INSPECTED]),
    ]
    context = {"page": page, "tiles": tiles, "states": Gpu.State.choices, "results": RESULTS}
    return render(request, "inspections/fleet/gpus.html", context | {"metrics": fleet.tabulate(page)})


def inspections(request: HttpRequest) -> HttpResponse:
    require_staff(actor_of(request))
    running = LiveRun.objects.filter(job__state__in=Job.ACTIVE)
    context = {
        "running": running.select_related("job", "server", "inspection__unit__offer"),
        "drafts": page_of(request, _matching(InspectionFilter(request.GET, _drafts())), 20, "drafts"),
        "page": page_of(request, _matching(StaffReportFilter(request.GET, _reports()))),
        "verdicts": VERDICT_CHOICES,
    }
    return render(request, "inspections/list.html", context)


@require_safe
def search(request: HttpRequest) -> HttpResponse:
    """The first few matches of each list."""
    actor = actor_of(request)
    all_units, hosts = fleet.units_in_full(actor), listed_hosts(actor).order_by("name", "pk")
    if not (typed := request.GET.get("q", "").strip()):
        return redirect("units")
    reclaims = reclaims_of(actor).reverse()
    query, retired = {"q": typed}, {"q": typed, "retired": "true"}
    lists: list[tuple[str, str, str, FilterSet]] = [
        (_("Units"), "units", "inspections/fleet/unit_rows.html", UnitPageFilter(query, all_units)),
        (_("GPUs"), "fleet-gpus", "inspections/fleet/gpu_rows.html", FleetGpuFilter(query, fleet.gpus_for(actor))),
        (_("Draft reports"), "inspections", "inspections/parts/draft_rows.html", InspectionFilter(query, _drafts())),
        (_("Reports"), "inspections", "inspections/parts/report_rows.html", StaffReportFilter(query, _reports())),
        (_("Hosts"), "hosts", "remote/host_rows.html", HostFilter(query, hosts)),
        (_("Reclaims"), "reclaims", "orders/reclaim_rows.html", ReclaimFilter(query | {"state": ""}, reclaims)),
        (_("Retired units"), "units", "inspections/fleet/unit_rows.html", UnitPageFilter(retired, all_units)),
        (_("Retired hosts"), "hosts", "remote/host_rows.html", HostFilter(retired, hosts)),
    ]
    found = [
        {
            "title": title,
            "rows": rows[:_FOUND_OF_EACH],
            "template": template,
            "rest": f"{reverse(route)}?{urlencode(asked.data)}" if rows[_FOUND_OF_EACH:] else "",
        }
        for title, route, template, asked in lists
        if (rows := list(_matching(asked)[: _FOUND_OF_EACH + 1]))
    ]
    return render(request, "inspections/fleet/search.html", {"found": found, "typed": typed})


def history(request: HttpRequest, uuid: str) -> HttpResponse:
    found = fleet.history_for(actor_of(request), uuid)
    simulated = any(row.simulated for row in found.history)
    context = {"gpu": found, "simulated": simulated, "metrics": fleet.tabulate(found.history)}
    return render(request, "inspections/fleet/history.html", context)
