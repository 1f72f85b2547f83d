"""Invoices, receipts, refunds and BTCPay Server."""

from orders import actions
from orders.actions.invoices import read_invoice
from orders.actions.refunds import open_refund
from tests.support.btcpay import simulated_btcpay

OWNED = """
order-pay extension-pay order-receipt extension-receipt invoice invoice-decide refund-record

api:order-receipt api:extension-receipt api:invoices api:invoice-decide api:refunds api:refund-record
"""

STAFF = "btcpay-connect btcpay-disconnect api:btcpay api:first-steps"

SHARED = "btcpay-webhook"


def values(rental, world):
    """An underpaid invoice of the order, and a refund. The store is disconnected again, so no walk calls it."""
    order, cast = rental.order, rental.cast
    with simulated_btcpay() as btcpay:
        actions.connect_btcpay(actor=cast.billing, **btcpay.credentials)
        invoice = actions.open_invoice(actor=cast.customer, bought=order)
        btcpay.pay(invoice.btcpay_id, "1"), btcpay.expire(invoice.btcpay_id)
        read_invoice(invoice)
        actions.disconnect_btcpay(actor=cast.billing)
    open_refund(order, order.price, "A sample.")
    return {"invoice_id": invoice.pk, "refund_id": order.refunds.get().pk}
