"""BTCPay Server's own OpenAPI files (version 2.4.1, commit 03345c2, unchanged), as checks."""

import json
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "vendor" / "btcpayserver"


@cache
def document():
    """The files are parts of one document, which the server merges when it is asked for it."""
    whole = {}
    for path in sorted(FOLDER.glob("swagger.*.json")):
        _merge(whole, json.loads(path.read_text("utf-8-sig")))
    return whole


def _merge(whole, part):
    for key, value in part.items():
        if isinstance(value, dict):
            _merge(whole.setdefault(key, {}), value)
        else:
            whole[key] = value


def resolved(node):
    while "$ref" in node:
        words, node = node["$ref"].split("/")[1:], document()
        for word in words:
            node = node[word]
    return node


def as_json_schema(node):
    """`allOf` there extends a type, whose parts each forbid the other's properties, so the parts are joined first."""
    node = dict(resolved(node))
    for part in map(as_json_schema, node.pop("allOf", [])):
        node = part | node | {"joined": part.get("properties", {}) | node.get("joined", {})}
        node["properties"] = {
            name: one for name, one in node.get("properties", {}).items() if name not in node["joined"]
        }
    properties = {name: as_json_schema(one) for name, one in node.pop("properties", {}).items()}
    if properties := node.pop("joined", {}) | properties:
        node["properties"] = properties
    if "items" in node:
        node["items"] = as_json_schema(node["items"])
    if "anyOf" in node:
        node["anyOf"] = list(map(as_json_schema, node["anyOf"]))
    if node.pop("nullable", False) and isinstance(node.get("type"), str):
        node["type"] = [node["type"], "null"]
    return node


def mistakes(message, value):
    """Of a request body or a response."""
    from jsonschema import Draft4Validator

    schema = as_json_schema(resolved(message)["content"]["application/json"]["schema"])
    return [f"{error.json_path}: {error.message}" for error in Draft4Validator(schema).iter_errors(value)]
