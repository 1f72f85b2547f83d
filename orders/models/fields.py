"""The column that holds an amount of money."""

from decimal import Decimal
from typing import Any

from django.db import models

from orders.money import trimmed


class PriceField(models.DecimalField):
    """Has room for any currency's decimals, and reads back without the zeros that fill it."""

    def from_db_value(self, value: Decimal | None, *_: Any) -> Decimal | None:
        return None if value is None else trimmed(value)
