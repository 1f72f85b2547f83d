"""A server's InfiniBand or RoCE ports, against what the offer states."""

from collections.abc import Iterator

from common.text import counted, listed
from common.verdicts import Verdict
from inspections.observations import Port
from inspections.verdicts.check import Check, Found, Metric, finding
from inspections.verdicts.results import Limit
from inspections.verdicts.unit import Unit

SLOW = 0.5  # of the stated rate. One stream seldom fills a port, but a sound one gives more than this.


def _readings(unit: Unit) -> dict[str, list[Port]]:
    ports: dict[str, list[Port]] = {}
    for port in (port for source in unit.sources for port in source.reading.ports or ()):
        ports.setdefault(port.name, []).append(port)
    return ports


def _ports(unit: Unit) -> Iterator[Found]:
    stated, rate, ports = unit.terms.network_ports, unit.terms.network_gbits or 0, _readings(unit)
    if not stated:
        return
    short = {}
    for name, looks in ports.items():
        if any(look.active is False for look in looks):
            short[name] = f"{name} is not active"
        elif (slowest := min((look.gbits for look in looks if look.gbits is not None), default=rate)) < rate:
            short[name] = f"{name} runs at {slowest:g} Gb/s"
    proved = [name for name, looks in ports.items() if any(look.active and look.gbits for look in looks)]
    sound = [name for name in proved if name not in short]
    offered = counted(stated, "active port") + f" of {rate} Gb/s" * bool(rate)
    # ibstat may have been asked for one adapter, or pasted in part.
    every = len(ports) >= stated or any(source.reading.format == "network-ports" for source in unit.sources)
    if len(sound) >= stated:
        verdict, text = (
            Verdict.PASSED,
            f"{counted(len(sound), 'port')} active{f', at {rate} Gb/s or more' * bool(rate)}.",
        )
    elif every and len(ports) - len(short) < stated:
        verdict = Verdict.FAILED
        text = f"It has {len(sound)} of the offer's {offered}{f': {listed([*short.values()])}' * bool(short)}."
    else:
        verdict, text = Verdict.NOT_CHECKED, f"The evidence shows {len(sound)} of the offer's {offered}."
    yield finding("network-ports", "Network ports", verdict, text)


def _errors(unit: Unit) -> Iterator[Found]:
    """Only a rise counts: cabling a machine leaves counts behind."""
    risen = []
    for name, looks in _readings(unit).items():
        counts = [look.errors for look in looks if look.errors]
        rises = {key: counts[-1].get(key, 0) - count for key, count in counts[0].items()} if counts else {}
        risen += [f"{name} counted {rise:,} more {key}" for key, rise in rises.items() if rise > 0]
    if risen:
        yield finding("network-errors", "Network errors", Verdict.NEEDS_REVIEW, f"{listed(risen)}.")


def _write_speed(unit: Unit) -> float | None:
    return min((speed for source in unit.sources if (speed := source.reading.rdma_gbits) is not None), default=None)


def _survey(unit: Unit) -> Iterator[Found]:
    yield from _ports(unit)
    yield from _errors(unit)
    speed, rate = _write_speed(unit), unit.terms.network_gbits
    if speed is not None and rate:
        verdict = Verdict.NEEDS_REVIEW if speed < SLOW * rate else Verdict.PASSED
        yield finding(
            "rdma-write", "ib_write_bw", verdict, f"{speed:,g} Gb/s, on ports that are offered as {rate} Gb/s."
        )
    elif speed is None and any(source.reading.format == "ib-write-bw" for source in unit.sources):
        yield Limit(check="ib_write_bw", reason="It sent no message of 64 KiB or more, so it did not measure the link.")


CHECK = Check(
    key="network",
    applies=lambda unit: (
        bool(unit.terms.network_ports or _readings(unit))
        or any(source.reading.format == "ib-write-bw" for source in unit.sources)
    ),
    survey=_survey,
    metrics=(Metric(key="rdma_write_gbits", name="RDMA write", unit="Gb/s", decimals=1, of_unit=_write_speed),),
)
