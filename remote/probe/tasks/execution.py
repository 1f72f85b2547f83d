"""Run the workload into a new, empty folder while watching the GPUs, then look at its inputs again."""

from __future__ import annotations

import os

from .. import files, services, snapshots, workload
from ..context import StepContext
from ..gpu_watch import GpuWatch
from . import loading


def run(step: StepContext) -> None:
    output = files.output_folder(step)
    step.observe("start", {"output": files.shown(str(output)), "shell_problems": dict(step.shell_problems)})
    if step.shell_problems:  # it would run in the wrong place, or with the wrong packages
        return
    output.mkdir()  # an existing folder is an error: its files would count as results
    watch = GpuWatch(step)
    with services.running(step, watch.tick) as ready:
        if ready:
            workload.run(step, watch.tick)
    watch.report()
    step.observe("output", {"link": files.shown(os.readlink(output)) if output.is_symlink() else ""})
    if step.arguments["inputs"]:
        loading.observe_inputs(step, loading.hashed_earlier(step))
    if step.arguments.get("state"):
        snapshots.send(step, "left-state", snapshots.of_patterns(step, step.arguments["state"])[0])
