"""What a tool said, before anyone judges it.

Three things are kept apart: `None` (the output does not mention it), `NA` (the tool says that it cannot tell) and a
value, which may be 0. Use `known()` where the first two mean the same.
"""

import re
from dataclasses import dataclass, field, fields, is_dataclass
from enum import Enum
from typing import Any, Literal, TypeVar

from common.text import printable


class NotAvailable(Enum):
    NA = "N/A"

    def __bool__(self) -> Literal[False]:
        return False


NA = NotAvailable.NA
T = TypeVar("T")
Moment = Literal["before", "during", "after", ""]  # relative to the burn

ERRORS = {
    "driver-mismatch": "The NVIDIA driver and its library are of different versions.",
    "gpu-lost": "A GPU has fallen off the bus or does not answer.",
    "no-devices": "The driver found no GPU.",
    "driver-not-loaded": "The GPU driver is not loaded.",
    "inforom-corrupt": "A GPU's infoROM, which holds its error history, is corrupt.",
    "power-cable": "A GPU's power cables are not properly attached.",
    "reset-required": "A GPU needs a reset before it can be used.",
    "fabric-not-ready": "A GPU has not joined the NVLink fabric, so CUDA may not start. Check nvidia-fabricmanager.",
    "no-permission": "The tool was not allowed to reach the GPUs.",
    "tool-missing": "The tool or its library is not installed.",
    "tool-failed": "The tool could not start.",
}
DRIVER_EVENTS = {
    "start-failed": "the driver could not start the GPU",
    "power-cable": "the GPU's power cables are not connected",
    "uncorrectable": "an uncorrectable hardware error",
    "bad-pages": "more bad memory pages than the vendor allows",
    "off-bus": "the GPU fell off the bus",
    "deferred": "an uncorrectable error in data that was not used",
    "reset": "the GPU hung or was reset",
    "throttled": "the GPU was throttled",
    "corrected": "corrected hardware errors",
    "page-fault": "a page fault, which is usually a fault in a program",
}

_PCI = re.compile(r"(?:PCI:)?(?:([0-9a-f]{4,8}):)?([0-9a-f]{2}):([0-9a-f]{2})(?:\.([0-7]))?", re.IGNORECASE)


def known(value: T | NotAvailable | None) -> T | None:
    """The value, or None when there is none for whichever reason."""
    return None if isinstance(value, NotAvailable) else value


def pci_address(text: str) -> str | None:
    """`0000:9b:00.0`, from any of the ways the tools spell it."""
    match = _PCI.fullmatch(text.strip())
    if not match:
        return None
    domain, bus, device, function = match.groups()
    return f"{int(domain or '0', 16):04x}:{bus}:{device}.{function or 0}".lower()


@dataclass(kw_only=True)
class Counts:
    corrected: int | NotAvailable | None = None
    uncorrected: int | NotAvailable | None = None


@dataclass(kw_only=True)
class Ecc:
    """Volatile counts run from the last driver load; aggregate counts include them."""

    volatile: Counts | None = None
    aggregate: Counts | None = None


@dataclass(kw_only=True)
class Remaps:
    """Memory rows (Ampere and later) or pages (older GPUs) taken out of use."""

    corrected: int | NotAvailable | None = None
    uncorrected: int | NotAvailable | None = None
    pending: bool | NotAvailable | None = None
    failed: bool | NotAvailable | None = None


@dataclass(kw_only=True)
class Link:
    number: int
    active: bool
    speed_gbs: float | None = None  # per direction, as `nvidia-smi nvlink -s` prints it


@dataclass(kw_only=True)
class Links:
    """NVLink or XGMI state. An empty `each` is the tool's "all links are inactive"."""

    each: list[Link] = field(default_factory=list)

    @property
    def active(self) -> int:
        return sum(link.active for link in self.each)

    @property
    def inactive(self) -> int | None:
        return len(self.each) - self.active if self.each else None


