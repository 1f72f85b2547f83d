"""JSON documents among other text, whole or cut short, and the readers that understand them."""

import json
import re
from collections.abc import Callable
from typing import Any

from inspections.observations import Reading
from inspections.readers import amd_smi, dcgm, gpu_tests, network, nvml, packages, rocm_smi, values
from inspections.readers.scrollback import Passage

# Each is given every parsed document, and returns None for one that is not its own.
JSON_READERS: tuple[Callable[[Any], Reading | None], ...] = (
    nvml.read,
    gpu_tests.read,
    network.read_json,
    dcgm.read,
    rocm_smi.read,
    amd_smi.read,
    packages.read_json,
)

MAX_DEPTH = 32
MAX_BROKEN = 100

_START = re.compile(r'^[ \t]{0,80}((?:\[\s{0,200}){0,2}\{\s{0,200}")', re.MULTILINE)
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{},]|"')
_DECODER = json.JSONDecoder(strict=False)  # mail wraps lines inside strings


def read(passage: Passage) -> values.Found:
    text = passage.text
    found: values.Found = []
    position = broken = 0
    while start := _START.search(text, position):
        begin, whole = start.start(1), True
        try:
            document, position = _DECODER.raw_decode(text, begin)
        except (ValueError, RecursionError) as error:
            position = max(getattr(error, "pos", len(text)), start.end())
            document, whole, broken = _salvage(text[begin:position]), False, broken + 1
            values.limit(broken, MAX_BROKEN, "damaged pieces of JSON")
        if reading := next(filter(None, (reader(document) for reader in JSON_READERS)), None):
            if not whole:
                values.mark_cut(reading, "The JSON is cut short or damaged.")
            found.append((begin, reading))
            values.limit(len(found), values.MAX_PARTS, "outputs")
    return found


def _salvage(text: str) -> Any:
    """The document up to the last value known to be whole, with its brackets closed."""
    closers, end, ending = "", 0, ""
    previous = ""
    for token in _TOKEN.finditer(text):
        mark = token[0]
        if mark == '"' or len(closers) > MAX_DEPTH:
            break
        if mark in ("[", "{"):
            closers = ("]" if mark == "[" else "}") + closers
            end, ending = token.end(), closers
        elif mark in ("]", "}"):
            closers = closers[1:]
            end, ending = token.end(), closers
        elif mark == ",":
            end, ending = token.start(), closers
        elif previous.startswith('"'):  # the string after a key
            end, ending = token.end(), closers
        previous = mark
    try:
        return _DECODER.decode(text[:end] + ending)
    except (ValueError, RecursionError):
        return None
