"""Observes the output for each of the manifest's criteria. `acceptance.criteria` judges what it saw."""

from __future__ import annotations

import os
import stat
from pathlib import Path
from typing import Any, Mapping, Sequence

from .. import files, kept_output, limits, metrics, snapshots
from ..context import StepContext
from ..manifest_commands import run_observed
from ..sending import Sender

MAX_NAMED = 50
MAX_SENT = {"images": 25 * limits.MIB, "review": limits.ATTACHMENT, "arrays": limits.ATTACHED}
_GROUP_OF = {"images": 0, "arrays": 1, "review": 2}  # a review must not use up the room that the others need


def key_of(key: str, number: int, count: int) -> str:
    """What a criterion's observations of one repeat are called."""
    return key if number == count else f"{key}@{number}"


def prefix_of(number: int, count: int) -> str:
    return "" if number == count else f"repeat {number}: "


def run(step: StepContext) -> None:
    count, sender = step.arguments.get("repeat", 1), Sender(step)
    repeats = [
        (
            files.repeat_folder(step, number, count),
            prefix_of(number, count),
            [{**one, "key": key_of(one["key"], number, count)} for one in step.arguments["criteria"]],
        )
        for number in range(count, 0, -1)  # the last is the one that is kept, so it has the first claim on the room
    ]
    observed = [(one, output, prefix) for output, prefix, each in repeats for one in each if one["kind"] != "command"]
    for criterion, output, prefix in sorted(observed, key=lambda entry: _GROUP_OF.get(entry[0]["kind"], -1)):
        _observe(step, criterion, output, prefix, sender)
    if (sealed := step.arguments.get("reference_sealed")) is not None:  # now, since the workload may have touched it
        step.observe("reference-output", {"problem": kept_output.fault(files.reference_holder(step), sealed)})
    # Commands come last, so that nothing they write is taken for the workload's result.
    judged = [pattern for criterion in step.arguments["criteria"] for pattern in criterion.get("files", ())]
    for output, _, each in reversed(repeats):
        _run_commands(step, [criterion for criterion in each if criterion["kind"] == "command"], output, judged)
    if step.arguments.get("seal"):
        step.observe("output", kept_output.seal(step))


def _observe(step: StepContext, criterion: Mapping[str, Any], output: Path, prefix: str, sender: Sender) -> None:
    key, kind = criterion["key"], criterion["kind"]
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
    elif "field" in criterion and sizes and not (criterion["one"] and len(sizes) > 1):
        _read_field(step, criterion, {files.shown(name): output / name for name in sizes})
    elif kind in MAX_SENT:
        for done, (name, size) in enumerate(sizes.items(), 1):
            if kind == "arrays":
                entries[name].update(sender.send_in_parts(output / name, size))
            else:
                entries[name]["unsent"] = sender.send(output / name, prefix + files.shown(name), size, MAX_SENT[kind])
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


def _read_field(step: StepContext, criterion: Mapping[str, Any], paths: Mapping[str, Path]) -> None:
    key, field = criterion["key"], criterion["field"]
    if criterion["kind"] == "number":
        step.observe(f"{key}:reading", metrics.read_number(paths, field, criterion["pick"]))
        return
    problem, texts = metrics.read_texts(paths, field, step.masked)
    step.observe(f"{key}:reading", problem)
    files.observe_list(step, f"{key}:counts", map(len, texts))
    files.observe_list(step, f"{key}:texts", (text for of_file in texts for text in of_file))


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


def _run_commands(
    step: StepContext, criteria: Sequence[Mapping[str, Any]], output: Path, judged: Sequence[str]
) -> None:
    """Run each in turn, and stop at one that alters the output: what is exported must be what was judged."""
    env = {"RACKPROOF_OUTPUT": str(output)}
    skipped = "; ".join(f"{key} failed: {why}" for key, why in step.shell_problems.items())
    before = None
    for criterion in criteria:
        changed: list[str] = []
        if not skipped:
            try:
                before = _stamps(output) if before is None else before
                run_observed(step, f"{criterion['key']}:command", criterion["run"], env, timeout=criterion["timeout"])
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
