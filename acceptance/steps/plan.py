"""The course of a run: which steps it has, how each is asked for and judged, and what they add up to.

The portal and `rackproof check` both walk a run's plan: `request` each step, and if that needs the host, `judge` it.
"""

from dataclasses import replace

from acceptance.manifest import Manifest
from acceptance.steps.builds import SETUP, as_built
from acceptance.steps.context import Done, RunContext, StepResult
from acceptance.steps.evidence import Unusable
from acceptance.steps.file_sets import FileSet
from acceptance.steps.kind import StepKind
from acceptance.steps.kinds import (
    access,
    execution,
    export,
    inventory,
    loading,
    reference_output,
    result,
    rollback_check,
    rollback_state,
    scope,
    setup,
)
from common.verdicts import Finding, Verdict, worst
from remote.steps import Outcome, Plan, PlannedStep, Step

KINDS = [
    rollback_state.KIND,
    scope.KIND,
    setup.KIND,
    inventory.KIND,
    access.KIND,
    loading.KIND,
    *reference_output.KINDS,
    execution.KIND,
    result.KIND,
    export.KIND,
    rollback_check.KIND,
]

# A fact of a step that was skipped or gave no usable evidence. What needs that step is skipped too.
NOT_DONE = "not_done"


def kind_of(name: str) -> StepKind:
    return next(kind for kind in KINDS if kind.name == name)


def step_names() -> list[str]:
    """Every step that a verdict can rest on, and that a diagnostic run can name."""
    return [kind.name for kind in KINDS if kind.counts]


def plan_for(manifest: Manifest, way_back: Manifest | None, *, compared: bool = False) -> Plan:
    """`way_back` is the manifest of the reference that this run could roll back to."""
    possible = [kind for kind in KINDS if compared or not kind.needs_reference]
    kinds = {kind.name: kind for kind in possible if kind.applies(manifest, way_back)}
    return [
        PlannedStep(name, [needed for needed in kind.needs if needed in kinds], kind.counts)
        for name, kind in kinds.items()
    ]


def counted_steps(plan: Plan) -> list[str]:
    return [step.name for step in plan if step.counts]


def request(context: RunContext, done: Done, name: str) -> Step | StepResult:
    """A step to run, or its result where that is decided without the host."""
    needs = {step.name: step.needs for step in context.plan}
    if context.selection and context.selection.steps and name not in _with_needs(context.selection.steps, context.plan):
        return not_done(context, name, "This diagnostic run leaves the step out.")
    for needed in needs[name]:
        if why := obstacle(done[needed]):
            return not_done(context, name, f"Skipped, because {needed} {why}.")
    if SETUP in done:
        context = replace(context, manifest=as_built(context.manifest, done[SETUP].facts, pinned=True))
    try:
        asked = kind_of(name).request(context, done)
    except Unusable as unusable:
        return not_done(context, name, str(unusable))
    if isinstance(asked, Step) and context.rental and context.rental.seconds_left <= 0:
        return not_done(context, name, "The rental has ended.")
    return asked


def judge(context: RunContext, done: Done, name: str, outcome: Outcome) -> StepResult:
    try:
        return kind_of(name).judge(context, done, outcome)
    except Unusable as unusable:
        return not_done(context, name, str(unusable))


def unfinished(context: RunContext, done: Done, reason: str) -> list[StepResult]:
    """Results for all that a cancelled or interrupted run never did."""
    reason = reason or "The run ended before this step."
    return [not_done(context, step.name, reason) for step in context.plan if step.name not in done]


def required_findings(plan: Plan, done: Done) -> list[Finding]:
    return [one for name in counted_steps(plan) if name in done for one in done[name].findings if one.required]


def run_verdict(plan: Plan, done: Done) -> Verdict:
    """The worst of the required checks. A planned step that is absent was not checked."""
    absent = [Verdict.NOT_CHECKED for name in counted_steps(plan) if name not in done]
    return worst([*(finding.verdict for finding in required_findings(plan, done)), *absent])


def observed(done: Done) -> dict[str, str]:
    """What the run found on the host, flat, for change records, drafts and drift. What it did not see is absent."""
    gpus, installed, loaded = (done[name].facts if name in done else {} for name in ("scope", "inventory", "loading"))
    found = {**installed.get("system", {}), **installed.get("observed", {}), **gpus.get("observed", {})}
    for label, facts, key in (("application files", installed, "application_files"), ("inputs", loaded, "inputs")):
        if files := FileSet.from_fact(facts, key):
            found[label] = files.summary
    return found | {f"package:{name}": version for name, version in installed.get("packages", {}).items()}


def _with_needs(names: tuple[str, ...], plan: Plan) -> set[str]:
    wanted = set(names)
    for step in reversed(plan):
        if step.name in wanted:
            wanted.update(step.needs)
    return wanted | {kind.name for kind in KINDS if kind.needs_reference and "execution" in wanted}


def obstacle(needed: StepResult) -> str:
    """Why a step that needs this one cannot run: the rest of a sentence that starts with its name."""
    if needed.facts.get(NOT_DONE):
        return "was not done"
    blocking = kind_of(needed.name).blocking
    telling = [finding for finding in needed.findings if not blocking or finding.key in blocking]
    return "failed" if any(finding.required and finding.verdict is Verdict.FAILED for finding in telling) else ""


def not_done(context: RunContext, name: str, reason: str) -> StepResult:
    kind = kind_of(name)
    findings = kind.not_done(context.manifest, reason) if kind.not_done else [kind.main.not_checked(reason)]
    return StepResult(name=name, findings=tuple(findings), facts={NOT_DONE: True})
