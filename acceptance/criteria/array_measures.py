"""Holds one file's arrays to a rule, and to the reference's. Only `arrays` calls this, confined."""

import fnmatch
import io
import itertools
import math
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from acceptance.criteria.array_files import BLOCK, Array, Damaged, Unsupported, arrays_in
from acceptance.criteria.parts import Supplied
from common.full_disk import is_disk_full
from common.text import counted, listed

Rule = Mapping[str, Any]  # the keys of an `ArraysRule`, and its `by_element`
_MAX_FAULTS = 100


class _ReferenceUnreadable(Exception):
    pass


@dataclass
class Measures:
    """What crosses back, as a dict."""

    faults: list[str] = field(default_factory=list)  # whole clauses
    unchecked: str = ""
    whole: bool = False  # it was read to its end, so later runs can compare with it
    arrays: int = 0
    values: int = 0
    first: str = ""  # the type and shape of the first array
    difference: tuple[float, str] | None = None  # the largest, and where
    outside: bool = False  # some number differs by more than is allowed
    cosine: tuple[float, str] | None = None  # the lowest, and where


def measure(name: str, sizes: list[int], reference_sizes: list[int], rule: Rule) -> dict[str, Any]:
    """The sizes are those of each file's parts. The reference has none when there is nothing to compare with."""
    ours, theirs = io.BufferedReader(Supplied(0, sizes)), io.BufferedReader(Supplied(1, reference_sizes))
    return measure_files(name, ours, theirs if reference_sizes else None, rule)


def measure_files(name: str, ours: IO[bytes], theirs: IO[bytes] | None, rule: Rule) -> dict[str, Any]:
    found = Measures()
    try:
        with ExitStack() as stack, np.errstate(all="ignore"), _readable():
            _measure_file(found, name, _chosen(ours, rule, stack), _theirs(theirs, rule, stack), rule)
    except Unsupported as problem:
        found.unchecked = f"{name} {problem}"
    except Damaged as problem:
        found.faults.insert(0, f"{name} {problem}")
    except _ReferenceUnreadable as problem:
        found.unchecked = f"the reference's {name} {problem}"
    return {**vars(found), "faults": found.faults[:_MAX_FAULTS]}


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (Damaged, _ReferenceUnreadable, MemoryError):
        raise
    except Exception as error:  # decoders raise nearly anything on damaged data
        if is_disk_full(error):
            raise Unsupported("could not be read: the disk of the machine that judges it is full") from error
        raise Damaged(f"is cut short or damaged ({str(error)[:100] or type(error).__name__})") from error


@contextmanager
def _of_the_reference() -> Iterator[None]:
    try:
        with _readable():
            yield
    except Damaged as problem:
        raise _ReferenceUnreadable(str(problem)) from None


def _chosen(file: IO[bytes], rule: Rule, stack: ExitStack) -> dict[str, Array]:
    found = arrays_in(file, stack)
    if not rule["names"] or "" in found:
        return {name: opened() for name, opened in found.items()}
    chosen: dict[str, Array] = {}
    for pattern in rule["names"]:
        if not (names := [pattern] if pattern in found else fnmatch.filter(found, pattern)):
            raise Damaged(f"has no array named {pattern}; it has {listed([name[:100] for name in found]) or 'none'}")
        chosen |= {name: found[name]() for name in names}
    return chosen


def _theirs(file: IO[bytes] | None, rule: Rule, stack: ExitStack) -> dict[str, Array] | None:
    with _of_the_reference():
        return _chosen(file, rule, stack) if file else None


def _their_blocks(array: Array) -> Iterator[NDArray[Any]]:
    with _of_the_reference():
        yield from array.blocks()


