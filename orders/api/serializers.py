"""What the calls on offers, units and orders take and give."""

from datetime import datetime
from functools import cached_property
from typing import Any

from rest_framework import serializers

from accounts.api.serializers import PersonSerializer
from accounts.models import User
from common.api import NoMisspeltKeys
from orders.access import OWN_ACCEPTANCE, OWN_SWITCH
from orders.actions.catalogue import MAX_GPUS
from orders.actions.paying import MAX_TRANSACTION
from orders.actions.units import MAX_SERVERS
from orders.api.prices import Price, PricedSerializer, PurchaseSerializer
from orders.api.turns import TurnsField
from orders.connection import connection_to
from orders.forms import OFFER_FIELDS, UNIT_FIELDS
from orders.listings import gpu_states
from orders.models import DURATIONS, Delivery, Gpu, Offer, Order, Server, Unit
from orders.stock import Stock, stock_by_offer
from orders.terms import Terms
from orders.turns import order_turns
from remote.models import Host


def _row_by_id(rows: Any, **options: Any) -> serializers.PrimaryKeyRelatedField:
    return serializers.PrimaryKeyRelatedField(queryset=rows, pk_field=serializers.UUIDField(), **options)


class OfferSerializer(PricedSerializer):
    in_stock = serializers.SerializerMethodField()
    stock = serializers.SerializerMethodField(help_text="How many more orders would get GPUs now.")
    stock_not_inspected = serializers.SerializerMethodField(help_text="How many of those units have no report.")
    stock_failed = serializers.SerializerMethodField(help_text="How many failed their current report.")
    simulated = serializers.BooleanField(read_only=True, help_text="Some unit behind it is simulated.")

    class Meta:
        model = Offer
        fields = [
            "id",
            *OFFER_FIELDS,
            "in_stock",
            "stock",
            "stock_not_inspected",
            "stock_failed",
            "simulated",
            "created_at",
        ]

    @cached_property
    def _stock(self) -> Stock:
        return stock_by_offer()

    def get_stock(self, offer: Offer) -> int:
        return self._stock[offer.pk]

    def get_stock_not_inspected(self, offer: Offer) -> int:
        return self._stock.judged(offer, "")

    def get_stock_failed(self, offer: Offer) -> int:
        return self._stock.judged(offer, "failed")

    def get_in_stock(self, offer: Offer) -> bool:
        return offer.pk in self._stock


class GpuModelSerializer(serializers.Serializer):
    name = serializers.CharField()
    vendor = serializers.CharField()
    memory_mib = serializers.IntegerField()
    links = serializers.IntegerField()
    ecc = serializers.BooleanField()


class GpuModelListSerializer(serializers.Serializer):
    results = GpuModelSerializer(many=True)
    next = serializers.CharField(allow_null=True)


class GpuSerializer(serializers.Serializer):
    id = serializers.UUIDField(read_only=True)
    index = serializers.IntegerField(min_value=0, max_value=999)
    uuid = serializers.CharField(max_length=80, required=False, allow_blank=True)
    serial = serializers.CharField(max_length=80, required=False, allow_blank=True)
    server = _row_by_id(Server.objects.all(), required=False, help_text="Needed in a unit of several servers.")


class UnitGpuSerializer(GpuSerializer):
    number = serializers.IntegerField(read_only=True, help_text="In its server. `index` counts through the unit.")
    order = serializers.SerializerMethodField(help_text="The reference of the order that has it.")
    state = serializers.CharField(
        help_text="`available`, `reserved`, `rented`, `reclaiming`, `quarantined` or `retired`."
    )
    quarantine_reason = serializers.CharField()

    def get_order(self, gpu: Any) -> str | None:
        return gpu.live_allocations[0].order.code if gpu.live_allocations else None


class SerialLabelSerializer(serializers.Serializer):
    part = serializers.CharField(max_length=100)
    serial = serializers.CharField(max_length=100, allow_blank=True, help_text="Empty when the label is missing.")


class ServerSerializer(serializers.Serializer):
    id = serializers.UUIDField(read_only=True)
    name = serializers.CharField(max_length=100, help_text="A lone server has its unit's.")
    host = _row_by_id(Host.objects.all(), required=False, allow_null=True)
    serial = serializers.CharField(max_length=100, required=False, allow_blank=True)
    labels = serializers.ListField(child=SerialLabelSerializer(), required=False, max_length=20)
    gpus = UnitGpuSerializer(many=True, read_only=True)

    def to_representation(self, server: Server) -> dict[str, Any]:
        return {**super().to_representation(server), "name": str(server)}


