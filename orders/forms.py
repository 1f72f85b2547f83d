"""The forms of offers, units and orders. Rules live in `actions`; these only read what was typed."""

import re
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from accounts.models import Tenant, User
from accounts.roles import WORKING_ROLES
from common.text import counted, listed
from orders.actions.catalogue import MOST_GPUS
from orders.actions.extensions import extension_price
from orders.listings import gpu_states, units_of
from orders.models import DURATIONS, Delivery, Gpu, Offer, Order, OrderingSettings, Reclaim, Unit
from orders.stock import available_gpus
from remote.models import Host

OFFER_FIELDS = [
    *("name", "description", "vendor", "gpu_model", "gpu_count", "memory_mib", "links"),
    *("cpu_cores", "ram_gib", "disk_gib", "currency", "price_3_days", "price_7_days", "price_30_days", "listed"),
]
UNIT_FIELDS = ["name", "offer", "kind", "manufacturer", "model", "serial", "host", "smaller_offers"]
SETTINGS_FIELDS = ["payment_instructions", "hold_hours", "holds_per_team"]


def teams_to_order_for(user: User) -> QuerySet[Tenant]:
    return Tenant.objects.filter(memberships__user=user, memberships__role__in=WORKING_ROLES).order_by("name")


def _choose(field: Any, rows: QuerySet, label: Any = str) -> None:
    field.label_from_instance = label
    field.queryset = rows


class RentalForm(forms.Form):
    days = forms.TypedChoiceField(label=_("Length"), choices=DURATIONS, coerce=int, initial=7, widget=forms.RadioSelect)
    preset = forms.ChoiceField(
        label=_("Preset"),
        choices=Order.Preset.choices,
        initial=Order.Preset.UBUNTU,
        widget=forms.RadioSelect,
        help_text=_("The software you expect, and the starter manifest that checks it."),
    )


