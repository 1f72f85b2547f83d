"""Put another server's output, which the portal has uploaded, into a folder of this run's."""

from __future__ import annotations

import os
from contextlib import suppress

from .. import files, kept_output
from ..context import StepContext


def run(step: StepContext) -> None:
    name = step.arguments["folder"]
    holder, target = step.job_folder / name, files.output_folder(step) / name
    problem = kept_output.take_upload(step, holder)
    if not problem and os.path.lexists(target):
        problem = f"the first server's workload made a {name} of its own"
    elif not problem:
        with suppress(FileExistsError):
            target.parent.mkdir()  # a workload may have removed it
        (holder / "output").rename(target)
    step.observe("taken", {"problem": problem})
