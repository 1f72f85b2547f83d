"""Invoices in BTCPay Server: making one, reading it back, and what follows. No call is made inside a transaction."""

from datetime import datetime, timedelta
from decimal import Decimal

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from accounts.actions.teams import lock_team
from accounts.history import by_processor
from accounts.models import HistoryEntry, StaffRole, User
from accounts.roles import require_member, require_staff
from common.errors import BadInput, Refused
from common.text import printable
from orders import btcpay, money
from orders.access import add_order_history
from orders.actions.btcpay_store import client_of
from orders.actions.extensions import confirm_extension_payment, signal_extension_payment
from orders.actions.locks import lock_order
from orders.actions.ordering import confirm_payment, signal_payment
from orders.actions.refunds import open_refund
from orders.invoice_states import in_words, is_as_made, paid_of, state_of
from orders.models import BtcpayStore, Invoice, Order, Purchase
from orders.purchases import described, is_owed, naming, order_of

State = Invoice.State

MAX_INVOICES = 50  # for one order or extension
SOON, SELDOM = timedelta(seconds=30), timedelta(minutes=15)  # between readings that no webhook asked for
UNREADABLE_AFTER = timedelta(hours=1)  # since it expired, or was last read
GIVE_UP_AFTER = timedelta(days=7)
DECISIONS = ("confirm", "refund", "dismiss")
_DOUBTFUL = (State.UNDERPAID, State.LATE, State.MARKED, State.MISMATCHED, State.UNREADABLE)


def _lock(invoice: Invoice) -> None:
    lock_team(invoice.order.team_id)
    lock_order(invoice.order)
    order = invoice.order
    invoice.refresh_from_db()
    invoice.order = order


def _invoice_under_way(bought: Purchase) -> Invoice | None:
    """The one to pay, if there is one. Refuses where another could have the customer pay twice."""
    if bought.payment == Order.Payment.CONFIRMED:
        raise Refused("payment_confirmed", "This payment is already confirmed.")
    if not (bought.stands and bought.price):
        raise Refused("nothing_to_pay", "There is nothing to pay for this.")
    invoices = list(Invoice.objects.filter(**naming(bought)))
    if any(invoice.needs_decision for invoice in invoices):
        raise Refused("invoice_undecided", "The provider has yet to decide about an earlier invoice. Pay nothing now.")
    under_way = next((invoice for invoice in invoices if invoice.state in Invoice.UNDER_WAY), None)
    if not under_way and len(invoices) >= MAX_INVOICES:
        raise Refused("too_many_invoices", f"{MAX_INVOICES} invoices were made for this. Ask the provider how to pay.")
    return under_way


def open_invoice(*, actor: User, bought: Purchase) -> Invoice:
    """The invoice that is under way, or a new one. It is made only now, since its rate holds for minutes."""
    order = order_of(bought)
    require_member(actor, order.team_id)
    if not (store := BtcpayStore.objects.first()):
        raise Refused("btcpay_not_connected", f"The provider takes no payments through {btcpay.NAME}.")
    for earlier in Invoice.objects.filter(state__in=Invoice.UNDER_WAY, **naming(bought)):
        if not read_invoice(earlier):
            raise _not_now()
    bought.refresh_from_db()
    if invoice := _invoice_under_way(bought):
        return invoice
    invoice = _make(store, bought)
    with transaction.atomic():
        lock_order(order)
        bought.refresh_from_db()
        if other := _invoice_under_way(bought):  # nobody has seen this one's link, so it expires unpaid
            return other
        invoice.save()
        summary = f"Made invoice {invoice.btcpay_id} in {btcpay.NAME}, for {invoice.amount}."
        add_order_history(order, actor, "invoice.made", summary, invoice=str(invoice.pk))
    return invoice


def _not_now() -> btcpay.Unavailable:
    """The cause is kept for staff: it is about their server and their key."""
    return btcpay.Unavailable(f"The provider's {btcpay.NAME} gave no invoice. Try again later, or ask the provider.")


def _note_trouble(cause: str) -> None:
    BtcpayStore.objects.exclude(trouble=cause).update(trouble=cause)


