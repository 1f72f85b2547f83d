"""More days for a running rental. As with the order, paying adds no time and adding time pays nothing."""

from datetime import timedelta
from decimal import Decimal

from django.db import transaction

from accounts.models import StaffRole, User
from accounts.roles import require_member, require_staff
from common.errors import BadInput, Refused
from orders.access import add_order_history
from orders.actions.locks import lock_order
from orders.actions.paying import count_latest_invoice, require_payer, take_signal
from orders.actions.refunds import refund_if_paid
from orders.models import DURATIONS, Extension, Order
from orders.quotes import extension_quote
from remote.models import Job

Payment, State = Order.Payment, Extension.State


def require_extendable(order: Order) -> None:
    _require_running(order)
    if order.extensions.filter(state=State.REQUESTED).exists():
        raise Refused("extension_requested", "An extension is already requested. Withdraw it to ask for another.")


def _require_running(order: Order) -> None:
    if not order.time_left:
        raise Refused("rental_not_running", "Only a running rental can be extended. One that has ended can be renewed.")


def _lock(extension: Extension, *, open_only: bool = False) -> Order:
    order = lock_order(extension.order)
    extension.refresh_from_db()
    if not extension.stands or (open_only and extension.state != State.REQUESTED):
        raise Refused(f"extension_{extension.state}", f"This extension is already {extension.state}.")
    return order


def _record(extension: Extension, actor: User | None, action: str, summary: str) -> None:
    extension.save()
    add_order_history(
        extension.order, actor, f"extension.{action}", summary, extension=str(extension.pk), days=extension.days
    )


@transaction.atomic
def request_extension(
    *, actor: User, order: Order, days: int, price: Decimal | None = None, currency: str | None = None
) -> Extension:
    """`price` and `currency` are those that the buyer expects."""
    lock_order(order)
    require_member(actor, order.team_id)
    if days not in dict(DURATIONS):
        raise BadInput("invalid_duration", "An extension is for 3, 7 or 30 days.")
    require_extendable(order)
    quote = extension_quote(order, days)
    quote.require(price, currency)
    extension = Extension(order=order, days=days, price=quote.price, currency=quote.currency, requested_by=actor)
    _record(extension, actor, "requested", f"Asked for {days} more days, for {extension.amount}.")
    return extension


@transaction.atomic
def signal_extension_payment(*, actor: User, extension: Extension, transaction: str = "") -> Extension:
    require_payer(actor, extension)
    _lock(extension)
    if news := take_signal(extension, transaction):
        verb, named = news
        summary = f"Said that the {extension.days} more days were paid for. {named}"
        _record(extension, actor, f"payment_{verb}", summary.strip())
    return extension


@transaction.atomic
def confirm_extension_payment(*, actor: User, extension: Extension) -> Extension:
    require_staff(actor, StaffRole.BILLING)
    _lock(extension)
    if extension.payment != Payment.CONFIRMED:
        count_latest_invoice(extension)
        extension.payment = Payment.CONFIRMED
        summary = f"Confirmed the payment of {extension.amount} for {extension.days} more days."
        _record(extension, actor, "payment_confirmed", summary)
    return extension


@transaction.atomic
def grant_extension(*, actor: User, extension: Extension) -> Extension:
    """Move the rental's end, and with it the deadline of a job under way."""
    require_staff(actor, StaffRole.OPERATIONS)
    order = _lock(extension, open_only=True)
    _require_running(order)
    assert order.ends_at is not None
    order.ends_at += timedelta(days=extension.days)
    order.save(update_fields=["ends_at"])
    hosts = order.deliveries.filter(ended_at=None).values("host")
    Job.objects.active().filter(host__in=hosts, team_id=order.team_id).update(deadline=order.ends_at)
    extension.state = State.GRANTED
    summary = f"Added {extension.days} days. The rental now ends on {order.ends_at:%-d %b %Y at %H:%M} UTC."
    _record(extension, actor, "granted", summary)
    return extension


def require_unpaid_or_provider(actor: User, extension: Extension) -> None:
    if extension.payment == Payment.CONFIRMED and not (actor.is_operations or actor.is_billing):
        raise Refused("payment_confirmed", "The payment is confirmed, so only the provider can cancel this extension.")


@transaction.atomic
def cancel_extension(*, actor: User, extension: Extension, reason: str = "") -> Extension:
    """Before it is granted: by the team until its payment is confirmed, and by operations or billing."""
    if not (actor.is_operations or actor.is_billing):
        require_member(actor, extension.order.team_id)
    _lock(extension, open_only=True)
    require_unpaid_or_provider(actor, extension)
    extension.state = State.CANCELLED
    summary = f"Cancelled the request for {extension.days} more days. {reason}"
    _record(extension, actor, "cancelled", summary.strip())
    refund_if_paid(actor, extension, f"The extension of {extension.days} days was cancelled.")
    return extension


def lapse_extensions(order: Order) -> None:
    """The caller has locked the order, whose rental is over."""
    for extension in order.extensions.filter(state=State.REQUESTED):
        extension.state = State.LAPSED
        summary = f"The rental ended before the {extension.days} more days were granted."
        _record(extension, None, "lapsed", summary)
        refund_if_paid(None, extension, f"The extension of {extension.days} days lapsed with the rental.")
