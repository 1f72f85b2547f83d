"""A confirmed payment's receipt."""

from io import BytesIO
from pathlib import Path

from django.conf import settings
from django.http import FileResponse

from accounts.models import HistoryEntry
from common.database import release_connection
from common.errors import Refused
from common.pdf import render_pdf
from orders.btcpay import NAME
from orders.models import Invoice, Order, OrderingSettings, Purchase, Refund
from orders.purchases import naming, order_of

TEMPLATE = Path(__file__).with_name("receipt.typ")
_MOMENT = "%-d %b %Y at %H:%M UTC"


def receipt_for(bought: Purchase) -> FileResponse:
    if bought.payment != Order.Payment.CONFIRMED:
        raise Refused("payment_not_confirmed", "There is a receipt once the payment is confirmed.")
    order = order_of(bought)
    entries = HistoryEntry.objects.filter(subject=order.pk)
    if isinstance(bought, Order):
        number, what = order.code, f"{order.days} days"
        confirmed = entries.filter(action="payment.confirmed").first()
    else:
        place = list(order.extensions.values_list("pk", flat=True)).index(bought.pk) + 1
        number, what = f"{order.code}-E{place}", f"{bought.days} more days"
        confirmed = entries.filter(action="extension.payment_confirmed", details__extension=str(bought.pk)).first()
    invoice = Invoice.objects.filter(counted=True, **naming(bought)).first()
    facts = {
        "From": OrderingSettings.current().receipt_issuer or settings.SITE_URL,
        "To": order.team.name,
        "Order": order.code,
        "Confirmed": confirmed and confirmed.created_at.strftime(_MOMENT),
        "Confirmed by": confirmed and (confirmed.details.get("processor") or "The provider's billing staff"),
        "Paid through": invoice and f"{NAME}, invoice {invoice.btcpay_id}",
        "Transaction": bought.transaction and f"{bought.transaction} (as the customer gave it)",
    }
    refunds = Refund.objects.filter(**naming(bought)).exclude(state=Refund.State.NOT_OWED)
    data = {
        "number": number,
        "amount": bought.amount,
        "item": f"Rental of {order.hardware} for {what}",
        "facts": [[name, value] for name, value in facts.items() if value],
        "refunds": [[_refund_in_words(refund), refund.amount] for refund in refunds],
    }
    release_connection()
    pdf = BytesIO(render_pdf(TEMPLATE, data, owner=order.team_id))
    return FileResponse(pdf, as_attachment=True, filename=f"receipt-{number}.pdf", content_type="application/pdf")


def _refund_in_words(refund: Refund) -> str:
    state = f"Refunded on {refund.recorded_at:{_MOMENT}}" if refund.recorded_at else "Still to be refunded"
    return f"{state}{refund.transaction and ' in transaction '}{refund.transaction}. {refund.cause}"
