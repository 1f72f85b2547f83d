"""Read NAME=value lines. The file is never run: a shell would print the lines that it cannot understand."""

from __future__ import annotations

import json
import re
from pathlib import Path

_MAX_BYTES = 2**20
_BLANK = re.compile(r"[^\S\n]*(?:#.*)?(?:\n|\Z)")
_ENTRY = re.compile(
    r"""[^\S\n]*(?:export[ \t]+)?(?P<name>[A-Za-z_][A-Za-z0-9_]*)[ \t]*=[ \t]*
    (?:'(?P<single>[^']*)'|"(?P<double>(?:[^"\\]|\\[\s\S])*)"|(?P<bare>[^\s'"].*?|))
    (?:[ \t]+\#.*|[^\S\n]*)(?:\n|\Z)""",
    re.VERBOSE,
)


def read(path: Path) -> tuple[dict[str, str], str]:
    """The values that could be read, and what is wrong with the file. That sentence quotes none of it."""
    try:
        with open(path, "rb") as file:
            content = file.read(_MAX_BYTES + 1)
    except OSError as error:
        return {}, f"{path} cannot be read: {error.strerror}."
    if len(content) > _MAX_BYTES:
        return {}, f"{path} is past the limit of 1 MiB."
    try:  # a byte that is not UTF-8 reaches the workload as it is
        text = content.decode(json.detect_encoding(content), "surrogateescape")
    except UnicodeDecodeError:
        return {}, f"{path} is damaged or cut short. Save it again as UTF-8."
    text = text.replace("\r\n", "\n").replace("\r", "\n")

    values: dict[str, str] = {}
    problem, position = "", 0
    while position < len(text):
        found = _BLANK.match(text, position) or _ENTRY.match(text, position)
        fault = ""
        if not found or "\0" in found.group():
            fault = "is not NAME=value"
        elif found.re is _ENTRY:
            unquoted = found["double"] or found["bare"] or ""
            if re.search(r"(?<!\\)\$[({]", unquoted):
                fault = "needs a shell; put it in `activate`, or put its value in single quotes"
            elif found["double"]:
                values[found["name"]] = re.sub(r'\\([\\"$`])', r"\1", unquoted)
            else:
                values[found["name"]] = found["single"] or unquoted
        if fault and not problem:
            number = text.count("\n", 0, position) + 1
            problem = f"Line {number} of {path} {fault}."
        position = found.end() if found else (text.find("\n", position) + 1 or len(text))
    return values, problem
