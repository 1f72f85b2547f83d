"""The scope step: is this the machine that was ordered, allocated and inspected?"""

from dataclasses import replace

from acceptance.steps.checks import Check
from acceptance.steps.context import Done, RunContext, StepResult
from acceptance.steps.evidence import Shape, Unusable, read
from acceptance.steps.kind import StepKind
from acceptance.steps.kinds.scope.compute import judge_compute
from acceptance.steps.kinds.scope.findings import shown
from acceptance.steps.kinds.scope.gpus import judge_gpus, models_of, uuids_of
from acceptance.steps.kinds.scope.reading import ordered_vendors_reading
from acceptance.steps.kinds.scope.resources import judge_resources
from acceptance.steps.requests import before_building, step_for
from inspections.observations import ERRORS
from remote.steps import Outcome, Step


class _Versions(Shape):
    driver: str | None
    cuda: str | None
    rocm: str | None


def request(context: RunContext, done: Done) -> Step:
    step = step_for(context, "scope", {"vendor": context.rental.terms.vendor if context.rental else ""}, timeout=900)
    return before_building(step, context.manifest)


def judge(context: RunContext, done: Done, outcome: Outcome) -> StepResult:
    rental = context.rental
    reading, why_not = ordered_vendors_reading(outcome, rental.terms.vendor if rental else None)
    gpus = [gpu for gpu in reading.gpus if gpu.error != "gpu-lost"] if reading else []
    if reading and not gpus:
        why_not = ERRORS[reading.error or "no-devices"]
    findings = [
        *judge_gpus(rental, reading, gpus, why_not),
        *judge_compute(outcome, gpus),
        *judge_resources(rental, outcome),
    ]
    if rental is None:
        findings = [replace(finding, required=False) for finding in findings]
    observed = {"gpu": models_of(gpus), "gpu uuids": ", ".join(sorted(uuids_of(gpus))), **_versions(outcome)}
    return StepResult(
        name="scope",
        findings=tuple(findings),
        facts={"observed": {name: value for name, value in observed.items() if value}},
        attachments=outcome.attachments,
    )


def _versions(outcome: Outcome) -> dict[str, str]:
    try:
        return {name: shown(value) for name, value in read(outcome, "gpu_versions", _Versions) if value}
    except Unusable:
        return {}


KIND = StepKind(
    name="scope",
    request=request,
    judge=judge,
    main=Check("scope-gpus", "GPUs", "The model, count and memory of the order"),
    purpose="Is this the hardware that was ordered?",
    decision="Put each discrepancy to the provider as a precise question.",
    advice="Ask the provider about each difference from the order.",
)
