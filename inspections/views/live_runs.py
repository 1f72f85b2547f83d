"""Start live inspections and watch one."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.models import StaffRole
from accounts.roles import actor_of, staff_actor
from common.pages import NextAction, button_press, form_page
from common.text import listed
from inspections import forms
from inspections.access import live_run_for
from inspections.actions.live_runs import cancel_live, inspect_many
from inspections.actions.unattended import set_schedule
from inspections.depths import burn_time
from inspections.jobs import burn_samples, gpus_with_errors
from inspections.models import InspectionSchedule, LiveRun
from inspections.reports import circumstances
from orders.models import Delivery


def start(request: HttpRequest) -> HttpResponse:
    actor = staff_actor(request, StaffRole.OPERATIONS)

    last = LiveRun.objects.filter(burn_seconds__gt=0).values("python", "install").last()

    def act(data: dict[str, Any]) -> LiveRun | str:
        started, refused = inspect_many(actor=actor, **data)
        for _unit, refusal in refused:
            messages.warning(request, refusal.message)
        if len(started) > 1 and len(data["units"]) == 1:
            return started[0].inspection.get_absolute_url()
        return started[0] if len(started) == 1 else reverse("inspections")

    return form_page(
        request,
        forms.LiveForm,
        act,
        title=_("Inspect live"),
        intro=_(
            "Every GPU is read, tested under load and read again. The evidence goes into each "
            "unit's draft report and cannot be taken out again."
        ),
        button=_("Start"),
        back=reverse("inspections"),
        template="inspections/start.html",
        context={"rented": set(Delivery.objects.filter(ended_at=None).values_list("unit", flat=True))},
        initial={"units": request.GET.getlist("unit"), **(last or {})},
    )


def watch(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = live_run_for(actor_of(request), run_id)
    draft = run.inspection
    context = {
        "run": run,
        "job": run.job,
        "steps": circumstances.step_rows(run),
        "burn": burn_time(run.burn_seconds) if run.burn_seconds else "",
        "unfinished": "" if run.job.active else circumstances.unfinished(run),
        "erring": listed([str(index) for index in gpus_with_errors(run.job)]),
        "next": NextAction(
            text=_("The evidence is in the report") if draft.issued else _("Read the results in the draft report"),
            mine=not draft.issued and actor_of(request).is_operations,
            url=draft.get_absolute_url(),
            button=_("Open the draft"),
        ),
    }
    return render(request, "inspections/live.html", context)


def samples(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = live_run_for(actor_of(request), run_id)
    after = request.GET.get("after", "")
    found = burn_samples(run.job, int(after) if after.isdecimal() and len(after) < 10 else 0)
    rows = [
        {"number": number, "seconds": sample.seconds, "gflops": sample.gflops, "temperatures": sample.temperatures}
        for number, sample in found
    ]
    return JsonResponse({"samples": rows})


@require_POST
def cancel(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = live_run_for(actor_of(request), run_id)
    return button_press(request, lambda: cancel_live(actor=actor_of(request), run=run), back=run.get_absolute_url())


def schedule(request: HttpRequest) -> HttpResponse:
    actor, now = staff_actor(request, StaffRole.OPERATIONS), InspectionSchedule.current()
    return form_page(
        request,
        forms.ScheduleForm,
        lambda data: set_schedule(actor=actor, **data),
        title=_("Inspect idle units on a schedule"),
        intro=_(
            "A unit is due when all its GPUs are free and its report is this old. A pass is issued by itself, with "
            "the visual condition carried forward and marked so. Anything else waits for you, and a unit that "
            "fails goes into quarantine."
        ),
        button=_("Save"),
        back=reverse("inspections"),
        done=_("The schedule is saved."),
        initial={name: getattr(now, name) for name in forms.ScheduleForm.base_fields},
    )