def _measure_file(
    found: Measures, file: str, ours: Mapping[str, Array], theirs: Mapping[str, Array] | None, rule: Rule
) -> None:
    if theirs is not None and (gone := [name[:100] or "its one array" for name in theirs if name not in ours]):
        found.faults.append(f"{file} lacks {listed(gone, 5)}, which the reference's has")
    if theirs is not None and (added := [name[:100] or "an unnamed array" for name in ours if name not in theirs]):
        found.faults.append(f"{file} has {listed(added, 5)}, which the reference's lacks")
    if not any(array.size for array in ours.values()):
        found.faults.append(f"{file} holds no values")
    # Each column would be taken for one long row, in which a wrong row of the table is lost.
    if rule["min_cosine"] is not None and sum(bool(one.table) and "float" in one.dtype for one in ours.values()) > 1:
        found.unchecked = (
            f"{file} has its numbers in separate columns, so `min_cosine` has no rows to compare. "
            "Write each vector as a list in one column, or use `abs_tol` instead"
        )
        rule = {**rule, "min_cosine": None}
    only_labels = all(array.label for array in ours.values())
    for name, array in ours.items():
        where, other = f"{name[:100]} in {file}" if name else file, (theirs or {}).get(name)
        if only_labels or not array.label:
            found.faults += _misfits(where, array, rule)
            found.first = found.first or f"{array.dtype} {list(array.shape)}"
        if other and (other.shape != array.shape or (other.dtype == "text") != (array.dtype == "text")):
            kinds = [f"{one.dtype} {list(one.shape)}" for one in (array, other)]
            found.faults.append(f"{where} is {kinds[0]}, but the reference's is {kinds[1]}")
            other = None
        _measure_array(found, where, array, other, rule)
        found.arrays, found.values = found.arrays + 1, found.values + array.size
    found.whole = True


def _misfits(where: str, array: Array, rule: Rule) -> Iterator[str]:
    def fits(shape: tuple[int, ...]) -> bool:
        return len(shape) == len(wanted) and all(
            want in ("any", size) for want, size in zip(wanted, shape, strict=True)
        )

    if (wanted := rule["shape"]) is not None and not fits(array.shape) and not (array.table and fits(array.table)):
        yield f"{where} has the shape {list(array.shape)}, not [{', '.join(map(str, wanted))}]"
    if rule["dtype"] and array.dtype != rule["dtype"]:
        yield f"{where} is {array.dtype}, not {rule['dtype']}"


def _measure_array(found: Measures, where: str, array: Array, other: Array | None, rule: Rule) -> None:
    # A list of ids or classes has no direction, so under `min_cosine` alone it must be equal.
    directed = not array.label and (len(array.shape) > 1 or (len(array.shape) == 1 and "float" in array.dtype))
    rows = _Rows(array.shape[-1], rule["min_cosine"]) if other and directed and rule["min_cosine"] is not None else None
    elements = _Elements(rule) if other and (rule["by_element"] or not directed) else None
    broken, first_broken = 0, (0, "")
    pairs = zip(array.blocks(), _their_blocks(other) if other else itertools.repeat(np.empty(0)), strict=bool(other))
    for number, (ours, theirs) in enumerate(pairs):
        if ours.dtype.kind in "fc" and not (finite := np.isfinite(ours)).all():
            at = int(finite.argmin())
            first_broken = first_broken if broken else (number * BLOCK + at, str(ours[at]).replace("nan", "NaN"))
            broken += len(ours) - int(finite.sum())
        if elements and not broken:
            elements.add(ours, theirs, number * BLOCK)
        if rows and not broken:
            rows.add(ours, theirs)
    if broken:
        others = f", the first of {broken:,} values that are not finite" if broken > 1 else ""
        found.faults.append(f"{where} has {first_broken[1]}{_at(first_broken[0], array.shape)}{others}")
        return
    if elements:
        elements.report(found, where, array)
    if rows:
        rows.report(found, where, array)


def _at(index: int, shape: tuple[int, ...], word: str = "at") -> str:
    return f" {word} {[int(part) for part in np.unravel_index(index, shape)]}" if shape else ""


