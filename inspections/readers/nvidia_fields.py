"""One meaning for nvidia-smi's fields, under the names of `--query-gpu`. XML and `-q` are translated to these."""

import re

from inspections.observations import NA, Counts, Ecc, Gpu, NotAvailable, Reading, Remaps, known, pci_address
from inspections.readers import values

THROTTLES = ("hw_slowdown", "hw_thermal_slowdown", "hw_power_brake_slowdown", "sw_thermal_slowdown", "sw_power_cap")
SCOPES = ("volatile", "aggregate")
# XML's names; -q has the same with spaces.
REPAIRS = ("channel_repair_pending", "tpc_repair_pending", "unrepairable_memory", "gpu_recovery_action")
FABRIC = ("state", "status", "health.summary")
RESETS = ("reset_required", "drain_and_reset_recommended")  # what gpu_recovery_action replaced

# What XML and -q call the terms of an ECC count, without case, spaces or dashes.
ECC_TERMS = {
    "sramcorrectable": ("corrected", "sram"),
    "dramcorrectable": ("corrected", "dram"),
    "sramuncorrectable": ("uncorrected", "sram"),
    "sramuncorrectableparity": ("uncorrected", "sram.parity"),
    "sramuncorrectablesecded": ("uncorrected", "sram.secded"),
    "dramuncorrectable": ("uncorrected", "dram"),
    "singlebittotal": ("corrected", "total"),
    "doublebittotal": ("uncorrected", "total"),
    "singlebitdevicememory": ("corrected", "device_memory"),
    "doublebitdevicememory": ("uncorrected", "device_memory"),
}
_SUMS = (("total",), ("sram", "dram"), ("sram.parity", "sram.secded", "dram"))
_COUNTERS = ("ecc.errors.", "remapped_rows.", "retired_pages.")
# Unlike N/A, these do not say that the GPU has no such counter.
_UNREAD = re.compile("unknown error|err!|insufficient permission", re.IGNORECASE)


def ecc_field(scope: str, label: str) -> str | None:
    label = re.sub("[^a-z]", "", label.lower())
    if label == "sramthresholdexceeded":
        return "sram_threshold_exceeded"
    kind, term = ECC_TERMS.get(label, ("", ""))
    return f"ecc.errors.{kind}.{scope}.{term}" if kind else None


def gpu_from(fields: dict[str, str], position: int, reading: Reading) -> Gpu:
    """Counters that are damaged or partly missing mark `reading` as cut."""
    get = fields.get
    index = known(values.count(get("index")))
    reasons = {name: known(values.switch(get(f"clocks_event_reasons.{name}"))) for name in THROTTLES}
    repairs = [known(values.switch(get(name))) for name in ("channel_repair_pending", "tpc_repair_pending")]
    gpu = Gpu(
        index=position if index is None else index,
        index_printed=index is not None,
        model=values.text(get("name")),
        memory_mib=values.mebibytes(get("memory.total")),
        uuid=values.text(get("uuid")),
        serial=values.text(get("serial")),
        pci=pci_address(get("pci.bus_id", "")),
        ecc=_ecc(fields),
        ecc_enabled=values.switch(get("ecc.mode.current")),
        sram_threshold_exceeded=values.switch(get("sram_threshold_exceeded")),
        repair_pending=any(repairs) if set(repairs) != {None} else None,
        unrepairable_memory=values.switch(get("unrepairable_memory")),
        remapped_rows=_remaps(fields, "remapped_rows", "correctable", "uncorrectable"),
        retired_pages=_remaps(fields, "retired_pages", "single_bit_ecc.count", "double_bit.count"),
        temperature_c=values.count(get("temperature.gpu"), "c"),
        power_limit_w=values.number(get("enforced.power.limit") or get("power.limit"), "w"),
        default_power_limit_w=values.number(get("power.default_limit"), "w"),
        pcie_width=values.count(get("pcie.link.width.current"), "x"),
        max_pcie_width=values.count(get("pcie.link.width.max"), "x"),
        throttling=[name for name in THROTTLES if reasons[name]] if set(reasons.values()) != {None} else None,
        mig=values.switch(get("mig.mode.current")),
    )
    if isinstance(gpu.serial, str) and re.fullmatch(r"\d[.,]\d+E\+\d+", gpu.serial, re.IGNORECASE):
        gpu.serial = None
        note = "A spreadsheet has rounded the serial numbers, so they are left out."
        reading.notes += [note] * (note not in reading.notes)
    asks_for_reset = any(values.switch(get(f"reset_status.{name}")) for name in RESETS)
    if asks_for_reset or re.search("Reset|Reboot|Drain", get("gpu_recovery_action", "")):
        gpu.error = "reset-required"
    elif _fabric_not_ready(fields):
        gpu.error = "fabric-not-ready"
    for name, raw in fields.items():
        if "GPU is lost" in raw or "GPU requires reset" in raw:
            gpu.error = "gpu-lost" if "lost" in raw else "reset-required"
        elif name.startswith(_COUNTERS) and _unreadable(raw):
            values.mark_cut(reading, f"A memory error counter of GPU {gpu.index} cannot be read.")
    return gpu


