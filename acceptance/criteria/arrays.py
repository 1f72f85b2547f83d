"""`arrays`: each is whole and finite and, if asked, close to the reference's. NumPy is never loaded in this process."""

import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any

from acceptance.criteria import confined
from acceptance.criteria.case import Case, File, Judgement, baseline_files, joined, matches, tolerance, unpaired
from acceptance.manifest import ArraysRule
from acceptance.manifest.values import shown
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
    faults = found.faults + (unpaired(case, list(measured)) if rule.compares else [])
    faults += [fault for one in measured.values() for fault in one.get("faults", ())]
    observed = _observed([one for one in measured.values() if one.get("whole")], len(measured))
    parts = {file.name: " ".join(file.parts) if measured[file.name].get("whole") else "" for file in found.files}
    baseline = {"files": parts} if any(parts.values()) else {}
    if faults:
        return Judgement(Verdict.FAILED, observed, f"{joined(faults)}.", baseline)
    if unchecked := [one["unchecked"] for one in measured.values() if one["unchecked"]]:
        return Judgement(Verdict.NOT_CHECKED, observed, f"{joined(unchecked)}.", baseline)
    if rule.compares and (alone := [name for name in measured if not reference.get(name)]):
        reason = f"The reference has no usable {listed(alone, 5)} to compare with." if reference else case.no_baseline()
        return Judgement(Verdict.NEEDS_REVIEW, observed, reason, baseline)
    return Judgement(Verdict.PASSED, observed, "", baseline)


def _measure(rule: ArraysRule, case: Case, file: File, reference: str) -> Measures:
    if file.unsent:
        return {"unchecked": f"{file.name} {file.unsent}"}
    with tempfile.NamedTemporaryFile() as ours, tempfile.NamedTemporaryFile() as theirs, ThreadPoolExecutor(1) as pool:
        their_copy = pool.submit(_put_together, reference.split(), case.reference_files, theirs)
        if problem := _put_together(file.parts, case.outcome.attachments, ours):
            return {"unchecked": f"{file.name} {problem}"}
        if ours.tell() != file.size:
            return {"unchecked": f"{file.name} changed while it was sent"}
        lost = their_copy.result()
        terms = {**rule.model_dump(), "by_element": rule.by_element}
        paths = ours.name, theirs.name if reference and not lost else ""
        try:
            function = "acceptance.criteria.array_measures:measure"
            measures: Measures = confined.call(function, file.name, *paths, terms, seconds=SECONDS)
        except confined.Stopped as stopped:
            return {"unchecked": f"{file.name} could not be read: its decoder {stopped}"}
    return {**measures, "unchecked": f"the reference's copy of {file.name} {lost}"} if lost else measures


def _put_together(parts: Sequence[str], stored: Mapping[str, Attachment], file: IO[bytes]) -> str:
    """Why it could not be done; empty when it was."""
    try:
        for digest in parts:
            part = stored.get(PART_PREFIX + digest)
            if part is None or part.sha256 != digest:
                return "is not available"
            file.write(part.read())
        file.flush()
    except OSError as error:
        return f"is not available: {(error.strerror or 'a stored part is damaged').lower()}"
    return ""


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
