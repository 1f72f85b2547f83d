"""The load test. gpu-burn numbers its results in CUDA's order and its list of GPUs in nvidia-smi's."""

from common.verdicts import Verdict
from inspections.observations import Burn, Reading
from inspections.verdicts.check import Check, Outcome
from inspections.verdicts.results import Evidence
from inspections.verdicts.unit import Look, SeenGpu, Unit


def burns_in(reading: Reading) -> list[Burn]:
    return [gpu.burn for gpu in reading.gpus if gpu.burn]


def certain(evidence: Evidence, reading: Reading, unit: Unit) -> bool:
    """Whether each result is known to belong to the GPU that has its number."""
    command = reading.command or ""
    if len(unit.gpus) == 1 == unit.expected:
        return True
    if "CUDA_VISIBLE_DEVICES" in command:
        return False
    return "CUDA_DEVICE_ORDER=PCI_BUS_ID" in command or (evidence.pci_order and _covers_all(reading, unit))


def _covers_all(reading: Reading, unit: Unit) -> bool:
    return len(burns_in(reading)) == len(reading.gpus) >= len(unit.gpus)


def _judge(gpu: SeenGpu, unit: Unit) -> Outcome:
    outcomes = [_outcome(look, look.gpu.burn, unit) for look in gpu.looks if look.gpu.burn]
    doubtful = any(
        burn.faulty and not certain(source.evidence, source.reading, unit)
        for source in unit.sources
        for burn in burns_in(source.reading)
    )
    if doubtful:
        reason = "A GPU failed a burn whose log does not prove which GPU it was. It could be this one."
        outcomes.append((1, Verdict.NEEDS_REVIEW, "Uncertain", reason))
    if unit.terms.vendor == "amd":
        nothing = "gpu-burn does not run on AMD GPUs, so the GPU was not tested under load."
    else:
        nothing = "No gpu-burn log covers this GPU."
    _, verdict, cell, reason = min(outcomes, default=(9, Verdict.NOT_CHECKED, "Not run", nothing))
    burn = gpu.seen.burn
    speed = f", {burn.gflops:,.0f} Gflop/s" if burn and burn.gflops else ""
    expected = "Work done, no error and a verdict line"
    return Outcome(verdict, reason, expected, f"{cell}{speed}", cells=((cell, verdict),))


def _outcome(look: Look, burn: Burn, unit: Unit) -> tuple[int, Verdict, str, str]:
    """The lowest rank decides: a pass makes up for a burn that proved nothing, but never for one that went wrong."""
    sure = certain(look.evidence, look.reading, unit)
    if burn.faulty:
        doubt = "" if sure else " The log gives only its number, which may stand for another GPU of this unit."
        return 0, Verdict.FAILED, "Faulty", burn.reason + doubt
    if burn.stalled_at is not None:
        reason = f"The GPU did no more work after {burn.stalled_at:g}% of the burn."
        return 1, Verdict.NEEDS_REVIEW, "Stalled", reason
    if burn.verdict != "pass":
        return 4, Verdict.NOT_CHECKED, "Incomplete", burn.reason or "The burn was not completed."
    if look.reading.cut:
        return 4, Verdict.NOT_CHECKED, "Incomplete", "Part of the log is missing, so it could hide errors."
    # When every GPU passed, the order does not matter.
    clean = all(each.verdict == "pass" and each.stalled_at is None for each in burns_in(look.reading))
    if sure or (clean and _covers_all(look.reading, unit)):
        return 2, Verdict.PASSED, "OK", ""
    return 3, Verdict.NEEDS_REVIEW, "Uncertain", "Only some GPUs passed, and the log does not prove which they were."


CHECK = Check(
    key="burn",
    name="gpu-burn",
    judge=_judge,
    guide="Keeps each GPU at full load and compares its results. A GPU passes only if it did work, no error appears "
    "anywhere in the log and the tool gave its verdict. It shows stability for the time tested.",
)
