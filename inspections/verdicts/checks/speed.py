"""Speed and heat under load. Neither fails a GPU, but a buyer would want to know."""

from collections.abc import Iterator
from statistics import median

from common.text import listed
from inspections.observations import known
from inspections.verdicts.built_in import tests_of
from inspections.verdicts.check import Check, Metric, On
from inspections.verdicts.checks import built_in
from inspections.verdicts.results import Flag
from inspections.verdicts.unit import SeenGpu, Unit
from orders.terms import SPEEDS

SLOW = 0.85  # of its fastest sound sibling: with a median, slow GPUs could hide by being many
FADED = 0.75  # of its own best quarter of the burn
HOT_C = 90  # about where GPUs slow themselves down
HOTSPOT_C = 100  # the same for AMD's, whose tools give the hottest spot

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


def _beside_siblings(unit: Unit) -> Iterator[On]:
    """Only for what a GPU does by itself: its way to the host depends on its slot."""
    for key in ("matmul_tflops", "memory_gbs"):
        speeds = [(gpu, value) for gpu in unit.gpus if (value := built_in.speed(key, gpu))]
        fastest = {gpu.seen.model: value for gpu, value in sorted(speeds, key=lambda each: each[1])}
        name, per = SPEEDS[key]
        for gpu, own in speeds:
            if own < SLOW * (best := fastest[gpu.seen.model]):
                text = (
                    f"{name}: {1 - own / best:.0%} slower than its fastest sibling, {own:,g} against {best:,g} {per}."
                )
                yield On(gpu, Flag(key=f"slow-{key.replace('_', '-')}", text=text))


def _peak(gpu: SeenGpu) -> int | None:
    burns = [*(look.gpu.burn for look in gpu.looks), *tests_of(gpu, "burn")]
    loaded = [known(look.gpu.temperature_c) for look in gpu.looks if look.evidence.moment == "during"]
    return max(filter(None, [*loaded, *(burn.max_temperature_c for burn in burns if burn)]), default=None)


def _heat(gpu: SeenGpu) -> Iterator[Flag]:
    amd = any(look.reading.vendor == "amd" for look in gpu.looks)
    if (peak := _peak(gpu) or 0) >= (HOTSPOT_C if amd else HOT_C):
        yield Flag(key="hot", text=f"It reached {peak} °C during the burn.")
    series = [[each.gflops for each in look.gpu.burn.series if each.gflops] for look in gpu.looks if look.gpu.burn]
    series += [list(filter(None, test.rates)) for test in tests_of(gpu, "burn")]
    if (kept := min(map(_speed_kept, series), default=1)) < FADED:
        yield Flag(key="fading", text=f"Its throughput fell by {1 - kept:.0%} towards the end of the burn.")


def _speed_kept(speeds: list[float]) -> float:
    """The last quarter's throughput as a share of the best quarter's."""
    if len(speeds) < 8:
        return 1
    quarters = [median(speeds[len(speeds) * n // 4 : len(speeds) * (n + 1) // 4]) for n in range(4)]
    return quarters[-1] / max(quarters)


def _method(gpu: SeenGpu) -> str:
    burn = gpu.seen.burn
    if not burn or burn.tensor_cores is None or burn.verdict != "pass":
        return ""
    cold = ", cold" if (burn.seconds or built_in.WARM_SECONDS) < built_in.WARM_SECONDS else ""
    cores = "with" if burn.tensor_cores else "without"
    return f"gpu-burn on {'doubles' if burn.doubles else 'floats'}, {cores} tensor cores{cold}"


CHECK = Check(
    key="speed",
    flags=(_speed, _heat),
    survey=_beside_siblings,
    metrics=(
        Metric(
            key="burn_gflops",
            name="Burn throughput",
            unit="Gflop/s",
            of_gpu=lambda gpu: gpu.seen.burn.gflops if gpu.seen.burn else None,
            method=_method,
            bar=True,
        ),
        Metric(key="max_temperature_c", name="Peak temperature", unit="°C", of_gpu=_peak),
    ),
)
