"""Orders as the API gives them, in the shape that `OrderSerializer` states.

They are put together by hand from plain rows: a model and a serializer for each person, GPU and host of a page take
several times as long as reading them. The queries are built once for the same reason.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery

from accounts.models import Membership, Tenant, User
from accounts.roles import WORKING_ROLES
from orders.access import OWN_ACCEPTANCE, OWN_SWITCH
from orders.connection import Reach, connection_to
from orders.listings import with_simulated
from orders.models import Allocation, Delivery, Order, OrderingSettings, OrderUserGrant
from orders.models.rentals import time_left_of
from orders.terms import Terms

Row = dict[str, Any]

_AS_STORED = (
    *Terms.__dataclass_fields__,
    *("days", "preset", "currency", "payment", "provisioning", "created_at", "starts_at", "ends_at"),
    *("simulated", "keys_pending"),
)
_ORDERS: Any = with_simulated(Order.objects.all()).values(
    *_AS_STORED,
    *("id", "code", "tenant", "ordered_by", "ordered_by__email", "ordered_by__name", "offer", "price"),
    *("hold_ending", "hold_expires_at"),
    # As joins, these would take PostgreSQL longer to plan than the whole page takes to read.
    team_name=Subquery(Tenant.objects.filter(pk=OuterRef("tenant")).values("name")),
    continues_code=Subquery(Order.objects.filter(pk=OuterRef("continues")).values("code")),
    renewal_code=Subquery(Order.objects.filter(continues=OuterRef("pk")).values("code")),
)
_ROLE = Membership.objects.filter(user=OuterRef("user"), tenant=OuterRef("content_object__tenant")).values("role")
_OWNERS = (
    OrderUserGrant.objects.alias(role=Subquery(_ROLE))
    .filter(user__is_active=True, role__in=WORKING_ROLES)
    .values_list("content_object", "permission__codename", "user", "user__email", "user__name")
)
_GPUS = Allocation.objects.filter(released_at=None).values_list(
    "order", "gpu", "gpu__index", "gpu__uuid", "gpu__serial"
)
_DELIVERIES = Delivery.objects.filter(ended_at=None).values_list("order", *(f"host__{name}" for name in Reach._fields))


def orders_to_describe(actor: User) -> QuerySet[Order, Row]:
    return _ORDERS.visible_to(actor)


def describe(orders: Sequence[Row]) -> list[Row]:
    """For rows from `orders_to_describe`."""
    time_left = {order["id"]: time_left_of(order["provisioning"], order["ends_at"]) for order in orders}
    owners, gpus = _owners(list(time_left)), _gpus(list(time_left))
    connections = _connections([pk for pk, left in time_left.items() if left])
    instructions = OrderingSettings.current().payment_instructions

    def one(order: Row) -> Row:
        pk = order["id"]
        left, hold = time_left[pk], _hold(order, pk in gpus)
        running_out = hold == "held" and order["payment"] == Order.Payment.UNPAID
        return {
            "id": str(pk),
            "reference": order["code"],
            "team": str(order["tenant"]),
            "team_name": order["team_name"],
            "ordered_by": _person(order["ordered_by"], order["ordered_by__email"], order["ordered_by__name"]),
            "offer": str(order["offer"]),
            "price": f"{order['price']:.2f}",
            **{name: order[name] for name in _AS_STORED},
            "seconds_left": None if left is None else int(left.total_seconds()),
            "acceptance_owner": owners.get((pk, OWN_ACCEPTANCE)),
            "switch_owner": owners.get((pk, OWN_SWITCH)),
            "gpus": gpus.get(pk, []),
            "connection": connections.get(pk),
            "continues": order["continues_code"],
            "renewal": order["renewal_code"],
            "hold": hold,
            "hold_expires_at": order["hold_expires_at"] if running_out else None,
            "payment_instructions": instructions,
        }

    return [one(order) for order in orders]


def _person(pk: UUID, email: str, name: str) -> Row:
    return {"id": str(pk), "email": email, "name": name}


def _hold(order: Row, has_gpus: bool) -> str | None:
    if order["provisioning"] != Order.Provisioning.WAITING:
        return None
    return "held" if has_gpus else order["hold_ending"] or None


def _owners(ids: list[UUID]) -> dict[tuple[UUID, str], Row]:
    rows = _OWNERS.filter(content_object__in=ids)
    return {(order, permission): _person(pk, email, name) for order, permission, pk, email, name in rows}


def _gpus(ids: list[UUID]) -> dict[UUID, list[Row]]:
    gpus = defaultdict(list)
    for order, pk, index, uuid, serial in sorted(_GPUS.filter(order__in=ids), key=lambda row: row[2]):
        gpus[order].append({"id": str(pk), "index": index, "uuid": uuid, "serial": serial})
    return gpus


def _connections(ids: list[UUID]) -> dict[UUID, Row]:
    return {order: vars(connection_to(Reach(*reach))) for order, *reach in _DELIVERIES.filter(order__in=ids)}
