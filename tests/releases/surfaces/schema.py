"""Every operation of the OpenAPI schema, and every field that is sent or answered."""

import json

from tests.support.installation import Installation

PROSE = {"description", "summary", "title", "example", "examples", "tags"}


def observe(folder):
    schema = json.loads(Installation(folder).command("manage", "spectacular", "--format", "openapi-json"))
    operations = {
        f"{method.upper()} {path}": _operation(operation)
        for path, methods in schema["paths"].items()
        for method, operation in methods.items()
    }
    components = schema["components"]["schemas"]
    return operations | {name: _value(part, "", name.endswith("Request")) for name, part in components.items()}


def _operation(operation):
    yield f"id {operation['operationId']}"
    yield from (f"security {'+'.join(way) or 'none'}" for way in operation.get("security", []))
    for parameter in operation.get("parameters", []):
        where = f"{parameter['in']}:{parameter['name']}"
        yield from _value(parameter["schema"], where, sent=True)
        if parameter.get("required"):
            yield f"needs {where}"
    body = operation.get("requestBody", {})
    if body.get("required"):
        yield "needs a body"
    for where, message in {"body": body, **operation["responses"]}.items():
        if where != "body" and "content" not in message:
            yield where
        for media, content in message.get("content", {}).items():
            yield from _value(content["schema"], f"{where}:{media.removeprefix('application/')}", where == "body")


def _value(schema, where, sent):
    """What is sent may come to allow more, and what is answered may come to promise more."""
    kind = schema.get("$ref", "").rpartition("/")[2] or schema.get("type", "any")
    yield f"{where} {kind}"
    if bool(schema.get("nullable")) == sent:
        yield f"{where} {'or null' if sent else 'not null'}"
    for keyword, value in schema.items():
        if keyword == "properties":
            yield from (fact for name, part in value.items() for fact in _value(part, f"{where}.{name}", sent))
        elif keyword in ("items", "additionalProperties") and isinstance(value, dict):
            yield from _value(value, f"{where}[]", sent)
        elif keyword in ("allOf", "anyOf", "oneOf"):
            yield from (fact for part in value for fact in _value(part, f"{where}|", sent))
        elif keyword == "required":
            yield from (f"needs {where}.{name}" if sent else f"{where}.{name} always" for name in value)
        elif keyword == "enum":
            yield from (f"{where} = {choice}" for choice in value)
        elif keyword not in {*PROSE, "$ref", "type", "nullable", "readOnly"} and not keyword.startswith("x-"):
            yield f"{where} {keyword} {json.dumps(value, sort_keys=True)}"
