"""Paying through BTCPay Server, receipts and refunds."""

from uuid import UUID

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from accounts.models import StaffRole
from accounts.roles import actor_of, require_staff, staff_actor
from common.api import problem
from common.errors import Problem
from common.pages import button_press, form_page
from orders import actions
from orders.access import invoice_for, purchase_for, refund_for
from orders.forms.payments import BtcpayForm, InvoiceDecisionForm, RefundForm
from orders.invoice_states import in_words
from orders.models import BtcpayStore, Invoice
from orders.purchases import described, order_of
from orders.receipts import receipt_for


@require_POST
def pay(request: HttpRequest, reference: str, extension_id: UUID | None = None) -> HttpResponse:
    actor = actor_of(request)
    bought = purchase_for(actor, reference, extension_id)
    back = order_of(bought).get_absolute_url()
    return button_press(request, lambda: actions.open_invoice(actor=actor, bought=bought), back=back)


@require_safe
def invoice(request: HttpRequest, reference: str, invoice_id: UUID) -> HttpResponse:
    """A page that moves on at once: the content security policy lets no form redirect to another site."""
    invoice = invoice_for(actor_of(request), reference, invoice_id)
    if invoice.state not in Invoice.UNDER_WAY:
        return redirect(invoice.order)
    response = render(request, "orders/invoice.html", {"invoice": invoice})
    response["Refresh"] = f"0; url={invoice.checkout_url}"
    return response


def decide_invoice(request: HttpRequest, reference: str, invoice_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    invoice = invoice_for(actor, reference, invoice_id)
    require_staff(actor, StaffRole.BILLING)
    return form_page(
        request,
        InvoiceDecisionForm,
        lambda data: actions.decide_invoice(actor=actor, invoice=invoice, **data).order,
        title=_("Decide about an invoice of %s") % invoice.order,
        intro=_("%(news)s It is for %(bought)s, from %(team)s. First look at it in BTCPay Server.")
        % {"news": in_words(invoice), "bought": described(invoice.bought), "team": invoice.order.team},
        button=_("Decide"),
        back=invoice.order.get_absolute_url(),
        invoice=invoice,
    )


@require_safe
def receipt(request: HttpRequest, reference: str, extension_id: UUID | None = None) -> FileResponse:
    return receipt_for(purchase_for(actor_of(request), reference, extension_id))


def record_refund(request: HttpRequest, reference: str, refund_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    refund = refund_for(actor, reference, refund_id)
    require_staff(actor, StaffRole.BILLING)
    return form_page(
        request,
        RefundForm,
        lambda data: actions.record_refund(actor=actor, refund=refund, **data),
        title=_("Refund %(amount)s to %(team)s") % {"amount": refund.amount, "team": refund.order.team},
        intro=_("%s Rackproof moves no money: agree with the team where it goes, send it, then record it here.")
        % refund.cause,
        button=_("Record"),
        back=refund.get_absolute_url(),
    )


def connect_btcpay(request: HttpRequest) -> HttpResponse:
    actor, store = staff_actor(request, StaffRole.BILLING), BtcpayStore.objects.first()
    return form_page(
        request,
        BtcpayForm,
        lambda data: actions.connect_btcpay(actor=actor, **data),
        title=_("Connect BTCPay Server"),
        intro=_("Customers then pay an invoice of your store, which confirms the payment once it is settled."),
        button=_("Connect"),
        back=reverse("ordering-settings"),
        done=_("Connected. The store now has a webhook to this portal."),
        initial={"url": store.url, "store_id": store.store_id} if store else {},
    )


def disconnect_btcpay(request: HttpRequest) -> HttpResponse:
    actor = staff_actor(request, StaffRole.BILLING)
    return form_page(
        request,
        forms.Form,
        lambda data: actions.disconnect_btcpay(actor=actor),
        title=_("Disconnect BTCPay Server"),
        intro=_("The API key is forgotten. Invoices under way can still be paid, but you have to confirm them."),
        button=_("Disconnect"),
        back=reverse("ordering-settings"),
        done=_("Disconnected. Remove the API key and the webhook in BTCPay Server."),
    )


@csrf_exempt
@login_not_required
@require_POST
def btcpay_webhook(request: HttpRequest) -> HttpResponse:
    try:
        # Read as a stream, since a middleware may have taken a body that calls itself a form.
        actions.take_btcpay_event(body=request.read(), signature=request.headers.get("BTCPay-Sig", ""))
    except Problem as error:
        return problem(error.status, error.code, error.message)
    return HttpResponse()
