"""The forms for reclaiming and quarantine."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from orders.forms.fields import text_field
from orders.models import Gpu


class RevocationForm(forms.Form):
    note = text_field(_("Note"), required=False)


class WipeForm(forms.Form):
    note = text_field(_("How it was wiped"), help_text=_("Such as: reinstalled from the image, data disks erased."))


class GpuDecisionForm(forms.Form):
    gpus = forms.ModelMultipleChoiceField(Gpu.objects.none(), label=_("GPUs"), widget=forms.CheckboxSelectMultiple)
    reason = text_field(_("Reason"))

    def __init__(self, *args: Any, gpus: QuerySet[Gpu], only: str | None = None, **kwargs: Any) -> None:
        """All are ticked at first, or the one whose number is `only`."""
        super().__init__(*args, **kwargs)
        field: Any = self.fields["gpus"]
        field.queryset = gpus
        self.initial["gpus"] = [gpu.pk for gpu in gpus if only in (None, str(gpu.index))]
