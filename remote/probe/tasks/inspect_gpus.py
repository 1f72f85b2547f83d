"""One reading of the GPUs, and of the network's ports, for an inspection."""

from __future__ import annotations

from ..context import StepContext
from ..gpus import read_gpus
from ..ports import send_ports


def run(step: StepContext) -> None:
    read_gpus(step, step.arguments["vendor"], step.arguments["parts"])
    send_ports(step)
