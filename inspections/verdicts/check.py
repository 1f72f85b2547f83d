"""The shape of a hardware check, and what it gives."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from common.verdicts import Finding, Verdict
from inspections.verdicts.results import Flag, Limit
from inspections.verdicts.unit import SeenGpu, Unit


@dataclass(frozen=True)
class Outcome:
    """How a check ended on one GPU."""

    verdict: Verdict
    reason: str = ""
    expected: str = ""
    observed: str = ""
    required: bool = True  # false: it does not apply. Only the terms may decide that, never a missing reading.
    cells: tuple[tuple[str, Verdict], ...] = ()  # one for each of the check's columns; by default `observed`


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A number that a check reads from each GPU, or from the unit. None is not measured."""

    key: str  # released once a report holds it
    name: str
    unit: str = ""
    of_gpu: Callable[[SeenGpu], float | None] | None = None
    of_unit: Callable[[Unit], float | None] | None = None
    decimals: int = 0  # as shown
    bar: bool = False  # drawn against the unit's highest
    tracked: bool = True  # in the fleet list and the GPU's history
    method: Callable[[SeenGpu], str] | None = None  # makes it a speed, compared with others of the same method
    table: str = ""  # the heading of another table than the first
    part_of: str = ""  # the key of a metric in whose column the report shows it


@dataclass(frozen=True)
class On:
    """What a look at the whole unit found about one GPU."""

    gpu: SeenGpu
    found: Finding | Flag


Found = Finding | Limit | On


@dataclass(frozen=True, kw_only=True)
class Check:
    """Every part is optional. `judge` gives each GPU a verdict; `flags` and `survey` give only what they find."""

    key: str
    name: str | Callable[[Unit], str] = ""
    applies: Callable[[Unit], bool] = lambda unit: True  # else the report does not mention it
    judge: Callable[[SeenGpu, Unit], Outcome] | None = None
    columns: Mapping[str, str] | None = None  # headings by key, for what `judge` gives; by default its own
    flags: tuple[Callable[[SeenGpu], Iterable[Flag]], ...] = ()
    survey: Callable[[Unit], Iterable[Found]] = lambda unit: ()
    metrics: tuple[Metric, ...] = ()
    guide: str = ""  # under "How to read the results"

    def name_for(self, unit: Unit) -> str:
        return self.name(unit) if callable(self.name) else self.name

    def columns_for(self, unit: Unit) -> Mapping[str, str]:
        if self.columns is not None:
            return self.columns
        return {self.key: self.name_for(unit)} if self.judge else {}


def finding(key: str, name: str, verdict: Verdict, text: str) -> Finding:
    observed, reason = (text, "") if verdict is Verdict.PASSED else ("", text)
    return Finding(key=key, name=name, verdict=verdict, observed=observed, reason=reason)


def limit_on(gpus: Iterable[SeenGpu], check: str, reason: str) -> list[Limit]:
    numbers = tuple(gpu.index for gpu in gpus)
    return [Limit(check=check, reason=reason, gpus=numbers)] if numbers else []


def unplaced_fault(verdict: Verdict, text: str) -> Finding:
    return finding("unplaced-fault", "Fault on an unknown GPU", verdict, text)


def suspect(gpus: Iterable[SeenGpu]) -> list[On]:
    text = "A fault was found that cannot be tied to a GPU. It could be this one."
    return [On(gpu, unplaced_fault(Verdict.NEEDS_REVIEW, text)) for gpu in gpus]