class UnitSerializer(serializers.ModelSerializer):
    name = serializers.CharField(max_length=100)
    offer = _row_by_id(Offer.objects.all())
    host = _row_by_id(Host.objects.all(), required=False, allow_null=True, help_text="Of its first server.")
    smaller_offers = _row_by_id(Offer.objects.all(), many=True, required=False)
    gpus = UnitGpuSerializer(many=True, read_only=True)
    gpu_states = serializers.SerializerMethodField(help_text="How many of its GPUs are in each state.")
    report_verdict = serializers.SerializerMethodField(help_text="Of its current report. Null if it has none.")
    simulated = serializers.BooleanField(read_only=True, source="has_simulated_host")

    class Meta:
        model = Unit
        fields = ["id", *UNIT_FIELDS, "gpus", "gpu_states", "report_verdict", "simulated", "retired_at", "created_at"]

    def get_gpu_states(self, unit: Unit) -> dict[str, int]:
        return gpu_states(unit)

    def get_report_verdict(self, unit: Unit) -> str | None:
        return unit.report_verdict or None


class NewGpuSerializer(GpuSerializer):
    server = None  # type: ignore[assignment]
    index = serializers.IntegerField(min_value=0, max_value=999, required=False)


class NewServerSerializer(ServerSerializer):
    gpus = serializers.ListField(  # type: ignore[assignment]
        child=NewGpuSerializer(), required=False, max_length=MAX_GPUS, help_text="Each `index` is within the server."
    )
    gpu_count = serializers.IntegerField(min_value=1, max_value=MAX_GPUS, required=False, help_text="Or how many.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return {"gpus": count, **attrs} if (count := attrs.pop("gpu_count", None)) else attrs


class NewUnitSerializer(UnitSerializer):
    servers = serializers.ListField(child=NewServerSerializer(), required=False, max_length=MAX_SERVERS)
    gpus = serializers.ListField(  # type: ignore[assignment]
        child=NewGpuSerializer(), required=False, max_length=MAX_GPUS, help_text="Unless given, the offer's count."
    )

    class Meta(UnitSerializer.Meta):
        fields = [*UnitSerializer.Meta.fields, "servers"]


class ConnectionSerializer(serializers.Serializer):
    address = serializers.CharField()
    port = serializers.IntegerField()
    login = serializers.CharField()
    host_key_fingerprint = serializers.CharField()
    command = serializers.CharField()


class DeliverySerializer(serializers.ModelSerializer):
    order = serializers.CharField(source="order.code")
    unit_name = serializers.CharField(source="unit.name")
    server = serializers.UUIDField(source="server_id", allow_null=True, help_text="Null unless the order has several.")
    gpus = GpuSerializer(many=True)
    simulated = serializers.BooleanField(source="host.simulated")

    class Meta:
        model = Delivery
        fields = ["id", "order", "unit_name", "server", "gpus", "simulated", "created_at", "ended_at"]


class OrderSerializer(PurchaseSerializer):
    # For rows of `orders_in_full`.
    reference = serializers.CharField(source="code")
    team = serializers.UUIDField(source="team_id")
    team_name = serializers.CharField(source="team.name")
    ordered_by = PersonSerializer()
    days = serializers.ChoiceField(DURATIONS)
    continues = serializers.CharField(source="continues_code", allow_null=True)
    renewal = serializers.CharField(source="renewal_code", allow_null=True)
    simulated = serializers.BooleanField()
    seconds_left = serializers.SerializerMethodField(help_text="Null unless the rental is running.")
    acceptance_owner = PersonSerializer(read_only=True, allow_null=True)
    switch_owner = PersonSerializer(read_only=True, allow_null=True, help_text="Null means the provider's approvers.")
    gpus = GpuSerializer(read_only=True, many=True)
    connection = ConnectionSerializer(read_only=True, allow_null=True, help_text="The first of `connections`.")
    connections = ConnectionSerializer(read_only=True, many=True, help_text="One for each server, by rank.")
    hold = serializers.SerializerMethodField(
        help_text="While waiting: `held`, `expired`, `released`, or null for none."
    )
    hold_expires_at = serializers.SerializerMethodField(help_text="Null unless an unpaid hold is running out.")
    turns = TurnsField(order_turns)

    class Meta:
        model = Order
        fields = [
            *("id", "reference", "team", "team_name", "ordered_by", "offer", *Terms.__dataclass_fields__),
            *("days", "preset", "price", "currency", "payment", "provisioning", "created_at", "starts_at", "ends_at"),
            *("seconds_left", "acceptance_owner", "switch_owner", "gpus", "connection", "connections", "simulated"),
            *("continues", "renewal", "hold", "hold_expires_at", "keys_pending", "turns"),
            *("transaction", "payment_instructions", "payment_uris"),
        ]

    def to_representation(self, order: Any) -> dict[str, Any]:
        owners = {grant.owns: grant.user for grant in order.owners}
        order.acceptance_owner, order.switch_owner = owners.get(OWN_ACCEPTANCE), owners.get(OWN_SWITCH)
        order.gpus = [allocation.gpu for allocation in order.live_allocations]
        order.connections = [connection_to(each.host) for each in order.live_deliveries] if order.time_left else []
        order.connection = next(iter(order.connections), None)
        return super().to_representation(order)

    def get_seconds_left(self, order: Order) -> int | None:
        return None if (left := order.time_left) is None else int(left.total_seconds())

    def get_hold(self, order: Any) -> str | None:
        if order.provisioning != Order.Provisioning.WAITING:
            return None
        if order.live_allocations:
            return "held"
        return order.hold_ending if order.hold_ending in ("expired", "released") else None

    def get_hold_expires_at(self, order: Order) -> datetime | None:
        running_out = self.get_hold(order) == "held" and order.payment == Order.Payment.UNPAID
        return order.hold_expires_at if running_out else None


class TransactionSerializer(NoMisspeltKeys):
    transaction = serializers.CharField(
        max_length=MAX_TRANSACTION, required=False, allow_blank=True, help_text="Its id on the chain or at the bank."
    )


class ExpectedPriceSerializer(serializers.Serializer):
    expected_price = Price(
        18, 8, source="price", required=False, help_text="If the price is now another, the answer is `price_changed`."
    )
    expected_currency = serializers.CharField(source="currency", max_length=4, required=False, help_text="Likewise.")


class NewOrderSerializer(ExpectedPriceSerializer):
    offer = serializers.UUIDField()
    days = serializers.ChoiceField(DURATIONS)
    preset = serializers.ChoiceField(Order.Preset.choices)
    team = serializers.UUIDField(required=False, help_text="Needed only when you work in several teams.")
    continues = serializers.CharField(
        required=False, allow_null=True, max_length=60, help_text="The reference of the order that this one renews."
    )


class OptionalReasonSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=4000, required=False, allow_blank=True)


