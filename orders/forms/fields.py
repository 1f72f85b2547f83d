"""Fields that several forms use."""

import re
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _


def choose_from(field: Any, rows: QuerySet, label: Any = str) -> None:
    field.label_from_instance = label
    field.queryset = rows


def text_field(label: Any, **options: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=4000, widget=forms.Textarea(attrs={"rows": 3}), **options)


class Pairs(forms.CharField):
    """One `name: value` to a line. A tab also parts them, as in cells pasted from a spreadsheet."""

    def __init__(self, keys: tuple[str, str], *, example: str, value_needed: bool, most: int, **options: Any) -> None:
        widget = forms.Textarea(attrs={"rows": 4, "placeholder": example})
        super().__init__(required=False, widget=widget, **options)
        self.keys, self.example, self.value_needed, self.most = keys, example, value_needed, most

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        pairs = [(row[self.keys[0]], row[self.keys[1]]) for row in value]
        return "\n".join(f"{name}\t{rest}" if ":" in name else f"{name}: {rest}".rstrip() for name, rest in pairs)

    def clean(self, value: Any) -> list[dict[str, str]]:
        super().clean(value)
        rows = []
        for number, line in enumerate((value or "").splitlines(), 1):
            if not line.strip():
                continue
            parts = [part.strip() for part in re.split("\t" if "\t" in line else "[:：]", line.lstrip(), maxsplit=1)]
            if len(parts) < 2 or not parts[0] or (self.value_needed and not parts[1]):
                example = {"number": number, "example": self.example.splitlines()[0]}
                raise forms.ValidationError(_("Line %(number)s should look like “%(example)s”.") % example)
            if len(parts[0]) > 100 or len(parts[1]) > self.most:
                raise forms.ValidationError(_("Line %(number)s is too long.") % {"number": number})
            rows.append(dict(zip(self.keys, parts, strict=True)))
        return rows


def labels_field(label: Any) -> Pairs:
    return Pairs(
        ("part", "serial"),
        label=label,
        example="Chassis: S4821907\nPower supply 2:",
        value_needed=False,
        most=100,
        help_text=_("One part to a line. Leave nothing after the colon where the label is missing."),
    )
