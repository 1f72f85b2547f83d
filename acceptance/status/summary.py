"""What a run's page leads with: its verdict in a sentence, the checks that caused it, and what qualifies it."""

from collections import Counter
from dataclasses import dataclass

from django.utils.translation import gettext as _

from acceptance.status.standing import CheckStanding, Standing
from common.text import counted, listed
from common.verdicts import Verdict
from remote.models import Job

MOST_CAUSES = 3


@dataclass(frozen=True)
class Summary:
    tone: str  # good only while nothing speaks against the run
    headline: str
    tally: str
    causes: list[CheckStanding]
    more_causes: int
    advice: str
    caveats: list[str]
    passed_by_review: bool


def summary_of(standing: Standing) -> Summary:
    required = [one for step in standing.steps for one in step.checks if one.check.required]
    verdict = standing.reviewed_verdict
    cut_short = standing.run.job.state in (Job.State.CANCELLED, Job.State.INTERRUPTED)
    telling = verdict == Verdict.FAILED or (verdict != Verdict.PASSED and not cut_short)
    causes = [one for one in required if telling and one.outcome == verdict]
    caveats = _caveats(standing)
    tone, headline = _headline(standing, verdict, causes, required)
    if tone == "good" and (caveats or standing.rejected or standing.declined):
        tone, headline = "warn", _("%s, with reservations") % headline if caveats else headline
    counts = Counter(one.outcome for one in required)
    tally = " · ".join(f"{counts[one]} {one.label.lower()}" for one in reversed(Verdict) if counts[one])
    unanswered = next((one.check.step for one in causes if one.resolution == "open"), None)
    return Summary(
        tone=tone,
        headline=headline,
        tally=tally if len(counts) > 1 else "",
        causes=causes[:MOST_CAUSES],
        more_causes=max(len(causes) - MOST_CAUSES, 0),
        advice=next((step.decision for step in standing.steps if step.name == unanswered), ""),
        caveats=caveats,
        passed_by_review=verdict == Verdict.PASSED and standing.run.verdict == Verdict.NEEDS_REVIEW,
    )


def _headline(
    standing: Standing, verdict: Verdict, causes: list[CheckStanding], required: list[CheckStanding]
) -> tuple[str, str]:
    run, steps = standing.run, standing.shown_steps
    if run.job.active:
        done = _("No verdict yet: %d of %d steps are done") % (sum(step.ended for step in steps), len(steps))
        return "bad" if verdict == Verdict.FAILED else "busy", done
    if run.job.state != Job.State.FINISHED:
        return "warn", _("Cancelled before its end") if run.job.state == "cancelled" else _("Stopped before its end")
    which = f"“{causes[0].check.name}”" if len(causes) == 1 else counted(len(causes), "check")
    reviewed = [one for one in required if one.review]
    if verdict == Verdict.FAILED:
        return "bad", _("%s failed") % which
    if verdict == Verdict.NEEDS_REVIEW:
        return "warn", (_("%s needs a person’s review") if len(causes) == 1 else _("%s need a person’s review")) % which
    if verdict == Verdict.PASSED and run.verdict == Verdict.PASSED:
        return "good", _("All %s passed") % counted(len(required), "check")
    if verdict == Verdict.PASSED and run.verdict == Verdict.NEEDS_REVIEW and reviewed:
        return "good", _("All %s passed, %d by review") % (counted(len(required), "check"), len(reviewed))
    return "warn", _("Not everything was checked, so this is no pass")


def _caveats(standing: Standing) -> list[str]:
    run, caveats = standing.run, []
    if run.job.reason:
        caveats.append(run.job.reason)
    if run.diagnostic:
        caveats.append(_("A diagnostic run only helps to find a fault, and can never be accepted."))
    if run.trial:
        caveats.append(_("A trial only tries a change out, and can never be accepted."))
    if standing.stale:
        caveats.append(_("Stale: %s") % standing.stale)
    if standing.later_failure:
        caveats.append(standing.later_failure.message)
    unsigned = standing.unsigned
    for refused, text in (
        (True, _("This version asks less than before, and that was refused for %s.")),
        (False, _("This version asks less than before, and nobody has signed that off for %s.")),
    ):
        if names := [f"“{one.check.name.removeprefix('Loosened: ')}”" for one in unsigned if one.failed == refused]:
            caveats.append(text % listed(names, MOST_CAUSES))
    if standing.needs_waiver and not run.job.active:
        caveats.append(_("The rollback check did not pass: nothing shows that the reference still works."))
    return caveats