def _make(store: BtcpayStore, bought: Purchase) -> Invoice:
    order, page = order_of(bought), settings.SITE_URL + order_of(bought).get_absolute_url()
    invoice = Invoice(**naming(bought), price=bought.price, currency=bought.currency, due_at=timezone.now() + SOON)
    metadata = {"orderId": order.code, "orderUrl": page, "itemDesc": f"{order.code}: {described(bought)}"}
    try:
        made = client_of(store).create_invoice(bought.price, bought.currency, metadata, page)
        if not is_as_made(invoice, made, store.store_id):
            other = money.amount(made.amount, printable(made.currency)[:10])
            raise btcpay.Unavailable(f"For {bought.amount} of {order}, {btcpay.NAME} made an invoice of {other}.")
    except btcpay.Unavailable as error:
        _note_trouble(error.message)
        raise _not_now() from None
    _note_trouble("")
    invoice.btcpay_id, invoice.checkout_url = made.id, made.checkout_link
    invoice.expires_at, invoice.watched_until = made.expiration_time, made.monitoring_expiration
    return invoice


def read_next_due_invoice() -> bool:
    """Whether there was one. Its next reading is booked first, so a webhook that comes meanwhile is not lost."""
    now = timezone.now()
    if not (invoice := Invoice.objects.filter(due_at__lte=now).order_by("due_at").first()):
        return False
    row, booked = Invoice.objects.filter(pk=invoice.pk), now + SOON
    if row.filter(due_at=invoice.due_at).update(due_at=booked):
        was_read = read_invoice(invoice)
        if not was_read and now > invoice.watched_until + GIVE_UP_AFTER:
            row.filter(due_at=booked).update(due_at=None)
        elif invoice.state not in Invoice.UNDER_WAY:
            finished = was_read and now > invoice.watched_until
            row.filter(due_at=booked).update(due_at=None if finished else now + SELDOM)
    return True


def read_invoice(invoice: Invoice) -> bool:
    """Ask BTCPay Server how it stands, and act on that. Gives whether there was an answer."""
    asked_at = timezone.now()
    try:
        if not (store := BtcpayStore.objects.first()):
            raise btcpay.Unavailable("No store is connected.")
        found = [one for one in client_of(store).invoices(invoice.order.code) if one.id == invoice.btcpay_id]
        if not found:
            raise btcpay.Unavailable(f"{invoice} of {invoice.order} is not in the store, or is archived.")
    except btcpay.Unavailable as error:
        _note_trouble(error.message)
        _take_silence(invoice)
        return False
    _note_trouble("")
    _take_reading(invoice, found[0], store.store_id, asked_at)
    return True


@transaction.atomic
def _take_silence(invoice: Invoice) -> None:
    _lock(invoice)
    since = max(invoice.expires_at, invoice.read_at or invoice.expires_at)
    if invoice.state in Invoice.UNDER_WAY and timezone.now() > since + UNREADABLE_AFTER:
        _change(invoice, State.UNREADABLE, invoice.paid)


@transaction.atomic
def _take_reading(invoice: Invoice, reading: btcpay.Reading, store_id: str, asked_at: datetime) -> None:
    _lock(invoice)
    if invoice.read_at and invoice.read_at > asked_at:  # a later reading overtook this one
        return
    invoice.read_at = asked_at
    invoice.save(update_fields=["read_at"])
    state = state_of(invoice, reading, store_id)
    paid = Decimal(0) if state == State.MISMATCHED else paid_of(invoice, reading)
    if (state, paid) != (invoice.state, invoice.paid):
        _change(invoice, state, paid)


def _change(invoice: Invoice, state: Invoice.State, paid: Decimal) -> None:
    processor, bought = by_processor(btcpay.NAME), invoice.bought
    # What billing has dealt with comes back only with more money, or when money that was counted falls away.
    news = invoice.needs_decision or not invoice.decided_at or paid > invoice.paid
    doubtful = state in _DOUBTFUL or (state == State.INVALID and paid > 0)
    fell_away = invoice.counted and state != invoice.state and (state == State.INVALID or paid < invoice.paid)
    fell_away |= invoice.counted and invoice.needs_decision and state != State.SETTLED  # until billing has seen it
    invoice.state, invoice.paid, invoice.needs_decision = state, paid, (doubtful and news) or fell_away
    if state == State.SETTLED and invoice.refunds.exists() and not invoice.counted:
        invoice.needs_decision = is_owed(bought)  # money that is going back pays for nothing by itself
    pays = state == State.SETTLED and is_owed(bought) and not invoice.needs_decision
    invoice.counted |= pays
    invoice.save(update_fields=["state", "paid", "needs_decision", "counted"])
    add_order_history(invoice.order, processor, f"invoice.{state}", in_words(invoice), invoice=str(invoice.pk))
    if pays:
        _confirm(processor, bought)
    elif state in (State.PROCESSING, State.LATE) and is_owed(bought):
        _signal(processor, bought)  # so that the hold does not run out while the network confirms
    if state == State.SETTLED and not invoice.needs_decision:
        _refund_the_rest(invoice)
    _withdraw_signal(processor, invoice)


