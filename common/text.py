"""Text as people save it, and text made safe to show."""

import codecs
import re
from collections.abc import Iterable

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def decode(data: bytes) -> str:
    """Read UTF-8, UTF-16 or UTF-32, with or without a byte-order mark, else Windows-1252. Line ends are kept."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    start = data[:2048]
    for encoding, high_bytes in (("utf-16-le", start[1::2]), ("utf-16-be", start[::2])):
        if len(start) >= 4 and high_bytes.count(0) > 0.7 * len(high_bytes):
            return data.decode(encoding, errors="replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        text = data.decode(errors="replace")
        # One damaged or cut character does not make a UTF-8 file a Windows one.
        if any(character > "\x7f" and character != "\ufffd" for character in text):
            return text
        return data.decode("cp1252", errors="replace")


def strip_escapes(text: str) -> str:
    """Drop terminal colour and cursor codes."""
    return _ESCAPES.sub("", text)


def printable(text: str) -> str:
    """Text that cannot steer a terminal or reorder a line. Newlines and tabs stay."""
    return _CONTROLS.sub("\ufffd", strip_escapes(text).replace("\r\n", "\n").replace("\r", "\n"))


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 result`, `1,200 results`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: list[str], most: int = 10) -> str:
    """`a, b and c`, or `a, b and 7 more` past `most`."""
    if len(items) > most:
        return f"{', '.join(items[:most])} and {len(items) - most:,} more"
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def gpus_numbered(indexes: Iterable[int], most: int | None = None) -> str:
    """`GPU 2`, `GPUs 0 and 4`, `GPUs 0 to 3`."""
    numbers = sorted(set(indexes))
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"GPUs {numbers[0]} to {numbers[-1]}"
    return f"GPU{'s' * (len(numbers) > 1)} {listed([str(number) for number in numbers], most or len(numbers))}"
