"""The snapshot that the probe takes through NVML; see `remote.probe.gpu_nvml`."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from common.errors import BadInput
from inspections.observations import NA, Counts, Ecc, Gpu, Link, Links, NotAvailable, Reading, Remaps, pci_address

T = TypeVar("T")

_RECOVER_IMEX_DOMAIN = 5  # the one recovery action that is no reset or reboot
_NO_PERMISSION, _RESET_REQUIRED, _BLOCKED = 4, 16, 17
# NVML's error codes that say something of the GPU, worst first.
_GPU_ERRORS = {15: "gpu-lost", _RESET_REQUIRED: "gpu-lost", 8: "power-cable", 14: "inforom-corrupt"}
_SYSTEM_ERRORS = {
    **_GPU_ERRORS,
    _NO_PERMISSION: "no-permission",
    _BLOCKED: "no-permission",
    9: "driver-not-loaded",
    12: "tool-missing",
    18: "driver-mismatch",
}
# Fields that go into an observation as they are.
_PLAIN = (
    *("model", "uuid", "serial", "memory_mib", "mig", "ecc_enabled", "sram_threshold_exceeded", "temperature_c"),
    *("power_limit_w", "default_power_limit_w", "pcie_width", "max_pcie_width", "unrepairable_memory"),
)


class _Shape(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, str_max_length=200)


class _Link(_Shape):
    number: NonNegativeInt
    active: bool
    speed_gbs: float | None


class _Remaps(_Shape):
    corrected: NonNegativeInt
    uncorrected: NonNegativeInt
    pending: bool
    failed: bool | None = None


class _Entry(_Shape):
    # A damaged field name must not make a fault look like a field that was not read.
    model_config = ConfigDict(extra="forbid")

    index: NonNegativeInt
    problems: dict[str, int]
    model: str | None = None
    uuid: str | None = None
    serial: str | None = None
    pci: str | None = None
    memory_mib: NonNegativeInt | None = None
    mig: bool | None = None
    inforom_valid: bool | None = None
    ecc_enabled: bool | None = None
    volatile_corrected: NonNegativeInt | None = None
    volatile_uncorrected: NonNegativeInt | None = None
    aggregate_corrected: NonNegativeInt | None = None
    aggregate_uncorrected: NonNegativeInt | None = None
    sram_threshold_exceeded: bool | None = None
    repair_pending: bool | None = None
    unrepairable_memory: bool | None = None
    recovery_action: NonNegativeInt | None = None
    fabric_ready: bool | None = None
    remapped_rows: _Remaps | None = None
    retired_pages: _Remaps | None = None
    links: list[_Link] | None = Field(None, max_length=64)
    temperature_c: int | None = None
    power_limit_w: float | None = None
    default_power_limit_w: float | None = None
    pcie_width: int | None = None
    max_pcie_width: int | None = None
    throttling: list[str] | None = Field(None, max_length=16)

    def said(self, name: str, value: T | None) -> T | NotAvailable | None:
        """Null is the GPU's "unsupported"; an absent field was not read."""
        return NA if value is None and name in self.model_fields_set else value

    def get(self, name: str) -> Any:
        return self.said(name, getattr(self, name))


class _Snapshot(_Shape):
    error: int | None = None
    driver: str | None = None
    count: NonNegativeInt = 0
    gpus: list[_Entry] = Field([], max_length=256)


def read(document: Any) -> Reading | None:
    if not isinstance(document, dict) or document.get("format") != "rackproof-nvml":
        return None
    try:
        snapshot = _Snapshot.model_validate(document)
    except ValidationError as error:
        raise BadInput("unrecognised_output", "This NVML snapshot is damaged. Take it again.") from error
    reading = Reading(format="nvml", vendor="nvidia", driver=snapshot.driver)
    if snapshot.error is not None:
        reading.error = _SYSTEM_ERRORS.get(snapshot.error, "tool-failed")
        reading.notes.append(f"NVML gave error {snapshot.error}.")
        return reading
    reading.cut = [entry.index for entry in snapshot.gpus] != list(range(min(snapshot.count, 257)))
    for entry in snapshot.gpus:
        # The count includes GPUs that a container or cgroup keeps from this login.
        if entry.problems.get("handle") in (_NO_PERMISSION, _BLOCKED):
            reading.notes.append(f"This login may not use GPU {entry.index}.")
            continue
        if _RESET_REQUIRED in entry.problems.values():
            reading.notes.append(f"GPU {entry.index} needs a reset before it can be used.")
        reading.gpus.append(_gpu(entry))
    reading.attached = len(reading.gpus)
    errors = {gpu.error for gpu in reading.gpus}
    reading.error = next((error for error in _GPU_ERRORS.values() if error in errors), None)
    reading.lost = [gpu.pci for gpu in reading.gpus if gpu.error == "gpu-lost" and gpu.pci]
    if not reading.gpus:
        reading.error = "no-permission" if snapshot.gpus else "no-devices"
    return reading


def _gpu(entry: _Entry) -> Gpu:
    error = next((error for code, error in _GPU_ERRORS.items() if code in entry.problems.values()), None)
    links = Links(each=[Link(**link.model_dump()) for link in entry.links]) if entry.links else None
    rows, pages = (Remaps(**one.model_dump()) if one else None for one in (entry.remapped_rows, entry.retired_pages))
    return Gpu(
        index=entry.index,
        pci=pci_address(entry.pci or ""),
        error="gpu-lost" if "handle" in entry.problems and error != "power-cable" else error or _unready(entry),
        sram_refused=entry.problems.get("sram_threshold_exceeded") == _NO_PERMISSION or None,
        repair_pending=entry.repair_pending,
        ecc=_ecc(entry),
        remapped_rows=entry.said("remapped_rows", rows),
        retired_pages=entry.said("retired_pages", pages),
        links=entry.said("links", links),
        throttling=entry.throttling,
        **{name: entry.get(name) for name in _PLAIN},
    )


def _unready(entry: _Entry) -> str | None:
    if entry.recovery_action not in (None, 0, _RECOVER_IMEX_DOMAIN):
        return "reset-required"
    return "fabric-not-ready" if entry.recovery_action or entry.fabric_ready is False else None


def _ecc(entry: _Entry) -> Ecc | NotAvailable | None:
    volatile = Counts(corrected=entry.get("volatile_corrected"), uncorrected=entry.get("volatile_uncorrected"))
    aggregate = Counts(corrected=entry.get("aggregate_corrected"), uncorrected=entry.get("aggregate_uncorrected"))
    counts = {volatile.corrected, volatile.uncorrected, aggregate.corrected, aggregate.uncorrected}
    if counts <= {NA, None}:
        return NA if NA in counts else None
    return Ecc(volatile=volatile, aggregate=aggregate)
