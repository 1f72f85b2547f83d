"""What an item is before it is stored."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypedDict
from uuid import UUID

from accounts.models import HistoryEntry
from notices.kinds import Kind
from orders.models import Order

REMINDER_HOURS = (3, 24, 72)  # before a rental's end
SHORTEST_DAYS = 3  # such a rental would get its first reminder at delivery, so it skips that one


@dataclass(frozen=True, kw_only=True)
class Need:
    kind: Kind
    about: str  # with the kind, it names this need for as long as it lasts
    audience: str
    text: str
    link: str
    since: datetime | None  # None for when it was first seen
    detail: str = ""
    order: Order | None = None
    caused_by: UUID | None = None  # who needs no e-mail about it
    due_at: datetime | None = None
    reminder: int = 0
    can_wait: bool = False  # listed after the others of its kind

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.about}"


class Origin(TypedDict):
    since: datetime | None
    caused_by: UUID | None


def origin(subject: UUID, *actions: str) -> Origin:
    """When one of these last happened to the subject, and who did it."""
    entry = HistoryEntry.objects.filter(subject=subject, action__in=actions).first()
    return Origin(since=entry.created_at if entry else None, caused_by=entry.actor_id if entry else None)


def reminder_hours(order: Order) -> tuple[int, ...]:
    return REMINDER_HOURS if order.days > SHORTEST_DAYS else REMINDER_HOURS[:-1]


def reminder_reached(order: Order) -> int:
    """The nearest mark that a running rental has passed, or 0 while its end is far off."""
    left = order.time_left
    return next((hours for hours in reminder_hours(order) if left is not None and left <= timedelta(hours=hours)), 0)
