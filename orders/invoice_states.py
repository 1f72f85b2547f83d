"""What a reading of an invoice means for its order."""

from decimal import Decimal

from orders import money
from orders.btcpay import NAME, Reading
from orders.models import Invoice

State = Invoice.State

_WORDS: dict[str, str] = {
    State.OPEN: "is open, and {paid} of {amount} has arrived.",
    State.PROCESSING: "is paid with {paid}, which the network has yet to confirm.",
    State.SETTLED: "is settled with {paid}.",
    State.EXPIRED: "expired unpaid. A new one can be made.",
    State.UNDERPAID: "ended with only {paid} of {amount} paid.",
    State.LATE: "was paid with {paid} after it expired, so any exchange rate in it is out of date.",
    State.MARKED: f"was marked as settled by hand in {NAME}, which saw {{paid}} of {{amount}}.",
    State.INVALID: f"is invalid: its payment was not confirmed in time, or it was marked so in {NAME}.",
    State.MISMATCHED: f"reads in {NAME} with another store, order, amount or currency than it was made with.",
    State.UNREADABLE: f"could not be read from {NAME}, so whether it was paid is not known.",
}


def in_words(invoice: Invoice) -> str:
    if invoice.state == State.OPEN and not invoice.paid:
        return f"{invoice} is open for {invoice.amount}."
    return f"{invoice} " + _WORDS[invoice.state].format(paid=invoice.paid_amount, amount=invoice.amount)


def is_as_made(invoice: Invoice, reading: Reading, store_id: str) -> bool:
    made = (store_id, invoice.order.code, invoice.price, invoice.currency)
    return made == (reading.store_id, reading.metadata.get("orderId"), reading.amount, reading.currency)


def paid_of(invoice: Invoice, reading: Reading) -> Decimal:
    """BTCPay rounds this to cents in a currency whose decimals it does not know. That is neither short nor over."""
    in_full = reading.status in ("Processing", "Settled") and reading.additional_status == "None"
    if in_full and invoice.currency != "BTC" and abs(reading.paid_amount - invoice.price) <= Decimal("0.005"):
        return invoice.price
    return money.trimmed(round(reading.paid_amount, money.decimals_of(invoice.currency)))


def state_of(invoice: Invoice, reading: Reading, store_id: str) -> Invoice.State:
    if not is_as_made(invoice, reading, store_id):
        return State.MISMATCHED
    if reading.status == "Settled":
        if reading.additional_status == "Marked":
            return State.MARKED
        return State.SETTLED if paid_of(invoice, reading) >= invoice.price else State.UNDERPAID
    if reading.status == "Expired":
        if reading.additional_status == "PaidLate":
            return State.LATE
        return State.UNDERPAID if reading.paid_amount or reading.additional_status == "PaidPartial" else State.EXPIRED
    return {"New": State.OPEN, "Processing": State.PROCESSING, "Invalid": State.INVALID}[reading.status]
