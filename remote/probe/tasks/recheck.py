"""Hash a retrieved folder again, reading only the files that were touched since."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from .. import files, retrieved, snapshots
from ..context import StepContext


def run(step: StepContext) -> None:
    source, known = Path(os.path.realpath(files.resolve(step, step.arguments["folder"]))), {}
    with suppress(OSError):
        known = retrieved.kept(step.folder_of(step.arguments["of"]))[1]
    try:
        source.stat()
    except FileNotFoundError:
        now = snapshots.Snapshot()
    else:
        now = snapshots.take(source, links=snapshots.LINKS_INSIDE, known=known, progress=snapshots.progress_of(step))
    snapshots.send(step, "now", now)
