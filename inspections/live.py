"""The steps of a live inspection, and what each brought back. Reading and judging are as for imported output."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, NonNegativeInt, ValidationError

from common.errors import BadInput, Problem
from common.text import decode, printable
from inspections import readers
from inspections.depths import DEPTHS, MEASURING_SECONDS
from inspections.observations import Moment
from inspections.verdicts.results import Limit
from remote.steps import Ending, Outcome, Plan, PlannedStep, Step

BURN = "burn"
BURN_SAMPLE = "burn_sample"
BUILT_IN = "Built-in tests"  # their "command", among a step's tool calls
MAX_BURN_SECONDS = 86_400
# gpu-burn always sleeps 30 s after its time is up; starting CUDA on eight large GPUs can take minutes.
BURN_ALLOWANCE = 30 + 180
_READING_SECONDS = 600
_TESTS_SECONDS = 1800  # each process is ended sooner if it falls silent
_MAX_CALLS = 40


@dataclass(frozen=True, kw_only=True)
class Options:
    vendor: str  # "cpu" for a trial of the built-in tests
    count: int
    burn_seconds: int  # 0: no GPU is put under load
    depth: str = "quick"
    python: str = ""
    install: str = ""  # pip's arguments, to build a Python with
    ports: bool = False  # whether the offer states a network
    among: Mapping[str, Any] | None = None  # where the servers of an all-reduce meet, and this one's first rank


@dataclass(frozen=True)
class LiveStep:
    label: str
    moment: Moment
    task: str
    parts: tuple[str, ...] = ()  # of a reading
    identifies: bool = False  # the unit's GPUs are learnt from it
    loads: bool = False  # it would disturb a tenant
    on_pytorch: bool = False


STEPS = {
    "identification": LiveStep("Identification", "before", "inspect_gpus", ("identity",), identifies=True),
    "ecc-before": LiveStep("ECC before the burn", "before", "inspect_gpus", ("health",)),
    "compute": LiveStep("Computes", "", "inspect_compute", loads=True),
    "python": LiveStep("Python for the tests", "", "inspect_python", loads=True, on_pytorch=True),
    BURN: LiveStep("Burn", "", "inspect_burn", loads=True, on_pytorch=True),
    "memory": LiveStep("Memory and copies", "", "inspect_memory", loads=True, on_pytorch=True),
    "vendor-tools": LiveStep("Vendors' tests", "", "inspect_vendor_tools", loads=True),
    "ecc-after": LiveStep("ECC after the burn", "after", "inspect_gpus", ("health",)),
    "links": LiveStep("Links between GPUs", "after", "inspect_gpus", ("links",)),
    "kernel-log": LiveStep("Kernel log", "after", "inspect_kernel_log"),
}
BETWEEN = "between-servers"  # a job of its own, once the servers have been tested alone
STEPS[BETWEEN] = LiveStep("All-reduce between servers", "", "inspect_between_servers", loads=True, on_pytorch=True)
LABELS = {name: step.label for name, step in STEPS.items()}
_MAY_BE_SILENT = ("python", "vendor-tools")


@dataclass(frozen=True)
class Evidence:
    name: str
    data: bytes
    moment: Moment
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
    attachment: Annotated[str, Field(pattern=r"^[\w.-]*$", max_length=80)] = ""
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


def check_python(python: str, install: str) -> None:
    if python and install:
        raise BadInput("invalid_python", "Name a Python or have one built, not both.")
    try:
        shlex.split(install)
    except ValueError as error:
        raise BadInput("invalid_install", f"What to install is not a list of arguments: {error}.") from None


def plan_for(options: Options) -> Plan:
    names = [name for name, step in STEPS.items() if options.burn_seconds or not step.loads]
    return [PlannedStep(name) for name in names if name != BETWEEN and (options.install or name != "python")]


def request(name: str, options: Options) -> Step:
    kind, depth = STEPS[name], DEPTHS[options.depth]
    arguments: dict[str, Any] = {"vendor": options.vendor, "parts": list(kind.parts)}
    seconds = _READING_SECONDS
    if kind.on_pytorch:
        arguments.update(
            python=options.python, install=options.install, count=options.count, rounds=depth.memory_rounds
        )
        seconds += _TESTS_SECONDS
    if options.ports and name in ("ecc-before", "ecc-after", BETWEEN):
        arguments["ports"] = True
    if name == BETWEEN:
        arguments["among"] = options.among
    elif name == BURN:
        limit = options.burn_seconds + BURN_ALLOWANCE
        arguments.update(seconds=options.burn_seconds, timeout=limit, measuring_seconds=MEASURING_SECONDS)
        seconds += 2 * limit  # the built-in burn takes over from a gpu-burn that broke off
    elif name == "vendor-tools":
        tools = depth.tools(options.vendor, options.count)
        arguments.update(tools=tools, expected=options.depth != "quick")
        seconds += sum(tool["timeout"] for tool in tools)
    return Step(name=name, task=kind.task, arguments=arguments, timeout=seconds, long=name == BURN)


def collect(step: Step, outcome: Outcome) -> Collected:
    """Whatever arrived is kept, even from a step that broke off: it may show a fault."""
    evidence, reasons = [], []
    for call in tool_calls(outcome):
        if call.output is None:
            reasons.append(call.problem)
        elif step.name == "vendor-tools" and _could_not_run(call.output):
            # Nobody asked for this tool but the portal, so a host that merely has it must not lose its pass.
            said = printable(" ".join(decode(call.output).split()))[-200:]
            reasons.append(f"“{call.command}” could not run. Its output ends: {said}")
        else:
            name = call.name if call.name.startswith(step.name) else f"{step.name}-{call.name}"
            moment = STEPS[step.name].moment if call.moment is None else call.moment
            evidence.append(Evidence(name, call.output, moment, pci_order=name == "burn.log"))
    label = STEPS[step.name].label
    if outcome.ending is not Ending.COMPLETED:
        reasons.append(
            f"The step did not finish ({outcome.ending.replace('_', ' ')}). {printable(outcome.detail)[-300:]}"
        )
    limits = [Limit(check=label, reason=reason.strip()) for reason in reasons] + [
        Limit(check=printable(str(limit.get("check", label)))[:60], reason=printable(str(limit.get("reason")))[:500])
        for limit in outcome.all("limit")[:_MAX_CALLS]
    ]
    if not (evidence or limits or step.name in _MAY_BE_SILENT):
        limits.append(Limit(check=label, reason="The host sent nothing for this step."))
    return Collected(tuple(evidence), tuple(dict.fromkeys(limits)))


def _could_not_run(output: bytes) -> bool:
    try:
        return all(each.could_not_run or each.tests == [] for each in readers.read(output))
    except Problem:
        return False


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
