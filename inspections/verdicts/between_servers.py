"""An all-reduce among all servers and, if that went badly, in pairs to find the one at fault."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from common.text import listed
from common.verdicts import Finding, Verdict
from inspections.observations import Reading
from inspections.readers.nccl import WRONG_RESULTS
from inspections.verdicts.checks.network import SLOW
from orders.terms import Terms

NAME = "All-reduce between servers"


@dataclass(frozen=True)
class Ending:
    wrong: int = 0
    broke_off: bool = False  # after it had begun
    gbs: float | None = None  # the bus bandwidth, if it came to its end
    error: str = ""


@dataclass(frozen=True)
class GroupTest:
    servers: tuple[str, ...]
    endings: tuple[Ending, ...]  # of those that told of theirs

    @property
    def gbs(self) -> float | None:
        speeds = [each.gbs for each in self.endings if each.gbs is not None]
        return min(speeds) if speeds and len(speeds) == len(self.servers) else None

    def fault(self, terms: Terms) -> tuple[Verdict, str] | None:
        stated = (terms.network_ports or 0) * (terms.network_gbits or 0) / 8
        if any(each.wrong for each in self.endings):
            return Verdict.FAILED, "gave wrong sums"
        if any(each.broke_off for each in self.endings):
            return Verdict.NEEDS_REVIEW, "broke off"
        if self.gbs is not None and self.gbs < SLOW * stated:
            return Verdict.NEEDS_REVIEW, f"ran at {self.gbs:,.3g} GB/s, under half of the ports' {stated:,g} GB/s"
        return None


def ending_of(reading: Reading) -> Ending:
    """Of one server, from all its GPUs' processes."""
    tests = [test for gpu in reading.gpus if (test := (gpu.built_in or {}).get("all_reduce"))]
    speeds = [test.figures["all_reduce_gbs"] for test in tests if test.state == "done" and test.figures]
    done = bool(speeds) and len(speeds) == len(reading.gpus)
    return Ending(
        wrong=sum(test.wrong for test in tests),
        broke_off=not done and any(test.checked for test in tests),
        gbs=min(speeds) if done else None,
        error=next((test.error for test in tests if test.error), ""),
    )


def of_log(reading: Reading, servers: Sequence[str]) -> GroupTest:
    """An imported run of nccl-tests. Without validation it proves nothing, however fast it was."""
    whole = reading.wrong == 0 and not (reading.cut or reading.failure)
    ending = Ending(
        wrong=reading.wrong or int(reading.failure == WRONG_RESULTS),
        broke_off=bool(reading.failure and not reading.could_not_run),
        gbs=reading.peak_bandwidth_gbs if whole else None,
        error="The imported log has no whole all-reduce with validation.",
    )
    return GroupTest(tuple(servers), (ending,) * max(len(servers), 1))


def pairings(servers: Sequence[str]) -> list[list[tuple[str, str]]]:
    """Rounds in which each server meets both its neighbours on a ring, and none is in two pairs at once."""
    if len(servers) < 3:
        return []
    pairs = list(zip(servers, [*servers[1:], servers[0]], strict=True))
    last = [[pairs.pop()]] if len(pairs) % 2 else []
    return [pairs[::2], pairs[1::2], *last]


def judge(terms: Terms, servers: Sequence[str], tests: Sequence[GroupTest]) -> list[tuple[str, Finding]]:
    """Each finding with the server that it is about, if any. A sound all-reduce never makes up for a bad one."""
    finding, stated = partial(Finding, key="between-servers", name=NAME), bool(terms.network_ports)
    bad = [(test, *fault) for test in tests if (fault := test.fault(terms))]
    if not bad:
        whole = [test for test in tests if set(test.servers) >= set(servers)]
        if whole and whole[-1].gbs is not None:  # nor does an older one for one that could not run
            observed = f"No wrong sum among {len(servers)} servers, at {whole[-1].gbs:,.3g} GB/s."
            return [("", finding(verdict=Verdict.PASSED, observed=observed))]
        return [
            ("", finding(verdict=Verdict.NOT_CHECKED, required=stated, reason=_why_unproved(servers, whole or tests)))
        ]
    sound = {name for test in tests if test.gbs is not None and not test.fault(terms) for name in test.servers}
    blamed = []
    for name in (name for name in servers if name not in sound):
        own = [each for each in bad if len(each[0].servers) == 2 and name in each[0].servers]
        partners = [other for test, _, _ in own for other in test.servers if other != name]
        if own and set(partners) <= sound:
            _, verdict, words = _worst(own)
            reason = f"It {words} with {listed(sorted(set(partners)))}, which did well with others."
            blamed.append((name, finding(verdict=verdict, reason=reason)))
    test, verdict, words = _worst(bad)
    where = (
        f"Pairs point to {listed([name for name, _ in blamed])}."
        if blamed
        else "The tests do not show which server is at fault."
    )
    among = f"Among {len(test.servers)} servers it" if len(test.servers) > 1 else "It"
    reason = f"{among} {words}. {where}"
    return [("", finding(verdict=verdict, reason=reason)), *blamed]


def _worst(faults: list[tuple[GroupTest, Verdict, str]]) -> tuple[GroupTest, Verdict, str]:
    return min(faults, key=lambda each: each[1] is not Verdict.FAILED)


def _why_unproved(servers: Sequence[str], tests: Sequence[GroupTest]) -> str:
    if not tests:
        return "It did not run. It follows a live inspection with a burn."
    if any(each.gbs is not None for each in tests[-1].endings) and (
        absent := [name for name in servers if name not in tests[-1].servers]
    ):
        return f"It left out {listed(absent)}."
    return f"It could not run. {next((each.error for each in tests[-1].endings if each.error), '')}".strip()
