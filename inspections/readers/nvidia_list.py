"""`nvidia-smi -L`. The same lines head the output of `nvidia-smi nvlink` and of gpu-burn."""

import re
from dataclasses import dataclass

from inspections.observations import Gpu, Reading
from inspections.readers import values

_LINE = re.compile(
    r"GPU\s{1,9}(\d{1,4}):\s{1,9}((?:(?!GPU\s+\d+:|UUID)[^|]){1,100}?)\s{0,9}\(UUID:([^()]{1,90})\)",
)
_CUT_LINE = re.compile(r"\s*G(?:PU?(?: \d*(?::.*)?)?)?")
_MIG = re.compile(r"\s*MIG \d")
_MAX_BODY = 100_000  # well above 36 links with 40 counters each


@dataclass
class Listing:
    """A run of `GPU n:` lines with rising numbers, and the text after each."""

    start: int
    end: int
    gpus: list[Gpu]
    bodies: list[str]


def listings(text: str) -> list[Listing]:
    if "(UUID:" not in text:
        return []
    found: list[Listing] = []
    for line in _LINE.finditer(text):
        gpu = Gpu(index=int(line[1]), model=values.text(line[2]), uuid=values.text("".join(line[3].split())))
        if found:
            found[-1].bodies[-1] = text[found[-1].end : min(line.start(), found[-1].end + _MAX_BODY)]
        if not found or gpu.index <= found[-1].gpus[-1].index or "proc'd" in found[-1].bodies[-1]:
            found.append(Listing(line.start(), line.end(), [], []))
            values.limit(len(found), values.MAX_PARTS, "outputs")
        found[-1].gpus.append(gpu)
        found[-1].bodies.append("")
        found[-1].end = line.end()
        values.limit(len(found[-1].gpus), values.MAX_GPUS, "GPUs")
    if found:
        found[-1].bodies[-1] = text[found[-1].end : found[-1].end + _MAX_BODY]
    for listing in found:
        for gpu, body in zip(listing.gpus, listing.bodies, strict=True):
            gpu.mig = True if _MIG.match(body) else None
    return found


def read(listing: Listing) -> Reading:
    reading = Reading(format="nvidia-smi-list", vendor="nvidia", gpus=listing.gpus)
    if _CUT_LINE.fullmatch(listing.bodies[-1]):
        values.mark_cut(reading, "The last line is cut short.")
    return reading
