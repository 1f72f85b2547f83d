"""amd-smi numbers each partition of a split GPU as a GPU: eight MI300X can show as 64. This makes them eight again.

Partitions share their GPU's PCI bus and device. `metric` and `bad-pages` print no address, so it takes every reading.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from inspections.observations import Gpu, Reading
from inspections.readers.merging import combine


def whole_gpus(readings: Sequence[Reading]) -> list[Reading]:
    slots = _slots(readings)
    return [_joined(reading, slots) if slots else reading for reading in readings]


def _slots(readings: Sequence[Reading]) -> dict[int, str]:
    """The PCI bus and device of each number that amd-smi gave. Empty unless some GPU is split."""
    layouts = [
        {gpu.index: gpu.pci[:-2] for gpu in reading.gpus if gpu.pci}
        for reading in readings
        if reading.format.startswith("amd-smi")
    ]
    return max((slots for slots in layouts if len(set(slots.values())) < len(slots)), key=len, default={})


def _joined(reading: Reading, slots: dict[int, str]) -> Reading:
    """A reading that does not fit `slots`, such as one from before the GPUs were split, stays as it is."""
    numbers = {slot: number for number, slot in enumerate(dict.fromkeys(slots[index] for index in sorted(slots)))}
    fits = all(gpu.index in slots and (not gpu.pci or gpu.pci[:-2] == slots[gpu.index]) for gpu in reading.gpus)
    unsplit = not reading.cut and [gpu.index for gpu in reading.gpus] == list(numbers.values())
    if not (reading.gpus and reading.format.startswith("amd-smi") and fits) or unsplit:
        return reading
    sizes = Counter(slots.values())
    gpus: dict[int, Gpu] = {}
    for part in sorted(reading.gpus, key=lambda gpu: gpu.index):
        slot = slots[part.index]
        gpu = replace(part, index=numbers[slot], pci=part.pci and f"{slot}.0")
        if sizes[slot] > 1:
            # Whether a partition tells its share of the memory or all of it depends on the mode and the release.
            gpu = replace(gpu, mig=True, memory_mib=None)
        gpus[gpu.index] = combine(gpus[gpu.index], gpu) if gpu.index in gpus else gpu
    return replace(reading, gpus=list(gpus.values()), attached=len(numbers))
