"""Matrix products at full load, in half and single precision by turns, written all over the memory.

The inputs are 128ths, so every sum is exact in float32, in whatever order it is added. The CPU can therefore prove the
first product right, and each later one must repeat it bit for bit.
"""

from __future__ import annotations

import itertools
import time
from functools import partial
from statistics import median

import torch

from .device import Device
from .worker import Findings

TURN_SECONDS = 0.5  # between two waits for the GPU


class Burn:
    def __init__(self, gpu: Device) -> None:
        self.gpu = gpu
        self.side = 128 if gpu.on_cpu else 8192 if gpu.memory()[1] > 6 * 2**30 else 4096
        torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
        torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
        torch.manual_seed(0)
        a, b = (torch.randint(-127, 128, (self.side, self.side), dtype=torch.float32).div_(128) for _ in range(2))
        self.types = (gpu.half, torch.float32)
        self.inputs = {dtype: (a.to(gpu.place, dtype), b.to(gpu.place, dtype)) for dtype in self.types}
        self.expected = {dtype: torch.matmul(*self.inputs[dtype]) for dtype in self.types}
        half, single = self.expected.values()
        self.wrong = gpu.counter()
        self.wrong += not _is_product(a, b, single.cpu())
        self.wrong += ((half.float() - single).abs() > single.abs() * torch.finfo(gpu.half).eps).any()
        self.products = 2
        gpu.release()
        self.slots = gpu.blocks(4 * self.side**2, torch.uint8)
        self._next = itertools.cycle(self.slots)
        self.slots_written = 0

    def fill_slot(self, dtype: torch.dtype) -> None:
        slot = next(self._next).view(dtype).view(-1, self.side, self.side)
        for product in slot:
            torch.matmul(*self.inputs[dtype], out=product)
            # As 64-bit words there is least to compare, and a NaN is a value like any other.
            self.wrong += (product.view(torch.int64) != self.expected[dtype].view(torch.int64)).any()
        self.products += len(slot)
        self.slots_written += 1

    def turn(self, dtype: torch.dtype, slots: int) -> tuple[float, float]:
        """The seconds that filling so many slots took, and the TFLOP/s."""
        before = self.products
        seconds = self.gpu.timed(partial(self.fill_slot, dtype), slots)
        return seconds, (self.products - before) * 2 * self.side**3 / seconds / 1e12


def _is_product(a: torch.Tensor, b: torch.Tensor, product: torch.Tensor) -> bool:
    """Freivalds' test: both sides times random whole numbers, which float64 holds exactly."""

    def times(matrix: torch.Tensor, vectors: torch.Tensor) -> torch.Tensor:
        return torch.cat([rows.double() @ vectors for rows in matrix.split(512)])

    vectors = torch.randint(1, 256, (len(a), 2), dtype=torch.float64)
    return bool(torch.equal(times(product, vectors), times(a, times(b, vectors))))


def burn(gpu: Device) -> Findings:
    load = Burn(gpu)
    slots = {dtype: max(1, int(TURN_SECONDS / load.turn(dtype, 2)[0] * 2)) for dtype in load.types}
    rates: dict[torch.dtype, list[float]] = {dtype: [] for dtype in load.types}
    started, seconds = time.monotonic(), 0.0
    while not seconds or seconds < gpu.request["seconds"]:
        for dtype in load.types:
            took, rate = load.turn(dtype, slots[dtype])
            slots[dtype] = max(1, min(2 * slots[dtype], int(slots[dtype] * TURN_SECONDS / took)))
            rates[dtype].append(rate)
        seconds = time.monotonic() - started
        half, single = (median(each[:: len(each) // 500 + 1]) for each in rates.values())
        yield {
            "checked": load.products,
            "wrong": int(load.wrong),
            "seconds": seconds,
            "covered": min(load.slots_written, len(load.slots)) * load.slots[0].numel() / gpu.memory()[1],
            "method": f"{str(gpu.half).rpartition('.')[2]} and float32, {load.side:,} square",
            "figures": {"matmul_tflops": half, "matmul_fp32_tflops": single},
            "rate": rates[gpu.half][-1],
            "temperature_c": gpu.temperature(),
        }
