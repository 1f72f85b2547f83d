"""The forms of environments, runs and the decisions on them."""

from typing import Any, cast

from django import forms
from django.utils.translation import gettext_lazy as _

from acceptance.steps.builds import SETUP
from acceptance.steps.plan import step_names
from common.pages import ReasonForm


class EnvironmentForm(forms.Form):
    name = forms.CharField(max_length=50, help_text=_("Small letters, digits and hyphens, such as render-farm."))


class DiagnosticForm(forms.Form):
    steps = forms.MultipleChoiceField(
        initial=step_names,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("Steps that these need run too."),
    )
    only_input = forms.CharField(
        label=_("Only this input"),
        max_length=255,
        required=False,
        help_text=_("One match of loading.inputs, such as 057. Your command gets it as RACKPROOF_INPUT."),
    )

    def __init__(self, *data: Any, builds: bool) -> None:
        super().__init__(*data)
        steps = cast(forms.MultipleChoiceField, self.fields["steps"])
        steps.choices = [(step, step.capitalize()) for step in step_names() if builds or step != SETUP]


class ReviewForm(ReasonForm):
    verdict = forms.ChoiceField(
        label=_("Your verdict"), choices=[("passed", _("Passed")), ("failed", _("Failed"))], widget=forms.RadioSelect
    )
    field_order = ["verdict", "reason"]


class SignOffForm(ReviewForm):
    verdict = forms.ChoiceField(
        label=_("Your answer"),
        choices=[("passed", _("Sign off: asking less is fine")), ("failed", _("Refuse: keep it as strict as before"))],
        widget=forms.RadioSelect,
    )


class ReassignForm(ReasonForm):
    owner = forms.ChoiceField(label=_("New owner"))
    field_order = ["owner", "reason"]

    def __init__(self, *args: Any, people: list[tuple[str, str]], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["owner"].choices = people  # type: ignore[attr-defined]


class AdoptForm(ReasonForm):
    tasks = forms.CharField(
        widget=forms.Textarea(attrs={"rows": 2}),
        help_text=_("The work that this version is for, one task a line. A task that you take out has no reference."),
    )
    field_order = ["tasks", "reason"]

    def clean_tasks(self) -> list[str]:
        return str(self.cleaned_data["tasks"]).splitlines()


class AdoptWithWaiverForm(AdoptForm):
    waive_rollback = forms.CharField(
        label=_("Waiver of the rollback check"),
        max_length=4000,
        widget=forms.Textarea(attrs={"rows": 2}),
        help_text=_("Nothing shows that the present reference still works. Say why you adopt all the same."),
    )


class RollbackForm(ReasonForm):
    from_switch = forms.UUIDField(widget=forms.HiddenInput)


class SurveyForm(forms.Form):
    workdir = forms.CharField(
        label=_("Working folder"), max_length=1000, required=False, help_text=_("Default: the home folder.")
    )
    activate = forms.CharField(
        label=_("Command that activates the environment"),
        max_length=1000,
        required=False,
        help_text=_("Such as source .venv/bin/activate, or conda activate train."),
    )


class TextForm(forms.Form):
    text = forms.CharField(label=_("Your message"), max_length=4000, widget=forms.Textarea(attrs={"rows": 3}))


class QuestionForm(TextForm):
    subject = forms.CharField(max_length=200)
    field_order = ["subject", "text"]


class DestinationForm(forms.Form):
    destination = forms.CharField(max_length=4000, help_text=_("Where the manifest’s export.run sent the folder."))


class FolderForm(forms.Form):
    folder = forms.CharField(
        max_length=1000, help_text=_("On the host. A relative path starts at the manifest’s workdir.")
    )
