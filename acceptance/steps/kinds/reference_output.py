"""Two steps that are never shown: find the reference's output on the host, and else put the portal's copy there."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from acceptance.steps.checks import Check
from acceptance.steps.context import Done, RunContext, StepResult
from acceptance.steps.evidence import Shape, Unusable, read, require_completed
from acceptance.steps.kind import StepKind
from acceptance.steps.requests import step_for
from common.verdicts import Finding
from remote.probe import limits
from remote.steps import Outcome, Shell, Step

LOOK, PUT_BACK = "reference_output", "reference_copy"
VARIABLE = "RACKPROOF_REFERENCE_OUTPUT"
CHECK = Check("reference-output", "The reference's output", f"{VARIABLE} holds what the adopted run wrote")


class Sealed(Shape):
    """What `kept_output.seal` observed of a run's own output."""

    sha256: Annotated[str, Field(pattern="^([0-9a-f]{64})?$")]
    size: Annotated[int, Field(ge=0, lt=2**63)]
    count: Annotated[int, Field(ge=0, le=limits.KEPT_FILES)]
    unkept: Annotated[str, Field(max_length=5000)]  # why the portal cannot keep it


class _Seen(Shape):
    problem: str


def sealed(context: RunContext) -> Mapping[str, Any]:
    """Empty for a reference from before outputs were sealed."""
    found: Mapping[str, Any] = context.reference.facts("result").get("output", {}) if context.reference else {}
    return found


def trouble(context: RunContext, done: Done, outcome: Outcome) -> str:
    """Why a command of this step cannot have compared with the reference's output; empty when it can."""
    if context.reference is None:
        return ""
    return _explained(context, done, read(outcome, "reference-output", _Seen).problem)


def for_other_commands(context: RunContext, done: Done) -> list[Finding]:
    """A workload or an export may compare too, and would as quietly compare nothing."""
    stated = context.manifest.model_dump_json(exclude={"result", "rollback", "change", "launch"})
    if context.reference is None or VARIABLE not in stated:
        return []
    if any(name in done and done[name].facts.get("problem") == "" for name in (LOOK, PUT_BACK)):
        return [CHECK.passed("Whole")]
    problem = done[LOOK].facts.get("problem") if LOOK in done else ""
    reason = _explained(context, done, problem or "it was not looked for")
    return [CHECK.needs_review(f"{reason} The manifest's commands name {VARIABLE}, and may have compared nothing.")]


def _explained(context: RunContext, done: Done, problem: str) -> str:
    if not problem or context.reference is None:
        return ""
    why = context.reference.not_kept
    if PUT_BACK in done and (failure := done[PUT_BACK].facts.get("problem")):
        why = f"The portal's copy could not be put back: {failure}."
    return f"The reference's output cannot be used: {problem}. {why}".strip()


def _request_look(context: RunContext, done: Done) -> Step:
    return replace(step_for(context, LOOK, {"sealed": sealed(context)}), shell=Shell())


def _request_put_back(context: RunContext, done: Done) -> Step:
    if not (done[LOOK].facts["problem"] and context.reference and context.reference.kept):
        raise Unusable("There is nothing to put back.")
    step = step_for(context, PUT_BACK, {"sealed": sealed(context)})
    return replace(step, shell=Shell(), upload=context.reference.run_id)


def _kind(name: str, request: Any, needs: str) -> StepKind:
    def judge(context: RunContext, done: Done, outcome: Outcome) -> StepResult:
        require_completed(outcome)
        return StepResult(name=name, findings=(), facts={"problem": read(outcome, "reference-output", _Seen).problem})

    return StepKind(
        name=name,
        request=request,
        judge=judge,
        main=CHECK,
        needs=(needs,),
        counts=False,
        needs_reference=True,
        not_done=lambda manifest, reason: [],  # the checks that rest on it say so
    )


KINDS = [_kind(LOOK, _request_look, "loading"), _kind(PUT_BACK, _request_put_back, LOOK)]
