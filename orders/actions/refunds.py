"""Money that has to go back: a task for billing, until they record what became of it."""

from decimal import Decimal

from django.db import transaction as database
from django.db.models import Q
from django.utils import timezone

from accounts.models import StaffRole, User
from accounts.roles import require_staff
from common.errors import BadInput, Refused
from common.text import printable
from orders.access import add_order_history
from orders.actions.locks import lock_order
from orders.actions.paying import tidy_transaction
from orders.models import Extension, Invoice, Order, Purchase, Refund
from orders.purchases import naming


def open_refund(bought: Purchase, price: Decimal, cause: str, invoice: Invoice | None = None) -> None:
    """The caller has locked the order."""
    if price > 0:
        refund = Refund.objects.create(
            **naming(bought), invoice=invoice, price=price, currency=bought.currency, cause=cause
        )
        summary = f"Asked billing to refund {refund.amount}. {cause}"
        add_order_history(refund.order, None, "refund.due", summary, refund=str(refund.pk))


def refund_if_paid(actor: User | None, bought: Purchase, cause: str) -> None:
    """For what will now never be delivered. The caller has locked the order."""
    if bought.payment == Order.Payment.CONFIRMED:
        open_refund(bought, bought.price, cause)
    elif bought.payment == Order.Payment.SIGNALLED and not (actor and actor.is_billing):  # who would know
        # Money on an invoice is followed there, and must not be refunded twice.
        followed = Invoice.objects.filter(Q(paid__gt=0) | Q(needs_decision=True), **naming(bought))
        if (bought.transaction or isinstance(bought, Extension)) and not followed.exists():
            open_refund(bought, bought.price, f"{cause} Its payment was never confirmed: first see whether it arrived.")


@database.atomic
def record_refund(*, actor: User, refund: Refund, owed: bool = True, transaction: str = "", note: str = "") -> Refund:
    """`owed=False` closes it with no money sent, and needs a note."""
    require_staff(actor, StaffRole.BILLING)
    order = lock_order(refund.order)
    refund.refresh_from_db()
    if refund.state != Refund.State.DUE:
        raise Refused("refund_recorded", "This refund is already recorded.")
    refund.transaction, refund.note = tidy_transaction(transaction), printable(note).strip()
    if not owed and (refund.transaction or not refund.note):
        raise BadInput("note_needed", "If nothing is owed, say why in the note, and name no transaction.")
    refund.state = Refund.State.REFUNDED if owed else Refund.State.NOT_OWED
    refund.recorded_by, refund.recorded_at = actor, timezone.now()
    refund.save()
    sent = f"Refunded {refund.amount}" + (f" in transaction {refund.transaction}." if refund.transaction else ".")
    summary = f"{sent if owed else f'Recorded that the refund of {refund.amount} is not owed.'} {refund.note}"
    add_order_history(order, actor, "refund.recorded", summary.strip(), refund=str(refund.pk), state=refund.state)
    return refund
