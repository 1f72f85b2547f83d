"""Run every check: a row for each GPU, and a limit for each check that was not completed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from common.text import listed
from common.verdicts import Finding, Verdict, worst
from inspections.observations import known
from inspections.verdicts.check import Check, Metric, On, Outcome
from inspections.verdicts.checks import CHECKS, identity
from inspections.verdicts.released import released_fields
from inspections.verdicts.results import (
    Assessment,
    Cell,
    Earlier,
    Evidence,
    Flag,
    GpuResult,
    Legend,
    Limit,
    Measurement,
)
from inspections.verdicts.unit import SeenGpu, Unit, gather
from orders.terms import Terms

_IN_LEGEND = ("key", "name", "unit", "decimals", "bar", "part_of", "table")


def assess(
    terms: Terms,
    evidence: Sequence[Evidence],
    *,
    known_uuids: Iterable[str] = (),
    reported_errors: Mapping[str, int] | None = None,
    earlier: Sequence[Earlier] = (),
    sampled: bool = False,
) -> Assessment:
    """`known_uuids` are the GPUs registered for the unit; each must be found.

    `reported_errors` has each GPU's aggregate count of uncorrected errors in its last report, by UUID.
    `earlier` gives the baselines, oldest first. With `sampled`, a GPU that no evidence shows was only not examined.
    """
    reported = {uuid.lower(): count for uuid, count in (reported_errors or {}).items()}
    unit = replace(gather(terms, evidence, list(known_uuids), reported, earlier), sampled=sampled)
    checks = [check for check in CHECKS if check.applies(unit)]
    surveyed = [found for check in checks for found in check.survey(unit)]
    about: dict[int, list[Finding | Flag]] = defaultdict(list)
    for each in surveyed:
        if isinstance(each, On):
            about[each.gpu.index].append(each.found)
    spare = (index for index in count() if all(gpu.index != index for gpu in unit.gpus))
    rows = [_present(gpu, unit, checks, about[gpu.index]) for gpu in unit.gpus]
    rows += [_absent(next(spare), uuid, unit, checks) for uuid in identity.absent_gpus(unit)]
    rows.sort(key=lambda row: row.index)
    findings = _worst_of_each(surveyed)
    verdict = worst([*(row.verdict for row in rows), *(each.verdict for each in findings if each.required)])
    limits = [*_unfinished(rows, findings), *(each for each in surveyed if isinstance(each, Limit))]
    return Assessment(
        verdict=verdict,
        summary=identity.ON_CPU
        if terms.vendor == "cpu" and verdict is Verdict.NOT_CHECKED
        else _summary(verdict, rows, findings),
        recognised=identity.recognised(unit),
        driver=next((source.reading.driver for source in unit.sources if source.reading.driver), None) or None,
        link_name=unit.link_name,
        findings=findings,
        gpus=tuple(rows),
        limits=tuple(dict.fromkeys(limits)),
        measurements=tuple(
            Measurement(metric.key, value, metric.unit)
            for metric in _metrics(checks)
            if metric.of_unit and (value := metric.of_unit(unit)) is not None
        ),
        legend=Legend(
            columns=tuple(
                {"key": key, "name": name, "check": check.name_for(unit)}
                for check in checks
                for key, name in check.columns_for(unit).items()
            ),
            gpu_metrics=tuple({name: getattr(m, name) for name in _IN_LEGEND} for m in _metrics(checks) if m.of_gpu),
            unit_metrics=tuple({name: getattr(m, name) for name in _IN_LEGEND} for m in _metrics(checks) if m.of_unit),
            unit_checks=tuple(finding.key for finding in findings if finding.key != identity.RECOGNISED),
        ),
        guide=tuple({"term": check.name_for(unit), "text": check.guide} for check in checks if check.guide),
    )


def _metrics(checks: list[Check]) -> list[Metric]:
    return [metric for check in checks for metric in check.metrics]


def _worst_of_each(found: Iterable[object]) -> tuple[Finding, ...]:
    """Passing evidence never outvotes failing evidence."""
    by_key: dict[str, list[Finding]] = defaultdict(list)
    for each in found:
        if isinstance(each, Finding):
            by_key[each.key].append(each)
    return tuple(max(same, key=lambda finding: list(Verdict).index(finding.verdict)) for same in by_key.values())


def _present(gpu: SeenGpu, unit: Unit, checks: list[Check], surveyed: list[Finding | Flag]) -> GpuResult:
    seen = gpu.seen
    judged, row = _judged(gpu.index, unit, [(check, check.judge(gpu, unit)) for check in checks if check.judge])
    faults = tuple(replace(fault, key=f"gpu-{gpu.index}-{fault.key}") for fault in _worst_of_each(surveyed))
    noticed = [*(flag for check in checks for flags_of in check.flags for flag in flags_of(gpu)), *surveyed]
    flags = tuple(dict.fromkeys(each for each in noticed if isinstance(each, Flag)))
    outcomes = [(each.verdict, each.reason) for each in (*judged, *faults) if each.required]
    outcomes += [(Verdict.NEEDS_REVIEW, flag.text) for flag in flags if flag.needs_review]
    verdict = worst(outcome for outcome, _ in outcomes)
    measurements = tuple(
        Measurement(metric.key, value, metric.unit)
        for metric in _metrics(checks)
        if metric.of_gpu and (value := metric.of_gpu(gpu)) is not None
    )
    return GpuResult(
        index=gpu.index,
        uuid=gpu.uuid,
        serial=seen.serial if seen.serial and seen.serial.strip("0x") else None,
        pci=gpu.pci,
        model=known(seen.model),
        present=True,
        verdict=verdict,
        reason=" ".join(reason for outcome, reason in outcomes if outcome is verdict and reason),
        checks=(*judged, *faults),
        row=row,
        measurements=measurements,
        methods={m.key: method for m in _metrics(checks) if m.method and (method := m.method(gpu))},
        faults=faults,
        flags=flags,
        **released_fields(judged, row, measurements),
    )


def _absent(index: int, uuid: str | None, unit: Unit, checks: list[Check]) -> GpuResult:
    verdict, reason = identity.absence(unit)

    def outcome(check: Check) -> Outcome:
        if check is identity.CHECK:
            return Outcome(verdict, reason)
        word = "examined" if unit.sampled else "found"
        cells = ((f"Not {word}", Verdict.NOT_CHECKED),) * len(check.columns_for(unit))
        return Outcome(Verdict.NOT_CHECKED, f"It was not {word}.", cells=cells)

    judged, row = _judged(index, unit, [(check, outcome(check)) for check in checks if check.judge])
    return GpuResult(
        index=index,
        uuid=uuid,
        present=False,
        verdict=verdict,
        reason=reason,
        checks=judged,
        row=row,
        **released_fields(judged, row, ()),
    )


def _judged(
    index: int, unit: Unit, outcomes: list[tuple[Check, Outcome]]
) -> tuple[tuple[Finding, ...], tuple[Cell, ...]]:
    findings, row = [], []
    for check, outcome in outcomes:
        said = {name: value for name, value in vars(outcome).items() if name != "cells"}
        findings.append(Finding(key=f"gpu-{index}-{check.key}", name=check.name_for(unit), **said))
        columns = check.columns_for(unit)
        cells = outcome.cells or [(outcome.observed or outcome.verdict.label, outcome.verdict)] * len(columns)
        row += [Cell(key, *cell) for key, cell in zip(columns, cells, strict=True)]
    return tuple(findings), tuple(row)


def _unfinished(rows: list[GpuResult], findings: Sequence[Finding]) -> Iterator[Limit]:
    groups: dict[tuple[str, str], list[int]] = {}
    for row in rows:
        for finding in row.checks if row.present else ():
            if finding.required and finding.verdict is Verdict.NOT_CHECKED:
                groups.setdefault((finding.name, finding.reason), []).append(row.index)
        if not row.present:
            groups.setdefault(("All checks", row.burn.reason.replace("It", "The GPU", 1)), []).append(row.index)
    for (check, reason), numbers in groups.items():
        yield Limit(check=check, reason=reason, gpus=tuple(numbers))
    for finding in findings:
        if finding.verdict is Verdict.NOT_CHECKED and not (finding.key == identity.RECOGNISED and rows):
            yield Limit(check=finding.name, reason=finding.reason)


def _summary(verdict: Verdict, rows: list[GpuResult], findings: Sequence[Finding]) -> str:
    numbers = [str(row.index) for row in rows if row.verdict is verdict]
    if verdict is Verdict.PASSED:
        return "The GPU passed." if len(rows) == 1 else f"All {len(rows)} GPUs passed."
    if not numbers:
        return next(finding.reason for finding in findings if finding.verdict is verdict)
    which = f"GPU {numbers[0]}" if len(numbers) == 1 else f"GPUs {listed(numbers)}"
    if len(numbers) == len(rows) > 1:
        which = f"All {len(rows)} GPUs"
    if verdict is Verdict.FAILED:
        return f"{which} failed."
    if verdict is Verdict.NEEDS_REVIEW:
        return f"No check failed. {which} should be looked at."
    checks = [each for row in rows for each in (row.checks if row.present else [row.identity])]
    names = dict.fromkeys(each.name for each in checks if each.required and each.verdict is verdict)
    return f"No check failed. {which} could not be fully checked: {', '.join(names)}."
