"""`arrays`: each is whole and finite and, if asked, close to the reference's. NumPy is never loaded in this process."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from acceptance.criteria import confined
from acceptance.criteria.case import (
    Case,
    File,
    Judgement,
    Matches,
    baseline_files,
    joined,
    matches,
    tolerance,
    unpaired,
)
from acceptance.criteria.figures import Bounds, Figure, exact
from acceptance.criteria.parts import Lost, Supplier
from acceptance.manifest import ArraysRule
from acceptance.manifest.values import shown
from acceptance.steps.evidence import Unusable
from common.text import counted, listed
from common.verdicts import Verdict
from remote.probe.limits import PART_PREFIX
from remote.steps import Attachment

SECONDS = 300.0  # of processor time, for one file

Measures = Mapping[str, Any]  # the fields of `array_measures.Measures`


def expected(rule: ArraysRule) -> str:
    terms = ["is finite"]
    terms += [f"has the shape [{shown(rule.shape)}]"] if rule.shape is not None else []
    terms += [f"is {rule.dtype}"] if rule.dtype else []
    if rule.by_element:
        allowed = tolerance(rule.abs_tol, rule.rel_tol)
        terms.append(f"has every value within {allowed} of the reference's" if allowed else "equals the reference's")
    if rule.min_cosine is not None:
        terms.append(f"has a cosine of at least {rule.min_cosine} with the reference's in every row")
    named = f" named {listed(list(rule.names))}" if rule.names else ""
    return f"Each array{named} in {listed(list(rule.files))} {listed(terms)}"


def judge(rule: ArraysRule, case: Case) -> Judgement:
    found, reference = matches(case, rule.files), baseline_files(case) if rule.compares else {}
    measured = {file.name: _measure(rule, case, file, reference.get(file.name, "")) for file in found.files}
    judgement = _verdict(rule, case, found, measured)
    figure = _figure(rule, list(measured.values()), passed=judgement.verdict is Verdict.PASSED)
    return replace(judgement, figure=figure if rule.compares else None)


def _verdict(rule: ArraysRule, case: Case, found: Matches, measured: Mapping[str, Measures]) -> Judgement:
    reference = baseline_files(case)
    faults = found.faults + (unpaired(case, list(measured)) if rule.compares else [])
    faults += [fault for one in measured.values() for fault in one.get("faults", ())]
    observed = _observed([one for one in measured.values() if one.get("whole")], len(measured))
    parts = {file.name: " ".join(file.parts) if measured[file.name].get("whole") else "" for file in found.files}
    baseline = {"files": parts} if any(parts.values()) else {}
    if faults:
        return Judgement(Verdict.FAILED, observed, f"{joined(faults)}.", baseline)
    if unchecked := list(dict.fromkeys(one["unchecked"] for one in measured.values() if one["unchecked"])):
        return Judgement(Verdict.NOT_CHECKED, observed, f"{joined(unchecked)}.", baseline)
    if rule.compares and (alone := [name for name in measured if not reference.get(name)]):
        reason = f"The reference has no usable {listed(alone, 5)} to compare with." if reference else case.no_baseline()
        return Judgement(Verdict.NEEDS_REVIEW, observed, reason, baseline)
    return Judgement(Verdict.PASSED, observed, "", baseline)


def _figure(rule: ArraysRule, measured: Sequence[Measures], *, passed: bool) -> Figure:
    """The lowest cosine where the rule asks for one, unless only single values are out; else the largest difference."""
    subject, outside = (*rule.files, "", *(rule.names or ())), any(one.get("outside") for one in measured)
    lowest = min((one["cosine"][0] for one in measured if one.get("cosine")), default=None)
    if rule.min_cosine is not None:
        figure = Figure(measure="cosine", subject=subject, bounds=Bounds(low=exact(rule.min_cosine)))
        if lowest is not None and (passed or lowest < rule.min_cosine):
            return figure.but(value=exact(lowest))
        if not (passed or outside):
            return figure
    # With `rel_tol`, each value has a bound of its own.
    bounds = Bounds(high=None if rule.rel_tol else exact(rule.abs_tol or 0))
    most = max((one["difference"][0] for one in measured if one.get("difference")), default=math.inf)
    value = exact(most) if (passed or outside) and math.isfinite(most) else None
    return Figure(measure="difference", subject=subject, value=value, bounds=bounds)


def _measure(rule: ArraysRule, case: Case, file: File, reference: str) -> Measures:
    if file.unsent:
        return {"unchecked": f"{file.name} {file.unsent}"}
    ours, theirs = _stored(file.parts, case.outcome.attachments), _stored(reference.split(), case.reference_files)
    lost = [f"{file.name} is not available", f"the reference's copy of {file.name} is not available"]
    if ours is None:
        return {"unchecked": lost[0]}
    if sum(part.size for part in ours) != file.size:
        return {"unchecked": f"{file.name} changed while it was sent"}
    sizes = [[part.size for part in parts] for parts in (ours, theirs or [])]
    function, terms = "acceptance.criteria.array_measures:measure", {**rule.model_dump(), "by_element": rule.by_element}
    try:
        with Supplier(ours, theirs or []) as supply:
            measures: Measures = confined.call(function, file.name, *sizes, terms, seconds=SECONDS, supply=supply)
    except confined.Stopped as stopped:
        return {"unchecked": f"{file.name} could not be read: its decoder {stopped}"}
    except Unusable as stop:  # the faults that were found before it stand
        return {"unchecked": str(stop).removesuffix(".")}
    except Lost as part:
        return {"unchecked": lost[part.file]}
    return {**measures, "unchecked": lost[1]} if theirs is None else measures


def _stored(digests: Sequence[str], attachments: Mapping[str, Attachment]) -> list[Attachment] | None:
    parts = [part for digest in digests if (part := attachments.get(PART_PREFIX + digest)) and part.sha256 == digest]
    return parts if len(parts) == len(digests) else None


def _observed(whole: Sequence[Measures], files: int) -> str:
    arrays, values = (sum(one[key] for one in whole) for key in ("arrays", "values"))
    said = f"{counted(arrays, 'array')} in {counted(files, 'file')}, "
    said += whole[0]["first"] if arrays == 1 else counted(values, "value")
    if differences := [one["difference"] for one in whole if one["difference"]]:
        most, where = max(differences)
        said += f"; the largest difference is {most:.3g}, in {where}" if most else "; no number differs"
    if cosines := [one["cosine"] for one in whole if one["cosine"]]:
        said += "; the lowest cosine is {:.9g}, in {}".format(*min(cosines))
    return said
