"""What a quick, a standard and a long inspection run."""

from dataclasses import dataclass
from typing import Any

from common.text import counted

MEASURING_SECONDS = 20  # of the built-in burn, when gpu-burn was the stress test
_READINGS_MINUTES = 2  # with starting PyTorch and the memory test


@dataclass(frozen=True, kw_only=True)
class Depth:
    label: str
    burn_seconds: int
    memory_rounds: int
    dcgm_level: int
    dcgm_minutes: int  # the most that NVIDIA's manual gives for eight GPUs
    largest_message: str
    nvbandwidth_tests: tuple[str, ...]  # none: all
    other_minutes: int

    @property
    def description(self) -> str:
        minutes = self.burn_seconds // 60 + _READINGS_MINUTES
        return (
            f"a burn of {burn_time(self.burn_seconds)}, {counted(self.memory_rounds, 'round')} of the memory test, "
            f"copies and an all-reduce, in about {minutes} minutes. Where installed, dcgmi diag -r {self.dcgm_level}, "
            f"nccl-tests or rccl-tests and nvbandwidth add up to {self.dcgm_minutes + self.other_minutes} minutes."
        )

    def tools(self, vendor: str, count: int) -> list[dict[str, Any]]:
        """Each may take three times as long as it should."""
        others = 180 * self.other_minutes + 120
        sizes = ["-b", "128M", "-e", self.largest_message, "-f", "2", "-c", "1"]
        collectives = {
            "name": "rccl-tests" if vendor == "amd" else "nccl-tests",
            "command": ["all_reduce_perf", *sizes, "-g", str(count)],
            "timeout": others,
        }
        chosen = ["-t", *self.nvbandwidth_tests] if self.nvbandwidth_tests else []
        dcgm = ["dcgmi", "diag", "-r", str(self.dcgm_level), "-j"]
        nvidias = [
            {"name": "dcgmi", "command": dcgm, "timeout": 180 * self.dcgm_minutes + 120},
            {"name": "nvbandwidth", "command": ["nvbandwidth", *chosen], "timeout": others},
        ]
        return [*([collectives] if count > 1 else []), *(nvidias if vendor == "nvidia" else [])]


_HOST_COPIES = ("host_to_device_memcpy_ce", "device_to_host_memcpy_ce")
DEPTHS = {
    "quick": Depth(
        label="Quick",
        burn_seconds=60,
        memory_rounds=1,
        dcgm_level=1,
        dcgm_minutes=1,
        largest_message="512M",
        nvbandwidth_tests=_HOST_COPIES,
        other_minutes=1,
    ),
    "standard": Depth(
        label="Standard",
        burn_seconds=600,
        memory_rounds=10,
        dcgm_level=2,
        dcgm_minutes=11,
        largest_message="2G",
        nvbandwidth_tests=(*_HOST_COPIES, "device_to_device_memcpy_read_ce"),
        other_minutes=2,
    ),
    "long": Depth(
        label="Long",
        burn_seconds=3600,
        memory_rounds=100,
        dcgm_level=3,
        dcgm_minutes=35,
        largest_message="2G",
        nvbandwidth_tests=(),
        other_minutes=15,
    ),
}


def burn_time(seconds: int) -> str:
    for noun, size in (("hour", 3600), ("minute", 60)):
        if seconds % size == 0:
            return counted(seconds // size, noun)
    return counted(seconds, "second")
