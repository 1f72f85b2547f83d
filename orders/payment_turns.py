"""What is open on an order's money: paying, confirming, doubtful invoices and refunds."""

from collections.abc import Iterator
from functools import cache, cached_property, partial

from django.urls import reverse
from django.utils.translation import gettext as _

from orders.btcpay import NAME
from orders.invoice_states import in_words
from orders.models import BtcpayStore, Invoice, Order, Purchase, Refund
from orders.purchases import address_of, described
from orders.whose_turn import BILLING, Turn, origin, person_in_team, team_members

Payment = Order.Payment


class PaymentTurns:
    """Of one order. It keeps what it reads, so that more extensions take no more queries."""

    def __init__(self, order: Order) -> None:
        self._order, self._in_team, self._origin = order, cache(person_in_team), cache(origin)
        self._invoices = list(order.related("invoices"))

    @cached_property
    def _btcpay(self) -> bool:
        return BtcpayStore.objects.exists()

    def to_pay(self, bought: Purchase) -> Iterator[Turn]:
        if bought.payment == Payment.CONFIRMED:
            return
        order = self._order
        if isinstance(bought, Order):
            extension, buyer, signalled = None, bought.ordered_by, "payment.signalled"
        else:
            extension, buyer, signalled = bought.pk, bought.requested_by, "extension.payment_signalled"
        invoices = [invoice for invoice in self._invoices if invoice.extension_id == extension]
        if any(invoice.needs_decision or invoice.state == Invoice.State.PROCESSING for invoice in invoices):
            return  # nobody should pay again, or confirm what the network has not
        turn = partial(Turn, about=str(bought.pk), detail=f"For {described(bought)}.")
        if bought.payment == Payment.UNPAID:
            online = bool(bought.price) and self._btcpay
            yield turn(
                kind="unpaid",
                who=team_members(order),
                asked=self._in_team(buyer, order),
                text=f"Pay {bought.amount}" + ("" if online else ", and say so on the order"),
                advice=_("%s confirms the payment by itself.") % NAME
                if online
                else _("The reference to quote is %s.") % order.code,
                link=order.get_absolute_url() + ("#extensions" if extension else ""),  # as the API's inbox has it
                shortcut=address_of(bought, "pay") if online else reverse("order-payment", args=[order.code]),
                posts=online,
                button=_("Pay now") if online else _("How to pay"),
                since=bought.created_at,
                caused_by=buyer.pk,
            )
        elif bought.payment == Payment.SIGNALLED:
            confirm = address_of(bought, "confirm-payment")
            named = f" Transaction {bought.transaction}." if bought.transaction else ""
            yield turn(
                kind="payment",
                who=BILLING,
                text=f"Confirm that {bought.amount} arrived",
                detail=f"For {described(bought)}.{named}",
                link=bought.get_absolute_url() if extension else confirm,
                shortcut=confirm,
                button=_("Confirm payment"),
                **self._origin(order.pk, signalled),
            )

    def for_billing(self) -> Iterator[Turn]:
        """These outlast the order."""
        code = self._order.code
        for invoice in self._invoices:
            if invoice.needs_decision:
                yield Turn(
                    kind="invoice",
                    about=f"{invoice.pk}:{invoice.state}",
                    who=BILLING,
                    text=f"Decide about an invoice of {invoice.amount}",
                    detail=in_words(invoice),
                    link=reverse("invoice-decide", args=[code, invoice.pk]),
                    button=_("Decide"),
                    **self._origin(self._order.pk, f"invoice.{invoice.state}"),
                )
        for refund in self._order.related("refunds").filter(state=Refund.State.DUE):
            yield Turn(
                kind="refund",
                about=str(refund.pk),
                who=BILLING,
                text=f"Refund {refund.amount}",
                detail=refund.cause,
                link=reverse("refund-record", args=[code, refund.pk]),
                button=_("Record the refund"),
                since=refund.created_at,
            )