@dataclass(kw_only=True)
class Sample:
    """One progress record of a burn."""

    percent: float
    gflops: float | None = None
    temperature_c: int | None = None


@dataclass(kw_only=True)
class Burn:
    """One column of a gpu-burn log. Columns follow CUDA's order, temperatures nvidia-smi's."""

    verdict: Literal["pass", "fail", "incomplete"]
    reason: str = ""  # why it is not a pass
    errors: int | None = None
    processed: int | None = None
    gflops: float | None = None  # the median while it worked
    max_temperature_c: int | None = None
    seconds: int | None = None  # as asked for
    stalled_at: float | None = None  # the percentage after which it did no more work
    cuda_memory_mib: int | None = None  # a little below the GPU's total
    used_memory_mib: int | None = None
    tensor_cores: bool | None = None
    doubles: bool | None = None
    series: list[Sample] = field(default_factory=list)  # thinned to a few hundred
    could_not_run: bool | None = None  # its worker died while starting, which says nothing of the GPU

    @property
    def faulty(self) -> bool:
        return self.verdict == "fail" and not self.could_not_run


@dataclass(kw_only=True)
class BuiltInTest:
    """One built-in test on one GPU, as far as it came."""

    state: str  # done, hung, error, or stopped because another GPU's broke off
    error: str = ""
    checked: int = 0
    wrong: int = 0
    software: str = ""
    method: str = ""
    figures: dict[str, float] = field(default_factory=dict)
    seconds: float | None = None
    covered: float | None = None  # its share of the memory
    max_temperature_c: int | None = None
    rates: list[float] = field(default_factory=list)  # over the burn, thinned to a few hundred


@dataclass(kw_only=True)
class Gpu:
    index: int  # as printed, else the position in the output
    index_printed: bool = True
    model: str | NotAvailable | None = None
    memory_mib: int | NotAvailable | None = None
    uuid: str | NotAvailable | None = None
    serial: str | NotAvailable | None = None
    pci: str | None = None  # through `pci_address`
    error: str | None = None  # a key of ERRORS that is about this GPU
    ecc: Ecc | NotAvailable | None = None
    ecc_enabled: bool | NotAvailable | None = None
    deferred_errors: int | NotAvailable | None = None  # AMD: uncorrectable, in data that nothing has used yet
    sram_threshold_exceeded: bool | NotAvailable | None = None
    sram_refused: bool | None = None  # the login may not read that
    repair_pending: bool | None = None  # of a memory channel or a compute unit
    unrepairable_memory: bool | NotAvailable | None = None
    remapped_rows: Remaps | NotAvailable | None = None
    retired_pages: Remaps | NotAvailable | None = None
    links: Links | NotAvailable | None = None  # NA with `mig` true: not readable; otherwise: the GPU has none
    link_errors: dict[int, dict[str, int]] | None = None  # link number -> counter name -> count
    burn: Burn | None = None
    built_in: dict[str, BuiltInTest] | None = None
    sensor_error: bool | None = None  # the table's ERR!
    temperature_c: int | NotAvailable | None = None
    power_limit_w: float | NotAvailable | None = None
    default_power_limit_w: float | NotAvailable | None = None
    pcie_width: int | NotAvailable | None = None
    max_pcie_width: int | NotAvailable | None = None
    # Active reasons by nvidia-smi's names: hw_slowdown, hw_thermal_slowdown, hw_power_brake_slowdown,
    # sw_thermal_slowdown, sw_power_cap. Empty when none is.
    throttling: list[str] | None = None
    mig: bool | NotAvailable | None = None


@dataclass(kw_only=True)
class Xid:
    """Kernel messages with one code about one device."""

    code: int
    pci: str | None = None
    uuid: str | None = None
    message: str = ""  # the first
    count: int = 1
    fatal: bool = False  # a message says so
    action: str | None = None  # the recovery that the last message announces, such as "None"
    caused_by: list[int] = field(default_factory=list)


