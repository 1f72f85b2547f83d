"""`nvidia-smi -q -x`. The parser never sees the DOCTYPE, so it can neither load a DTD nor know an entity."""

import re
from xml.parsers import expat

from common.errors import BadInput
from inspections.observations import Reading, known
from inspections.readers import values
from inspections.readers.nvidia_fields import (
    FABRIC,
    REPAIRS,
    RESETS,
    SCOPES,
    THROTTLES,
    check_whole,
    ecc_field,
    gpu_from,
)
from inspections.readers.scrollback import Passage

_DEEPEST = 6
_FIELDS = {
    "product_name": "name",
    "serial": "serial",
    "uuid": "uuid",
    "pci/pci_bus_id": "pci.bus_id",
    "pci/pci_gpu_link_info/link_widths/max_link_width": "pcie.link.width.max",
    "pci/pci_gpu_link_info/link_widths/current_link_width": "pcie.link.width.current",
    "mig_mode/current_mig": "mig.mode.current",
    "fb_memory_usage/total": "memory.total",
    "memory_usage/total": "memory.total",
    "ecc_mode/current_ecc": "ecc.mode.current",
    "temperature/gpu_temp": "temperature.gpu",
    "remapped_rows": "remapped_rows",
    "remapped_rows/remapped_row_corr": "remapped_rows.correctable",
    "remapped_rows/remapped_row_unc": "remapped_rows.uncorrectable",
    "remapped_rows/remapped_row_pending": "remapped_rows.pending",
    "remapped_rows/remapped_row_failure": "remapped_rows.failure",
    "retired_pages/multiple_single_bit_retirement/retired_count": "retired_pages.single_bit_ecc.count",
    "retired_pages/double_bit_retirement/retired_count": "retired_pages.double_bit.count",
    "retired_pages/pending_retirement": "retired_pages.pending",
    "retired_pages/pending_blacklist": "retired_pages.pending",
    "power_readings/power_limit": "power.limit",
    "power_readings/enforced_power_limit": "enforced.power.limit",
    "power_readings/default_power_limit": "power.default_limit",
    "gpu_power_readings/current_power_limit": "power.limit",
    "gpu_power_readings/default_power_limit": "power.default_limit",
    "gpu_power_readings/gpu_ceiling_power_limit/current_power_limit": "power.limit",
    "gpu_power_readings/gpu_ceiling_power_limit/default_power_limit": "power.default_limit",
} | {
    f"clocks_{word}_reasons/clocks_{word}_reason_{name}": f"clocks_event_reasons.{name}"
    for word in ("event", "throttle")
    for name in THROTTLES
}
_FIELDS |= {f"{group}{name}": name for group in ("", "ecc_errors/") for name in REPAIRS}
_FIELDS |= {f"gpu_reset_status/{name}": f"reset_status.{name}" for name in RESETS}
_FIELDS |= {f"fabric/{name.replace('.', '/')}": f"fabric.{name}" for name in FABRIC}
_ROOT = re.compile(r"<nvidia_smi_log[\s>]")
_GPU = re.compile(r"<gpu(?=[\s>])")


class _Stop(Exception):
    """The root element has closed, or the nesting is deeper than nvidia-smi's."""


def read(passage: Passage) -> values.Found:
    text = passage.text
    starts = [match.start() for match in _ROOT.finditer(text)]
    if not starts:
        return []
    if "<!ENTITY" in text:
        raise BadInput("xml_entities", "This XML declares entities, which nvidia-smi never does, so it is not read.")
    return values.outputs(text, starts, _log)


def _log(text: str) -> Reading:
    reading = Reading(format="nvidia-smi-xml", vendor="nvidia")
    # Each GPU is parsed by itself, so that damage in one does not hide the others.
    head, *blocks = _GPU.split(text, maxsplit=values.MAX_GPUS + 1)
    values.limit(len(blocks), values.MAX_GPUS, "GPUs")
    top, _ = _leaves(head)
    reading.driver = values.driver(top.get("kmd_version") or top.get("driver_version"))
    reading.attached = known(values.count(top.get("attached_gpus")))
    for position, block in enumerate(blocks):
        leaves, closed = _leaves("<gpu" + block)
        fields = {"pci.bus_id": leaves.get("@id", "")}
        for path, value in leaves.items():
            group, _, rest = path.partition("/")
            scope, _, label = rest.partition("/")
            name = ecc_field(scope, label) if group == "ecc_errors" and scope in SCOPES else _FIELDS.get(path)
            if name:
                fields[name] = value
        reading.gpus.append(gpu_from(fields, position, reading))
        check_whole(reading.gpus[-1], reading)
        if not closed:
            values.mark_cut(reading, f"The XML of GPU {position} is cut short or damaged.")
    if "</nvidia_smi_log" not in text:
        values.mark_cut(reading, "The XML is cut short.")
    return reading


def _leaves(text: str) -> tuple[dict[str, str], bool]:
    """The text of every element that was closed, by path below the first, and whether the first was closed too."""
    leaves: dict[str, str] = {}
    path: list[str] = []
    content: list[str] = []

    def start(name: str, attributes: dict[str, str]) -> None:
        if not path:
            leaves["@id"] = attributes.get("id", "")
        path.append(name[:80])
        content.clear()
        if len(path) > 4 * _DEEPEST:
            raise _Stop

    def end(name: str) -> None:
        if len(path) <= _DEEPEST and (value := "".join(content).strip()):
            leaves["/".join(path[1:])] = value
        content.clear()
        path.pop()
        if not path:
            raise _Stop

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, content.append
    try:
        parser.Parse(text, True)
    except _Stop:
        return leaves, not path
    except expat.ExpatError:
        pass
    return leaves, False
