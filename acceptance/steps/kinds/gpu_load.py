"""How hard the workload drove the GPUs, and whether they erred meanwhile. See `remote.probe.gpu_curves`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, ValidationError

from acceptance.steps.checks import Check
from acceptance.steps.context import Done, RunContext, StepResult
from acceptance.steps.evidence import Shape, duration
from acceptance.steps.kinds.gpu_errors import judge_errors
from acceptance.steps.kinds.gpu_use import WatchedGpus, watched_gpus
from common.text import counted, listed
from remote.steps import Outcome

LOAD = Check("execution-load", "Load on the GPUs")
POINT = "gpu_load"
FIGURES = ("utilisation", "memory_mib", "temperature_c", "power_w")

Judge = Callable[[RunContext, Done, Outcome], StepResult]
_Amount = Annotated[float, Field(ge=0, le=10**9)]
_Column = Annotated[list[_Amount | None], Field(max_length=256)]


class Point(Shape):
    """Each list has an entry for each of `gpus`. Utilisation and power are means since the point before."""

    vendor: str
    seconds: _Amount
    gpus: Annotated[list[int], Field(max_length=256)]
    utilisation: _Column
    memory_mib: _Column
    temperature_c: _Column
    power_w: _Column
    busy_seconds: _Column  # so far


def point_of(data: Mapping[str, Any], vendor: str) -> Point | None:
    """None for a record of the wrong shape, or of another vendor's GPUs."""
    try:
        point = Point.model_validate(dict(data))
    except ValidationError:
        return None
    return point if point.vendor == vendor else None


def with_gpu_record(judge: Judge) -> Judge:
    """However the workload ended: a GPU's error is often why."""

    def judge_all(context: RunContext, done: Done, outcome: Outcome) -> StepResult:
        result = judge(context, done, outcome)
        if not (watched := watched_gpus(context, outcome)):
            return result
        load = _load(watched, outcome)
        recorded = LOAD.recorded(in_words(load), "It is recorded, and not judged.")
        findings = (*result.findings, recorded, *judge_errors(watched, outcome))
        return replace(result, findings=findings, facts={**result.facts, "load": load})

    return judge_all


def _load(watched: WatchedGpus, outcome: Outcome) -> dict[str, Any]:
    points = [point for data in outcome.all(POINT) if (point := point_of(data, watched.vendor))]

    def most(figure: str) -> float | None:
        pairs = (pair for point in points for pair in zip(point.gpus, getattr(point, figure), strict=False))
        return max((value for index, value in pairs if index in watched.uuids and value is not None), default=None)

    peaks = {f"peak_{figure}": most(figure) for figure in FIGURES}
    busy = None if peaks["peak_utilisation"] is None else most("busy_seconds")
    return {"gpus": len(watched.uuids), "seconds": watched.seconds, "busy_seconds": busy, **peaks}


def in_words(load: Mapping[str, Any]) -> str:
    watched = f"{counted(load['gpus'], 'GPU')} watched for {duration(load['seconds'])}"
    busy = load["busy_seconds"]
    if busy is not None:
        watched += f", {'the busiest ' * (load['gpus'] > 1)}under load for {duration(busy)}"
    units = zip(FIGURES, ("% busy", " MiB", " °C", " W"), strict=True)
    peaks = [f"{peak:,.0f}{unit}" for figure, unit in units if (peak := load[f"peak_{figure}"]) is not None]
    return f"{watched}; up to {listed(peaks)}" if peaks else watched
