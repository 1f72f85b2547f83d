"""What a burn leaves unproved, even when it passes."""

from collections.abc import Iterator

from inspections.verdicts.check import Check
from inspections.verdicts.checks.burn import burns_in, certain
from inspections.verdicts.results import Limit
from inspections.verdicts.unit import Unit

SHORT_SECONDS = 60
LITTLE_MEMORY = 0.5  # of the GPU's; gpu-burn takes 90% of what is free


def _survey(unit: Unit) -> Iterator[Limit]:
    for source in unit.sources:
        burns, name = burns_in(source.reading), source.evidence.name
        if burns and not certain(source.evidence, source.reading, unit):
            reason = (
                f"In {name}, gpu-burn may number the GPUs otherwise than nvidia-smi does, so a result or a speed "
                "cannot be tied to one GPU with certainty. Run it with CUDA_DEVICE_ORDER=PCI_BUS_ID."
            )
            yield Limit(check="Card matching", reason=reason)
        if burns and burns[0].seconds is not None and burns[0].seconds < SHORT_SECONDS:
            reason = f"The burn lasted {burns[0].seconds} s, too short to show faults that come with heat."
            yield Limit(check="gpu-burn", reason=reason)
        shares = [b.used_memory_mib / b.cuda_memory_mib for b in burns if b.used_memory_mib and b.cuda_memory_mib]
        if shares and min(shares) < LITTLE_MEMORY:
            reason = f"The burn used as little as {min(shares):.0%} of a GPU's memory, and did not test the rest."
            yield Limit(check="gpu-burn", reason=reason)


CHECK = Check(key="burn-coverage", survey=_survey)
