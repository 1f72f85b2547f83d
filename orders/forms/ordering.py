"""The forms for placing, renewing and extending an order, and for its keys and owners."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from accounts.models import Team, User
from accounts.roles import WORKING_ROLES
from orders.forms.fields import choose_from, text_field
from orders.models import DURATIONS, Offer, Order
from orders.money import figure
from orders.quotes import Quote, extension_quote, order_quote


def teams_to_order_for(user: User) -> QuerySet[Team]:
    return Team.objects.filter(memberships__user=user, memberships__role__in=WORKING_ROLES).order_by("name")


class _Filled(forms.Widget):
    """Shows `filled`, never what was sent."""

    filled = ""

    def format_value(self, value: Any) -> str:
        return self.filled


class _PresentQuotes(_Filled, forms.HiddenInput):
    pass


class PricedForm(forms.Form):
    """Carries the quotes that its page shows, and comes back with the new ones if the chosen one has changed."""

    quotes = forms.CharField(required=False, widget=_PresentQuotes)

    def show(self, quotes: Iterable[Quote]) -> None:
        self._quotes = {(quote.of, quote.days): quote for quote in quotes}
        self.fields["quotes"].widget.filled = " ".join(quote.digest for quote in self._quotes.values())

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        shown = data.pop("quotes", "").split()
        if self.errors:
            return data
        quote = self._quotes[data.get("offer") or next(iter(self._quotes))[0], data["days"]]
        if shown and quote.digest not in shown:
            raise forms.ValidationError(quote.news)
        return data | {"price": quote.price, "currency": quote.currency}


class RentalForm(PricedForm):
    days = forms.TypedChoiceField(label=_("Length"), choices=DURATIONS, coerce=int, initial=7, widget=forms.RadioSelect)
    preset = forms.ChoiceField(
        label=_("Preset"),
        choices=Order.Preset.choices,
        initial=Order.Preset.UBUNTU,
        widget=forms.RadioSelect,
        help_text=_("The software you expect, and the starter manifest that checks it."),
    )


class OrderForm(RentalForm):
    team = forms.ModelChoiceField(Team.objects.none(), label=_("Team"), empty_label=None)

    def __init__(self, *args: Any, user: User, offer: Offer, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choose_from(self.fields["team"], teams_to_order_for(user))
        days: Any = self.fields["days"]
        days.choices = [(count, f"{label} · {order_quote(offer, count).amount}") for count, label in DURATIONS]
        self.show(order_quote(offer, count) for count, _label in DURATIONS)


class RenewalForm(RentalForm):
    offer = forms.ModelChoiceField(Offer.objects.none(), label=_("Offer"), empty_label=None)
    field_order = ["offer"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)

        def priced(offer: Offer) -> str:
            return (
                f"{offer} · {' / '.join(figure(price, grouped=True) for _days, price in offer.prices)} {offer.currency}"
            )

        offers = Offer.objects.filter(listed=True).order_by("name")
        self.show(order_quote(offer, days) for offer in offers for days, _label in DURATIONS)
        choose_from(self.fields["offer"], offers, priced)
        self.fields["offer"].help_text = _("Today's prices for 3, 7 and 30 days.")


class ExtensionForm(PricedForm):
    days = forms.TypedChoiceField(label=_("Length"), coerce=int, initial=7, widget=forms.RadioSelect)

    def __init__(self, *args: Any, order: Order, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        days: Any = self.fields["days"]
        quotes = {label: extension_quote(order, count) for count, label in DURATIONS}
        days.choices = [(quote.days, f"{label} · {quote.amount}") for label, quote in quotes.items()]
        self.show(quotes.values())


class _NeverEchoed(_Filled, forms.Textarea):
    """A refused text may be a private key."""


class SshKeysForm(forms.Form):
    keys = forms.CharField(
        label=_("Public keys"),
        widget=_NeverEchoed(attrs={"rows": 5, "class": "code-input", "spellcheck": "false", "autocomplete": "off"}),
        help_text=_("One a line, as in ~/.ssh/id_ed25519.pub. Never a private key."),
    )


class OptionalReasonForm(forms.Form):
    reason = text_field(_("Reason"), required=False, help_text=_("Shown in the order's history."))


class OwnerForm(OptionalReasonForm):
    user = forms.ModelChoiceField(User.objects.none(), label=_("Owner"))
    field_order = ["user"]

    def __init__(self, *args: Any, order: Order, role: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["user"]
        field.required = role == "acceptance"
        field.empty_label = None if field.required else _("The provider's approvers")
        people = User.objects.filter(memberships__team=order.team, memberships__role__in=WORKING_ROLES)
        choose_from(field, people.order_by("email"), lambda user: user.name_and_address)
