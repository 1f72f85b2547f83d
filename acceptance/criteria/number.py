"""`number`: a value in a metrics file is finite, within its bounds and, if asked, close to another."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field

from acceptance.criteria.case import Case, Judgement, joined, matches
from acceptance.manifest import NumberRule
from acceptance.steps.evidence import Shape, Unusable, read
from common.text import listed
from common.verdicts import Verdict

_PICKED = {"last": "last", "min": "lowest", "max": "highest"}


class _Sample(Shape):
    line: int
    text: str

    @property
    def place(self) -> str:
        return f" on line {self.line:,}" if self.line else ""


class _Value(_Sample):
    # Text, so that neither a long integer nor a tolerance's edge is lost to rounding.
    number: Annotated[str, Field(pattern=r"^-?[0-9]{1,400}(\.[0-9]{1,400})?(E[+-][0-9]{1,5})?$")]


class _Reading(Shape):
    problem: str = ""
    undecided: bool = False
    count: int = 0
    last: _Value | None = None
    min: _Value | None = None
    max: _Value | None = None
    not_finite: _Sample | None = None
    trailing_null: _Sample | None = None
    suspect_zero: _Sample | None = None


def expected(rule: NumberRule) -> str:
    terms = ["finite"]
    terms += [f"at least {rule.min}"] if rule.min is not None else []
    terms += [f"at most {rule.max}"] if rule.max is not None else []
    if rule.equals is not None:
        target = "the reference's" if rule.equals == "reference" else rule.equals
        terms.append(f"within {_tolerance(rule)} of {target}" if _tolerance(rule) else f"equal to {target}")
    return f"The {_PICKED[rule.pick]} {rule.field} in {rule.file} is {listed(terms)}"


def judge(rule: NumberRule, case: Case) -> Judgement:
    found = matches(case, [rule.file])
    if found.faults:
        return Judgement(Verdict.FAILED, "No value", f"{joined(found.faults)}.")
    if len(found.files) > 1:
        several = listed([file.name for file in found.files], 3)
        return Judgement(Verdict.FAILED, "No value", f"{rule.file} must match one file, but matches {several}.")
    name = found.files[0].name
    reading = read(case.outcome, f"{case.key}:reading", _Reading)
    if reading.problem:
        verdict = Verdict.NOT_CHECKED if reading.undecided else Verdict.FAILED
        return Judgement(verdict, "No value", f"{name} {reading.problem}.")
    if broken := reading.not_finite:
        reason = f"{rule.field} is {broken.text}{broken.place} in {name}, which is not a finite number."
        return Judgement(Verdict.FAILED, f"{broken.text}{broken.place}", reason)
    picked: _Value | None = getattr(reading, rule.pick)
    if picked is None or reading.count < 1:
        raise Unusable(f"The host sent no value of {rule.field}.")

    value = Decimal(picked.number)
    observed = f"{value:g}"
    if reading.count > 1:
        observed += f"{picked.place}, the {_PICKED[rule.pick]} of {reading.count:,} values"
    faults, doubts = [], []
    if rule.min is not None and value < _exact(rule.min):
        faults.append(f"below the minimum of {rule.min}")
    if rule.max is not None and value > _exact(rule.max):
        faults.append(f"above the maximum of {rule.max}")
    if rule.equals == "reference" and "value" not in case.baseline:
        doubts.append(case.no_baseline())
    elif rule.equals is not None:
        target = _exact(case.baseline["value"] if rule.equals == "reference" else rule.equals)
        named = f"the reference's {target:g}" if rule.equals == "reference" else f"{target:g}"
        observed += f"; {named}" if rule.equals == "reference" else ""
        distance = abs(value - target)
        if distance > max(_exact(rule.abs_tol or 0), _exact(rule.rel_tol or 0) * abs(target)):
            faults.append(f"{distance:.6g} away from {named}, where {_tolerance(rule) or 'no difference'} is allowed")
    if null := reading.trailing_null:
        doubts.append(f"{name} ends with {null.text} for {rule.field}{null.place}, which is how some tools write NaN.")
    if zero := reading.suspect_zero:
        doubts.append(f"{rule.field} is exactly 0{zero.place} in {name}, which is how some trainers write NaN.")

    baseline = {"value": picked.number}
    if faults:
        reason = f"{rule.field} is {value:g}{picked.place} in {name}, {' and '.join(faults)}."
        return Judgement(Verdict.FAILED, observed, reason, baseline)
    return Judgement(Verdict.NEEDS_REVIEW if doubts else Verdict.PASSED, observed, " ".join(doubts), baseline)


def _exact(number: float | str) -> Decimal:
    return Decimal(str(number))


def _tolerance(rule: NumberRule) -> str:
    absolute = [str(rule.abs_tol)] if rule.abs_tol else []
    return " or ".join(absolute + ([f"{rule.rel_tol * 100:.10g}%"] if rule.rel_tol else []))
