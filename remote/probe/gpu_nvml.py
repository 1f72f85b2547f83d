"""NVIDIA GPUs through pynvml. Runs only in a helper process; see `helpers.Helper`.

In a snapshot, null means that the GPU does not support a field. A field that could not be read is left out, and
NVML's error code for it is under "problems".
"""

from __future__ import annotations

import contextlib
from typing import Any, Callable

import pynvml

_NO_SUCH_THING = (pynvml.NVML_ERROR_NOT_SUPPORTED, pynvml.NVML_ERROR_INVALID_ARGUMENT)
_LINK_SPEED, _COMMON_LINK_SPEED = 164, 90  # field ids; both give MB/s
_RECOVERY_ACTION = 230  # a field id; 0 is none
_MAX_LINKS = 36
_MAX_XIDS = 100  # at once; a faulty program can raise them without pause
_VALUE_TYPES = ("dVal", "uiVal", "ulVal", "ullVal", "sllVal", "siVal", "usVal")
_THROTTLES = {
    0x04: "sw_power_cap",
    0x08: "hw_slowdown",
    0x20: "sw_thermal_slowdown",
    0x40: "hw_thermal_slowdown",
    0x80: "hw_power_brake_slowdown",
}


def initialise() -> int | None:
    """NVML's error code, if any."""
    try:
        pynvml.nvmlInit()
    except pynvml.NVMLError as error:
        return int(error.value)
    return None


def versions() -> dict[str, Any]:
    cuda = _or_none(pynvml.nvmlSystemGetCudaDriverVersion)
    return {
        "driver": _or_none(pynvml.nvmlSystemGetDriverVersion),
        "cuda": f"{cuda // 1000}.{cuda % 1000 // 10}" if cuda else None,
    }


def snapshot() -> dict[str, Any]:
    try:
        count = pynvml.nvmlDeviceGetCount()
    except pynvml.NVMLError as error:
        return {"error": error.value}
    return {**versions(), "count": count, "gpus": [_describe(index) for index in range(count)]}


def sample() -> list[dict[str, Any]]:
    """Who is on each GPU now, and how busy it is. `pids` is None where NVML does not say."""
    gpus = []
    for index in range(_or_none(pynvml.nvmlDeviceGetCount) or 0):
        handle = _or_none(pynvml.nvmlDeviceGetHandleByIndex, index)
        if handle is None:
            continue
        rates = _or_none(pynvml.nvmlDeviceGetUtilizationRates, handle)
        memory = _or_none(pynvml.nvmlDeviceGetMemoryInfo, handle)
        milliwatts = _or_none(pynvml.nvmlDeviceGetPowerUsage, handle)
        compute, *others = (_pids(handle, kind) for kind in ("Compute", "Graphics", "MPSCompute"))
        gpus.append(
            {
                "index": index,
                "uuid": _or_none(pynvml.nvmlDeviceGetUUID, handle),
                "utilisation": None if rates is None else rates.gpu,
                "memory_mib": None if memory is None else memory.used >> 20,
                "temperature_c": _or_none(_FIELDS["temperature_c"], handle),
                "power_w": None if milliwatts is None else milliwatts / 1000,
                "pids": None if compute is None else sorted(compute.union(*filter(None, others))),
            }
        )
    return gpus


class Xids:
    """Hears of the GPUs' Xids from now on. Unlike the kernel log, that takes no privilege."""

    def __init__(self) -> None:
        self._events = _or_none(pynvml.nvmlEventSetCreate)
        self._watched = []
        for index in range((_or_none(pynvml.nvmlDeviceGetCount) or 0) if self._events else 0):
            with contextlib.suppress(pynvml.NVMLError):
                handle = pynvml.nvmlDeviceGetHandleByIndex(index)
                pynvml.nvmlDeviceRegisterEvents(handle, pynvml.nvmlEventTypeXidCriticalError, self._events)
                self._watched.append((index, bytes(handle)))

    def take(self) -> dict[str, Any]:
        """Those since the last call, and the GPUs that are still heard."""
        xids: list[tuple[int, int]] = []
        while self._watched and len(xids) < _MAX_XIDS:
            try:
                event = pynvml.nvmlEventSetWait_v2(self._events, 0)
            except pynvml.NVMLError as error:
                if error.value != pynvml.NVML_ERROR_TIMEOUT:
                    self._watched = []
                break
            named = [index for index, handle in self._watched if handle == bytes(event.device)]
            xids += [(index, event.eventData) for index in named or dict(self._watched)]
        return {"watched": [index for index, _ in self._watched], "xids": xids}


