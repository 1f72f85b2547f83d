"""Run one of a manifest's commands and observe how it ended."""

from __future__ import annotations

from typing import Any, Mapping

from . import files
from .commands import Finished
from .context import StepContext


def run_observed(
    step: StepContext, name: str, command: str, env: Mapping[str, str] | None = None, **options: Any
) -> Finished:
    """Run it with the RACKPROOF_* variables and observe it under `name`, as an `acceptance.steps.evidence.Command`."""
    finished = step.run(command, env={**files.variables(step), **(env or {})}, stated=True, **options)
    step.observe(name, ending_of(finished))
    return finished


def ending_of(finished: Finished) -> dict[str, Any]:
    return {
        "exit_code": finished.exit_code,
        "timed_out": finished.timed_out,
        "seconds": float(finished.seconds),
        "tail": finished.output[-2000:],
    }
