"""Find, name and hash files. A name here is relative to a root, or absolute where its pattern was."""

from __future__ import annotations

import fnmatch
import hashlib
import os
import re
import stat
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, Sequence

from .context import StepContext

FILE_LIMIT = 250_000
BLOCK = 1 << 20
# Without O_NONBLOCK, opening a named pipe waits for a writer for ever.
READ_FLAGS = os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY

_PART_SIZE = 300_000  # bytes of JSON, well inside what one observation may hold
_MAGIC = re.compile(r"[*?[]")
_ODD = re.compile("[\\\\\x00-\x1f\x7f\ud800-\udfff]")


class TooManyFiles(Exception):
    """More than FILE_LIMIT. What was seen so far proves nothing."""


def output_folder(step: StepContext) -> Path:
    """Where this run's workload writes. `execution` creates it."""
    return step.job_folder / "output"


def repeat_folder(step: StepContext, number: int, count: int) -> Path:
    """Where a repeat's output is once the workload has ended. The last stays where it was written."""
    return output_folder(step) if number == count else step.job_folder / "repeats" / str(number)


def reference_copy(step: StepContext) -> Path:
    """Where this run has the reference's output when it had to be put back. It goes with this job's own folder."""
    return step.job_folder / f"reference-{step.arguments.get('reference_copy', '')}"


def reference_holder(step: StepContext) -> Path | None:
    """The folder around the reference's output."""
    original = step.arguments.get("reference_run")
    holders = [reference_copy(step), *([step.folder_of(original)] if original else [])]
    return next((holder for holder in holders if (holder / "output").is_dir()), None)


def variables(step: StepContext) -> dict[str, str]:
    """The RACKPROOF_* variables of a manifest's commands, from the arguments that every step of a run has."""
    found = {"RACKPROOF_OUTPUT": str(output_folder(step))}
    if holder := reference_holder(step):
        found["RACKPROOF_REFERENCE_OUTPUT"] = str(holder / "output")
    if step.arguments.get("input"):
        found["RACKPROOF_INPUT"] = step.arguments["input"]
    return found


def resolve(step: StepContext, path: str) -> Path:
    """A manifest's path: `~` is the user's home, and a relative one starts at the workdir."""
    return step.workdir / os.path.expanduser(path)


def shown(name: str) -> str:
    """A name as one line of valid text. Two different names never look the same."""
    return _ODD.sub(_escape, name)


def _escape(match: re.Match[str]) -> str:
    return "\\\\" if match.group() == "\\" else f"\\x{ord(match.group()) & 0xFF:02x}"


def why(error: OSError) -> str:
    return shown(error.strerror or str(error)).lower()


def is_within(path: str | Path, folder: str | Path) -> bool:
    """Whether `path` is `folder` or lies in it, once links are resolved."""
    return os.path.join(os.path.realpath(path), "").startswith(os.path.join(os.path.realpath(folder), ""))


def excluder(patterns: Sequence[str]) -> Callable[[str], bool]:
    """A test of names: a pattern may fit the whole name or its last parts."""
    if not patterns:
        return lambda name: False
    either = "|".join(fnmatch.translate("/".join(_parts(pattern))) for pattern in patterns)
    compiled = re.compile(f"(?s:.*/)?(?:{either})")
    return lambda name: compiled.match(name) is not None


def glob(
    root: Path, patterns: str | Sequence[str], exclude: Sequence[str] = (), problems: dict[str, str] | None = None
) -> list[str]:
    """The sorted names that match, folders and dangling links included. Raises TooManyFiles.

    As in a shell, wildcards skip hidden names and `**` spans folders without following links; a final `**` is every
    file below. A folder that cannot be listed might hide matches, so it is put in `problems`, or else raises OSError.
    """
    excluded = excluder(exclude)
    found: set[str] = set()
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        parts = _parts(pattern)
        start = "/" if parts[0] == "" else ""
        for name in _expand(str(root), start, parts[1:] if start else parts, problems):
            if not excluded(name) and (not pattern.endswith("/") or os.path.isdir(os.path.join(root, name))):
                found.add(name)
                if len(found) > FILE_LIMIT:
                    raise TooManyFiles
    return sorted(found)


def fixed_folder(root: Path, patterns: Sequence[str]) -> str:
    """The folder that all the patterns start in, as a prefix of their matches: `inputs/` for `inputs/*.png`."""
    prefix = ""
    for parts in zip(*map(_parts, patterns)):
        if len(set(parts)) > 1 or parts[0] == "." or not os.path.isdir(os.path.join(root, f"{prefix}{parts[0]}/")):
            break
        prefix += f"{parts[0]}/"
    return prefix


def _parts(pattern: str) -> list[str]:
    pattern = os.path.expanduser(pattern)
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    # `**/**` matches no more than `**`, but would walk each folder once for every way of splitting its path.
    parts = [part for at, part in enumerate(parts) if part != "**" or parts[at + 1 : at + 2] != ["**"]]
    return ["", *parts] if pattern.startswith("/") else parts or ["."]


def _expand(root: str, prefix: str, parts: list[str], problems: dict[str, str] | None) -> Iterator[str]:
    if not parts:
        yield prefix.rstrip("/") or "/"
        return
    part, rest = parts[0], parts[1:]
    literal = os.path.join(root, prefix + part)
    try:
        # A folder really named `shot[1]` is meant as it is spelt.
        if not _MAGIC.search(part) or ("*" not in part and "?" not in part and os.path.lexists(literal)):
            os.lstat(literal)
            entries = None
        else:
            with os.scandir(os.path.join(root, prefix)) as listing:
                entries = [
                    (entry.name, entry.is_dir(follow_symlinks=False))
                    for entry in listing
                    if part[0] == "." or entry.name[0] != "."
                ]
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        if problems is None:
            raise
        problems[prefix.rstrip("/") or "."] = f"cannot be listed: {why(error)}"
        return
    if entries is None:
        yield from _expand(root, f"{prefix}{part}/", rest, problems)
    elif part == "**":
        if rest:
            yield from _expand(root, prefix, rest, problems)
        for name, is_folder in entries:
            if is_folder:
                yield from _expand(root, f"{prefix}{name}/", parts, problems)
            elif not rest:
                yield prefix + name
    else:
        fits = re.compile(fnmatch.translate(part)).match
        for name, _ in entries:
            if fits(name):
                yield from _expand(root, f"{prefix}{name}/", rest, problems) if rest else (prefix + name,)


def open_file(path: str | Path) -> tuple[int, os.stat_result]:
    """A descriptor of a regular file, with its status. Raises OSError for a folder, a pipe or a device."""
    descriptor = os.open(path, READ_FLAGS)
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        os.close(descriptor)
        raise OSError("not a regular file")
    return descriptor, status


def digest_of(descriptor: int) -> bytes:
    digest = hashlib.sha256()
    while block := os.read(descriptor, BLOCK):
        digest.update(block)
    return digest.digest()


def observe_list(step: StepContext, name: str, items: Iterable[Any]) -> None:
    """Send a list of any length in parts. `acceptance.steps.evidence.whole_list` puts it together again."""
    part: list[Any] = []
    size = total = 0
    for item in items:
        cost = 2 * len(ascii(item)) + 2  # no less than its JSON
        if part and size + cost > _PART_SIZE:
            step.observe(name, {"items": part})
            part, size = [], 0
        part.append(item)
        size += cost
        total += 1
    step.observe(name, {"items": part, "total": total})
