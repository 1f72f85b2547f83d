"""`nvidia-smi topo -m`. It lists the GPUs, and says nothing of any one link's state or speed."""

import re

from inspections.observations import Gpu, Reading
from inspections.readers import values
from inspections.readers.scrollback import Passage

_HEADER = re.compile(r"^[ \t]{0,40}((?:GPU\d{1,4}[ \t]{1,40}){1,100})[^\n]{0,2000}?CPU Affinity", re.MULTILINE)
_ROW = re.compile(r"^[ \t]{0,40}GPU(\d{1,4})[ \t]{1,40}(?:X|NV\d{1,3}|SYS|SOC|NODE|PHB|PXB|PIX)\s", re.MULTILINE)


def read(passage: Passage) -> values.Found:
    header = _HEADER.search(passage.text) if "CPU Affinity" in passage.text else None
    if not header:
        return []
    numbers = sorted({int(number) for number in _ROW.findall(passage.text, header.end())})
    values.limit(len(numbers), values.MAX_GPUS, "GPUs")
    reading = Reading(format="nvidia-smi-topo", vendor="nvidia", gpus=[Gpu(index=number) for number in numbers])
    if len(numbers) < len(header[1].split()):
        values.mark_cut(reading, "The matrix is cut short.")
    return [(header.start(), reading)]
