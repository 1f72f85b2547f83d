"""The staff's pages for taking GPUs back and for keeping them out of service."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts.models import StaffRole, User
from accounts.roles import actor_of, staff_actor
from common.pages import form_page, page_of
from common.text import gpus_numbered
from orders import actions, forms
from orders.listings import ReclaimFilter, provider_history, reclaims_of
from orders.models import Delivery, Reclaim, Unit


@require_safe
def reclaims(request: HttpRequest) -> HttpResponse:
    query = {"state": "open"} | request.GET.dict()
    search = ReclaimFilter(query, reclaims_of(actor_of(request)))
    rows = search.qs if query["state"] == "open" else search.qs.reverse()
    page = page_of(request, rows if search.is_valid() else [])
    return render(request, "orders/reclaims.html", {"page": page, "search": search.form, "states": search.STATES})


@require_safe
def reclaim(request: HttpRequest, reclaim_id: UUID) -> HttpResponse:
    reclaim = get_object_or_404(reclaims_of(actor_of(request)), pk=reclaim_id)
    shown = {
        "reclaim": reclaim,
        "host": reclaim.delivery.host,
        "reclaimed": reclaim.gpus.all(),
        "inspected": any(one.result != "pending" or one.reason or one.gpu.quarantined_at for one in reclaim.gpus.all()),
        "gpus_named": gpus_numbered(one.gpu.index for one in reclaim.gpus.all()),
        "undecided": any(one.undecided for one in reclaim.gpus.all()),
        "job_folders": reclaim.delivery.host.jobs.left_on_host().filter(team=reclaim.order.team).count(),
        "shared": Delivery.objects.filter(unit=reclaim.unit, ended_at=None).exists(),
        "entries": provider_history(reclaim.unit).filter(link=reclaim.get_absolute_url())[:30],
    }
    return render(request, "orders/reclaim.html", shown)


def _operator_on(request: HttpRequest, reclaim_id: UUID) -> tuple[User, Reclaim]:
    actor = staff_actor(request, StaffRole.OPERATIONS)
    return actor, get_object_or_404(reclaims_of(actor), pk=reclaim_id)


def revoke_access(request: HttpRequest, reclaim_id: UUID) -> HttpResponse:
    actor, reclaim = _operator_on(request, reclaim_id)
    return form_page(
        request,
        forms.RevocationForm,
        lambda data: actions.record_revocation(actor=actor, reclaim=reclaim, **data),
        title=_("Access to %(host)s is revoked") % {"host": reclaim.delivery.host},
        intro=_(
            "Record this once the customer cannot reach these GPUs: their keys and passwords are gone and their "
            "sessions ended. Leave Rackproof's own key, so that it can remove its job folders."
        ),
        button=_("Record the revocation"),
        back=reclaim.get_absolute_url(),
    )


def record_wipe(request: HttpRequest, reclaim_id: UUID) -> HttpResponse:
    actor, reclaim = _operator_on(request, reclaim_id)
    return form_page(
        request,
        forms.WipeForm,
        lambda data: actions.record_wipe(actor=actor, reclaim=reclaim, **data),
        title=_("%(host)s is wiped") % {"host": reclaim.delivery.host},
        intro=_("Record this once the customer's data is gone. Rackproof then removes its own job folders there."),
        button=_("Record the wipe"),
        back=reclaim.get_absolute_url(),
    )


def clear_gpus(request: HttpRequest, reclaim_id: UUID) -> HttpResponse:
    actor, reclaim = _operator_on(request, reclaim_id)
    reclaimed = [one for one in reclaim.gpus.all() if one.undecided]
    return form_page(
        request,
        forms.GpuDecisionForm,
        lambda data: actions.clear_gpus(actor=actor, reclaim=reclaim, **data),
        title=_("Clear GPUs of %(unit)s without a full pass") % {"unit": reclaim.unit},
        intro=_("They can then be rented again. The report stays as it is, and the record shows your decision."),
        button=_("Clear the GPUs"),
        back=reclaim.get_absolute_url(),
        template="orders/clear_form.html",
        context={"reclaimed": reclaimed},
        gpus=reclaim.unit.gpus.filter(pk__in=[one.gpu_id for one in reclaimed]),
    )


def _unit_to_operate(request: HttpRequest, unit_id: UUID) -> tuple[User, Unit]:
    actor = staff_actor(request, StaffRole.OPERATIONS)
    return actor, get_object_or_404(Unit, pk=unit_id)


def quarantine(request: HttpRequest, unit_id: UUID) -> HttpResponse:
    actor, unit = _unit_to_operate(request, unit_id)
    of_server = {"server__name": request.GET["server"].replace("\0", "")} if request.GET.get("server") else {}
    return form_page(
        request,
        forms.GpuDecisionForm,
        lambda data: actions.quarantine(actor=actor, unit=unit, **data),
        title=_("Quarantine GPUs of %(unit)s") % {"unit": unit},
        intro=_("They leave the stock and cannot be delivered. A customer keeps one until you replace their host."),
        button=_("Quarantine"),
        back=unit.get_absolute_url(),
        gpus=unit.gpus.filter(quarantined_at=None, **of_server),
        only=request.GET.get("gpu"),
    )


def release(request: HttpRequest, unit_id: UUID) -> HttpResponse:
    actor, unit = _unit_to_operate(request, unit_id)
    return form_page(
        request,
        forms.GpuDecisionForm,
        lambda data: actions.release_from_quarantine(actor=actor, unit=unit, **data),
        title=_("Release GPUs of %(unit)s") % {"unit": unit},
        intro=_("They go back into stock, except that one which is being reclaimed still needs its fresh inspection."),
        button=_("Release"),
        back=unit.get_absolute_url(),
        gpus=unit.gpus.exclude(quarantined_at=None),
        only=request.GET.get("gpu"),
    )
