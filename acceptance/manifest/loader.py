"""From text to a Manifest, or to every mistake with its line."""

import difflib
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from acceptance.manifest import credentials
from acceptance.manifest.document import NO_BREAK, Node, parse
from acceptance.manifest.errors import MAX_ERRORS, LineError, ManifestError, error_at
from acceptance.manifest.schema import FORMAT, Manifest
from acceptance.manifest.source import read_source
from acceptance.manifest.values import Mistake, Section, quoted

Path = tuple[str | int, ...]

# What other tools call these keys. Each counts only where its key is valid.
_ALSO_KNOWN_AS = {
    "abs_tol": "atol tol tolerance eps epsilon",
    "rel_tol": "rtol",
    "result": "criteria checks tests assertions outputs",
    "dependencies": "requirements packages deps pip",
    "execution": "job workload",
    "setup": "install build before_script",
    "source": "repo repository",
    "git": "url repo repository remote",
    "commit": "ref rev revision sha branch tag",
    "container": "docker",
    "activate": "venv conda virtualenv",
    "env": "environment variables",
    "workdir": "cwd dir directory working_directory working-directory",
    "run": "command cmd script entrypoint",
    "start": "run command cmd",
    "ready": "health healthcheck",
    "files": "path paths glob",
    "field": "key column metric",
    "max": "below at_most upper",
    "min": "above at_least lower",
    "to": "dest destination path",
}


def load_manifest(data: bytes | str) -> Manifest:
    """Raises ManifestError or TooLarge. Callers share the result, so they must not change its dicts."""
    return _load(read_source(data))


@lru_cache(maxsize=64)  # pages and every step of a run read the same few versions
def _load(source: str) -> Manifest:
    if pasted := list(credentials.in_source(source)):
        raise ManifestError(pasted)
    root = parse(source)
    if pasted := [*credentials.in_values(root), *credentials.in_env(root)]:
        raise ManifestError(pasted)
    given = root.plain()
    if not given:
        raise error_at(1, "The manifest is empty. It needs `format`, `application`, `workdir` and `execution`.")
    if not isinstance(given, dict):
        raise error_at(root.line, f"A manifest is a set of keys and values, starting with `format: {FORMAT}`.")
    _check_format(given.get("format"), root.line_at(("format",)))
    # A heading with nothing under it is an omitted section. Deeper down, an empty `max:` is a lost bound: an error.
    given = {key: value for key, value in given.items() if value != "" or key not in Manifest.model_fields}
    try:
        return Manifest.model_validate(given)
    except ValidationError as error:
        # Finding the nearest key is slow, and only the first mistakes are shown.
        errors = sorted(error.errors(include_url=False), key=lambda each: root.line_at(each["loc"]))
        first, rest = errors[: 5 * MAX_ERRORS], errors[5 * MAX_ERRORS :]
        raise ManifestError(_explain(first, root), unexplained=len(rest)) from None


def _check_format(stated: Any, line: int) -> None:
    """First and alone: the keys of a later format would only look like mistakes."""
    if isinstance(stated, str) and re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", stated) and float(stated) > FORMAT:
        message = f"This manifest is in format {stated}, and this Rackproof reads format {FORMAT}. Upgrade Rackproof."
        raise error_at(line, message)


def _explain(errors: list[ErrorDetails], root: Node) -> Iterator[LineError]:
    unknown = [error["loc"] for error in errors if error["type"] == "extra_forbidden"]
    nearest = {path: _nearest(path) for path in unknown}
    misspelt = {(*path[:-1], key) for path, key in nearest.items()}
    for error in errors:
        path = error["loc"]
        cause = error.get("ctx", {}).get("error")
        if isinstance(cause, Mistake):
            yield LineError(root.line_at((*path, *cause.where)), str(cause))
        elif error["type"] == "extra_forbidden":
            yield LineError(root.line_at(path), _unknown_key(path, nearest[path]))
        elif path[-1:] == ("[key]",):
            yield LineError(root.line_at(path[:-1]), f"This key of {_name(path[:-2])} {_complaint(error)}.")
        elif error["type"] != "missing" or path not in misspelt:
            yield LineError(root.line_at(path), f"{_name(path)} {_complaint(error)}.")


def _name(path: Path) -> str:
    keys = [step for step in path if isinstance(step, str)]
    if keys[:2] == ["access", "paths"] and keys[2:]:
        return f"The access to {quoted(keys[2])}"
    name = quoted(".".join(keys[-2:]))
    return f"An entry of {name}" if path and isinstance(path[-1], int) and len(keys) == 1 else name


def _complaint(error: ErrorDetails) -> str:
    context = error.get("ctx", {})
    match error["type"]:
        case "value_error":
            return str(context["error"])
        case "missing":
            return "is required"
        case "literal_error":
            expected = str(context["expected"]).replace("'", "`")
            typed = error["input"] if isinstance(error["input"], str) else ""
            if typed != typed.strip():
                return f"must be {expected}, with no spaces around it"
            return f"must be {expected}" + (f", not {quoted(typed)}" if typed else "")
        case "model_type":
            return f"must hold keys and values; its keys are {', '.join(_keys(error['loc']))}"
        case "dict_type":
            return "must hold keys and values, each written as `key: value`"
        case "tuple_type":
            return "must be a list, with a dash before each entry"
    return f"is not understood: {error['msg'].lower()}"


def _unknown_key(path: Path, nearest: str) -> str:
    key = str(path[-1])
    start = f"Unknown key {quoted(key)}" + (
        f" in {_name(path[:1] if len(path) == 3 else path[:-1])}" if path[1:] else ""
    )
    if nearest:
        return f"{start}. Did you mean `{nearest}`?"
    keys = _keys(path[:-1])
    if "\u00a0" in key:
        return NO_BREAK
    if path[1:] and key in Manifest.model_fields:
        return f"{start}. It belongs at the top level; check the indentation."
    if homes := [name for name in keys if key in _keys((*path[:-1], name))]:
        return f"{start}. It belongs under `{'` or `'.join(homes)}`; check the indentation."
    if homes := [f"{name}.{inner}" for name in keys if (inner := _nearest((*path[:-1], name, key)))]:
        return f"{start}. Did you mean `{'` or `'.join(homes[:3])}`?"
    closest = difflib.get_close_matches(key[:60].lower(), keys, n=1, cutoff=0)[0]
    return f"{start}. The nearest valid key is `{closest}`; the keys here are {', '.join(keys)}."


def _nearest(path: Path) -> str:
    key = str(path[-1])[:60].lower()
    keys = _keys(path[:-1])
    known = [name for name in keys if key in _ALSO_KNOWN_AS.get(name, "").split()]
    belongs_below = key not in keys and any(key in _keys((*path[:-1], name)) for name in keys)
    return next(iter(known or ([] if belongs_below else difflib.get_close_matches(key, keys, n=1, cutoff=0.65))), "")


def _keys(path: Path) -> list[str]:
    """The keys that are valid at `path`; none where it is not a section."""
    section: type[Section] | None = Manifest
    for step in path:
        if section and isinstance(step, str):
            annotation = section.model_fields[step].annotation
            parts = (annotation, *get_args(annotation))
            section = next((part for part in parts if isinstance(part, type) and issubclass(part, Section)), None)
    return list(section.model_fields) if section else []
