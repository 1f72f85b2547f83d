"""The host's GPUs, against the order, the allocation and the inspection report."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from acceptance.steps.context import Rental
from acceptance.steps.kinds.scope.findings import only_recorded, scope_finding, shown
from acceptance.steps.kinds.scope.reading import NO_GPU_WORKS
from common.text import counted, listed
from common.verdicts import Finding, Verdict
from inspections.observations import ERRORS, NA, Gpu, Reading, known
from orders.gpu_models import enough_memory, same_model, shares_memory


def judge_gpus(rental: Rental | None, reading: Reading | None, gpus: Sequence[Gpu], why_not: str) -> list[Finding]:
    """`gpus` are those of the reading that answer. With none, `why_not` says why."""
    return [
        _model(rental, gpus, why_not),
        _count(rental, reading, gpus, why_not),
        _memory(rental, gpus, why_not),
        _links(rental, gpus, why_not),
        _whole(reading, gpus, why_not),
        _allocated(rental, gpus, why_not),
        _inspected(rental, gpus, why_not),
    ]


def models_of(gpus: Sequence[Gpu]) -> str:
    return _each([shown(gpu.model or "unnamed GPU") for gpu in gpus])


def uuids_of(gpus: Sequence[Gpu]) -> list[str]:
    return [shown(gpu.uuid) for gpu in gpus if gpu.uuid]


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
        return only_recorded("model", "GPU model", models_of(gpus) or why_not)
    ordered = rental.terms.gpu_model
    return _per_gpu(
        partial(scope_finding, "model", "GPU model", ordered, models_of(gpus)),
        gpus,
        why_not,
        meets=lambda gpu: same_model(ordered, known(gpu.model)),
        shortfall=lambda wrong: (
            f"{_grouped(wrong, ('is', 'are'), lambda gpu: shown(gpu.model))}; the order is for {ordered}."
        ),
        what="exact model",
    )


def _count(rental: Rental | None, reading: Reading | None, gpus: Sequence[Gpu], why_not: str) -> Finding:
    observed = counted(len(gpus), "GPU") if reading else ""
    if rental is None:
        return only_recorded("count", "Number of GPUs", observed)
    ordered = rental.terms.gpu_count
    finding = partial(scope_finding, "count", "Number of GPUs", counted(ordered, "GPU"), observed)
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
        return only_recorded("memory", "Memory per GPU", observed)
    if shares_memory(rental.terms.gpu_model) and not any(gpu.memory_mib for gpu in gpus):
        return only_recorded("memory", "Memory per GPU", observed, "This model shares the host's memory.")
    ordered = rental.terms.memory_mib
    return _per_gpu(
        partial(scope_finding, "memory", "Memory per GPU", f"{ordered:,} MiB", observed),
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
        return only_recorded("links", name, observed)
    ordered = rental.terms.links
    if not ordered:
        return only_recorded("links", name, observed, "The order includes no links between GPUs.")
    return _per_gpu(
        partial(scope_finding, "links", name, counted(ordered, "link"), observed),
        gpus,
        why_not,
        meets=lambda gpu: None if (count := active(gpu)) is None else count >= ordered,
        shortfall=lambda wrong: f"{_grouped(wrong, ('has', 'have'), state)}; the order is for {ordered} each.",
        what="link state",
    )


def _whole(reading: Reading | None, gpus: Sequence[Gpu], why_not: str) -> Finding:
    finding = partial(
        scope_finding, "whole", "Whole, answering GPUs", "Every GPU answers and none is split into slices"
    )
    if reading is None:
        return finding("", Verdict.NOT_CHECKED, why_not)
    faults = []
    if lost := [gpu for gpu in reading.gpus if gpu.error == "gpu-lost"]:
        faults.append(f"{_named(lost)} fell off the bus or stopped answering.")
    elif reading.lost:
        faults.append(
            f"The GPU at {listed([shown(pci) for pci in reading.lost])} fell off the bus or stopped answering."
        )
    elif reading.error in NO_GPU_WORKS or not gpus:
        faults.append(ERRORS[reading.error or "no-devices"])
    if split := [gpu for gpu in gpus if gpu.mig]:
        mode = "Partitioning" if reading.vendor == "amd" else "MIG"
        faults.append(f"{mode} is on for {_named(split)}, so a workload gets a slice and not the GPU.")
    observed = f"{counted(len(gpus), 'GPU')} answering, {len(split)} split"
    if faults:
        return finding(observed, Verdict.FAILED, " ".join(faults))
    if error := reading.error or next((gpu.error for gpu in gpus if gpu.error), None):
        return finding(observed, Verdict.NEEDS_REVIEW, ERRORS[error])
    if worn := [gpu for gpu in gpus if gpu.repair_pending or gpu.unrepairable_memory]:
        return finding(observed, Verdict.NEEDS_REVIEW, f"A bad part of {_named(worn)} has not been repaired.")
    return finding(observed, Verdict.PASSED)


def _allocated(rental: Rental | None, gpus: Sequence[Gpu], why_not: str) -> Finding:
    name, observed = "The GPUs allocated to this order", listed(uuids_of(gpus), 16)
    if rental is None:
        return only_recorded("allocated", name, observed)
    allocated = rental.allocated_uuids
    finding = partial(scope_finding, "allocated", name, listed(list(allocated), 16), observed)
    seen = {uuid.lower() for uuid in uuids_of(gpus)}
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
        return only_recorded("allocated", name, observed, f"The provider has recorded the UUIDs of {known_of}.")
    return finding(Verdict.PASSED)


def _inspected(rental: Rental | None, gpus: Sequence[Gpu], why_not: str) -> Finding:
    name = "The GPUs that were inspected"
    if rental is None:
        return only_recorded("inspected", name, "")
    if not rental.inspected_uuids:
        return only_recorded("inspected", name, "", "This order has no inspection report with GPU UUIDs.")
    inspected = {uuid.lower() for uuid in rental.inspected_uuids}
    matched = sum(uuid.lower() in inspected for uuid in uuids_of(gpus))
    observed = f"{matched} of {counted(len(gpus), 'GPU')} in the report" if gpus else ""
    return _per_gpu(
        partial(scope_finding, "inspected", name, "Every GPU is in the inspection report", observed),
        gpus,
        why_not,
        meets=lambda gpu: gpu.uuid.lower() in inspected if gpu.uuid else None,
        shortfall=lambda wrong: f"Not in the inspection report: {_not_among(wrong, rental.inspected_uuids)}.",
        what="UUID",
    )


def _not_among(gpus: Sequence[Gpu], uuids: Sequence[str]) -> str:
    among = {uuid.lower() for uuid in uuids}
    return listed(
        [f"GPU {gpu.index} ({shown(gpu.uuid)})" for gpu in gpus if gpu.uuid and gpu.uuid.lower() not in among]
    )
