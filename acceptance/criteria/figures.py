"""The number that a stored check measured, and the bounds that it was held to.

They are read back from the judges' own sentences, which every run has stored: a step's facts are too large for a page.
What is not recognised has no figure. A figure only illustrates its check, whose verdict stands.
"""

import re
from dataclasses import dataclass
from decimal import Decimal

from acceptance.manifest import Criterion, DurationRule, NumberRule
from acceptance.manifest.criteria import DEFAULT_MAX_DIFF

_N = r"-?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,5})?"
_AMOUNT = (
    rf"(?P<value>{_N})(?: s)?(?=$|;|,| on line )"
    rf"(?:, the median of [0-9]+ repeats, from (?P<least>{_N})(?: s)? to (?P<most>{_N}))?"
    rf"(?:.*?; the reference's (?P<theirs>{_N}))?"
)
# By kind: the start of `expected`, which says what is measured, and the start of `observed`.
_SENTENCES = {
    "number": (r"The .*? is finite", _AMOUNT),
    "duration": (r"The workload takes ", _AMOUNT),
    "images": (
        r"Each of .*? decodes",
        rf"[0-9,]+ of [0-9,]+ images? sound; (?:the largest difference is (?P<value>{_N}), in |the same pixels as)",
    ),
    "arrays": (r"Each array.*? is finite", rf"[0-9,]+ arrays? in .*; the lowest cosine is (?P<value>{_N}), in "),
}


@dataclass(frozen=True)
class Figure:
    subject: str  # figures are of one thing only where this is the same
    value: Decimal
    ends: tuple[Decimal, ...]  # the least and the most of its repeats
    theirs: Decimal | None  # the reference's, where it was compared with that


@dataclass(frozen=True)
class Bounds:
    low: Decimal | None = None
    high: Decimal | None = None

    def margin(self, value: Decimal) -> Decimal | None:
        """How far inside the nearer bound it lies. Negative outside."""
        room = [] if self.low is None else [value - self.low]
        return min(room if self.high is None else [*room, self.high - value], default=None)


def has_figure(criterion: Criterion) -> bool:
    return criterion.kind in _SENTENCES


def figure_of(kind: str, expected: str, observed: str) -> Figure | None:
    subject, found = (re.match(*pair) for pair in zip(_SENTENCES[kind], (expected, observed), strict=True))
    if not (subject and found):
        return None
    numbers = {name: Decimal(text.replace(",", "")) for name, text in found.groupdict().items() if text}
    ends = tuple(numbers[end] for end in ("least", "most") if end in numbers)
    return Figure(subject[0], numbers.get("value", Decimal(0)), ends, numbers.get("theirs"))


def bounds_of(criterion: Criterion, theirs: Decimal | None) -> Bounds:
    """A bound that rests on the reference is left out while there is no value of its."""
    if rule := criterion.number:
        lows = [_limit(rule, rule.min, theirs, -1), _around(rule, rule.equals, theirs, -1)]
        highs = [_limit(rule, rule.max, theirs, 1), _around(rule, rule.equals, theirs, 1)]
        return Bounds(
            max((one for one in lows if one is not None), default=None),
            min((one for one in highs if one is not None), default=None),
        )
    if criterion.duration:
        return Bounds(high=_limit(criterion.duration, criterion.duration.max, theirs, 1))
    if images := criterion.images:
        return Bounds(high=_exact(DEFAULT_MAX_DIFF if images.max_diff is None else images.max_diff))
    return Bounds(low=_exact(criterion.arrays and criterion.arrays.min_cosine))


def _limit(rule: NumberRule | DurationRule, term: object, theirs: Decimal | None, side: int) -> Decimal | None:
    return _around(rule, term, theirs, side) if term == "reference" else _exact(term)


def _around(rule: NumberRule | DurationRule, term: object, theirs: Decimal | None, side: int) -> Decimal | None:
    if (target := theirs if term == "reference" else _exact(term)) is None:
        return None
    return target + side * max(Decimal(str(rule.abs_tol or 0)), Decimal(str(rule.rel_tol or 0)) * abs(target))


def _exact(number: object) -> Decimal | None:
    return None if number is None else Decimal(str(number))
