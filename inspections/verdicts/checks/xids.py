"""What an Xid says about the hardware. Its message is never quoted, since that can name someone's program."""

from collections.abc import Iterator
from enum import Enum

from common.verdicts import Verdict
from inspections.observations import Xid
from inspections.verdicts.check import Check, Found, On, finding, suspect
from inspections.verdicts.results import Flag, Limit
from inspections.verdicts.unit import Unit


class Gravity(Enum):
    HARDWARE = "hardware"
    WATCH = "watch"
    HARMLESS = "harmless"


_NVLINK_5 = range(144, 151)
_HARDWARE = {
    48: "an uncorrectable memory error",
    64: "a bad memory row that could not be replaced",
    74: "an NVLink error",
    79: "the GPU fell off the bus",
    95: "an uncorrectable memory error that could not be contained",
    140: "a memory error from which the GPU did not recover",
    143: "the GPU failed to start",
    171: "an uncorrectable error in its main memory",
    172: "an uncorrectable error in its on-chip memory",
}
_WATCH = {
    63: "a bad memory row was marked for replacement",
    92: "many corrected memory errors",
    94: "an uncorrectable memory error that was contained",
    62: "the GPU's controller halted and needed a reset",
    109: "the GPU hung while changing tasks",
    119: "the GPU's firmware did not answer in time",
    120: "an error in the GPU's firmware",
}
_HARMLESS = {
    **dict.fromkeys((13, 31, 43), "usually a fault in a program, not in the GPU"),
    **dict.fromkeys((45, 154), "the driver's follow-up to an earlier event"),
}


def _survey(unit: Unit) -> Iterator[Found]:
    for source in unit.sources:
        for xid in source.reading.xids or ():
            yield from _place(xid, unit)
        for xid in source.reading.switch_xids or ():
            text = f"The kernel logged {'a fatal' if xid.fatal else 'an'} error of the NVSwitch at {xid.pci}."
            verdict = Verdict.FAILED if xid.fatal else Verdict.NEEDS_REVIEW
            yield finding(f"sxid-{xid.code}", f"SXid {xid.code}", verdict, text)
    if unit.gpus and unit.terms.vendor == "amd":
        yield Limit(check="Kernel log", reason="Kernel messages about AMD GPUs are not judged.")
    elif unit.gpus and all(source.reading.xids is None for source in unit.sources):
        yield Limit(check="Kernel log", reason="No kernel log was read, so Xid errors were not looked for.")


def _place(xid: Xid, unit: Unit) -> Iterator[Found]:
    gravity, meaning = _meaning(xid)
    times = f" {xid.count:,} times" if xid.count > 1 else ""
    text = f"The kernel logged Xid {xid.code}{times}: {meaning}."
    key, name, gpu = f"xid-{xid.code}", f"Xid {xid.code}", unit.gpu_at(uuid=xid.uuid, pci=xid.pci)
    if gpu and gravity is Gravity.HARDWARE:
        yield On(gpu, finding(key, name, Verdict.FAILED, text))
    elif gpu:
        yield On(gpu, Flag(key=key, text=text, needs_review=gravity is Gravity.WATCH))
    elif gravity is not Gravity.HARMLESS:
        text += f" It names the device at {xid.pci}, which cannot be tied to a GPU of this report."
        yield finding(key, name, Verdict.FAILED if gravity is Gravity.HARDWARE else Verdict.NEEDS_REVIEW, text)
        yield from suspect(each for each in unit.gpus if not each.pci and not (xid.uuid and each.uuids))


def _meaning(xid: Xid) -> tuple[Gravity, str]:
    if xid.code in _HARDWARE:
        return Gravity.HARDWARE, _HARDWARE[xid.code]
    if xid.code in _NVLINK_5:
        return (Gravity.HARDWARE, "a fatal NVLink error") if xid.fatal else (Gravity.WATCH, "an NVLink error")
    if causes := [code for code in xid.caused_by if code not in _HARMLESS]:
        gravity = Gravity.HARDWARE if _HARDWARE.keys() & causes else Gravity.WATCH
        return gravity, f"it follows from Xid {', '.join(map(str, causes))}"
    if xid.code in _HARMLESS:
        return Gravity.HARMLESS, _HARMLESS[xid.code]
    return Gravity.WATCH, _WATCH.get(xid.code, "look it up in NVIDIA's Xid catalogue")


CHECK = Check(key="xids", survey=_survey)
