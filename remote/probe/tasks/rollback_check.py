"""After a candidate has run, and in the reference's shell: its state, inventory and inputs, then its `resume`."""

from __future__ import annotations

from .. import files
from ..context import StepContext
from ..manifest_commands import run_observed
from . import inventory, loading, rollback_state


def run(step: StepContext) -> None:
    if step.arguments["state"]:
        rollback_state.look_again(step)
    inventory.run(step)
    if step.arguments["inputs"]:
        loading.observe_inputs(step, loading.hashed_earlier(step))
    # Last, since resuming may rightly write to the state.
    if step.arguments["resume"] and not step.shell_problems:
        output = step.job_folder / "resumed"
        output.mkdir()
        env = {**files.variables(step), "RACKPROOF_OUTPUT": str(output)}
        run_observed(step, "resume", step.arguments["resume"], env, timeout=step.arguments["timeout"])
