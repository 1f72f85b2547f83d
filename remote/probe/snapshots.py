"""The content of a set of files at one moment: a SHA-256 for each, and one over them all."""

from __future__ import annotations

import hashlib
import os
import stat
import struct
import time
from pathlib import Path
from typing import Callable, Iterator, Mapping, Sequence

from . import files
from .context import StepContext

# Which symbolic links are followed. Any other is a problem.
ANY_LINK = "any"
LINKS_INSIDE = "inside"  # those that end inside the root
PORTABLE_LINKS = "portable"  # those that would still do so if the root were moved

_STAMP = struct.Struct("QQQqq")  # device, inode, size, modified, changed
_SETTLED_NS = 2_000_000_000  # a file changed more recently could change again and keep its times
_PROBLEMS_NAMED = 50
_LINES_PER_ITEM = 10_000  # characters


class Snapshot:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}  # by name: the 32 bytes of its digest, then its stamp
        self.problems: dict[str, str] = {}  # by name: the rest of a sentence that starts with the name
        self.size = 0
        self.cut = False  # the limit was reached, so this proves nothing

    def is_same_file(self, name: str, other: Snapshot) -> bool:
        """Whether both saw the very same inode under this name, rather than a copy."""
        return name in other.files and self.files[name][32:48] == other.files[name][32:48]


def size_in(entry: bytes) -> int:
    """Of one of a snapshot's `files`."""
    return int(_STAMP.unpack(entry[32:])[2])


