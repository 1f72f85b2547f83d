"""`nvidia-smi -q`, whole, filtered with `-d`, or an excerpt. Headings decide, since pasting can lose indentation."""

import re
from dataclasses import dataclass, field

from inspections.observations import Reading, known
from inspections.readers import values
from inspections.readers.nvidia_fields import REPAIRS, RESETS, SCOPES, THROTTLES, check_whole, ecc_field, gpu_from
from inspections.readers.scrollback import Passage

_SIGN = re.compile(r"NVSMI LOG|Attached GPUs\s{1,80}:|Product Name\s{1,80}:|ECC Errors|Ecc Errors|Remapped Rows")
_GPU = re.compile(r"GPU ([0-9A-Fa-f]{4,8}:[0-9A-Fa-f]{2}:[0-9A-Fa-f]{2}\.\d)")
_ANYWHERE = {"product name": "name", "serial number": "serial", "gpu uuid": "uuid", "remapped rows": "remapped_rows"}
_ANYWHERE |= {name.replace("_", " "): name for name in REPAIRS}
_ANYWHERE |= {name.replace("_", " "): f"reset_status.{name}" for name in RESETS}
_POWER = {
    "power limit": "power.limit",
    "current power limit": "power.limit",
    "enforced power limit": "enforced.power.limit",
    "default power limit": "power.default_limit",
}
_REASONS = {name.replace("_", " "): f"clocks_event_reasons.{name}" for name in THROTTLES}
_SECTIONS = {
    "mig mode": {"current": "mig.mode.current"},
    "ecc mode": {"current": "ecc.mode.current"},
    "ecc errors": {},
    "fabric": {"state": "fabric.state", "status": "fabric.status"},
    "health": {"summary": "fabric.health.summary"},
    "fb memory usage": {"total": "memory.total"},
    "memory usage": {"total": "memory.total"},
    "link width": {"max": "pcie.link.width.max", "current": "pcie.link.width.current"},
    "temperature": {"gpu current temp": "temperature.gpu"},
    "power readings": _POWER,
    "gpu power readings": _POWER,
    "clocks event reasons": _REASONS,
    "clocks throttle reasons": _REASONS,
    "remapped rows": {
        "correctable error": "remapped_rows.correctable",
        "uncorrectable error": "remapped_rows.uncorrectable",
        "pending": "remapped_rows.pending",
        "remapping failure occurred": "remapped_rows.failure",
    },
    "retired pages": {
        "single bit ecc": "retired_pages.single_bit_ecc.count",
        "double bit ecc": "retired_pages.double_bit.count",
        "pending": "retired_pages.pending",
        "pending page blacklist": "retired_pages.pending",
    },
}
_AFTER_MIG = {"accounting mode", "serial number", "ecc mode"}


@dataclass
class _Log:
    start: int
    reading: Reading = field(default_factory=lambda: Reading(format="nvidia-smi-query", vendor="nvidia"))
    banner: bool = False
    of_units: bool = False  # `-q --unit`, which is about S-class chassis and lists no GPU
    blocks: list[dict[str, str]] = field(default_factory=list)
    section: str = ""
    scope: str = ""
    bits: str = ""
    mig_depth: int | None = None

    def begin_block(self, **fields: str) -> None:
        self.blocks.append(fields)
        values.limit(len(self.blocks), values.MAX_GPUS, "GPUs")
        self.section, self.scope, self.bits, self.mig_depth = "", "", "", None

    def store(self, name: str, value: str) -> None:
        if not self.blocks:
            self.blocks.append({})
        elif name in self.blocks[-1] and name.startswith(("name", "ecc.", "remapped_rows.", "retired_pages.")):
            # A heading is missing. One GPU's counts must not overwrite another's.
            if "pci.bus_id" in self.blocks[-1]:
                values.mark_cut(self.reading, "A heading is missing, so some values cannot be tied to a GPU.")
            self.blocks.append({})
            values.limit(len(self.blocks), values.MAX_GPUS, "GPUs")
        self.blocks[-1].setdefault(name, value)

    def heading(self, label: str) -> None:
        if label in SCOPES:
            self.section, self.scope, self.bits = "ecc errors", label, ""
        elif label in ("single bit", "double bit"):
            self.bits = label
        elif label != "gpu ceiling power limit":
            self.section, self.scope, self.bits = label, "", ""

    def entry(self, label: str, value: str) -> None:
        section = _SECTIONS.get(self.section, {})
        if label in ("driver version", "kmd version") and not self.blocks:
            self.reading.driver = values.driver(value)
        elif label == "attached gpus":
            self.reading.attached = known(values.count(value))
        elif label in ("attached units", "hic info") and not self.blocks:
            self.of_units = True
        elif label in _ANYWHERE:
            self.store(_ANYWHERE[label], value)
        elif name := (self.scope and ecc_field(self.scope, self.bits + label)) or section.get(label):
            self.store(name, value)
        elif label in ("remapping failure occurred", "dram uncorrectable", "double bit ecc"):
            values.mark_cut(self.reading, "A heading is missing, so some memory error counters cannot be placed.")


