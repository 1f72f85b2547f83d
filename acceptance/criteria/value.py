"""`value`: a field holds the expected text, true or false, or what it held in the reference, row by row."""

from acceptance.criteria.case import Case, Judgement, one_file, texts_in
from acceptance.manifest import ValueRule
from common.text import counted
from common.verdicts import Verdict
from remote.probe.metrics import shortened


def expected(rule: ValueRule) -> str:
    target = "as in the reference" if rule.equals == "reference" else _shown(shortened(rule.equals))
    return f"{'The last' if rule.pick == 'last' else 'Each'} {rule.field} in {rule.file} is {target}"


def judge(rule: ValueRule, case: Case) -> Judgement:
    name = one_file(case, rule.file)
    if isinstance(name, Judgement):
        return name
    read = texts_in(case, [name])
    if isinstance(read, Judgement):
        return read
    picked = slice(-1 if rule.pick == "last" else None, None)
    rows = read[name][picked]
    observed = _shown(rows[0]) if len(rows) == 1 else f"{len(rows):,} values, {len(set(rows)):,} distinct"
    baseline = {"values": read[name]}  # every row, since a later version may pick others
    if None in rows:
        return Judgement(
            Verdict.FAILED, observed, f"{rule.field} is null or blank{_place(rows.index(None), len(rows))}."
        )
    if rule.equals != "reference":
        wanted, whose = [shortened(rule.equals)] * len(rows), ""
    elif "values" not in case.baseline:
        return Judgement(Verdict.NEEDS_REVIEW, observed, case.no_baseline(), baseline)
    else:
        wanted, whose = case.baseline["values"][picked], "the reference's "
    if len(wanted) != len(rows):
        reason = f"{name} has {counted(len(rows), 'value')} of {rule.field}, and the reference's has {len(wanted):,}."
        return Judgement(Verdict.NOT_CHECKED if case.one_input else Verdict.FAILED, observed, reason, baseline)
    if wrong := [at for at, row in enumerate(rows) if _plain(row) != _plain(wanted[at])]:
        at, others = wrong[0], f" In all, {len(wrong):,} differ." * (len(wrong) > 1)
        reason = (
            f"{rule.field} is {_shown(rows[at])}{_place(at, len(rows))} in {name}, not {whose}{_shown(wanted[at])}."
        )
        return Judgement(Verdict.FAILED, observed, reason + others, baseline)
    return Judgement(Verdict.PASSED, observed + "; as in the reference" * bool(whose), "", baseline)


def _plain(text: str | None) -> str | None:
    """Python writes True, and a spreadsheet TRUE."""
    return text.lower() if text in ("True", "TRUE", "False", "FALSE") else text


def _shown(text: str | None) -> str:
    return "null" if text is None else f"“{text}”"


def _place(at: int, count: int) -> str:
    return f" in row {at + 1:,} of {count:,}" if count > 1 else ""
