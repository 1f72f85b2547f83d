"""Each speed against the GPU's last report, its model's fleet, and the offer's floors. No floor is ever assumed."""

from collections.abc import Iterator
from statistics import median

from common.text import listed
from common.verdicts import Verdict
from inspections.verdicts.check import Check, Found, Metric, On, Outcome
from inspections.verdicts.checks.built_in import speed
from inspections.verdicts.results import Flag
from inspections.verdicts.unit import SeenGpu, Unit
from orders.terms import SPEEDS

DROP = 0.1
MIN_FLEET = 5


def _amount(value: float, unit: str) -> str:
    return f"{value:,.{0 if value >= 1000 else 1 if value >= 10 else 3}f} {unit}"


def _against(gpu: SeenGpu, unit: Unit, metric: Metric) -> Iterator[Flag]:
    value, method = metric.of_gpu and metric.of_gpu(gpu), metric.method and metric.method(gpu)
    if not value or not method:
        return
    alike = [each for each in unit.earlier if each.methods.get(metric.key) == method and metric.key in each.values]
    own = [each.values[metric.key] for each in alike if each.uuid in gpu.uuids]
    fleet = {
        each.uuid: each.values[metric.key]
        for each in alike
        if each.sound and each.model == gpu.seen.model and each.uuid not in gpu.uuids
    }
    baselines = {"its last report": own[-1]} if own else {}
    if len(fleet) >= MIN_FLEET:
        baselines[f"the median of {len(fleet):,} sound GPUs of its model"] = median(fleet.values())
    below = [
        f"{1 - value / baseline:.0%} below {name} ({_amount(baseline, metric.unit)})"
        for name, baseline in baselines.items()
        if value < (1 - DROP) * baseline
    ]
    if below:
        text = f"{metric.name}: {_amount(value, metric.unit)} is {listed(below)}."
        yield Flag(key=f"below-baseline-{metric.key.replace('_', '-')}", text=text)


def _metrics() -> list[Metric]:
    from inspections.verdicts.checks import metrics  # of every check, this one's list included

    return metrics()


def _survey(unit: Unit) -> Iterator[Found]:
    for metric in _metrics() if unit.earlier else ():
        yield from (On(gpu, flag) for gpu in unit.gpus for flag in _against(gpu, unit, metric))


def _floors(gpu: SeenGpu, unit: Unit) -> Outcome:
    stated, low, missing = [], [], []
    for key, floor in unit.terms.floors.items():
        name, per = SPEEDS.get(key, (key, ""))
        stated.append(f"{name} {_amount(floor, per)}")
        if (value := speed(key, gpu)) is None:
            missing.append(name)
        elif value < floor:
            low.append(f"{name}: {_amount(value, per)} is below the offer's {_amount(floor, per)}.")
    expected = f"At least: {', '.join(stated)}"
    if low:
        return Outcome(Verdict.FAILED, " ".join(low), expected, "Too slow")
    if missing:
        reason = f"The offer has a floor for what was not measured: {listed(missing)}."
        return Outcome(Verdict.NOT_CHECKED, reason, expected, "Not measured")
    return Outcome(Verdict.PASSED, "", expected, "Met")


CHECKS = (
    Check(key="baselines", survey=_survey),
    Check(
        key="floors",
        name="Speed floors",
        applies=lambda unit: bool(unit.terms.floors),
        judge=_floors,
        guide="The least speeds that the offer states, as the built-in tests measure them.",
    ),
)