def read(passage: Passage) -> values.Found:
    if not _SIGN.search(passage.text):
        return []
    logs = [_Log(0)]
    lines = passage.text.split("\n")
    offset = 0
    for number, line in enumerate(lines):
        offset += len(line) + 1
        content = " ".join(line[:400].split())
        if not content:
            continue
        log = logs[-1]
        label, colon, value = content.partition(":")
        label, value = label.strip().lower(), value.strip()
        depth = len(line) - len(line.lstrip())
        if "NVSMI LOG" in content or (label == "timestamp" and log.blocks and depth == 0):
            logs.append(_Log(offset, banner=True))
            values.limit(len(logs), values.MAX_PARTS, "outputs")
        elif block := _GPU.fullmatch(content):
            log.begin_block(**{"pci.bus_id": block[1]})
        elif values.GAP.fullmatch(content):
            values.mark_cut(log.reading, "Parts of the output have been left out.")
        elif label == "mig device":
            log.mig_depth = depth
        elif log.mig_depth is not None and label not in _AFTER_MIG and (depth > log.mig_depth or not log.mig_depth):
            continue  # a slice's memory and ECC are not the GPU's
        elif number == len(lines) - 1 and not _whole(label, value):
            values.mark_cut(log.reading, "The last line may be cut short, so it is left out.")
        else:
            log.mig_depth = None
            if label in ("processes", "product brand") and log.blocks:
                log.blocks[-1][label] = ""
            if not colon:
                log.heading(label)
            else:
                log.entry(label, f"{value} {_wrapped(lines, number, label, value)}".strip())
    return [(log.start, reading) for log in logs if (reading := _finish(log))]


def _wrapped(lines: list[str], number: int, label: str, value: str) -> str:
    """The rest of a value that mail has moved to the next line."""
    following = lines[number + 1].strip() if number + 2 < len(lines) else ""
    if not following or ":" in following or len(following) > 80:
        return ""
    if label == "product name" and following.lower() not in _SECTIONS and not values.GAP.fullmatch(following):
        return following if lines[number + 2].lstrip().startswith("Product Brand") and len(value) < 60 else ""
    return "" if value else following


def _whole(label: str, value: str) -> bool:
    """Whether a last line with no line end can be trusted. No longer number begins with 0."""
    if label in ("product name", "serial number", "gpu uuid") or label.endswith("version"):
        return value == "N/A"
    return bool(re.fullmatch(r"0|N/A|None|Yes|No|(?i:Enabled|Disabled)|(?:Not )?Active|[\d.]+ (?:MiB|W|C)", value))


def _finish(log: _Log) -> Reading | None:
    reading = log.reading
    # "Product Name" alone is also dmidecode's and ipmitool's.
    if not ((log.banner and not log.of_units) or reading.attached or any(_is_nvidia(block) for block in log.blocks)):
        return None
    for position, block in enumerate(log.blocks):
        gpu = gpu_from(block, position, reading)
        reading.gpus.append(gpu)
        check_whole(gpu, reading)
        # Only an unfiltered query names the product, and that always goes on to the processes.
        if ("name" in block and "processes" not in block) or set(block) == {"pci.bus_id"}:
            values.mark_cut(reading, f"The output for GPU {position} is not complete.")
        elif "name" in block and gpu.ecc is None:
            values.mark_cut(reading, f"The memory error counters of GPU {position} are missing.")
    if not log.blocks:
        values.mark_cut(reading, "The output ends before the first GPU.")
    if reading.attached and reading.attached > len(reading.gpus):
        reading.notes.append(f"{reading.attached} GPUs are attached, and the output holds {len(reading.gpus)}.")
    return reading


def _is_nvidia(block: dict[str, str]) -> bool:
    return bool(set(block) - {"name", "serial"}) or block.get("name", "").startswith(("NVIDIA", "Tesla", "GeForce"))
