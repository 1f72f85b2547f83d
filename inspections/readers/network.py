"""InfiniBand and RoCE: the probe's reading of sysfs, `ibstat` and `ib_write_bw`."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from common.errors import BadInput
from inspections.observations import Port, Reading
from inspections.readers import values
from inspections.readers.scrollback import Passage

_ADAPTER = re.compile(r"^[ \t]{0,20}CA:? '([\w.-]{1,64})'", re.MULTILINE)
_PORT = re.compile(r"^[ \t]{0,20}Port (\d{1,3}):", re.MULTILINE)
_STATE = re.compile(r"^[ \t]{0,20}State:[ \t]{0,9}(Active|Down|Initializing|Armed)\s", re.MULTILINE)
_RATE = re.compile(r"^[ \t]{0,20}Rate:[ \t]{0,9}(\d{1,5}(?:\.\d)?)\s", re.MULTILINE)
_HEADER = re.compile(r"#bytes\s{1,40}#iterations\s{1,40}BW\s+peak\S{0,12}\s{1,40}BW\s+average\[(Gb|MB|MiB)/sec\]")
_ROW = re.compile(
    r"^[ \t]{0,20}(\d{1,12})\s{1,40}\d{1,12}\s{1,40}[\d.]{1,16}\s{1,40}(\d{1,9}\.\d{1,9})\s+\d", re.MULTILINE
)
_LARGE = 65535  # smaller messages measure the message rate, not the link


class _Port(BaseModel):
    model_config = ConfigDict(strict=True, str_max_length=100, extra="forbid")

    name: str
    state: str  # "4: ACTIVE"
    rate: str  # "400 Gb/sec (4X NDR)"
    errors: Annotated[dict[str, NonNegativeInt], Field(max_length=20)]


def read_json(document: Any) -> Reading | None:
    if not isinstance(document, dict) or document.get("format") != "rackproof-ports":
        return None
    try:
        ports = [_Port.model_validate(each) for each in document["ports"][:256]]
    except (ValidationError, KeyError, TypeError):
        raise BadInput("unrecognised_output", "This reading of the network ports is damaged.") from None
    return Reading(format="network-ports", ports=[_of_sysfs(port) for port in ports])


def _of_sysfs(port: _Port) -> Port:
    rate = re.match(r"\d+(\.\d+)?", port.rate)
    active = port.state.startswith("4:") if port.state else None
    return Port(name=port.name, active=active, gbits=float(rate[0]) if rate else None, errors=port.errors)


def read_ibstat(passage: Passage) -> values.Found:
    text, ports = f"{passage.text}\n", []
    _, *adapters = _ADAPTER.split(text)
    for device, block in zip(adapters[::2], adapters[1::2], strict=True):
        _, *parts = _PORT.split(block)
        for number, lines in zip(parts[::2], parts[1::2], strict=True):
            whole = "Link layer" in lines or "Port GUID" in lines  # else the rate may have lost a digit
            state, rate = _STATE.search(lines), _RATE.search(lines) if whole else None
            active, gbits = state[1] == "Active" if state else None, float(rate[1]) if rate else None
            ports.append(Port(name=f"{device}/{number}", active=active, gbits=gbits))
    values.limit(len(ports), 256, "ports")
    if not ports or not (first := _ADAPTER.search(text)):
        return []
    reading = Reading(format="ibstat", ports=ports)
    if any(port.active is None or port.gbits is None for port in ports):
        values.mark_cut(reading, "A port's state or rate is missing.")
    return [(first.start(), reading)]


def read_bandwidth(passage: Passage) -> values.Found:
    text = passage.text
    found = values.outputs(text, [header.start() for header in _HEADER.finditer(text)], _bandwidth)
    for start, reading in found:
        title = max(text.rfind("BW Test", 0, start), 0)
        if reading.rdma_gbits and "Bidirectional" in text[max(title - 20, 0) : title]:
            reading.rdma_gbits /= 2  # it adds both ways up, and a port's rate is of one
    return found


def _bandwidth(text: str) -> Reading:
    header, rows = _HEADER.match(text), _ROW.findall(text)
    scale = 1 if header and header[1] == "Gb" else 8 * 2**20 / 1e9  # its "MB" is a mebibyte too
    best = max((float(average) for size, average in rows if int(size) >= _LARGE), default=None)
    reading = Reading(format="ib-write-bw", rdma_gbits=None if best is None else round(best * scale, 2))
    if not rows:
        values.mark_cut(reading, "It ends before its first result.")
    return reading