class _Elements:
    """The largest difference, and the largest of those that are not allowed."""

    def __init__(self, rule: Rule) -> None:
        self.abs_tol, self.rel_tol = np.float64(rule["abs_tol"] or 0), np.float64(rule["rel_tol"] or 0)
        self.largest, self.largest_at = 0.0, 0
        self.outside, self.worst = 0, (0.0, 0, "", "", 0.0)  # the difference, its place, both values, what is allowed

    def add(self, ours: NDArray[Any], theirs: NDArray[Any], start: int) -> None:
        text = ours.dtype.kind not in "biufc"
        distance = (ours != theirs).astype(float) if text else _distance(ours, theirs)
        at = int(distance.argmax())
        if math.isnan(distance[at]):  # the reference's own value is not finite
            distance[np.isnan(distance)] = np.inf
        most = float(distance[at])
        if most > self.largest and not text:
            self.largest, self.largest_at = most, start + at
        if most <= (0 if text else self.abs_tol):
            return
        allowed = np.full(len(distance), 0.0 if text else self.abs_tol)
        if self.rel_tol and not text:
            size = np.abs(theirs.astype(np.result_type(theirs, np.float64)))
            np.maximum(allowed, self.rel_tol * size, out=allowed, where=np.isfinite(size), casting="same_kind")
        outside = distance > allowed
        if count := int(np.count_nonzero(outside)):
            self.outside += count
            at = int(np.where(outside, distance, 0).argmax())
            if distance[at] > self.worst[0]:
                shown = [f"“{str(one[at])[:60]}”" if text else str(one[at]) for one in (ours, theirs)]
                self.worst = (float(distance[at]), start + at, shown[0], shown[1], float(allowed[at]))

    def report(self, found: Measures, where: str, array: Array) -> None:
        if found.difference is None or self.largest > found.difference[0]:
            found.difference = (self.largest, f"{where}{_at(self.largest_at, array.shape) if array.size else ''}")
        if self.outside:
            found.outside |= array.dtype != "text"
            distance, index, ours, theirs, allowed = self.worst
            away = f": {distance:.3g} apart, where {f'{allowed:.3g}' if allowed else 'no difference'} is allowed"
            found.faults.append(
                f"{where} differs from the reference's in {self.outside:,} of {counted(array.size, 'value')}. "
                f"The worst{_at(index, array.shape, 'is at')}, {ours} against {theirs}{away * (array.dtype != 'text')}"
            )


def _distance(ours: NDArray[Any], theirs: NDArray[Any]) -> NDArray[Any]:
    common = np.result_type(ours, theirs)
    if common.kind in "biu":  # as floats, two long ids would be the same
        high, low = np.maximum(ours, theirs), np.minimum(ours, theirs)
        return (high.astype(np.uint64) - low.astype(np.uint64)).astype(np.float64)
    if ours.dtype.kind in "iu" or theirs.dtype.kind in "iu":
        common = np.result_type(common, np.longdouble)
    return np.abs(np.subtract(ours, theirs, dtype=np.result_type(common, np.float32)))


class _Rows:
    """The cosine of each row, along the last axis, with the reference's. A row may span blocks."""

    def __init__(self, width: int, least: float) -> None:
        self.width, self.least = width, least
        self.seen = self.below = 0
        self.open: NDArray[Any] = np.zeros(3)  # the sums of the row that the last block left unfinished
        self.lowest = (math.inf, 0, "")  # the cosine, its row, and which side's row is all zeros

    def add(self, ours: NDArray[Any], theirs: NDArray[Any]) -> None:
        # Wide enough that no square overflows or vanishes.
        wide = np.result_type(ours, theirs, np.longdouble if max(ours.itemsize, theirs.itemsize) > 4 else np.float64)
        a, b = ours.astype(wide), theirs.astype(wide)
        first, into = divmod(self.seen, self.width)
        starts = np.maximum(np.arange(-into, len(a), self.width), 0)
        sums = np.array([np.add.reduceat((x * y.conj()).real, starts) for x, y in ((a, b), (a, a), (b, b))])
        sums[:, 0] += self.open
        self.seen += len(a)
        self.open, sums = (sums[:, -1], sums[:, :-1]) if self.seen % self.width else (np.zeros(3), sums)
        if not sums.size:
            return
        dot, mine, other = sums
        # Two rows of zeros agree. One, or a reference that is not finite, is as far off as can be.
        cosines = np.where((mine == 0) & (other == 0), 1, np.nan_to_num(dot / np.sqrt(mine * other), nan=-1))
        self.below += int(np.count_nonzero(cosines < self.least))
        at = int(cosines.argmin())
        zeros = "" if (mine[at] == 0) == (other[at] == 0) else "It" if mine[at] == 0 else "The reference's"
        self.lowest = min(self.lowest, (float(cosines[at]), first + at, zeros))

    def report(self, found: Measures, where: str, array: Array) -> None:
        if not self.seen:
            return
        cosine, row = self.lowest[0], _at(self.lowest[1], array.shape[:-1], "in row")
        found.cosine = min(found.cosine or (math.inf, ""), (cosine, f"{where}{row and ','}{row}"))
        if self.below:
            zeros = self.lowest[2]
            worst = f"{zeros} is all zeros{row}" if zeros else f"The lowest is {cosine:.9g}{row}"
            found.faults.append(
                f"{where} has a cosine under {self.least} with the reference's in {self.below:,} of "
                f"{counted(self.seen // self.width, 'row')}. {worst}"
            )
