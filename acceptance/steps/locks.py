"""What a lock file asks of a Linux host: uv.lock, poetry.lock, requirements files and conda's exports."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from packaging.markers import Marker, UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import InvalidRequirement, Requirement

from acceptance.manifest.values import quoted
from acceptance.manifest.versions import package_name
from common.errors import Problem
from common.text import decode
from inspections.readers import packages
from inspections.readers.scrollback import Passage

_LINUX = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}
_CPYTHON = {"implementation_name": "cpython", "platform_python_implementation": "CPython"}
_CONDA = re.compile(r"^(?:dependencies:|@EXPLICIT|# packages in environment|[\w.-]+=\d\S*=\S+\s*$)", re.MULTILINE)
_LOCAL = re.compile(r"(?:-e|--editable)[ =]|\.{0,2}/|\.(?:\[.*\])?$")


class Unreadable(Exception):
    """The rest of a sentence that starts with the file's name."""


@dataclass(frozen=True)
class Locked:
    name: str
    wanted: str  # for `versions.satisfies`
    required: bool | None  # False for extras, groups and other platforms; None where the file does not tell
    by_conda: bool = False


def read_lock(content: bytes, python: str) -> list[Locked]:
    """A name may come several times, as when its version depends on Python's. Raises Unreadable."""
    text = decode(content).replace("\r\n", "\n").replace("\r", "\n")
    try:
        if re.search(r"^\[\[packages?\]\]", text, re.MULTILINE):
            locked = list(_toml(tomllib.loads(text), python))
        else:
            locked = list(_conda(text) if _CONDA.search(text) else _requirements(text, python))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Unreadable("is cut short or damaged") from None
    if not locked:
        raise Unreadable("names no package")
    return locked


def _holds(marker: str | None, python: str) -> bool | None:
    """None where it depends on what is not known here: the processor, or the extras that were chosen."""
    if not marker:
        return True
    if not python or re.search(r"\b(extras?|dependency_groups|platform_release|platform_version)\b", marker):
        return None
    versions = {"python_version": ".".join(python.split(".")[:2]), "python_full_version": python}
    known = {**_LINUX, **_CPYTHON, **versions, "implementation_version": python}
    try:
        answers = {Marker(marker).evaluate({**known, "platform_machine": one}) for one in ("x86_64", "aarch64")}
    except (UndefinedComparison, UndefinedEnvironmentName):
        return None
    return answers.pop() if len(answers) == 1 else None


def _exactly(version: str | None) -> str:
    return f"=={version}" if version else "*"


def _requirements(text: str, python: str) -> Iterator[Locked]:
    for line in packages.requirement_lines(text):
        if line.startswith(("-r", "--requirement")):
            raise Unreadable(f"includes another file, with {quoted(line)}. Name one that lists every package")
        if egg := re.search(r"[#&]egg=([\w.-]+)", line):
            yield Locked(package_name(egg[1]), "*", True)
        elif not _LOCAL.match(line):
            try:
                one = Requirement(line)
            except InvalidRequirement:
                raise Unreadable(f"has a line that is no requirement: {quoted(line)}") from None
            if (holds := _holds(str(one.marker or ""), python)) is not False:
                yield Locked(package_name(one.name), str(one.specifier) or "*", bool(holds))


def _conda(text: str) -> Iterator[Locked]:
    try:
        found = packages.read(Passage(text=text), expected=True)
    except Problem as problem:
        raise Unreadable(f"cannot be read. {problem.message.rstrip('.')}") from None
    for _, reading in found:
        if reading.unread:
            raise Unreadable(f"has a line that is no package: {quoted(reading.unread[0])}")
        for name, version in (reading.packages or {}).items():
            yield Locked(package_name(name), version or "*", True, by_conda=True)


def _toml(document: dict[str, Any], python: str) -> Iterator[Locked]:
    if "packages" in document:  # pylock.toml
        for one in document["packages"]:
            if (holds := _holds(one.get("marker"), python)) is not False:
                yield Locked(package_name(one["name"]), _exactly(one.get("version")), bool(holds))
    elif "revision" in document or "version" in document:
        yield from _uv(document["package"], python)
    elif "metadata" in document:
        yield from _poetry(document["package"], python)
    else:
        raise Unreadable("is cut short or damaged")  # Poetry writes its metadata last


def _uv(entries: list[dict[str, Any]], python: str) -> Iterator[Locked]:
    """Required is what the project's own dependencies lead to. The project itself need not be installed."""
    by_name: dict[str, list[dict[str, Any]]] = {}
    for one in entries:
        by_name.setdefault(one["name"], []).append(one)
    own = [one for one in entries if one["source"].keys() & {"virtual", "editable"}]
    roots = [one for one in own if "." in one["source"].values()] or own
    reached = {(id(one), "") for one in roots}
    waiting = [edge for one in roots for edge in one.get("dependencies", ())]
    while waiting:
        edge = waiting.pop()
        if not _holds(edge.get("marker"), python):
            continue
        fitting = [one for one in by_name[edge["name"]] if edge.get("version") in (None, one.get("version"))]
        for one, extra in product(fitting, ["", *edge.get("extra", ())]):
            if (id(one), extra) not in reached:
                reached.add((id(one), extra))
                waiting += one.get("optional-dependencies", {}).get(extra, ()) if extra else one.get("dependencies", ())
    if not roots or any(edge["name"] not in by_name for one in entries for edge in one.get("dependencies", ())):
        raise Unreadable("is cut short or damaged")
    for one in entries:
        forks = [_holds(marker, python) for marker in one.get("resolution-markers", [""])]
        if one not in own and any(holds is not False for holds in forks):
            yield Locked(package_name(one["name"]), _exactly(one.get("version")), (id(one), "") in reached)


def _poetry(entries: list[dict[str, Any]], python: str) -> Iterator[Locked]:
    """Before Poetry 2, a lock file has no groups, and only a dependency's own entry has its marker."""
    depended_on = {package_name(name) for one in entries for name in one.get("dependencies", ())}
    for one in entries:
        name, markers = package_name(one["name"]), one.get("markers")
        required: bool | None = False if name in depended_on else None
        if one.get("optional") or one.get("category", "main") != "main":
            required = False
        elif "groups" in one:
            holds = _holds(markers.get("main") if isinstance(markers, dict) else markers, python)
            if holds is False and one["groups"] in (["main"], ["default"]):
                continue
            required = bool(holds and {"main", "default"} & set(one["groups"]))
        yield Locked(name, _exactly(one["version"]), required)
