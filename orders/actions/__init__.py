"""One function per decision about offers, units and orders, shared by pages, the API and tasks."""

from orders.actions.catalogue import (
    add_gpu,
    add_offer,
    add_unit,
    change_gpu,
    change_offer,
    change_unit,
    lock_unit,
    remove_gpu,
)
from orders.actions.ordering import assign_owner, confirm_payment, lock_order, place_order, signal_payment
from orders.actions.provisioning import cancel_order, deliver, end_rental, prepare, replace_host

__all__ = [
    "add_gpu",
    "add_offer",
    "add_unit",
    "assign_owner",
    "cancel_order",
    "change_gpu",
    "change_offer",
    "change_unit",
    "confirm_payment",
    "deliver",
    "end_rental",
    "lock_order",
    "lock_unit",
    "place_order",
    "prepare",
    "remove_gpu",
    "replace_host",
    "signal_payment",
]
