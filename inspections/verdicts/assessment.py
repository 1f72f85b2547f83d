"""Put the judgements together: a row for each card, and a limit for each check that was not completed."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from common.text import counted, listed
from common.verdicts import Finding, Verdict, worst
from inspections.observations import known
from inspections.verdicts import ecc
from inspections.verdicts.burn import burn_limits, judge_burn
from inspections.verdicts.cards import VENDORS, SeenCard, Unit, gather
from inspections.verdicts.faults import Faults, find_faults
from inspections.verdicts.flags import flags_of
from inspections.verdicts.identity import absence, absent_cards, judge_identity, judge_recognition, recognised
from inspections.verdicts.links import full_speed, judge_links
from inspections.verdicts.results import Assessment, Cells, EccCounts, Evidence, GpuResult, Limit
from orders.terms import Terms


def assess(terms: Terms, evidence: Sequence[Evidence], *, known_uuids: Iterable[str] = ()) -> Assessment:
    """`known_uuids` are the cards registered for the unit; each must be found."""
    unit = gather(terms, evidence, list(known_uuids))
    speed = full_speed(unit)
    faults = find_faults(unit, speed)
    present = [_row(card, unit, faults, speed) for card in unit.cards]
    taken = {card.index for card in unit.cards}
    spare = (index for index in count() if index not in taken)
    rows = sorted(present + [_absent(next(spare), uuid, unit) for uuid in absent_cards(unit)], key=lambda r: r.index)
    findings = (judge_recognition(unit, [row.identity for row in present]), *faults.findings.values())
    verdict = worst([*(finding.verdict for finding in findings), *(row.verdict for row in rows)])
    return Assessment(
        verdict=verdict,
        summary=_summary(verdict, rows, findings),
        recognised=recognised(unit),
        driver=next((source.reading.driver for source in unit.sources if source.reading.driver), None) or None,
        link_name=unit.link_name,
        findings=findings,
        gpus=tuple(rows),
        limits=tuple(dict.fromkeys([*_unfinished(rows, findings), *_doubts(unit), *burn_limits(unit), *faults.limits])),
    )


def _row(card: SeenCard, unit: Unit, faults: Faults, speed: float) -> GpuResult:
    gpu, counts = card.gpu, ecc.counts_of(card.gpu)
    identity, memory = judge_identity(card, unit), ecc.judge_ecc(card, unit)
    (burn, burn_cell), (links, links_cell) = judge_burn(card, unit), judge_links(card, unit, speed)
    own_faults = tuple(faults.of_card[card.index].values())
    flags = tuple(dict.fromkeys([*flags_of(card), *faults.flags[card.index]]))
    outcomes = [(each.verdict, each.reason) for each in (identity, burn, links, memory, *own_faults) if each.required]
    outcomes += [(Verdict.NEEDS_REVIEW, flag.text) for flag in flags if flag.needs_review]
    verdict = worst(outcome for outcome, _ in outcomes)
    return GpuResult(
        index=card.index,
        uuid=card.uuid,
        serial=gpu.serial if gpu.serial and gpu.serial.strip("0x") else None,
        pci=card.pci,
        model=known(gpu.model),
        memory_mib=known(gpu.memory_mib),
        present=True,
        verdict=verdict,
        reason=" ".join(reason for outcome, reason in outcomes if outcome is verdict and reason),
        identity=identity,
        burn=burn,
        links=links,
        ecc=memory,
        faults=own_faults,
        cells=Cells(
            burn=burn_cell,
            links=links_cell,
            ecc_corrected=ecc.cell(gpu, counts.volatile_corrected, counts.aggregate_corrected),
            ecc_uncorrected=ecc.cell(gpu, counts.volatile_uncorrected, counts.aggregate_uncorrected),
        ),
        ecc_counts=counts,
        gflops=gpu.burn.gflops if gpu.burn else None,
        max_temperature_c=gpu.burn.max_temperature_c if gpu.burn else None,
        flags=flags,
    )


def _absent(index: int, uuid: str | None, unit: Unit) -> GpuResult:
    verdict, reason = absence(unit)

    def unchecked(key: str, name: str) -> Finding:
        return Finding(key=f"gpu-{index}-{key}", name=name, verdict=Verdict.NOT_CHECKED, reason="It was not found.")

    return GpuResult(
        index=index,
        uuid=uuid,
        serial=None,
        pci=None,
        model=None,
        memory_mib=None,
        present=False,
        verdict=verdict,
        reason=reason,
        identity=Finding(key=f"gpu-{index}-identity", name="Model and memory", verdict=verdict, reason=reason),
        burn=unchecked("burn", "gpu-burn"),
        links=unchecked("links", unit.link_name),
        ecc=unchecked("ecc", "ECC"),
        faults=(),
        cells=Cells(burn="Not found", links="Not found", ecc_corrected="Not found", ecc_uncorrected="Not found"),
        ecc_counts=EccCounts(),
        gflops=None,
        max_temperature_c=None,
        flags=(),
    )


def _unfinished(rows: list[GpuResult], findings: Sequence[Finding]) -> Iterator[Limit]:
    groups: dict[tuple[str, str], list[int]] = {}
    for row in rows:
        for finding in (row.identity, row.burn, row.links, row.ecc) if row.present else ():
            if finding.required and finding.verdict is Verdict.NOT_CHECKED:
                groups.setdefault((finding.name, finding.reason), []).append(row.index)
        if not row.present:
            groups.setdefault(("All checks", "The card was not found."), []).append(row.index)
    for (check, reason), cards in groups.items():
        yield Limit(check=check, reason=reason, gpus=tuple(cards))
    for finding in findings:
        if finding.verdict is Verdict.NOT_CHECKED and not (finding.key == "recognised" and rows):
            yield Limit(check=finding.name, reason=finding.reason)


def _doubts(unit: Unit) -> Iterator[Limit]:
    def about(cards: Iterable[SeenCard], check: str, reason: str) -> list[Limit]:
        numbers = tuple(card.index for card in cards)
        return [Limit(check=check, reason=reason, gpus=numbers)] if numbers else []

    yield from about(
        (card for card in unit.cards if not card.uuids),
        "Card matching",
        "The UUID is missing, masked or repeated, so the card cannot be recognised again at delivery.",
    )
    # Within one live inspection or one paste the numbers cannot have changed.
    yield from about(
        (
            card
            for card in unit.cards
            for first in card.looks[:1]
            if any(
                look.by_number and not (look.evidence.moment or look.gpu.burn or look.evidence is first.evidence)
                for look in card.looks
            )
        ),
        "Card matching",
        "Some results are tied to the card only by its number, which can change when the machine restarts.",
    )
    yield from about(
        (card for card in unit.cards if card.gpu.ecc and not ecc.remaps_read(card.gpu)),
        "Row remapping",
        "No evidence says whether a bad memory row or page is waiting to be replaced.",
    )
    if ecc.read_only_before_the_burn(unit):
        reason = "The counters were read only before the burn, so errors that it caused would not show."
        yield Limit(check="ECC", reason=reason)
    if unit.cards and unit.terms.vendor == "amd":
        yield Limit(check="ECC", reason="amd-smi gives one count, which may not cover the card's whole life.")
        yield Limit(check="Kernel log", reason="Kernel messages about AMD cards are not judged.")
    elif unit.cards and all(source.reading.xids is None for source in unit.sources):
        yield Limit(check="Kernel log", reason="No kernel log was read, so Xid errors were not looked for.")
    for source in unit.foreign:
        vendor = VENDORS.get(source.reading.vendor or "", "other")
        yield Limit(check="Evidence", reason=f"What {source.evidence.name} says of {vendor} cards does not count here.")
    for source in unit.sources:
        if unread := source.reading.unread:
            reason = f"{source.evidence.name} holds {counted(len(unread), 'command')} whose output was not understood."
            yield Limit(check="Evidence", reason=reason)


def _summary(verdict: Verdict, rows: list[GpuResult], findings: Sequence[Finding]) -> str:
    cards = [str(row.index) for row in rows if row.verdict is verdict]
    if verdict is Verdict.PASSED:
        return "The GPU passed." if len(rows) == 1 else f"All {len(rows)} GPUs passed."
    if not cards:
        return next(finding.reason for finding in findings if finding.verdict is verdict)
    which = f"GPU {cards[0]}" if len(cards) == 1 else f"GPUs {listed(cards)}"
    if len(cards) == len(rows) > 1:
        which = f"All {len(rows)} GPUs"
    if verdict is Verdict.FAILED:
        return f"{which} failed."
    if verdict is Verdict.NEEDS_REVIEW:
        return f"No check failed. {which} should be looked at."
    checks = [(row.identity, row.burn, row.links, row.ecc) if row.present else (row.identity,) for row in rows]
    names = dict.fromkeys(each.name for four in checks for each in four if each.required and each.verdict is verdict)
    return f"No check failed. {which} could not be fully checked: {', '.join(names)}."
