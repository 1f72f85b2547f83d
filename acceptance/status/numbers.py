"""A run's numbers beside the reference's and those of earlier versions, in two queries."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from uuid import UUID

from django.db.models import Max, Q
from django.utils.translation import gettext as _

from acceptance.criteria.figures import Bounds, Figure, bounds_of, figure_of, has_figure
from acceptance.manifest import Criterion
from acceptance.models import Check, Run
from acceptance.status.plots import Plot, Point, plot_of
from acceptance.status.standing import CheckStanding, Standing
from common.verdicts import Verdict

EARLIER_VERSIONS = 7


def _rounded(amount: Decimal, digits: int) -> str:
    """To these significant digits, but never within its whole part."""
    if amount and not -7 < amount.adjusted() < 20:
        return f"{amount:.{digits}g}"
    return f"{Decimal(f'{amount:.{max(digits, amount.adjusted() + 1)}g}').normalize():,f}"


@dataclass(frozen=True)
class Number:
    one: CheckStanding
    criterion: Criterion
    figure: Figure | None  # None when the run got no value
    reference: Decimal | None
    bounds: Bounds
    points: list[Point]

    def shown(self, amount: Decimal, digits: int = 6) -> str:
        return _rounded(amount, digits) + " s" * bool(self.criterion.duration)

    @property
    def what(self) -> str:
        if rule := self.criterion.number:
            what = rule.field if rule.pick == "last" else f"{rule.pick} of {rule.field}"
            return "" if what.casefold() == self.criterion.name.casefold() else what
        names = {"duration": _("time taken"), "images": _("largest difference"), "arrays": _("lowest cosine")}
        return names[self.criterion.kind]

    @property
    def value(self) -> str:
        return self.shown(self.figure.value) if self.figure else ""

    @property
    def spread(self) -> str:
        ends = self.figure.ends if self.figure else ()
        return _("median of repeats, from %s to %s") % tuple(map(self.shown, ends)) if ends else ""

    @property
    def theirs(self) -> str:
        return "" if self.reference is None else self.shown(self.reference)

    @property
    def change(self) -> str:
        if not self.figure or not self.reference:
            return ""
        if not (share := (self.figure.value - self.reference) / abs(self.reference)):
            return _("the same")
        return f"{'+' if share > 0 else '−'}{_rounded(abs(share) * 100, 2)}%"

    @property
    def bound(self) -> str:
        low, high = (None if end is None else self.shown(end) for end in (self.bounds.low, self.bounds.high))
        if low and high:
            return _("exactly %s") % low if self.bounds.low == self.bounds.high else _("%s to %s") % (low, high)
        return _("at least %s") % low if low else _("at most %s") % high if high else ""

    @property
    def margin(self) -> str:
        """Empty where it would not explain the verdict, so that room to spare never stands beside a failure."""
        if not self.figure:
            return ""
        each = self.criterion.number and not self.criterion.number.by_median
        margins = map(self.bounds.margin, self.figure.ends if each and self.figure.ends else [self.figure.value])
        least, verdict = min((one for one in margins if one is not None), default=None), self.one.check.verdict
        if least is not None and least < 0 and verdict == Verdict.FAILED:
            return _("%s outside") % self.shown(-least, 3)
        if least is not None and least >= 0 and verdict == Verdict.PASSED:
            return _("%s to spare") % self.shown(least, 3) if least else _("none to spare")
        return ""

    @cached_property
    def plot(self) -> Plot | None:
        return plot_of(self.points, self.bounds, self.shown) if self.figure and len(self.points) > 1 else None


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
        (criterion, one, figure_of(criterion.kind, one.check.expected, one.check.observed))
        for criterion in run.version.manifest.result
        if has_figure(criterion) and (one := checks.get(criterion.key)) and one.check.observed
    ]
    own = [(criterion, one, figure) for criterion, one, figure in own if figure or criterion.number]  # NaN, for one
    if not own:
        return Numbers([])
    versions = _earlier(run)
    found = Check.objects.filter(job__in=versions, key__in=[criterion.key for criterion, *_ in own])
    earlier = {(row["job"], row["key"]): row for row in found.values("job", "key", "verdict", "expected", "observed")}
    rows = []
    for criterion, one, figure in own:
        points, reference = [], figure.theirs if figure else None
        for column, (pk, number) in enumerate(versions.items()):
            row = earlier.get((pk, criterion.key))
            then = figure_of(criterion.kind, row["expected"], row["observed"]) if row else None
            if row and then and one.check.expected.startswith(then.subject):
                is_reference = pk == run.baseline_run_id
                points.append(Point(column, number, then.value, row["verdict"], is_reference))
                # The reference's own difference or cosine was from the reference before it.
                if is_reference and reference is None and (criterion.number or criterion.duration):
                    reference = then.value
        if figure:
            points.append(Point(len(versions), run.version.number, figure.value, one.check.verdict))
        bounds = bounds_of(criterion, figure.theirs if figure else reference)
        rows.append(Number(one, criterion, figure, reference, bounds, points))
    return Numbers(rows, versions[run.baseline_run_id] if run.baseline_run_id else None)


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
