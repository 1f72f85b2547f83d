"""What the host's own tools say about its GPUs."""

from acceptance.steps.evidence import Unusable, require_completed
from common.errors import Problem
from inspections import live, readers
from inspections.observations import ERRORS, Reading
from inspections.readers.amd_partitions import whole_gpus
from remote.steps import Outcome

VENDORS = {"nvidia": "NVIDIA", "amd": "AMD"}
NO_GPU_WORKS = ("no-devices", "driver-not-loaded", "driver-mismatch", "gpu-lost", "power-cable")


def ordered_vendors_reading(outcome: Outcome, vendor: str | None) -> tuple[Reading | None, str]:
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
    for call in (call for call in live.tool_calls(outcome) if call.vendor == vendor and call.command != live.BUILT_IN):
        try:
            found = readers.read(call.output) if call.output is not None else []
        except Problem:
            found = []
        readings += [reading for reading in found if reading.vendor in (vendor, None) and not reading.cut]
        problems += [] if found else [call.problem or f"The output of “{call.command}” was not understood."]
    merged = readers.merge(whole_gpus(readings)) if readings else None
    if merged and (merged.gpus or merged.error in NO_GPU_WORKS or (merged.attached == 0 and not merged.error)):
        return merged, ""
    if merged and merged.error:
        return None, ERRORS[merged.error]
    return None, problems[0] if problems else f"The host sent no whole reading of its {VENDORS[vendor]} GPUs."
