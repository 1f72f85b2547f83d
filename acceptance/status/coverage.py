"""What a run covered: how much went in and came out, and how long and how hard the GPUs worked."""

from typing import Any

from acceptance.models import Run
from acceptance.steps.context import on_any_host
from acceptance.steps.evidence import duration
from acceptance.steps.file_sets import size_in_words
from acceptance.steps.kinds.gpu_errors import FOR_THE_PROVIDER
from acceptance.steps.kinds.gpu_load import FIGURES, POINT, in_words, point_of
from common.text import counted
from remote.models import Event

_MAX_POINTS = 2000  # a year's run has 730


def coverage_of(run: Run) -> dict[str, Any]:
    """What the run did not measure is None."""
    facts = dict(run.job.judged_steps.filter(name__in=["loading", "execution", "export"]).values_list("name", "facts"))
    inputs, execution, export = (
        facts.get("loading", {}).get("inputs", {}),
        facts.get("execution", {}),
        facts.get("export", {}),
    )
    times = execution.get("each_seconds") or ([execution["seconds"]] if "seconds" in execution else [])
    stated = run.job.checks.filter(step="execution", required=False).values_list("key", "reason")
    return {
        "input_files": inputs.get("count"),
        "input_bytes": inputs.get("size"),
        "output_files": export.get("count"),
        "output_bytes": export.get("size"),
        "workload_seconds": sum(times) if times else None,
        "repeats": len(times),
        "gpu_load": execution.get("load"),
        "unwatched": list(dict.fromkeys(reason for key, reason in stated if on_any_host(key) in FOR_THE_PROVIDER)),
    }


def coverage_rows(covered: dict[str, Any]) -> list[list[str]]:
    amounts = [
        f"{counted(files, f'{side} file')} ({size_in_words(covered[f'{side}_bytes'])})"
        for side in ("input", "output")
        if (files := covered[f"{side}_files"]) is not None
    ]
    seconds, load = covered["workload_seconds"], covered["gpu_load"]
    repeats = f", over {covered['repeats']} repeats" * (covered["repeats"] > 1)
    ran = "" if seconds is None else f"The workload ran for {duration(seconds)}{repeats}. "
    watched = " ".join([f"{in_words(load)}.", *covered["unwatched"]]) if load else "No GPU was watched."
    return [
        ["Volume", ", ".join(amounts) or "Not measured"],
        ["Time under load", ran + watched],
    ]


def load_points(run: Run, after: int) -> list[dict[str, Any]]:
    """For the run's charts, each with its event's number."""
    events = run.job.events.filter(step="execution", kind=Event.Kind.OBSERVATION, data__name=POINT)
    rows = events.filter(number__gt=after).order_by("number").values_list("number", "data")[:_MAX_POINTS]
    return [
        {"number": number, **point.model_dump(include={"seconds", *FIGURES})}
        for number, data in rows
        if (point := point_of(data["data"], run.order.terms.vendor))
    ]