class OwnerAssignmentSerializer(OptionalReasonSerializer):
    role = serializers.RegexField(r"^(acceptance|switch)$", help_text="`acceptance` or `switch`.")
    user = serializers.UUIDField(
        allow_null=True, required=False, help_text="A member's user id. Null: the provider's approvers."
    )
    email = serializers.CharField(max_length=254, required=False, help_text="Or a member's e-mail address.")

    def validate_email(self, email: str) -> User:
        if not (user := User.objects.filter(email__iexact=email, memberships__team=self.instance.team).first()):  # type: ignore[union-attr]
            raise serializers.ValidationError("Nobody in the order's team has this address.")
        return user

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "email" in attrs and "user" in attrs:
            raise serializers.ValidationError("Give `user` or `email`, not both.")
        if "email" in attrs:
            attrs["user"] = attrs.pop("email")
        if "user" not in attrs:
            raise serializers.ValidationError({"user": "Give this or `email`."}, "required")
        return attrs

    def validate_user(self, user_id: Any) -> User | None:
        user = user_id and User.objects.filter(pk=user_id, memberships__team=self.instance.team).first()  # type: ignore[union-attr]
        if user_id and not user:
            raise serializers.ValidationError("Nobody in the order's team has this id.")
        return user or None


class GpuIdsField(serializers.ListField):
    child = serializers.UUIDField()

    def to_internal_value(self, data: Any) -> list[Gpu]:
        if isinstance(data, list) and len(data) > MAX_GPUS:
            raise serializers.ValidationError(f"An order has at most {MAX_GPUS} GPUs.")
        ids = set(super().to_internal_value(data))
        gpus = list(Gpu.objects.filter(pk__in=ids))
        if unknown := ids - {gpu.pk for gpu in gpus}:
            raise serializers.ValidationError(f"No GPU has the id {min(unknown)}.")
        return gpus


class PreparationSerializer(serializers.Serializer):
    gpus = GpuIdsField(help_text="The ids of as many GPUs as were ordered, all of one unit.")


class ServerLoginSerializer(serializers.Serializer):
    server = _row_by_id(Server.objects.all())
    host = _row_by_id(Host.objects.all())


class NewDeliverySerializer(serializers.Serializer):
    host = _row_by_id(Host.objects.all(), required=False)
    hosts = serializers.ListField(
        child=ServerLoginSerializer(), required=False, max_length=MAX_SERVERS, help_text="Or one for each server."
    )
    gpus = GpuIdsField(required=False, help_text="Unless given, those that the order already has.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "hosts" in attrs:
            return attrs | {"hosts": {each["server"]: each["host"] for each in attrs["hosts"]}}
        if "host" not in attrs:
            raise serializers.ValidationError({"host": "This field is required."}, "required")
        return attrs


class ReplacementSerializer(serializers.Serializer):
    host = _row_by_id(Host.objects.all())
    gpus = GpuIdsField(required=False, help_text="Unless given, those that the order already has.")
    server = _row_by_id(Server.objects.all(), required=False, help_text="Of several, the one to replace.")
    reason = serializers.CharField(max_length=4000)
    quarantine = serializers.BooleanField(default=False, help_text="Quarantine the GPUs that the order leaves.")
