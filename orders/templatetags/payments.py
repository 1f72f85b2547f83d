"""Prices, and the panels about paying and setting up."""

from base64 import b64encode
from decimal import Decimal
from functools import lru_cache
from io import BytesIO
from typing import Any

import qrcode
from django import template

from orders import money
from orders.first_steps import all_done, first_steps
from orders.invoice_states import in_words
from orders.models import BtcpayStore, Invoice, Order, OrderingSettings
from orders.purchases import address_of, instructions_for, is_owed, sharing_transaction

register = template.Library()
register.filter("in_words", in_words)
register.simple_tag(sharing_transaction)


@register.filter
def short_price(price: Decimal) -> str:
    return money.figure(price, grouped=True).removesuffix(".00")


@register.filter
@lru_cache(maxsize=256)  # an order's page is drawn anew at each change
def qr_code(uri: str) -> str:
    qrcode.make(uri, box_size=1).save(picture := BytesIO())
    return f"data:image/png;base64,{b64encode(picture.getvalue()).decode()}"


@register.inclusion_tag("orders/payments.html", takes_context=True)
def payments(context: template.Context, order: Order) -> dict[str, Any]:
    """How to pay what is owed, then the invoices and refunds. For the order's page."""
    invoices, settings, btcpay = list(order.invoices.all()), OrderingSettings.current(), BtcpayStore.objects.exists()
    taken = {one.extension_id for one in invoices if one.needs_decision or one.state == Invoice.State.PROCESSING}
    owed: list[dict[str, Any]] = [
        {
            "bought": bought,
            "is_extension": bought is not order,
            "instructions": instructions_for(bought, settings),
            "pay": address_of(bought, "pay") if btcpay and bought.price else "",
            "signal": address_of(bought, "signal-payment"),
        }
        for bought in (order, *context["extensions"])
        if is_owed(bought) and (None if bought is order else bought.pk) not in taken
    ]
    return {
        **{name: context[name] for name in ("user", "works", "csrf_token")},
        "order": order,
        "owed": owed,
        "invoices": [invoice for invoice in invoices if invoice.state != Invoice.State.EXPIRED],
        "refunds": list(order.refunds.all()),
    }


@register.inclusion_tag("orders/first_steps.html")
def set_up_list(user: Any) -> dict[str, Any]:
    steps = first_steps(user) if user.is_staff else []
    left = not all_done(steps)
    return {"steps": [(step, bool({*step.roles} & {*user.staff_roles})) for step in steps if left]}
