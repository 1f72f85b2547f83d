"""Whether each GPU works at all, through the driver's own library."""

from __future__ import annotations

import sys

from ..context import StepContext
from ..gpu_load import in_use, limit
from ..gpu_workers import CannotTest, Tests


def run(step: StepContext) -> None:
    compute(step, skip=in_use(step))


def compute(step: StepContext, *, skip: list[int], every_gpu: bool = True) -> None:
    try:
        tests = Tests(step, [sys.executable, "-ISB"], "compute", every_gpu=every_gpu)
    except CannotTest as error:
        kind, _, rest = str(error).partition(": ")
        hidden = (
            not every_gpu and rest.endswith("(100)") and any("VISIBLE_DEVICES" in name for name in step.environment)
        )
        if kind == "NoLibrary":
            limit(step, f"The driver's library, {rest}, could not be loaded.")
        else:
            limit(step, f"The driver could not start: {rest or kind}", refused=kind == "DriverError" and not hidden)
        return
    tests.run(["compute"], skip=skip)
    tests.send("compute.json")
