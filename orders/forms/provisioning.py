"""The forms that give an order its GPUs and its host."""

import re
from collections import defaultdict
from copy import deepcopy
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from common.text import counted, listed
from orders.actions.renewals import gpus_to_keep
from orders.forms.fields import choose_from, text_field
from orders.listings import gpu_states, units_of
from orders.models import Delivery, Gpu, Order, Reclaim, Server, Unit
from orders.stock import available_gpus
from remote.models import Host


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
        # A renewal most likely goes on with what the earlier rental had, even for another offer.
        self.earlier = order.continues.deliveries.order_by("created_at").last() if order.continues else None
        free = available_gpus().filter(unit__in=order.offer.all_units()).values_list("unit", flat=True)
        keeps = order.provisioning == Order.Provisioning.WAITING and (gpus_to_keep(order) or not self.held)
        self.initial["unit"] = self.earlier.unit_id if self.earlier and keeps else held_in or free.first()

        def described(unit: Any) -> str:
            mine = f", {len(self.held)} held by this order" if unit.pk == held_in else ""
            states = gpu_states(unit)
            available = f"{states['available']} of {counted(sum(states.values()), 'GPU')} available{mine}"
            return " · ".join(filter(None, [unit.name, available, unit.caveat]))

        choose_from(self.fields["unit"], units_of(user).filter(pk__in=order.offer.all_units()), described)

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
        had = list(self.order.continues.last_gpus().filter(unit=unit)) if self.order.continues else []
        if len(had) == self.order.gpu_count:
            return had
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
        self.servers: dict[str, Server] = {}  # by the name of its field
        owing = Reclaim.objects.filter(wiped_at=None, continued_by=None)
        unreclaimed = set(owing.values_list("delivery__host", flat=True))

        inspects = {server.host_id: server for server in Server.objects.exclude(host=None).select_related("unit")}
        if self.earlier and not self.order.starts_at and self.initial["unit"] == self.earlier.unit_id:
            self.initial["host"] = self.earlier.host_id

        def described(host: Host) -> str:
            notes = ["simulated"] * host.simulated + ["key not pinned"] * (not host.host_key)
            if host.pk == self.initial.get("host"):
                notes.append(f"the host of {self.order.continues}")
            elif host.pk in unreclaimed:
                notes.append("not yet reclaimed")
            if host.pk in inspects:
                notes.append(f"inspects {inspects[host.pk]}")
            return " · ".join([host.name, f"{host.login}@{host.address}:{host.port}", *notes])

        rented = Delivery.objects.filter(ended_at=None).exclude(order=self.order).values("host")
        choose_from(self.fields["host"], Host.objects.in_service().exclude(pk__in=rented).order_by("name"), described)
        self._ask_by_server()

    def _ask_by_server(self) -> None:
        """Where the GPUs that it would get are in several servers, there is a host to choose for each."""
        held = [gpu for gpu in self.held or gpus_to_keep(self.order) if gpu.unit_id == self.initial["unit"]]
        gpus = held or available_gpus().filter(unit=self.initial["unit"])[: self.order.gpu_count]
        if len(ids := {gpu.server_id for gpu in gpus}) > 1:
            field = self.fields.pop("host")
            had = (
                {each.server_id: each.host_id for each in self.order.continues.last_deliveries()}
                if self.order.continues
                else {}
            )
            at = defaultdict(list)  # a server's only other login is most likely the customer's
            for pk, address in field.queryset.filter(servers=None).values_list("pk", "address"):  # type: ignore[attr-defined]
                at[address].append(pk)
            for server in Server.objects.filter(pk__in=ids):
                name = f"host_{server.position}"
                there = at[server.host.address] if server.host else []
                self.fields[name] = deepcopy(field)
                self.initial[name] = had.get(server.pk) or (there[0] if len(there) == 1 else None)
                self.fields[name].label, self.fields[name].help_text = _("Host on %s") % server, ""
                self.servers[name] = server

    def clean(self) -> dict[str, Any]:
        data = super().clean()
        if self.servers and not self.errors:
            data["hosts"] = {server: data.pop(name) for name, server in self.servers.items()}
        return data


class ReplacementForm(DeliveryForm):
    reason = text_field(_("Reason"))
    quarantine = forms.BooleanField(
        label=_("Quarantine the GPUs that the order leaves"),
        required=False,
        help_text=_("Either way they are reclaimed before they are rented again."),
    )

    def _ask_by_server(self) -> None:
        if len(ids := [each.server_id for each in self.order.current_deliveries() if each.server_id]) > 1:
            servers = Server.objects.filter(pk__in=ids)
            free = available_gpus().filter(unit=self.initial["unit"]).values("server")
            self.fields = {
                "server": forms.ModelChoiceField(servers, label=_("Server to replace")),
                "spare": forms.ModelChoiceField(
                    Server.objects.filter(pk__in=free),
                    label=_("In its place"),
                    required=False,
                    empty_label=_("The same server, with another login"),
                ),
                **self.fields,
            }
            self.fields["numbers"].help_text = _("Only to hand over part of the new server.")

    def clean(self) -> dict[str, Any]:
        if (spare := self.cleaned_data.pop("spare", None)) and not self.cleaned_data.get("numbers"):
            self.cleaned_data["numbers"] = set(available_gpus().filter(server=spare).values_list("index", flat=True))
        if "server" in self.fields and not self.cleaned_data.get("numbers"):
            return self.cleaned_data
        return super().clean()
