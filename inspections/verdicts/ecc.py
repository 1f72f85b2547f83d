"""Memory errors. Corrected ones never fail a card, and a counter that reads N/A never passes one."""

from common.text import counted
from common.verdicts import Finding, Verdict
from inspections.observations import NA, Gpu, known
from inspections.verdicts.cards import Look, SeenCard, Unit
from inspections.verdicts.results import EccCounts


def counts_of(gpu: Gpu) -> EccCounts:
    ecc = known(gpu.ecc)
    return EccCounts(
        **{
            f"{scope}_{kind}": known(getattr(getattr(ecc, scope, None), kind, None))
            for scope in ("volatile", "aggregate")
            for kind in ("corrected", "uncorrected")
        }
    )


def cell(gpu: Gpu, volatile: int | None, aggregate: int | None) -> str:
    """One number, since the aggregate count includes the volatile one."""
    if volatile is None and aggregate is None:
        return "ECC off" if gpu.ecc_enabled is False else "N/A" if gpu.ecc is NA else "Not checked"
    return f"{max(volatile or 0, aggregate or 0):,}"


def memory_faults(gpu: Gpu) -> list[str]:
    counts = counts_of(gpu)
    faults = []
    if errors := max(counts.volatile_uncorrected or 0, counts.aggregate_uncorrected or 0):
        when = "since the driver was loaded" if counts.volatile_uncorrected == errors else "in its life"
        faults.append(f"The card has had {counted(errors, 'uncorrected memory error')} {when}, which can corrupt data.")
    for remaps, what in ((gpu.remapped_rows, "row"), (gpu.retired_pages, "page")):
        if remaps and remaps.failed:
            faults.append(f"A bad memory {what} could not be replaced, so the card should go back to its vendor.")
        if remaps and remaps.pending:
            faults.append(f"A bad memory {what} is waiting to be replaced, which takes a reset of the card.")
    if gpu.repair_pending:
        faults.append("A memory channel or compute unit is waiting to be replaced, which takes a reset of the card.")
    if gpu.unrepairable_memory:
        faults.append("The card has bad memory that it cannot repair.")
    if gpu.sram_threshold_exceeded:
        faults.append("The card's on-chip memory has had more errors than its vendor allows.")
    return faults


def remaps_read(gpu: Gpu) -> bool:
    """Whether the tool said how it stands with bad rows or pages, even if only that the card keeps no such record."""
    rows, pages = gpu.remapped_rows, gpu.retired_pages
    if rows:
        return rows.pending is not None and rows.failed is not None
    return pages.pending is not None if pages else rows is NA


def _proves_clean(look: Look, unit: Unit) -> bool:
    counts = counts_of(look.gpu)
    lifetime = counts.aggregate_uncorrected == 0 or unit.terms.vendor == "amd"  # amd-smi keeps one count
    return counts.volatile_uncorrected == 0 and lifetime and not look.reading.cut


def read_only_before_the_burn(unit: Unit) -> bool:
    """Only a single paste shows the order in which imported commands ran."""
    counters = [source for source in unit.sources if any(gpu.ecc for gpu in source.reading.gpus)]
    if not counters or any(source.evidence is not counters[0].evidence for source in counters):
        return False
    last = [reading for reading in counters[0].evidence.readings if any(gpu.ecc or gpu.burn for gpu in reading.gpus)]
    return any(gpu.burn for gpu in last[-1].gpus)


def _why_unproved(card: SeenCard, unit: Unit) -> str:
    gpu, counts = card.gpu, counts_of(card.gpu)
    proofs = [look for look in card.looks if _proves_clean(look, unit)]
    if gpu.ecc_enabled is False:
        return "ECC is switched off, so memory errors are neither corrected nor counted."
    if proofs:
        timed = gpu.burn and any(source.evidence.moment for source in unit.sources)
        stale = timed and not any(look.evidence.moment == "after" for look in proofs)
        return "The counters were not read after the burn." if stale else ""
    if gpu.ecc is NA:
        return "The card reports no ECC counters, so memory errors could not be measured."
    if any(look.reading.cut and look.gpu.ecc for look in card.looks):
        return "The output with the counters is cut short or damaged, so it could hide a fault."
    if counts.volatile_uncorrected is not None and counts.aggregate_uncorrected is None:
        return "Only the count since the driver was loaded was read, not the card's lifetime count."
    return "No evidence gives the card's counts of uncorrected memory errors in full."


def judge_ecc(card: SeenCard, unit: Unit) -> Finding:
    counts = counts_of(card.gpu)
    if faults := memory_faults(card.gpu):
        verdict, reason = Verdict.FAILED, " ".join(faults)
    else:
        reason = _why_unproved(card, unit)
        verdict = Verdict.NOT_CHECKED if reason else Verdict.PASSED
    observed = [
        f"{scope}: {_number(corrected)} corrected, {_number(uncorrected)} uncorrected"
        for scope, corrected, uncorrected in (
            ("Volatile", counts.volatile_corrected, counts.volatile_uncorrected),
            ("Aggregate", counts.aggregate_corrected, counts.aggregate_uncorrected),
        )
        if (corrected, uncorrected) != (None, None)
    ]
    return Finding(
        key=f"gpu-{card.index}-ecc",
        name="ECC",
        verdict=verdict,
        expected="No uncorrected error, and no pending or failed remap",
        observed=". ".join(observed) or "Not measured",
        reason=reason,
    )


def _number(count: int | None) -> str:
    return "unknown" if count is None else f"{count:,}"
