from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from inspections.live import MAX_BURN_SECONDS
from provisioning.actions.scripts import MAX_CHARACTERS, MAX_GRACE_HOURS, MAX_SECONDS, USUAL_SECONDS
from provisioning.models import Script
from provisioning.scripts import SHIPPED


def _code(rows: int) -> forms.Textarea:
    return forms.Textarea(attrs={"rows": rows, "class": "font-monospace", "spellcheck": "false", "wrap": "off"})


class ScriptForm(forms.Form):
    name = forms.SlugField(
        label=_("Name"), max_length=50, help_text=_("Saving under a known name makes its next version.")
    )
    prepare = forms.CharField(
        label=_("Prepare"),
        max_length=MAX_CHARACTERS,
        widget=_code(16),
        help_text=_(
            'Makes the login, admits $RACKPROOF_PORTAL_KEY, and writes {"login": "NAME"} to $RACKPROOF_ANSWER.'
        ),
    )
    revoke = forms.CharField(
        label=_("Revoke"),
        max_length=MAX_CHARACTERS,
        widget=_code(8),
        required=False,
        help_text=_("Shuts the tenant out and ends its processes, but keeps its files. Prepare must undo it."),
    )
    wipe = forms.CharField(
        label=_("Wipe"),
        max_length=MAX_CHARACTERS,
        widget=_code(8),
        help_text=_("Removes the login and all that is its own."),
    )
    timeout_seconds = forms.IntegerField(
        label=_("Time limit of each, in seconds"), min_value=1, max_value=MAX_SECONDS, initial=USUAL_SECONDS
    )


class RuleForm(forms.Form):
    script = forms.ChoiceField(label=_("Script"), required=False)
    prepare_once_paid = forms.BooleanField(
        label=_("Prepare once paid"),
        required=False,
        help_text=_("A confirmed payment starts the script. Otherwise operations start it on the order."),
    )
    grace_hours = forms.IntegerField(
        label=_("Grace period, in hours"),
        min_value=0,
        max_value=MAX_GRACE_HOURS,
        initial=48,
        help_text=_("How long data is kept where a final retrieval was planned and not checked."),
    )
    burn_seconds = forms.IntegerField(
        label=_("Burn after each rental, in seconds"),
        min_value=1,
        max_value=MAX_BURN_SECONDS,
        required=False,
        help_text=_("Empty: that of the inspection schedule's depth."),
    )
    variables = forms.CharField(
        label=_("Variables"),
        required=False,
        max_length=20_000,
        widget=_code(4),
        help_text=_("NAME=value on each line, such as IMAGE_PYTORCH for the container script."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        names = sorted({*Script.objects.values_list("name", flat=True), *SHIPPED})
        labelled = [(name, f"{name}: {SHIPPED[name]}" if name in SHIPPED else name) for name in names]
        self.fields["script"].choices = [("", _("None")), *labelled]  # type: ignore[attr-defined]

    def clean_variables(self) -> dict[str, str]:
        pairs = [line.partition("=") for line in self.cleaned_data["variables"].splitlines() if line.strip()]
        if bare := [name for name, sign, _value in pairs if not sign]:
            raise forms.ValidationError(_("Write NAME=value, not “%(line)s”."), params={"line": bare[0][:70]})
        return {name.strip(): value.strip() for name, _sign, value in pairs}
