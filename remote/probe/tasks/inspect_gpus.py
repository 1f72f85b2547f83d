"""One reading of the GPUs, for an inspection."""

from __future__ import annotations

from ..context import StepContext
from ..gpus import read_gpus


def run(step: StepContext) -> None:
    read_gpus(step, step.arguments["vendor"], step.arguments["parts"])
