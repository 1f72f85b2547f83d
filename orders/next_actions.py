"""Whose turn it is on an order. Payment and provisioning each have their own; acceptance lends the third."""

from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.models import User
from accounts.roles import works_in
from common.pages import NextAction
from orders.actions.holds import over_hold_limit
from orders.models import Extension, Order


def payment_next(user: User, order: Order) -> NextAction | None:
    if order.payment == Order.Payment.CONFIRMED or order.provisioning == Order.Provisioning.CANCELLED:
        return None
    amount = {"amount": f"{order.price:,} {order.currency}", "reference": order.code}
    if order.payment == Order.Payment.UNPAID:
        mine = works_in(user, order.tenant_id)
        return NextAction(
            text=_("Pay %(amount)s, quoting %(reference)s") % amount,
            owner=order.tenant.name,
            mine=mine,
            detail=_("Pay the provider, then say so here.") if mine else "",
        )
    return NextAction(
        text=_("Confirm that %(amount)s arrived") % amount,
        owner=_("the provider's billing staff"),
        mine=user.is_billing,
        detail=_("The customer says that it was paid.") if user.is_staff else "",
        url=reverse("order-confirm-payment", args=[order.code]) if user.is_billing else "",
        button=_("Confirm payment"),
    )


def hold_words(order: Order, holding: bool) -> str:
    """Whether GPUs are kept for a waiting order, and if not, why."""
    if order.provisioning != Order.Provisioning.WAITING:
        return ""
    if holding:
        return _("GPUs are held for it.")
    if order.continues and order.continues.provisioning == Order.Provisioning.DELIVERED:
        return _("No GPUs are held while the earlier rental runs.")
    if order.hold_ending == Order.HoldEnding.EXPIRED and order.payment == Order.Payment.UNPAID:
        return _("The hold expired unpaid. Paying holds GPUs again, if some are free.")
    if order.hold_ending == Order.HoldEnding.RELEASED and order.payment != Order.Payment.CONFIRMED:
        return _("The provider released the hold. A confirmed payment holds GPUs again.")
    if over_hold_limit(order):
        return _("No GPUs are held until a payment is confirmed: the limit on unconfirmed holds is reached.")
    if order.payment == Order.Payment.UNPAID:
        return _("No GPUs are held. Paying puts the order in line for the next that are free.")
    return _("No GPUs are held yet. The order is in line for the next that are free.")


def extension_next(user: User, extension: Extension) -> NextAction:
    return NextAction(
        text=_("Grant %(days)d more days") % {"days": extension.days},
        owner=_("the provider's operations staff"),
        mine=user.is_operations,
        detail=_("Until then the rental ends as planned."),
        url=reverse("extension-grant", args=[extension.order.code, extension.pk]) if user.is_operations else "",
        button=_("Grant the extension"),
    )


def provisioning_next(user: User, order: Order) -> NextAction | None:
    if order.provisioning == Order.Provisioning.CANCELLED:
        return NextAction(text=_("This order was cancelled"), detail=_("Nothing more will happen on it."))
    if order.provisioning not in (Order.Provisioning.WAITING, Order.Provisioning.PREPARING):
        return None
    return NextAction(
        text=_("Deliver a host with %(hardware)s") % {"hardware": order.hardware},
        owner=_("the provider's operations staff"),
        mine=user.is_operations,
        detail=_("The %(days)d days start at delivery.") % {"days": order.days},
        url=reverse("order-deliver", args=[order.code]) if user.is_operations else "",
        button=_("Deliver"),
    )
