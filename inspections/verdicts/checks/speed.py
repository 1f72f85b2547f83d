"""Speed and heat under load. Neither fails a GPU, but a buyer would want to know."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from common.text import listed
from inspections.observations import Burn
from inspections.verdicts.check import Check, Metric
from inspections.verdicts.results import Flag
from inspections.verdicts.unit import SeenGpu

SLOW = 0.85  # of its fastest sound sibling: with a median, slow GPUs could hide by being many
FADED = 0.75  # of its own best quarter of the burn
HOT_C = 90  # about where GPUs slow themselves down

_THROTTLING = {
    "hw_slowdown": "a hardware slowdown",
    "hw_thermal_slowdown": "overheating",
    "sw_thermal_slowdown": "heat",
    "hw_power_brake_slowdown": "the power supply's brake signal",
}


def _speed(gpu: SeenGpu) -> Iterator[Flag]:
    for look in gpu.looks:
        own = look.gpu.burn.gflops if look.gpu.burn else None
        if not own:
            continue
        siblings = [each.burn for each in look.reading.gpus if each is not look.gpu and each.model == look.gpu.model]
        speeds = [burn.gflops for burn in siblings if burn and burn.gflops and burn.verdict != "fail"]
        if speeds and own < SLOW * (best := max(speeds)):
            text = (
                f"It was {1 - own / best:.0%} slower than its fastest sibling: {own:,.0f} against {best:,.0f} Gflop/s."
            )
            yield Flag(key="slow", text=text)
            break
    # Running at the power cap is what a sound GPU does under load.
    reasons = [reason for reason in gpu.seen.throttling or () if reason != "sw_power_cap"]
    if "hw_slowdown" in reasons and sum(reason.startswith("hw_") for reason in reasons) > 1:
        reasons.remove("hw_slowdown")
    if reasons:
        causes = [_THROTTLING[reason] for reason in reasons if reason in _THROTTLING]
        yield Flag(key="throttling", text=f"It was throttled{f' by {listed(causes)}' if causes else ''}.")


def _heat(gpu: SeenGpu) -> Iterator[Flag]:
    burns = [look.gpu.burn for look in gpu.looks if look.gpu.burn]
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


def _of_burn(name: str, gpu: SeenGpu) -> float | None:
    return getattr(gpu.seen.burn, name) if gpu.seen.burn else None


CHECK = Check(
    key="speed",
    flags=(_speed, _heat),
    metrics=(
        Metric(key="burn_gflops", name="Burn throughput", unit="Gflop/s", of_gpu=partial(_of_burn, "gflops"), bar=True),
        Metric(
            key="max_temperature_c", name="Peak temperature", unit="°C", of_gpu=partial(_of_burn, "max_temperature_c")
        ),
    ),
)
