"""Memory errors. Corrected ones never fail a GPU, and a counter that reads N/A never passes one."""

from collections.abc import Iterator
from functools import partial

from common.text import counted
from common.verdicts import Verdict, worst
from inspections.observations import NA, Gpu, known
from inspections.verdicts.check import Check, Metric, Outcome, limit_on
from inspections.verdicts.results import EccCounts, Limit
from inspections.verdicts.unit import Look, SeenGpu, Unit

SPANS = ("volatile", "aggregate")
KINDS = {"corrected": "ECC corr.", "uncorrected": "ECC uncorr."}


def counts_of(gpu: Gpu) -> EccCounts:
    ecc = known(gpu.ecc)
    return EccCounts(
        **{
            f"{scope}_{kind}": known(getattr(getattr(ecc, scope, None), kind, None))
            for scope in SPANS
            for kind in KINDS
        }
    )


def _total(kind: str, gpu: SeenGpu) -> int | None:
    """One number, since the aggregate count includes the volatile one."""
    counts = [_count(f"{span}_{kind}", gpu) for span in SPANS]
    return max((count for count in counts if count is not None), default=None)


def _count(name: str, gpu: SeenGpu) -> int | None:
    return getattr(counts_of(gpu.seen), name)


def _cell(kind: str, gpu: SeenGpu) -> str:
    if (total := _total(kind, gpu)) is None:
        return "ECC off" if gpu.seen.ecc_enabled is False else "N/A" if gpu.seen.ecc is NA else "Not checked"
    return f"{total:,}"


def _has_had(errors: int, when: str) -> str:
    return f"The GPU has had {counted(errors, 'uncorrected memory error')} {when}, which can corrupt data."


def old_errors(gpu: Gpu) -> str:
    """A GPU is built to survive these, by taking the bad memory out of use."""
    errors = counts_of(gpu).aggregate_uncorrected
    return f"The GPU has had {counted(errors, 'uncorrected memory error')} in its life." if errors else ""


def _rise(gpu: SeenGpu, unit: Unit) -> list[str]:
    counts = [count for look in gpu.looks if (count := counts_of(look.gpu).aggregate_uncorrected) is not None]
    reported = [unit.reported_errors[uuid] for uuid in gpu.uuids if uuid in unit.reported_errors]
    for before, when in ((reported, "since its last report"), (counts, "between two readings")):
        if counts and before and max(counts) > min(before):
            return [_has_had(max(counts) - min(before), when)]
    return []


def memory_faults(gpu: Gpu) -> list[str]:
    counts = counts_of(gpu)
    faults = []
    if errors := counts.volatile_uncorrected:
        faults.append(_has_had(errors, "since the driver was loaded"))
    for remaps, what in ((gpu.remapped_rows, "row"), (gpu.retired_pages, "page")):
        if remaps and remaps.failed:
            faults.append(f"A bad memory {what} could not be replaced, so the GPU should go back to its vendor.")
        if remaps and remaps.pending:
            faults.append(f"A bad memory {what} is waiting to be replaced, which takes a reset of the GPU.")
    if gpu.repair_pending:
        faults.append("A memory channel or compute unit is waiting to be replaced, which takes a reset of the GPU.")
    if gpu.unrepairable_memory:
        faults.append("The GPU has bad memory that it cannot repair.")
    if gpu.sram_threshold_exceeded:
        faults.append("The GPU's on-chip memory has had more errors than its vendor allows.")
    return faults


def _remaps_read(gpu: Gpu) -> bool:
    """Whether the tool said how it stands with bad rows or pages, even if only that the GPU keeps no such record."""
    rows, pages = gpu.remapped_rows, gpu.retired_pages
    if rows:
        return rows.pending is not None and rows.failed is not None
    return pages.pending is not None if pages else rows is NA


def _proves_clean(look: Look, unit: Unit) -> bool:
    counts = counts_of(look.gpu)
    lifetime = counts.aggregate_uncorrected is not None or unit.terms.vendor == "amd"  # amd-smi keeps one count
    return counts.volatile_uncorrected == 0 and lifetime and not look.reading.cut


def _read_only_before_the_burn(unit: Unit) -> bool:
    """Only a single paste shows the order in which imported commands ran."""
    counters = [source for source in unit.sources if any(gpu.ecc for gpu in source.reading.gpus)]
    if not counters or any(source.evidence is not counters[0].evidence for source in counters):
        return False
    last = [reading for reading in counters[0].evidence.readings if any(gpu.ecc or gpu.burn for gpu in reading.gpus)]
    return any(gpu.burn for gpu in last[-1].gpus)


