"""The forms of offers, units, GPUs and the ordering settings."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from orders.actions.catalogue import MAX_GPUS
from orders.forms.fields import labels_field
from orders.models import Offer, OrderingSettings, Server, Unit
from orders.terms import SPEEDS
from remote.models import Host

OFFER_FIELDS = [
    *("name", "description", "vendor", "gpu_model", "gpu_count", "memory_mib", "links", "ecc", "floors"),
    *("network_ports", "network_gbits"),
    *("cpu_cores", "ram_gib", "disk_gib", "currency", "price_3_days", "price_7_days", "price_30_days", "listed"),
]
UNIT_FIELDS = ["name", "offer", "kind", "manufacturer", "model", "serial", "host", "smaller_offers"]
SETTINGS_FIELDS = ["payment_instructions", "receipt_issuer", "hold_hours", "holds_per_team"]


class OfferForm(forms.ModelForm):
    class Meta:
        model = Offer
        fields = [name for name in OFFER_FIELDS if name != "floors"]
        widgets = {
            "description": forms.Textarea(attrs={"rows": 3}),
            "ecc": forms.Select(choices=[("", _("As the model has it")), (True, _("Yes")), (False, _("No"))]),
        }
        labels = {
            "price_3_days": _("Price for 3 days"),
            "price_7_days": _("Price for 7 days"),
            "price_30_days": _("Price for 30 days"),
            "listed": _("Listed: anyone can see and order it"),
        }
        help_texts = {
            "currency": _("Such as USD, EUR, USDT, USDC or BTC."),
            "memory_mib": _("As the driver reports it."),
            "links": _("NVLink or XGMI; 0 for none."),
            "ecc": _("Without ECC, a GPU needs the memory test to pass."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for key, (name, unit) in SPEEDS.items():
            self.fields[key] = forms.FloatField(label=f"{name} ({unit})", required=False, min_value=0)
        self.initial = {**self.initial, **self.instance.floors}

    def floor_fields(self) -> list[forms.BoundField]:
        return [self[key] for key in SPEEDS]

    def clean(self) -> dict[str, Any]:
        floors = {key: floor for key in SPEEDS if (floor := self.cleaned_data.pop(key, None))}
        return self.cleaned_data | {"floors": floors}


def _host_field() -> forms.ModelChoiceField:
    return forms.ModelChoiceField(
        Host.objects.in_service().order_by("name"),
        label=_("Inspection host"),
        required=False,
        help_text=_("The provider's own login on this machine. A customer's comes with the delivery."),
    )


class UnitForm(forms.ModelForm):
    host = _host_field()
    field_order = UNIT_FIELDS

    class Meta:
        model = Unit
        fields = [name for name in UNIT_FIELDS if name != "host"]
        widgets = {"smaller_offers": forms.CheckboxSelectMultiple}
        labels = {"smaller_offers": _("Also rented in parts as")}
        help_texts = {
            "smaller_offers": _("Optional. Offers of the same GPU model; each rental gets its own GPUs and host."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        servers = [] if self.instance._state.adding else list(self.instance.servers.all())
        if len(servers) > 1:
            del self.fields["host"]
        elif servers:
            self.initial = {**self.initial, "host": servers[0].host_id}


class _ListedGpus(forms.Form):
    gpus = forms.CharField(
        label=_("GPUs"),
        required=False,
        max_length=100_000,
        widget=forms.Textarea(attrs={"rows": 5, "class": "code-input"}),
        help_text=_(
            "How many, or a line for each with its UUID and serial; the output of nvidia-smi -L will do. "
            "Left empty: as many as the offer has, or for a server as the one before."
        ),
    )

    def clean_gpus(self) -> int | list[dict[str, Any]] | None:
        text = self.cleaned_data["gpus"].lstrip("\ufeff")
        if not text or re.fullmatch(r"\d{1,4}", text):
            return int(text) if text else None
        gpus: list[dict[str, Any]] = []
        for number, line in enumerate(map(str.strip, text.splitlines()), 1):
            if not line or line.startswith("MIG "):
                continue
            if found := re.fullmatch(r"GPU (\d{1,3}): .{0,200}\(UUID: ([\w-]+)\)", line):
                gpus.append({"index": int(found[1]), "uuid": found[2]})
            elif found := re.fullmatch(r"((?:GPU-)?[0-9a-f]{8}-[0-9a-f-]+)(?:[,;\s]+(\S*))?", line, re.IGNORECASE):
                gpus.append({"uuid": found[1], "serial": found[2] or ""})
            else:
                raise forms.ValidationError(_("Line %(number)d does not start with a GPU UUID.") % {"number": number})
        return gpus[: MAX_GPUS + 1]


class NewUnitForm(_ListedGpus, UnitForm):
    pass


class ServerForm(forms.Form):
    name = forms.CharField(
        max_length=100, help_text=_("Buyers see it in reports. Output that names it is matched to it.")
    )
    host = _host_field()
    serial = forms.CharField(max_length=100, required=False)
    labels = labels_field(_("Other labels"))


class NewServerForm(_ListedGpus, ServerForm):
    pass


class GpuForm(forms.Form):
    index = forms.IntegerField(label=_("Number"), min_value=0, max_value=999)
    uuid = forms.CharField(label=_("UUID"), required=False, max_length=80)
    serial = forms.CharField(label=_("Serial"), required=False, max_length=80)


class RackGpuForm(GpuForm):
    server = forms.ModelChoiceField(Server.objects.none())

    def __init__(self, *args: Any, unit: Unit, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["server"].queryset = unit.servers.all()  # type: ignore[attr-defined]


class OrderingSettingsForm(forms.ModelForm):
    class Meta:
        model = OrderingSettings
        fields = SETTINGS_FIELDS
        widgets = {
            "payment_instructions": forms.Textarea(attrs={"rows": 6}),
            "receipt_issuer": forms.Textarea(attrs={"rows": 3}),
        }
        labels = {
            "receipt_issuer": _("Your name and address on receipts"),
            "hold_hours": _("Hours that an unpaid hold lasts"),
            "holds_per_team": _("Unconfirmed holds per team"),
        }
        help_texts = {
            "payment_instructions": _(
                "Shown while a payment is open. {amount}, {currency} and {reference} are filled in, and a payment URI "
                "such as bitcoin:ADDRESS?amount={amount} gets a QR code. A line that starts with {only USDT} is "
                "shown only for prices in that currency."
            ),
            "hold_hours": _("For new holds. An order keeps its hold once the team says that it has paid."),
            "holds_per_team": _("Further orders get GPUs once a payment is confirmed. With 0, only paid orders hold."),
        }
