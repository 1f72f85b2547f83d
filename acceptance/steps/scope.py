"""The scope step: is this the machine that was ordered, allocated and inspected?"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from acceptance.steps.context import Rental, RunContext, StepResult
from acceptance.steps.evidence import Shape, Unusable, read, require_completed
from acceptance.steps.requests import step_for
from common.errors import Problem
from common.text import counted, listed, printable
from common.verdicts import Finding, Verdict
from inspections import live, readers
from inspections.observations import ERRORS, NA, Gpu, Reading, known
from orders.gpu_models import enough_memory, same_model
from remote.steps import Outcome, Step

VENDORS = {"nvidia": "NVIDIA", "amd": "AMD"}
GIB = 2**30
RAM_TOLERANCE = 0.05  # firmware and the kernel keep some for themselves
DISK_TOLERANCE = 0.10  # disks are sold in powers of ten, and a file system has its own overhead
_NO_GPU_WORKS = ("no-devices", "driver-not-loaded", "driver-mismatch", "gpu-lost", "power-cable")


class _Resources(Shape):
    cpus: int | None
    cpu_quota: float | None
    ram_bytes: int
    ram_limit_bytes: int | None
    disk_path: str = ""
    disk_bytes: int | None = None
    disk_free_bytes: int = 0


class _Versions(Shape):
    driver: str | None
    cuda: str | None
    rocm: str | None


def request(context: RunContext, done: Mapping[str, StepResult]) -> Step:
    return step_for(context, "scope", {}, timeout=900)


def judge(context: RunContext, done: Mapping[str, StepResult], outcome: Outcome) -> StepResult:
    rental = context.rental
    reading, why_not = _reading(outcome, rental.terms.vendor if rental else None)
    gpus = [gpu for gpu in reading.gpus if gpu.error != "gpu-lost"] if reading else []
    if reading and not gpus:
        why_not = ERRORS[reading.error or "no-devices"]
    findings = [
        _model(rental, gpus, why_not),
        _count(rental, reading, gpus, why_not),
        _memory(rental, gpus, why_not),
        _links(rental, gpus, why_not),
        _whole(reading, gpus, why_not),
        _allocated(rental, gpus, why_not),
        _inspected(rental, gpus, why_not),
        *_resources(rental, outcome),
    ]
    if rental is None:
        findings = [replace(finding, required=False) for finding in findings]
    observed = {"gpu": _models(gpus), "gpu uuids": ", ".join(sorted(_uuids(gpus))), **_versions(outcome)}
    return StepResult(
        name="scope",
        findings=tuple(findings),
        facts={"observed": {name: value for name, value in observed.items() if value}},
        attachments=outcome.attachments,
    )


def _reading(outcome: Outcome, vendor: str | None) -> tuple[Reading | None, str]:
    """What the ordered vendor's tools said, or why there is nothing. Another vendor's word counts for nothing."""
    try:
        require_completed(outcome)
    except Unusable as problem:
        return None, str(problem)
    by_vendor = {name: _reading_of(outcome, name) for name in VENDORS}
    with_gpus = [name for name, (reading, _) in by_vendor.items() if reading and reading.gpus]
    reading, why_not = by_vendor.get(vendor or next(iter(with_gpus), "nvidia"), (None, "The vendor is unknown."))
    if reading is None and with_gpus:
        why_not += f" The host shows {VENDORS[with_gpus[0]]} GPUs, which prove nothing about the ones ordered."
    return reading, why_not


def _reading_of(outcome: Outcome, vendor: str) -> tuple[Reading | None, str]:
    readings: list[Reading] = []
    problems = []
    for call in (call for call in live.tool_calls(outcome) if call.vendor == vendor):
        try:
            found = readers.read(call.output) if call.output is not None else []
        except Problem:
            found = []
        readings += [reading for reading in found if reading.vendor in (vendor, None) and not reading.cut]
        problems += [] if found else [call.problem or f"The output of “{call.command}” was not understood."]
    merged = readers.merge(readings) if readings else None
    if merged and (merged.gpus or merged.error in _NO_GPU_WORKS or (merged.attached == 0 and not merged.error)):
        return merged, ""
    if merged and merged.error:
        return None, ERRORS[merged.error]
    return None, problems[0] if problems else f"The host sent no whole reading of its {VENDORS[vendor]} GPUs."


def _finding(key: str, name: str, expected: str, observed: str, verdict: Verdict, reason: str = "") -> Finding:
    return Finding(key=f"scope-{key}", name=name, expected=expected, observed=observed, verdict=verdict, reason=reason)


def _recorded(key: str, name: str, observed: str, reason: str = "There is no order to compare with.") -> Finding:
    return replace(_finding(key, name, "", observed, Verdict.NOT_CHECKED, reason), required=False)


def _text(value: object) -> str:
    return printable(str(value))[:120]


def _named(gpus: Sequence[Gpu]) -> str:
    return f"GPU{'s' * (len(gpus) > 1)} {listed([str(gpu.index) for gpu in gpus])}"


def _grouped(gpus: Sequence[Gpu], verbs: tuple[str, str], describe: Callable[[Gpu], str]) -> str:
    """`GPUs 0 and 1 have 16 links; GPU 4 has 12 links`."""
    groups: dict[str, list[Gpu]] = {}
    for gpu in gpus:
        groups.setdefault(describe(gpu), []).append(gpu)
    return "; ".join(f"{_named(same)} {verbs[len(same) > 1]} {text}" for text, same in list(groups.items())[:10])


def _each(values: Sequence[str]) -> str:
    return listed([f"{count} x {value}" for value, count in sorted(Counter(values).items())])


def _models(gpus: Sequence[Gpu]) -> str:
    return _each([_text(gpu.model or "unnamed GPU") for gpu in gpus])


def _uuids(gpus: Sequence[Gpu]) -> list[str]:
    return [_text(gpu.uuid) for gpu in gpus if gpu.uuid]


def _per_gpu(
    finding: Callable[..., Finding],
    gpus: Sequence[Gpu],
    why_not: str,
    *,
    meets: Callable[[Gpu], bool | None],
    shortfall: Callable[[list[Gpu]], str],
    what: str,
) -> Finding:
    """Passed only when there are GPUs and each is known to meet the order."""
    if wrong := [gpu for gpu in gpus if meets(gpu) is False]:
        return finding(Verdict.FAILED, shortfall(wrong))
    if unread := [gpu for gpu in gpus if meets(gpu) is None]:
        return finding(Verdict.NOT_CHECKED, f"The driver does not tell the {what} of {_named(unread)}.")
    return finding(Verdict.PASSED) if gpus else finding(Verdict.NOT_CHECKED, why_not)


def _model(rental: Rental | None, gpus: Sequence[Gpu], why_not: str) -> Finding:
    if rental is None:
        return _recorded("model", "GPU model", _models(gpus) or why_not)
    ordered = rental.terms.gpu_model
    return _per_gpu(
        partial(_finding, "model", "GPU model", ordered, _models(gpus)),
        gpus,
        why_not,
        meets=lambda gpu: same_model(ordered, known(gpu.model)),
        shortfall=lambda wrong: (
            f"{_grouped(wrong, ('is', 'are'), lambda gpu: _text(gpu.model))}; the order is for {ordered}."
        ),
        what="exact model",
    )


def _count(rental: Rental | None, reading: Reading | None, gpus: Sequence[Gpu], why_not: str) -> Finding:
    observed = counted(len(gpus), "GPU") if reading else ""
    if rental is None:
        return _recorded("count", "Number of GPUs", observed)
    ordered = rental.terms.gpu_count
    finding = partial(_finding, "count", "Number of GPUs", counted(ordered, "GPU"), observed)
    if reading is None:
        return finding(Verdict.NOT_CHECKED, why_not)
    if not gpus:
        return finding(Verdict.FAILED, f"No GPU can be used; the order is for {ordered}. {why_not}")
    if len(gpus) != ordered:
        return finding(Verdict.FAILED, f"The host shows {observed}; the order is for {ordered}.")
    return finding(Verdict.PASSED)


def _memory(rental: Rental | None, gpus: Sequence[Gpu], why_not: str) -> Finding:
    def size(gpu: Gpu) -> str:
        return "unknown" if known(gpu.memory_mib) is None else f"{gpu.memory_mib:,} MiB"

    observed = _each([size(gpu) for gpu in gpus])
    if rental is None:
        return _recorded("memory", "Memory per GPU", observed)
    ordered = rental.terms.memory_mib
    return _per_gpu(
        partial(_finding, "memory", "Memory per GPU", f"{ordered:,} MiB", observed),
        gpus,
        why_not,
        meets=lambda gpu: None if (seen := known(gpu.memory_mib)) is None else enough_memory(ordered, seen),
        shortfall=lambda wrong: f"{_grouped(wrong, ('has', 'have'), size)}; the order is for {ordered:,} MiB each.",
        what="memory",
    )


def _links(rental: Rental | None, gpus: Sequence[Gpu], why_not: str) -> Finding:
    def active(gpu: Gpu) -> int | None:
        if gpu.links is NA:
            return None if gpu.mig else 0
        return gpu.links.active if gpu.links else None

    def state(gpu: Gpu) -> str:
        down = [str(link.number) for link in gpu.links.each if not link.active] if gpu.links else []
        return counted(active(gpu) or 0, "active link") + (f" (down: {listed(down, 18)})" if down else "")

    name = "Active links per GPU"
    observed = _each(["unknown" if (count := active(gpu)) is None else counted(count, "link") for gpu in gpus])
    if rental is None:
        return _recorded("links", name, observed)
    ordered = rental.terms.links
    if not ordered:
        return _recorded("links", name, observed, "The order includes no links between GPUs.")
    return _per_gpu(
        partial(_finding, "links", name, counted(ordered, "link"), observed),
        gpus,
        why_not,
        meets=lambda gpu: None if (count := active(gpu)) is None else count >= ordered,
        shortfall=lambda wrong: f"{_grouped(wrong, ('has', 'have'), state)}; the order is for {ordered} each.",
        what="link state",
    )


def _whole(reading: Reading | None, gpus: Sequence[Gpu], why_not: str) -> Finding:
    finding = partial(_finding, "whole", "Whole, answering GPUs", "Every GPU answers and none is split into slices")
    if reading is None:
        return finding("", Verdict.NOT_CHECKED, why_not)
    faults = []
    if lost := [gpu for gpu in reading.gpus if gpu.error == "gpu-lost"]:
        faults.append(f"{_named(lost)} fell off the bus or stopped answering.")
    elif reading.lost:
        faults.append(
            f"The GPU at {listed([_text(pci) for pci in reading.lost])} fell off the bus or stopped answering."
        )
    elif reading.error in _NO_GPU_WORKS or not gpus:
        faults.append(ERRORS[reading.error or "no-devices"])
    if split := [gpu for gpu in gpus if gpu.mig]:
        faults.append(f"MIG is on for {_named(split)}, so a workload gets a slice and not the card.")
    observed = f"{counted(len(gpus), 'GPU')} answering, {len(split)} split"
    if faults:
        return finding(observed, Verdict.FAILED, " ".join(faults))
    if error := reading.error or next((gpu.error for gpu in gpus if gpu.error), None):
        return finding(observed, Verdict.NEEDS_REVIEW, ERRORS[error])
    return finding(observed, Verdict.PASSED)


def _allocated(rental: Rental | None, gpus: Sequence[Gpu], why_not: str) -> Finding:
    name, observed = "The GPUs allocated to this order", listed(_uuids(gpus), 16)
    if rental is None:
        return _recorded("allocated", name, observed)
    allocated = rental.allocated_uuids
    finding = partial(_finding, "allocated", name, listed(list(allocated), 16), observed)
    seen = {uuid.lower() for uuid in _uuids(gpus)}
    nameless = [gpu for gpu in gpus if not gpu.uuid]
    missing = [uuid for uuid in allocated if uuid.lower() not in seen]
    complete = len(allocated) >= rental.terms.gpu_count
    if allocated and not gpus:
        return finding(Verdict.NOT_CHECKED, why_not)
    faults = []
    if len(missing) > len(nameless):
        faults.append(f"Allocated but not on the host: {listed(missing)}.")
    if complete and (strangers := _not_among(gpus, allocated)):
        faults.append(f"On the host but not allocated: {strangers}.")
    if faults:
        return finding(Verdict.FAILED, " ".join(faults))
    if allocated and nameless:
        return finding(Verdict.NOT_CHECKED, f"The driver does not tell the UUID of {_named(nameless)}.")
    if not complete:
        known_of = f"{len(allocated)} of the {rental.terms.gpu_count} allocated GPUs"
        return _recorded("allocated", name, observed, f"The provider has recorded the UUIDs of {known_of}.")
    return finding(Verdict.PASSED)


def _inspected(rental: Rental | None, gpus: Sequence[Gpu], why_not: str) -> Finding:
    name = "The GPUs that were inspected"
    if rental is None:
        return _recorded("inspected", name, "")
    if not rental.inspected_uuids:
        return _recorded("inspected", name, "", "This order has no inspection report with GPU UUIDs.")
    inspected = {uuid.lower() for uuid in rental.inspected_uuids}
    matched = sum(uuid.lower() in inspected for uuid in _uuids(gpus))
    observed = f"{matched} of {counted(len(gpus), 'GPU')} in the report" if gpus else ""
    return _per_gpu(
        partial(_finding, "inspected", name, "Every GPU is in the inspection report", observed),
        gpus,
        why_not,
        meets=lambda gpu: gpu.uuid.lower() in inspected if gpu.uuid else None,
        shortfall=lambda wrong: f"Not in the inspection report: {_not_among(wrong, rental.inspected_uuids)}.",
        what="UUID",
    )


def _not_among(gpus: Sequence[Gpu], uuids: Sequence[str]) -> str:
    among = {uuid.lower() for uuid in uuids}
    return listed(
        [f"GPU {gpu.index} ({_text(gpu.uuid)})" for gpu in gpus if gpu.uuid and gpu.uuid.lower() not in among]
    )


def _resources(rental: Rental | None, outcome: Outcome) -> list[Finding]:
    seen: dict[str, tuple[float, str]] = {}
    why_not = "The host did not say."
    try:
        require_completed(outcome)
        seen = _amounts(read(outcome, "resources", _Resources))
    except Unusable as problem:
        why_not = str(problem)
    findings = []
    for key, name, term, unit, tolerance in (
        ("cpu", "CPU cores", "cpu_cores", "cores", 0.0),
        ("ram", "RAM", "ram_gib", "GiB", RAM_TOLERANCE),
        ("disk", "Disk", "disk_gib", "GiB", DISK_TOLERANCE),
    ):
        amount, observed = seen.get(key, (None, ""))
        ordered = getattr(rental.terms, term) if rental else None
        if ordered is None:
            unstated = ["The offer does not state it."] if rental else []
            findings.append(_recorded(key, name, observed, *unstated))
            continue
        finding = partial(_finding, key, name, f"{ordered:,} {unit}", observed)
        if amount is None:
            findings.append(finding(Verdict.NOT_CHECKED, why_not))
        elif amount < ordered * (1 - tolerance):
            findings.append(finding(Verdict.FAILED, f"This login has {observed}; the order is for {ordered:,} {unit}."))
        else:
            findings.append(finding(Verdict.PASSED))
    return findings


def _amounts(host: _Resources) -> dict[str, tuple[float, str]]:
    """What the login can use of each resource, as a number in the order's unit and in words."""
    amounts: dict[str, tuple[float, str]] = {}
    if host.cpus is not None:
        amounts["cpu"] = host.cpus, counted(host.cpus, "logical core")
        if host.cpu_quota is not None and host.cpu_quota < host.cpus:
            amounts["cpu"] = host.cpu_quota, f"a cgroup quota of {host.cpu_quota:g} of {amounts['cpu'][1]}"
    amounts["ram"] = host.ram_bytes / GIB, f"{host.ram_bytes / GIB:,.1f} GiB"
    if host.ram_limit_bytes is not None and host.ram_limit_bytes < host.ram_bytes:
        limit = host.ram_limit_bytes / GIB
        amounts["ram"] = limit, f"a cgroup limit of {limit:,.1f} GiB of {amounts['ram'][1]}"
    if host.disk_bytes is not None:
        size, free = host.disk_bytes / GIB, host.disk_free_bytes / GIB
        amounts["disk"] = size, f"{size:,.0f} GiB at {_text(host.disk_path)}, {free:,.0f} GiB of it free"
    return amounts


def _versions(outcome: Outcome) -> dict[str, str]:
    try:
        return {name: _text(value) for name, value in read(outcome, "gpu_versions", _Versions) if value}
    except Unusable:
        return {}
