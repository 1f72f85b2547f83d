"""Where the marks of a small plot go. `parts/plot.html` draws them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from acceptance.criteria.figures import Bounds

WIDTH, HEIGHT = 240, 56  # as in the template, which puts the versions' numbers below
_EDGE = 9


@dataclass(frozen=True)
class Point:
    column: int  # the same for a version in each of a page's plots
    version: int
    value: Decimal
    verdict: str
    is_reference: bool = False


@dataclass(frozen=True)
class Mark:
    point: Point
    x: int
    y: int
    shown: str


@dataclass(frozen=True)
class Plot:
    marks: list[Mark]
    limits: list[int]  # the height of each bound that is in sight
    band: tuple[int, int] | None  # what is allowed: its top, and its height


def plot_of(points: Sequence[Point], bounds: Bounds, shown: Callable[[Decimal], str]) -> Plot:
    limits = [limit for limit in (bounds.low, bounds.high) if limit is not None]
    amounts = [point.value for point in points] + limits
    least, most = min(amounts), max(amounts)

    def y(amount: Decimal) -> int:
        share = (most - amount) / (most - least) if most > least else Decimal("0.5")
        return _EDGE + round(share * (HEIGHT - 2 * _EDGE))

    marks = [
        Mark(point, round((point.column + 0.5) * WIDTH / (points[-1].column + 1)), y(point.value), shown(point.value))
        for point in points
    ]
    top, bottom = 0 if bounds.high is None else y(bounds.high), HEIGHT if bounds.low is None else y(bounds.low)
    return Plot(marks, [y(limit) for limit in limits], (top, bottom - top) if limits and bottom > top else None)
