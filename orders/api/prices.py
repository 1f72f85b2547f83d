"""Prices in the API: `"120.00"`, and more decimals only where they are not zeros."""

from decimal import Decimal
from functools import cached_property
from typing import Any

from rest_framework import serializers

from orders import money
from orders.models import OrderingSettings, Purchase
from orders.models.fields import PriceField
from orders.purchases import instructions_for


class Price(serializers.DecimalField):
    def to_internal_value(self, data: Any) -> Decimal:
        return money.trimmed(super().to_internal_value(data))

    def to_representation(self, value: Any) -> str:
        return money.figure(Decimal(value))


class PricedSerializer(serializers.ModelSerializer):
    serializer_field_mapping = {**serializers.ModelSerializer.serializer_field_mapping, PriceField: Price}


class PurchaseSerializer(PricedSerializer):
    transaction = serializers.CharField(allow_blank=True, help_text="As the customer gave it, or empty.")
    payment_instructions = serializers.SerializerMethodField(help_text="With the amount and reference filled in.")
    payment_uris = serializers.SerializerMethodField(help_text="Those in the instructions, for a wallet or a QR code.")

    @cached_property
    def _settings(self) -> OrderingSettings:
        return OrderingSettings.current()

    def get_payment_instructions(self, bought: Purchase) -> str:
        return instructions_for(bought, self._settings).text

    def get_payment_uris(self, bought: Purchase) -> list[str]:
        return instructions_for(bought, self._settings).uris
