"""The course of a run: what comes next, how each step is judged and what it all adds up to.

`done` holds the results so far, by name. The portal and `rackproof check` both loop the same way: ask `upcoming`, run
the step if it is one, `judge` it, store the result, and ask again.
"""

from collections.abc import Mapping
from typing import Protocol

from acceptance.steps import (
    access,
    execution,
    export,
    inventory,
    loading,
    result,
    rollback_check,
    rollback_state,
    scope,
)
from acceptance.steps.checks import Check
from acceptance.steps.context import ROLLBACK_CHECK, ROLLBACK_STATE, STEPS, WORKLOAD_FINISHED, RunContext, StepResult
from acceptance.steps.evidence import Unusable
from acceptance.steps.file_sets import FileSet
from common.verdicts import Verdict, worst
from remote.steps import Outcome, Step

NEEDS = {"loading": "access", "execution": "loading", "result": "execution", "export": "execution"}

# A fact of a step that was skipped or gave no usable evidence. What needs that step is skipped too.
_NOT_DONE = "not_done"


class _Module(Protocol):
    def request(self, context: RunContext, done: Mapping[str, StepResult]) -> Step: ...

    def judge(self, context: RunContext, done: Mapping[str, StepResult], outcome: Outcome) -> StepResult: ...


_MODULES: dict[str, _Module] = {
    ROLLBACK_STATE: rollback_state,
    "scope": scope,
    "inventory": inventory,
    "access": access,
    "loading": loading,
    "execution": execution,
    "result": result,
    "export": export,
    ROLLBACK_CHECK: rollback_check,
}
_MAIN_CHECKS = {
    ROLLBACK_STATE: rollback_state.MAIN,
    "scope": Check("scope-gpus", "GPUs", "The model, count and memory of the order"),
    "inventory": inventory.MAIN,
    "access": access.MAIN,
    "loading": loading.MAIN,
    "execution": execution.MAIN,
    "result": Check("result-criteria", "Criteria", "The content meets every written criterion"),
    "export": export.MAIN,
    ROLLBACK_CHECK: rollback_check.MAIN,
}


def course(context: RunContext) -> tuple[str, ...]:
    """The names of all the results that this run will have, in order."""
    reference = context.reference
    if context.selection or reference is None or not reference.live:
        return STEPS
    return (*([ROLLBACK_STATE] if reference.manifest.rollback.state else []), *STEPS, ROLLBACK_CHECK)


def upcoming(context: RunContext, done: Mapping[str, StepResult]) -> Step | StepResult | None:
    """A step to run; or a result decided without the host, to store before asking again; or None at the end."""
    name = next((name for name in course(context) if name not in done), None)
    if name is None:
        return None
    if context.selection and name not in _with_needs(context.selection.steps):
        return _not_done(context, name, "This diagnostic run leaves the step out.")
    if name in NEEDS and (obstacle := _obstacle(done[NEEDS[name]])):
        return _not_done(context, name, f"Skipped, because {NEEDS[name]} {obstacle}.")
    manifest = context.manifest
    if name == "loading" and manifest.loading is None:
        return loading.omitted(context)
    if name == "result" and not manifest.result:
        return _not_done(context, name, "The manifest has no `result` criteria, so nothing was asked of the output.")
    if name == "export" and manifest.export is None:
        return export.omitted(context)
    if context.rental and context.rental.seconds_left <= 0:
        return _not_done(context, name, "The rental has ended.")
    return _MODULES[name].request(context, done)


def judge(context: RunContext, done: Mapping[str, StepResult], step: Step, outcome: Outcome) -> StepResult:
    try:
        return _MODULES[step.name].judge(context, done, outcome)
    except Unusable as unusable:
        return _not_done(context, step.name, str(unusable))


def unfinished(context: RunContext, done: Mapping[str, StepResult], reason: str) -> list[StepResult]:
    """Results for all that a cancelled or interrupted run never did."""
    reason = reason or "The run ended before this step."
    return [_not_done(context, name, reason) for name in course(context) if name not in done]


def run_verdict(done: Mapping[str, StepResult]) -> Verdict:
    """The worst of the seven steps' required checks. A step that is absent was not checked."""
    verdicts = [
        finding.verdict for name in STEPS if name in done for finding in done[name].findings if finding.required
    ]
    return worst([*verdicts, *(Verdict.NOT_CHECKED for name in STEPS if name not in done)])


def observed(done: Mapping[str, StepResult]) -> dict[str, str]:
    """What the run found on the host, flat, for change records, drafts and drift. What it did not see is absent."""
    gpus, installed, loaded = (done[name].facts if name in done else {} for name in ("scope", "inventory", "loading"))
    found = {**installed.get("system", {}), **gpus.get("observed", {})}
    for label, facts, key in (("application files", installed, "application_files"), ("inputs", loaded, "inputs")):
        if files := FileSet.from_fact(facts, key):
            found[label] = files.summary
    return found | {f"package:{name}": version for name, version in installed.get("packages", {}).items()}


def _with_needs(names: tuple[str, ...]) -> set[str]:
    needed = tuple(NEEDS[name] for name in names if name in NEEDS)
    return set(names) | (_with_needs(needed) if needed else set())


def _obstacle(needed: StepResult) -> str:
    """Why a step that needs this one cannot run: the rest of a sentence that starts with its name."""
    if needed.facts.get(_NOT_DONE):
        return "was not done"
    # Whatever is known of GPU use, the output is there to be judged.
    telling = [
        finding
        for finding in needed.findings
        if needed.name != "execution" or finding.key in (WORKLOAD_FINISHED, execution.INPUTS_KEPT.key)
    ]
    return "failed" if any(finding.required and finding.verdict is Verdict.FAILED for finding in telling) else ""


def _not_done(context: RunContext, name: str, reason: str) -> StepResult:
    """Criteria and missing items keep their own checks, so that only their owners can wave them through."""
    checks = [_MAIN_CHECKS[name]]
    if name == "result" and context.manifest.result:
        checks = [
            Check(criterion.key, criterion.name, "", criterion.owner or "", criterion.affects_service)
            for criterion in context.manifest.result
        ]
    findings = [check.not_checked(reason) for check in checks]
    if name == "inventory":
        findings += inventory.missing_items(context.manifest)
    return StepResult(name=name, findings=tuple(findings), facts={_NOT_DONE: True})