def _fabric_not_ready(fields: dict[str, str]) -> bool:
    """All are N/A on a machine with no NVSwitch."""
    state, status, health = (known(values.text(fields.get(f"fabric.{name}"))) or "" for name in FABRIC)
    failed = status and "success" not in status.lower()
    asks_for_recovery = "IMEX" in fields.get("gpu_recovery_action", "")
    return bool(state.lower() in ("not started", "in progress") or failed or health == "Unhealthy" or asks_for_recovery)


def _unreadable(counter: str) -> bool:
    return bool(_UNREAD.search(counter)) or (values.count(counter) is None and values.switch(counter) is None)


def check_whole(gpu: Gpu, reading: Reading) -> None:
    """For XML and -q, which print every counter of a block or none."""
    ecc, rows, pages = known(gpu.ecc), known(gpu.remapped_rows), known(gpu.retired_pages)
    parts: list[object] = []
    if ecc:
        parts += [getattr(getattr(ecc, scope), kind, None) for scope in SCOPES for kind in ("corrected", "uncorrected")]
    if rows:
        parts += [rows.corrected, rows.uncorrected, rows.pending, rows.failed]
    if pages:
        parts += [pages.corrected, pages.uncorrected, pages.pending]
    if ecc and NA in (gpu.remapped_rows, gpu.retired_pages):  # then the GPU keeps the other record
        parts += [gpu.remapped_rows, gpu.retired_pages]
    if None in parts:
        values.mark_cut(reading, f"Some memory error counters of GPU {gpu.index} are missing.")


def _ecc(fields: dict[str, str]) -> Ecc | NotAvailable | None:
    sums = {(scope, kind): _sum(fields, kind, scope) for scope in SCOPES for kind in ("corrected", "uncorrected")}
    if not any(isinstance(total, int) for total in sums.values()):
        return NA if NA in sums.values() else None
    counts = [Counts(corrected=sums[scope, "corrected"], uncorrected=sums[scope, "uncorrected"]) for scope in SCOPES]
    volatile, aggregate = (None if each == Counts() else each for each in counts)
    return Ecc(volatile=volatile, aggregate=aggregate)


def _sum(fields: dict[str, str], kind: str, scope: str) -> int | NotAvailable | None:
    prefix = f"ecc.errors.{kind}.{scope}."
    terms = {name[len(prefix) :]: values.count(raw) for name, raw in fields.items() if name.startswith(prefix)}
    highest = max((term for term in terms.values() if isinstance(term, int)), default=0)
    for names in _SUMS:
        if all(terms.get(name) is not None for name in names):
            numbers = [term for name in names if isinstance(term := terms[name], int)]
            return max(sum(numbers), highest) if numbers or highest else NA
    # Part of a sum is no count, but it does prove that there were uncorrected errors.
    return highest if highest and kind == "uncorrected" else None


def _remaps(fields: dict[str, str], group: str, corrected: str, uncorrected: str) -> Remaps | NotAvailable | None:
    remaps = Remaps(
        corrected=values.count(fields.get(f"{group}.{corrected}")),
        uncorrected=values.count(fields.get(f"{group}.{uncorrected}")),
        pending=values.switch(fields.get(f"{group}.pending")),
        failed=values.switch(fields.get(f"{group}.failure")),
    )
    found = [remaps.corrected, remaps.uncorrected, remaps.pending, remaps.failed]
    if any(known(value) is not None for value in found):
        return remaps
    return NA if NA in found or values.text(fields.get(group)) is NA else None
