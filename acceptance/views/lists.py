"""The whole lists, of which an order's and an environment's pages show the latest."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django_filters import FilterSet

from acceptance import listings
from acceptance.access import environment_for
from acceptance.status.overview import runs_with_state, version_rows
from acceptance.views.environments import rights
from accounts.roles import actor_of, works_in
from common.pages import page_of
from orders.access import order_for
from orders.listings import orders_of

PAGE_SIZE = 50


def _listed(request: HttpRequest, listing: FilterSet) -> dict[str, Any]:
    page = page_of(request, listing.qs.order_by("-created_at"), PAGE_SIZE)
    return {"page": page, "filters": listing.form}


def versions(request: HttpRequest, reference: str, name: str) -> HttpResponse:
    environment = environment_for(actor_of(request), reference, name)
    context = _listed(request, listings.VersionFilter(request.GET, environment.versions.only("environment")))
    shown = environment.versions.filter(pk__in=[version.pk for version in context["page"]])
    rows = version_rows([environment], PAGE_SIZE, shown)[environment.pk]
    context |= {"title": _("Versions"), "rows": rows, "part": "versions"}
    return render(request, "acceptance/list.html", context | rights(request, environment))


def runs(request: HttpRequest, reference: str, name: str) -> HttpResponse:
    environment = environment_for(actor_of(request), reference, name)
    context = _listed(request, listings.RunFilter(request.GET, runs_with_state(environment.runs.all())))
    context |= {"title": _("Runs"), "runs": context["page"], "part": "runs"}
    return render(request, "acceptance/list.html", context | rights(request, environment))


def switches(request: HttpRequest, reference: str, name: str) -> HttpResponse:
    environment = environment_for(actor_of(request), reference, name)
    rows = environment.switches.select_related("run__version", "decided_by")
    context = _listed(request, listings.SwitchFilter(request.GET, rows))
    context |= {"title": _("Adoptions and rollbacks"), "switches": context["page"], "part": "switches"}
    return render(request, "acceptance/list.html", context | rights(request, environment))


def questions(request: HttpRequest, reference: str) -> HttpResponse:
    actor = actor_of(request)
    order = order_for(actor, reference, orders_of(actor))
    rows = order.questions.select_related("asked_by", "answer__answered_by")
    context = _listed(request, listings.QuestionFilter(request.GET, rows))
    context |= {"order": order, "works": works_in(actor, order.team_id)}
    return render(request, "acceptance/questions.html", context)
