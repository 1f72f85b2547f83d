"""Scripts, rules and logins, for operations."""

from uuid import UUID

from django import forms
from django.forms.models import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.models import StaffRole
from accounts.roles import actor_of, require_staff
from common.pages import ReasonForm, button_press, form_page, page_of
from orders.access import order_for
from provisioning import access, scripts
from provisioning.actions import carrying_on, preparing
from provisioning.actions.scripts import save_script, set_rule
from provisioning.forms import RuleForm, ScriptForm
from provisioning.models import Rule
from provisioning.turns import failed_logins


def overview(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    context = {
        "scripts": access.newest_scripts(actor),
        "shipped": scripts.SHIPPED,
        "rules": Rule.objects.select_related("offer", "unit", "set_by").order_by("offer__name", "unit__name"),
        "page": page_of(request, access.logins_for(actor)),
    }
    return render(request, "provisioning/overview.html", context)


def script(request: HttpRequest, script_id: UUID | None = None) -> HttpResponse:
    """Any version opens as the start of the next."""
    actor, versions = actor_of(request), None
    require_staff(actor, StaffRole.OPERATIONS)
    if script_id:
        shown = access.script_for(actor, script_id)
        title, initial = str(shown), model_to_dict(shown)
        versions = access.scripts_for(actor).filter(name=shown.name).order_by("-version")[:20]
    else:
        name = request.GET.get("from", "")
        title, initial = _("New script"), {"name": name, **scripts.shipped(name)} if name in scripts.SHIPPED else {}
    return form_page(
        request,
        ScriptForm,
        lambda data: save_script(actor=actor, **data),
        title=title,
        intro=_("Each part runs on the unit's own host, and may run again after a crash. Tenants see none of it."),
        button=_("Save as a new version") if script_id else _("Save"),
        back=reverse("provisioning"),
        done=_("Saved. Rules run the newest version."),
        template="provisioning/script.html",
        context={"versions": versions},
        initial=initial,
    )


def rule(request: HttpRequest, **route: UUID) -> HttpResponse:
    actor = actor_of(request)
    subject = access.subject_for(actor, **route)
    initial = model_to_dict(present) if (present := getattr(subject, "provisioning_rule", None)) else {}
    initial["variables"] = "\n".join(f"{name}={value}" for name, value in initial.get("variables", {}).items())
    return form_page(
        request,
        RuleForm,
        lambda data: set_rule(actor=actor, subject=subject, **data),
        title=_("Provisioning of %s") % subject,
        intro=_(
            "The script makes a login, which is checked before it is delivered. At the rental's end it is revoked and "
            "wiped, and the GPUs are inspected. A unit's own script stands in for its offer's."
        ),
        button=_("Save"),
        back=subject.get_absolute_url(),
        done=_("Saved."),
        initial=initial,
    )


def prepare_by_script(request: HttpRequest, reference: str) -> HttpResponse:
    actor = actor_of(request)
    order = order_for(actor, reference)
    require_staff(actor, StaffRole.OPERATIONS)
    paid = "" if order.payment == order.Payment.CONFIRMED else _("Its payment is not confirmed.")
    return form_page(
        request,
        forms.Form,
        lambda data: preparing.prepare_by_script(actor=actor, order=order),
        title=_("Prepare %s by script") % order,
        intro=f"{_('Once the login passes its check, the order is delivered and its days start.')} {paid}",
        button=_("Prepare and deliver"),
        back=order.get_absolute_url(),
        require=lambda: preparing.require_preparable(order),
    )


def login(request: HttpRequest, login_id: UUID) -> HttpResponse:
    shown = access.login_for(actor_of(request), login_id)
    jobs = list(shown.jobs.all())
    chosen = [one for one in jobs if str(one.pk) == request.GET.get("job")]
    failed = [one for one in jobs if one.outcome == "failed"] if shown.failure and not shown.problem else []
    work = next(iter(chosen or failed or jobs[-1:]), None)
    holds_gpus = bool(shown.failure) and shown in failed_logins(shown.gpus.all()).values()
    context = {"login": shown, "jobs": jobs, "work": work, "holds_gpus": holds_gpus}
    return render(request, "provisioning/login.html", context)


@require_POST
def try_again(request: HttpRequest, login_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    shown = access.login_for(actor, login_id)
    return button_press(request, lambda: carrying_on.try_again(actor=actor, login=shown), back=shown.get_absolute_url())


def wipe_now(request: HttpRequest, login_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    shown = access.login_for(actor, login_id)
    return form_page(
        request,
        ReasonForm,
        lambda data: carrying_on.wipe_now(actor=actor, login=shown, **data),
        title=_("Wipe %s now") % shown,
        intro=_("The team was told that its data is kept for longer. A wipe cannot be undone."),
        button=_("Wipe now"),
        back=shown.get_absolute_url(),
    )


def take_over(request: HttpRequest, login_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    shown = access.login_for(actor, login_id)
    return form_page(
        request,
        ReasonForm,
        lambda data: carrying_on.take_over(actor=actor, login=shown, **data),
        title=_("Take over %s") % shown,
        intro=_("No more scripts run for it. You then revoke and wipe it yourself, and record that on its reclaim."),
        button=_("Take over"),
        back=shown.get_absolute_url(),
    )
