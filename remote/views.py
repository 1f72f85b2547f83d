"""Staff pages for hosts."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.models import HistoryEntry, StaffRole
from accounts.roles import actor_of, require_staff, staff_actor
from common.pages import OptionalReasonForm, ReasonForm, button_press, form_page, page_of
from remote import actions, keys
from remote.access import host_for, listed_hosts
from remote.forms import AcceptKeyForm, HostForm, NewHostForm
from remote.listings import JOBS, STATES, HostFilter
from remote.models import EnrolledMachine
from remote.tunnels.instructions import instructions_for


def hosts(request: HttpRequest) -> HttpResponse:
    require_staff(actor_of(request))
    listing = HostFilter(request.GET, listed_hosts(actor_of(request)))
    page = page_of(request, listing.qs.order_by("name", "pk"))
    context = {"title": _("Hosts"), "page": page, "states": STATES, "jobs": JOBS}
    return render(request, "remote/hosts.html", context | {"enrolled": EnrolledMachine.objects.count()})


def host(request: HttpRequest, pk: UUID) -> HttpResponse:
    shown = host_for(actor_of(request), pk)
    context = {
        "title": shown.name,
        "host": shown,
        "fingerprint": keys.fingerprint(shown.host_key),
        "jump_fingerprint": keys.fingerprint(shown.jump_host_key),
        "key_changed": bool(shown.offered_host_key or shown.offered_jump_host_key),
        "key_wanted": not shown.checked_at or shown.why_unreachable,
        "jobs": shown.jobs.order_by(F("ended_at").desc(nulls_first=True), "waiting", "created_at")[:10],
        "tunnel": instructions_for(shown.tunnel) if hasattr(shown, "tunnel") else None,
        "servers": shown.servers.select_related("unit")[:5],
        "rental": shown.deliveries.filter(ended_at=None).select_related("order__team").first(),
        "left": actions.forgettable_jobs(shown).count(),
        "entries": HistoryEntry.objects.filter(subject=shown.pk, team=None).select_related("actor")[:30],
    }
    return render(request, "remote/host.html", context)


def new_host(request: HttpRequest) -> HttpResponse:
    actor = staff_actor(request, StaffRole.OPERATIONS)
    return form_page(
        request,
        NewHostForm,
        lambda data: actions.add_host(actor=actor, **data),
        title=_("Add a host"),
        intro=_("The portal makes a key pair for this host. You install its public key next."),
        button=_("Add host"),
        back=reverse("hosts"),
    )


def edit_host(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor = actor_of(request)
    edited = host_for(actor, pk, change=True)
    return form_page(
        request,
        HostForm,
        lambda data: actions.edit_host(actor=actor, host=edited, **data),
        title=_("Edit %(host)s") % {"host": edited},
        intro=_("The address and login are fixed while the host is delivered or busy."),
        button=_("Save"),
        back=edited.get_absolute_url(),
        initial={field: getattr(edited, field) for field in actions.EDITABLE_FIELDS},
    )


def retire_host(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor = actor_of(request)
    old = host_for(actor, pk, change=True)
    return form_page(
        request,
        OptionalReasonForm,
        lambda data: actions.retire_host(actor=actor, host=old, **data),
        title=_("Retire %(host)s") % {"host": old},
        intro=_(
            "It leaves lists, choices and the inbox, and its history stays. "
            "The portal's key stays on the machine until you remove it there."
        ),
        button=_("Retire the host"),
        back=old.get_absolute_url(),
        require=lambda: actions.require_retirable(old),
    )


@require_POST
def bring_back_host(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor = actor_of(request)
    old = host_for(actor, pk, change=True)
    return button_press(request, lambda: actions.bring_back_host(actor=actor, host=old), back=old.get_absolute_url())


@require_POST
def check_connection(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor = actor_of(request)
    tested = host_for(actor, pk, change=True)

    def act() -> None:
        pinned = tested.host_key
        check = actions.check_connection(actor=actor, host=tested)
        if check.fingerprint and not pinned:
            text = _("The host key %(key)s is now trusted. Compare it with what the machine itself shows.")
            messages.warning(request, text % {"key": check.fingerprint})

    return button_press(request, act, back=tested.get_absolute_url())


def accept_host_key(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor = actor_of(request)
    changed = host_for(actor, pk, change=True)
    jump = bool(changed.offered_jump_host_key)
    context: dict[str, Any] = {
        "jump": jump,
        "old": keys.fingerprint(changed.jump_host_key if jump else changed.host_key),
        "new": keys.fingerprint(changed.offered_jump_host_key or changed.offered_host_key),
    }
    if not context["new"] and request.method != "POST":
        return redirect(changed)
    return form_page(
        request,
        AcceptKeyForm,
        lambda data: actions.accept_host_key(actor=actor, host=changed, **data),
        title=_("Accept a new key for %(host)s") % {"host": changed},
        intro=_("A reinstalled machine has a new key. So has one that poses as it. Your reason goes on the record."),
        button=_("Accept the new key"),
        back=changed.get_absolute_url(),
        done=_("The new key is now trusted."),
        template="remote/accept_key.html",
        context=context,
        initial={"fingerprint": context["new"]},
    )


@require_POST
def forget_jobs(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor = actor_of(request)
    used = host_for(actor, pk, change=True)
    return button_press(
        request,
        lambda: actions.forget_jobs(actor=actor, host=used),
        back=used.get_absolute_url(),
        done=_("Earlier jobs' logs and outputs are gone from the host."),
    )


def abandon_job(request: HttpRequest, pk: UUID, job_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    silent = host_for(actor, pk, change=True)
    job = get_object_or_404(silent.jobs, pk=job_id)
    return form_page(
        request,
        ReasonForm,
        lambda data: actions.abandon_job(actor=actor, job=job, **data),
        title=_("Give up on the job on %(host)s") % {"host": silent},
        intro=_(
            "The job ends as interrupted and the host is free for another. Its workload may still be running there, "
            "so check the machine first. The customer sees your reason."
        ),
        button=_("Give up on the job"),
        back=silent.get_absolute_url(),
        done=_("The job has ended as interrupted."),
    )
