"""This server's part in an all-reduce with others."""

from __future__ import annotations

from ..context import StepContext
from ..gpu_load import in_use, limit, on_pytorch
from ..ports import send_ports


def run(step: StepContext) -> None:
    tests, count = on_pytorch(step), step.arguments["count"]
    if tests is None or in_use(step):
        return
    if tests.count != count:
        limit(step, f"The all-reduce between servers needs {count} GPUs here, and {tests.count} were found.")
        return
    tests.run(["all_reduce"], together=True, **step.arguments["among"])
    tests.send("all-reduce.json")
    send_ports(step)
