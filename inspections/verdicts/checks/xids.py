"""What the kernel log says about the hardware. A message is never quoted, since that can name someone's program."""

from collections.abc import Iterator

from common.verdicts import Verdict
from inspections.observations import DRIVER_EVENTS, Xid
from inspections.verdicts.check import Check, Found, On, finding, suspect
from inspections.verdicts.results import Flag, Limit
from inspections.verdicts.unit import Unit
from inspections.verdicts.xid_catalogue import NVLINK_5, RECOVERY_ACTION, Gravity, classify

_EVENTS = {
    **dict.fromkeys(("power-cable", "uncorrectable", "bad-pages", "off-bus"), Gravity.HARDWARE),
    **dict.fromkeys(("corrected", "page-fault"), Gravity.HARMLESS),
}


def _survey(unit: Unit) -> Iterator[Found]:
    for source in unit.sources:
        for xid in source.reading.xids or ():
            gravity, meaning = _meaning(xid)
            times = f" {xid.count:,} times" if xid.count > 1 else ""
            text = f"The kernel logged Xid {xid.code}{times}: {meaning}."
            yield from _place(unit, gravity, f"xid-{xid.code}", f"Xid {xid.code}", text, xid.pci, xid.uuid)
        for event in source.reading.driver_events or ():
            text = f"The kernel logged: {DRIVER_EVENTS[event.kind]}."
            gravity = _EVENTS.get(event.kind, Gravity.WATCH)
            yield from _place(unit, gravity, f"kernel-{event.kind}", "Kernel log", text, event.pci)
        for xid in source.reading.switch_xids or ():
            text = f"The kernel logged {'a fatal' if xid.fatal else 'an'} error of the NVSwitch at {xid.pci}."
            verdict = Verdict.FAILED if xid.fatal else Verdict.NEEDS_REVIEW
            yield finding(f"sxid-{xid.code}", f"SXid {xid.code}", verdict, text)
    if unit.gpus and all(source.reading.xids is None for source in unit.sources):
        errors = "the driver's errors" if unit.terms.vendor == "amd" else "Xid errors"
        yield Limit(check="Kernel log", reason=f"No kernel log was read, so {errors} were not looked for.")


def _place(
    unit: Unit, gravity: Gravity, key: str, name: str, text: str, pci: str | None, uuid: str | None = None
) -> Iterator[Found]:
    gpu = unit.gpu_at(uuid=uuid, pci=pci)
    if gpu and gravity is Gravity.HARDWARE:
        yield On(gpu, finding(key, name, Verdict.FAILED, text))
    elif gpu:
        yield On(gpu, Flag(key=key, text=text, needs_review=gravity is Gravity.WATCH))
    elif gravity is not Gravity.HARMLESS:
        text += f" It names the device at {pci}, which cannot be tied to a GPU of this report." if pci else ""
        yield finding(key, name, Verdict.FAILED if gravity is Gravity.HARDWARE else Verdict.NEEDS_REVIEW, text)
        yield from suspect(each for each in unit.gpus if not (pci and each.pci) and not (uuid and each.uuids))


def _meaning(xid: Xid) -> tuple[Gravity, str]:
    gravity, words = classify(xid.code)
    if xid.code in NVLINK_5 and xid.fatal:
        return Gravity.HARDWARE, "a fatal NVLink error"
    if xid.code == RECOVERY_ACTION and xid.action != "None":
        return Gravity.WATCH, "the driver asked for a reset or a reboot before the GPU is used again"
    causes = {code: classify(code)[0] for code in xid.caused_by if classify(code)[0] is not Gravity.HARMLESS}
    if causes and gravity is not Gravity.HARDWARE:
        gravity = Gravity.HARDWARE if Gravity.HARDWARE in causes.values() else Gravity.WATCH
        return gravity, f"it follows from Xid {', '.join(map(str, causes))}"
    return gravity, words


CHECK = Check(key="xids", applies=lambda unit: unit.terms.vendor != "cpu", survey=_survey)
