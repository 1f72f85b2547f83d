"""Calls on orders."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import ApiView
from accounts.api.serializers import HistoryEntrySerializer
from accounts.models import HistoryEntry, StaffRole, Team
from accounts.roles import require_admin, require_staff
from common.api import ReasonSerializer
from common.errors import BadInput, Forbidden
from orders import actions
from orders.access import order_for
from orders.api.serializers import (
    DeliverySerializer,
    NewDeliverySerializer,
    NewOrderSerializer,
    OptionalReasonSerializer,
    OrderSerializer,
    OwnerAssignmentSerializer,
    PreparationSerializer,
    ReplacementSerializer,
    TransactionSerializer,
)
from orders.forms import teams_to_order_for
from orders.listings import OrderFilter, order_history, orders_in_full
from orders.models import Delivery, Offer, Order


class OrderView(ApiView):
    queryset = Order.objects.none()

    def answer(self, order: Order, status: int = 200) -> Response:
        return self.one(OrderSerializer, orders_in_full(self.actor).get(pk=order.pk), status)

    def to_operate(self, reference: str) -> Order:
        """The role is asked for before the body is read, whose errors would tell which hosts and GPUs exist."""
        order = order_for(self.actor, reference)
        require_staff(self.actor, StaffRole.OPERATIONS)
        return order


class Orders(OrderView):
    filterset_class = OrderFilter

    @extend_schema(summary="List orders", responses=OrderSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(OrderSerializer, orders_in_full(self.actor))

    @extend_schema(summary="Place or renew an order", request=NewOrderSerializer, responses={201: OrderSerializer})
    def post(self, request: Request) -> Response:
        body = self.body(NewOrderSerializer)
        continues = order_for(self.actor, body["continues"]) if body.get("continues") else None
        order = actions.place_order(
            actor=self.actor,
            team=self._team(body, continues),
            offer=get_object_or_404(Offer.objects.visible_to(self.actor), pk=body["offer"]),
            days=body["days"],
            preset=body["preset"],
            continues=continues,
            price=body.get("price"),
            currency=body.get("currency"),
        )
        return self.answer(order, 201)

    def _team(self, body: dict[str, Any], continues: Order | None) -> Team:
        if "team" in body:
            return get_object_or_404(Team.objects.visible_to(self.actor), pk=body["team"])
        teams = [continues.team] if continues else list(teams_to_order_for(self.actor)[:2])
        if not teams:
            raise Forbidden("not_a_member", "Only a team's members and admins can order.")
        if len(teams) > 1:
            raise BadInput("team_needed", "You work in several teams. Name one in `team`.")
        return teams[0]


class OneOrder(OrderView):
    @extend_schema(summary="Read an order", responses=OrderSerializer)
    def get(self, request: Request, reference: str) -> Response:
        return self.answer(order_for(self.actor, reference))


class OrderHistory(ApiView):
    queryset = HistoryEntry.objects.none()

    @extend_schema(summary="An order's history", responses=HistoryEntrySerializer(many=True))
    def get(self, request: Request, reference: str) -> Response:
        return self.page(HistoryEntrySerializer, order_history(order_for(self.actor, reference)))


class Deliveries(ApiView):
    queryset = Delivery.objects.none()

    @extend_schema(summary="An order's deliveries", responses=DeliverySerializer(many=True))
    def get(self, request: Request, reference: str) -> Response:
        deliveries = order_for(self.actor, reference).deliveries.select_related("order", "unit", "host")
        return self.page(DeliverySerializer, deliveries.prefetch_related("gpus"))


class SignalPayment(OrderView):
    @extend_schema(summary="Say “I have paid”", request=TransactionSerializer, responses={200: OrderSerializer})
    def post(self, request: Request, reference: str) -> Response:
        order = order_for(self.actor, reference)
        return self.answer(
            actions.signal_payment(actor=self.actor, order=order, **self.added_body(TransactionSerializer))
        )


class ConfirmPayment(OrderView):
    @extend_schema(summary="Confirm the payment (billing)", request=None, responses={200: OrderSerializer})
    def post(self, request: Request, reference: str) -> Response:
        return self.answer(actions.confirm_payment(actor=self.actor, order=order_for(self.actor, reference)))


class AssignOwner(OrderView):
    @extend_schema(
        summary="Assign an owner (admin)", request=OwnerAssignmentSerializer, responses={201: OrderSerializer}
    )
    def post(self, request: Request, reference: str) -> Response:
        order = order_for(self.actor, reference)
        require_admin(self.actor, order.team_id)
        body = self.body(OwnerAssignmentSerializer, instance=order)
        return self.answer(actions.assign_owner(actor=self.actor, order=order, **body), 201)


class ReleaseHold(OrderView):
    @extend_schema(
        summary="Release its hold (operations, billing)", request=ReasonSerializer, responses={200: OrderSerializer}
    )
    def post(self, request: Request, reference: str) -> Response:
        order = order_for(self.actor, reference)
        require_staff(self.actor, StaffRole.OPERATIONS, StaffRole.BILLING)
        return self.answer(actions.release_hold(actor=self.actor, order=order, **self.body(ReasonSerializer)))


class Prepare(OrderView):
    @extend_schema(
        summary="Set GPUs aside (operations)", request=PreparationSerializer, responses={200: OrderSerializer}
    )
    def post(self, request: Request, reference: str) -> Response:
        order = self.to_operate(reference)
        return self.answer(actions.prepare(actor=self.actor, order=order, **self.body(PreparationSerializer)))


class Deliver(OrderView):
    @extend_schema(summary="Deliver (operations)", request=NewDeliverySerializer, responses={201: DeliverySerializer})
    def post(self, request: Request, reference: str) -> Response:
        order = self.to_operate(reference)
        delivery = actions.deliver(actor=self.actor, order=order, **self.body(NewDeliverySerializer))
        return self.one(DeliverySerializer, delivery, 201)


class ReplaceHost(OrderView):
    @extend_schema(
        summary="Replace the host (operations)", request=ReplacementSerializer, responses={201: DeliverySerializer}
    )
    def post(self, request: Request, reference: str) -> Response:
        order = self.to_operate(reference)
        delivery = actions.replace_host(actor=self.actor, order=order, **self.body(ReplacementSerializer))
        return self.one(DeliverySerializer, delivery, 201)


class End(OrderView):
    @extend_schema(summary="End now (operations)", request=OptionalReasonSerializer, responses={200: OrderSerializer})
    def post(self, request: Request, reference: str) -> Response:
        order = self.to_operate(reference)
        return self.answer(actions.end_rental(actor=self.actor, order=order, **self.body(OptionalReasonSerializer)))


class Cancel(OrderView):
    @extend_schema(summary="Cancel before delivery", request=OptionalReasonSerializer, responses={200: OrderSerializer})
    def post(self, request: Request, reference: str) -> Response:
        order = order_for(self.actor, reference)
        return self.answer(actions.cancel_order(actor=self.actor, order=order, **self.body(OptionalReasonSerializer)))
