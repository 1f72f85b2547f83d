"""YAML or JSON as plain dicts, lists and strings, with the line of every key.

The tree is built from the parser's events, because a YAML loader turns 3.10 into 3.1 and expands aliases without limit.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml
from yaml import MarkedYAMLError, events

from acceptance.manifest.errors import ManifestError, error_at
from acceptance.manifest.source import MAX_BYTES, unreadable
from acceptance.manifest.values import quoted

MAX_LEVELS = 32
MAX_EXPANDED = 2 * MAX_BYTES

_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}\[\]\n]|[^\s,:{}\[\]"]+')
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_TAB = "A tab is used here. YAML is laid out with spaces; replace it."
NO_BREAK = "This line is laid out with no-break spaces. Replace them with ordinary ones."

Event = tuple[int, Any]  # a line and what the parser found there


@dataclass(slots=True)
class Node:
    line: int
    value: "str | list[Node] | dict[str, Node] | None"
    size: int = 1  # in characters, with aliases expanded
    levels: int = 0
    key_lines: dict[str, int] = field(default_factory=dict)

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        return [node.plain() for node in self.value] if isinstance(self.value, list) else self.value

    def line_at(self, path: tuple[str | int, ...]) -> int:
        """The line of the deepest part of `path` that exists."""
        node, line = self, self.line
        for step in path:
            if isinstance(node.value, dict) and isinstance(step, str) and step in node.value:
                node, line = node.value[step], node.key_lines[step]
            elif isinstance(node.value, list) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
                line = node.line
            else:
                break
        return line


def is_json(source: str) -> bool:
    return source.lstrip().startswith("{") and _json_error(source) is None


def parse(source: str) -> Node:
    stream = _json_events(source) if is_json(source) else _yaml_events(source)
    first = next(stream, None)
    root = _Builder(stream).node(first, 1) if first else Node(1, None)
    for line, event in stream:
        if not isinstance(event, events.ScalarEvent) or event.value:
            raise error_at(line, "A second document starts here. A manifest is one; remove the `---` above.")
    return root


class _Builder:
    def __init__(self, stream: Iterator[Event]) -> None:
        self.stream = stream
        self.anchors: dict[str, Node] = {}

    def node(self, start: Event, level: int) -> Node:
        line, event = start
        if isinstance(event, events.AliasEvent):
            node = self._alias(line, str(event.anchor))
        elif event.tag not in (None, "tag:yaml.org,2002:str"):
            # YAML would silently drop the `!` of `run: ! grep ERROR log`, and so turn the test around.
            raise error_at(line, "A value that starts with `!` must be in quotes; YAML tags are not supported.")
        elif isinstance(event, events.ScalarEvent):
            if found := _UNSTORABLE.search(value := event.value):
                raise error_at(line, unreadable(found[0]))
            node = Node(line, None if value == "null" and not event.style and not event.tag else value, len(value) + 1)
        elif level > MAX_LEVELS:
            raise _too_deep(line)
        elif isinstance(event, events.SequenceStartEvent):
            items = list(self._children(level))
            node = _holding(Node(line, items), items)
        else:
            node = self._mapping(line, level)
        if level + node.levels - 1 > MAX_LEVELS:
            raise _too_deep(line)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def _alias(self, line: int, name: str) -> Node:
        if name not in self.anchors:
            raise error_at(line, f'{quoted("*" + name)} is read as a YAML alias. Put a glob in quotes, as in "*.png".')
        return self.anchors[name]

    def _children(self, level: int) -> Iterator[Node]:
        size = 0
        while not isinstance((start := next(self.stream))[1], events.CollectionEndEvent):
            child = self.node(start, level + 1)
            size += child.size
            if size > MAX_EXPANDED:
                raise error_at(start[0], f"Aliases expand this manifest past {MAX_EXPANDED // 1024} KiB.")
            yield child

    def _mapping(self, line: int, level: int) -> Node:
        pairs: dict[str, Node] = {}
        lines: dict[str, int] = {}
        children = self._children(level)
        for key in children:
            if isinstance(key.value, list | dict):
                raise error_at(key.line, "A key must be plain text. Put a value that starts with `{` or `[` in quotes.")
            name = "null" if key.value is None else key.value
            if name in pairs:
                raise error_at(key.line, f"Duplicate key {quoted(name)}: it is already set on line {lines[name]}.")
            pairs[name], lines[name] = next(children), key.line
        node = _holding(Node(line, pairs, sum(map(len, pairs)) + 1, key_lines=lines), list(pairs.values()))
        if merged := pairs.pop("<<", None):
            for other in merged.value if isinstance(merged.value, list) else [merged]:
                if not isinstance(other.value, dict):
                    raise error_at(lines["<<"], "`<<` can only merge keys and values.")
                for name, value in other.value.items():
                    pairs.setdefault(name, value)
                    lines.setdefault(name, other.key_lines[name])
        return node


def _holding(node: Node, children: list[Node]) -> Node:
    node.size += sum(child.size for child in children)
    node.levels = 1 + max((child.levels for child in children), default=0)
    return node


def _too_deep(line: int) -> ManifestError:
    return error_at(line, f"This is nested more than {MAX_LEVELS} levels deep.")


def _json_error(source: str) -> json.JSONDecodeError | None:
    try:
        json.loads(source, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        return error
    except RecursionError:
        pass  # sound as far as it was read, and the builder stops long before that depth
    return None


def _json_events(source: str) -> Iterator[Event]:
    """JSON is nearly YAML, but it allows tabs, long keys and a line break before a colon."""
    line = 1
    for match in _JSON_TOKEN.finditer(source):
        token = match[0]
        if token == "\n":
            line += 1
        elif token in "{[":
            yield line, (events.MappingStartEvent if token == "{" else events.SequenceStartEvent)(None, None, True)
        elif token in "}]":
            yield line, events.CollectionEndEvent()
        elif token.startswith('"'):
            yield line, events.ScalarEvent(None, None, (True, True), json.loads(token), style='"')
        else:
            yield line, events.ScalarEvent(None, None, (True, True), token)


def _yaml_events(source: str) -> Iterator[Event]:
    line = 1
    try:
        for event in yaml.parse(source, yaml.CBaseLoader):
            line = event.start_mark.line + 1 if event.start_mark else line
            if isinstance(event, events.NodeEvent | events.CollectionEndEvent):
                yield line, event
    except MarkedYAMLError as error:
        raise _syntax_error(source, error) from None
    except (yaml.YAMLError, ValueError, OverflowError):
        raise error_at(line, "This is not valid YAML. Look for a stray backslash or `%` from here on.") from None


def _syntax_error(source: str, error: MarkedYAMLError) -> ManifestError:
    if re.match(r'\s*\{\s*"', source) and (as_json := _json_error(source)):
        return error_at(as_json.lineno, f"This is not valid JSON: {as_json.msg.removesuffix(' at').lower()}.")
    problem, context = str(error.problem), str(error.context)
    lines = source.split("\n")
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    opened = error.context_mark.line + 1 if error.context_mark else line
    text = lines[line - 1] if line <= len(lines) else ""
    if "nesting depth" in problem:
        return _too_deep(line)
    if "tab character" in problem or re.match(r" *\t", text):
        return error_at(line, _TAB)
    for number in (line, opened, line - 1):
        if 0 < number <= len(lines) and re.search(r"(^ *|[:-])\u00a0", lines[number - 1]):
            return error_at(number, NO_BREAK)
    if text.startswith("```"):
        return error_at(line, "This is a Markdown fence. Remove the lines of backticks around the manifest.")
    if comment := next((n for n, each in enumerate(lines[:line], 1) if re.match(r"\s*(//|/\*) ", each)), 0):
        return error_at(comment, "JSON has no comments, and YAML's start with `#`.")
    if "alias" in context:
        return error_at(line, 'A value that starts with `*` must be in quotes, as in "*.png".')
    if "anchor" in context or "tag" in context:
        return error_at(line, "A value that starts with `&` or `!` must be in quotes.")
    if "invalid Unicode" in problem:
        return error_at(line, "This escape is not a character. Type the character itself.")
    if "escape" in problem or "hexdecimal" in problem:
        return error_at(line, "A backslash has a meaning inside double quotes. Use single quotes here.")
    if "quoted scalar" in context:
        return error_at(opened, "The quote that opens here is never closed.")
    if "flow" in context and "expected ','" in problem:
        return error_at(opened, "The bracket that opens here is not closed, or a value in it needs quotes or a comma.")
    if "simple key" in context:
        return error_at(opened, "This line needs a colon and a space after its key.")
    if "mapping values" in problem:
        return error_at(line, "A colon is out of place. Check the indentation, or quote a value that holds `: `.")
    if "block scalar" in context:
        return error_at(line, 'A value that starts with `>` or `|` must be in quotes, as in ">=535".')
    if "cannot start any token" in problem or "node content" in problem:
        return error_at(line, 'A value is missing, or starts with a sign and must be in quotes, as in ">=535".')
    if "unexpected ':'" in problem:
        return error_at(line, "A key needs a space and a value after its colon.")
    if "block" in context or "block sequence" in problem:
        return error_at(line, "This does not line up with the lines above, or text follows a closing quote.")
    return error_at(line, f"This is not valid YAML: {quoted(problem, 120).strip('`')}.")
