"""Errors that a GPU has absorbed, in its memory and on its links."""

from collections.abc import Iterator

from common.text import counted, listed
from inspections.observations import known
from inspections.verdicts.check import Check
from inspections.verdicts.checks.ecc import counts_of
from inspections.verdicts.results import Flag
from inspections.verdicts.unit import SeenGpu


def _memory(gpu: SeenGpu) -> Iterator[Flag]:
    for remaps, what in ((gpu.seen.remapped_rows, "memory row"), (gpu.seen.retired_pages, "memory page")):
        if remaps and remaps.uncorrected:
            text = f"It has taken {counted(remaps.uncorrected, what)} out of use after uncorrectable errors."
            yield Flag(key="remapped-uncorrectable", text=text)
        if remaps and remaps.corrected:
            text = f"It has taken {counted(remaps.corrected, what)} out of use after corrected errors."
            yield Flag(key="remapped-correctable", text=text, needs_review=False)
    if deferred := known(gpu.seen.deferred_errors):
        text = f"It has {counted(deferred, 'deferred error')}: uncorrectable, in data that was not used."
        yield Flag(key="deferred-errors", text=text)
    before, after = (_corrected(gpu, moment) for moment in ("before", "after"))
    if before is not None and after is not None and after > before:
        text = f"It corrected {counted(after - before, 'memory error')} during the burn."
        yield Flag(key="corrected-during-burn", text=text, needs_review=False)


def _corrected(gpu: SeenGpu, moment: str) -> int | None:
    each = [counts_of(look.gpu) for look in gpu.looks if look.evidence.moment == moment]
    totals = [c.volatile_corrected if c.aggregate_corrected is None else c.aggregate_corrected for c in each]
    return max((total for total in totals if total is not None), default=None)


def _link_errors(gpu: SeenGpu) -> Iterator[Flag]:
    noisy = {link: sum(counters.values()) for link, counters in (gpu.seen.link_errors or {}).items()}
    if total := sum(noisy.values()):
        links = listed([str(link) for link, errors in noisy.items() if errors])
        yield Flag(key="link-errors", text=f"It counted {counted(total, 'transmission error')} on link {links}.")


CHECK = Check(key="wear", flags=(_memory, _link_errors))
