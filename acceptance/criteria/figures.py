"""The number that a judge measured, and the bounds that it held it to. It only illustrates the check's verdict."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict


@dataclass(frozen=True)
class Bounds:
    low: Decimal | None = None
    high: Decimal | None = None

    def margin(self, value: Decimal) -> Decimal | None:
        """How far inside the nearer bound it lies. Negative outside."""
        room = [] if self.low is None else [value - self.low]
        return min(room if self.high is None else [*room, self.high - value], default=None)


class Figure(BaseModel):
    """Stored as JSON, with its numbers as text."""

    model_config = ConfigDict(frozen=True)

    measure: Literal["number", "seconds", "difference", "cosine"]
    subject: tuple[str, ...] = ()  # what it was taken of
    value: Decimal | None = None  # None when there is none, or it would hide why the check did not pass
    ends: tuple[Decimal, ...] = ()  # the least and the most of its repeats
    theirs: Decimal | None = None  # the reference's, where it was compared with that
    bounds: Bounds = Bounds()

    def is_like(self, other: "Figure") -> bool:
        return (self.measure, self.subject) == (other.measure, other.subject)

    def but(self, **changed: Any) -> "Figure":
        return self.model_copy(update=changed)


def exact(number: float | str) -> Decimal:
    return Decimal(str(number))