@dataclass(kw_only=True)
class DriverEvent:
    """Kernel messages of one kind about one device, with no Xid."""

    kind: str  # a key of DRIVER_EVENTS
    pci: str | None = None


@dataclass(kw_only=True)
class Diagnostic:
    """One result of `dcgmi diag`."""

    name: str
    gpu: int | None
    status: str  # pass, fail, warn, skip, ...
    category: str = ""
    message: str = ""


@dataclass(kw_only=True)
class Port:
    """An InfiniBand or RoCE port."""

    name: str  # its device and number, as in "mlx5_0/1"
    active: bool | None = None
    gbits: float | None = None
    errors: dict[str, int] | None = None  # by counter


@dataclass(kw_only=True)
class Reading:
    """The output of one command."""

    format: str
    vendor: str | None = None  # "nvidia" or "amd": whose tool spoke
    driver: str | NotAvailable | None = None
    error: str | None = None  # a key of ERRORS
    cut: bool = False  # part of the output is missing
    notes: list[str] = field(default_factory=list)
    command: str | None = None
    unread: list[str] = field(default_factory=list)  # GPU commands beside it whose output was not understood
    attached: int | None = None  # how many GPUs the tool says there are
    gpus: list[Gpu] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)  # PCI addresses of GPUs that do not answer
    xids: list[Xid] | None = None  # an empty list: the log was read and holds none
    switch_xids: list[Xid] | None = None  # NVSwitch's own series, SXid
    driver_events: list[DriverEvent] | None = None
    tests: list[Diagnostic] | None = None
    bus_bandwidth_gbs: float | None = None
    peak_bandwidth_gbs: float | None = None  # of its sums. The average includes tiny messages.
    ranks: int | None = None  # how many GPUs took part in nccl-tests
    hosts: list[str] | None = None  # the machines that they are in, if there are several
    wrong: int | NotAvailable | None = None  # NA: nccl-tests ran with validation off
    failure: str | None = None  # the line with which a test run broke off
    could_not_run: bool | None = None  # that failure came of the set-up, and says nothing of the hardware
    ports: list[Port] | None = None
    rdma_gbits: float | None = None  # ib_write_bw's best average, with messages of 64 KiB or more
    packages: dict[str, str | None] | None = None
    simulated: bool | None = None  # the output says so
    # From the JSON of `rackproof inspect`, which knows how each output was gathered.
    source: str | None = None
    moment: Moment | None = None
    pci_order: bool | None = None
    limits: list[tuple[str, str]] | None = None  # a check, and why it was not completed

    def as_json(self) -> dict[str, Any]:
        """What was not mentioned is absent, and N/A is null."""
        data = {"format": self.format, "error": self.error} | _plain(self)
        for name in ("gpus", "lost", "unread"):
            if not data[name]:
                del data[name]
        for name in ("xids", "switch_xids"):
            if name in data:
                data[f"{name[:-1]}_events"] = data[name]
                data[name] = sorted({event["code"] for event in data[name]})
        return data


def _plain(value: Any) -> Any:
    if value is NA:
        return None
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if not is_dataclass(value):
        return value
    items = {spec.name: getattr(value, spec.name) for spec in fields(value)}
    if isinstance(value, Links):
        items = {"active": value.active, "inactive": value.inactive, "each": value.each or None}
    return {name: _plain(item) for name, item in items.items() if item is not None or name == "gpu"}


def identifiers_in(readings: list[Reading]) -> str:
    """The UUIDs and serial numbers that they name, one to a line, for searching."""
    named = [name for reading in readings for gpu in reading.gpus for name in (gpu.uuid, gpu.serial)]
    named += [xid.uuid for reading in readings for xid in reading.xids or ()]
    return "\n".join(dict.fromkeys(printable(name)[:100] for name in named if name and isinstance(name, str)))