def _pids(handle: Any, kind: str) -> set[int] | None:
    # Drivers before 510 have only the second version of these calls.
    for version in ("_v3", "_v2"):
        function = getattr(pynvml, f"nvmlDeviceGet{kind}RunningProcesses{version}", None)
        processes = _or_none(function, handle) if function else None
        if processes is not None:
            return {process.pid for process in processes}
    return None


def _or_none(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except Exception:  # not only NVMLError: a call that an older driver lacks may raise NVMLLibraryMismatchError
        return None


def _describe(index: int) -> dict[str, Any]:
    problems: dict[str, int] = {}
    gpu: dict[str, Any] = {"index": index, "problems": problems}
    try:
        handle = pynvml.nvmlDeviceGetHandleByIndex(index)
    except pynvml.NVMLError as error:
        problems["handle"] = error.value
        return gpu
    for name, read in _FIELDS.items():
        try:
            gpu[name] = read(handle)
        except pynvml.NVMLError as error:
            if error.value == pynvml.NVML_ERROR_NOT_SUPPORTED:
                gpu[name] = None
            else:
                problems[name] = error.value
        except Exception:  # a call that this driver or this pynvml lacks, or a name that is not text
            problems[name] = pynvml.NVML_ERROR_UNKNOWN
    return gpu


def _links(handle: Any) -> list[dict[str, Any]] | None:
    links = []
    for number in range(_MAX_LINKS):
        try:
            active = pynvml.nvmlDeviceGetNvLinkState(handle, number) == pynvml.NVML_FEATURE_ENABLED
        except pynvml.NVMLError as error:
            if error.value in _NO_SUCH_THING:
                continue
            raise
        speed = (_field(handle, _LINK_SPEED, number) or _field(handle, _COMMON_LINK_SPEED, 0)) if active else None
        links.append({"number": number, "active": active, "speed_gbs": speed / 1000 if speed else None})
    return links or None


def _field(handle: Any, field: int, scope: int) -> float | None:
    values = _or_none(pynvml.nvmlDeviceGetFieldValues, handle, [(field, scope)])
    if values is None or values[0].nvmlReturn != pynvml.NVML_SUCCESS or values[0].valueType >= len(_VALUE_TYPES):
        return None
    return float(getattr(values[0].value, _VALUE_TYPES[values[0].valueType]))


def _remapped_rows(handle: Any) -> dict[str, Any]:
    corrected, uncorrected, pending, failed = pynvml.nvmlDeviceGetRemappedRows(handle)
    return {"corrected": corrected, "uncorrected": uncorrected, "pending": bool(pending), "failed": bool(failed)}


def _retired_pages(handle: Any) -> dict[str, Any]:
    corrected, uncorrected = (len(pynvml.nvmlDeviceGetRetiredPages(handle, cause)) for cause in (0, 1))
    pending = bool(pynvml.nvmlDeviceGetRetiredPagesPendingStatus(handle))
    return {"corrected": corrected, "uncorrected": uncorrected, "pending": pending}


def _sram_threshold_exceeded(handle: Any) -> bool:
    status = pynvml.c_nvmlEccSramErrorStatus_v1_t()
    pynvml.nvmlDeviceGetSramEccErrorStatus(handle, pynvml.byref(status))
    return bool(status.bThresholdExceeded)


def _recovery_action(handle: Any) -> int | None:
    action = _field(handle, _RECOVERY_ACTION, 0)
    return None if action is None else int(action)


def _fabric_ready(handle: Any) -> bool | None:
    """On an NVSwitch system CUDA does not start until this holds, though every link is up."""
    info = pynvml.c_nvmlGpuFabricInfoV_t()
    if _or_none(pynvml.nvmlDeviceGetGpuFabricInfoV, handle, pynvml.byref(info)) is None:  # before driver 550
        info = pynvml.c_nvmlGpuFabricInfo_t()
        pynvml.nvmlDeviceGetGpuFabricInfo(handle, pynvml.byref(info))
    if info.state == pynvml.NVML_GPU_FABRIC_STATE_NOT_SUPPORTED:
        return None
    return bool(info.state == pynvml.NVML_GPU_FABRIC_STATE_COMPLETED and info.status == pynvml.NVML_SUCCESS)


def _throttling(handle: Any) -> list[str]:
    reasons = _or_none(pynvml.nvmlDeviceGetCurrentClocksEventReasons, handle)
    if reasons is None:  # the name before driver 535
        reasons = pynvml.nvmlDeviceGetCurrentClocksThrottleReasons(handle)
    return [name for bit, name in _THROTTLES.items() if reasons & bit]


def _ecc(kind: int, counter: int) -> Callable[[Any], int]:
    return lambda handle: pynvml.nvmlDeviceGetTotalEccErrors(handle, kind, counter)


_FIELDS: dict[str, Callable[[Any], Any]] = {
    "model": pynvml.nvmlDeviceGetName,
    "uuid": pynvml.nvmlDeviceGetUUID,
    "serial": pynvml.nvmlDeviceGetSerial,
    "pci": lambda handle: pynvml.nvmlDeviceGetPciInfo(handle).busId,
    "memory_mib": lambda handle: pynvml.nvmlDeviceGetMemoryInfo(handle).total >> 20,
    "mig": lambda handle: pynvml.nvmlDeviceGetMigMode(handle)[0] == pynvml.NVML_DEVICE_MIG_ENABLE,
    "inforom_valid": lambda handle: pynvml.nvmlDeviceValidateInforom(handle) is None,  # it raises when not
    "ecc_enabled": lambda handle: bool(pynvml.nvmlDeviceGetEccMode(handle)[0]),
    "volatile_corrected": _ecc(pynvml.NVML_MEMORY_ERROR_TYPE_CORRECTED, pynvml.NVML_VOLATILE_ECC),
    "volatile_uncorrected": _ecc(pynvml.NVML_MEMORY_ERROR_TYPE_UNCORRECTED, pynvml.NVML_VOLATILE_ECC),
    "aggregate_corrected": _ecc(pynvml.NVML_MEMORY_ERROR_TYPE_CORRECTED, pynvml.NVML_AGGREGATE_ECC),
    "aggregate_uncorrected": _ecc(pynvml.NVML_MEMORY_ERROR_TYPE_UNCORRECTED, pynvml.NVML_AGGREGATE_ECC),
    "sram_threshold_exceeded": _sram_threshold_exceeded,
    "repair_pending": lambda handle: any(pynvml.nvmlDeviceGetRepairStatus(handle)),
    "unrepairable_memory": lambda handle: bool(pynvml.nvmlDeviceGetUnrepairableMemoryFlag_v1(handle)),
    "recovery_action": _recovery_action,
    "fabric_ready": _fabric_ready,
    "remapped_rows": _remapped_rows,
    "retired_pages": _retired_pages,
    "links": _links,
    "temperature_c": lambda handle: pynvml.nvmlDeviceGetTemperature(handle, pynvml.NVML_TEMPERATURE_GPU),
    "power_limit_w": lambda handle: pynvml.nvmlDeviceGetEnforcedPowerLimit(handle) / 1000,
    "default_power_limit_w": lambda handle: pynvml.nvmlDeviceGetPowerManagementDefaultLimit(handle) / 1000,
    "pcie_width": pynvml.nvmlDeviceGetCurrPcieLinkWidth,
    "max_pcie_width": pynvml.nvmlDeviceGetMaxPcieLinkWidth,
    "throttling": _throttling,
}
