"""One field of a JSON document or of JSON Lines."""

from __future__ import annotations

import json
import re
from typing import Any, Iterator

from .numbers import AN_ERROR, Sample, Undecided, Unreadable, at, sample, tells_of_error

_SPACE = re.compile(r"[\s\ufeff]*")
_REPEATED = object()
_FAILED = object()  # a row with an error and without the field


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        found[key] = _REPEATED if key in found and found[key] != value else value
    return found


# Numbers stay text, so that nothing is rounded and NaN keeps its spelling.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_object)


def samples(text: str, field: str, names: list[str]) -> Iterator[Sample]:
    """Every value of `field`, in order. The fields that the file does have are added to `names`."""
    for line, item in _items(text, field, names):
        if item is None or item is _FAILED:
            yield Sample(line, "null" if item is None else AN_ERROR, None)
        elif isinstance(item, str):
            yield sample(item, line, field, "" if "," in item else ".")
        else:
            raise Unreadable(f"has {_what(item)} for {field}{at(line)}, which is not a number")


def texts(text: str, field: str, names: list[str]) -> Iterator[str | None]:
    """The same, each as it is written."""
    for line, item in _items(text, field, names):
        if isinstance(item, (list, dict)):
            raise Unreadable(f"has {_what(item)} for {field}{at(line)}, which is not a single value")
        yield None if item is _FAILED else _what(item) if isinstance(item, bool) else item


def _items(text: str, field: str, names: list[str]) -> Iterator[tuple[int, Any]]:
    for line, document in _documents(text):
        if len(names) < 200:
            names.extend(name for name in _names(document, "", 3) if name not in names and len(names) < 200)
        for value in _find(document, field):
            for item in value if isinstance(value, list) else [value]:
                if item is _REPEATED:
                    raise Undecided(f"gives {field} twice in one object{at(line)}, with different values")
                yield line, item


def _what(item: Any) -> str:
    return json.dumps(item) if isinstance(item, bool) else "a list" if isinstance(item, list) else "an object"


def _documents(text: str) -> Iterator[tuple[int, Any]]:
    line, counted, start = 1, 0, _after_space(text, 0)
    while start < len(text):
        line += text.count("\n", counted, start)
        try:
            document, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            if "\n" not in text[error.pos :].strip() and not text.rstrip().endswith(("}", "]")):
                last = text.rstrip().count("\n") + 1
                raise Unreadable(f"is cut short on line {last}") from None
            raise Unreadable(f"is not valid JSON on line {error.lineno}, column {error.colno}") from None
        following = _after_space(text, end)
        yield (0 if counted == 0 and following == len(text) and not text[:start].strip() else line), document
        counted, start = start, following


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _find(node: Any, path: str) -> list[Any]:
    """A literal key wins, at every level. A list stands for its rows, unless the path goes on with an index."""
    if node is _REPEATED:
        return [node]
    if isinstance(node, list):
        head, _, rest = path.partition(".")
        rows = [value for row in node for value in _find(row, path)]
        if (
            all(row is _FAILED for row in rows)
            and re.fullmatch("-?[0-9]{1,9}", head)
            and -len(node) <= int(head) < len(node)
        ):
            return _find(node[int(head)], rest) if rest else [node[int(head)]]
        return rows
    if not isinstance(node, dict):
        return []
    if path in node:
        return [node[path]]
    for dot in reversed([position for position, character in enumerate(path) if character == "."]):
        found = _find(node[path[:dot]], path[dot + 1 :]) if path[:dot] in node else []
        if found:
            return found
    return [_FAILED] if any(value and tells_of_error(key, str(value)[:99]) for key, value in node.items()) else []


def _names(node: Any, prefix: str, depth: int) -> Iterator[str]:
    if isinstance(node, list) and node and isinstance(node[0], dict):
        node = node[0]
    if isinstance(node, dict) and depth:
        for key, value in node.items():
            yield from _names(value, f"{prefix}{key}.", depth - 1)
    elif prefix:
        yield prefix[:-1]
