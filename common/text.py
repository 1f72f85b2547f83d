"""Text as people save it, and text made safe to show."""

import codecs
import json
import re
from collections.abc import Iterable
from typing import Any

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# `so`, but not a shell's own a=`date`. One inside a quotation, as in `echo `date``, is part of what is quoted.
QUOTATION = re.compile(r"""(?<![^\s(\[“])`((?:[^`\n]|(?<=[ ="])`\w[^`\n]{0,200}`){1,400})`(?![\w`])""")


def _as_windows_1252(error: Any) -> tuple[str, int]:
    stray = error.object[error.start : error.end].decode("cp1252", "replace")
    return stray if error.encoding == "utf-8" else "\ufffd", error.end  # half a UTF-16 character is damage


codecs.register_error("as_windows_1252", _as_windows_1252)


def decode(data: bytes) -> str:
    """Read UTF-8, UTF-16 or UTF-32, and bytes that are not UTF-8 as Windows-1252. Line ends are kept."""
    # Not a statistical detector: those take some valid UTF-8, such as a short table with a ✓, for another encoding.
    return data.decode(json.detect_encoding(data), "as_windows_1252")


def strip_escapes(text: str) -> str:
    """Drop terminal colour and cursor codes."""
    return _ESCAPES.sub("", text)


def printable(text: str) -> str:
    """Text that cannot steer a terminal or reorder a line. Newlines and tabs stay."""
    return _CONTROLS.sub("\ufffd", strip_escapes(text).replace("\r\n", "\n").replace("\r", "\n"))


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 result`, `1,200 results`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: list[str], most: int = 10, total: int = 0) -> str:
    """`a, b and c`, or `a, b and 7 more` past `most`. With a `total`, only the first `most` need be given."""
    if (more := (total or len(items)) - most) > 0:
        return f"{', '.join(items[:most])} and {more:,} more"
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def gpus_numbered(indexes: Iterable[int], most: int | None = None) -> str:
    """`GPU 2`, `GPUs 0 and 4`, `GPUs 0 to 3`."""
    numbers = sorted(set(indexes))
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"GPUs {numbers[0]} to {numbers[-1]}"
    return f"GPU{'s' * (len(numbers) > 1)} {listed([str(number) for number in numbers], most or len(numbers))}"
