"""The column that holds an amount of money."""

from decimal import Decimal
from typing import Any

from django import forms
from django.db import models

from orders.money import figure, trimmed


class _PriceInput(forms.NumberInput):
    def format_value(self, value: Any) -> str | None:
        return figure(value) if isinstance(value, Decimal) else super().format_value(value)  # never 1E-8


class PriceField(models.DecimalField):
    """Has room for any currency's decimals, and reads back without the zeros that fill it."""

    def from_db_value(self, value: Decimal | None, *_: Any) -> Decimal | None:
        return None if value is None else trimmed(value)

    def formfield(self, **options: Any) -> Any:
        return super().formfield(**{"widget": _PriceInput, **options})
