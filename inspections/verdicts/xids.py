"""What an Xid says about the hardware. Its message is never quoted, since that can name someone's program."""

from enum import Enum

from inspections.observations import Xid


class Gravity(Enum):
    HARDWARE = "hardware"
    WATCH = "watch"
    HARMLESS = "harmless"


_NVLINK_5 = range(144, 151)
_HARDWARE = {
    48: "an uncorrectable memory error",
    64: "a bad memory row that could not be replaced",
    74: "an NVLink error",
    79: "the card fell off the bus",
    95: "an uncorrectable memory error that could not be contained",
    140: "a memory error from which the card did not recover",
    143: "the card failed to start",
    171: "an uncorrectable error in its main memory",
    172: "an uncorrectable error in its on-chip memory",
}
_WATCH = {
    63: "a bad memory row was marked for replacement",
    92: "many corrected memory errors",
    94: "an uncorrectable memory error that was contained",
    62: "the card's controller halted and needed a reset",
    109: "the card hung while changing tasks",
    119: "the card's firmware did not answer in time",
    120: "an error in the card's firmware",
}
_HARMLESS = {
    **dict.fromkeys((13, 31, 43), "usually a fault in a program, not in the card"),
    **dict.fromkeys((45, 154), "the driver's follow-up to an earlier event"),
}


def weigh(xid: Xid) -> tuple[Gravity, str]:
    gravity, meaning = _meaning(xid)
    times = f" {xid.count:,} times" if xid.count > 1 else ""
    return gravity, f"The kernel logged Xid {xid.code}{times}: {meaning}."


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
