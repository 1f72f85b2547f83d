"""`amd-smi static`, `list`, `metric`, `xgmi` and `bad-pages`, as JSON of ROCm 6 and 7 or as indented text."""

import re
from typing import Any

from inspections.observations import NA, Counts, Ecc, Gpu, Link, Links, Reading, Remaps, known, pci_address
from inspections.readers import values
from inspections.readers.merging import combine
from inspections.readers.scrollback import Passage

_WRAPPERS = ("gpu_data", "xgmi_metric", "link_status", "link_port_status")
_SECTIONS = {
    *("asic", "bus", "vram", "board", "limit", "driver", "kfd_id", "partition"),
    *("ecc", "mem_usage", "pcie", "power", "temperature", "usage"),
    *("link_metrics", "link_status", "retired"),
}
_TEXT_GPU = re.compile(r"^ {0,8}GPU: (\d{1,4}) *$", re.MULTILINE)
_TEXT_LINE = re.compile(r"( *)([A-Z][A-Z0-9_]*):(.*)")
_TEXT_ERRORS = re.compile(r"\b(?:TOTAL_)?UNCORRECTABLE(?:_COUNT)?: ([1-9]\d{0,18})")
_ONCE_A_GPU = {"asic", "bus", "vram", "ecc", "total_correctable_count", "total_uncorrectable_count", "market_name"}


def read(document: Any) -> Reading | None:
    every = _entries(document, 0)
    entries = [entry for entry in every if isinstance(values.count(entry.get("gpu")), int)]
    if not any(_SECTIONS & set(entry) or {"bdf", "uuid"} <= set(entry) for entry in entries):
        if document == {"gpu_data": []}:
            return Reading(format="amd-smi-json", vendor="amd", error="no-devices")
        return None
    reading = Reading(format="amd-smi-json", vendor="amd")
    if len(entries) < len(every):
        values.mark_cut(reading, "An entry has no GPU number, and is left out.")
    gpus: dict[int, Gpu] = {}
    speeds: dict[int, float] = {}
    for entry in entries:
        gpu = _gpu(entry)
        gpus[gpu.index] = combine(gpus[gpu.index], gpu) if gpu.index in gpus else gpu
        values.limit(len(gpus), values.MAX_GPUS, "GPUs")
        reading.driver = reading.driver or values.text(_at(entry, "driver.version", "driver.driver_version"))
        if gigabits := values.number(_at(entry, "link_metrics.max_bandwidth"), "gb/s"):
            speeds[gpu.index] = gigabits / 8
    for index, speed in speeds.items():
        links = known(gpus[index].links)
        for link in links.each if links else ():
            link.speed_gbs = speed if link.active else None
    reading.gpus = list(gpus.values())
    if max(gpus) >= len(gpus):  # it numbers GPUs from 0 with no holes, so the others were not asked for or not pasted
        reading.attached = max(gpus) + 1
    return reading


def read_text(passage: Passage) -> values.Found:
    """Without --json the same keys come in capitals, nested by indentation."""
    starts = list(_TEXT_GPU.finditer(passage.text)) if "GPU: " in passage.text else []
    values.limit(len(starts), values.MAX_GPUS, "GPUs")
    text = passage.text[: passage.text.rfind("\n") + 1]
    if not starts:
        return []
    ends = [*(each.start() for each in starts[1:]), len(text)]
    blocks = [_text_entry(start[1], text[start.end() : end]) for start, end in zip(starts, ends, strict=True)]
    reading = read([entry for entry, _ in blocks])
    if not reading:
        return []
    reading.format = "amd-smi-text"
    if passage.text[len(text) :].strip():
        values.mark_cut(reading, "The last line may be cut short, so it is left out.")
    head, rests = text[: starts[0].start()], "".join(rest for _, rest in blocks)
    if rests or values.GAP.search(head):
        values.mark_cut(reading, "Parts of the output have been left out.")
    found = [(starts[0].start(), reading)]
    if errors := _TEXT_ERRORS.findall(head + rests):
        unknown = Gpu(index=0, index_printed=False, ecc=Ecc(volatile=Counts(uncorrected=max(map(int, errors)))))
        found.append((starts[0].start(), Reading(format="amd-smi-text", vendor="amd", gpus=[unknown])))
        values.mark_cut(found[-1][1], "A heading is missing, so some errors cannot be tied to a GPU.")
    return found