class OrderForm(RentalForm):
    team = forms.ModelChoiceField(Tenant.objects.none(), label=_("Team"), empty_label=None)

    def __init__(self, *args: Any, user: User, offer: Offer, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _choose(self.fields["team"], teams_to_order_for(user))
        days: Any = self.fields["days"]
        days.choices = [(count, f"{label} · {offer.price_for(count):,} {offer.currency}") for count, label in DURATIONS]


class RenewalForm(RentalForm):
    offer = forms.ModelChoiceField(Offer.objects.none(), label=_("Offer"), empty_label=None)
    field_order = ["offer"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)

        def priced(offer: Offer) -> str:
            return f"{offer} · {' / '.join(f'{price:,}' for _days, price in offer.prices)} {offer.currency}"

        _choose(self.fields["offer"], Offer.objects.filter(listed=True).order_by("name"), priced)
        self.fields["offer"].help_text = _("Today's prices for 3, 7 and 30 days.")


class ExtensionForm(forms.Form):
    days = forms.TypedChoiceField(label=_("Length"), coerce=int, initial=7, widget=forms.RadioSelect)

    def __init__(self, *args: Any, order: Order, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        days: Any = self.fields["days"]
        days.choices = [(n, "{} · {:,} {}".format(label, *extension_price(order, n))) for n, label in DURATIONS]


class _NeverEchoed(forms.Textarea):
    """Shows `filled`, never what was sent: a refused text may be a private key."""

    filled = ""

    def format_value(self, value: Any) -> str:
        return self.filled


class SshKeysForm(forms.Form):
    keys = forms.CharField(
        label=_("Public keys"),
        widget=_NeverEchoed(attrs={"rows": 5, "class": "code-input", "spellcheck": "false", "autocomplete": "off"}),
        help_text=_("One a line, as in ~/.ssh/id_ed25519.pub. Never a private key."),
    )

    def __init__(self, *args: Any, earlier: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["keys"].widget.filled = "" if self.is_bound else earlier


class OrderingSettingsForm(forms.ModelForm):
    class Meta:
        model = OrderingSettings
        fields = SETTINGS_FIELDS
        widgets = {"payment_instructions": forms.Textarea(attrs={"rows": 6})}
        labels = {"hold_hours": _("Hours that an unpaid hold lasts"), "holds_per_team": _("Unconfirmed holds per team")}
        help_texts = {
            "payment_instructions": _("Shown as text, with the amount and reference, while a payment is open."),
            "hold_hours": _("For new holds. A signalled or confirmed payment keeps the hold."),
            "holds_per_team": _("Further orders get GPUs once a payment is confirmed. With 0, only paid orders hold."),
        }


class OptionalReasonForm(forms.Form):
    reason = forms.CharField(
        label=_("Reason"),
        required=False,
        max_length=4000,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text=_("Shown in the order's history."),
    )


class OwnerForm(OptionalReasonForm):
    user = forms.ModelChoiceField(User.objects.none(), label=_("Owner"))
    field_order = ["user"]

    def __init__(self, *args: Any, order: Order, role: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["user"]
        field.required = role == "acceptance"
        field.empty_label = None if field.required else _("The provider's approvers")
        people = User.objects.filter(memberships__tenant=order.tenant, memberships__role__in=WORKING_ROLES)
        _choose(field, people.order_by("email"), lambda user: f"{user} ({user.email})" if user.name else user.email)


class AllocationForm(forms.Form):
    unit = forms.ModelChoiceField(Unit.objects.none(), label=_("Unit"), empty_label=None)
    numbers = forms.CharField(
        label=_("GPU numbers"),
        required=False,
        max_length=500,
        help_text=_("Such as 0-3 or 0, 2. Left empty: those that the order already has there, else the first free."),
    )

    def __init__(self, *args: Any, user: User, order: Order, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.order = order
        self.held = order.allocated_gpus()
        held_in = self.held[0].unit_id if self.held else None
        # A renewal most likely goes on with what the earlier rental had.
        self.earlier = order.continues.deliveries.order_by("created_at").last() if order.continues else None
        free = available_gpus().filter(unit__in=order.offer.all_units()).values_list("unit", flat=True)
        self.initial["unit"] = held_in or (self.earlier.unit_id if self.earlier else free.first())

        def described(unit: Any) -> str:
            mine = f", {len(self.held)} held by this order" if unit.pk == held_in else ""
            states = gpu_states(unit)
            return f"{unit} · {states['available']} of {counted(sum(states.values()), 'GPU')} available{mine}"

        _choose(self.fields["unit"], units_of(user).filter(pk__in=order.offer.all_units()), described)

    def clean_numbers(self) -> set[int]:
        numbers: set[int] = set()
        for part in re.findall(r"[^,;\s]+", re.sub(r"\s*[-–]\s*", "-", self.cleaned_data["numbers"])):
            span = re.fullmatch(r"(\d{1,3})(?:-(\d{1,3}))?", part)
            if not span or int(span[2] or span[1]) < int(span[1]):
                raise forms.ValidationError(_("“%(part)s” is not a GPU number or a range.") % {"part": part})
            numbers.update(range(int(span[1]), int(span[2] or span[1]) + 1))
        return numbers

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if "unit" in data and "numbers" in data:
            data["gpus"] = self._gpus(data["unit"], data["numbers"])
        return data

    def _gpus(self, unit: Unit, numbers: set[int]) -> list[Gpu]:
        if numbers:
            gpus = list(unit.gpus.filter(index__in=numbers))
            if absent := sorted(numbers - {gpu.index for gpu in gpus}):
                raise forms.ValidationError(f"{unit} has no GPU {listed([str(number) for number in absent])}.")
            return gpus
        if self.held and self.held[0].unit_id == unit.pk:
            return self.held
        if self.earlier and self.earlier.unit_id == unit.pk and self.earlier.gpus.count() == self.order.gpu_count:
            return list(self.earlier.gpus.all())
        free = list(available_gpus().filter(unit=unit))
        if len(free) < self.order.gpu_count:
            raise forms.ValidationError(
                f"{unit} has {counted(len(free), 'available GPU')}; this order is for {self.order.gpu_count}."
            )
        return free[: self.order.gpu_count]


class DeliveryForm(AllocationForm):
    host = forms.ModelChoiceField(
        Host.objects.none(),
        label=_("Host"),
        empty_label=_("Choose a host"),
        help_text=_("The login that the customer gets, and their runs use."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)

        owing = Reclaim.objects.filter(wiped_at=None, continued_by=None)
        unreclaimed = set(owing.values_list("delivery__host", flat=True))

        def described(host: Host) -> str:
            notes = ["simulated"] * host.simulated + ["key not pinned"] * (not host.host_key)
            notes += ["not yet reclaimed"] * (host.pk in unreclaimed)
            return " · ".join([host.name, f"{host.login}@{host.address}:{host.port}", *notes])

        rented = Delivery.objects.filter(ended_at=None).exclude(order=self.order).values("host")
        _choose(self.fields["host"], Host.objects.exclude(pk__in=rented).order_by("name"), described)


class ReplacementForm(DeliveryForm):
    reason = forms.CharField(label=_("Reason"), max_length=4000, widget=forms.Textarea(attrs={"rows": 3}))
    quarantine = forms.BooleanField(
        label=_("Quarantine the GPUs that the order leaves"),
        required=False,
        help_text=_("Either way they are reclaimed before they are rented again."),
    )


class OfferForm(forms.ModelForm):
    class Meta:
        model = Offer
        fields = OFFER_FIELDS
        widgets = {"description": forms.Textarea(attrs={"rows": 3})}
        labels = {
            "price_3_days": _("Price for 3 days"),
            "price_7_days": _("Price for 7 days"),
            "price_30_days": _("Price for 30 days"),
            "listed": _("Listed: anyone can see and order it"),
        }
        help_texts = {
            "memory_mib": _("As the driver reports it."),
            "links": _("NVLink or XGMI; 0 for none."),
        }


class UnitForm(forms.ModelForm):
    class Meta:
        model = Unit
        fields = UNIT_FIELDS
        widgets = {"smaller_offers": forms.CheckboxSelectMultiple}
        labels = {"host": _("Inspection host"), "smaller_offers": _("Also rented in parts as")}
        help_texts = {
            "host": _("The provider's own login on this unit. A customer's comes with the delivery."),
            "smaller_offers": _("Optional. Offers of the same GPU model; each rental gets its own GPUs and host."),
        }


class NewUnitForm(UnitForm):
    gpus = forms.CharField(
        label=_("GPUs"),
        required=False,
        max_length=100_000,
        widget=forms.Textarea(attrs={"rows": 5, "class": "code-input"}),
        help_text=_(
            "How many, or a line for each with its UUID and serial; the output of nvidia-smi -L will do. "
            "Left empty: as many as the offer has."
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
        return gpus[: MOST_GPUS + 1]


class GpuForm(forms.Form):
    index = forms.IntegerField(label=_("Number"), min_value=0, max_value=999)
    uuid = forms.CharField(label=_("UUID"), required=False, max_length=80)
    serial = forms.CharField(label=_("Serial"), required=False, max_length=80)
