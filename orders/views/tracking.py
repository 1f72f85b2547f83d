"""An order's page. Each tab reads only what it shows."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts.models import Membership
from accounts.roles import WORKING_ROLES, actor_of, role_in, works_in
from common.pages import Milestone, page_of
from orders.access import acceptance_owner, order_for, switch_owner
from orders.actions.holds import over_hold_limit
from orders.actions.ssh_keys import authorized_keys
from orders.connection import connection_to
from orders.listings import order_history, orders_of, orders_to_track
from orders.models import Extension, Order
from orders.purchases import is_owed
from orders.queues import open_reclaims
from orders.turns import order_turns, running_rental_to_keep, why_no_hold
from orders.whose_turn import Reader

State, Payment = Order.Provisioning, Order.Payment


def _order(request: HttpRequest, reference: str, *related: str) -> Order:
    actor = actor_of(request)
    return order_for(actor, reference, orders_of(actor).select_related("team", *related))


@require_safe
def overview(request: HttpRequest, reference: str) -> HttpResponse:
    actor = actor_of(request)
    order, reader = order_for(actor, reference, orders_to_track(actor)), Reader(actor)
    works, by_provider = reader.works_on(order), actor.is_operations or actor.is_billing
    undelivered, deliveries = order.provisioning in Order.UNDELIVERED, order.current_deliveries()
    holding = order.provisioning == State.WAITING and order.allocations.filter(released_at=None).exists()
    turns = list(order_turns(order))
    shown: dict[str, Any] = {
        "order": order,
        "reader": reader,
        "undelivered": undelivered,
        "banners": [reader.banner(turn) for turn in turns],
        "milestones": _milestones(order),
        "deliveries": deliveries,
        "connection": connection_to(deliveries[0].host) if deliveries else None,
        "hold": _hold_words(order, holding),
        "hold_runs_out": holding and order.payment == Payment.UNPAID,
        "reclaims": open_reclaims().filter(delivery__order=order) if actor.is_staff and order.starts_at else [],
        "may_release_hold": holding and by_provider and is_owed(order),
        "may_extend": works and deliveries and not any(turn.kind == "extension" for turn in turns),
        "may_renew": works and order.starts_at and not hasattr(order, "renewal"),
        "may_cancel": undelivered and (by_provider or (works and order.payment != Payment.CONFIRMED)),
    }
    if order.time_left and order.starts_at and order.ends_at:
        shown["percent_left"] = round(100 * order.time_left / (order.ends_at - order.starts_at))
    return render(request, "orders/order/overview.html", shown)


def _milestones(order: Order) -> list[Milestone]:
    """Neither leads to the other, so each is marked by its own fact."""
    paid: dict[str, tuple[str, str]] = {
        Payment.SIGNALLED: ("warn", _("Not confirmed")),
        Payment.CONFIRMED: ("good", _("Confirmed")),
    }
    preparing = ("busy", _("Preparing")) if order.provisioning == State.PREPARING else ("idle", "")
    delivered = ("good", _("Delivered")) if order.starts_at else preparing
    return [
        Milestone(_("Payment"), *paid.get(order.payment, ("idle", "")), reverse("order-payment", args=[order.code])),
        Milestone(_("Delivery"), *delivered, reverse("order-access", args=[order.code])),
    ]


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
def acceptance(request: HttpRequest, reference: str) -> HttpResponse:
    order = _order(request, reference)
    role = role_in(actor_of(request), order.team_id)
    shown = {
        "order": order,
        "works": role in WORKING_ROLES,
        "may_assign": role == Membership.Role.ADMIN,
        "acceptance_owner": acceptance_owner(order),
        "switch_owner": switch_owner(order),
    }
    return render(request, "orders/order/acceptance.html", shown)


@require_safe
def payment(request: HttpRequest, reference: str) -> HttpResponse:
    order = _order(request, reference, "offer", "ordered_by", "continues", "renewal")
    works, extensions = works_in(actor_of(request), order.team_id), list(order.extensions.all())
    asked = any(extension.state == Extension.State.REQUESTED for extension in extensions)
    shown = {"order": order, "works": works, "extensions": extensions}
    return render(request, "orders/order/payment.html", shown | {"may_extend": works and order.time_left and not asked})


@require_safe
def access(request: HttpRequest, reference: str) -> HttpResponse:
    actor, order = actor_of(request), _order(request, reference)
    shown = {
        "order": order,
        "works": works_in(actor, order.team_id),
        "undelivered": order.provisioning in Order.UNDELIVERED,
        "connections": [(each.server, connection_to(each.host)) for each in order.current_deliveries()],
        "gpus": order.allocated_gpus(),
        "ssh_keys": list(order.ssh_keys.select_related("added_by")),
        "authorized_keys": authorized_keys(order) if actor.is_staff else "",
    }
    return render(request, "orders/order/access.html", shown)


@require_safe
def hardware(request: HttpRequest, reference: str) -> HttpResponse:
    return render(request, "orders/order/hardware.html", {"order": _order(request, reference)})


@require_safe
def history(request: HttpRequest, reference: str) -> HttpResponse:
    order = _order(request, reference)
    return render(
        request, "orders/order/history.html", {"order": order, "page": page_of(request, order_history(order))}
    )
