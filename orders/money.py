"""Prices, each currency's decimals, and how an amount is written."""

from decimal import Decimal

CRYPTO_DECIMALS = {"BTC": 8, "USDC": 6, "USDT": 6}
MAX_DECIMALS = max(CRYPTO_DECIMALS.values())
MAX_DIGITS = 15  # SQLite keeps no more exactly


def decimals_of(currency: str) -> int:
    return CRYPTO_DECIMALS.get(currency, 2)


def is_currency(code: str) -> bool:
    return code in CRYPTO_DECIMALS or (len(code) == 3 and code.isascii() and code.isalpha())


def figure(price: Decimal, *, grouped: bool = False) -> str:
    """`120.00`, `0.0125`: two decimals, and more only where they are not zeros."""
    whole, _, fraction = f"{price:{',' * grouped}f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"


def trimmed(price: Decimal) -> Decimal:
    return Decimal(figure(price))


def amount(price: Decimal, currency: str) -> str:
    """`3,200.00 USD`."""
    return f"{figure(price, grouped=True)} {currency}"
