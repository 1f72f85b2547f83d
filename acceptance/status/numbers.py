"""A run's numbers beside the reference's and those of earlier versions, in two queries."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import Max, Q
from django.utils.translation import gettext as _

from acceptance.criteria.case import tolerance
from acceptance.criteria.figures import Figure
from acceptance.manifest import Criterion
from acceptance.models import Check, Run
from acceptance.status.plots import Plot, Point, plot_of
from acceptance.status.standing import CheckStanding, Standing
from common.verdicts import Verdict

EARLIER_VERSIONS = 7
_SLIGHT = Decimal("1e-6")
_OF_ITS_OWN = ("number", "seconds")  # the other measures are distances from the reference


def _rounded(amount: Decimal, digits: int) -> str:
    """To these significant digits, but never within its whole part."""
    if amount and not -7 < amount.adjusted() < 20:
        return f"{amount:.{digits}g}"
    return f"{Decimal(f'{amount:.{max(digits, amount.adjusted() + 1)}g}').normalize():,f}"


@dataclass(frozen=True)
class Number:
    one: CheckStanding
    criterion: Criterion
    figure: Figure | None  # None when its judge stated none
    reference: Decimal | None
    points: list[Point]

    def shown(self, amount: Decimal, digits: int = 6) -> str:
        return f"{_rounded(amount, min(digits, 4))} s" if self.criterion.duration else _rounded(amount, digits)

    @property
    def amount(self) -> Decimal | None:
        return self.figure.value if self.figure else None

    @property
    def what(self) -> str:
        if rule := self.criterion.number:
            what = rule.field if rule.pick == "last" else f"{rule.pick} of {rule.field}"
            return "" if what.casefold() == self.criterion.name.casefold() else what
        if self.criterion.images:
            return _("mean pixel difference of the worst image")
        names = {"seconds": _("time taken"), "difference": _("largest difference"), "cosine": _("lowest cosine")}
        return names[self.figure.measure] if self.figure else ""

    @property
    def value(self) -> str:
        return "" if self.amount is None else self.shown(self.amount)

    @property
    def spread(self) -> str:
        if not self.figure or not self.figure.ends:
            return ""
        median = self.figure.measure in _OF_ITS_OWN
        text = _("median of repeats, from %s to %s") if median else _("worst of repeats, from %s to %s")
        return text % tuple(map(self.shown, self.figure.ends))

    @property
    def theirs(self) -> str:
        return "" if self.reference is None else self.shown(self.reference)

    @property
    def change(self) -> str:
        if self.amount is None or not self.reference:
            return ""
        if not (share := (self.amount - self.reference) / abs(self.reference)):
            return _("the same")
        if abs(share) < _SLIGHT:
            return _("nearly the same")
        return f"{'+' if share > 0 else '−'}{_rounded(abs(share) * 100, 2)}%"

    @property
    def bound(self) -> str:
        if not self.figure:
            return ""
        bounds, arrays = self.figure.bounds, self.criterion.arrays
        if arrays and arrays.rel_tol and self.figure.measure == "difference":
            return _("within %s of each value") % tolerance(arrays.abs_tol, arrays.rel_tol)
        low, high = (None if end is None else self.shown(end) for end in (bounds.low, bounds.high))
        if low and high:
            return _("exactly %s") % low if bounds.low == bounds.high else _("%s to %s") % (low, high)
        return _("at least %s") % low if low else _("at most %s") % high if high else ""

    @property
    def margin(self) -> str:
        """Empty where it would not explain the verdict, so that room to spare never stands beside a failure."""
        if not (figure := self.figure) or figure.value is None:
            return ""
        each = self.criterion.number and not self.criterion.number.by_median
        margins = map(figure.bounds.margin, figure.ends if each and figure.ends else [figure.value])
        least, verdict = min((one for one in margins if one is not None), default=None), self.one.check.verdict
        if least is not None and least < 0 and verdict == Verdict.FAILED:
            return _("%s outside") % self.shown(-least, 3)
        if least is not None and least >= 0 and verdict == Verdict.PASSED:
            return _("%s to spare") % self.shown(least, 3) if least else _("none to spare")
        return ""

    @cached_property
    def plot(self) -> Plot | None:
        if not self.figure or self.amount is None or len(self.points) < 2:
            return None
        return plot_of(self.points, self.figure.bounds, self.shown)


@dataclass(frozen=True)
class Numbers:
    rows: list[Number]
    reference_version: int | None = None

    @cached_property
    def plotted(self) -> bool:
        return any(row.plot for row in self.rows)


def numbers_of(standing: Standing) -> Numbers:
    run, checks = standing.run, {one.check.key: one for one in standing.checks}
    own = [
        (criterion, one)
        for criterion in run.version.manifest.result
        if (one := checks.get(criterion.key)) and _has_row(criterion, one.check)
    ]
    if not own:
        return Numbers([])
    versions = _earlier(run)
    found = Check.objects.filter(job__in=versions, key__in=[criterion.key for criterion, _one in own])
    earlier = {(row["job"], row["key"]): row for row in found.values("job", "key", "verdict", "figure")}
    rows = []
    for criterion, one in own:
        figure = _read(one.check.figure)
        points, reference = [], figure.theirs if figure else None
        for column, (pk, number) in enumerate(versions.items()):
            row = earlier.get((pk, criterion.key))
            then = _read(row["figure"]) if row else None
            if row and then and then.value is not None and figure and figure.is_like(then):
                is_reference = pk == run.baseline_run_id
                points.append(Point(column, number, then.value, row["verdict"], is_reference))
                if is_reference and reference is None and then.measure in _OF_ITS_OWN:
                    reference = then.value
        if figure and figure.value is not None:
            points.append(Point(len(versions), run.version.number, figure.value, one.check.verdict))
        rows.append(Number(one, criterion, figure, reference, points))
    return Numbers(rows, versions[run.baseline_run_id] if run.baseline_run_id else None)


def _has_row(criterion: Criterion, check: Check) -> bool:
    """Images and arrays that are compared with nothing have no number, and so a row only if they did not pass."""
    images, arrays = criterion.images, criterion.arrays
    if criterion.number or criterion.duration or (images and images.equals) or (arrays and arrays.compares):
        return True
    return bool(images or arrays) and check.verdict != Verdict.PASSED


def _read(stored: Any) -> Figure | None:
    return Figure.model_validate(stored) if stored else None


def _earlier(run: Run) -> dict[UUID, int]:
    """By run, oldest version first: the reference, and the last full run before this one of each earlier version."""
    full = Run.objects.filter(environment=run.environment_id, diagnostic=False, trial=False)
    before = full.filter(number__lt=run.number, version__number__lt=run.version.number, job__state="finished")
    last = before.values("version__number").annotate(last=Max("number")).order_by("-version__number").values("last")
    wanted = Q(environment=run.environment_id, number__in=last[:EARLIER_VERSIONS]) | Q(pk=run.baseline_run_id)
    rows = Run.objects.filter(wanted).order_by("version__number")
    found = dict(rows.values_list("pk", "version__number"))
    reference = found[run.baseline_run_id] if run.baseline_run_id else None
    return {pk: number for pk, number in found.items() if number != reference or pk == run.baseline_run_id}
