"""What paying for an order and paying for an extension share. The caller has locked the order."""

from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from accounts.roles import require_member
from common.errors import BadInput, Refused
from orders.models import Invoice, Order, Purchase
from orders.purchases import naming, order_of

MAX_TRANSACTION = 200


def tidy_transaction(text: str) -> str:
    text = text.strip()
    if len(text) > MAX_TRANSACTION or not text.isprintable():
        raise BadInput("invalid_transaction", f"A transaction id is one line of at most {MAX_TRANSACTION} characters.")
    return text


def require_payer(actor: User, bought: Purchase) -> None:
    if not actor.processor:
        require_member(actor, order_of(bought).team_id)


def take_signal(bought: Purchase, transaction: str) -> tuple[str, str] | None:
    """Gives the verb for history and the words about the transaction, or None if this says nothing new."""
    if bought.payment == Order.Payment.CONFIRMED:
        raise Refused("payment_confirmed", "This payment is already confirmed.")
    first, transaction = bought.payment == Order.Payment.UNPAID, tidy_transaction(transaction)
    if not first and transaction in ("", bought.transaction):
        return None
    bought.payment, bought.transaction = Order.Payment.SIGNALLED, transaction
    bought.save(update_fields=["payment", "transaction"])
    return "signalled" if first else "transaction_named", f"The transaction is {transaction}." if transaction else ""


def count_latest_invoice(bought: Purchase) -> None:
    """A person confirmed the payment while an invoice held money for it. That money is not a second payment."""
    invoices = Invoice.objects.filter(**naming(bought))
    with_money = invoices.filter(Q(state=Invoice.State.PROCESSING) | Q(needs_decision=True, paid__gte=bought.price))
    if not invoices.filter(counted=True).exists() and (invoice := with_money.last()):
        invoice.counted, invoice.decided_at = True, timezone.now()
        invoice.needs_decision &= invoice.paid > invoice.price  # what is over is still to be decided
        invoice.save(update_fields=["counted", "needs_decision", "decided_at"])
