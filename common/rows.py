"""Read for many rows in one query what each would otherwise ask for itself."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeVar

from django.db.models import Model, QuerySet, Window
from django.db.models.functions import RowNumber

Row = TypeVar("Row", bound=Model)


def grouped(rows: Iterable[Row], field: str) -> defaultdict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, field)].append(row)
    return groups


def first_of_each(rows: QuerySet[Row], field: str, order_by: str, most: int = 1) -> QuerySet[Row]:
    """The first rows for each value of the field."""
    placed: QuerySet[Any] = rows.annotate(place=Window(RowNumber(), partition_by=field, order_by=order_by))
    return placed.filter(place__lte=most).order_by(order_by)
