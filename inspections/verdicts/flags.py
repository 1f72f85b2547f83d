"""What does not fail a card, but a buyer would want to know."""

from collections.abc import Iterator
from statistics import median

from common.text import counted, listed
from inspections.observations import Burn, known
from inspections.verdicts.cards import SeenCard
from inspections.verdicts.ecc import counts_of
from inspections.verdicts.results import Flag

SLOW = 0.85  # of its fastest sound sibling: with a median, slow cards could hide by being many
FADED = 0.75  # of its own best quarter of the burn
HOT_C = 90  # about where cards slow themselves down

_THROTTLING = {
    "hw_slowdown": "a hardware slowdown",
    "hw_thermal_slowdown": "overheating",
    "sw_thermal_slowdown": "heat",
    "hw_power_brake_slowdown": "the power supply's brake signal",
}


def flags_of(card: SeenCard) -> tuple[Flag, ...]:
    return (*_speed(card), *_heat(card), *_set_up(card), *_memory(card), *_link_errors(card))


def _speed(card: SeenCard) -> Iterator[Flag]:
    for look in card.looks:
        own = look.gpu.burn.gflops if look.gpu.burn else None
        if not own:
            continue
        siblings = [gpu for gpu in look.reading.gpus if gpu is not look.gpu and gpu.model == look.gpu.model]
        speeds = [gpu.burn.gflops for gpu in siblings if gpu.burn and gpu.burn.gflops and gpu.burn.verdict != "fail"]
        if speeds and own < SLOW * (best := max(speeds)):
            text = (
                f"It was {1 - own / best:.0%} slower than its fastest sibling: {own:,.0f} against {best:,.0f} Gflop/s."
            )
            yield Flag(key="slow", text=text)
            break
    # Running at the power cap is what a sound card does under load.
    reasons = [reason for reason in card.gpu.throttling or () if reason != "sw_power_cap"]
    if "hw_slowdown" in reasons and sum(reason.startswith("hw_") for reason in reasons) > 1:
        reasons.remove("hw_slowdown")
    if reasons:
        causes = [_THROTTLING[reason] for reason in reasons if reason in _THROTTLING]
        yield Flag(key="throttling", text=f"It was throttled{f' by {listed(causes)}' if causes else ''}.")


def _heat(card: SeenCard) -> Iterator[Flag]:
    burns = [look.gpu.burn for look in card.looks if look.gpu.burn]
    if (peak := max((burn.max_temperature_c or 0 for burn in burns), default=0)) >= HOT_C:
        yield Flag(key="hot", text=f"It reached {peak} °C during the burn.")
    if (kept := min(map(_speed_kept, burns), default=1)) < FADED:
        yield Flag(key="fading", text=f"Its throughput fell by {1 - kept:.0%} towards the end of the burn.")


def _speed_kept(burn: Burn) -> float:
    """The last quarter's throughput as a share of the best quarter's."""
    speeds = [sample.gflops for sample in burn.series if sample.gflops]
    if len(speeds) < 8:
        return 1
    quarters = [median(speeds[len(speeds) * n // 4 : len(speeds) * (n + 1) // 4]) for n in range(4)]
    return quarters[-1] / max(quarters)


def _set_up(card: SeenCard) -> Iterator[Flag]:
    gpu = card.gpu
    limit, default = known(gpu.power_limit_w), known(gpu.default_power_limit_w)
    if limit and default and limit < default - 1:
        yield Flag(key="power-limit", text=f"Its power limit is lowered to {limit:,.0f} W from {default:,.0f} W.")
    width, widest = known(gpu.pcie_width), known(gpu.max_pcie_width)
    if width and widest and width < widest:
        yield Flag(key="pcie-width", text=f"Its PCIe link runs at x{width} instead of x{widest}.")
    if gpu.sensor_error:
        yield Flag(key="sensor", text="One of its sensors reads ERR!: fan, temperature, power, load or error count.")
    if gpu.mig:
        yield Flag(key="mig", text="It is split into slices (MIG or partitions), so no program sees the whole card.")


def _memory(card: SeenCard) -> Iterator[Flag]:
    for remaps, what in ((card.gpu.remapped_rows, "memory row"), (card.gpu.retired_pages, "memory page")):
        if remaps and remaps.uncorrected:
            text = f"It has taken {counted(remaps.uncorrected, what)} out of use after uncorrectable errors."
            yield Flag(key="remapped-uncorrectable", text=text)
        if remaps and remaps.corrected:
            text = f"It has taken {counted(remaps.corrected, what)} out of use after corrected errors."
            yield Flag(key="remapped-correctable", text=text, needs_review=False)
    if deferred := known(card.gpu.deferred_errors):
        text = f"It has {counted(deferred, 'deferred error')}: uncorrectable, in data that was not used."
        yield Flag(key="deferred-errors", text=text)
    before, after = (_corrected(card, moment) for moment in ("before", "after"))
    if before is not None and after is not None and after > before:
        text = f"It corrected {counted(after - before, 'memory error')} during the burn."
        yield Flag(key="corrected-during-burn", text=text, needs_review=False)


def _corrected(card: SeenCard, moment: str) -> int | None:
    each = [counts_of(look.gpu) for look in card.looks if look.evidence.moment == moment]
    totals = [c.volatile_corrected if c.aggregate_corrected is None else c.aggregate_corrected for c in each]
    return max((total for total in totals if total is not None), default=None)


def _link_errors(card: SeenCard) -> Iterator[Flag]:
    noisy = {link: sum(counters.values()) for link, counters in (card.gpu.link_errors or {}).items()}
    if total := sum(noisy.values()):
        links = listed([str(link) for link, errors in noisy.items() if errors])
        yield Flag(key="link-errors", text=f"It counted {counted(total, 'transmission error')} on link {links}.")
