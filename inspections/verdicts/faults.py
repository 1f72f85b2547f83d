"""Tool failures, Xids, diagnostics and whatever else may be about one card or about the whole unit."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from common.text import counted, listed
from common.verdicts import Finding, Verdict
from inspections.observations import ERRORS, NA, Diagnostic, Reading
from inspections.verdicts.cards import SeenCard, Source, Unit
from inspections.verdicts.ecc import memory_faults
from inspections.verdicts.links import look_at_links
from inspections.verdicts.results import Flag, Limit
from inspections.verdicts.xids import Gravity, weigh

_HARDWARE_ERRORS = {"gpu-lost", "inforom-corrupt", "power-cable", "no-devices", "reset-required"}
_HOST_SETTINGS = re.compile(
    r"persistence mode|environment variable|graphics process|permissions|\blibrary|denylist|blacklist", re.IGNORECASE
)


@dataclass
class Faults:
    unit: Unit
    findings: dict[str, Finding] = field(default_factory=dict)
    of_card: dict[int, dict[str, Finding]] = field(default_factory=lambda: defaultdict(dict))
    flags: dict[int, list[Flag]] = field(default_factory=lambda: defaultdict(list))
    limits: list[Limit] = field(default_factory=list)

    def add(self, key: str, name: str, verdict: Verdict, text: str, card: SeenCard | None = None) -> None:
        """The same key twice keeps the worse verdict."""
        place = self.of_card[card.index] if card else self.findings
        key = f"gpu-{card.index}-{key}" if card else key
        order = list(Verdict)
        if key not in place or order.index(verdict) > order.index(place[key].verdict):
            passed = verdict is Verdict.PASSED
            place[key] = Finding(
                key=key, name=name, verdict=verdict, observed=text * passed, reason=text * (not passed)
            )

    def suspect(self, cards: list[SeenCard]) -> None:
        text = "A fault was found that cannot be tied to a card. It could be this one."
        for card in cards:
            self.add("unplaced-fault", "Fault on an unknown card", Verdict.NEEDS_REVIEW, text, card)

    def limit(self, check: str, reason: str) -> None:
        self.limits.append(Limit(check=check, reason=reason))


def find_faults(unit: Unit, link_speed: float) -> Faults:
    faults = Faults(unit)
    for source in unit.sources:
        _tool_error(faults, source.reading)
        _xids(faults, source.reading)
        if source.reading.tests is not None:
            _diagnostics(faults, source.reading, source.reading.tests)
        if source.reading.format == "nccl-tests":
            _collectives(faults, source)
    for card in unit.cards:
        for error in {look.gpu.error for look in card.looks if look.gpu.error}:
            faults.add(error, "Card state", Verdict.FAILED, ERRORS[error], card)
    _strays(faults, link_speed)
    if cut := list(dict.fromkeys(source.evidence.name for source in unit.sources if source.reading.cut)):
        text = f"Part of {listed(cut)} is missing or damaged, and could have shown a fault."
        faults.add("evidence-whole", "Evidence is whole", Verdict.NOT_CHECKED, text)
    return faults


def _tool_error(faults: Faults, reading: Reading) -> None:
    if not reading.error:
        return
    text, unit = ERRORS[reading.error], faults.unit
    if reading.error not in _HARDWARE_ERRORS:
        # Another tool may have done the work instead. What none did is not checked in its own right.
        if reading.error == "tool-missing" or reading.format == "nvml":
            faults.limit("Tools", text)
        else:
            faults.add(reading.error, "Tools", Verdict.NOT_CHECKED, text)
        return
    where = f" Its address is {listed(reading.lost)}." if reading.lost else ""
    faults.add(reading.error, "Card state", Verdict.FAILED, text + where)
    cards = [unit.card_at(pci=address) for address in reading.lost]
    for card in filter(None, cards):
        faults.add(reading.error, "Card state", Verdict.FAILED, text, card)
    if None in cards:
        faults.suspect([card for card in unit.cards if not card.pci])
    elif not cards and not any(gpu.error for gpu in reading.gpus):
        faults.suspect(unit.cards)


def _xids(faults: Faults, reading: Reading) -> None:
    unit = faults.unit
    for xid in reading.xids or ():
        gravity, text = weigh(xid)
        key, name, card = f"xid-{xid.code}", f"Xid {xid.code}", unit.card_at(uuid=xid.uuid, pci=xid.pci)
        if card and gravity is Gravity.HARDWARE:
            faults.add(key, name, Verdict.FAILED, text, card)
        elif card:
            faults.flags[card.index].append(Flag(key=key, text=text, needs_review=gravity is Gravity.WATCH))
        elif gravity is not Gravity.HARMLESS:
            text += f" It names the device at {xid.pci}, which cannot be tied to a card of this report."
            faults.add(key, name, Verdict.FAILED if gravity is Gravity.HARDWARE else Verdict.NEEDS_REVIEW, text)
            faults.suspect([each for each in unit.cards if not each.pci and not (xid.uuid and each.uuids)])
    for xid in reading.switch_xids or ():
        text = f"The kernel logged {'a fatal' if xid.fatal else 'an'} error of the NVSwitch at {xid.pci}."
        faults.add(f"sxid-{xid.code}", f"SXid {xid.code}", Verdict.FAILED if xid.fatal else Verdict.NEEDS_REVIEW, text)


def _diagnostics(faults: Faults, reading: Reading, tests: list[Diagnostic]) -> None:
    def names(some: list[Diagnostic]) -> str:
        return listed(list(dict.fromkeys(test.name for test in some)))

    name = "DCGM diagnostics"
    bad = [test for test in tests if test.status not in ("pass", "skip", "not run")]
    # DCGM 4 folds the host's settings and the card's remaps into one test, so there its message decides.
    broken = [test for test in bad if test.status == "fail" and not _is_setting(test)]
    passed = [test for test in tests if test.status == "pass"]
    for test in broken:
        cards = [card for card in faults.unit.cards if card.index == test.gpu]
        for card in cards:
            faults.add("dcgm", name, Verdict.FAILED, f"It failed DCGM's test {test.name}.", card)
        if not cards:
            faults.suspect(faults.unit.cards)
    if skipped := [test for test in tests if test.status in ("skip", "not run")]:
        faults.limit(name, f"DCGM skipped {names(skipped)}.")
    if broken:
        faults.add("dcgm", name, Verdict.FAILED, f"DCGM failed {names(broken)}.")
    elif reading.failure or reading.cut or not (passed or bad):
        faults.add("dcgm", name, Verdict.NOT_CHECKED, "DCGM did not complete its tests.")
    elif bad:
        text = f"DCGM did not pass {names(bad)}. This is a warning or a host setting, not a proven fault of a card."
        faults.add("dcgm", name, Verdict.NEEDS_REVIEW, text)
    else:
        faults.add("dcgm", name, Verdict.PASSED, f"{counted(len(passed), 'result')} passed.")


def _is_setting(test: Diagnostic) -> bool:
    if test.name.lower() != "software":
        return bool(_HOST_SETTINGS.search(test.name))
    return bool(_HOST_SETTINGS.search(test.message)) and not re.search(
        r"(?i)remap|retire|inforom|ecc|sram", test.message
    )


def _collectives(faults: Faults, source: Source) -> None:
    reading, name = source.reading, "nccl-tests"
    if reading.wrong:
        faults.add("nccl", name, Verdict.FAILED, f"Data came back wrong in {counted(reading.wrong, 'check')}.")
    elif reading.failure:
        faults.add("nccl", name, Verdict.FAILED, "The test broke off with a failure or gave wrong results.")
    elif reading.wrong is NA:
        faults.limit(name, f"{source.evidence.name} ran with validation off, so its “0 OK” checks nothing.")
    elif reading.wrong == 0 and not reading.cut:
        text = f"No wrong values; average bus bandwidth {reading.bus_bandwidth_gbs:g} GB/s."
        faults.add("nccl", name, Verdict.PASSED, text)


def _strays(faults: Faults, link_speed: float) -> None:
    """Good news about an unknown card counts for none. Bad news counts against the unit."""
    for look in faults.unit.strays:
        gpu, name = look.gpu, look.evidence.name
        faults.limit("Card matching", f"Some results in {name} name no card, so they pass none.")
        found = memory_faults(gpu)
        if gpu.burn and gpu.burn.verdict == "fail":
            found.append(gpu.burn.reason)
        if gpu.links is not None and (links := look_at_links(look, faults.unit, link_speed))[0] is Verdict.FAILED:
            found.append(links[2])
        if found:
            text = f"{name} shows a fault on a card that it does not name. {' '.join(found)}"
            faults.add("unplaced-fault", "Fault on an unknown card", Verdict.FAILED, text)
            faults.suspect(faults.unit.cards)