def _why_unproved(gpu: SeenGpu, unit: Unit) -> str:
    seen, counts = gpu.seen, counts_of(gpu.seen)
    proofs = [look for look in gpu.looks if _proves_clean(look, unit)]
    if seen.ecc_enabled is False:
        return "ECC is switched off, so memory errors are neither corrected nor counted."
    if proofs:
        timed = (seen.burn or seen.built_in) and any(source.evidence.moment for source in unit.sources)
        stale = timed and not any(look.evidence.moment == "after" for look in proofs)
        return "The counters were not read after the burn." if stale else ""
    if seen.ecc is NA:
        return "The GPU reports no ECC counters, so memory errors could not be measured."
    if any(look.reading.cut and look.gpu.ecc for look in gpu.looks):
        return "The output with the counters is cut short or damaged, so it could hide a fault."
    if counts.volatile_uncorrected is not None and counts.aggregate_uncorrected is None:
        return "Only the count since the driver was loaded was read, not the GPU's lifetime count."
    return "No evidence gives the GPU's counts of uncorrected memory errors in full."


def does_not_apply(gpu: SeenGpu, unit: Unit) -> bool:
    """The offer says that there is no ECC. Counters that the GPU keeps all the same are still judged."""
    return not unit.terms.has_ecc and _outcome(gpu, unit).verdict is Verdict.NOT_CHECKED


def _judge(gpu: SeenGpu, unit: Unit) -> Outcome:
    if does_not_apply(gpu, unit):
        cells = (("No ECC", Verdict.NOT_CHECKED),) * len(KINDS)
        return Outcome(Verdict.NOT_CHECKED, "It is offered without ECC.", "No ECC", "Does not apply", False, cells)
    return _outcome(gpu, unit)


def _outcome(gpu: SeenGpu, unit: Unit) -> Outcome:
    counts = counts_of(gpu.seen)
    old = old_errors(gpu.seen)
    if faults := memory_faults(gpu.seen) or _rise(gpu, unit):
        verdict, reason = Verdict.FAILED, " ".join(faults)
    else:
        reason = _why_unproved(gpu, unit)
        verdict = Verdict.NOT_CHECKED if reason else Verdict.PASSED
        if old:
            verdict, reason = worst([verdict, Verdict.NEEDS_REVIEW]), f"{old} {reason}".strip()
    observed = [
        f"{scope}: {_number(corrected)} corrected, {_number(uncorrected)} uncorrected"
        for scope, corrected, uncorrected in (
            ("Volatile", counts.volatile_corrected, counts.volatile_uncorrected),
            ("Aggregate", counts.aggregate_corrected, counts.aggregate_uncorrected),
        )
        if (corrected, uncorrected) != (None, None)
    ]
    return Outcome(
        verdict,
        reason,
        expected="No uncorrected error, and no pending or failed remap",
        observed=". ".join(observed) or "Not measured",
        cells=(
            (_cell("corrected", gpu), Verdict.PASSED if faults or old else verdict),
            (_cell("uncorrected", gpu), verdict),
        ),
    )


def _number(count: int | None) -> str:
    return "unknown" if count is None else f"{count:,}"


def _survey(unit: Unit) -> Iterator[Limit]:
    yield from limit_on(
        (gpu for gpu in unit.gpus if gpu.seen.ecc and not _remaps_read(gpu.seen)),
        "Row remapping",
        "No evidence says whether a bad memory row or page is waiting to be replaced.",
    )
    yield from limit_on(
        (gpu for gpu in unit.gpus if gpu.seen.sram_refused and gpu.seen.sram_threshold_exceeded is None),
        "ECC",
        "Only root may read whether the on-chip memory has had too many errors, so that was not checked.",
    )
    if _read_only_before_the_burn(unit):
        reason = "The counters were read only before the burn, so errors that it caused would not show."
        yield Limit(check="ECC", reason=reason)
    if unit.gpus and unit.terms.vendor == "amd":
        yield Limit(check="ECC", reason="amd-smi gives one count, which may not cover the GPU's whole life.")


def _metrics() -> Iterator[Metric]:
    for kind, name in KINDS.items():
        yield Metric(key=f"ecc_{kind}", name=name, of_gpu=partial(_total, kind))
        for span in SPANS:
            count = partial(_count, f"{span}_{kind}")
            yield Metric(key=f"ecc_{span}_{kind}", name=span, of_gpu=count, part_of=f"ecc_{kind}", tracked=False)


CHECK = Check(
    key="ecc",
    name="ECC",
    judge=_judge,
    columns={f"ecc_{kind}": name for kind, name in KINDS.items()},
    survey=_survey,
    metrics=tuple(_metrics()),
    guide="Memory errors that the GPU counted. Corrected errors were repaired without loss of data and do not fail a "
    "GPU on their own; new uncorrected errors do, and old ones need review. Volatile counts run from the last "
    "driver load, and aggregate counts, which persist, include them.",
)
