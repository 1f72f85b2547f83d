"""The customer's pages: ordering, the list, the tracking page, payment and owners."""

from typing import Any
from uuid import UUID

from django import forms as django_forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.models import Membership, StaffRole
from accounts.roles import WORKING_ROLES, actor_of, require_admin, require_member, require_staff, role_in
from common.pages import button_press, form_page, page_of
from orders import actions, forms
from orders.access import acceptance_owner, order_for, switch_owner
from orders.actions.holds import over_hold_limit
from orders.actions.ssh_keys import authorized_keys
from orders.connection import connection_to
from orders.listings import OrderFilter, order_history, orders_of
from orders.models import Extension, Offer, Order
from orders.queues import open_reclaims
from orders.turns import order_turns, running_rental_to_keep, why_no_hold
from orders.whose_turn import Reader

LATEST_ENTRIES = 40


def place_order(request: HttpRequest, offer_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    offer = get_object_or_404(Offer.objects.visible_to(actor), pk=offer_id)
    return form_page(
        request,
        forms.OrderForm,
        lambda data: actions.place_order(actor=actor, offer=offer, **data),
        title=_("Order %(offer)s") % {"offer": offer},
        button=_("Place the order"),
        back=offer.get_absolute_url(),
        done=_("Your order is placed. Quote its reference when you pay or ask about it."),
        user=actor,
        offer=offer,
    )


def renew(request: HttpRequest, reference: str) -> HttpResponse:
    actor = actor_of(request)
    order = order_for(actor, reference)
    require_member(actor, order.team_id)
    return form_page(
        request,
        forms.RenewalForm,
        lambda data: actions.place_order(actor=actor, team=order.team, continues=order, **data),
        title=_("Renew %(reference)s") % {"reference": order},
        intro=_(
            "A renewal is a new order, with its own payment, delivery and acceptance. "
            "For the same offer it keeps your owners, and your GPUs, host and data unless those are already wiped."
        ),
        button=_("Place the renewal"),
        back=order.get_absolute_url(),
        initial={"offer": order.offer_id, "days": order.days, "preset": order.preset},
    )


@require_safe
def orders(request: HttpRequest) -> HttpResponse:
    search = OrderFilter(request.GET, orders_of(actor_of(request)))
    page = page_of(request, search.qs if search.is_valid() else [], 25)
    filtered = any(request.GET.get(name) for name in search.filters)
    return render(request, "orders/orders.html", {"page": page, "search": search.form, "filtered": filtered})


@require_safe
def order(request: HttpRequest, reference: str) -> HttpResponse:
    actor = actor_of(request)
    rows = orders_of(actor).select_related("offer", "ordered_by", "continues", "renewal")
    order = rows.get(pk=order_for(actor, reference).pk)
    role, reader = role_in(actor, order.team_id), Reader(actor)
    works = role in WORKING_ROLES
    undelivered = order.provisioning in Order.UNDELIVERED
    by_provider = actor.is_operations or actor.is_billing
    deliveries = order.current_deliveries()
    delivery = next(iter(deliveries), None)
    entries = list(order_history(order)[: LATEST_ENTRIES + 1])
    gpus, extensions = order.allocated_gpus(), list(order.extensions.all())
    asked = next((row for row in extensions if row.state == Extension.State.REQUESTED), None)
    unsettled = order.payment != Order.Payment.CONFIRMED and order.provisioning != Order.Provisioning.CANCELLED
    holding = bool(gpus) and order.provisioning == Order.Provisioning.WAITING
    shown: dict[str, Any] = {
        "order": order,
        "undelivered": undelivered,
        "connections": [(each.server, connection_to(each.host)) for each in deliveries],
        "gpus": gpus,
        "works": works,
        "hold": _hold_words(order, holding),
        "hold_runs_out": holding and order.payment == Order.Payment.UNPAID,
        "may_release_hold": holding and by_provider and unsettled,
        "extensions": extensions,
        "may_extend": works and delivery and not asked,
        "unsettled": unsettled,
        "ssh_keys": list(order.ssh_keys.select_related("added_by")),
        "authorized_keys": authorized_keys(order) if actor.is_staff else "",
        "reclaims": open_reclaims().filter(delivery__order=order) if actor.is_staff else [],
        "acceptance_owner": acceptance_owner(order),
        "switch_owner": switch_owner(order),
        "turns": [(turn, reader.banner(turn)) for turn in sorted(order_turns(order), key=reader.may, reverse=True)],
        "entries": entries[:LATEST_ENTRIES],
        "more_entries": len(entries) > LATEST_ENTRIES,
        "may_assign": role == Membership.Role.ADMIN,
        "may_renew": works and order.starts_at and not hasattr(order, "renewal"),
        "may_cancel": undelivered and (by_provider or (works and order.payment != Order.Payment.CONFIRMED)),
    }
    if order.time_left and order.starts_at and order.ends_at:
        shown["percent_left"] = round(100 * order.time_left / (order.ends_at - order.starts_at))
    return render(request, "orders/order.html", shown)


def _hold_words(order: Order, holding: bool) -> str:
    """Whether GPUs are kept for a waiting order, and if not, why."""
    if order.provisioning != Order.Provisioning.WAITING:
        return ""
    if holding:
        return _("GPUs are held for it.")
    if earlier := running_rental_to_keep(order):
        return _("It keeps the GPUs and the host of %s, once that rental ends.") % earlier
    if order.continues and order.continues.provisioning == Order.Provisioning.DELIVERED:
        return _("No GPUs are held while the earlier rental runs.")
    if lost := why_no_hold(order):
        return lost
    if over_hold_limit(order):
        return _("No GPUs are held until a payment is confirmed: the limit on unconfirmed holds is reached.")
    if order.payment == Order.Payment.UNPAID:
        return _("No GPUs are held. Paying puts the order in line for the next that are free.")
    return _("No GPUs are held yet. The order is in line for the next that are free.")


@require_safe
def history(request: HttpRequest, reference: str) -> HttpResponse:
    order = order_for(actor_of(request), reference)
    page = page_of(request, order_history(order))
    return render(request, "orders/history.html", {"order": order, "page": page})


@require_POST
def signal_payment(request: HttpRequest, reference: str) -> HttpResponse:
    actor = actor_of(request)
    order = order_for(actor, reference)
    return button_press(
        request,
        lambda: actions.signal_payment(actor=actor, order=order, transaction=request.POST.get("transaction", "")),
        back=order.get_absolute_url(),
        done=_("Thank you. The provider confirms the payment once it has arrived."),
    )


def confirm_payment(request: HttpRequest, reference: str) -> HttpResponse:
    actor = actor_of(request)
    order = order_for(actor, reference)
    require_staff(actor, StaffRole.BILLING)
    facts = {"amount": order.amount, "team": order.team, "reference": order}
    return form_page(
        request,
        django_forms.Form,
        lambda data: actions.confirm_payment(actor=actor, order=order),
        title=_("Confirm the payment for %(reference)s") % facts,
        intro=_("Confirm only once %(amount)s from %(team)s has arrived. This delivers nothing and cannot be undone.")
        % facts,
        button=_("Confirm payment"),
        template="orders/confirm_payment.html",
        context={"bought": order},
        back=order.get_absolute_url(),
    )


def assign_owner(request: HttpRequest, reference: str, role: str) -> HttpResponse:
    actor = actor_of(request)
    order = order_for(actor, reference)
    require_admin(actor, order.team_id)
    if role == "acceptance":
        title, intro = _("Acceptance owner of %(reference)s"), _("Accepts or rejects runs, and owns their criteria.")
    else:
        title, intro = _("Switch owner of %(reference)s"), _("Adopts or declines accepted runs, and rolls back.")
    return form_page(
        request,
        forms.OwnerForm,
        lambda data: actions.assign_owner(actor=actor, order=order, role=role, **data),
        title=title % {"reference": order},
        intro=intro,
        button=_("Assign"),
        back=order.get_absolute_url(),
        order=order,
        role=role,
        initial={"user": acceptance_owner(order) if role == "acceptance" else switch_owner(order)},
    )


def cancel(request: HttpRequest, reference: str) -> HttpResponse:
    actor = actor_of(request)
    order = order_for(actor, reference)
    if not (actor.is_operations or actor.is_billing):
        require_member(actor, order.team_id)
    return form_page(
        request,
        forms.OptionalReasonForm,
        lambda data: actions.cancel_order(actor=actor, order=order, **data),
        title=_("Cancel %(reference)s") % {"reference": order},
        intro=_("This cannot be undone. If it was paid for, the provider's billing staff are asked for a refund."),
        button=_("Cancel the order"),
        back=order.get_absolute_url(),
    )
