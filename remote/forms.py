"""Forms of the staff pages for hosts."""

from django import forms
from django.utils.translation import gettext_lazy

from common.pages import ReasonForm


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

    def clean_jump_port(self) -> int:
        return self.cleaned_data["jump_port"] or 22


class NewHostForm(HostForm):
    host_key = forms.CharField(
        label=gettext_lazy("Host key"),
        required=False,
        max_length=10_000,
        widget=forms.Textarea(attrs={"rows": 2, "class": "code-input"}),
        help_text=gettext_lazy("From /etc/ssh/ssh_host_ed25519_key.pub. Left empty, the first test pins what it sees."),
    )
    jump_host_key = forms.CharField(
        label=gettext_lazy("Jump host key"),
        required=False,
        max_length=10_000,
        widget=forms.Textarea(attrs={"rows": 2, "class": "code-input"}),
    )
    field_order = ["name", "address", "port", "login", "python", "host_key"]


class AcceptKeyForm(ReasonForm):
    fingerprint = forms.CharField(max_length=100, widget=forms.HiddenInput)
