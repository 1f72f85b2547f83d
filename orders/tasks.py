"""What the clock does to orders."""

from celery import shared_task
from django.utils import timezone

from common.sweeps import for_each, take_a_turn
from orders.actions import end_rental, expire_hold, hold_gpus
from orders.actions.holds import holding_orders, overdue_holds
from orders.actions.invoices import read_next_due_invoice
from orders.models import Order
from orders.stock import available_gpus, orders_without_gpus


@shared_task(every=30, lane="rentals")
def end_due_rentals() -> None:
    due = Order.objects.filter(provisioning=Order.Provisioning.DELIVERED, ends_at__lte=timezone.now())
    for_each(due, lambda order: end_rental(actor=None, order=order), "end")


@shared_task(every=30, lane="holds")
def sweep_holds() -> None:
    """Expire unpaid holds, then find GPUs for the orders that wait: confirmed before signalled, oldest first."""
    for_each(overdue_holds(), lambda order: expire_hold(order=order), "expire the hold of")
    for payment in (Order.Payment.CONFIRMED, Order.Payment.SIGNALLED):
        waiting = orders_without_gpus().filter(payment=payment).order_by("created_at")
        outranks = payment == Order.Payment.CONFIRMED and holding_orders().exclude(payment=payment).exists()
        if not (outranks or available_gpus().exists()):
            waiting = waiting.exclude(continues=None)  # only a renewal has other GPUs to turn to
        for_each(waiting, lambda order: hold_gpus(order=order), "hold GPUs for")


@shared_task(every=2, lane="invoices")
def read_due_invoices() -> None:
    take_a_turn(read_next_due_invoice)
