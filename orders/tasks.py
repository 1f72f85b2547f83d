"""What the clock does to orders."""

import logging
import time
from collections.abc import Callable, Iterable
from functools import partial
from threading import Semaphore

from celery import shared_task
from django.utils import timezone

from common.errors import Refused
from orders.actions import end_rental, expire_hold, hold_gpus
from orders.actions.holds import holding_orders, overdue_holds
from orders.actions.invoices import read_next_due_invoice
from orders.models import Order
from orders.stock import available_gpus, orders_without_gpus

logger = logging.getLogger(__name__)

_btcpay_slot = Semaphore()  # however slow BTCPay Server is, it holds one of a worker's slots


def _for_each(orders: Iterable[Order], act: Callable[..., object], what: str) -> None:
    for order in orders:
        try:
            act(order=order)
        except Refused:
            continue  # another worker came first
        except Exception:
            logger.exception("Could not %s %s; the next sweep tries again.", what, order)  # the others still get it


@shared_task(every=30)
def end_due_rentals() -> None:
    due = Order.objects.filter(provisioning=Order.Provisioning.DELIVERED, ends_at__lte=timezone.now())
    _for_each(due, partial(end_rental, actor=None), "end")


@shared_task(every=30)
def sweep_holds() -> None:
    """Expire unpaid holds, then find GPUs for the orders that wait: confirmed before signalled, oldest first."""
    _for_each(overdue_holds(), expire_hold, "expire the hold of")
    for payment in (Order.Payment.CONFIRMED, Order.Payment.SIGNALLED):
        waiting = orders_without_gpus().filter(payment=payment).order_by("created_at")
        outranks = payment == Order.Payment.CONFIRMED and holding_orders().exclude(payment=payment).exists()
        if not (outranks or available_gpus().exists()):
            waiting = waiting.exclude(continues=None)  # only a renewal has other GPUs to turn to
        _for_each(waiting, hold_gpus, "hold GPUs for")


@shared_task(every=2)
def read_due_invoices() -> None:
    if _btcpay_slot.acquire(blocking=False):
        try:
            until = time.monotonic() + 5
            while read_next_due_invoice() and time.monotonic() < until:
                pass
        finally:
            _btcpay_slot.release()
