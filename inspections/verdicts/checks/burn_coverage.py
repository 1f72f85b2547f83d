"""What a burn leaves unproved, even when it passes."""

from collections.abc import Iterator

from inspections.verdicts.built_in import tests_of
from inspections.verdicts.check import Check
from inspections.verdicts.checks.burn import built_in_only, burns_in, certain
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
            yield Limit(check="GPU matching", reason=reason)
        shares = [b.used_memory_mib / b.cuda_memory_mib for b in burns if b.used_memory_mib and b.cuda_memory_mib]
        yield from _too_little("gpu-burn", [b.seconds for b in burns if b.seconds is not None], shares)
    done = [test for gpu in unit.gpus for test in tests_of(gpu, "burn") if test.state == "done"]
    if built_in_only(unit):
        yield from _too_little("Built-in burn", [t.seconds or 0 for t in done], [t.covered or 0 for t in done])
    modes = {burn.tensor_cores for source in unit.sources for burn in burns_in(source.reading) if burn.processed}
    if False in modes and True not in modes and not done:
        yield Limit(check="gpu-burn", reason="It ran without -tc, so the tensor cores were not loaded.")


def _too_little(check: str, seconds: list[float], shares: list[float]) -> Iterator[Limit]:
    if seconds and min(seconds) < SHORT_SECONDS:
        reason = f"The burn lasted {min(seconds):.0f} s, too short to show faults that come with heat."
        yield Limit(check=check, reason=reason)
    if shares and min(shares) < LITTLE_MEMORY:
        reason = f"The burn used as little as {min(shares):.0%} of a GPU's memory, and did not test the rest."
        yield Limit(check=check, reason=reason)


CHECK = Check(key="burn-coverage", survey=_survey)
