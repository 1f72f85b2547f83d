"""Fields that several forms use."""

from typing import Any

from django import forms
from django.db.models import QuerySet


def choose_from(field: Any, rows: QuerySet, label: Any = str) -> None:
    field.label_from_instance = label
    field.queryset = rows


def text_field(label: Any, **options: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=4000, widget=forms.Textarea(attrs={"rows": 3}), **options)
