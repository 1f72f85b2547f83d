"""Package lists: pip freeze, pip list, requirements.txt, lock files, conda list and conda's exports."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement

from common.errors import BadInput
from common.text import printable
from inspections.observations import Reading, known
from inspections.readers import values
from inspections.readers.scrollback import Passage

MAX_LINES = 50_000

Package = tuple[str, str | None]

_NAME = r"[A-Za-z0-9_][\w.-]{0,120}"
_PIN = re.compile(rf"({_NAME})===?(\d[\w.!+-]{{0,120}})")
_CONDA_SPEC = re.compile(
    rf"(?:[\w./-]{{1,80}}::)?({_NAME})(?: ?(==?|(?=[<>!~]))? ?([\d<>!~][^\s=]{{0,80}}"
    r"(?:(?<=[<>!~])=[^\s=]{1,80}){0,4})(?:[= ](\S{1,80}))?)?"
)
_CONDA_URL = re.compile(rf"\w+://\S+/({_NAME})-(\d[^\s/-]*+)-[^\s/-]+\.(?:conda|tar\.bz2)(?:#\S+)?")
_COLUMNS = re.compile(rf"({_NAME})\s+(\d\S{{0,120}})(?:\s.*)?")
_CONDA_LIST = re.compile(r"^[# ]{0,9}Name[ \t]{1,80}Version[ \t]{1,80}Build|^# packages in environment", re.MULTILINE)
_PIP_LIST = re.compile(r"^ {0,8}Package[ \t]{1,80}Version\b", re.MULTILINE)
_DEPENDENCIES = re.compile(r"^ {0,8}[\"']?dependencies[\"']?:", re.MULTILINE)
_LOCK = re.compile(r"^\[\[(packages?)\]\]", re.MULTILINE)
_SIGN = re.compile(r"[\w\]] ?(?:[=<>~!]=|[=<>]) ?\d| @ \w|@EXPLICIT|#egg=")
_COMMAND = re.compile(
    r"freeze|requirements|\.lock\b|pylock\.|environment\.ya?ml|\b(?:pip3?|conda|mamba|micromamba)\b.* (?:list|export)\b"
)


def prints_packages(command: str) -> bool:
    return bool(_COMMAND.search(command[:300])) and " install " not in command


def read(passage: Passage, *, expected: bool = False) -> values.Found:
    """With `expected`, the text is known to be a package list, so bare names count and no line may be lost."""
    text = passage.text
    expected = expected or prints_packages(passage.command)
    if text.count("\n") > MAX_LINES:
        values.limit(text.count("\n") if expected else 0, MAX_LINES, "lines of packages")
        return []
    if lock := _LOCK.search(text):
        return _lock_file(text[lock.start() :], lock[1])
    table = _CONDA_LIST.search(text) or _PIP_LIST.search(text)
    environment = _DEPENDENCIES.search(text)
    if not (table or environment or expected or _SIGN.search(text)):
        return []
    if environment:
        kind, entries = "conda-env", list(_environment(text[environment.end() :]))
    elif table:
        kind = "pip-freeze" if "Package" in table[0] else "conda-env"
        entries = [(line, _columns(line)) for line in requirement_lines(text[table.end() :].partition("\n")[2])]
    else:
        kind, entries = _one_a_line(text)
        if not expected and any(package is None for _, package in entries):
            # Among prose, a word that stands alone is a greeting and not a package.
            paragraphs = re.split(r"\n[ \t]*\n", text)
            kind, entries = _one_a_line("\n".join(each for each in paragraphs if _SIGN.search(each)))
        if not expected and not _convincing(entries):
            return []
    return _reading(kind, entries)


def _lock_file(text: str, table: str) -> values.Found:
    """uv.lock, poetry.lock, pdm.lock and pylock.toml."""
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput("unrecognised_packages", "This lock file is cut short or damaged. Send it whole.") from error
    entries: list[tuple[str, Package | None]] = []
    for item in document[table]:
        name, version, source = known(values.text(item.get("name"))), item.get("version"), item.get("source")
        if not (isinstance(source, dict) and "virtual" in source):  # uv's entry for a project that is not installed
            entries.append(("[[package]]", (name, known(values.text(version))) if name else None))
    return _reading("pip-freeze", entries)


def _one_a_line(text: str) -> tuple[str, list[tuple[str, Package | None]]]:
    lines = list(requirement_lines(text))
    if any(_CONDA_URL.fullmatch(line) or re.fullmatch(rf"{_NAME}=\d\S*", line) for line in lines):
        return "conda-env", [(line, _conda(line)) for line in lines]
    return "pip-freeze", [(line, _pip(line)) for line in lines]


def _convincing(entries: list[tuple[str, Package | None]]) -> bool:
    """One `x==1` in prose, or a few settings such as `PORT=80`, make no package list."""
    lines = [line for line, package in entries if package]
    versioned = any(re.search(r"==|[<>~]=? ?\d|=\d\S*[.=]| @ |://", line) for line in lines)
    return versioned and 2 * len(lines) > len(entries)


def read_json(document: Any) -> Reading | None:
    """`pip list --format=json`, `conda list --json` and Pipfile.lock."""
    if isinstance(document, dict) and "_meta" in document and isinstance(locked := document.get("default"), dict):
        pins = {name: known(values.text(pin.get("version"))) for name, pin in locked.items() if isinstance(pin, dict)}
        return Reading(
            format="pip-freeze", packages={printable(name): pin and pin.lstrip("=") for name, pin in pins.items()}
        )
    if not isinstance(document, list) or not all(isinstance(item, dict) for item in document):
        return None
    named = [item for item in document if isinstance(item.get("name"), str) and isinstance(item.get("version"), str)]
    if not named or len(named) < len(document) - 1:
        return None
    kind = "conda-env" if "build_string" in named[0] else "pip-freeze"
    return Reading(format=kind, packages={printable(item["name"]): printable(item["version"]) for item in named})


def _reading(kind: str, entries: list[tuple[str, Package | None]]) -> values.Found:
    packages: dict[str, str | None] = {}
    reading = Reading(format=kind, packages=packages)
    for line, package in entries:
        if package is None:
            reading.unread.append(line[:120])
            continue
        name, version = package
        if packages.get(name) not in (None, version) and version:
            reading.notes.append(f"{name} is listed as {packages[name]} and as {version}; the last is kept.")
        packages[name] = version or packages.get(name)
    del reading.unread[20:], reading.notes[20:]
    return [(0, reading)] if packages else []


def requirement_lines(text: str) -> Iterator[str]:
    for raw in text.replace("\\\n", " ").split("\n"):
        line = re.sub(r"(?:^|\s)(?:#|--hash[= ]).*", "", raw[:2000]).strip()
        option = line.startswith("-") and not line.startswith(("-e", "--editable", "-r", "--requirement"))
        if line and not option and not line.startswith(("[notice]", "WARNING:", "DEPRECATION:", "@EXPLICIT", "─")):
            yield line


def _pip(line: str) -> Package | None:
    if pin := _PIN.fullmatch(line):
        return pin[1], pin[2]
    if egg := re.search(rf"[#&]egg=({_NAME})", line):
        return egg[1], None
    try:
        requirement = Requirement(line)
    except (InvalidRequirement, RecursionError):
        return None
    # As typed: a set of specifiers has no order.
    wanted = "" if requirement.url else "".join(re.sub(r"^[^<>=!~]*|;.*|[()]", "", line.partition(";")[0]).split())
    pinned = re.fullmatch(r"===?([^,*]+)", wanted)
    return requirement.name, pinned[1] if pinned else wanted or None


def _conda(line: str) -> Package | None:
    if url := _CONDA_URL.fullmatch(line):
        return url[1], url[2]
    spec = _CONDA_SPEC.fullmatch(line)
    return (spec[1], spec[3]) if spec else None


def _columns(line: str) -> Package | None:
    row = _COLUMNS.fullmatch(line)
    return (row[1], row[2]) if row else None


def _environment(text: str) -> Iterator[tuple[str, Package | None]]:
    """Line by line rather than as YAML, so that a cut file, or one that lost its indentation, still reads."""
    first, _, rest = text.partition("\n")
    if inline := re.fullmatch(r"\s*\[(.*)\]\s*", first):
        rest = "\n".join(f"- {item}" for item in inline[1].split(", "))
    for raw in rest.split("\n"):
        line = re.sub(r"(?:^|\s)#.*", "", raw[:2000]).strip()
        if re.match(r"\w+:", line):
            return
        item = line.removeprefix("-").strip().strip("\"'")
        if line.startswith("-") and item and not item.startswith(("pip:", 'pip":', "--")):
            yield item, (_pip(item) if "==" in item else None) or _conda(item) or _pip(item)
