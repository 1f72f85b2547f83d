"""The forms for reclaiming, quarantine and importing."""

import base64
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from common.errors import Problem
from orders.models import Gpu
from orders.spreadsheets import MOST_BYTES, text_of


def _text(label: Any, **options: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=4000, widget=forms.Textarea(attrs={"rows": 3}), **options)


class RevocationForm(forms.Form):
    note = _text(_("Note"), required=False)


class WipeForm(forms.Form):
    note = _text(_("How it was wiped"), help_text=_("Such as: reinstalled from the image, data disks erased."))


class GpuDecisionForm(forms.Form):
    gpus = forms.ModelMultipleChoiceField(Gpu.objects.none(), label=_("GPUs"), widget=forms.CheckboxSelectMultiple)
    reason = _text(_("Reason"))

    def __init__(self, *args: Any, gpus: QuerySet[Gpu], only: str | None = None, **kwargs: Any) -> None:
        """All are ticked at first, or the one whose number is `only`."""
        super().__init__(*args, **kwargs)
        field: Any = self.fields["gpus"]
        field.queryset = gpus
        self.initial["gpus"] = [gpu.pk for gpu in gpus if only in (None, str(gpu.index))]


def packed(source: str) -> str:
    """For a hidden field, in which a browser would change the line ends."""
    return base64.urlsafe_b64encode(source.encode()).decode()


class ImportForm(forms.Form):
    file = forms.FileField(label=_("CSV file"), widget=forms.FileInput(attrs={"accept": ".csv,.tsv,.txt"}))
    previewed = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["file"].required = not self.data.get("previewed")

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        try:
            if data.get("previewed"):
                data["source"] = base64.urlsafe_b64decode(data["previewed"]).decode()
            elif data.get("file"):
                data["source"] = text_of(data["file"].read(MOST_BYTES + 1))
        except Problem as problem:
            raise forms.ValidationError(problem.message) from None
        except ValueError:
            raise forms.ValidationError(_("The preview was damaged on its way. Choose the file again.")) from None
        return data
