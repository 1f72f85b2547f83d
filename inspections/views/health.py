"""A rental's health checks, for its team and for staff."""

from itertools import groupby
from operator import itemgetter
from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.roles import actor_of, require_member, works_in
from common.pages import button_press, form_page
from inspections import forms, live, local
from inspections.access import health_check_for
from inspections.actions import health
from inspections.health.comparing import speeds_beside
from inspections.health.job import gathered_by
from inspections.layout.display import display
from inspections.layout.unsigned import content_of
from inspections.models import HealthCheck
from inspections.reports import pinned_report
from orders.access import order_for


def start(request: HttpRequest, reference: str) -> HttpResponse:
    actor = actor_of(request)
    order = order_for(actor, reference)
    require_member(actor, order.team_id)
    last = HealthCheck.objects.filter(delivery__order=order, burn_seconds__gt=0).order_by("created_at")
    return form_page(
        request,
        forms.GpuTestForm,
        lambda data: health.check_health(actor=actor, order=order, **data),
        title=_("Test the GPUs"),
        intro=_(
            "The provider's own tests run on your rental, and their speeds are shown beside the inspection report's. "
            "A GPU that is in use is not put under load. It takes about two minutes more than the burn."
        ),
        button=_("Start"),
        back=order.get_absolute_url(),
        initial=last.values("python").last(),
        require=lambda: health.deliveries_to_check(order),
    )


def show(request: HttpRequest, check_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    check = health_check_for(actor, check_id)
    faults, pinned = list(check.faults.all()), pinned_report(check.delivery)
    may_act = actor.is_operations or works_in(actor, check.order.team_id)
    context: dict[str, object] = {
        "check": check,
        "job": check.job,
        "step": live.LABELS.get(check.job.step),
        "pinned": pinned,
        "faults": faults,
        "may_act": may_act,
        "to_note": may_act and any(not getattr(fault, health.side_of(actor)) for fault in faults),
    }
    if check.result:
        content = content_of(check.result)
        by_speed = groupby(speeds_beside(check.result, pinned), itemgetter("key"))
        speeds = [min(rows, key=lambda row: (row["change"] or 0, row["value"])) for _key, rows in by_speed]
        context |= {"report": content, "shown": display(content), "speeds": speeds}
    return render(request, "inspections/health_check.html", context)


def evidence_file(check: HealthCheck) -> HttpResponse:
    """As `rackproof inspect` saves it, so that `--from` and a draft's import read it."""
    saved = (check.result or {}) | local.as_saved(gathered_by(check.job))
    name = f"{check.order.code}-gpus-{check.created_at:%Y%m%d-%H%M}.json"
    disposition = {"Content-Disposition": f'attachment; filename="{name}"'}
    return JsonResponse(saved, json_dumps_params={"indent": 1}, headers=disposition)


def evidence(request: HttpRequest, check_id: UUID) -> HttpResponse:
    return evidence_file(health_check_for(actor_of(request), check_id))


@require_POST
def cancel(request: HttpRequest, check_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    check = health_check_for(actor, check_id)
    return button_press(request, lambda: health.cancel_check(actor=actor, check=check), back=check.get_absolute_url())


@require_POST
def note(request: HttpRequest, check_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    check = health_check_for(actor, check_id)
    return button_press(request, lambda: health.note_faults(actor=actor, check=check), back=check.get_absolute_url())
