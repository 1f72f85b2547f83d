"""An order and an extension are paid for in the same ways. This is what pages and the API read of either."""

from typing import TypedDict

from django.db.models import Min
from django.urls import reverse

from orders import money
from orders.instructions import Instructions, fill_in
from orders.models import Extension, Offer, Order, OrderingSettings, Purchase

_SAMPLE = "RP-0000-0000-0000"


class Naming(TypedDict):
    order: Order
    extension: Extension | None


def order_of(bought: Purchase) -> Order:
    return bought if isinstance(bought, Order) else bought.order


def naming(bought: Purchase) -> Naming:
    """As an invoice or a refund points at it."""
    return Naming(order=order_of(bought), extension=None if isinstance(bought, Order) else bought)


def described(bought: Purchase) -> str:
    if isinstance(bought, Order):
        return f"{bought.days} days of {bought.hardware}"
    return f"an extension of {bought.days} days"


def address_of(bought: Purchase, verb: str) -> str:
    if isinstance(bought, Order):
        return reverse(f"order-{verb}", args=[bought.code])
    return reverse(f"extension-{verb}", args=[bought.order.code, bought.pk])


def is_owed(bought: Purchase) -> bool:
    return bought.stands and bought.payment != Order.Payment.CONFIRMED


def instructions_for(bought: Purchase, settings: OrderingSettings) -> Instructions:
    reference = order_of(bought).code
    return fill_in(settings.payment_instructions, price=bought.price, currency=bought.currency, reference=reference)


def samples_of(instructions: str) -> list[tuple[str, Instructions]]:
    """As they read for the lowest price in each currency of the listed offers."""
    lowest = (
        Offer.objects.filter(listed=True).values_list("currency").annotate(Min("price_3_days")).order_by("currency")
    )
    return [
        (money.amount(price, currency), fill_in(instructions, price=price, currency=currency, reference=_SAMPLE))
        for currency, price in lowest
    ]


def sharing_transaction(bought: Purchase) -> list[str]:
    """What else the same transaction is said to have paid for. It crosses teams, so it is for staff only."""
    if not bought.transaction:
        return []
    others: list[Purchase] = []
    for rows in (Order.objects.all(), Extension.objects.select_related("order")):
        others += rows.filter(transaction__iexact=bought.transaction).exclude(pk=bought.pk)[:5]
    return [str(other) for other in others]
