"""How one built-in test ended on one GPU. An error counts against the GPU only where it points at it."""

import re

from common.text import counted
from common.verdicts import Verdict
from inspections.observations import BuiltInTest
from inspections.verdicts.unit import SeenGpu

NAMES = {
    "compute": "the driver's test",
    "burn": "the built-in burn",
    "memory": "the memory test",
    "host_copies": "the copies to the host and back",
    "gpu_copies": "the copies between GPUs",
    "all_reduce": "the all-reduce",
}
_HARDWARE = re.compile(r"uncorrectable|ECCNotCorrectable|hardware.stack|ERROR_CONTAINED", re.IGNORECASE)
_SUSPICIOUS = re.compile(
    r"illegal|launch.?fail|misaligned|memory access fault|launch.?time|ended with status", re.IGNORECASE
)
_HARMLESS = {
    r"out.?of.?memory|ALLOC_FAILED|allocate memory": "There was not enough free memory for {test}.",
    r"busy or unavailable|DEVICE_UNAVAILABLE|ALREADY_?IN_?USE|_MPS_": "Another program holds the GPU.",
    r"NOT_PERMITTED|NOT_LICENSED": "This login may not use the GPU, so {test} did not run.",
    r"no kernel image|invalid device function": "This PyTorch is not built for the GPU, so {test} did not run.",
}


def tests_of(gpu: SeenGpu, name: str) -> list[BuiltInTest]:
    return [test for look in gpu.looks if (test := (look.gpu.built_in or {}).get(name))]


def ending(name: str, test: BuiltInTest) -> tuple[Verdict, str, str]:
    """The verdict, a word for the report's table, and the reason."""
    what = NAMES[name]
    first = what[0].upper() + what[1:]
    if test.wrong:
        return Verdict.FAILED, "Faulty", f"{counted(test.wrong, 'result')} of {what} came back wrong."
    if test.state == "hung":
        return Verdict.FAILED, "Hung", f"The GPU stopped answering during {what}."
    if test.state == "done" and test.checked:
        return Verdict.PASSED, "OK", ""
    if test.state != "error":
        return Verdict.NOT_CHECKED, "Incomplete", f"{first} did not come to an end."
    broke_off = f"{first} broke off. {test.error}"
    if _HARDWARE.search(test.error):
        return Verdict.FAILED, "Faulty", broke_off
    for pattern, reason in _HARMLESS.items():
        if re.search(pattern, test.error, re.IGNORECASE):
            return Verdict.NOT_CHECKED, "Not run", reason.format(test=what)
    if test.error.startswith("DriverError"):  # nothing but the driver and the GPU took part
        return Verdict.FAILED, "Faulty", broke_off
    if test.checked or _SUSPICIOUS.search(test.error):
        return Verdict.NEEDS_REVIEW, "Broke off", broke_off
    return Verdict.NOT_CHECKED, "Not run", f"{first} could not start. {test.error}"


def worst_ending(name: str, tests: list[BuiltInTest]) -> tuple[Verdict, str, str]:
    """A pass makes up for a try that proved nothing, but never for one that went wrong."""
    order = (Verdict.FAILED, Verdict.NEEDS_REVIEW, Verdict.PASSED, Verdict.NOT_CHECKED)
    not_run = (Verdict.NOT_CHECKED, "Not run", f"No evidence covers {NAMES[name]}.")
    return min((ending(name, test) for test in tests), key=lambda each: order.index(each[0]), default=not_run)
