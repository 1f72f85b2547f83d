"""Manifests written for the user: from a survey of the host, with a pasted list of packages, or from the last one."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from pydantic import ValidationError
from yaml import CBaseLoader, MappingNode, ScalarNode, YAMLError, compose

from acceptance.manifest import credentials
from acceptance.manifest.changes import PACKAGE
from acceptance.manifest.document import is_json, parse
from acceptance.manifest.errors import ManifestError, error_at
from acceptance.manifest.loader import load_manifest
from acceptance.manifest.schema import System, package, version_or_any
from acceptance.manifest.source import MAX_BYTES, read_source
from acceptance.manifest.starters import filled, in_quotes
from acceptance.manifest.values import quoted
from acceptance.manifest.versions import package_name, satisfies
from common.errors import BadInput, Problem
from common.text import counted

Edit = tuple[int, int, str]  # the text from one offset to another, and what replaces it

_MAX_REQUIREMENT = 2000


def draft_from_survey(
    *, preset: str, login: str, workdir: str, activate: str | None, observed: Mapping[str, str]
) -> str:
    """The preset's starter with what was found on the host. What cannot be written as a requirement is left out."""
    system = [f"  {key}: {in_quotes(observed[key])}\n" for key in System.model_fields if _usable(key, observed)]
    blocks = {
        "system": "system:                     # as surveyed; shorten a version to allow updates\n" + "".join(system),
        "dependencies": _surveyed_packages(observed),
        "workdir": f"workdir: {in_quotes(workdir.strip() or '~')}",
    }
    if activate and activate.strip():
        blocks["activate"] = f"activate: {in_quotes(activate.strip())}"
    source = filled(preset, login, blocks)
    load_manifest(source)  # the folder and the activation were typed by a person, and may hold a mistake or a token
    return source


def _usable(key: str, observed: Mapping[str, str]) -> bool:
    found = observed.get(key, "")
    try:
        System.model_validate({key: found})
    except ValidationError:
        return False
    return not credentials.credential_in(found) and (key == "os" or _is_version(found))


def _is_version(found: str) -> bool:
    """Not "N/A", and nothing that would be read as a range."""
    return bool(re.fullmatch(r"v?[0-9][\w.+!:~-]*", found, re.ASCII)) and satisfies(found, found) is True


def _surveyed_packages(observed: Mapping[str, str]) -> str:
    found = {
        package_name(key.removeprefix(PACKAGE)): value for key, value in observed.items() if key.startswith(PACKAGE)
    }
    lines, room = [], MAX_BYTES // 2
    for name, version in sorted(found.items()):
        line = _requirement(name, version) if len(name) + len(version) < _MAX_REQUIREMENT else ""
        if line and (room := room - len(line.encode())) >= 0:
            lines.append(line)
    if left_out := len(found) - len(lines):
        lines.append(f"  # Left out for an unusual name or for lack of room: {counted(left_out, 'package')}.\n")
    return "dependencies:               # as surveyed; delete those that do not matter\n" + "".join(lines)


@lru_cache(maxsize=4096)  # a provider's hosts mostly have the same packages
def _requirement(name: str, version: str) -> str:
    """A line of `dependencies`; empty when none can be written."""
    try:
        line = f"  {_key(package(name))}: {_value(version_or_any(version) if _is_version(version) else None)}\n"
    except ValueError:
        return ""
    return "" if credentials.credential_in(line) else line


def _key(name: str) -> str:
    return in_quotes(name) if name == "null" else name


def _value(wanted: str | None) -> str:
    return in_quotes(wanted or "*")


def with_dependencies(source: str, packages: Mapping[str, str | None]) -> str:
    """Add these packages, or set their versions where they are listed already. All other text stays as typed."""
    source = read_source(source)
    if pasted := list(credentials.in_source(source)):
        raise ManifestError(pasted)
    tree = parse(source)
    before = tree.plain()
    if not before or not isinstance(before, dict):
        raise error_at(tree.line, "Start the manifest with `format: 1` before adding dependencies.")
    if not (wanted := _checked(packages)):
        return source
    listed = before.get("dependencies") or {}
    try:
        edited = source
        for start, end, text in sorted(_edits(source, wanted), reverse=True):
            edited = edited[:start] + text + edited[end:]
        after = parse(read_source(edited)).plain()
    except (YAMLError, ManifestError):
        after = None
    # The edit is made in the text, to keep comments and spelling, so its effect is checked in the tree.
    if isinstance(listed, dict):
        spelt = {package_name(name): name for name in listed}
        merged = listed | {spelt.get(key, name): version or "*" for key, (name, version) in wanted.items()}
        if after == before | {"dependencies": merged}:
            return edited
    raise error_at(
        tree.line_at(("dependencies",)), "Write `dependencies` as plain `name: version` lines, then try again."
    )


