"""Plain `nvidia-smi`. Cells are found between their bars, so spacing and wrapped lines do not matter."""

import re

from inspections.observations import NA, Counts, Ecc, Gpu, Reading, pci_address
from inspections.readers import values
from inspections.readers.scrollback import Passage

_BANNER = re.compile(r"\|\s{0,9}NVIDIA-SMI\s{1,9}\d")
_DRIVER = re.compile(r"(?:Driver|KMD)\s+Version:\s*([\d.]+)[\s|]")
_CELL = r"([^|]{0,120})\|"
_NEXT_ROW = rf"\s{{0,120}}\|{_CELL}{_CELL}{_CELL}"
_GPU = re.compile(
    r"\|\s{0,9}(\d{1,4})\s([^|]{1,120})\|\s{0,20}([0-9A-Fa-f]{4,8}:[0-9A-Fa-f]{2}:[0-9A-Fa-f]{2}\.\d|N/A\s)[^|]{0,40}\|"
    rf"(?:{_CELL}(?:{_NEXT_ROW}(?:{_NEXT_ROW})?)?)?"
)
_MODE = re.compile(r" (?:On|Off|WDDM|TCC|MCDM|N/A|ERR!)$")
_RULE = re.compile(r"\s{0,200}\+-")


def read(passage: Passage) -> values.Found:
    text = passage.text
    starts = [banner.start() for banner in _BANNER.finditer(text)]
    if not starts and "MiB" in text and _GPU.search(text):
        starts = [0]
    return values.outputs(text, starts, _table)


def _table(text: str) -> Reading:
    reading = Reading(format="nvidia-smi-table", vendor="nvidia")
    if driver := _DRIVER.search(text[:400]):
        reading.driver = driver[1]
    end = 0
    for row in _GPU.finditer(text):
        index, name, bus, ecc, state, memory, use, _, _, mig = (" ".join((c or "").split()) for c in row.groups())
        gpu = Gpu(index=int(index), model=values.text(_MODE.sub("", name)), pci=pci_address(bus))
        if ecc:
            errors = values.count(ecc)
            gpu.ecc = Ecc(volatile=Counts(uncorrected=errors)) if isinstance(errors, int) else NA
            gpu.ecc_enabled = False if ecc == "Off" else None
        if total := re.search(r"/ ?(\d{1,7}) ?MiB", memory):
            gpu.memory_mib = int(total[1])
        elif "N/A" in memory or "Not Supported" in memory:
            gpu.memory_mib = NA
        if temperature := re.search(r"\b(\d{1,3})C\b", state):
            gpu.temperature_c = int(temperature[1])
        if power := re.search(r"/ ?(\d{1,5})W", state):
            gpu.power_limit_w = float(power[1])
        gpu.mig = values.switch(mig)
        if "ERR!" in f"{ecc} {state} {use}":
            gpu.sensor_error = True
            reading.notes.append(f"A sensor of GPU {index} reads ERR!.")
        if not memory:
            values.mark_cut(reading, f"The rows of GPU {index} are not complete.")
        reading.gpus.append(gpu)
        values.limit(len(reading.gpus), values.MAX_GPUS, "GPUs")
        end = row.end()
    rest = text[end : end + 600]
    if not reading.gpus or not _RULE.match(rest) or re.match(r"\s*[+-]+\s*\|[^+]*$", rest):
        values.mark_cut(reading, "The table is cut short.")
    if any(isinstance(gpu.model, str) and gpu.model.endswith("...") for gpu in reading.gpus):
        reading.notes.append("The table shortens model names; `nvidia-smi -q -x` gives them in full.")
    return reading
