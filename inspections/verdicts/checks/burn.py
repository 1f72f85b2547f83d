"""The load test. gpu-burn numbers its results in CUDA's order and its list of GPUs in nvidia-smi's."""

from common.text import listed
from common.verdicts import Verdict
from inspections.observations import Burn, Reading
from inspections.verdicts.built_in import tests_of, worst_ending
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
        outcomes.append((2, Verdict.NEEDS_REVIEW, "Uncertain", reason))
    if tests := tests_of(gpu, "burn"):
        # Its pass never makes up for a gpu-burn that started and did not end well.
        ranks = {Verdict.FAILED: 1, Verdict.NEEDS_REVIEW: 2, Verdict.PASSED: 6, Verdict.NOT_CHECKED: 7}
        ending = worst_ending("burn", tests)
        outcomes.append((ranks[ending[0]], *ending))
    nothing = "Neither a gpu-burn log nor the built-in burn covers this GPU."
    _, verdict, cell, reason = min(outcomes, default=(9, Verdict.NOT_CHECKED, "Not run", nothing))
    speeds = [f"{burn.gflops:,.0f}" for look in gpu.looks if (burn := look.gpu.burn) and burn.gflops]
    speed = f", {listed(speeds)} Gflop/s" if speeds else ""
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
        return 2, Verdict.NEEDS_REVIEW, "Stalled", reason
    if burn.verdict != "pass":
        rank = 8 if burn.could_not_run else 5
        return rank, Verdict.NOT_CHECKED, "Incomplete", burn.reason or "The burn was not completed."
    if look.reading.cut:
        return 5, Verdict.NOT_CHECKED, "Incomplete", "Part of the log is missing, so it could hide errors."
    # When every GPU passed, the order does not matter.
    clean = all(each.verdict == "pass" and each.stalled_at is None for each in burns_in(look.reading))
    if sure or (clean and _covers_all(look.reading, unit)):
        return 3, Verdict.PASSED, "OK", ""
    return 4, Verdict.NEEDS_REVIEW, "Uncertain", "Only some GPUs passed, and the log does not prove which they were."


def built_in_only(unit: Unit) -> bool:
    """Whether the built-in burn is the stress test, with no gpu-burn that did any work."""
    if any(burn.processed for source in unit.sources for burn in burns_in(source.reading)):
        return False
    return unit.terms.vendor != "nvidia" or any(tests_of(gpu, "burn") for gpu in unit.gpus)


CHECK = Check(
    key="burn",
    name=lambda unit: "Built-in burn" if built_in_only(unit) else "gpu-burn",
    judge=_judge,
    guide="Keeps each GPU at full load and compares its results. A GPU passes only if it did work, no error appears "
    "at any time and the test came to its end. It shows stability for the time tested.",
)
