"""Run the workload as often as the manifest says, each time into an empty output folder of the same path."""

from __future__ import annotations

from typing import Callable

from . import files
from .context import StepContext
from .manifest_commands import run_observed


def run(step: StepContext, on_tick: Callable[[], None]) -> None:
    """The first repeat that goes wrong is the last."""
    count, output = step.arguments.get("repeat", 1), files.output_folder(step)
    for number in range(1, count + 1):
        if count > 1:
            step.note(f"Repeat {number} of {count}")
        ended = run_observed(
            step, "workload", step.arguments["run"], timeout=step.arguments["timeout"], on_tick=on_tick
        )
        if ended.exit_code != 0 or output.is_symlink() or number == count:
            return
        aside = files.repeat_folder(step, number, count)
        aside.parent.mkdir(exist_ok=True)
        output.mkdir(exist_ok=True)  # a workload may have removed it
        output.rename(aside)
        output.mkdir()
