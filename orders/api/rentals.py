"""Calls on an order's extensions and SSH keys, and on the provider's payment instructions and holds."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import ApiView
from accounts.api.serializers import HistoryEntrySerializer, PersonSerializer
from accounts.models import HistoryEntry, StaffRole
from accounts.roles import require_member, require_staff
from orders import actions
from orders.access import extension_for, order_for
from orders.actions.ssh_keys import MAX_KEYS
from orders.api.ordering import OrderView
from orders.api.prices import PurchaseSerializer
from orders.api.serializers import (
    ExpectedPriceSerializer,
    OptionalReasonSerializer,
    OrderSerializer,
    TransactionSerializer,
)
from orders.forms import SETTINGS_FIELDS
from orders.listings import provider_history
from orders.models import DURATIONS, Extension, OrderingSettings, SshKey


class ExtensionSerializer(PurchaseSerializer):
    order = serializers.CharField(source="order.code")
    state = serializers.CharField(help_text="`requested`, `granted`, `cancelled` or `lapsed`.")
    days = serializers.ChoiceField(DURATIONS)
    requested_by = PersonSerializer()

    class Meta:
        model = Extension
        fields = [
            *("id", "order", "days", "price", "currency", "payment", "state", "requested_by", "created_at"),
            *("transaction", "payment_instructions", "payment_uris"),
        ]


class NewExtensionSerializer(ExpectedPriceSerializer):
    days = serializers.ChoiceField(DURATIONS)


class Extensions(ApiView):
    queryset = Extension.objects.none()

    @extend_schema(summary="An order's extensions", responses=ExtensionSerializer(many=True))
    def get(self, request: Request, reference: str) -> Response:
        rows = order_for(self.actor, reference).extensions.select_related("requested_by")
        return self.page(ExtensionSerializer, rows)

    @extend_schema(summary="Ask for more days", request=NewExtensionSerializer, responses={201: ExtensionSerializer})
    def post(self, request: Request, reference: str) -> Response:
        order = order_for(self.actor, reference)
        extension = actions.request_extension(actor=self.actor, order=order, **self.body(NewExtensionSerializer))
        return self.one(ExtensionSerializer, extension, 201)


def extension_call(action: Callable[..., Extension], summary: str, body: Any = None) -> Any:
    class Decide(ApiView):
        @extend_schema(summary=summary, request=body, responses={200: ExtensionSerializer})
        def post(self, request: Request, reference: str, extension_id: UUID) -> Response:
            extension = extension_for(self.actor, reference, extension_id)
            action(actor=self.actor, extension=extension, **(self.added_body(body) if body else {}))
            return self.one(ExtensionSerializer, extension)

    return Decide.as_view()


signal_extension_payment = extension_call(
    actions.signal_extension_payment, "Say “I have paid” for an extension", TransactionSerializer
)
confirm_extension_payment = extension_call(actions.confirm_extension_payment, "Confirm its payment (billing)")
grant_extension = extension_call(actions.grant_extension, "Add its days (operations)")
cancel_extension = extension_call(actions.cancel_extension, "Cancel it before it is granted", OptionalReasonSerializer)


class SshKeySerializer(serializers.ModelSerializer):
    line = serializers.CharField(help_text="Its line in authorized_keys.")
    added_by = PersonSerializer()

    class Meta:
        model = SshKey
        fields = ["id", "fingerprint", "comment", "line", "added_by", "created_at"]


class AddedSshKeysSerializer(serializers.Serializer):
    added = SshKeySerializer(many=True)


class NewSshKeysSerializer(serializers.Serializer):
    keys = serializers.CharField(trim_whitespace=False, help_text="Public keys, one a line, without options.")


class InstalledSshKeysSerializer(serializers.Serializer):
    fingerprints = serializers.ListField(child=serializers.CharField(max_length=60), max_length=MAX_KEYS)


class SshKeys(ApiView):
    queryset = SshKey.objects.none()

    @extend_schema(summary="An order's SSH keys", responses=SshKeySerializer(many=True))
    def get(self, request: Request, reference: str) -> Response:
        return self.page(SshKeySerializer, order_for(self.actor, reference).ssh_keys.select_related("added_by"))

    @extend_schema(
        summary="Add SSH keys to it and its team", request=NewSshKeysSerializer, responses={201: AddedSshKeysSerializer}
    )
    def post(self, request: Request, reference: str) -> Response:
        order = order_for(self.actor, reference)
        require_member(self.actor, order.team_id)
        added = actions.add_ssh_keys(actor=self.actor, order=order, **self.body(NewSshKeysSerializer))
        return self.one(AddedSshKeysSerializer, {"added": added}, 201)


class OneSshKey(ApiView):
    @extend_schema(summary="Remove an SSH key from it and its team", responses={204: None})
    def delete(self, request: Request, reference: str, ssh_key_id: UUID) -> Response:
        key = get_object_or_404(order_for(self.actor, reference).ssh_keys, pk=ssh_key_id)
        actions.remove_ssh_key(actor=self.actor, key=key)
        return Response(status=204)


class ConfirmSshKeys(OrderView):
    @extend_schema(
        summary="Say that the host has these keys (operations)",
        request=InstalledSshKeysSerializer,
        responses={200: OrderSerializer},
    )
    def post(self, request: Request, reference: str) -> Response:
        order = self.to_operate(reference)
        body = self.body(InstalledSshKeysSerializer)
        return self.answer(actions.confirm_ssh_keys(actor=self.actor, order=order, **body))


class OrderingSettingsSerializer(serializers.ModelSerializer):
    class Meta:
        model = OrderingSettings
        fields = SETTINGS_FIELDS


@extend_schema(tags=["orders"])
class Settings(ApiView):
    @extend_schema(summary="Payment instructions and holds (staff)", responses=OrderingSettingsSerializer)
    def get(self, request: Request) -> Response:
        require_staff(self.actor)
        return self.one(OrderingSettingsSerializer, OrderingSettings.current())

    @extend_schema(
        summary="Change them (billing)", request=OrderingSettingsSerializer, responses=OrderingSettingsSerializer
    )
    def patch(self, request: Request) -> Response:
        require_staff(self.actor, StaffRole.BILLING)
        actions.change_ordering_settings(actor=self.actor, **self.body(OrderingSettingsSerializer, partial=True))
        return self.get(request)


class SettingsHistory(ApiView):
    queryset = HistoryEntry.objects.none()

    @extend_schema(summary="Who changed them (staff)", tags=["orders"], responses=HistoryEntrySerializer(many=True))
    def get(self, request: Request) -> Response:
        require_staff(self.actor)
        return self.page(HistoryEntrySerializer, provider_history(OrderingSettings.current()))
