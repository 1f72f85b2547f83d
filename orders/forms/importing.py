"""The form that carries a spreadsheet through its preview."""

import base64
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from common.errors import Problem
from orders.spreadsheets import MAX_BYTES, text_of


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
                data["source"] = text_of(data["file"].read(MAX_BYTES + 1))
        except Problem as problem:
            raise forms.ValidationError(problem.message) from None
        except ValueError:
            raise forms.ValidationError(_("The preview was damaged on its way. Choose the file again.")) from None
        return data
