"""The customer's pages: ordering, the list, payment and owners."""

from typing import Any
from uuid import UUID

from django import forms as django_forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.models import StaffRole
from accounts.roles import actor_of, require_admin, require_member, require_staff
from common.errors import Forbidden
from common.pages import button_press, form_page, page_of
from orders import actions, forms
from orders.access import acceptance_owner, order_for, switch_owner
from orders.actions.provisioning import require_cancellable
from orders.listings import OrderFilter, orders_of
from orders.models import Offer


def place_order(request: HttpRequest, offer_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    offer = get_object_or_404(Offer.objects.visible_to(actor), pk=offer_id)
    if not forms.teams_to_order_for(actor).exists():
        raise Forbidden("not_a_member", _("Only a team's members and admins can order."))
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
    back = reverse("order-acceptance", args=[order.code])

    def assign(data: dict[str, Any]) -> None:
        actions.assign_owner(actor=actor, order=order, role=role, **data)

    return form_page(
        request,
        forms.OwnerForm,
        assign,
        title=title % {"reference": order},
        intro=intro,
        button=_("Assign"),
        back=back,
        order=order,
        role=role,
        initial={"user": acceptance_owner(order) if role == "acceptance" else switch_owner(order)},
    )


def cancel(request: HttpRequest, reference: str) -> HttpResponse:
    actor = actor_of(request)
    order = order_for(actor, reference)
    return form_page(
        request,
        forms.OptionalReasonForm,
        lambda data: actions.cancel_order(actor=actor, order=order, **data),
        title=_("Cancel %(reference)s") % {"reference": order},
        intro=_("This cannot be undone. If it was paid for, the provider's billing staff are asked for a refund."),
        button=_("Cancel the order"),
        require=lambda: require_cancellable(actor, order),
        back=order.get_absolute_url(),
    )
