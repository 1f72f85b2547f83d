"""Billing's forms for BTCPay Server, doubtful invoices and refunds."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from orders import btcpay, money
from orders.actions.invoices import decisions_on, unspent
from orders.actions.paying import MAX_TRANSACTION
from orders.forms.fields import text_field
from orders.models import Invoice


class BtcpayForm(forms.Form):
    url = forms.CharField(
        label=_("Server address"),
        max_length=300,
        help_text=_("As customers reach it, such as https://pay.example.com."),
    )
    store_id = forms.CharField(label=_("Store id"), max_length=100, help_text=_("From the store's general settings."))
    api_key = forms.CharField(
        label=_("API key"),
        max_length=100,
        widget=forms.PasswordInput(attrs={"autocomplete": "off"}),
        help_text=_("For this store alone, with %s. It is stored encrypted and never shown.")
        % ", ".join(btcpay.PERMISSIONS),
    )


class InvoiceDecisionForm(forms.Form):
    decision = forms.ChoiceField(label=_("Decision"), widget=forms.RadioSelect)
    note = text_field(_("Note"), required=False, help_text=_("Shown in the order's history."))

    def __init__(self, *args: Any, invoice: Invoice, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        labels = {
            "confirm": _("Confirm the payment of %s. This cannot be undone.") % invoice.amount,
            "refund": _("Refund %s") % money.amount(unspent(invoice), invoice.currency),
            "dismiss": _("Do nothing, and say why"),
        }
        field: Any = self.fields["decision"]
        field.choices = [(decision, labels[decision]) for decision in decisions_on(invoice)]


class RefundForm(forms.Form):
    owed = forms.TypedChoiceField(
        label=_("What became of it"),
        choices=[("yes", _("It is refunded")), ("no", _("Nothing is owed"))],
        coerce="yes".__eq__,
        initial="yes",
        widget=forms.RadioSelect,
    )
    transaction = forms.CharField(label=_("Transaction id of the refund"), max_length=MAX_TRANSACTION, required=False)
    note = text_field(_("Note"), required=False, help_text=_("For the order's history. Needed if nothing is owed."))
