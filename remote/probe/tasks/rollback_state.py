"""Hash the files that the reference would resume from."""

from __future__ import annotations

from .. import snapshots
from ..context import StepContext


def run(step: StepContext) -> None:
    snapshot, _, unmatched = snapshots.of_patterns(step, step.arguments["state"])
    snapshots.send(step, "state", snapshot, unmatched=unmatched)
