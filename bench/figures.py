"""What a measurement gives, and how its sides take turns."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

Times = dict[str, list[float]]


class Failed(Exception):
    """Timed work did not do its job, so its time means nothing."""


def confirm(condition: object, otherwise: str) -> None:
    if not condition:
        raise Failed(otherwise)


@dataclass(frozen=True)
class Figure:
    value: float
    raw: Times  # each name ends in its unit
    details: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Sizes:
    hosts: int = 32
    sockets: int = 200
    lines: int = 15
    events: int = 20_000
    orders: int = 100_000
    requests: int = 60
    files: int = 100_000
    large_mib: int = 2048
    array_mib: int = 1024
    rows: int = 250_000
    long_runs: int = 200
    watched_seconds: int = 25
    quiet_runs: int = 1000
    quiet_seconds: int = 60
    log_lines: int = 1_000_000
    imported_kib: int = 10 * 1024
    most_files: int = 250_000
    burn_seconds: int = 2
    servers: int = 16
    report_servers: int = 72
    rack_burn_seconds: int = 30
    paid_orders: int = 20
    rounds: int = 3


QUICK = Sizes(
    hosts=2,
    sockets=3,
    lines=2,
    events=200,
    orders=1000,
    requests=2,
    files=200,
    large_mib=2,
    array_mib=1,
    rows=100,
    long_runs=2,
    watched_seconds=1,
    quiet_runs=2,
    quiet_seconds=3,
    log_lines=1000,
    imported_kib=100,
    most_files=5000,  # with fewer, hashing can end between two looks at its memory
    burn_seconds=0,
    servers=2,
    report_servers=2,
    rack_burn_seconds=1,
    paid_orders=2,
    rounds=1,
)


def interleaved(sides: Mapping[str, Callable[[], float]], rounds: int) -> Times:
    """Each side times itself. The order turns round, so that none always runs in another's wake."""
    times: Times = {name: [] for name in sides}
    for number in range(rounds):
        for name in list(sides)[:: -1 if number % 2 else 1]:
            times[name].append(sides[name]())
    return times


def ratio(over: Sequence[float], under: Sequence[float]) -> float:
    return statistics.median(over) / statistics.median(under)


def percentile(values: Sequence[float], percent: int) -> float:
    """By nearest rank, so it is a value that was seen."""
    return sorted(values)[-(-len(values) * percent // 100) - 1]


def spread(values: Sequence[float]) -> dict[str, float]:
    return {"median": statistics.median(values), "min": min(values), "max": max(values), "count": len(values)}
