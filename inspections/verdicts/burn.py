"""The load test. gpu-burn numbers its results in CUDA's order and its list of cards in nvidia-smi's."""

from common.verdicts import Finding, Verdict
from inspections.observations import Burn, Reading
from inspections.verdicts.cards import Look, SeenCard, Unit
from inspections.verdicts.results import Evidence, Limit

SHORT_SECONDS = 60
LITTLE_MEMORY = 0.5  # of the card's; gpu-burn takes 90% of what is free


def _burns(reading: Reading) -> list[Burn]:
    return [gpu.burn for gpu in reading.gpus if gpu.burn]


def certain(evidence: Evidence, reading: Reading, unit: Unit) -> bool:
    """Whether each result is known to belong to the card that has its number."""
    command = reading.command or ""
    if len(unit.cards) == 1 == unit.expected:
        return True
    if "CUDA_VISIBLE_DEVICES" in command:
        return False
    return "CUDA_DEVICE_ORDER=PCI_BUS_ID" in command or (evidence.pci_order and _covers_all(reading, unit))


def _covers_all(reading: Reading, unit: Unit) -> bool:
    return len(_burns(reading)) == len(reading.gpus) >= len(unit.cards)


def judge_burn(card: SeenCard, unit: Unit) -> tuple[Finding, str]:
    """The finding, and its cell in the table."""
    outcomes = [_outcome(look, look.gpu.burn, unit) for look in card.looks if look.gpu.burn]
    doubtful = any(
        burn.verdict == "fail" and not certain(source.evidence, source.reading, unit)
        for source in unit.sources
        for burn in _burns(source.reading)
    )
    if doubtful:
        reason = "A card failed a burn whose log does not prove which card it was. It could be this one."
        outcomes.append((1, Verdict.NEEDS_REVIEW, "Uncertain", reason))
    if unit.terms.vendor == "amd":
        nothing = "gpu-burn does not run on AMD cards, so the card was not tested under load."
    else:
        nothing = "No gpu-burn log covers this card."
    _, verdict, cell, reason = min(outcomes, default=(9, Verdict.NOT_CHECKED, "Not run", nothing))
    burn = card.gpu.burn
    speed = f", {burn.gflops:,.0f} Gflop/s" if burn and burn.gflops else ""
    finding = Finding(
        key=f"gpu-{card.index}-burn",
        name="gpu-burn",
        verdict=verdict,
        expected="Work done, no error and a verdict line",
        observed=f"{cell}{speed}",
        reason=reason,
    )
    return finding, cell


def _outcome(look: Look, burn: Burn, unit: Unit) -> tuple[int, Verdict, str, str]:
    """The lowest rank decides: a pass makes up for a burn that proved nothing, but never for one that went wrong."""
    sure = certain(look.evidence, look.reading, unit)
    if burn.verdict == "fail":
        doubt = "" if sure else " The log gives only its number, which may stand for another card of this unit."
        return 0, Verdict.FAILED, "Faulty", burn.reason + doubt
    if burn.stalled_at is not None:
        reason = f"The card did no more work after {burn.stalled_at:g}% of the burn."
        return 1, Verdict.NEEDS_REVIEW, "Stalled", reason
    if burn.verdict != "pass":
        return 4, Verdict.NOT_CHECKED, "Incomplete", burn.reason or "The burn was not completed."
    if look.reading.cut:
        return 4, Verdict.NOT_CHECKED, "Incomplete", "Part of the log is missing, so it could hide errors."
    # When every card passed, the order does not matter.
    clean = all(each.verdict == "pass" and each.stalled_at is None for each in _burns(look.reading))
    if sure or (clean and _covers_all(look.reading, unit)):
        return 2, Verdict.PASSED, "OK", ""
    return 3, Verdict.NEEDS_REVIEW, "Uncertain", "Only some cards passed, and the log does not prove which they were."


def burn_limits(unit: Unit) -> list[Limit]:
    limits = []
    for source in unit.sources:
        burns, name = _burns(source.reading), source.evidence.name
        if burns and not certain(source.evidence, source.reading, unit):
            reason = (
                f"In {name}, gpu-burn may number the cards otherwise than nvidia-smi does, so a result or a speed "
                "cannot be tied to one card with certainty. Run it with CUDA_DEVICE_ORDER=PCI_BUS_ID."
            )
            limits.append(Limit(check="Card matching", reason=reason))
        if burns and burns[0].seconds is not None and burns[0].seconds < SHORT_SECONDS:
            reason = f"The burn lasted {burns[0].seconds} s, too short to show faults that come with heat."
            limits.append(Limit(check="gpu-burn", reason=reason))
        shares = [b.used_memory_mib / b.cuda_memory_mib for b in burns if b.used_memory_mib and b.cuda_memory_mib]
        if shares and min(shares) < LITTLE_MEMORY:
            reason = f"The burn used as little as {min(shares):.0%} of a card's memory, and did not test the rest."
            limits.append(Limit(check="gpu-burn", reason=reason))
    return limits