def take(
    root: Path,
    names: Sequence[str] = (".",),
    *,
    exclude: Sequence[str] = (),
    links: str = ANY_LINK,
    known: Mapping[str, bytes] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Snapshot:
    """Hash the named files, and all below the named folders.

    `known` is the `files` of an earlier snapshot: one whose inode, size and change time are as then is not read again.
    """
    snapshot = Snapshot()
    try:
        found = walk(root, names, snapshot.problems, exclude=exclude, links=links)
    except files.TooManyFiles:
        snapshot.cut = True
        return snapshot
    start = os.path.join(root, "")
    settled = time.time_ns() - _SETTLED_NS

    def read(name: str, small_only: bool = False) -> int | None:
        """The file's size once it is recorded; None when it is left for a thread."""
        try:
            descriptor, status = files.open_file(name if name[0] == "/" else start + name)
            try:
                size, changed = status.st_size, status.st_ctime_ns
                stamp = _STAMP.pack(status.st_dev, status.st_ino, size, 0, 0)
                if changed < settled:
                    stamp = _STAMP.pack(status.st_dev, status.st_ino, size, _clamp(status.st_mtime_ns), changed)
                    if known and known.get(name, b"")[32:] == stamp:
                        snapshot.files[name] = known[name]
                        return size
                if size >= files.BLOCK and small_only:
                    return None
                snapshot.files[name] = _digest(descriptor, size) + stamp
                return size
            finally:
                os.close(descriptor)
        except OSError as error:
            snapshot.problems[name] = f"cannot be read: {files.why(error)}"
            return 0

    # Threads pay only where hashing, which releases the interpreter's lock, outweighs the calls around it.
    large = []
    for number, name in enumerate(found):
        size = read(name, True)
        if size is None:
            large.append(name)
        else:
            snapshot.size += size
        if progress and not number % 1024:
            progress(number - len(large), len(found))
    if large:
        from concurrent.futures import ThreadPoolExecutor  # slow to import

        with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
            for first in range(0, len(large), 1024):
                for number, size in enumerate(pool.map(read, large[first : first + 1024]), first + 1):
                    snapshot.size += size or 0
                    if progress:
                        progress(len(found) - len(large) + number, len(found))
    return snapshot


def _clamp(nanoseconds: int) -> int:
    return nanoseconds & 0x7FFF_FFFF_FFFF_FFFF  # archives bring dates that no clock ever showed


def _digest(descriptor: int, size: int) -> bytes:
    if size < files.BLOCK:
        content = os.read(descriptor, size + 1)
        if len(content) == size:
            return hashlib.sha256(content).digest()
        os.lseek(descriptor, 0, os.SEEK_SET)
    return files.digest_of(descriptor)


def walk(
    root: Path, names: Sequence[str], problems: dict[str, str], *, exclude: Sequence[str] = (), links: str = ANY_LINK
) -> list[str]:
    """The regular files among and below `names`, hidden ones too. All else goes to `problems`. Raises TooManyFiles."""
    excluded = files.excluder(exclude) if exclude else None
    start = os.path.join(root, "")
    found: dict[str, None] = {}
    folders = 0
    pending: list[tuple[str, tuple[tuple[int, int], ...]]] = [(name, ()) for name in names]
    while pending:
        name, above = pending.pop()
        path = name if name[0] == "/" else start + name
        try:
            status = os.lstat(path)
            if stat.S_ISLNK(status.st_mode):
                fault = _link_fault(root, name, links)
                if fault:
                    problems[name] = fault
                    continue
                status = os.stat(path)
            if stat.S_ISREG(status.st_mode):
                found[name] = None
            elif not stat.S_ISDIR(status.st_mode):
                problems[name] = "is a pipe, socket or device, not a file"
            elif (status.st_dev, status.st_ino) not in above:  # a link back up adds no file
                folders += 1
                above = (*above, (status.st_dev, status.st_ino))
                prefix = "" if name == "." else os.path.join(name, "")
                with os.scandir(path) as listing:
                    for entry in listing:
                        child = prefix + entry.name
                        if excluded and excluded(child):
                            continue
                        if entry.is_file(follow_symlinks=False):
                            found[child] = None
                        else:
                            pending.append((child, above))
                        if len(found) > files.FILE_LIMIT:
                            raise files.TooManyFiles
        except OSError as error:
            problems[str(root) if name == "." else name] = f"cannot be read: {files.why(error)}"
        if len(found) + len(problems) > files.FILE_LIMIT or folders > 2 * files.FILE_LIMIT:
            raise files.TooManyFiles
    return list(found)


def _link_fault(root: Path, name: str, links: str) -> str:
    path = os.path.join(root, name)
    target = os.readlink(path)
    link = f"is a link to {files.shown(target)}"
    if links == PORTABLE_LINKS and os.path.isabs(target):
        return f"{link}, an absolute path that will dangle once this host is gone"
    if links != ANY_LINK and not files.is_within(path, root):
        return f"{link}, which leads out of the folder"
    if links == PORTABLE_LINKS:
        folder = os.path.relpath(os.path.realpath(os.path.dirname(path)), os.path.realpath(root))
        if os.path.normpath(os.path.join(folder, target)).split("/")[0] == "..":
            return f"{link}, which leads out of the folder"
    return "" if os.path.exists(path) else f"{link}, which does not exist"


def of_patterns(
    step: StepContext,
    patterns: Sequence[str],
    *,
    exclude: Sequence[str] = (),
    known: Mapping[str, bytes] | None = None,
    only: str = "",
) -> tuple[Snapshot, list[str], list[str]]:
    """What globs match in the workdir: the snapshot, the matches and the patterns that matched nothing.

    `only` keeps the matches with that path, name or stem.
    """
    problems: dict[str, str] = {}
    try:
        each = {pattern: files.glob(step.workdir, pattern, exclude, problems) for pattern in patterns}
    except files.TooManyFiles:
        snapshot = Snapshot()
        snapshot.cut = True
        return snapshot, [], []
    matches = sorted(set().union(*each.values()))
    if only:
        matches = [name for name in matches if only in (name, Path(name).name, Path(name).stem)]
    snapshot = take(step.workdir, matches, exclude=exclude, known=known, progress=progress_of(step))
    snapshot.problems.update(problems)
    return snapshot, matches, [pattern for pattern, found in each.items() if not found]


def progress_of(step: StepContext) -> Callable[[int, int], None]:
    return lambda done, total: step.progress(done, total, "files hashed")


def send(step: StepContext, name: str, snapshot: Snapshot, *, base: str = "", unmatched: Sequence[str] = ()) -> None:
    """Observe a snapshot, for `acceptance.steps.file_sets.read_files`.

    Names lose the prefix `base`, so that the same files in another place are the same set. The digest of the set is
    taken over every whole SHA-256; the listing holds only the start of each, which is enough to name what differs.
    """
    whole = hashlib.sha256()

    def listing() -> Iterator[str]:
        lines: list[str] = []
        length = 0
        for path in sorted(snapshot.files):
            digest, label = snapshot.files[path][:32].hex(), files.shown(path[len(base) :])
            whole.update(f"{digest}  {label}\n".encode())
            lines.append(f"{digest[:12]} {label}\n")
            length += len(label) + 14
            if length > _LINES_PER_ITEM:
                yield "".join(lines)
                lines, length = [], 0
        yield "".join(lines)

    files.observe_list(step, f"{name}-listing", listing())
    problems = sorted(snapshot.problems)
    step.observe(
        name,
        {
            "sha256": whole.hexdigest(),
            "count": len(snapshot.files),
            "size": snapshot.size,
            "base": files.shown(base),
            "cut": snapshot.cut,
            "problems": [
                f"{files.shown(path)} {snapshot.problems[path]}"[:1000] for path in problems[:_PROBLEMS_NAMED]
            ],
            "problem_count": len(problems),
            "unmatched": list(unmatched),
        },
    )
