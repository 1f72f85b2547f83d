"""Every Xid code's class, from the two resolution columns of NVIDIA's catalogue as it stood on 29 October 2025.

Source: https://docs.nvidia.com/deploy/xid-errors/analyzing-xid-catalog.html, as copied in leptonai/gpud at 4a8de33
(components/accelerator/nvidia/xid/catalog_generated.go). The classes and the words are ours.
"""

from enum import Enum


class Gravity(Enum):
    HARDWARE = "hardware"
    WATCH = "watch"
    HARMLESS = "harmless"


NVLINK_5 = range(144, 151)  # hardware when the line says Fatal
RECOVERY_ACTION = 154  # as grave as the action that it announces

_BY_RESOLUTION = (
    # RESTART_APP or IGNORE, then CHECK_APP/CUDA or a workflow that starts with the program
    (Gravity.HARMLESS, "usually a fault in a program, not in the GPU", (11, 13, 25, 31, 32, 37, 69, 80)),
    # IGNORE in both columns
    (Gravity.HARMLESS, "a test message", (106, 107)),
    # RESTART_APP, then CONTACT_SUPPORT or INVESTIGATE_SW
    (
        Gravity.WATCH,
        "one of the GPU's engines stopped a program, for a cause that is open",
        (8, 39, 40, 41, 60, 68, *range(70, 73), *range(75, 78), *range(82, 87), 88, 89, *range(96, 106)),
    ),
    (Gravity.WATCH, "a copy or optical flow engine stopped a program", (*range(126, 136), 139)),
    # IGNORE, then something to look into
    (
        Gravity.WATCH,
        "the GPU carried on, and NVIDIA advises looking into the cause",
        (38, 44, 66, 67, 93, 121, 137, 141, 152, 153, 160),
    ),
    # RESET_GPU or RESTART_VM
    (Gravity.WATCH, "the GPU needed a reset", (46, 110, 151, 155, 156)),
    # UPDATE_SWFW
    (Gravity.WATCH, "a virtual GPU could not start", (78,)),
    # CONTACT_SUPPORT, CHECK_UVM or no resolution
    (Gravity.WATCH, "an event for NVIDIA's support to explain", (142, 159, *range(162, 171))),
)
# These are classed by what the catalogue says happened, since its resolution is only the next thing to do.
_BY_DESCRIPTION = {
    43: (Gravity.HARMLESS, "usually a fault in a program, not in the GPU"),
    45: (Gravity.HARMLESS, "the driver's follow-up to an earlier event"),
    48: (Gravity.HARDWARE, "an uncorrectable memory error"),
    54: (Gravity.HARDWARE, "the GPU's power cable is not connected"),
    62: (Gravity.WATCH, "the GPU's controller halted and needed a reset"),
    63: (Gravity.WATCH, "a bad memory row was marked for replacement"),
    64: (Gravity.HARDWARE, "a bad memory row that could not be replaced"),
    74: (Gravity.HARDWARE, "an NVLink error"),
    79: (Gravity.HARDWARE, "the GPU fell off the bus"),
    92: (Gravity.WATCH, "many corrected memory errors"),
    94: (Gravity.WATCH, "an uncorrectable memory error that was contained"),
    95: (Gravity.HARDWARE, "an uncorrectable memory error that could not be contained"),
    109: (Gravity.WATCH, "the GPU hung while changing tasks"),
    119: (Gravity.WATCH, "the GPU's firmware did not answer in time"),
    120: (Gravity.WATCH, "an error in the GPU's firmware"),
    136: (Gravity.HARDWARE, "a link could not be trained"),
    140: (Gravity.HARDWARE, "a memory error from which the GPU did not recover"),
    143: (Gravity.HARDWARE, "the GPU failed to start"),
    **dict.fromkeys(NVLINK_5, (Gravity.WATCH, "an NVLink error")),
    RECOVERY_ACTION: (Gravity.HARMLESS, "the GPU no longer needs a reset"),
    157: (Gravity.HARDWARE, "a bad part of the GPU that could not be taken out of use"),
    158: (Gravity.HARDWARE, "a fatal timeout in the GPU"),
    161: (Gravity.HARDWARE, "a bad memory channel that could not be taken out of use"),
    171: (Gravity.HARDWARE, "an uncorrectable error in its main memory"),
    172: (Gravity.HARDWARE, "an uncorrectable error in its on-chip memory"),
}
_CLASSES = {code: (gravity, words) for gravity, words, codes in _BY_RESOLUTION for code in codes} | _BY_DESCRIPTION


def classify(code: int) -> tuple[Gravity, str]:
    """A code that the catalogue calls unused, or does not have yet, needs a look."""
    return _CLASSES.get(code, (Gravity.WATCH, "look it up in NVIDIA's Xid catalogue"))
