"""`review`: only its owner can pass it, and only with the files there to be seen."""

from acceptance.criteria.case import Case, Judgement, attachment_of, joined, matches
from acceptance.manifest import ReviewRule
from common.text import counted, listed
from common.verdicts import Verdict


def expected(rule: ReviewRule) -> str:
    return f"Its owner's approval of {listed(list(rule.files))}" if rule.files else "Its owner's approval"


def judge(rule: ReviewRule, case: Case) -> Judgement:
    if not rule.files:
        return Judgement(Verdict.NEEDS_REVIEW, "No files are named", "Its owner has to decide.")
    found = matches(case, rule.files)
    arrivals = {file.name: attachment_of(case, file) for file in found.files}
    absent = [why for why in arrivals.values() if isinstance(why, str)]
    shown = tuple(case.prefix + name for name, arrival in arrivals.items() if not isinstance(arrival, str))
    observed = f"{counted(len(shown), 'file')} to look at"
    if empty := [file.name for file in found.files if not file.size]:
        observed += f"; empty: {listed(empty)}"
    if found.faults:
        return Judgement(Verdict.FAILED, observed, f"{joined(found.faults)}.", files=shown)
    if absent:
        return Judgement(Verdict.NOT_CHECKED, observed, f"Not every file can be seen: {joined(absent)}.", files=shown)
    return Judgement(
        Verdict.NEEDS_REVIEW, observed, f"Its owner has to look at {listed(list(arrivals), 3)}.", files=shown
    )
