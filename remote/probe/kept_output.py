"""A run's output as one stream, which the portal keeps and another host unpacks: an index, then the files end to end.

A *holder* is a folder with `output` and its index: a job's own folder, or a copy of the reference's inside one.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Iterator, Mapping

from . import files, limits
from .context import HoldsSecret, StepContext

_INDEX = "output.index"


class Unsound(Exception):
    """The message is a clause about the output."""


def seal(step: StepContext) -> dict[str, Any]:
    """Index this run's output. Its `sha256` is that of the stream, or only of the index when it is `unkept`."""
    output = files.output_folder(step)
    try:
        index = _index(output)
    except Unsound as problem:
        return {"sha256": "", "size": 0, "count": 0, "unkept": str(problem)}
    line = json.dumps(index).encode() + b"\n"
    (step.job_folder / _INDEX).write_bytes(line)
    size = sum(size for _, size, _ in index["files"])
    sealed = {"sha256": hashlib.sha256(line).hexdigest(), "size": len(line) + size, "count": len(index["files"])}
    if size > limits.KEPT:
        return {**sealed, "unkept": f"it is larger than the limit of {limits.KEPT // limits.MIB:,} MiB"}
    for name, target in index["links"]:
        if os.path.isabs(target) or not files.is_within(output / name, output):
            return {**sealed, "unkept": f"{files.shown(name)} is a link that leads out of it"}
    digest = hashlib.sha256(line)
    try:
        for name, _, _ in index["files"]:
            with open(files.open_file(output / name)[0], "rb") as file:
                for part in step.parts(file):
                    digest.update(part)
    except HoldsSecret:
        return {**sealed, "unkept": f"{files.shown(name)} holds a declared secret"}
    except OSError as error:
        return {**sealed, "unkept": f"{files.shown(name)} cannot be read: {files.why(error)}"}
    return {**sealed, "sha256": digest.hexdigest(), "unkept": ""}


def _index(output: Path) -> dict[str, list[Any]]:
    index: dict[str, list[Any]] = {"folders": [], "files": [], "links": []}
    pending, count = [""], 0
    try:
        while pending:
            prefix = pending.pop()
            with os.scandir(output / prefix) as listing:
                for entry in listing:
                    if (count := count + 1) > limits.KEPT_FILES:
                        raise Unsound(f"it holds more than the limit of {limits.KEPT_FILES:,} files")
                    name, status = prefix + entry.name, entry.stat(follow_symlinks=False)
                    if stat.S_ISDIR(status.st_mode):
                        index["folders"].append(name)
                        pending.append(f"{name}/")
                    elif stat.S_ISLNK(status.st_mode):
                        index["links"].append([name, os.readlink(entry.path)])
                    elif stat.S_ISREG(status.st_mode):
                        index["files"].append([name, status.st_size, bool(status.st_mode & stat.S_IXUSR)])
    except OSError as error:
        raise Unsound(f"it cannot be listed: {files.why(error)}") from None
    return index


def stream(holder: Path, contents: bool = True) -> Iterator[bytes]:
    """Files that were added since are no part of it. Raises Unsound."""
    output, name = holder / "output", ""
    try:
        yield (line := (holder / _INDEX).read_bytes())
        index = json.loads(line)
        for name, target in index["links"]:
            if os.readlink(output / name) != target:
                raise Unsound(f"{files.shown(name)} has changed")
        for name, size, _ in index["files"]:
            if os.stat(output / name).st_size != size:
                raise Unsound(f"{files.shown(name)} has changed")
            if contents:
                with open(files.open_file(output / name)[0], "rb") as file:
                    yield from iter(lambda: file.read(files.BLOCK), b"")
    except FileNotFoundError:
        raise Unsound(f"{files.shown(name)} is missing" if name else "it is gone") from None
    except OSError as error:
        raise Unsound(f"{files.shown(name) or 'it'} cannot be read: {files.why(error)}") from None
    except (ValueError, LookupError, TypeError):
        raise Unsound("its index is damaged") from None


def fault(holder: Path | None, sealed: Mapping[str, Any]) -> str:
    """How the output differs from what was sealed; empty when it does not. One with no seal must hold something."""
    if holder is None:
        return "it is not on this host"
    if not sealed.get("sha256"):
        return "" if next((holder / "output").iterdir(), None) else "its folder is empty"
    digest = hashlib.sha256()
    try:
        for block in stream(holder, contents=not sealed["unkept"]):
            digest.update(block)
    except Unsound as problem:
        return str(problem)
    return "" if digest.hexdigest() == sealed["sha256"] else "a file in it has changed"


def unpack(packed: BinaryIO, holder: Path) -> None:
    output = holder / "output"
    output.mkdir(parents=True)
    (holder / _INDEX).write_bytes(line := packed.readline())
    index = json.loads(line)

    def inside(name: str) -> Path:
        if not files.is_within(output / name, output):
            raise Unsound(f"{files.shown(name)} leads out of it")
        return output / name

    for name in index["folders"]:
        inside(name).mkdir()
    for name, size, executable in index["files"]:
        with open(
            os.open(inside(name), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o777 if executable else 0o666), "wb"
        ) as file:
            for start in range(0, size, files.BLOCK):
                file.write(packed.read(min(files.BLOCK, size - start)))
    for name, target in index["links"]:
        inside(name).symlink_to(target)


def take_upload(step: StepContext, holder: Path) -> str:
    """Unpack what the portal has sent. Gives what went wrong, if anything."""
    try:
        with open(step.upload, "rb") as packed:
            unpack(packed, holder)
        problem = "it did not arrive whole" if fault(holder, step.arguments["sealed"]) else ""
    except (FileNotFoundError, ValueError):
        problem = "it did not arrive whole"
    except OSError as error:
        problem = files.why(error)
    except Unsound as unsound:
        problem = str(unsound)
    with suppress(FileNotFoundError):
        step.upload.unlink()
    if problem:
        shutil.rmtree(holder, ignore_errors=True)
    return problem
