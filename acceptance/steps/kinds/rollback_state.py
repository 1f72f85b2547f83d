"""Hash the reference's `rollback.state` before anything of a candidate runs. The rollback check judges it."""

from acceptance.steps.checks import Check
from acceptance.steps.context import ROLLBACK_STATE, Done, RunContext, StepResult
from acceptance.steps.evidence import Unusable, require_completed
from acceptance.steps.file_sets import read_files
from acceptance.steps.kind import StepKind
from acceptance.steps.requests import within_rental
from common.text import listed
from remote.steps import DEFAULT_TIMEOUT, Outcome, Shell, Step

MAIN = Check("rollback-state-hashed", "The reference's state is hashed")


def request(context: RunContext, done: Done) -> Step:
    assert context.reference is not None
    manifest = context.reference.built
    return Step(
        name=ROLLBACK_STATE,
        task=ROLLBACK_STATE,
        arguments={"state": list(manifest.rollback.state)},
        shell=Shell(workdir=manifest.workdir),
        timeout=within_rental(context, DEFAULT_TIMEOUT),
    )


def judge(context: RunContext, done: Done, outcome: Outcome) -> StepResult:
    require_completed(outcome)
    state = read_files(outcome, "state")
    if state.trouble:
        raise Unusable(state.trouble)
    if state.unmatched:
        raise Unusable(f"Nothing matches {listed(list(state.unmatched))}.")
    if not state.count:
        raise Unusable("It holds no file, so there is nothing to resume from.")
    return StepResult(name=ROLLBACK_STATE, findings=(MAIN.passed(state.summary),), facts={"state": state.as_fact()})


KIND = StepKind(
    name=ROLLBACK_STATE,
    request=request,
    judge=judge,
    main=MAIN,
    counts=False,
    applies=lambda manifest, way_back: bool(way_back and way_back.rollback.state),
)
