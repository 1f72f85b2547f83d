"""Run one command and say how it ended."""

from __future__ import annotations

from ..context import StepContext


def run(step: StepContext) -> None:
    if step.shell_problems:
        step.observe("shell_problems", step.shell_problems)
        return
    step.observe("finished", step.run(step.arguments["command"], timeout=step.arguments.get("timeout"))._asdict())
