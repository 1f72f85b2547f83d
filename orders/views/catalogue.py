"""Offers, which anyone may read, and the staff's pages for offers, units and GPUs."""

from collections import Counter
from functools import partial
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.models import StaffRole
from accounts.roles import actor_of, require_staff, staff_actor
from common.pages import OptionalReasonForm, button_press, form_page, page_of
from orders import actions, forms
from orders.actions.retiring import require_retirable
from orders.forms.catalogue import RackGpuForm
from orders.gpu_models import KNOWN_MODELS
from orders.listings import OfferFilter, provider_history, units_of
from orders.models import BtcpayStore, Gpu, Offer, OrderingSettings, Server, Unit
from orders.purchases import samples_of
from orders.queues import open_reclaims
from orders.stock import stock_by_offer

_GPUS_SHOWN = 16


@login_not_required
@require_safe
def offers(request: HttpRequest) -> HttpResponse:
    rows = Offer.objects.visible_to(request.user).with_simulated().order_by("-listed", "-price_7_days", "name")
    search = OfferFilter(request.GET, rows)
    page = page_of(request, search.qs if search.is_valid() else [], 48)
    filtered = any(request.GET.get(name) for name in search.filters)
    shown = {"page": page, "search": search.form, "filtered": filtered, "stock": stock_by_offer()}
    return render(request, "orders/offers.html", shown)


@login_not_required
@require_safe
def offer(request: HttpRequest, offer_id: UUID) -> HttpResponse:
    offer = get_object_or_404(Offer.objects.visible_to(request.user).with_simulated(), pk=offer_id)
    shown: dict[str, object] = {"offer": offer, "stock": stock_by_offer()}
    if request.user.is_authenticated:
        actor = actor_of(request)
        if forms.teams_to_order_for(actor).exists():
            shown["form"] = forms.OrderForm(user=actor, offer=offer)
        if actor.is_staff:
            shown |= {
                "units": units_of(actor).filter(pk__in=offer.all_units()),
                "entries": provider_history(offer)[:10],
            }
    return render(request, "orders/offer.html", shown)


def add_offer(request: HttpRequest) -> HttpResponse:
    actor = staff_actor(request, StaffRole.OPERATIONS, StaffRole.BILLING)
    model = next((model for model in KNOWN_MODELS if model.name == request.GET.get("model")), None)
    known = {"name": model.name, "gpu_model": model.name, "gpu_count": 1} if model else {}
    stated = {name: getattr(model, name) for name in ("vendor", "memory_mib", "links", "ecc") if model}
    return form_page(
        request,
        forms.OfferForm,
        lambda data: actions.add_offer(actor=actor, **data),
        title=_("Add an offer"),
        intro=_("Inspections and runs are judged against what an offer states. What it leaves out is only recorded."),
        button=_("Add the offer"),
        back=reverse("offers"),
        template="orders/offer_form.html",
        context={"models": KNOWN_MODELS, "chosen": model},
        initial=known | stated,
    )


def change_offer(request: HttpRequest, offer_id: UUID) -> HttpResponse:
    actor = staff_actor(request, StaffRole.OPERATIONS, StaffRole.BILLING)
    offer = get_object_or_404(Offer, pk=offer_id)
    return form_page(
        request,
        forms.OfferForm,
        lambda data: actions.change_offer(actor=actor, offer=offer, **data),
        title=_("Edit %(name)s") % {"name": offer},
        intro=_("Orders already placed keep their terms and price."),
        button=_("Save"),
        back=offer.get_absolute_url(),
        template="orders/offer_form.html",
        instance=offer,
    )


def ordering_settings(request: HttpRequest) -> HttpResponse:
    actor, settings = actor_of(request), OrderingSettings.current()
    require_staff(actor)
    return form_page(
        request,
        forms.OrderingSettingsForm,
        lambda data: actions.change_ordering_settings(actor=actor, **data),
        title=_("Payment and holds"),
        intro=_("How customers pay you, and how long GPUs are kept for an unpaid order. Billing staff change these."),
        button=_("Save"),
        back=reverse("ordering-settings"),
        done=_("Saved."),
        template="orders/settings.html",
        context={
            "entries": provider_history(settings)[:10],
            "saved": OrderingSettings.current(),
            "samples": samples_of(settings.payment_instructions) if settings.payment_instructions else [],
            "store": BtcpayStore.objects.first(),
        },
        instance=settings,
    )


