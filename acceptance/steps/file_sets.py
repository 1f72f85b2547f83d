"""A set of files as the host hashed it, and how two such sets differ."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import Field

from acceptance.steps.evidence import Shape, Unusable, read, whole_list
from common.text import counted, listed
from remote.probe.files import FILE_LIMIT
from remote.steps import Outcome

Count = Annotated[int, Field(ge=0, lt=2**63)]


class _Summary(Shape):
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
    count: Count
    size: Count
    base: str
    cut: bool
    problems: list[str]
    problem_count: Count
    unmatched: list[str]


@dataclass(frozen=True, kw_only=True)
class FileSet:
    sha256: str  # of the sorted lines "SHA-256  name", as sha256sum prints them
    count: int
    size: int
    base: str  # what names lost in front
    listing: str  # a line per file: the start of its SHA-256, a space, its name
    problems: tuple[str, ...] = ()  # sentences about what could not be hashed, and so is not in the set
    problem_count: int = 0
    unmatched: tuple[str, ...] = ()  # patterns

    @classmethod
    def from_fact(cls, facts: Mapping[str, Any], key: str) -> Self | None:
        return cls(**facts[key]) if key in facts else None

    def as_fact(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("sha256", "count", "size", "base", "listing")}

    @property
    def summary(self) -> str:
        return f"{counted(self.count, 'file')}, {size_in_words(self.size)}, SHA-256 {self.sha256[:16]}"

    @property
    def trouble(self) -> str:
        """What could not be hashed; empty when all could."""
        if not self.problem_count:
            return ""
        named = self.problems[:10]
        more = self.problem_count - len(named)
        return "; ".join([*named, *([f"{more:,} more could not be read"] if more else [])]) + "."

    def marks(self) -> dict[str, str]:
        return {name: mark for mark, _, name in (line.partition(" ") for line in self.listing.split("\n")[:-1])}


def read_files(outcome: Outcome, name: str) -> FileSet:
    """What `snapshots.send` observed. Raises Unusable, also for a set that the limit cut."""
    summary = read(outcome, name, _Summary)
    if summary.cut or summary.count > FILE_LIMIT:
        raise Unusable(f"There are more than {FILE_LIMIT:,} files, the most that one step reads.")
    listing = "".join(whole_list(outcome, f"{name}-listing", str))
    if listing.count("\n") != summary.count or len(summary.problems) > summary.problem_count:
        raise Unusable(f"The host's list of “{name}” does not add up.")
    return FileSet(
        sha256=summary.sha256,
        count=summary.count,
        size=summary.size,
        base=summary.base,
        listing=listing,
        problems=tuple(summary.problems),
        problem_count=summary.problem_count,
        unmatched=tuple(summary.unmatched),
    )


def difference(before: FileSet, after: FileSet, *, changed: str = "changed", added: str = "new") -> str:
    """`inputs/057 is missing; a and b are changed`. Empty only when the sets are the same.

    With `added` empty, new files are no difference.
    """
    if (before.sha256, before.listing) == (after.sha256, after.listing):
        return ""
    old, new = before.marks(), after.marks()
    groups = {
        "missing": [name for name in old if name not in new],
        changed: [name for name, mark in new.items() if old.get(name, mark) != mark],
        added: [name for name in new if name not in old],
    }
    clauses = [
        f"{listed([after.base + name for name in names])} {'is' if len(names) == 1 else 'are'} {state}"
        for state, names in groups.items()
        if names and state
    ]
    return "; ".join(clauses) or ("the SHA-256 of the whole set differs" if added else "")


def size_in_words(size: int) -> str:
    for unit, bytes_in_it in (("TiB", 2**40), ("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if size >= bytes_in_it:
            return f"{size / bytes_in_it:,.1f} {unit}"
    return counted(size, "byte")
