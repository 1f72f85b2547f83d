"""The evidence, sorted by GPU."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import attrgetter

from inspections.observations import Gpu, Reading
from inspections.readers.amd_partitions import whole_gpus
from inspections.readers.merging import Device, joined, sort_by_gpu, usable_uuid
from inspections.verdicts.results import Earlier, Evidence
from orders.terms import Terms

VENDORS = {"nvidia": "NVIDIA", "amd": "AMD"}


@dataclass(frozen=True)
class Source:
    evidence: Evidence
    reading: Reading


@dataclass(frozen=True)
class Look:
    """One GPU in one reading."""

    gpu: Gpu
    reading: Reading
    evidence: Evidence
    by_number: bool = False


@dataclass(frozen=True)
class SeenGpu:
    index: int
    uuid: str | None  # as printed; None when absent, masked or shared
    uuids: frozenset[str]  # for comparing
    pci: str | None
    seen: Gpu  # all looks joined, the worse value kept
    looks: tuple[Look, ...]


@dataclass(frozen=True)
class Unit:
    terms: Terms
    registered: dict[str, str]  # UUIDs for comparing, to their spelling
    expected: int
    sources: list[Source]
    foreign: list[Source]  # from the other vendor's tools, which prove nothing here
    gpus: list[SeenGpu]
    strays: list[Look]  # cannot be tied to a GPU
    reported_errors: Mapping[str, int]
    earlier: Sequence[Earlier]  # oldest first
    sampled: bool = False

    @property
    def link_name(self) -> str:
        return "XGMI" if self.terms.vendor == "amd" else "NVLink"

    @cached_property
    def fastest_link_gbs(self) -> float:
        states = [look.gpu.links for gpu in self.gpus for look in gpu.looks if look.gpu.links]
        return max((link.speed_gbs or 0 for links in states for link in links.each), default=0)

    def gpu_at(self, *, uuid: str | None = None, pci: str | None = None) -> SeenGpu | None:
        """By UUID where both have one, since another GPU may since have taken the slot."""
        key = usable_uuid(uuid)
        by_uuid = (gpu for gpu in self.gpus if key in gpu.uuids)
        by_slot = (gpu for gpu in self.gpus if pci and gpu.pci == pci and not (key and gpu.uuids))
        return next(by_uuid, None) or next(by_slot, None)


def gather(
    terms: Terms,
    evidence: Sequence[Evidence],
    known_uuids: Sequence[str],
    reported_errors: Mapping[str, int],
    earlier: Sequence[Earlier],
) -> Unit:
    files = [file for each in evidence for file in _unpacked(each)]
    every = [Source(each, reading) for each in files for reading in each.readings if reading.packages is None]
    sources = [source for source in every if source.reading.vendor in (None, terms.vendor)]
    whole = whole_gpus([source.reading for source in sources])
    sources = [Source(source.evidence, reading) for source, reading in zip(sources, whole, strict=True)]
    foreign = [source for source in every if source.reading.vendor not in (None, terms.vendor)]
    registered = {key: uuid for uuid in known_uuids if (key := usable_uuid(uuid))}
    expected = max(terms.gpu_count, len(registered))
    devices, strays = sort_by_gpu([source.reading for source in sources], expected)
    spare = (number for number in range(2 * len(devices)) if all(device.index != number for device in devices))
    taken: Counter[int | None] = Counter()
    seen = []
    for device in devices:
        taken[device.index] += 1
        index = device.index if device.index is not None and taken[device.index] == 1 else next(spare)
        seen.append(_seen(device, index, sources))
    loose = [Look(stray.gpu, sources[stray.source].reading, sources[stray.source].evidence) for stray in strays]
    seen.sort(key=lambda gpu: gpu.index)
    return Unit(terms, registered, expected, sources, foreign, seen, loose, reported_errors, earlier)


def _unpacked(evidence: Evidence) -> list[Evidence]:
    """A saved inspection is judged as the outputs that it holds."""
    if not any(reading.source for reading in evidence.readings):
        return [evidence]
    files = []
    for (name, moment, pci_order), readings in groupby(evidence.readings, attrgetter("source", "moment", "pci_order")):
        origin = {"name": name, "moment": moment or evidence.moment, "pci_order": pci_order} if name else {}
        files.append(replace(evidence, readings=list(readings), **origin))
    return files


def _seen(device: Device, index: int, sources: list[Source]) -> SeenGpu:
    looks = tuple(
        Look(each.gpu, sources[each.source].reading, sources[each.source].evidence, each.by_number)
        for each in device.sightings
    )
    printed = sorted((str(each.gpu.uuid) for each in device.sightings if each.uuid), key=lambda uuid: uuid[:2] == "0x")
    return SeenGpu(index, next(iter(printed), None), frozenset(device.uuids), device.pci, joined(device), looks)
