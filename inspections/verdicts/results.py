"""What goes into an assessment and what comes out."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from common.verdicts import Finding, Verdict
from inspections.observations import Moment, Reading


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """One file, paste or live step, as read."""

    name: str
    readings: Sequence[Reading]
    moment: Moment = ""
    pci_order: bool = False  # gpu-burn ran with CUDA_DEVICE_ORDER=PCI_BUS_ID and saw every GPU


@dataclass(frozen=True, kw_only=True)
class Earlier:
    """One GPU in an issued report."""

    uuid: str  # in lower case
    model: str | None
    sound: bool  # it passed, and the report is its latest
    values: Mapping[str, float]
    methods: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Limit:
    """A check that was not completed, or a doubt that the reader of the report should know of."""

    check: str
    reason: str
    gpus: tuple[int, ...] = ()  # none: the whole unit


@dataclass(frozen=True, kw_only=True)
class Flag:
    """Something to know about a GPU that does not fail it."""

    key: str
    text: str
    needs_review: bool = True  # false: for information only


@dataclass(frozen=True)
class Measurement:
    key: str
    value: float
    unit: str  # empty for a count


@dataclass(frozen=True)
class Cell:
    key: str  # of its column
    text: str
    verdict: Verdict


@dataclass(frozen=True, kw_only=True)
class Legend:
    """The keys that were looked for, and their names. A report keeps its own, so a later check cannot change it."""

    columns: tuple[dict[str, str], ...] = ()
    gpu_metrics: tuple[dict[str, Any], ...] = ()
    unit_metrics: tuple[dict[str, Any], ...] = ()
    unit_checks: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Cells:
    """The released columns of a GPU's `row`."""

    burn: str
    links: str
    ecc_corrected: str
    ecc_uncorrected: str


@dataclass(frozen=True, kw_only=True)
class EccCounts:
    """The highest of each count in any evidence. None was not measured."""

    volatile_corrected: int | None = None
    volatile_uncorrected: int | None = None
    aggregate_corrected: int | None = None
    aggregate_uncorrected: int | None = None


@dataclass(frozen=True, kw_only=True)
class GpuResult:
    index: int
    uuid: str | None  # None when absent, masked or shared with another GPU
    serial: str | None = None
    pci: str | None = None
    model: str | None = None
    present: bool  # false: offered or registered, but in no evidence
    verdict: Verdict
    reason: str  # why it did not pass
    checks: tuple[Finding, ...] = ()
    faults: tuple[Finding, ...] = ()  # those of `checks` that only some GPUs have: an Xid, a failed diagnostic
    flags: tuple[Flag, ...] = ()
    measurements: tuple[Measurement, ...] = ()
    methods: dict[str, str] = field(default_factory=dict, hash=False)  # how each speed was measured, by its key
    row: tuple[Cell, ...] = ()  # its line in the report's table
    # Views of the above, from `released`.
    identity: Finding
    burn: Finding
    links: Finding
    ecc: Finding
    cells: Cells
    ecc_counts: EccCounts
    memory_mib: int | None
    gflops: float | None
    max_temperature_c: int | None


@dataclass(frozen=True, kw_only=True)
class Assessment:
    verdict: Verdict
    summary: str
    recognised: str  # count, model and memory, in words
    driver: str | None
    link_name: str  # the table's heading: "NVLink" or "XGMI"
    findings: tuple[Finding, ...] = ()  # about the unit as a whole
    gpus: tuple[GpuResult, ...] = ()
    limits: tuple[Limit, ...] = ()
    measurements: tuple[Measurement, ...] = ()  # of the unit as a whole
    legend: Legend = Legend()
    guide: tuple[dict[str, str], ...] = ()  # how to read each check's results

    def as_json(self) -> dict[str, Any]:
        """The same names, as plain dicts, lists and strings."""
        return dict(_plain(asdict(self)))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return value.value if isinstance(value, Verdict) else value
