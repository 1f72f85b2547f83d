"""The steps of a live inspection, and what each brought back. Reading and judging are as for imported output."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, NonNegativeInt, ValidationError

from common.text import decode, printable
from inspections.verdicts.results import Limit
from remote.steps import Ending, Outcome, Plan, PlannedStep, Step

BURN = "burn"
BURN_SAMPLE = "burn_sample"
# gpu-burn always sleeps 30 s after its time is up; starting CUDA on eight large GPUs can take minutes.
BURN_ALLOWANCE = 30 + 180
_READING_SECONDS = 600

Moment = Literal["before", "after", ""]
_MAX_CALLS = 20


@dataclass(frozen=True)
class LiveStep:
    label: str
    moment: Moment  # relative to the burn
    task: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    identifies: bool = False  # the unit's GPUs are learnt from it


STEPS = {
    "identification": LiveStep("Identification", "before", "inspect_gpus", {"parts": ["identity"]}, identifies=True),
    "ecc-before": LiveStep("ECC before the burn", "before", "inspect_gpus", {"parts": ["health"]}),
    BURN: LiveStep("gpu-burn", "", "inspect_burn"),
    "ecc-after": LiveStep("ECC after the burn", "after", "inspect_gpus", {"parts": ["health"]}),
    "links": LiveStep("Links between GPUs", "after", "inspect_gpus", {"parts": ["links"]}),
    "kernel-log": LiveStep("Kernel log", "after", "inspect_kernel_log"),
}
LABELS = {name: step.label for name, step in STEPS.items()}


@dataclass(frozen=True)
class Evidence:
    name: str
    data: bytes
    moment: Moment  # relative to the burn; empty during it
    pci_order: bool = False  # a burn log whose columns are in nvidia-smi's order


@dataclass(frozen=True)
class Collected:
    evidence: tuple[Evidence, ...]
    limits: tuple[Limit, ...]


class _Shape(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)


class Sample(_Shape):
    """One point of the live charts. Each list has an entry for each GPU, in PCI order."""

    seconds: NonNegativeFloat
    gflops: Annotated[list[NonNegativeFloat | None], Field(max_length=256)]
    temperatures: Annotated[list[float | None], Field(max_length=256)]
    errors: Annotated[list[NonNegativeInt], Field(max_length=256)]  # the highest count so far; a dead worker counts 1


class _Call(_Shape):
    state: Literal["answered", "missing", "timed_out"]
    command: Annotated[str, Field(max_length=200)]
    vendor: str = ""
    attachment: Annotated[str, Field(pattern=r"^[\w.-]{0,80}$")] = ""
    moment: Moment | None = None


@dataclass(frozen=True, kw_only=True)
class ToolCall:
    """One call of a tool on the host: its output, or in `problem` why there is none."""

    command: str
    vendor: str = ""
    name: str = ""
    output: bytes | None = None
    problem: str = ""
    moment: Moment | None = None


def plan_for(burn_seconds: int) -> Plan:
    return [PlannedStep(name) for name in STEPS if burn_seconds or name != BURN]


def request(name: str, vendor: str, burn_seconds: int) -> Step:
    kind = STEPS[name]
    step = Step(name=name, task=kind.task, arguments={"vendor": vendor, **kind.arguments}, timeout=_READING_SECONDS)
    if name != BURN:
        return step
    limit = burn_seconds + BURN_ALLOWANCE
    arguments = {**step.arguments, "seconds": burn_seconds, "timeout": limit}
    return replace(step, arguments=arguments, timeout=limit + step.timeout, long=True)


def collect(step: Step, outcome: Outcome) -> Collected:
    """Whatever arrived is kept, even from a step that broke off: it may show a fault."""
    evidence, reasons = [], []
    for call in tool_calls(outcome):
        if call.output is None:
            reasons.append(call.problem)
        else:
            name = call.name if call.name.startswith(step.name) else f"{step.name}-{call.name}"
            moment = STEPS[step.name].moment if call.moment is None else call.moment
            evidence.append(Evidence(name, call.output, moment, pci_order=name == "burn.log"))
    reasons += [printable(str(limit.get("reason")))[:500] for limit in outcome.all("limit")[:_MAX_CALLS]]
    if outcome.ending is not Ending.COMPLETED:
        reasons.append(
            f"The step did not finish ({outcome.ending.replace('_', ' ')}). {printable(outcome.detail)[-300:]}"
        )
    elif not evidence and not reasons:
        reasons.append("The host sent nothing for this step.")
    limits = [Limit(check=STEPS[step.name].label, reason=reason.strip()) for reason in dict.fromkeys(reasons)]
    return Collected(tuple(evidence), tuple(limits))


def tool_calls(outcome: Outcome) -> list[ToolCall]:
    """What `remote.probe.gpus` recorded in a step."""
    return [_tool_call(data, outcome) for data in outcome.all("gpu_tool")[:_MAX_CALLS]]


def _tool_call(data: Mapping[str, Any], outcome: Outcome) -> ToolCall:
    try:
        call = _Call.model_validate(dict(data))
    except ValidationError:
        return ToolCall(command="", problem="The host's record of a tool's output is malformed.")
    command = printable(call.command)
    tool = command.partition(" ")[0]
    attachment = outcome.attachments.get(call.attachment)
    if call.state == "timed_out":
        problem = f"“{command}” did not answer in time; the driver may be hanging."
    elif call.state == "missing":
        problem = "Neither NVML nor nvidia-smi is installed." if tool == "nvidia-smi" else f"{tool} is not installed."
    elif attachment is None:
        problem = f"The output of “{command}” did not arrive."
    elif not decode((output := attachment.read())[:4096]).strip():
        problem = f"“{command}” printed nothing."
    elif re.search(rb'"error": "Command \S+ is (?:invalid|not supported)', output[:4096]):
        problem = f"This host has no “{command}”, as is usual in a virtual machine or an early release."
    else:
        return ToolCall(command=command, vendor=call.vendor, name=call.attachment, output=output, moment=call.moment)
    return ToolCall(command=command, vendor=call.vendor, problem=problem)


def burn_sample(data: Mapping[str, Any]) -> Sample | None:
    """None for a record of the wrong shape."""
    try:
        return Sample.model_validate(dict(data))
    except ValidationError:
        return None
