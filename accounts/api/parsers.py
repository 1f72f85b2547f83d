"""Read a JSON body within limits."""

import json
import math
from collections.abc import Mapping
from typing import IO, Any

from rest_framework.parsers import BaseParser

from common.errors import BadInput, TooLarge

MAX_JSON_BYTES = 2 * 2**20  # holds a 256 KiB manifest even with every character escaped
MAX_DEPTH = 32


class ObjectParser(BaseParser):
    """One JSON object. A view that takes more than usual sets `max_json_bytes`."""

    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        limit = getattr((parser_context or {}).get("view"), "max_json_bytes", MAX_JSON_BYTES)
        body = stream.read(limit + 1)
        if len(body) > limit:
            raise TooLarge("too_large", f"The request is larger than the {limit / 2**20:g} MiB that this call takes.")
        too_deep = BadInput("too_deep", f"The JSON is nested more than {MAX_DEPTH} levels deep.")
        try:
            data = json.loads(body, parse_float=_finite, parse_constant=_finite)
        except RecursionError:
            raise too_deep from None
        except ValueError as error:
            raise BadInput("parse_error", f"The body is not valid JSON: {error}.") from None
        if not isinstance(data, dict):
            raise BadInput("not_an_object", 'The body must be a JSON object, such as {"name": "value"}.')
        level: list[Any] = [data]
        for _ in range(MAX_DEPTH):
            inside = (item for outer in level for item in (outer.values() if isinstance(outer, dict) else outer))
            if not (level := [item for item in inside if isinstance(item, dict | list)]):
                return data
        raise too_deep


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is not a finite number")
    return number
