"""The results of nccl-tests and nvbandwidth, which are about the unit and not one GPU."""

from collections.abc import Iterator

from common.text import counted
from common.verdicts import Verdict
from inspections.observations import NA
from inspections.verdicts.check import Check, Found, finding
from inspections.verdicts.results import Limit
from inspections.verdicts.unit import Source, Unit

_KEYS = {"nccl-tests": "nccl", "nvbandwidth": "nvbandwidth"}


def _survey(unit: Unit) -> Iterator[Found]:
    for source in unit.sources:
        if source.reading.format in _KEYS:
            yield from _collectives(source, unit)


def _collectives(source: Source, unit: Unit) -> Iterator[Found]:
    reading = source.reading
    key, name = _KEYS[reading.format], reading.format
    if reading.wrong:
        yield finding(key, name, Verdict.FAILED, f"Data came back wrong in {counted(reading.wrong, 'check')}.")
    elif reading.could_not_run:
        text = "The test could not run, which says nothing about the hardware. Its log gives the cause."
        yield finding(key, name, Verdict.NOT_CHECKED, text)
    elif reading.failure:
        yield finding(key, name, Verdict.FAILED, "The test broke off with a failure or gave wrong results.")
    elif reading.wrong is NA:
        yield Limit(check=name, reason=f"{source.evidence.name} ran with validation off, so its “0 OK” checks nothing.")
    elif reading.ranks == 1 or (reading.ranks is None and reading.bus_bandwidth_gbs == 0):
        yield Limit(check=name, reason=f"{source.evidence.name} shows no data sent between GPUs, so it tested no link.")
    elif reading.wrong == 0 and not reading.cut:
        if reading.ranks and reading.ranks < unit.expected:
            reason = f"{source.evidence.name} covers only {reading.ranks} of the {unit.expected} GPUs."
            yield Limit(check=name, reason=reason)
        text = f"No wrong values; average bus bandwidth {reading.bus_bandwidth_gbs:g} GB/s."
        yield finding(key, name, Verdict.PASSED, text)


CHECK = Check(key="nccl", survey=_survey)
