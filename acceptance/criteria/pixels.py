"""What is in a host's image. The decoders run in a confined process, and are never loaded in this one."""

from dataclasses import dataclass
from typing import Any

from acceptance.criteria import confined

MAX_BYTES = 25 * 1024 * 1024
MAX_PIXELS = 100_000_000
SECONDS = 120.0


class Unreadable(Exception):
    """The file is not a whole image. The message follows the file's name."""


class Unsupported(Unreadable):
    """The file may be sound, but it is past a limit or in a format that is not read."""


@dataclass(frozen=True)
class AsData:
    """The differences of `Measures`, as fractions of the range of the reference's own values."""

    low: float
    high: float
    difference: float
    region_difference: float
    region: tuple[int, int, int, int]


@dataclass(frozen=True)
class Measures:
    size: tuple[int, int]
    flat_colour: str  # of a blank frame, such as `#000000`; empty when it shows something
    reference_size: tuple[int, int] | None = None  # None without a reference that decodes
    # Only where both have one size. 0 is the same, 1 is black against white.
    difference: float | None = None
    region_difference: float = 0.0
    region: tuple[int, int, int, int] = (0, 0, 0, 0)  # where they differ most: left, top, width, height
    as_data: AsData | None = None  # where both may hold depth or labels


def measure(data: bytes, reference: bytes | None = None) -> Measures:
    found = _ask("measure", data, reference)
    as_data = found.pop("as_data", None)
    return Measures(**found, as_data=as_data and AsData(**as_data))


def preview(data: bytes, longest_side: int = 1024) -> bytes:
    """A PNG of the colours that were judged."""
    return bytes(_ask("preview", data, longest_side))


def _ask(question: str, *arguments: Any) -> Any:
    try:
        problem, answer = confined.call("acceptance.criteria.decoding:answer", question, *arguments, seconds=SECONDS)
    except confined.Stopped as stopped:
        raise Unsupported(f"could not be read: its decoder {stopped}") from None
    if problem:
        raise (Unsupported if problem == Unsupported.__name__ else Unreadable)(answer)
    return answer
