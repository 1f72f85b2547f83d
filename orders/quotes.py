"""What a buyer was shown, so that nothing is bought at another price or on other terms."""

import hashlib
from dataclasses import dataclass
from decimal import Decimal

from common.errors import Refused
from orders import money
from orders.models import Offer, Order


@dataclass(frozen=True)
class Quote:
    of: Offer | Order  # an order's is for an extension
    days: int
    price: Decimal
    currency: str

    @property
    def amount(self) -> str:
        return money.amount(self.price, self.currency)

    @property
    def digest(self) -> str:
        stated = f"{self.of.pk} {self.of.terms} {self.days} {money.figure(self.price)} {self.currency}"
        return hashlib.sha256(stated.encode()).hexdigest()[:12]

    @property
    def news(self) -> str:
        now = f"{self.amount} for {self.days} days of {self.of.hardware}"
        return f"The offer changed after you read it. It is now {now}. Nothing was ordered."

    def require(self, price: Decimal | None, currency: str | None) -> None:
        if price not in (None, self.price) or (currency or self.currency).upper() != self.currency:
            raise Refused("price_changed", self.news)


def order_quote(offer: Offer, days: int) -> Quote:
    return Quote(offer, days, offer.price_for(days), offer.currency)


def extension_quote(order: Order, days: int) -> Quote:
    """Today's price, or the order's own daily rate when its offer now stands for other hardware."""
    offer = order.offer
    if offer.hardware == order.hardware:
        return Quote(order, days, offer.price_for(days), offer.currency)
    price = round(order.price * days / order.days, money.decimals_of(order.currency))
    return Quote(order, days, money.trimmed(price), order.currency)
