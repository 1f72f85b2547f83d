"""The one door to a person's inbox. Each read takes a bounded number of rows from an index."""

from collections import Counter
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.models import User
from common.full_disk import if_there_is_room
from common.search import holding
from notices.inbox import audiences, refreshing
from notices.kinds import NEWS_KINDS, Kind
from notices.models import Item, NewsRead

PAGE_SIZE = 50
MAX_COUNTED = 99
_MAX_OWN = 2000
_SEARCHED = ("text", "detail", "order__code", "team__name")


@dataclass(frozen=True)
class Page:
    items: list[Item]
    next_cursor: str = ""  # empty on the last page


class Inbox:
    """Read in lanes. One person's own items are few; each of the provider's audiences grows with the whole fleet, so
    it is read by itself, in the order of its index, and no further than needed."""

    def __init__(self, user: User) -> None:
        with if_there_is_room():
            refreshing.follow_changes(of=user, most=10)  # what they have just done is gone when they come back
        self._items = Item.objects.exclude(barred=user.pk)
        read = NewsRead.objects.filter(user=user, until__gte=OuterRef("since"))
        self._own = audiences.own_items(user) & ~Q(Exists(read), kind__in=NEWS_KINDS)
        self._staff = audiences.staff_audiences(user)

    def page(
        self, *, kind: str = "", q: str = "", team: UUID | None = None, cursor: str = "", limit: int = PAGE_SIZE
    ) -> Page:
        wanted = self._items.filter(position__gt=cursor) if cursor else self._items
        if kind:
            wanted = wanted.filter(kind=kind)
        if team:
            wanted = wanted.filter(team=team)
        for word in q.split():
            wanted = wanted.filter(holding(word, *_SEARCHED))
        lanes = [wanted.filter(self._own), *(wanted.filter(audience=name) for name in self._staff)]
        found = _first_of_each(lanes, limit + 1)
        return Page(_items(found[:limit]), found[limit - 1][0] if len(found) > limit else "")

    def overview(self, per_kind: int) -> tuple[dict[Kind, int], Page]:
        """How many items each kind has, counted to just past MAX_COUNTED, and the first few of each."""
        lanes = [self._items.filter(audience=name, kind=kind) for name, kinds in self._staff.items() for kind in kinds]
        rows = _first_of_each([self._items.filter(self._own)], _MAX_OWN)
        rows += _first_of_each(lanes, MAX_COUNTED + 1) if lanes else []
        counts: Counter[str] = Counter()
        shown = []
        for row in sorted(rows):
            counts[row[2]] += 1
            if counts[row[2]] <= per_kind:
                shown.append(row)
        return {kind: counts[kind] for kind in Kind if kind in counts}, Page(_items(shown))


def _first_of_each(lanes: list[QuerySet[Item]], most: int) -> list[Any]:
    """(position, id, kind), in order, from one query. SQLite takes a limit inside a union only in a subquery."""
    first, *others = (
        Item.objects.filter(pk__in=lane.order_by("position").values("pk")[:most]).values_list("position", "pk", "kind")
        for lane in lanes
    )
    return sorted(first.union(*others, all=True) if others else first)


def _items(rows: list[Any]) -> list[Item]:
    return list(
        Item.objects.filter(pk__in=[row[1] for row in rows]).select_related("order", "team").order_by("position")
    )