@require_safe
def unit(request: HttpRequest, unit_id: UUID) -> HttpResponse:
    """A large unit shows its servers, and of its GPUs only those of one server, or else those in quarantine."""
    unit = get_object_or_404(units_of(actor_of(request)), pk=unit_id)
    gpus: list[Any] = list(unit.gpus.all())
    servers = {server.pk: server for server in unit.servers.all()}
    states: dict[Server, Counter[str]] = {server: Counter() for server in servers.values()}
    for gpu in gpus:
        gpu.server = servers[gpu.server_id]
        states[gpu.server][gpu.state] += 1
    divided = len(servers) > 1
    chosen = next((server for server in states if divided and str(server) == request.GET.get("server")), None)
    only_faulty = divided and not chosen and len(gpus) > _GPUS_SHOWN
    shown = [gpu for gpu in gpus if (gpu.quarantined_at if only_faulty else chosen in (None, gpu.server))]
    orders = {allocation.order for gpu in gpus for allocation in gpu.live_allocations}
    context = {
        "unit": unit,
        "gpu_count": len(gpus),
        "gpus": page_of(request, shown, _GPUS_SHOWN, "gpus"),
        "servers": [(server, sorted(counts.items())) for server, counts in states.items()] if divided else [],
        "chosen": chosen,
        "only_faulty": only_faulty,
        "orders": sorted(orders, key=lambda order: order.created_at),
        "page": page_of(request, provider_history(unit), 15),
        "reclaims": list(open_reclaims().filter(delivery__unit=unit)),
    }
    return render(request, "orders/unit.html", context)


def add_unit(request: HttpRequest) -> HttpResponse:
    actor = staff_actor(request, StaffRole.OPERATIONS)
    return form_page(
        request,
        forms.NewUnitForm,
        lambda data: actions.add_unit(actor=actor, **data),
        title=_("Add a unit"),
        intro=_("A server, node or rack behind an offer."),
        button=_("Add the unit"),
        back=reverse("units"),
        initial={"offer": request.GET.get("offer")},
    )


def change_unit(request: HttpRequest, unit_id: UUID) -> HttpResponse:
    actor = staff_actor(request, StaffRole.OPERATIONS)
    unit = get_object_or_404(Unit, pk=unit_id)
    return form_page(
        request,
        forms.UnitForm,
        lambda data: actions.change_unit(actor=actor, unit=unit, **data),
        title=_("Edit %(name)s") % {"name": unit},
        button=_("Save"),
        back=unit.get_absolute_url(),
        instance=unit,
    )


def retire_unit(request: HttpRequest, unit_id: UUID) -> HttpResponse:
    actor = staff_actor(request, StaffRole.OPERATIONS)
    unit = get_object_or_404(Unit, pk=unit_id)
    return form_page(
        request,
        OptionalReasonForm,
        lambda data: actions.retire_unit(actor=actor, unit=unit, **data),
        title=_("Retire %(name)s") % {"name": unit},
        intro=_(
            "It leaves stock, lists and the inbox, and so do the inspection hosts that only it uses. "
            "Its history and reports stay, and you can bring it back."
        ),
        button=_("Retire the unit"),
        back=unit.get_absolute_url(),
        require=lambda: require_retirable(unit),
    )


@require_POST
def bring_back_unit(request: HttpRequest, unit_id: UUID) -> HttpResponse:
    actor = staff_actor(request, StaffRole.OPERATIONS)
    unit = get_object_or_404(Unit, pk=unit_id)
    return button_press(request, lambda: actions.bring_back_unit(actor=actor, unit=unit), back=unit.get_absolute_url())


def add_gpu(request: HttpRequest, unit_id: UUID) -> HttpResponse:
    actor = staff_actor(request, StaffRole.OPERATIONS)
    unit = get_object_or_404(Unit, pk=unit_id)
    return form_page(
        request,
        partial(RackGpuForm, unit=unit) if unit.servers.count() > 1 else forms.GpuForm,
        lambda data: actions.add_gpu(actor=actor, unit=unit, **data),
        title=_("Add a GPU to %(unit)s") % {"unit": unit},
        button=_("Add the GPU"),
        back=unit.get_absolute_url(),
        initial={"index": max(unit.gpus.values_list("index", flat=True), default=-1) + 1},
    )


def change_gpu(request: HttpRequest, gpu_id: UUID) -> HttpResponse:
    actor = staff_actor(request, StaffRole.OPERATIONS)
    gpu = get_object_or_404(Gpu, pk=gpu_id)
    return form_page(
        request,
        forms.GpuForm,
        lambda data: actions.change_gpu(actor=actor, gpu=gpu, **data),
        title=_("Edit %(gpu)s of %(unit)s") % {"gpu": gpu, "unit": gpu.unit},
        button=_("Save"),
        back=gpu.unit.get_absolute_url(),
        template="orders/gpu_form.html",
        context={"gpu": gpu},
        initial={"index": gpu.index, "uuid": gpu.uuid, "serial": gpu.serial},
    )


@require_POST
def remove_gpu(request: HttpRequest, gpu_id: UUID) -> HttpResponse:
    actor = staff_actor(request, StaffRole.OPERATIONS)
    gpu = get_object_or_404(Gpu, pk=gpu_id)
    back = gpu.unit.get_absolute_url()
    return button_press(request, lambda: actions.remove_gpu(actor=actor, gpu=gpu), back=back, done=_("GPU removed."))
