"""Read and hash every input."""

from __future__ import annotations

import marshal
from typing import Mapping

from .. import files, snapshots
from ..context import StepContext

_KEPT = "inputs.marshal"


def run(step: StepContext) -> None:
    snapshot, matches = observe_inputs(step)
    files.observe_list(step, "matches", map(files.shown, matches))
    with open(step.job_folder / _KEPT, "wb") as file:
        marshal.dump(snapshot.files, file)


def observe_inputs(step: StepContext, known: Mapping[str, bytes] | None = None) -> tuple[snapshots.Snapshot, list[str]]:
    patterns = step.arguments["inputs"]
    snapshot, matches, unmatched = snapshots.of_patterns(
        step, patterns, exclude=step.arguments["exclude"], only=step.arguments["input"], known=known
    )
    snapshots.send(step, "inputs", snapshot, base=files.fixed_folder(step.workdir, patterns), unmatched=unmatched)
    return snapshot, matches


def hashed_earlier(step: StepContext) -> Mapping[str, bytes] | None:
    """What this run's `loading` saw, so that a second look reads only the files that were touched since."""
    try:
        known: dict[str, bytes] = marshal.loads((step.job_folder / _KEPT).read_bytes())
    except (OSError, EOFError, ValueError, TypeError):
        return None
    return known
