"""Observes the output for each of the manifest's criteria. `acceptance.criteria` judges what it saw."""

from __future__ import annotations

import os
import stat
from pathlib import Path
from typing import Any, Mapping, Sequence

from .. import files, limits, metrics, snapshots
from ..context import StepContext
from ..manifest_commands import run_observed

MAX_NAMED = 50
MAX_SENT = {"images": 25 * limits.MIB, "review": limits.ATTACHMENT}
_GROUP_OF = {"images": 0, "review": 1}  # a review must not use up the room that the images need


def run(step: StepContext) -> None:
    criteria = step.arguments["criteria"]
    sender = _Sender(step)
    observed = [criterion for criterion in criteria if criterion["kind"] != "command"]
    for criterion in sorted(observed, key=lambda criterion: _GROUP_OF.get(criterion["kind"], -1)):
        _observe(step, criterion, sender)
    # Commands come last, so that nothing they write is taken for the workload's result.
    _run_commands(
        step,
        [criterion for criterion in criteria if criterion["kind"] == "command"],
        [pattern for criterion in observed for pattern in criterion["files"]],
    )


class _Sender:
    """Attaches each file once, within the limits."""

    def __init__(self, step: StepContext) -> None:
        self.step = step
        self.sent: set[str] = set()
        self.allowance = limits.Allowance()  # asked first, so that no file is read in vain

    def send(self, name: str, size: int, largest: int) -> str:
        """Why the file was left behind; empty once it is sent."""
        if size > largest:
            return f"is larger than the limit of {largest // limits.MIB} MiB"
        if name in self.sent:
            return ""
        try:
            self.allowance.attach(size)
            self.step.attach(files.output_folder(self.step) / name, files.shown(name))
        except limits.PastLimit:
            return f"is past the limit of {limits.ATTACHMENTS:,} files and {limits.ATTACHED // limits.MIB:,} MiB a run"
        except (OSError, ValueError) as error:
            return f"could not be sent: {files.shown(str(error))}"
        self.sent.add(name)
        return ""


def _observe(step: StepContext, criterion: Mapping[str, Any], sender: _Sender) -> None:
    key, kind, output = criterion["key"], criterion["kind"], files.output_folder(step)
    problems: dict[str, str] = {}
    try:
        sizes, folders, unmatched = _match(output, criterion["files"], problems)
    except files.TooManyFiles:
        step.observe(key, {"cut": True, "unmatched": [], "folders": [], "problems": []})
        return
    entries: dict[str, dict[str, Any]] = {
        name: {"name": files.shown(name), "size": size} for name, size in sizes.items()
    }
    if kind == "identical":
        snapshot = snapshots.take(output, list(sizes), progress=snapshots.progress_of(step))
        problems.update(snapshot.problems)
        entries = {
            name: {**entries[name], "sha256": snapshot.files[name][:32].hex()}
            for name in entries
            if name in snapshot.files
        }
    elif kind == "number" and len(sizes) == 1:
        step.observe(f"{key}:reading", metrics.read_field(output / next(iter(sizes)), criterion["field"]))
    elif kind in MAX_SENT:
        for done, (name, size) in enumerate(sizes.items(), 1):
            entries[name]["unsent"] = sender.send(name, size, MAX_SENT[kind])
            step.progress(done, len(sizes), "files sent")
    files.observe_list(step, f"{key}:files", entries.values())
    step.observe(
        key,
        {
            "cut": False,
            "unmatched": unmatched,
            "folders": [files.shown(name) for name in folders[:MAX_NAMED]],
            "problems": [f"{files.shown(name)} {problems[name]}"[:1000] for name in sorted(problems)[:MAX_NAMED]],
        },
    )


def _match(
    output: Path, patterns: Sequence[str], problems: dict[str, str]
) -> tuple[dict[str, int], list[str], list[str]]:
    """The sizes of the result files that match, the folders that do, and the patterns that match no result file."""
    each = {pattern: files.glob(output, pattern, (), problems) for pattern in patterns}
    names = sorted(set().union(*each.values()))
    if len(names) > files.FILE_LIMIT:
        raise files.TooManyFiles
    inside = {folder: files.is_within(output / folder, output) for folder in {os.path.dirname(name) for name in names}}
    sizes, folders = {}, []
    for name in names:
        path = os.path.join(output, name)
        try:
            status = os.lstat(path)
            is_link = stat.S_ISLNK(status.st_mode)
            if is_link and not os.path.exists(path):
                problems[name] = f"is a link to {files.shown(os.readlink(path))}, which does not exist"
                continue
            status = os.stat(path) if is_link else status
            if stat.S_ISDIR(status.st_mode):
                folders.append(name)
            elif not (files.is_within(path, output) if is_link else inside[os.path.dirname(name)]):
                # Otherwise a link to the reference's own result would pass for a new one.
                problems[name] = f"is a link to {files.shown(os.path.realpath(path))}, outside the output"
            elif not stat.S_ISREG(status.st_mode):
                problems[name] = "is a pipe, socket or device, not a file"
            elif not os.access(path, os.R_OK):
                problems[name] = "cannot be read: permission denied"
            else:
                sizes[name] = status.st_size
        except OSError as error:
            problems[name] = f"cannot be read: {files.why(error)}"
    return sizes, folders, [pattern for pattern, found in each.items() if not any(name in sizes for name in found)]


def _run_commands(step: StepContext, criteria: Sequence[Mapping[str, Any]], judged: Sequence[str]) -> None:
    """Run each in turn, and stop at one that alters the output: what is exported must be what was judged."""
    output = files.output_folder(step)
    skipped = "; ".join(f"{key} failed: {why}" for key, why in step.shell_problems.items())
    before = None
    for criterion in criteria:
        changed: list[str] = []
        if not skipped:
            try:
                before = _stamps(output) if before is None else before
                run_observed(step, f"{criterion['key']}:command", criterion["run"], timeout=criterion["timeout"])
                after = _stamps(output)
                changed = [name for name in before if before[name] != after.get(name)]
                if after.keys() - before.keys():
                    changed += (after.keys() - before.keys()) & set(files.glob(output, judged, (), {}))
            except files.TooManyFiles:
                skipped = f"the output holds more than the limit of {files.FILE_LIMIT:,} files"
        named = [files.shown(name) for name in sorted(changed)[:MAX_NAMED]]
        step.observe(criterion["key"], {"skipped": skipped, "changed": named})
        if changed:
            skipped = "an earlier command changed the output"


def _stamps(output: Path) -> dict[str, tuple[int, ...]]:
    """What any write to a file alters. Unlike the time of modification, the time of change cannot be set back."""
    stamps: dict[str, tuple[int, ...]] = {}
    for folder, folders, names in os.walk(output):
        prefix = os.path.join(folder, "")[len(str(output)) + 1 :]
        for name in names + folders:
            try:
                status = os.lstat(os.path.join(folder, name))
            except OSError:
                continue
            if not stat.S_ISDIR(status.st_mode):
                stamps[prefix + name] = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if len(stamps) > files.FILE_LIMIT:
            raise files.TooManyFiles
    return stamps
