"""See whether the reference's output is whole on this host, where it was written or where an earlier run put it."""

from __future__ import annotations

from .. import files, kept_output
from ..context import StepContext


def run(step: StepContext) -> None:
    sealed, own = step.arguments["sealed"], files.reference_copy(step)
    problem = kept_output.fault(files.reference_holder(step), sealed)
    for copy in step.job_folder.parent.glob(f"*/{own.name}") if problem else ():
        if not kept_output.fault(copy, sealed):
            copy.rename(own)  # one copy goes from run to run, and is removed with the last one's folder
            problem = ""
            break
    step.observe("reference-output", {"problem": problem})
