"""`number`: a value in metrics files is finite, within its bounds and, if asked, close to another."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from acceptance.criteria import repeats
from acceptance.criteria.case import Case, Judgement, Reading, joined, matches, one_file, tolerance
from acceptance.criteria.figures import Bounds, Figure, exact
from acceptance.manifest import NumberRule
from acceptance.steps.evidence import Shape, Unusable, read
from common.text import listed
from common.verdicts import Verdict
from remote.probe.metrics.numbers import AN_ERROR

_PICKED = {"last": "last", "min": "lowest", "max": "highest"}
_SIDES = {-1: "below", 1: "above", 0: "away from"}


class _Sample(Shape):
    line: int
    text: str
    file: str = ""  # none for what is worked out from many rows

    @property
    def place(self) -> str:
        return f" on line {self.line:,}" if self.line else ""


class _Value(_Sample):
    # Text, so that neither a long integer nor a tolerance's edge is lost to rounding.
    number: Annotated[str, Field(pattern=r"^-?[0-9]{1,400}(\.[0-9]{1,400})?(E[+-][0-9]{1,5})?$")]


class _Reading(Reading):
    count: int = 0
    picked: _Value | None = None
    not_finite: _Sample | None = None
    null: _Sample | None = None
    trailing_null: _Sample | None = None
    suspect_zero: _Sample | None = None


@dataclass(frozen=True)
class _Found:
    value: Decimal
    observed: str
    clause: str  # `loss is 0.3 on line 4 in m.csv`
    doubts: tuple[str, ...]


def expected(rule: NumberRule) -> str:
    terms, allowed = ["finite"], tolerance(rule.abs_tol, rule.rel_tol)
    for bound, words, side in ((rule.min, "at least", "below"), (rule.max, "at most", "above")):
        if bound == "reference":
            terms.append(f"at most {allowed} {side} the reference's" if allowed else f"{words} the reference's")
        elif bound is not None:
            terms.append(f"{words} {bound}")
    if rule.equals is not None:
        target = "the reference's" if rule.equals == "reference" else rule.equals
        terms.append(f"within {allowed} of {target}" if allowed else f"equal to {target}")
    return f"The {_picked(rule)} {rule.field} in {listed(list(rule.patterns))} is {listed(terms)}"


def judge_repeats(rule: NumberRule, cases: Sequence[Case]) -> Judgement:
    each, case = [repeats.attempt(_read, rule, case) for case in cases], cases[-1]
    values = [one.value for one in each if isinstance(one, _Found)]
    figure = _figure(rule, _theirs(rule, case))
    if len(values) == len(each):
        figure = figure.but(value=statistics.median(values), ends=repeats.ends(values))
    return replace(_of_repeats(rule, case, each), figure=figure)


def _of_repeats(rule: NumberRule, case: Case, each: Sequence[_Found | Judgement]) -> Judgement:
    found = [one for one in each if isinstance(one, _Found)]
    if len(found) < len(each):
        judged = [
            one if isinstance(one, Judgement) else _unbounded(one) if rule.by_median else _hold(rule, case, one)
            for one in each
        ]
        return replace(repeats.of_each(judged), baseline={})
    if len(found) == 1:
        return _hold(rule, case, found[0])
    values = [one.value for one in found]
    spread, doubts = repeats.spread(values, _shown), tuple(dict.fromkeys(d for one in found for d in one.doubts))
    median = _hold(rule, case, _Found(statistics.median(values), spread, f"{rule.field} is {spread}", doubts))
    if rule.by_median:
        return median
    together = repeats.of_each([_hold(rule, case, one) for one in found])
    return replace(together, observed=f"{median.observed}; each repeat is judged", baseline=median.baseline)


def _unbounded(found: _Found) -> Judgement:
    return Judgement(Verdict.PASSED, found.observed)


def _read(rule: NumberRule, case: Case) -> _Found | Judgement:
    if rule.file:
        if isinstance(where := one_file(case, rule.file), Judgement):
            return where
    elif (matched := matches(case, rule.patterns)).faults:
        return Judgement(Verdict.FAILED, "No value", f"{joined(matched.faults)}.")
    else:
        where = listed([file.name for file in matched.files], 3)
    reading = read(case.outcome, f"{case.key}:reading", _Reading)
    if reading.problem:
        return reading.failure()
    if broken := reading.not_finite:
        reason = f"{rule.field} is {broken.text}{broken.place} in {broken.file}, which is not a finite number."
        return Judgement(Verdict.FAILED, f"{broken.text}{broken.place}", reason)
    if (picked := reading.picked) is None or reading.count < 1:
        raise Unusable(f"The host sent no value of {rule.field}.")

    value, doubts = Decimal(picked.number), []
    observed = _shown(value)
    if reading.count > 1:
        observed += f"{picked.place}, the {_picked(rule).removesuffix(' of')} of {reading.count:,} values"
    if null := reading.trailing_null:
        doubts.append(f"{null.file} ends with {null.text} for {rule.field}{_why_null(null)}.")
    elif (null := reading.null) and rule.pick not in _PICKED:
        doubts.append(f"{null.file} has {null.text} for {rule.field}{_why_null(null)}. That row is left out.")
    if zero := reading.suspect_zero:
        doubts.append(f"{rule.field} is exactly 0{zero.place} in {zero.file}, which is how some trainers write NaN.")
    subject = rule.field if rule.pick in _PICKED else f"The {_picked(rule)} {rule.field}"
    clause = f"{subject} is {_shown(value)}{picked.place} in {picked.file or where}"
    return _Found(value, observed, clause, tuple(doubts))


def _why_null(null: _Sample) -> str:
    return null.place + ("" if null.text == AN_ERROR else ", which is how some tools write NaN")


def _hold(rule: NumberRule, case: Case, found: _Found) -> Judgement:
    value, observed, doubts, faults = found.value, found.observed, list(found.doubts), []
    theirs, allowed = _theirs(rule, case), tolerance(rule.abs_tol, rule.rel_tol)
    if "reference" in (rule.min, rule.max, rule.equals):
        if theirs is None:
            doubts.insert(0, case.no_baseline())
        else:
            observed += f"; the reference's {_shown(theirs)}"
    if isinstance(rule.min, int | float) and value < exact(rule.min):
        faults.append(f"below the minimum of {rule.min}")
    if isinstance(rule.max, int | float) and value > exact(rule.max):
        faults.append(f"above the maximum of {rule.max}")
    for term, sign, target, room in _targets(rule, theirs):
        distance = sign * (value - target) if sign else abs(value - target)
        if distance > room:
            named = f"the reference's {_shown(target)}" if term == "reference" else f"{target:g}"
            faults.append(f"{distance:.6g} {_SIDES[sign]} {named}, where {allowed or 'no difference'} is allowed")

    baseline = {"value": str(value)}
    if faults:
        return Judgement(Verdict.FAILED, observed, f"{found.clause}, {' and '.join(faults)}.", baseline)
    return Judgement(Verdict.NEEDS_REVIEW if doubts else Verdict.PASSED, observed, " ".join(doubts), baseline)


def _theirs(rule: NumberRule, case: Case) -> Decimal | None:
    compares = "reference" in (rule.min, rule.max, rule.equals)
    return Decimal(case.baseline["value"]) if compares and "value" in case.baseline else None


def _targets(rule: NumberRule, theirs: Decimal | None) -> Iterator[tuple[float | str | None, int, Decimal, Decimal]]:
    """Each term that a tolerance applies to: the side that it bounds (0 for both), its value, and the room allowed."""
    for term, sign in ((rule.min, -1), (rule.max, 1), (rule.equals, 0)):
        target = theirs if term == "reference" else exact(term) if term is not None and not sign else None
        if target is not None:
            yield term, sign, target, max(exact(rule.abs_tol or 0), exact(rule.rel_tol or 0) * abs(target))


def _figure(rule: NumberRule, theirs: Decimal | None) -> Figure:
    """All but its value."""
    lows, highs = ([exact(term)] if isinstance(term, int | float) else [] for term in (rule.min, rule.max))
    for _, sign, target, room in _targets(rule, theirs):
        # Adding even 0 would round a long integer.
        lows += [target - room if room else target] * (sign <= 0)
        highs += [target + room if room else target] * (sign >= 0)
    bounds = Bounds(max(lows, default=None), min(highs, default=None))
    return Figure(measure="number", subject=(rule.pick, rule.field, *rule.patterns), theirs=theirs, bounds=bounds)


def _picked(rule: NumberRule) -> str:
    return _PICKED.get(rule.pick, f"{rule.pick} of")


def _shown(value: Decimal) -> str:
    """As it was written, unless it is a mean with more digits than any measurement has."""
    return f"{value:.8g}" if len(value.as_tuple().digits) > 20 and value != value.to_integral() else f"{value:g}"
