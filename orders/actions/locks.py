"""Locks are taken in this order: team (`accounts.actions.teams.lock_team`), order, unit, host."""

from typing import Any

from orders.models import Order, Unit


def lock_order(order: Order) -> Order:
    """Lock the row and bring this very object up to date."""
    order.refresh_from_db(from_queryset=Order.objects.select_for_update(no_key=True))
    return order


def lock_unit(unit_id: Any) -> Unit:
    """Allocations, deliveries, reclaims and inspections of a unit take turns on this lock."""
    return Unit.objects.select_for_update(no_key=True).get(pk=unit_id)
