"""Staff pages for enrolment, and the script that machines fetch."""

from importlib.resources import files
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.models import StaffRole
from accounts.roles import actor_of, staff_actor
from accounts.views.shown_once import shown_once
from common.pages import button_press, form_page
from remote.access import enrolled_machines_for, enrolments_for
from remote.enrolment import actions
from remote.forms import ConfirmMachinesForm, EnrolmentForm


@login_not_required
@require_safe
def script(request: HttpRequest) -> HttpResponse:
    source = files("remote.enrolment").joinpath("enrol.py").read_bytes()
    return HttpResponse(source, content_type="text/plain; charset=utf-8")


def enrol(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    unexpired = enrolments_for(actor).filter(expires_at__gt=timezone.now()).order_by("-created_at")

    def decide(data: dict[str, Any]) -> str:
        if "dismiss" not in request.POST:
            actions.confirm_machines(actor=actor, addresses=data["chosen"])
            return reverse("hosts")
        for machine in data["chosen"]:
            actions.dismiss_machine(actor=actor, machine=machine)
        return reverse("hosts-enrol")

    return form_page(
        request,
        ConfirmMachinesForm,
        decide,
        title=_("Enrol hosts"),
        intro=_("Paste one command on each machine. Each gets a key of its own, and waits here for you to confirm it."),
        button=_("Add as hosts"),
        back=reverse("hosts"),
        template="remote/enrol.html",
        context={"enrolments": [one for one in unexpired if one.state == "active"]},
        machines=list(enrolled_machines_for(actor)[: actions.MAX_WAITING]),
    )


def new(request: HttpRequest) -> HttpResponse:
    actor, back = staff_actor(request, StaffRole.OPERATIONS), reverse("hosts-enrol")
    commands: list[str] = []
    response = form_page(
        request,
        EnrolmentForm,
        lambda data: commands.append(actions.start_enrolment(actor=actor, **data)[1]),
        title=_("New enrolment command"),
        intro=_("Whoever has it can only ask for a machine to be added. You can revoke it at any time."),
        button=_("Make the command"),
        back=back,
    )
    intro = _("Paste it on each machine, as the login that the portal is to use.")
    return (
        shown_once(request, commands[0], title=_("Enrolment command"), intro=intro, back=back) if commands else response
    )


@require_POST
def revoke(request: HttpRequest, enrolment_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    enrolment = get_object_or_404(enrolments_for(actor), pk=enrolment_id)
    return button_press(
        request,
        lambda: actions.revoke_enrolment(actor=actor, enrolment=enrolment),
        back=reverse("hosts-enrol"),
        done=_("The command is revoked."),
    )
