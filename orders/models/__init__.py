"""What is for rent, who rented it, what they were given, and how it comes back."""

from orders.models.catalogue import DURATIONS, Gpu, Offer, OrderingSettings, Server, StatedTerms, Unit
from orders.models.payments import BtcpayStore, Invoice, Purchase, Refund
from orders.models.reclaims import Reclaim, ReclaimedGpu
from orders.models.rentals import (
    REFERENCE_PREFIX,
    Allocation,
    Delivery,
    Extension,
    Order,
    OrderGroupGrant,
    OrderQuerySet,
    OrderUserGrant,
    new_order_code,
)
from orders.models.ssh_keys import SshKey, StoredKey, TeamKey

__all__ = [
    "DURATIONS",
    "REFERENCE_PREFIX",
    "Allocation",
    "BtcpayStore",
    "Delivery",
    "Extension",
    "Gpu",
    "Invoice",
    "Offer",
    "Order",
    "OrderGroupGrant",
    "OrderQuerySet",
    "OrderUserGrant",
    "OrderingSettings",
    "Purchase",
    "Reclaim",
    "ReclaimedGpu",
    "Refund",
    "Server",
    "SshKey",
    "StatedTerms",
    "StoredKey",
    "TeamKey",
    "Unit",
    "new_order_code",
]
