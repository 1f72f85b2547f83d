"""`nvidia-smi nvlink -s` (state and speed) and `-e` (error counters, which say nothing about state)."""

import re

from inspections.observations import NA, Gpu, Link, Links, Reading
from inspections.readers import values
from inspections.readers.nvidia_list import Listing

_ENTRY = re.compile(r"\bLink (\d{1,3}): ?")
_SPEED = re.compile(r"(\d{1,5}(?:[.,]\d{1,6})?) ?GB/s")
_COUNTER = re.compile(r"([A-Za-z][\w ()/-]{0,60}): ?([\d.e+-]{1,24})")
_ALL_DOWN = re.compile(r"all links are inactive", re.IGNORECASE)
_NO_LINKS = re.compile(r"does not have or support nvlink|nvlink is not supported", re.IGNORECASE)
_MIG = re.compile(r"not supported for devices in mig mode", re.IGNORECASE)
_OPENS = re.compile(r"\s*(?:Link\s+\d+:|NVML:|Nvlink\s|Device\s+does\s)", re.IGNORECASE)


def heads_links(listing: Listing) -> bool:
    return any(_OPENS.match(body) for body in listing.bodies)


def read(listing: Listing) -> Reading:
    reading = Reading(format="nvidia-smi-nvlink", vendor="nvidia", gpus=listing.gpus)
    for gpu, body in zip(listing.gpus, listing.bodies, strict=True):
        _read_gpu(gpu, body, reading)
    last = listing.gpus[-1]
    lengths = [len(gpu.links.each) for gpu in listing.gpus[:-1] if gpu.links and gpu.model == last.model]
    shown = len(last.links.each) if last.links else 0
    if lengths and (last.links is None or 0 < shown < min(lengths)):
        values.mark_cut(reading, f"GPU {last.index} has fewer lines than the others.")
    return reading


def _read_gpu(gpu: Gpu, body: str, reading: Reading) -> None:
    flat = " ".join(body.split())
    if _MIG.search(flat[:200]):
        gpu.links, gpu.mig = NA, True
    elif _NO_LINKS.search(flat[:200]):
        gpu.links = NA
    elif _ALL_DOWN.search(flat[:200]):
        gpu.links = Links()
    links: dict[int, Link] = {}
    _, *parts = _ENTRY.split(flat)
    for position in range(0, len(parts), 2):
        number, entry = int(parts[position]), parts[position + 1]
        if speed := _SPEED.match(entry):
            rate = float(speed[1].replace(",", "."))
            link = Link(number=number, active=rate > 0, speed_gbs=rate)
        elif entry.lower().startswith("<inactive>"):
            link = Link(number=number, active=False)
        elif counter := _COUNTER.match(entry):
            open_ended = position + 2 == len(parts) and counter[0] == entry and not body[-1].isspace()
            if open_ended and counter[2] != "0":
                values.mark_cut(reading, "The last line may be cut short, so it is left out.")
            elif counter[2].isdigit() and _counts_faults(counter[1]):
                gpu.link_errors = gpu.link_errors or {}
                gpu.link_errors.setdefault(number, {})[counter[1]] = int(counter[2])
            continue
        else:
            if ": " not in entry:
                values.mark_cut(reading, f"The line for link {number} of GPU {gpu.index} cannot be read.")
            continue
        if number in links:  # the next GPU's heading is lost; its links must not repair this GPU's
            values.mark_cut(reading, f"Link {number} of GPU {gpu.index} is listed twice.")
            link = min(link, links[number], key=lambda each: each.speed_gbs or 0)
        links[number] = link
    if links:
        gpu.links = Links(each=list(links.values()))
    if "[...]" in flat or values.GAP.search(body):
        values.mark_cut(reading, "Parts of the output have been left out.")


def _counts_faults(name: str) -> bool:
    """Blackwell also lists traffic, and forward error correction, which is at work on every sound link."""
    name = name.lower()
    return any(word in name for word in ("error", "failed", "discard")) and not name.startswith(("fec", "raw"))
