"""Ranges of identifiers, such as `001..100` or `frame_0001..frame_0250`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from acceptance.manifest.values import quoted

_END = re.compile(r"(.*?)([0-9]{1,18})([^0-9]*)")


@dataclass(frozen=True)
class Range:
    prefix: str
    first: int
    last: int
    width: int
    suffix: str

    def __len__(self) -> int:
        return self.last - self.first + 1

    def __iter__(self) -> Iterator[str]:
        return (f"{self.prefix}{n:0{self.width}d}{self.suffix}" for n in range(self.first, self.last + 1))


def spanned(entry: str) -> Range | tuple[str]:
    """The identifiers that one entry of `expect` stands for, countable without being spelt out."""
    if ".." not in entry:
        return (entry,)
    left, _, right = entry.partition("..")
    start, end = _END.fullmatch(left.strip()), _END.fullmatch(right.strip())
    if not start or not end or (start[1], start[3]) != (end[1], end[3]):
        raise ValueError(f"has {quoted(entry)}, which is not a range such as 001..100 or frame_01..frame_24")
    if int(start[2]) > int(end[2]):
        raise ValueError(f"has {quoted(entry)}, which runs backwards")
    if end[2].lstrip("0").zfill(len(start[2])) != end[2]:
        raise ValueError(f"has {quoted(entry)}, whose ends are padded differently; write it like 001..100")
    return Range(start[1], int(start[2]), int(end[2]), len(start[2]), start[3])


def only_in(entries: Iterable[str], others: Iterable[str]) -> list[Range | tuple[str]]:
    """The identifiers of `entries` that `others` lack, with no range spelt out. Each part is in sorted order."""
    (words, runs), (other_words, other_runs) = _sorted_out(entries), _sorted_out(others)
    parts: list[Range | tuple[str]] = [(word,) for word in words - other_words]
    for (prefix, width, suffix), spans in runs.items():
        # Going up the numbers, count the spans of each side that are open.
        edges = [(edge, step, 0) for first, last in spans for edge, step in ((first, 1), (last + 1, -1))]
        theirs = other_runs.get((prefix, width, suffix), ())
        edges += [(edge, 0, step) for first, last in theirs for edge, step in ((first, 1), (last + 1, -1))]
        start = here = there = 0
        for edge, own_step, other_step in sorted(edges):
            if here and not there and edge > start:
                parts.append(Range(prefix, start, edge - 1, width, suffix))
            start, here, there = edge, here + own_step, there + other_step
    return parts


def _sorted_out(entries: Iterable[str]) -> tuple[set[str], dict[tuple[str, int, str], list[tuple[int, int]]]]:
    """Those with no number; and spans of numbers, by the text around them and their count of digits."""
    words, runs = set(), defaultdict(list)
    for entry in entries:
        if isinstance(span := spanned(entry), Range):
            for width in range(span.width, max(span.width, len(str(span.last))) + 1):
                first = span.first if width == span.width else 10 ** (width - 1)
                runs[span.prefix, width, span.suffix].append((first, min(span.last, 10**width - 1)))
        elif match := _END.fullmatch(entry):
            runs[match[1], len(match[2]), match[3]].append((int(match[2]), int(match[2])))
        else:
            words.add(entry)
    return words, runs
