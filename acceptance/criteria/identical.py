"""`identical`: the same files as the reference's, byte for byte."""

import re

from acceptance.criteria.case import Case, Judgement, baseline_files, joined, matches, unpaired
from acceptance.manifest import IdenticalRule
from acceptance.steps.evidence import Unusable
from common.text import counted, listed
from common.verdicts import Verdict


def expected(rule: IdenticalRule) -> str:
    return f"The same bytes as the reference in {listed(list(rule.files))}"


def judge(rule: IdenticalRule, case: Case) -> Judgement:
    found = matches(case, rule.files)
    digests = {file.name: file.sha256 for file in found.files}
    if not all(re.fullmatch("[0-9a-f]{64}", digest) for digest in digests.values()):
        raise Unusable("The host did not send a SHA-256 for every file.")
    reference = baseline_files(case)
    faults = found.faults + unpaired(case, list(digests))
    observed = counted(len(digests), "file")
    if reference:
        different = [name for name, digest in digests.items() if reference.get(name, digest) != digest]
        if different:
            faults.append(f"{listed(different)} differ{'s' * (len(different) == 1)} from the reference")
        same = sum(reference.get(name) == digest for name, digest in digests.items())
        observed = f"{same:,} of {counted(len(digests.keys() | reference.keys()), 'file')} identical"
    baseline = {"files": digests} if digests else {}
    if faults:
        return Judgement(Verdict.FAILED, observed, f"{joined(faults)}.", baseline)
    if not reference:
        return Judgement(Verdict.NEEDS_REVIEW, observed, case.no_baseline(), baseline)
    return Judgement(Verdict.PASSED, observed, "", baseline)
