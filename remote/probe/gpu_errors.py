"""What a workload's time added to the GPUs' error counts and to the driver's kernel messages."""

from __future__ import annotations

from .context import StepContext
from .gpu_tools import call, patience
from .gpus import read_gpus
from .tasks.inspect_kernel_log import ABOUT_GPUS

_MAX_LINES = 1000
_MAX_LINE = 400


class ErrorWatch:
    """Make it before the workload, and `report` afterwards. The portal reads the counts."""

    def __init__(self, step: StepContext, vendors: list[str]) -> None:
        self.step, self.vendors = step, vendors
        self._read("before")
        self.log = self._kernel_log()

    def report(self) -> None:
        before, after = set(self.log), self._kernel_log() if self.log else []
        new = [
            line[:_MAX_LINE].decode(errors="replace")
            for line in after
            if line not in before and ABOUT_GPUS.search(line)
        ]
        # A container may be shown a log with no driver in it, and a ring buffer may have turned over meanwhile.
        whole = any(map(ABOUT_GPUS.search, self.log)) and self.log[-1] in after and len(new) <= _MAX_LINES
        self.step.observe("kernel_log", {"whole": whole, "lines": new[:_MAX_LINES]})
        self._read("after")

    def _read(self, moment: str) -> None:
        for vendor in self.vendors:
            read_gpus(self.step, vendor, ("identity", "health"), f"{moment}-", moment=moment)

    def _kernel_log(self) -> list[bytes]:
        answer = call(["dmesg"], self.step.environment, patience(self.step.arguments))
        return answer.output.splitlines() if answer.exit_code == 0 else []