def _text_entry(number: str, text: str) -> tuple[dict[str, Any], str]:
    """One GPU's values, and the text from a gap or a repeated key on, which may be another GPU's."""
    entry: dict[str, Any] = {"gpu": number}
    stack = [(-1, entry)]
    lines = text.split("\n")
    for position, raw in enumerate(lines):
        line = _TEXT_LINE.match(raw)
        while line and stack[-1][0] >= len(line[1]):
            stack.pop()
        key = line[2].lower() if line else ""
        if values.GAP.match(raw) or (key in _ONCE_A_GPU and key in stack[-1][1]):
            return entry, "\n".join(lines[position:])
        if line:
            child = stack[-1][1][key] = line[3].strip() or {}
            if isinstance(child, dict):
                stack.append((len(line[1]), child))
    return entry, ""


def _entries(document: Any, depth: int) -> list[dict[str, Any]]:
    if depth > 4:
        return []
    if isinstance(document, list):
        return [entry for item in document for entry in _entries(item, depth + 1)]
    if not isinstance(document, dict):
        return []
    if "gpu" in document:
        return [document]
    # Port states come before the per-peer table of the same ports, and are the ones that are counted.
    names = [name for name in _WRAPPERS if name != "link_status" or "link_port_status" not in document]
    return [entry for name in names for entry in _entries(document.get(name), depth + 1)]


def _at(entry: Any, *paths: str) -> Any:
    """The first of these paths that holds a value, else N/A if one says so. Key names vary by release."""
    fallback = None
    for path in paths:
        value = entry
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else value if value == "N/A" else None
        if values.text(value) is NA:
            fallback = value
        elif value is not None:
            return value
    return fallback


def _gpu(entry: dict[str, Any]) -> Gpu:
    gpu = Gpu(
        index=known(values.count(entry["gpu"])) or 0,
        model=values.text(_at(entry, "asic.market_name", "board.product_name")),
        memory_mib=values.mebibytes(_at(entry, "vram.size", "vram.vram_size_mb", "mem_usage.total_vram")),
        uuid=values.text(entry.get("uuid")),
        serial=values.text(_at(entry, "board.product_serial", "board.serial_number")),
        pci=pci_address(str(_at(entry, "bdf", "bus.bdf"))),
        deferred_errors=values.count(_at(entry, "ecc.total_deferred_count")),
        temperature_c=values.count(_at(entry, "temperature.hotspot", "temperature.edge"), "c", "°c"),
        power_limit_w=values.number(_at(entry, "limit.socket_power", "limit.ppt0.socket_power_limit"), "w"),
        default_power_limit_w=values.number(_at(entry, "limit.max_power", "limit.ppt0.max_power_limit"), "w"),
        pcie_width=values.count(_at(entry, "pcie.width", "pcie.current_width")),
        max_pcie_width=values.count(_at(entry, "bus.max_pcie_width")),
    )
    counts = Counts(
        corrected=values.count(_at(entry, "ecc.total_correctable_count", "ecc.correctable_count", "ecc.correctable")),
        uncorrected=values.count(
            _at(entry, "ecc.total_uncorrectable_count", "ecc.uncorrectable_count", "ecc.uncorrectable")
        ),
    )
    if isinstance(counts.corrected, int) or isinstance(counts.uncorrected, int):
        gpu.ecc = Ecc(volatile=counts)
    elif counts != Counts():
        gpu.ecc = NA
    if isinstance(throttled := values.text(_at(entry, "power.throttle_status")), str):
        gpu.throttling = ["throttled"] if throttled == "THROTTLED" else []
    if isinstance(
        mode := values.text(_at(entry, "partition.accelerator_partition", "partition.compute_partition")), str
    ):
        gpu.mig = mode != "SPX"
    if known(values.count(_at(entry, "partition_id", "partition.partition_id"))):  # ROCm 7 tells the mode only if asked
        gpu.mig = True
    if "retired" in entry and "pending" in entry:
        retired, pending, stuck = (_pages(entry.get(key)) for key in ("retired", "pending", "un_res"))
        gpu.retired_pages = Remaps(
            uncorrected=retired,
            pending=None if pending is None else pending > 0,
            failed=None if stuck is None else stuck > 0,
        )
    if isinstance(states := entry.get("link_status"), list):
        # X is a port that is switched off, and SELF the GPU's own place in the table.
        # Several links to one peer share a cell, as in U/D.
        states = [state for cell in states[:256] for state in (["N/A"] if cell == "N/A" else str(cell).split("/", 15))]
        each = [Link(number=n, active=state == "U") for n, state in enumerate(states) if state in ("U", "D")]
        gpu.links = Links(each=each) if each or "X" in states else None
    return gpu


def _pages(pages: Any) -> int | None:
    if isinstance(pages, list):
        return len(pages)
    if isinstance(pages, dict):  # a single page may come without its list
        return 1 if pages else None
    return 0 if isinstance(pages, str) and pages.startswith("No bad pages") else None
