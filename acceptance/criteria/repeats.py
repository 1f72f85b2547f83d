"""One verdict from those of a workload's repeats."""

import statistics
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import TypeVar

from acceptance.criteria import budget
from acceptance.criteria.case import Case, Judgement
from acceptance.criteria.figures import Figure
from acceptance.steps.evidence import Unusable
from common.text import listed
from common.verdicts import Verdict, worst

Amount = TypeVar("Amount", float, Decimal)
Rule = TypeVar("Rule")
Found = TypeVar("Found")


def attempt(judge: Callable[[Rule, Case], Found], rule: Rule, case: Case) -> Found | Judgement:
    try:
        budget.current().check()
        return judge(rule, case)
    except Unusable as why:
        return Judgement(Verdict.NOT_CHECKED, "", str(why))


def of_each(judgements: Sequence[Judgement]) -> Judgement:
    """The worst counts. The last repeat's output is the one that is kept, so it gives the baseline."""
    if len(judgements) == 1:
        return judgements[0]
    verdict, count = worst(one.verdict for one in judgements), len(judgements)
    numbers = [number for number, one in enumerate(judgements, 1) if one.verdict is verdict]
    chosen = [judgements[number - 1] for number in numbers]
    if verdict is Verdict.PASSED:
        observed, reason = f"All {count} repeats pass. The last: {chosen[-1].observed}", ""
    elif len(numbers) == count and len({one.reason for one in chosen}) == 1:
        observed, reason = f"All {count} repeats end alike. The last: {chosen[-1].observed}", chosen[-1].reason
    else:
        observed = f"Repeat {numbers[0]} of {count}: {chosen[0].observed}"
        reasons: dict[str, list[str]] = {}
        for number, one in zip(numbers, chosen, strict=True):
            reasons.setdefault(one.reason.rstrip("."), []).append(str(number))
        reason = " ".join(
            f"Repeat{'s' * (len(which) > 1)} {listed(which)} of {count}: {why}." for why, which in reasons.items()
        )
    shown = chosen[-1:] if verdict is Verdict.PASSED else chosen
    files = tuple(name for one in shown for name in one.files)
    return Judgement(verdict, observed, reason, judgements[-1].baseline, files, _worst_figure(chosen, judgements))


def _worst_figure(chosen: Sequence[Judgement], every: Sequence[Judgement]) -> Figure | None:
    """Of the repeats that gave the verdict. It has a range only if every repeat has a value."""
    figures = [one.figure for one in chosen if one.figure]
    if not (first := next((one for one in figures if one.value is not None), None)):
        return next(iter(figures), None)

    def values(among: Sequence[Judgement]) -> list[Decimal]:
        alike = [one.figure for one in among if one.figure and one.figure.is_like(first)]
        return [one.value for one in alike if one.value is not None]

    value = (min if first.measure == "cosine" else max)(values(chosen))
    return first.but(value=value, ends=ends(values(every)) if len(values(every)) == len(every) else ())


def ends(amounts: Sequence[Decimal]) -> tuple[Decimal, ...]:
    return (min(amounts), max(amounts)) if len(amounts) > 1 else ()


def spread(amounts: Sequence[Amount], shown: Callable[[Amount], str]) -> str:
    """`12 s, the median of 3 repeats, from 11 s to 15 s`."""
    if len(amounts) == 1:
        return shown(amounts[0])
    reach = f"from {shown(min(amounts))} to {shown(max(amounts))}"
    return f"{shown(statistics.median(amounts))}, the median of {len(amounts)} repeats, {reach}"
