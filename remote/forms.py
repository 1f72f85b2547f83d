"""Forms of the staff pages for hosts."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy

from common.pages import ReasonForm
from remote import keys
from remote.enrolment.actions import MAX_HOURS, USUAL_HOURS
from remote.models import EnrolledMachine


class HostForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=100)
    address = forms.CharField(
        label=gettext_lazy("Address"),
        max_length=253,
        help_text=gettext_lazy("A host name or IP address. With a jump host, as the jump host sees it."),
    )
    port = forms.IntegerField(label=gettext_lazy("SSH port"), min_value=1, max_value=65535, initial=22)
    login = forms.CharField(
        label=gettext_lazy("Login"), max_length=64, help_text=gettext_lazy("The customer's commands run as this user.")
    )
    python = forms.CharField(
        label=gettext_lazy("Python path"),
        max_length=200,
        initial="python3",
        help_text=gettext_lazy("Python 3.8 or later. Nothing else has to be installed."),
    )
    jump_address = forms.CharField(label=gettext_lazy("Jump host address"), max_length=253, required=False)
    jump_port = forms.IntegerField(
        label=gettext_lazy("Jump host port"), min_value=1, max_value=65535, initial=22, required=False
    )
    jump_login = forms.CharField(label=gettext_lazy("Jump host login"), max_length=64, required=False)

    public_address = forms.CharField(
        label=gettext_lazy("Public address"),
        max_length=253,
        required=False,
        help_text=gettext_lazy(
            "Where customers connect, if that is not the address above. They then use no jump host."
        ),
    )
    public_port = forms.IntegerField(
        label=gettext_lazy("Public port"),
        min_value=1,
        max_value=65535,
        required=False,
        help_text=gettext_lazy("If it is not the SSH port."),
    )
    customer_jump_login = forms.CharField(
        label=gettext_lazy("Customers' login on the jump host"),
        max_length=64,
        required=False,
        help_text=gettext_lazy("Left empty, their command names none. They are never shown the portal's."),
    )

    def clean_jump_port(self) -> int:
        return self.cleaned_data["jump_port"] or 22


class NewHostForm(HostForm):
    host_key = forms.CharField(
        label=gettext_lazy("Host key"),
        required=False,
        max_length=10_000,
        widget=forms.Textarea(attrs={"rows": 2, "class": "code-input"}),
        help_text=gettext_lazy("From /etc/ssh/ssh_host_ed25519_key.pub. Left empty, the first one seen is trusted."),
    )
    jump_host_key = forms.CharField(
        label=gettext_lazy("Jump host key"),
        required=False,
        max_length=10_000,
        widget=forms.Textarea(attrs={"rows": 2, "class": "code-input"}),
    )
    field_order = ["name", "address", "port", "login", "python", "host_key"]
    field_order += ["jump_address", "jump_port", "jump_login", "jump_host_key"]


class TunnelForm(forms.Form):
    jump_address = forms.CharField(
        label=gettext_lazy("Jump host address"),
        max_length=253,
        help_text=gettext_lazy("A machine of yours with OpenSSH, which both the host and the portal can reach."),
    )
    jump_port = forms.IntegerField(label=gettext_lazy("Its SSH port"), min_value=1, max_value=65535, initial=22)
    jump_host_key = forms.CharField(
        label=gettext_lazy("Its host key"),
        max_length=10_000,
        widget=forms.Textarea(attrs={"rows": 2, "class": "code-input"}),
        help_text=gettext_lazy("From its /etc/ssh/ssh_host_ed25519_key.pub."),
    )
    jump_login = forms.CharField(label=gettext_lazy("The portal's login there"), max_length=64, initial="rackproof")
    login = forms.CharField(
        label=gettext_lazy("The tunnels' login there"),
        max_length=32,
        initial="tunnel",
        help_text=gettext_lazy("An account that is used for nothing else. All your tunnels can share it."),
    )
    port = forms.IntegerField(
        label=gettext_lazy("This host's port there"),
        min_value=1024,
        max_value=65535,
        required=False,
        help_text=gettext_lazy("Left empty, the first from 22001 that no other host has."),
    )
    ssh_port = forms.IntegerField(label=gettext_lazy("SSH port on the machine itself"), min_value=1, max_value=65535)
    public = forms.BooleanField(
        label=gettext_lazy("Customers connect straight to that port"),
        required=False,
        initial=True,
        help_text=gettext_lazy("Otherwise it is open only within the jump host, where they then need a login."),
    )


class EnrolmentForm(forms.Form):
    hours = forms.IntegerField(
        label=gettext_lazy("Hours until it expires"), min_value=1, max_value=MAX_HOURS, initial=USUAL_HOURS
    )


class ConfirmMachinesForm(forms.Form):
    """A tick and an address for each machine. One that arrived after the page was drawn is not ticked."""

    def __init__(self, *args: Any, machines: Sequence[EnrolledMachine], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.machines = machines
        for machine in machines:
            self.fields[f"take-{machine.pk}"] = forms.BooleanField(required=False, initial=True)
            self.fields[f"address-{machine.pk}"] = forms.CharField(
                required=False,
                max_length=253,
                initial=machine.address,
                widget=forms.TextInput(attrs={"aria-label": gettext_lazy("Address of %s") % machine}),
            )

    def rows(self) -> list[tuple[EnrolledMachine, str, forms.BoundField, forms.BoundField]]:
        return [
            (one, keys.fingerprint(one.host_key), self[f"take-{one.pk}"], self[f"address-{one.pk}"])
            for one in self.machines
        ]

    def clean(self) -> dict[str, Any]:
        typed = self.cleaned_data
        chosen = {one: typed.get(f"address-{one.pk}", "") for one in self.machines if typed[f"take-{one.pk}"]}
        if not chosen:
            raise forms.ValidationError(gettext_lazy("Tick at least one machine."))
        return {"chosen": chosen}


class AcceptKeyForm(ReasonForm):
    fingerprint = forms.CharField(max_length=100, widget=forms.HiddenInput)
