"""Send a folder to its destination, then hash what can be read back from there."""

from __future__ import annotations

import contextlib
import os
import shutil
import time
from pathlib import Path

from .. import files, retrieved, snapshots, storage
from ..context import StepContext
from ..manifest_commands import run_observed


def run(step: StepContext) -> None:
    arguments = step.arguments
    source = files.resolve(step, arguments["folder"]) if arguments.get("folder") else files.output_folder(step)
    back = files.resolve(step, arguments["to"]) / arguments["id"] if arguments["to"] else step.job_folder / "retrieved"
    step.observe(
        "places",
        {
            "source": files.shown(str(source)),
            "back": files.shown(str(back)),
            "verify": bool(arguments["verify"]),
            "shell_problems": dict(step.shell_problems),
        },
    )
    if step.shell_problems:
        return
    source = Path(os.path.realpath(source))
    progress = snapshots.progress_of(step)
    sent = snapshots.take(source, links=snapshots.LINKS_INSIDE, progress=progress)
    snapshots.send(step, "sent", sent)
    if sent.cut or sent.problems or not sent.files:
        return
    if not (_copy(step, source, back) if arguments["to"] else _send_and_retrieve(step, source, back)):
        return
    if arguments.get("folder"):
        retrieved.keep(step.job_folder, source, sent)
        if arguments["to"]:
            step.observe("storage", storage.of(step, back.resolve()))

    returned = snapshots.take(Path(os.path.realpath(back)), links=snapshots.PORTABLE_LINKS, progress=progress)
    for name in returned.files:
        if returned.is_same_file(name, sent):
            returned.problems[name] = "is the original file itself, not a copy of it"
    snapshots.send(step, "returned", returned)
    if arguments["verify"]:
        env = {"RACKPROOF_OUTPUT": str(source), "RACKPROOF_RETRIEVE": str(back)}
        run_observed(step, "verify", arguments["verify"], env, timeout=arguments["timeout"])


def _send_and_retrieve(step: StepContext, source: Path, back: Path) -> bool:
    timeout = step.arguments["timeout"]
    if (
        run_observed(step, "send", step.arguments["run"], {"RACKPROOF_OUTPUT": str(source)}, timeout=timeout).exit_code
        != 0
    ):
        return False
    back.mkdir()
    # An empty namesake of the source, so that a `retrieve` that copies from it by mistake brings nothing back.
    namesake = step.job_folder / "sent" / source.name
    namesake.mkdir(parents=True)
    env = {"RACKPROOF_OUTPUT": str(namesake), "RACKPROOF_RETRIEVE": str(back)}
    return run_observed(step, "retrieve", step.arguments["retrieve"], env, timeout=timeout).exit_code == 0


def _copy(step: StepContext, source: Path, destination: Path) -> bool:
    problem = ""
    if files.is_within(destination, source):
        problem = f"{files.shown(str(destination))} is inside the folder that is to be exported"
    elif files.is_within(destination, step.job_folder):
        problem = f"{files.shown(str(destination))} is inside this run's own folder"
    else:
        try:
            destination.mkdir(parents=True)
            step.note(f"Copying to {files.shown(str(destination))}")
            _copy_below(str(source), str(destination), time.monotonic() + step.arguments["timeout"])
        except OSError as error:
            problem = f"{files.shown(str(error.filename or destination))} could not be written: {files.why(error)}"
    step.observe("copy", {"problem": problem})
    return not problem


def _copy_below(source: str, destination: str, deadline: float) -> None:
    """Links stay links, as they would with `rsync -a`."""
    pending = [(source, destination)]
    while pending:
        folder, copy = pending.pop()
        with os.scandir(folder) as listing:
            for entry in listing:
                target = os.path.join(copy, entry.name)
                try:
                    if time.monotonic() > deadline:
                        raise OSError("the export's time limit was reached")
                    if entry.is_symlink():
                        os.symlink(os.readlink(entry.path), target)
                    elif entry.is_dir():
                        os.mkdir(target)
                        pending.append((entry.path, target))
                    else:
                        _copy_file(entry, target)
                except OSError as error:
                    raise OSError(error.errno, files.why(error), target) from None


def _copy_file(entry: os.DirEntry[str], target: str) -> None:
    shutil.copyfile(entry.path, target)
    if entry.stat().st_size >= files.BLOCK and hasattr(os, "posix_fadvise"):
        # Read back from the destination rather than from memory. For each small file that would cost a disk flush.
        with open(target, "rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    with contextlib.suppress(OSError):  # many shares keep no modes or times
        shutil.copystat(entry.path, target)
