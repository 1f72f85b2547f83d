"""Recognise GPU tool output and package lists by content.

Every reader looks through the whole of a passage for its own lines, so outputs may follow each other with no prompt
between them.
"""

import re

from common.errors import BadInput
from inspections.observations import Reading
from inspections.readers import (
    amd_smi,
    amd_table,
    dcgm,
    documents,
    gpu_burn,
    kernel_log,
    nccl,
    network,
    nvbandwidth,
    nvidia_csv,
    nvidia_list,
    nvidia_nvlink,
    nvidia_query,
    nvidia_table,
    nvidia_topology,
    nvidia_xml,
    packages,
    rocm_smi,
    saved,
    tool_errors,
    values,
)
from inspections.readers.merging import merge
from inspections.readers.scrollback import GPU_TOOLS, MAX_BYTES, Passage, clean, passages

__all__ = ["FORMATS", "MAX_BYTES", "is_output", "merge", "read", "read_packages"]

BETWEEN_SERVERS = ("nccl-tests", "ib-write-bw")  # formats whose one output can be about several servers
FORMATS = {
    "nvidia-smi-csv": "nvidia-smi CSV",
    "nvidia-smi-xml": "nvidia-smi XML",
    "nvidia-smi-query": "nvidia-smi -q",
    "nvidia-smi-list": "nvidia-smi -L",
    "nvidia-smi-table": "nvidia-smi table",
    "nvidia-smi-nvlink": "nvidia-smi nvlink",
    "nvidia-smi-topo": "nvidia-smi topo",
    "nvidia-smi-error": "nvidia-smi failure",
    "nvml": "NVML",
    "gpu-burn": "gpu-burn log",
    "built-in-tests": "built-in tests",
    "amd-smi-json": "amd-smi JSON",
    "amd-smi-text": "amd-smi text",
    "amd-smi-table": "amd-smi table",
    "amd-smi-error": "amd-smi failure",
    "rocm-smi-json": "rocm-smi JSON",
    "rocm-smi-text": "rocm-smi text",
    "dcgm-diag-json": "dcgmi diag JSON",
    "dcgm-diag-table": "dcgmi diag table",
    "dcgm-nvlink": "dcgmi nvlink",
    "kernel-log": "kernel log",
    "nccl-tests": "nccl-tests log",
    "nvbandwidth": "nvbandwidth log",
    "network-ports": "network ports",
    "ibstat": "ibstat",
    "ib-write-bw": "ib_write_bw log",
    "pip-freeze": "pip package list",
    "conda-env": "conda package list",
    "scrollback": "several outputs",
}
UNDERSTOOD = (
    "Rackproof reads nvidia-smi (the table, -q, -q -x, -L, --query-gpu CSV, nvlink -s and -e, and its failure "
    "messages), gpu-burn logs, amd-smi, rocm-smi, dcgmi diag, kernel logs with Xid lines, nccl-tests and "
    "nvbandwidth logs, ibstat, ib_write_bw, the JSON of rackproof inspect, and pip and conda package lists."
)
_READERS = (
    documents.read,
    nvidia_xml.read,
    nvidia_query.read,
    nvidia_table.read,
    nvidia_csv.read,
    nvidia_topology.read,
    amd_smi.read_text,
    amd_table.read,
    rocm_smi.read_text,
    dcgm.read_table,
    dcgm.read_links,
    kernel_log.read,
    nccl.read,
    nvbandwidth.read,
    network.read_ibstat,
    network.read_bandwidth,
)
_PACKED = (b"PK\x03\x04", b"\x1f\x8b", b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\xd0\xcf\x11\xe0")


def read(data: bytes | str) -> list[Reading]:
    """One reading for each output in the text, in order. Raises BadInput if there is none, or TooLarge."""
    if isinstance(data, bytes) and len(data) <= MAX_BYTES and data.startswith(_PACKED):
        what = "This is an archive, workbook, PDF or picture. Send the text itself, or a sheet saved as CSV."
        raise BadInput("unrecognised_output", f"{what} {UNDERSTOOD}")
    text = clean(data)
    inspections, rest = saved.take_out(text)
    readings = [*(reading for one in inspections for reading in _read_saved(one)), *_read_text(rest)]
    if not readings:
        what = "This is not output that Rackproof knows." if text.strip() else "This is empty."
        what = "This inspection holds no output of a GPU's tools." if inspections else what
        raise BadInput("unrecognised_output", f"{what} {UNDERSTOOD}")
    values.limit(len(readings), values.MAX_PARTS, "outputs")
    return readings


def is_output(text: str) -> bool:
    return bool(_read_text(text))


def _read_text(text: str) -> list[Reading]:
    readings: list[Reading] = []
    unread: list[str] = []
    for passage in passages(text):
        found = _read_passage(passage)
        for reading in found:
            reading.command = passage.command[:2000] or None
        readings += found
        values.limit(len(readings), values.MAX_PARTS, "outputs")
        if not found and passage.text.strip() and re.search(GPU_TOOLS, passage.command):
            unread.append(passage.command[:120])
    if readings:
        readings[0].unread += unread[:20]
        readings[0].simulated = "Simulated GPUs" in text or None
    return readings


def _read_saved(gathered: saved.Gathered) -> list[Reading]:
    readings, limits = [], [(limit.check, limit.reason) for limit in gathered.limits]
    for output in gathered.outputs:
        found = _read_text(clean(output.text))
        for reading in found:
            reading.source, reading.moment, reading.pci_order = output.name, output.moment, output.pci_order
        readings += found
        values.limit(len(readings), values.MAX_PARTS, "outputs")
        if not found:
            limits.append(("Evidence", f"{output.name} was not understood, and proves nothing."))
    if readings:
        readings[0].limits = limits
        if not gathered.complete:
            values.mark_cut(readings[0], "A step of the inspection did not finish.")
    return readings


def _read_passage(passage: Passage) -> list[Reading]:
    found = [each for reader in _READERS for each in reader(passage)]
    asked_for_links = bool(re.search(r"nvidia-smi\b.* nvlink\b", passage.command[:300]))
    lists = []
    for listing in nvidia_list.listings(passage.text):
        if asked_for_links or nvidia_nvlink.heads_links(listing):
            found.append((listing.start, nvidia_nvlink.read(listing)))
        else:
            lists.append(listing)
    found += gpu_burn.read(passage, lists)
    found += [(listing.start, nvidia_list.read(listing)) for listing in lists]
    if not found:
        found = packages.read(passage)
    readings = [reading for _, reading in sorted(found, key=lambda each: each[0])]
    if failure := tool_errors.attach(passage.text, readings):
        readings.append(failure)
    if asked_for_links and not passage.text.strip():
        note = "It printed nothing, as some drivers do for GPUs without NVLink."
        readings.append(Reading(format="nvidia-smi-nvlink", vendor="nvidia", notes=[note]))
    return readings


def read_packages(text: bytes | str) -> dict[str, str | None]:
    """Names with a version (`2.3.1`), a specifier (`>=2,<3`) or None. Raises BadInput rather than lose a line."""
    wanted: dict[str, str | None] = {}
    for passage in passages(clean(text)):
        if passage.command and not packages.prints_packages(passage.command):
            continue
        for _, reading in documents.read(passage) or packages.read(passage, expected=True):
            if reading.unread or reading.cut:
                what = f"The line “{reading.unread[0]}” names no package." if reading.unread else "The list is cut."
                raise BadInput("unrecognised_packages", f"{what} Correct or remove it, and paste the list again.")
            wanted |= reading.packages or {}
    if not wanted:
        raise BadInput(
            "unrecognised_packages",
            "No package was found. Paste a requirements.txt, or what pip freeze, pip list, conda list or "
            "conda env export prints.",
        )
    return wanted
