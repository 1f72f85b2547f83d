"""The built-in tests of each GPU's memory, and of its ways to the host and to the other GPUs."""

from __future__ import annotations

from ..context import StepContext
from ..gpu_load import in_use, limit, on_pytorch, watched


def run(step: StepContext) -> None:
    tests = on_pytorch(step)
    if tests is None:
        return
    skip = in_use(step)
    with watched(step):
        step.note("Testing the memory, and copies to and from the host.")
        tests.run(["memory", "host_copies"], skip=skip, rounds=step.arguments["rounds"])
        skip += [index for index, worker in tests.workers.items() if worker.broke_off]
        if tests.count - len(skip) > 1:
            step.note("Testing copies and sums between the GPUs.")
            tests.run(["gpu_copies", "all_reduce"], skip=skip, together=True)
        if skip and tests.count > 1:
            left_out = ", ".join(map(str, sorted(skip)))
            limit(step, f"The tests between GPUs left out GPU {left_out}.")
        tests.send("memory.json")
