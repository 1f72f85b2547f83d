"""Prices in the API: `"120.00"`, and more decimals only where they are not zeros."""

from decimal import Decimal
from typing import Any

from rest_framework import serializers

from orders import money
from orders.models.fields import PriceField


class Price(serializers.DecimalField):
    def to_internal_value(self, data: Any) -> Decimal:
        return money.trimmed(super().to_internal_value(data))

    def to_representation(self, value: Any) -> str:
        return money.figure(Decimal(value))


class PricedSerializer(serializers.ModelSerializer):
    serializer_field_mapping = {**serializers.ModelSerializer.serializer_field_mapping, PriceField: Price}
