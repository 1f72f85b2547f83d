"""Plain `amd-smi`, from ROCm 7 on. UEC is its count of uncorrectable errors."""

import re

from inspections.observations import NA, Counts, Ecc, Gpu, Reading, pci_address
from inspections.readers import values
from inspections.readers.scrollback import Passage

_HEADER = re.compile(r"GPU-Name\s{1,9}\|\s{1,9}Mem-Uti\s{1,9}Temp\s{1,9}UEC")
_DRIVER = re.compile(r"amdgpu [Vv]ersion:\s{1,20}(\d[\d.]{1,20})\s")
_ROW = re.compile(r"\|\s{0,9}([0-9a-fA-F]{4}:[0-9a-fA-F]{2}:[0-9a-fA-F]{2}\.\d)")
_GPU = re.compile(
    rf"{_ROW.pattern}([^|]{{1,80}})\|([^|]{{1,80}})\|\s{{0,80}}\|\s{{0,9}}(\d{{1,4}})\s([^|]{{1,80}})\|([^|]{{1,80}})\|"
)
_STATE = re.compile(r"(?:N/A|[\d.]+ ?%) (?:N/A|(\d{1,3}) ?\S{0,2}C) (N/A|\d{1,18}) (?:\S+?/(\d{1,5}) ?W)?")
_END = re.compile(r"\s{0,200}\+-")


def read(passage: Passage) -> values.Found:
    text = passage.text
    starts = [header.start() for header in _HEADER.finditer(text)]
    found = values.outputs(text, starts, _table)
    for start, reading in found:
        driver = _DRIVER.search(text, max(start - 800, 0), start)
        reading.driver = driver[1] if driver else None
    return found


def _table(text: str) -> Reading:
    reading = Reading(format="amd-smi-table", vendor="amd")
    end = 0
    for row in _GPU.finditer(text):
        address, name, state, index, place, use = (" ".join(cell.split()) for cell in row.groups())
        gpu = Gpu(index=int(index), model=values.text(name), pci=pci_address(address))
        if cells := _STATE.match(state):
            gpu.temperature_c = int(cells[1]) if cells[1] else None
            gpu.ecc = NA if cells[2] == "N/A" else Ecc(volatile=Counts(uncorrected=int(cells[2])))
            gpu.power_limit_w = float(cells[3]) if cells[3] else None
        else:
            values.mark_cut(reading, f"The error count of GPU {index} cannot be read.")
        if memory := re.search(r"/(\d{1,7} ?[MG]B)", use):
            gpu.memory_mib = values.mebibytes(memory[1])
        if mode := re.search(r"\b([SDTQC]PX)/", place):
            gpu.mig = mode[1] != "SPX"
        reading.gpus.append(gpu)
        values.limit(len(reading.gpus), values.MAX_GPUS, "GPUs")
        end = row.end()
    numbers = [gpu.index for gpu in reading.gpus]
    if not numbers or numbers != list(range(len(numbers))) or not _END.match(text, end):
        values.mark_cut(reading, "The table is cut short or damaged.")
    return reading
