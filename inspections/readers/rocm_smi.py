"""`rocm-smi --json`, and the same fields as text. Key capitals vary by release, and it has no ECC counts."""

import re
from typing import Any

from inspections.observations import Gpu, Reading, known, pci_address
from inspections.readers import values
from inspections.readers.scrollback import Passage

_FIELD = re.compile(r"^ {0,8}GPU\[(\d{1,4})\][ \t]{0,40}: ([^:\n]{1,80}):([^\n]{0,200})\n", re.MULTILINE)
_DRIVER = re.compile(r"^ {0,8}Driver version: (\S{1,200})\n", re.MULTILINE)


def read(document: Any) -> Reading | None:
    if not isinstance(document, dict):
        return None
    reading = Reading(format="rocm-smi-json", vendor="amd")
    for key, section in document.items():
        if not isinstance(section, dict):
            continue
        fields = {" ".join(name.lower().split()): value for name, value in section.items()}
        if key == "system":
            reading.driver = values.text(fields.get("driver version"))
        elif numbered := re.fullmatch(r"card(\d{1,4})", key):
            reading.gpus.append(_gpu(int(numbered[1]), fields))
    values.limit(len(reading.gpus), values.MAX_GPUS, "GPUs")
    return reading if reading.gpus or reading.driver else None


def read_text(passage: Passage) -> values.Found:
    text = passage.text
    document: dict[str, dict[str, str]] = {}
    for line in _FIELD.finditer(text if "GPU[" in text else ""):
        document.setdefault(f"card{line[1]}", {})[line[2]] = line[3]
    if document and (driver := _DRIVER.search(text)):
        document["system"] = {"driver version": driver[1]}
    reading = read(document)
    if not reading:
        return []
    reading.format = "rocm-smi-text"
    if "End of ROCm SMI Log" not in text:
        values.mark_cut(reading, "The output is cut short.")
    return [(text.find("GPU["), reading)]


def _gpu(index: int, fields: dict[str, Any]) -> Gpu:
    get = fields.get
    heat = known(values.number(get("temperature (sensor junction) (c)") or get("temperature (sensor edge) (c)")))
    return Gpu(
        index=index,
        model=values.text(get("card series") or get("device name")),
        memory_mib=values.mebibytes(get("vram total memory (b)"), "b"),
        uuid=values.text(get("unique id")),
        serial=values.text(get("serial number")),
        pci=pci_address(str(get("pci bus"))),
        temperature_c=None if heat is None else round(heat),
        power_limit_w=values.number(get("max graphics package power (w)")),
    )
