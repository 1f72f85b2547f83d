"""One GPU as PyTorch sees it. ROCm's PyTorch answers to `torch.cuda` too, and the CPU can stand in for a trial."""

from __future__ import annotations

import contextlib
import time
from typing import Any, Callable

import torch

from .driver import Driver

FILL = 0.9  # of the free memory; libraries need the rest
_CPU_BYTES = 16 * 2**20


class WrongBuild(Exception):
    pass


def listing(vendor: str) -> dict[str, Any]:
    software = f"PyTorch {torch.__version__}"
    if vendor == "cpu":
        return {"gpus": [], "vendor": vendor, "software": software}
    built_for = "amd" if torch.version.hip else "nvidia" if torch.version.cuda else "cpu"
    if built_for != vendor:
        names = {"amd": "ROCm", "nvidia": "CUDA", "cpu": "the CPU only"}
        raise WrongBuild(f"{software} is built for {names[built_for]}, and these GPUs need one for {names[vendor]}")
    torch.cuda.init()
    return {"gpus": Driver(vendor).addresses(), "vendor": vendor, "software": software}


class Device:
    def __init__(self, request: dict[str, Any]) -> None:
        self.request = request
        self.on_cpu = request["vendor"] == "cpu"
        self.place = torch.device("cpu") if self.on_cpu else torch.device("cuda", request["ordinal"])
        torch.set_num_threads(1 if self.on_cpu else 2)  # the other GPUs' processes need cores too
        self.half, self.shares_memory = torch.bfloat16, False
        if not self.on_cpu:
            torch.cuda.set_device(self.place)
            properties = torch.cuda.get_device_properties(self.place)
            self.shares_memory = bool(properties.is_integrated)
            if request["vendor"] == "nvidia" and properties.major < 8:
                self.half = torch.float16  # tensor cores know bfloat16 from Ampere on
        torch.ones(1, device=self.place).sum().item()  # a build that cannot run on this GPU says so here

    def memory(self) -> tuple[int, int]:
        """The bytes that a test may take, and all that there are."""
        if self.on_cpu:
            return _CPU_BYTES, _CPU_BYTES
        free, total = torch.cuda.mem_get_info(self.place)
        return int(free * (0.6 if self.shares_memory else FILL)), total  # the host has to live on the rest

    def blocks(self, size: int, dtype: torch.dtype) -> list[torch.Tensor]:
        """Fills the memory with blocks of `size` bytes."""
        count = max(2, self.memory()[0] // size)
        return [torch.empty(size, dtype=torch.uint8, device=self.place).view(dtype) for _ in range(count)]

    def counter(self) -> torch.Tensor:
        """Counting on the GPU spares a wait for each comparison."""
        return torch.zeros((), dtype=torch.int64, device=self.place)

    def timed(self, work: Callable[[], object], times: int = 1) -> float:
        self._wait()
        started = time.perf_counter()
        for _ in range(times):
            work()
        self._wait()
        return time.perf_counter() - started

    def _wait(self) -> None:
        if not self.on_cpu:
            torch.cuda.synchronize(self.place)

    def release(self) -> None:
        if not self.on_cpu:
            torch.cuda.empty_cache()

    def temperature(self) -> int | None:
        with contextlib.suppress(Exception):  # it needs NVML, or AMD's Python package
            return None if self.on_cpu else int(torch.cuda.temperature(self.place))
        return None


def pattern(like: torch.Tensor, seed: int) -> torch.Tensor:
    """64-bit words that differ with their place and the seed, so that a wrong address shows as well as a wrong bit."""
    words = torch.arange(seed * like.numel(), (seed + 1) * like.numel(), dtype=torch.int64, device=like.device)
    return words.mul_(0x5851F42D4C957F2D)  # odd, so no two are alike
