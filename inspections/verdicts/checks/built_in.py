"""The built-in tests other than the burn. One that did not run is a limit, unless nothing else proves the memory."""

import re
from collections.abc import Iterator
from functools import partial

from common.text import gpus_numbered
from common.verdicts import Verdict, worst
from inspections.observations import BuiltInTest
from inspections.verdicts.built_in import tests_of, worst_ending
from inspections.verdicts.check import Check, Found, Metric, On, Outcome, finding, limit_on
from inspections.verdicts.checks import ecc
from inspections.verdicts.checks.burn_coverage import LITTLE_MEMORY
from inspections.verdicts.unit import SeenGpu, Unit
from orders.terms import SPEEDS

WARM_SECONDS = 10  # until then a GPU runs on its boost clock


def _ran(name: str, unit: Unit) -> bool:
    return any(tests_of(gpu, name) for gpu in unit.gpus)


def _judge(name: str, gpu: SeenGpu, unit: Unit) -> Outcome:
    verdict, cell, reason = worst_ending(name, tests_of(gpu, name))
    return Outcome(verdict, reason, "No wrong result", cell, required=verdict is not Verdict.NOT_CHECKED)


def _judge_memory(gpu: SeenGpu, unit: Unit) -> Outcome:
    tests = tests_of(gpu, "memory")
    verdict, cell, reason = worst_ending("memory", tests)
    covered = max((test.covered or 0 for test in tests if test.state == "done"), default=0)
    if verdict is Verdict.PASSED and covered < LITTLE_MEMORY:
        verdict, cell = Verdict.NOT_CHECKED, "Incomplete"
        reason = "Less than half of the memory was free to be tested."
    needed = ecc.does_not_apply(gpu, unit)
    if needed and verdict is Verdict.NOT_CHECKED:
        reason += " Without ECC, only that test shows that the memory is sound."
    observed = f"OK, {covered:.0%} of the memory" if verdict is Verdict.PASSED else cell
    required = needed or verdict is not Verdict.NOT_CHECKED
    return Outcome(verdict, reason, "No wrong result", observed, required, cells=((cell, verdict),))


def _check(name: str, title: str, **parts: object) -> Check:
    judge = _judge_memory if name == "memory" else partial(_judge, name)

    def limits(unit: Unit) -> Iterator[Found]:
        reasons: dict[str, list[SeenGpu]] = {}
        for gpu in unit.gpus:
            if not (outcome := judge(gpu, unit)).required:
                reasons.setdefault(outcome.reason, []).append(gpu)
        for reason, gpus in reasons.items():
            yield from limit_on(gpus, title, reason)

    parts = {"applies": partial(_ran, name), **parts}
    return Check(key=name.replace("_", "-"), name=title, judge=judge, survey=limits, **parts)  # type: ignore[arg-type]


def _between(unit: Unit) -> Iterator[Found]:
    """Several GPUs and their links take part, so a fault is the unit's, and each GPU that saw it is in doubt."""
    for name, title in (("gpu_copies", "Copies between GPUs"), ("all_reduce", "All-reduce")):
        ends = [(gpu, *worst_ending(name, tests)) for gpu in unit.gpus if (tests := tests_of(gpu, name))]
        if not ends:
            continue
        key, verdicts = name.replace("_", "-"), [verdict for _, verdict, _, _ in ends]
        if bad := [verdict for verdict in verdicts if verdict in (Verdict.FAILED, Verdict.NEEDS_REVIEW)]:
            seen_by = [(gpu, reason) for gpu, verdict, _, reason in ends if verdict is worst(bad)]
            text = f"Seen on {gpus_numbered(gpu.index for gpu, _ in seen_by)}: {seen_by[0][1]}"
            yield finding(key, title, worst(bad), text)
            doubt = f"{title} went wrong. The fault can be in this GPU, in another or between them."
            yield from (On(gpu, finding(key, title, Verdict.NEEDS_REVIEW, doubt)) for gpu, _ in seen_by)
        elif Verdict.NOT_CHECKED in verdicts:
            reason = max((end for end in ends if end[1] is Verdict.NOT_CHECKED), key=lambda end: end[2] == "Not run")[3]
            yield from limit_on((end[0] for end in ends), title, reason)
        else:
            yield finding(key, title, Verdict.PASSED, f"No wrong value among {len(ends)} GPUs.")


def _slowest(key: str, gpu: SeenGpu) -> BuiltInTest | None:
    tests = [
        test
        for look in gpu.looks
        for test in (look.gpu.built_in or {}).values()
        if key in test.figures and test.state == "done" and not test.wrong
    ]
    return min(tests, key=lambda test: test.figures[key], default=None)


def speed(key: str, gpu: SeenGpu) -> float | None:
    test = _slowest(key, gpu)
    return float(f"{test.figures[key]:.4g}") if test else None


def _method(key: str, gpu: SeenGpu) -> str:
    """Another release of PyTorch brings other kernels, so it makes another test."""
    if not (test := _slowest(key, gpu)):
        return ""
    release = re.sub(r"(\d+\.\d+)\S*", r"\1", test.software)
    return f"{release}, {test.method}{', cold' if (test.seconds or WARM_SECONDS) < WARM_SECONDS else ''}"


def _all_reduce(unit: Unit) -> float | None:
    return min(filter(None, (speed("all_reduce_gbs", gpu) for gpu in unit.gpus)), default=None)


_SPEEDS = tuple(
    Metric(
        key=key,
        name=name,
        unit=unit,
        of_gpu=partial(speed, key),
        of_unit=_all_reduce if key == "all_reduce_gbs" else None,
        method=partial(_method, key),
        decimals=1,
        table="Speed",
    )
    for key, (name, unit) in SPEEDS.items()
)

CHECKS = (
    _check("compute", "Computes", guide="The driver's own library wrote a pattern to the GPU and read it back."),
    _check(
        "memory",
        "Memory test",
        applies=lambda unit: _ran("memory", unit) or any(ecc.does_not_apply(gpu, unit) for gpu in unit.gpus),
        guide="Patterns were written over the free memory, and read back. A GPU without ECC cannot pass without it.",
    ),
    _check("host_copies", "Host copies", columns={}),
    Check(
        key="between-gpus",
        applies=lambda unit: any(look.gpu.built_in for gpu in unit.gpus for look in gpu.looks),
        survey=_between,
        metrics=_SPEEDS,
    ),
)