def _withdraw_signal(actor: User, invoice: Invoice) -> None:
    """The money that this invoice signalled never came, or goes back. The team can pay again, and its hold runs out."""
    bought, order = invoice.bought, invoice.order
    bought.refresh_from_db()
    if bought.payment != Order.Payment.SIGNALLED or bought.transaction or not bought.stands:
        return
    open_ = Invoice.objects.filter(Q(state__in=Invoice.UNDER_WAY) | Q(needs_decision=True), **naming(bought))
    signals = HistoryEntry.objects.filter(subject=order.pk, action__in=["invoice.processing", "invoice.late"])
    if not open_.exists() and signals.filter(details__invoice=str(invoice.pk)).exists():
        bought.payment = Order.Payment.UNPAID
        bought.save(update_fields=["payment"])
        summary = f"Invoice {invoice.btcpay_id} paid for nothing, so {bought.amount} is still to be paid."
        add_order_history(order, actor, "invoice.withdrawn", summary, invoice=str(invoice.pk))


def _signal(actor: User, bought: Purchase) -> None:
    if isinstance(bought, Order):
        signal_payment(actor=actor, order=bought)
    else:
        signal_extension_payment(actor=actor, extension=bought)


def _confirm(actor: User, bought: Purchase) -> None:
    if isinstance(bought, Order):
        confirm_payment(actor=actor, order=bought)
    else:
        confirm_extension_payment(actor=actor, extension=bought)


def unspent(invoice: Invoice) -> Decimal:
    """What arrived, and neither paid for anything nor is going back already."""
    going_back = sum(refund.price for refund in invoice.refunds.all())
    return max(invoice.paid - going_back - (invoice.price if invoice.counted else 0), Decimal(0))


def _refund_the_rest(invoice: Invoice) -> None:
    if invoice.counted:
        cause = f"{invoice} was overpaid: {invoice.paid_amount} for {invoice.amount}."
    elif not invoice.bought.stands:
        cause = f"{invoice} was paid for {described(invoice.bought)}, which no longer stood."
    elif invoice.bought.payment == Order.Payment.CONFIRMED:
        cause = f"{invoice} was paid, though another payment was confirmed: first see whether there were two."
    else:
        cause = in_words(invoice)
    open_refund(invoice.bought, unspent(invoice), cause, invoice)


def decisions_on(invoice: Invoice) -> list[str]:
    possible = (is_owed(invoice.bought), unspent(invoice) > 0, True)
    return [decision for decision, may in zip(DECISIONS, possible, strict=True) if may]


@transaction.atomic
def decide_invoice(*, actor: User, invoice: Invoice, decision: str, note: str = "") -> Invoice:
    """Billing's word on an invoice that cannot confirm a payment by itself."""
    require_staff(actor, StaffRole.BILLING)
    _lock(invoice)
    if not invoice.needs_decision:
        raise Refused("invoice_decided", "This invoice needs no decision.")
    if decision not in decisions_on(invoice):
        raise Refused("decision_not_possible", f"For this invoice, choose from: {', '.join(decisions_on(invoice))}.")
    if not (note := printable(note).strip()) and decision == "dismiss":
        raise BadInput("note_needed", "Say in the note why nothing is to be done.")
    invoice.needs_decision, invoice.decided_at = False, timezone.now()
    invoice.counted |= decision == "confirm"
    invoice.save(update_fields=["needs_decision", "decided_at", "counted"])
    words = {"confirm": "to take it as paid", "refund": "to refund it", "dismiss": "that nothing is to be done"}
    summary = f"Decided about invoice {invoice.btcpay_id} {words[decision]}. {note}".strip()
    add_order_history(invoice.order, actor, "invoice.decided", summary, invoice=str(invoice.pk), decision=decision)
    if decision == "confirm":
        _confirm(actor, invoice.bought)
    if decision != "dismiss":
        _refund_the_rest(invoice)
    _withdraw_signal(actor, invoice)
    return invoice
