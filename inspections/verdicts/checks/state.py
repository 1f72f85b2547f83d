"""What a tool's own error says: that a GPU is in a bad state, or only that the tool could not work."""

from collections.abc import Iterator

from common.text import listed
from common.verdicts import Finding, Verdict
from inspections.observations import ERRORS, Reading
from inspections.verdicts.check import Check, Found, On, finding, suspect
from inspections.verdicts.results import Limit
from inspections.verdicts.unit import Unit

_HARDWARE_ERRORS = {"gpu-lost", "inforom-corrupt", "power-cable", "no-devices", "reset-required"}


def _survey(unit: Unit) -> Iterator[Found]:
    for reading in (source.reading for source in unit.sources):
        if not reading.error:
            continue
        if reading.error in _HARDWARE_ERRORS:
            yield from _place(reading.error, reading, unit)
        elif reading.error == "tool-missing" or reading.format == "nvml":
            # Another tool may have done the work instead. What none did is not checked in its own right.
            yield Limit(check="Tools", reason=ERRORS[reading.error])
        else:
            yield finding(reading.error, "Tools", Verdict.NOT_CHECKED, ERRORS[reading.error])
    for gpu in unit.gpus:
        yield from (On(gpu, _failed(look.gpu.error)) for look in gpu.looks if look.gpu.error)


def _place(error: str, reading: Reading, unit: Unit) -> Iterator[Found]:
    yield _failed(error, f" Its address is {listed(reading.lost)}." if reading.lost else "")
    lost = [unit.gpu_at(pci=address) for address in reading.lost]
    yield from (On(gpu, _failed(error)) for gpu in lost if gpu)
    if None in lost:
        yield from suspect(gpu for gpu in unit.gpus if not gpu.pci)
    elif not lost and not any(gpu.error for gpu in reading.gpus):
        yield from suspect(unit.gpus)


def _failed(error: str, where: str = "") -> Finding:
    # The fabric is most often down because a service on the host is.
    verdict = Verdict.NEEDS_REVIEW if error == "fabric-not-ready" else Verdict.FAILED
    return finding(error, "GPU state", verdict, ERRORS[error] + where)


CHECK = Check(key="state", survey=_survey)
