"""The JSON of `rackproof inspect`. Only the tool output in it is read: its verdicts are never taken on trust."""

import json
import re
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from common.errors import BadInput
from inspections.observations import Moment
from inspections.readers import values

FORMAT = "rackproof-inspection/1"
_SIGN = re.compile(rf'"format"\s{{0,9}}:\s{{0,9}}"{FORMAT}"')


class _Shape(BaseModel):
    model_config = ConfigDict(strict=True)


class Output(_Shape):
    name: Annotated[str, Field(max_length=200)]
    text: str
    moment: Moment = ""
    pci_order: bool = False


class Limit(_Shape):
    check: Annotated[str, Field(max_length=200)]
    reason: Annotated[str, Field(max_length=1000)]


class Gathered(_Shape):
    outputs: Annotated[list[Output], Field(max_length=values.MAX_PARTS)]
    limits: Annotated[list[Limit], Field(max_length=500)]  # of the gathering itself
    complete: bool  # every step ran to its end

    @classmethod
    def empty(cls) -> "Gathered":
        return cls(outputs=[], limits=[], complete=True)


def take_out(text: str) -> tuple[list[Gathered], str]:
    """Each saved inspection in the text, and the text that is left."""
    found: list[Gathered] = []
    while sign := _SIGN.search(text):
        start = text.rfind("\n{", 0, sign.start()) + 1 or text.find("{")
        try:
            document, end = json.JSONDecoder().raw_decode(text, start)
            found.append(Gathered.model_validate(document["evidence"]))
        except (ValueError, KeyError, TypeError, RecursionError):
            end = 0
        if end < sign.end():
            raise BadInput("unrecognised_output", "This JSON of `rackproof inspect` is cut short or damaged.")
        values.limit(len(found), 100, "inspections")
        text = text[:start] + text[end:]
    return found, text
