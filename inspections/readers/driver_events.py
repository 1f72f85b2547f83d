"""Faults that the drivers log in words: all of amdgpu's, and those of NVIDIA's that have no Xid."""

import re

from inspections.observations import DriverEvent, pci_address
from inspections.readers import values

_ADDRESS = re.compile(r"[0-9a-fA-F]{4,8}:[0-9a-fA-F]{2}:[0-9a-fA-F]{2}\.\d")
_COUNTED = r"[ }][1-9]\d{0,18} (?:new )?"
_DRIVERS = {"nvidia": re.compile(r"NVRM: |\bnvidia(?:: probe| [0-9a-f]{4}:)"), "amd": re.compile(r"\bamdgpu\b")}
_WORDS = {
    "nvidia": {
        "start-failed": r"RmInitAdapter failed|rm_init_adapter(?:\(\d+\))? failed|probe (?:of|with) .{1,20} failed",
        "power-cable": r"does not have the necessary power cables",
    },
    "amd": {
        "uncorrectable": rf"{_COUNTED}uncorrectable hardware errors"
        r"|uncorrectable hardware error ?\(|poison consumption",
        "bad-pages": r"Saved bad pages.{1,12} reaches threshold|RAS records:\d+ exceed",
        "off-bus": r"device lost from bus",
        "start-failed": r"Fatal error during GPU init|[hs]w_init of IP block .{1,40} failed"
        r"|probe (?:of|with) .{1,20} failed",
        "deferred": rf"{_COUNTED}deferred hardware errors",
        "reset": r"GPU reset begin|(?:GPU|ASIC|Mode ?[12]) reset(?:\(\d+\))? failed|GPU Recovery Failed"
        r"|ring \S{1,30} timeout|qcm fence wait loop timeout",
        "throttled": r"GPU is throttled",
        "corrected": rf"{_COUNTED}correctable hardware errors",
        "page-fault": r"page fault",
    },
}
_KINDS = {vendor: {kind: re.compile(words) for kind, words in kinds.items()} for vendor, kinds in _WORDS.items()}
# A line that mail has wrapped goes on with a word or a count, and the next message with a time stamp or the driver.
_WRAP = re.compile(r"\n(?!amdgpu|nvidia|[^\n]{0,40}:(?! \d))(?=[a-z]|\d{1,18} [a-z])")


def read(text: str, vendor: str) -> list[DriverEvent] | None:
    driver = _DRIVERS[vendor]
    if not driver.search(text):
        return None
    found: dict[tuple[str, str | None], None] = {}
    text = _WRAP.sub(" ", text)
    for kind, words in _KINDS[vendor].items():
        for hit in words.finditer(text):
            line = text[max(hit.start() - 300, 0) : hit.end()].rpartition("\n")[2]
            if driver.search(line):
                addresses = _ADDRESS.findall(line)
                found[kind, pci_address(addresses[-1]) if addresses else None] = None
                values.limit(len(found), values.MAX_GPUS, "different kernel messages")
    placed = {kind for kind, pci in found if pci}
    return [DriverEvent(kind=kind, pci=pci) for kind, pci in found if pci or kind not in placed] or None
