"""`files`: the count is right and no file is too small."""

from acceptance.criteria.case import Case, Judgement, joined, matches
from acceptance.manifest import FilesRule
from common.text import counted, listed
from common.verdicts import Verdict


def expected(rule: FilesRule) -> str:
    count = counted(rule.count, "file") if rule.count else "At least one file"
    size = f", none under {counted(rule.min_bytes, 'byte')}" if rule.min_bytes else ""
    return f"{count} matching {listed(list(rule.files))}{size}"


def judge(rule: FilesRule, case: Case) -> Judgement:
    found = matches(case, rule.files)
    observed = counted(len(found.files), "file")
    if found.files:
        observed += f"; the smallest has {counted(min(file.size for file in found.files), 'byte')}"
    faults = found.faults + [
        f"{file.name} has {counted(file.size, 'byte')}, under the minimum of {rule.min_bytes:,}"
        for file in found.files
        if file.size < rule.min_bytes
    ]
    miscounted = bool(found.files) and rule.count is not None and len(found.files) != rule.count
    if miscounted and not case.one_input:
        faults.insert(0, f"{listed(list(rule.files))} matches {counted(len(found.files), 'file')}, not {rule.count:,}")
    if faults:
        return Judgement(Verdict.FAILED, observed, f"{joined(faults)}.")
    if miscounted:
        return Judgement(Verdict.NOT_CHECKED, observed, "The count is that of a full run, and this one took one input.")
    return Judgement(Verdict.PASSED, observed)
