"""Whether the GPUs are the ones offered."""

from collections import Counter
from collections.abc import Iterator

from common.text import counted, listed
from common.verdicts import Finding, Verdict, worst
from inspections.observations import known
from inspections.verdicts.check import Check, Found, Metric, Outcome, limit_on
from inspections.verdicts.unit import VENDORS, SeenGpu, Unit
from orders.gpu_models import enough_memory, same_model, shares_memory
from orders.terms import Terms

RECOGNISED = "recognised"  # the key of the finding on the unit
ON_CPU = "The tests ran on the CPU, which proves nothing about a GPU."


class FoundTerms(Terms):
    """Nobody named a model, so these describe the commonest one that was found."""


def is_odd_one_out(gpu: SeenGpu, unit: Unit) -> bool:
    """Of another model than the rest, on a machine that nobody said should have only one."""
    return isinstance(unit.terms, FoundTerms) and same_model(unit.terms.gpu_model, known(gpu.seen.model)) is False


def describe(model: object, memory_mib: object) -> str:
    return f"{model or 'unnamed GPU'}{f', {memory_mib:,} MiB' if memory_mib else ''}"


def recognised(unit: Unit) -> str:
    if unit.terms.vendor == "cpu":
        return f"The CPU, in {counted(len(unit.gpus), 'process', 'processes')}" if unit.gpus else ""
    kinds = Counter(describe(gpu.seen.model, gpu.seen.memory_mib) for gpu in unit.gpus)
    each = [f"{n} × {kind}{' each' if n > 1 and kind.endswith('MiB') else ''}" for kind, n in kinds.items()]
    return "; ".join(each)


def _judge(gpu: SeenGpu, unit: Unit) -> Outcome:
    terms = unit.terms
    if terms.vendor == "cpu":
        return Outcome(Verdict.NOT_CHECKED, ON_CPU, "A GPU", "The CPU")
    models = {look.gpu.model: same_model(terms.gpu_model, look.gpu.model) for look in gpu.looks if look.gpu.model}
    memory = min((look.gpu.memory_mib for look in gpu.looks if isinstance(look.gpu.memory_mib, int)), default=None)
    verdict, reason = Verdict.PASSED, ""
    if is_odd_one_out(gpu, unit):
        verdict = Verdict.NEEDS_REVIEW
        reason = f"It is no {terms.gpu_model}, and only one model's memory and links are judged at a time."
    elif others := [model for model, same in models.items() if same is False]:
        verdict, reason = Verdict.FAILED, f"The GPU is named {others[0]}, and the offer is for {terms.gpu_model}."
    elif memory is not None and not enough_memory(terms.memory_mib, memory):
        verdict, reason = Verdict.FAILED, f"The GPU has {memory:,} MiB, and the offer says {terms.memory_mib:,} MiB."
    elif not any(models.values()):
        verdict, reason = Verdict.NOT_CHECKED, "No evidence names the model fully enough to compare with the offer."
    elif memory is None and not shares_memory(terms.gpu_model):
        verdict, reason = Verdict.NOT_CHECKED, "No evidence gives the GPU's memory."
    elif unit.registered and not gpu.uuids:
        verdict, reason = Verdict.NEEDS_REVIEW, "With no UUID of its own, it may not be one of the unit's GPUs."
    elif unit.registered and len(unit.registered) >= unit.expected and gpu.uuids.isdisjoint(unit.registered):
        verdict, reason = Verdict.NEEDS_REVIEW, "Its UUID is not among those registered for this unit."
    return Outcome(verdict, reason, describe(terms.gpu_model, terms.memory_mib), describe(gpu.seen.model, memory))


def absent_gpus(unit: Unit) -> list[str | None]:
    """One entry for each GPU that should be there and is in no evidence: its UUID, if that is known."""
    if not (unit.gpus or unit.sampled):
        return []
    seen = {uuid for gpu in unit.gpus for uuid in gpu.uuids}
    unseen: list[str | None] = [uuid for key, uuid in unit.registered.items() if key not in seen]
    nameless = sum(not gpu.uuids for gpu in unit.gpus)
    if nameless:  # any of the unseen UUIDs could be theirs
        unseen = [None] * (len(unseen) - nameless)
    return unseen + [None] * (unit.expected - len(unit.gpus) - len(unseen))


