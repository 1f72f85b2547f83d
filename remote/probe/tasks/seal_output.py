"""Index this server's output, so that the portal can take it to the server that leads the run."""

from __future__ import annotations

from .. import kept_output
from ..context import StepContext


def run(step: StepContext) -> None:
    step.observe("sealed", kept_output.seal(step))
