"""Run the workload as often as the manifest says, each time into an empty output folder of the same path."""

from __future__ import annotations

import os
from pathlib import Path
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
        _set_aside(output, files.repeat_folder(step, number, count))


def _set_aside(output: Path, aside: Path) -> None:
    aside.parent.mkdir(exist_ok=True)
    output.mkdir(exist_ok=True)  # a workload may have removed it
    output.rename(aside)
    output.mkdir()
    # A link that names its neighbour by the full path would now show the last repeat's file.
    for parent, folders, names in os.walk(aside):
        for link in filter(os.path.islink, (os.path.join(parent, name) for name in (*folders, *names))):
            if (target := os.readlink(link)).startswith(f"{output}/"):
                os.unlink(link)
                os.symlink(target.replace(str(output), str(aside), 1), link)