def _checked(packages: Mapping[str, str | None]) -> dict[str, tuple[str, str | None]]:
    wanted = {}
    for name, version in packages.items():
        if credentials.credential_in(f"{name} {version}"):
            raise BadInput("invalid_dependency", "The list holds what looks like a token. Remove it; see `secrets`.")
        try:
            wanted[package_name(name)] = (package(name), version_or_any(version))
        except ValueError as error:
            raise BadInput("invalid_dependency", f"The entry for {quoted(name)} {error}.") from None
    return wanted


def without_reason(source: str, *, keep_inputs: bool) -> str:
    """A sound manifest less `change.reason`, and `change.inputs`. Unchanged where aliases tie those to other keys."""
    before = load_manifest(source)
    kept = before.change.model_copy(update={"reason": None} | ({} if keep_inputs else {"inputs": None}))
    pairs = [(name, in_quotes(value)) for name, value in kept if value]
    try:
        root = _composed(source)
        key, section = next(pair for pair in root.value if pair[0].value == "change")
        if root.flow_style:
            start, end = section.start_mark.index, section.end_mark.index
            text = "{" + ", ".join(f'"{name}": {value}' for name, value in pairs) + "}"
        else:
            start = key.end_mark.index
            last = section if section.flow_style else section.value[-1][1]
            end = _line_end(source, len(source[: last.end_mark.index].rstrip()))
            lines = ["# reason: why this version exists", *(f"{name}: {value}" for name, value in pairs)]
            text = ":" + "".join(f"\n{' ' * key.start_mark.column}  {line}" for line in lines)
        edited = source[:start] + text + source[end:]
        after = load_manifest(edited)
    except (YAMLError, Problem, StopIteration):
        return source
    return edited if dict(after) | {"change": dict(after.change)} == dict(before) | {"change": dict(kept)} else source


def _composed(source: str) -> Any:
    # YAML refuses JSON's tabs and surrogate pairs. What stands in for them keeps every offset.
    return compose(re.sub(r"\\u[dD]", r"\\u0", source).replace("\t", " ") if is_json(source) else source, CBaseLoader)


def _edits(source: str, wanted: dict[str, tuple[str, str | None]]) -> list[Edit]:
    root = _composed(source)
    key, section = next((pair for pair in root.value if pair[0].value == "dependencies"), (None, None))
    edits, new = [], dict(wanted)
    for name, version in section.value if isinstance(section, MappingNode) else ():
        if entry := new.pop(package_name(name.value), None):
            edits.append(_replacement(source, name, version, _value(entry[1])))
    if not new:
        return edits
    inline = ", ".join(f"{in_quotes(name)}: {_value(version)}" for name, version in new.values())
    margin = " " * root.value[0][0].start_mark.column

    def lines(indent: str) -> str:
        return "".join(f"\n{indent}{_key(name)}: {_value(version)}" for name, version in new.values())

    if isinstance(section, MappingNode) and section.flow_style:
        at = section.start_mark.index + 1
        return [*edits, (at, at, inline + (", " if section.value else ""))]
    if isinstance(section, MappingNode):
        name, version = section.value[-1]
        at = _line_end(source, version.end_mark.index if version.value else name.end_mark.index)
        return [*edits, (at, at, lines(" " * name.start_mark.column))]
    if key is None and root.flow_style:
        at = root.value[-1][1].end_mark.index
        return [(at, at, f', "dependencies": {{{inline}}}')]
    if key is None or section is None:
        at = root.end_mark.index
        gap = "" if source[:at].endswith("\n") else "\n"
        return [(at, at, f"{gap}{margin}dependencies:{lines(margin + '  ')}\n")]
    if root.flow_style or section.value or section.style:
        return [_replacement(source, key, section, f"{{{inline}}}")]
    at = _line_end(source, key.end_mark.index)
    return [(at, at, lines(margin + "  "))]


def _replacement(source: str, key: Any, value: Any, text: str) -> Edit:
    if isinstance(value, ScalarNode) and not value.value and not value.style:
        at = key.end_mark.index
        return at, at + source.startswith(":", at), f": {text}"
    return value.start_mark.index, value.end_mark.index, text


def _line_end(source: str, offset: int) -> int:
    return end if (end := source.find("\n", offset)) >= 0 else len(source)
