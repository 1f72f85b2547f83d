"""`command`: it exits 0, and leaves the output as the other criteria saw it."""

from acceptance.criteria.case import Case, Judgement
from acceptance.manifest import CommandRule
from acceptance.steps.evidence import Command, Shape, Unusable, read
from common.text import listed
from common.verdicts import Verdict

COULD_NOT_CHECK = 77  # as in Automake


class _Effects(Shape):
    skipped: str
    changed: list[str]


def expected(rule: CommandRule) -> str:
    run = " ".join(rule.run.split())
    return f"Exit code 0 from: {run if len(run) <= 300 else run[:300] + '…'}"


def judge(rule: CommandRule, case: Case) -> Judgement:
    effects = read(case.outcome, case.key, _Effects)
    if effects.skipped:
        raise Unusable(f"The command was not judged: {effects.skipped.rstrip('.')}.")
    command = read(case.outcome, f"{case.key}:command", Command)
    if command.exit_code == COULD_NOT_CHECK and not command.timed_out and not effects.changed:
        reason = command.failure("The command could not check: it")
        return Judgement(Verdict.NOT_CHECKED, f"It {command.ending}", f"{case.no_reference_output} {reason}".strip())
    faults = [] if command.succeeded else [command.failure("The command")]
    if effects.changed:
        faults.insert(
            0,
            f"The command changed {listed(effects.changed[:5])}{', among others,' * (len(effects.changed) > 5)} in "
            "the output, so what would be exported is not what was judged. Have it write elsewhere.",
        )
    if faults:
        return Judgement(Verdict.FAILED, f"It {command.ending}", " ".join([case.no_reference_output, *faults]).strip())
    if case.no_reference_output:
        advice = "So the command may have compared nothing. If it never reads that output, give it `compares: false`."
        return Judgement(Verdict.NEEDS_REVIEW, f"It {command.ending}", f"{case.no_reference_output} {advice}")
    return Judgement(Verdict.PASSED, f"It {command.ending}")
