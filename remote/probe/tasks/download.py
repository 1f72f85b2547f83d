"""List a folder with the whole SHA-256 of each file, so that the agent can hand out its content."""

from __future__ import annotations

import os
from pathlib import Path

from .. import files, retrieved, snapshots
from ..context import StepContext


def run(step: StepContext) -> None:
    source = Path(os.path.realpath(files.resolve(step, step.arguments["folder"])))
    boot_id = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    step.observe("origin", {"source": files.shown(str(source)), "boot_id": boot_id})
    sent = snapshots.take(source, links=snapshots.LINKS_INSIDE, progress=snapshots.progress_of(step))
    snapshots.send(step, "sent", sent)
    retrieved.keep(step.job_folder, source, sent)
    listing = (
        {"path": files.shown(name), "size": snapshots.size_in(entry), "sha256": entry[:32].hex()}
        for name, entry in sorted(sent.files.items())
    )
    files.observe_list(step, "files", listing)
