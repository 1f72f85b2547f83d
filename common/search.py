"""Finding rows by what someone typed."""

from collections.abc import Callable
from typing import Any

from django.db.models import Q, QuerySet
from django.forms import Select
from django.utils.translation import gettext_lazy as _
from django_filters import BooleanFilter, CharFilter, FilterSet

Place = str | Callable[[str], Q]  # a field, or a condition of its own


def holding(text: str, *places: Place) -> Q:
    found = (place(text) if callable(place) else (f"{place}__icontains", text) for place in places)
    return Q(*found, _connector=Q.OR)


class Search(CharFilter):
    """The text, or each of its words, must be in one of `places`."""

    def __init__(self, *places: Place, each_word: bool = False, max_length: int = 100, **options: Any) -> None:
        super().__init__(max_length=max_length, **options)
        self.places, self.each_word = places, each_word

    def filter(self, rows: QuerySet, typed: str) -> QuerySet:
        texts = typed.split() if self.each_word else [typed]
        return rows.filter(*(holding(text, *self.places) for text in texts if text))


class InServiceUnlessAsked(FilterSet):
    """For rows that have a `retired_at`."""

    retired = BooleanFilter(
        "retired_at",
        lookup_expr="isnull",
        exclude=True,
        label=_("Showing"),
        widget=Select(choices=[("", _("In service")), ("true", _("Retired"))]),
    )

    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        asked = self.form.cleaned_data.get("retired")
        return super().filter_queryset(queryset if asked else queryset.filter(retired_at=None))
