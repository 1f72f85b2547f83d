"""Calls on invoices, receipts, refunds, BTCPay Server and what is left to set up."""

from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import ApiView
from accounts.api.serializers import PersonSerializer
from accounts.models import StaffRole
from accounts.roles import require_staff
from common.api import NoMisspeltKeys
from orders import actions
from orders.access import invoice_for, order_for, purchase_for, refund_for
from orders.actions.invoices import DECISIONS
from orders.api.prices import PricedSerializer
from orders.api.serializers import TransactionSerializer
from orders.first_steps import all_done, first_steps
from orders.models import BtcpayStore, Invoice, Refund
from orders.receipts import receipt_for


def _one_of(choices: Any) -> serializers.CharField:
    return serializers.CharField(help_text="One of " + ", ".join(f"`{value}`" for value in choices.values) + ".")


class ForPurchaseSerializer(PricedSerializer):
    order = serializers.CharField(source="order.code")
    extension = serializers.UUIDField(source="extension_id", allow_null=True, help_text="Null for the order itself.")


class InvoiceSerializer(ForPurchaseSerializer):
    state = _one_of(Invoice.State)

    class Meta:
        model = Invoice
        fields = [
            *("id", "order", "extension", "btcpay_id", "checkout_url", "price", "currency", "paid", "state"),
            *("needs_decision", "created_at", "expires_at"),
        ]


class NewInvoiceSerializer(NoMisspeltKeys):
    extension = serializers.UUIDField(required=False, allow_null=True, help_text="To pay for it, and not the order.")


class InvoiceDecisionSerializer(serializers.Serializer):
    decision = serializers.ChoiceField(DECISIONS)
    note = serializers.CharField(max_length=4000, required=False, allow_blank=True, help_text="Needed to dismiss.")


class Invoices(ApiView):
    queryset = Invoice.objects.none()
    safe_to_repeat = True

    @extend_schema(summary="An order's invoices in BTCPay Server", responses=InvoiceSerializer(many=True))
    def get(self, request: Request, reference: str) -> Response:
        return self.page(InvoiceSerializer, order_for(self.actor, reference).invoices.all())

    @extend_schema(
        summary="Get an invoice to pay: the one under way, or a new one",
        request=NewInvoiceSerializer,
        responses={200: InvoiceSerializer},
    )
    def post(self, request: Request, reference: str) -> Response:
        order_for(self.actor, reference)
        bought = purchase_for(self.actor, reference, self.body(NewInvoiceSerializer).get("extension"))
        return self.one(InvoiceSerializer, actions.open_invoice(actor=self.actor, bought=bought))


class DecideInvoice(ApiView):
    @extend_schema(
        summary="Decide about an invoice (billing)",
        request=InvoiceDecisionSerializer,
        responses={200: InvoiceSerializer},
    )
    def post(self, request: Request, reference: str, invoice_id: UUID) -> Response:
        invoice = invoice_for(self.actor, reference, invoice_id)
        actions.decide_invoice(actor=self.actor, invoice=invoice, **self.body(InvoiceDecisionSerializer))
        return self.one(InvoiceSerializer, invoice)


class Receipt(ApiView):
    @extend_schema(summary="The receipt of its payment", responses={(200, "application/pdf"): OpenApiTypes.BINARY})
    def get(self, request: Request, reference: str, extension_id: UUID | None = None) -> FileResponse:
        return receipt_for(purchase_for(self.actor, reference, extension_id))


class RefundSerializer(ForPurchaseSerializer):
    invoice = serializers.UUIDField(source="invoice_id", allow_null=True)
    state = _one_of(Refund.State)
    recorded_by = PersonSerializer(allow_null=True)

    class Meta:
        model = Refund
        fields = [
            *("id", "order", "extension", "invoice", "price", "currency", "cause", "state", "transaction", "note"),
            *("created_at", "recorded_by", "recorded_at"),
        ]


class RefundRecordSerializer(TransactionSerializer):
    owed = serializers.BooleanField(default=True, help_text="False closes it with no money sent, and needs a `note`.")
    note = serializers.CharField(max_length=4000, required=False, allow_blank=True)


class Refunds(ApiView):
    queryset = Refund.objects.none()

    @extend_schema(summary="An order's refunds", responses=RefundSerializer(many=True))
    def get(self, request: Request, reference: str) -> Response:
        return self.page(RefundSerializer, order_for(self.actor, reference).refunds.select_related("recorded_by"))


class RecordRefund(ApiView):
    @extend_schema(
        summary="Record a refund (billing)", request=RefundRecordSerializer, responses={200: RefundSerializer}
    )
    def post(self, request: Request, reference: str, refund_id: UUID) -> Response:
        refund = refund_for(self.actor, reference, refund_id)
        actions.record_refund(actor=self.actor, refund=refund, **self.body(RefundRecordSerializer))
        return self.one(RefundSerializer, refund)


class BtcpaySerializer(serializers.Serializer):
    connected = serializers.SerializerMethodField()
    url = serializers.CharField(allow_blank=True)
    store_id = serializers.CharField(allow_blank=True)
    last_event_at = serializers.DateTimeField(allow_null=True, help_text="When its webhook last came.")
    trouble = serializers.CharField(allow_blank=True, help_text="Why the last call to it failed, or empty.")

    def get_connected(self, store: BtcpayStore) -> bool:
        return bool(store.url)


class BtcpayConnectionSerializer(serializers.Serializer):
    url = serializers.CharField(max_length=300)
    store_id = serializers.CharField(max_length=100)
    api_key = serializers.CharField(max_length=100, write_only=True)


@extend_schema(tags=["orders"])
class Btcpay(ApiView):
    @extend_schema(summary="The connection to BTCPay Server (staff)", responses=BtcpaySerializer)
    def get(self, request: Request) -> Response:
        require_staff(self.actor)
        return self.one(BtcpaySerializer, BtcpayStore.objects.first() or BtcpayStore())

    @extend_schema(summary="Connect a store (billing)", request=BtcpayConnectionSerializer, responses=BtcpaySerializer)
    def put(self, request: Request) -> Response:
        require_staff(self.actor, StaffRole.BILLING)
        actions.connect_btcpay(actor=self.actor, **self.body(BtcpayConnectionSerializer))
        return self.get(request)

    @extend_schema(summary="Disconnect it (billing)", responses={204: None})
    def delete(self, request: Request) -> Response:
        actions.disconnect_btcpay(actor=self.actor)
        return Response(status=204)


class FirstStepSerializer(serializers.Serializer):
    key = serializers.CharField(help_text="`offer`, `host`, `unit`, `inspection`, `payment` or `script`.")
    text = serializers.CharField()
    done = serializers.BooleanField()
    optional = serializers.BooleanField(help_text="The set-up is done without it.")
    url = serializers.CharField(help_text="The page on which to do it.")


class FirstStepsSerializer(serializers.Serializer):
    done = serializers.BooleanField()
    steps = FirstStepSerializer(many=True)


class FirstSteps(ApiView):
    @extend_schema(summary="What is left to set up (staff)", tags=["orders"], responses=FirstStepsSerializer)
    def get(self, request: Request) -> Response:
        require_staff(self.actor)
        steps = first_steps(self.actor)
        shown = [vars(step) | {"url": settings.SITE_URL + step.link} for step in steps]
        return self.one(FirstStepsSerializer, {"done": all_done(steps), "steps": shown})