def absence(unit: Unit) -> tuple[Verdict, str]:
    """A GPU that is not listed has failed, unless no evidence could have listed it."""
    if unit.sampled:
        return Verdict.NOT_CHECKED, "It was not examined."
    lists = [source.reading for source in unit.sources if source.reading.gpus]
    if any(not reading.cut and (reading.attached or 0) <= len(reading.gpus) for reading in lists):
        partial = any((reading.attached or 0) >= unit.expected > len(unit.gpus) for reading in lists)
        if not partial:
            return Verdict.FAILED, "The GPU should be in the unit, and no evidence shows it."
    return Verdict.NOT_CHECKED, "The evidence is cut short or covers only some of the GPUs."


def _recognition(unit: Unit) -> Finding:
    terms, absent = unit.terms, absent_gpus(unit)
    problems: list[tuple[Verdict, str]] = []
    if not unit.gpus:
        others = [source.reading.vendor for source in unit.foreign if source.reading.gpus]
        others = [vendor for vendor in others if vendor in VENDORS]
        if others:
            found, wanted = VENDORS.get(others[0] or "", "other"), VENDORS.get(terms.vendor, terms.vendor)
            problems.append((Verdict.FAILED, f"The evidence shows {found} GPUs, and the offer is for {wanted}."))
        else:
            problems.append((Verdict.NOT_CHECKED, "No evidence lists the GPUs."))
    if absent and unit.sampled:
        problems.append((Verdict.NOT_CHECKED, f"{len(unit.gpus)} of {counted(unit.expected, 'GPU')} examined."))
    elif absent:
        shown = f"{unit.expected - min(len(absent), unit.expected)} of {counted(unit.expected, 'GPU')} found"
        problems.append((absence(unit)[0], f"{shown}; {len(absent)} {'is' if len(absent) == 1 else 'are'} missing."))
    if len(unit.gpus) > max([unit.expected, *(len(source.reading.gpus) for source in unit.sources)]):
        problems.append((Verdict.NEEDS_REVIEW, "The evidence names different GPUs, so it may be of two machines."))
    groups: dict[tuple[Verdict, str], list[str]] = {}
    for gpu in unit.gpus:
        if (outcome := _judge(gpu, unit)).verdict is not Verdict.PASSED:
            groups.setdefault((outcome.verdict, outcome.reason), []).append(str(gpu.index))
    problems += [(verdict, f"GPU {listed(numbers)}: {reason}") for (verdict, reason), numbers in groups.items()]
    return Finding(
        key=RECOGNISED,
        name="GPUs recognised",
        verdict=worst(verdict for verdict, _ in problems) if problems else Verdict.PASSED,
        expected=f"{unit.expected} × {describe(terms.gpu_model, terms.memory_mib)}",
        observed=recognised(unit) or "None",
        reason=" ".join(reason for _, reason in problems[:10]),
    )


def _survey(unit: Unit) -> Iterator[Found]:
    yield _recognition(unit)
    if unit.terms.vendor == "cpu":
        return
    yield from limit_on(
        (gpu for gpu in unit.gpus if not gpu.uuids),
        "GPU matching",
        "The UUID is missing, masked or repeated, so the GPU cannot be recognised again at delivery.",
    )
    yield from limit_on(
        filter(_tied_by_number, unit.gpus),
        "GPU matching",
        "Some results are tied to the GPU only by its number, which can change when the machine restarts.",
    )


def _tied_by_number(gpu: SeenGpu) -> bool:
    """Within one live inspection or one paste the numbers cannot have changed."""
    return any(
        look.by_number and not (look.evidence.moment or look.gpu.burn or look.evidence is gpu.looks[0].evidence)
        for look in gpu.looks
    )


CHECK = Check(
    key="identity",
    name="Model and memory",
    judge=_judge,
    columns={},
    survey=_survey,
    metrics=(
        Metric(
            key="memory_mib", name="Memory", unit="MiB", of_gpu=lambda gpu: known(gpu.seen.memory_mib), tracked=False
        ),
    ),
)
