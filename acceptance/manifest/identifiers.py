"""Ranges of identifiers, such as `001..100` or `frame_0001..frame_0250`."""

import re
from collections.abc import Iterator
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
