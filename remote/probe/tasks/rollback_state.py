"""Hash the files that the reference would resume from, before a candidate runs and after."""

from __future__ import annotations

import marshal
import os
from contextlib import suppress

from .. import files, snapshots
from ..context import StepContext

_KEPT = "state.marshal"


def run(step: StepContext) -> None:
    (step.job_folder / _KEPT).write_bytes(marshal.dumps(_observe(step)))


def look_again(step: StepContext) -> None:
    """Also names the files that were written since the first look, whatever their bytes."""
    now = _observe(step)
    with suppress(OSError, EOFError, ValueError):  # a list that is absent is not judged as an empty one
        before = marshal.loads((step.job_folder / _KEPT).read_bytes())
        rewritten = [files.shown(name) for name in sorted(now) if before.get(name) != now[name]]
        files.observe_list(step, "state-rewritten", rewritten)


def _observe(step: StepContext) -> dict[str, int]:
    """When each file was last written."""
    snapshot, _, unmatched = snapshots.of_patterns(step, step.arguments["state"])
    snapshots.send(step, "state", snapshot, unmatched=unmatched)
    written = {}
    for name in snapshot.files:
        with suppress(OSError):
            written[name] = os.stat(os.path.join(step.workdir, name)).st_mtime_ns
    return written
