"""Tell which observations are of the same GPU, and join them so that the worse news stays."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any

from inspections.observations import NA, Burn, Gpu, Links, NotAvailable, Reading

_MASKED = re.compile(r"xxx|\*|\.\.|…|[<\[?\ufffd]|redacted|^(?:gpu-|0x)?[0-]*$")
_HIGHEST = {"corrected", "uncorrected", "pending", "failed", "deferred_errors", "sram_threshold_exceeded", "mig"}
_HIGHEST |= {"repair_pending", "unrepairable_memory"}
_LOWEST = {"power_limit_w", "pcie_width", "ecc_enabled"}
_BURNS = ("pass", "incomplete", "fail")


def usable_uuid(uuid: str | NotAvailable | None) -> str | None:
    """In lower case, for comparing. None when it is absent or has been masked."""
    return uuid.lower() if isinstance(uuid, str) and not _MASKED.search(uuid.lower()) else None


@dataclass(frozen=True)
class Sighting:
    """One GPU as one reading shows it."""

    source: int  # the reading's position
    gpu: Gpu
    uuid: str | None  # usable, and unique in its reading
    pci: str | None
    index: int | None  # None when it is only a position in a list that may be partial
    by_number: bool = False  # nothing but the index ties it to the GPU


@dataclass
class Device:
    """One GPU, as all its sightings."""

    sightings: list[Sighting] = field(default_factory=list)
    uuids: set[str] = field(default_factory=set)  # amd-smi and rocm-smi each have their own
    pci: str | None = None
    index: int | None = None

    def add(self, sighting: Sighting) -> None:
        self.sightings.append(sighting)
        self.uuids |= {sighting.uuid} if sighting.uuid else set()
        self.pci = self.pci or sighting.pci
        self.index = sighting.index if self.index is None else self.index

    def rules_out(self, sighting: Sighting) -> bool:
        if self.sightings[-1].source == sighting.source:
            return True
        if sighting.uuid in self.uuids:
            return False
        rival = sighting.uuid and any(uuid.startswith("0x") == sighting.uuid.startswith("0x") for uuid in self.uuids)
        return bool(rival or (self.pci and sighting.pci and self.pci != sighting.pci))


def sort_by_gpu(readings: Sequence[Reading], count: int = 0) -> tuple[list[Device], list[Sighting]]:
    """The GPUs, and the sightings that cannot be tied to one. `count` is how many GPUs there should be."""
    count = max([count, *(max(len(reading.gpus), reading.attached or 0) for reading in readings)])
    groups = [_sightings(source, reading, count) for source, reading in enumerate(readings) if reading.gpus]
    groups.sort(key=lambda group: (-sum(2 * bool(s.uuid) + bool(s.pci) for s in group) / len(group), -len(group)))
    devices: list[Device] = []
    strays: list[Sighting] = []
    lookup: dict[object, list[Device]] = {}
    for group in groups:
        earlier = list(devices)
        for sighting in group:
            keys = [key for key in (sighting.uuid, sighting.pci, sighting.index) if key is not None]
            matches = (
                (key, device) for key in keys for device in lookup.get(key, ()) if not device.rules_out(sighting)
            )
            key, device = next(matches, (None, None))
            if device is None:
                if not all(_differs(other, sighting) for other in earlier):
                    strays.append(sighting)
                    continue
                device = Device()
                devices.append(device)
            device.add(replace(sighting, by_number=isinstance(key, int)))
            for key in keys:
                if not any(device is other for other in lookup.setdefault(key, [])):
                    lookup[key].append(device)
    devices.sort(key=lambda device: (device.index is None, device.index or 0, device.pci or ""))
    return devices, strays


def _differs(device: Device, sighting: Sighting) -> bool:
    return device.rules_out(sighting) or (None not in (device.index, sighting.index) and device.index != sighting.index)


def _sightings(source: int, reading: Reading, count: int) -> list[Sighting]:
    seen = Counter(name for gpu in reading.gpus for name in (usable_uuid(gpu.uuid), gpu.pci))
    whole = len(reading.gpus) == count
    return [
        Sighting(
            source,
            gpu,
            uuid=uuid if seen[uuid := usable_uuid(gpu.uuid)] == 1 else None,
            pci=gpu.pci if seen[gpu.pci] == 1 else None,
            index=gpu.index if gpu.index_printed or whole else None,
        )
        for gpu in reading.gpus
    ]


def combine(first: Gpu, second: Gpu) -> Gpu:
    """Two looks at one GPU: the higher counts, the fewer links, the worse burn, and otherwise the first value."""
    gpu: Gpu = _worse("", first, second)
    return replace(gpu, index=second.index, index_printed=True) if second.index_printed > first.index_printed else gpu


def _worse(name: str, first: Any, second: Any) -> Any:
    if first is None or (first is NA and second is not None):
        return second
    if second is None or second is NA:
        return first
    if isinstance(first, Links):
        return min(first, second, key=lambda links: (links.active, sum(link.speed_gbs or 0 for link in links.each)))
    if isinstance(first, Burn):
        return _worse_burn(first, second)
    if name == "built_in":
        both = [*first.items(), *second.items()]
        return dict(sorted(both, key=lambda each: (bool(each[1].wrong), each[1].state != "done")))
    if is_dataclass(first) and not isinstance(first, type):
        names = [spec.name for spec in fields(first)]
        return replace(first, **{each: _worse(each, getattr(first, each), getattr(second, each)) for each in names})
    if name == "link_errors":
        return {link: _worse("counters", first.get(link), second.get(link)) for link in first | second}
    if name == "counters":
        return {counter: max(first.get(counter, 0), second.get(counter, 0)) for counter in first | second}
    if name == "throttling":
        return list(dict.fromkeys(first + second))
    if name == "model":
        return second if "..." in first else first
    return max(first, second) if name in _HIGHEST else min(first, second) if name in _LOWEST else first


def _worse_burn(first: Burn, second: Burn) -> Burn:
    """The worse verdict, with the lower speed and the higher temperature of the two."""
    burns = (first, second)
    slower = min(burns, key=lambda burn: burn.gflops or float("inf"))
    return replace(
        max(burns, key=lambda burn: (_BURNS.index(burn.verdict), burn.faulty, burn is slower)),
        max_temperature_c=max(filter(None, (burn.max_temperature_c for burn in burns)), default=None),
        **{name: getattr(slower, name) for name in ("gflops", "tensor_cores", "doubles")},
    )


def joined(device: Device) -> Gpu:
    gpu = device.sightings[0].gpu
    for sighting in device.sightings[1:]:
        gpu = combine(gpu, sighting.gpu)
    return gpu


def merge(readings: Sequence[Reading]) -> Reading:
    """Several readings as one, for showing. Verdicts are reached from the parts."""
    if len(readings) == 1:
        return readings[0]
    formats = {reading.format for reading in readings}
    merged = Reading(format=formats.pop() if len(formats) == 1 else "scrollback")
    for vendor in dict.fromkeys(reading.vendor for reading in readings):
        devices, strays = sort_by_gpu([reading for reading in readings if reading.vendor == vendor])
        merged.gpus += [joined(device) for device in devices]
        if strays:
            merged.notes.append("Some results cannot be tied to a GPU, and are shown only with their own part.")
    for reading in readings:
        merged.cut |= reading.cut
        for name in ("vendor", "driver", "error", "attached", "failure", "could_not_run", "bus_bandwidth_gbs", "ranks"):
            setattr(merged, name, _worse(name, getattr(merged, name), getattr(reading, name)))
        merged.rdma_gbits = min(filter(None, (merged.rdma_gbits, reading.rdma_gbits)), default=None)
        merged.simulated = merged.simulated or reading.simulated
        merged.wrong = _worse("uncorrected", merged.wrong, reading.wrong)
        for name in ("notes", "unread", "lost", "xids", "switch_xids", "driver_events", "tests", "ports"):
            if getattr(reading, name) is not None:
                setattr(merged, name, (getattr(merged, name) or []) + getattr(reading, name))
        if reading.packages is not None:
            merged.packages = (merged.packages or {}) | reading.packages
    merged.notes, merged.lost = list(dict.fromkeys(merged.notes)), sorted(set(merged.lost))
    return merged
