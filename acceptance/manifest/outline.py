"""The manifest's JSON Schema as a plain tree of keys, which the editor completes and explains."""

from collections.abc import Callable, Iterator
from typing import Any

from acceptance.manifest.schema import json_schema

Schema = dict[str, Any]


def outline(shown: Callable[[str], str] = str) -> dict[str, Any]:
    """A key has `help` and `required`, and may have `values`, `keys`, `list`, or `any` for keys that people choose."""
    schema = json_schema()

    def forms(stated: Schema) -> Iterator[Schema]:
        yield stated
        if "$ref" in stated:
            yield schema["$defs"][stated["$ref"].rpartition("/")[2]]
        for other in stated.get("anyOf", ()):
            yield from forms(other)

    def key(stated: Schema) -> dict[str, Any]:
        node: dict[str, Any] = {}
        for form in forms(stated):
            if "description" in form:
                node.setdefault("help", shown(form["description"]))
            for value in _values(form):
                node.setdefault("values", []).append(str(value).lower())
            usual = form.get("anyOf", [{}])[0]  # of keys that stand in for each other, as `source` for `workdir`
            required = [*form.get("required", ()), *usual.get("required", ())]
            for name, inner in form.get("properties", {}).items():
                node.setdefault("keys", {})[name] = key(inner) | {"required": name in required}
            if "$ref" in form.get("items", ()):
                node |= {"list": True, "keys": key(form["items"])["keys"]}
            if isinstance(form.get("additionalProperties"), dict):
                node["any"] = key(form["additionalProperties"])
        return node

    return key(schema)


def _values(form: Schema) -> list[Any]:
    if form.get("type") == "boolean":
        return [True, False]
    return [form["const"]] if "const" in form else [*form.get("enum", ()), *form.get("examples", ())]
