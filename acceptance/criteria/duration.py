"""`duration`: the workload's own wall time, or the median of its repeats, is within a bound."""

import math
import statistics
from collections.abc import Sequence

from acceptance.criteria.case import Case, Judgement, tolerance
from acceptance.criteria.figures import Bounds, Figure, exact
from acceptance.criteria.repeats import ends, spread
from acceptance.manifest import DurationRule
from acceptance.steps.evidence import Unusable
from common.verdicts import Verdict


def expected(rule: DurationRule) -> str:
    if rule.max != "reference":
        return f"The workload takes at most {_shown(rule.max)}"
    allowed = _tolerance(rule)
    return f"The workload takes {f'at most {allowed} longer' if allowed else 'no longer'} than the reference's"


def judge_repeats(rule: DurationRule, cases: Sequence[Case]) -> Judgement:
    times, case = [one.seconds for one in cases if one.seconds is not None], cases[-1]
    if len(times) != len(cases):
        raise Unusable("The workload's time is not known.")
    seconds, observed = statistics.median(times), spread(times, _shown)
    figure = Figure(measure="seconds", value=exact(seconds), ends=ends([exact(one) for one in times]))
    if case.one_input:
        reason = "The bound is that of a full run, and this one took one input."
        return Judgement(Verdict.NOT_CHECKED, observed, reason, figure=figure)
    if rule.max != "reference":
        most, why = rule.max, f"over the maximum of {_shown(rule.max)}"
    elif (theirs := case.reference_seconds) is None:
        return Judgement(Verdict.NEEDS_REVIEW, observed, case.no_baseline(), figure=figure)
    else:
        most = theirs + max(rule.abs_tol or 0, (rule.rel_tol or 0) * theirs)
        observed += f"; the reference's {_shown(theirs)}"
        figure = figure.but(theirs=exact(theirs))
        why = (
            f"{_shown(seconds - theirs)} longer than the reference's {_shown(theirs)}, "
            f"where {_tolerance(rule) or 'no more'} is allowed"
        )
    figure = figure.but(bounds=Bounds(high=exact(most) if math.isfinite(most) else None))
    if seconds > most:
        return Judgement(Verdict.FAILED, observed, f"The workload took {spread(times, _shown)}: {why}.", figure=figure)
    return Judgement(Verdict.PASSED, observed, figure=figure)


def _tolerance(rule: DurationRule) -> str:
    return tolerance(rule.abs_tol and _shown(rule.abs_tol), rule.rel_tol)


def _shown(seconds: float) -> str:
    return f"{seconds:.4g} s" if seconds < 1000 else f"{seconds:,.0f} s"
