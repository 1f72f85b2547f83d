"""Whether the cards are the ones offered."""

from collections import Counter

from common.text import counted, listed
from common.verdicts import Finding, Verdict, worst
from inspections.verdicts.cards import VENDORS, SeenCard, Unit
from orders.gpu_models import enough_memory, same_model


def describe(model: object, memory_mib: object) -> str:
    return f"{model or 'unnamed GPU'}{f', {memory_mib:,} MiB' if memory_mib else ''}"


def recognised(unit: Unit) -> str:
    kinds = Counter(describe(card.gpu.model, card.gpu.memory_mib) for card in unit.cards)
    each = [f"{n} × {kind}{' each' if n > 1 and kind.endswith('MiB') else ''}" for kind, n in kinds.items()]
    return "; ".join(each)


def judge_identity(card: SeenCard, unit: Unit) -> Finding:
    terms = unit.terms
    models = {look.gpu.model: same_model(terms.gpu_model, look.gpu.model) for look in card.looks if look.gpu.model}
    memory = min((look.gpu.memory_mib for look in card.looks if isinstance(look.gpu.memory_mib, int)), default=None)
    verdict, reason = Verdict.PASSED, ""
    if others := [model for model, same in models.items() if same is False]:
        verdict, reason = Verdict.FAILED, f"The card is named {others[0]}, and the offer is for {terms.gpu_model}."
    elif memory is not None and not enough_memory(terms.memory_mib, memory):
        verdict, reason = Verdict.FAILED, f"The card has {memory:,} MiB, and the offer says {terms.memory_mib:,} MiB."
    elif not any(models.values()):
        verdict, reason = Verdict.NOT_CHECKED, "No evidence names the model fully enough to compare with the offer."
    elif memory is None:
        verdict, reason = Verdict.NOT_CHECKED, "No evidence gives the card's memory."
    elif unit.registered and not card.uuids:
        verdict, reason = Verdict.NEEDS_REVIEW, "With no UUID of its own, it may not be one of the unit's cards."
    elif unit.registered and len(unit.registered) >= unit.expected and card.uuids.isdisjoint(unit.registered):
        verdict, reason = Verdict.NEEDS_REVIEW, "Its UUID is not among those registered for this unit."
    return Finding(
        key=f"gpu-{card.index}-identity",
        name="Model and memory",
        verdict=verdict,
        expected=describe(terms.gpu_model, terms.memory_mib),
        observed=describe(card.gpu.model, memory),
        reason=reason,
    )


def absent_cards(unit: Unit) -> list[str | None]:
    """One entry for each card that should be there and is in no evidence: its UUID, if that is known."""
    if not unit.cards:
        return []
    seen = {uuid for card in unit.cards for uuid in card.uuids}
    unseen: list[str | None] = [uuid for key, uuid in unit.registered.items() if key not in seen]
    nameless = sum(not card.uuids for card in unit.cards)
    if nameless:  # any of the unseen UUIDs could be theirs
        unseen = [None] * (len(unseen) - nameless)
    return unseen + [None] * (unit.expected - len(unit.cards) - len(unseen))


def absence(unit: Unit) -> tuple[Verdict, str]:
    """A card that is not listed has failed, unless no evidence could have listed it."""
    lists = [source.reading for source in unit.sources if source.reading.gpus]
    if any(not reading.cut and (reading.attached or 0) <= len(reading.gpus) for reading in lists):
        partial = any((reading.attached or 0) >= unit.expected > len(unit.cards) for reading in lists)
        if not partial:
            return Verdict.FAILED, "The card should be in the unit, and no evidence shows it."
    return Verdict.NOT_CHECKED, "The evidence is cut short or covers only some of the cards."


def judge_recognition(unit: Unit, identities: list[Finding]) -> Finding:
    terms, absent = unit.terms, absent_cards(unit)
    problems: list[tuple[Verdict, str]] = []
    if not unit.cards:
        others = [source.reading.vendor for source in unit.foreign if source.reading.gpus]
        if others:
            found, wanted = VENDORS.get(others[0] or "", "other"), VENDORS.get(terms.vendor, terms.vendor)
            problems.append((Verdict.FAILED, f"The evidence shows {found} cards, and the offer is for {wanted}."))
        else:
            problems.append((Verdict.NOT_CHECKED, "No evidence lists the GPUs."))
    if absent:
        shown = f"{unit.expected - min(len(absent), unit.expected)} of {counted(unit.expected, 'GPU')} found"
        problems.append((absence(unit)[0], f"{shown}; {len(absent)} {'is' if len(absent) == 1 else 'are'} missing."))
    if len(unit.cards) > max([unit.expected, *(len(source.reading.gpus) for source in unit.sources)]):
        problems.append((Verdict.NEEDS_REVIEW, "The evidence names different cards, so it may be of two machines."))
    groups: dict[tuple[Verdict, str], list[str]] = {}
    for card, finding in zip(unit.cards, identities, strict=True):
        if finding.verdict is not Verdict.PASSED:
            groups.setdefault((finding.verdict, finding.reason), []).append(str(card.index))
    problems += [(verdict, f"GPU {listed(cards)}: {reason}") for (verdict, reason), cards in groups.items()]
    return Finding(
        key="recognised",
        name="GPUs recognised",
        verdict=worst(verdict for verdict, _ in problems) if problems else Verdict.PASSED,
        expected=f"{unit.expected} × {describe(terms.gpu_model, terms.memory_mib)}",
        observed=recognised(unit) or "None",
        reason=" ".join(reason for _, reason in problems[:10]),
    )
