"""Prices on pages."""

from decimal import Decimal

from django import template

from orders import money

register = template.Library()


@register.filter
def short_price(price: Decimal) -> str:
    return money.figure(price, grouped=True).removesuffix(".00")
