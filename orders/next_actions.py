"""Whose turn it is on an order. Payment and provisioning each have their own; acceptance lends the third."""

from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.models import User
from accounts.roles import works_in
from common.pages import NextAction
from orders.models import Order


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
            detail=_("Pay the provider as agreed, then say so here.") if mine else "",
        )
    return NextAction(
        text=_("Confirm that %(amount)s arrived") % amount,
        owner=_("the provider's billing staff"),
        mine=user.is_billing,
        detail=_("The customer says that it was paid.") if user.is_staff else "",
        url=reverse("order-confirm-payment", args=[order.code]) if user.is_billing else "",
        button=_("Confirm payment"),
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
