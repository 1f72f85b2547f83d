"""`rocm-smi --json`. Key capitals vary by release, and it has no ECC counts."""

import re
from typing import Any

from inspections.observations import Gpu, Reading, known, pci_address
from inspections.readers import values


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
        elif card := re.fullmatch(r"card(\d{1,4})", key):
            reading.gpus.append(_gpu(int(card[1]), fields))
    values.limit(len(reading.gpus), values.MAX_GPUS, "GPUs")
    return reading if reading.gpus or reading.driver else None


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
