"""The forms of the inbox, e-mail notices and webhooks."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from accounts.models import Team
from notices.kinds import Kind
from notices.webhooks.event_types import groups_for


class InboxSearch(forms.Form):
    q = forms.CharField(required=False, max_length=100)
    kind = forms.ChoiceField(required=False, choices=Kind.choices)
    team = forms.UUIDField(required=False)
    cursor = forms.RegexField(r"^[0-9a-f]{1,50}\Z", required=False)


class NewsReadForm(forms.Form):
    until = forms.DateTimeField(required=False)


class MailKindsForm(forms.Form):
    def __init__(self, *args: Any, kinds: list[Kind], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields.update({kind.value: forms.BooleanField(label=kind.label, required=False) for kind in kinds})


class EventChoices(forms.CheckboxSelectMultiple):
    template_name = "notices/event_choices.html"

    def get_context(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        context = super().get_context(*args, **kwargs)
        widget = context["widget"]
        widget["ticked"] = [name for name, options, _at in widget["optgroups"] if any(o["selected"] for o in options)]
        return context


class WebhookForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100, help_text=_("What receives it, such as “CI”."))
    url = forms.CharField(
        label=_("Address"),
        max_length=2000,
        widget=forms.URLInput(attrs={"placeholder": "https://ci.example.com/hooks/rackproof"}),
        help_text=_("A public address. Prefer https: events name your orders and people."),
    )
    events = forms.MultipleChoiceField(
        label=_("Events"),
        required=False,
        widget=EventChoices,
        help_text=_("It gets everything that happens on the team’s orders, unless you tick some."),
    )
    active = forms.BooleanField(
        label=_("Turned on"),
        required=False,
        initial=True,
        help_text=_("A paused webhook misses what happens meanwhile."),
    )

    def __init__(self, *args: Any, team: Team | None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        events: Any = self.fields["events"]
        events.choices = [(name, list(group.items())) for name, group in groups_for(team).items()]
        if team is None:
            events.help_text = _("It gets everything on any order, offer, unit or host, unless you tick some.")
