"""`identical`: the same files as the reference's, byte for byte."""

import re

from acceptance.criteria.case import Case, Judgement, baseline_files, each_match, joined, unpaired
from acceptance.manifest import IdenticalRule
from acceptance.steps.evidence import Unusable
from common.text import counted, listed
from common.verdicts import Verdict


def expected(rule: IdenticalRule) -> str:
    return f"The same bytes as the reference in {listed(list(rule.files))}"


def judge(rule: IdenticalRule, case: Case) -> Judgement:
    faults: list[str] = []
    reference, digests = baseline_files(case), {}
    for file in each_match(case, rule.files, faults):
        theirs = reference.get(file.name)
        digests[file.name] = theirs if theirs == file.sha256 else file.sha256  # one string in memory, not two
    if not all(re.fullmatch("[0-9a-f]{64}", digest) for digest in digests.values()):
        raise Unusable("The host did not send a SHA-256 for every file.")
    faults += unpaired(case, list(digests))
    observed = counted(len(digests), "file")
    if reference:
        different = [name for name, digest in digests.items() if reference.get(name, digest) != digest]
        if different:
            faults.append(f"{listed(different)} differ{'s' * (len(different) == 1)} from the reference")
        same = sum(reference.get(name) == digest for name, digest in digests.items())
        in_either = len(digests) + sum(name not in digests for name in reference)
        observed = f"{same:,} of {counted(in_either, 'file')} identical"
    baseline = {"files": digests} if digests else {}
    if faults:
        return Judgement(Verdict.FAILED, observed, f"{joined(faults)}.", baseline)
    if not reference:
        return Judgement(Verdict.NEEDS_REVIEW, observed, case.no_baseline(), baseline)
    return Judgement(Verdict.PASSED, observed, "", baseline)
