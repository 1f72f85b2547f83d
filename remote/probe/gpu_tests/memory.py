"""Patterns over the whole memory, its bandwidth, and copies between the host and the GPU."""

from __future__ import annotations

import contextlib
import fcntl
import time
from functools import partial

import torch

from .device import Device, pattern
from .worker import Findings

_CHECKERED = 0x5555555555555555
_COPIES = 8
_WAIT_SECONDS = 120


def _size(gpu: Device) -> int:
    return 2**20 if gpu.on_cpu else 2**28 if gpu.memory()[1] > 12 * 2**30 else 2**26


def memory(gpu: Device) -> Findings:
    size = _size(gpu)
    blocks = gpu.blocks(size, torch.int64)
    wrong, checked = gpu.counter(), 0
    found = {"covered": len(blocks) * size / gpu.memory()[1], "method": f"blocks of {size >> 20} MiB"}

    def expected(kind: int, number: int) -> torch.Tensor | int:
        if kind < 2:
            return (_CHECKERED, ~_CHECKERED)[kind]
        words = pattern(blocks[0], number)
        return words if kind == 2 else words.bitwise_not_()

    for round_ in range(gpu.request["rounds"]):
        for kind in range(4):
            # All is written before any is read, so that a write that lands elsewhere shows.
            for number, block in enumerate(blocks, round_ * len(blocks)):
                block[:] = expected(kind, number)
            for number, block in enumerate(blocks, round_ * len(blocks)):
                wrong += (block != expected(kind, number)).sum(dtype=torch.int32)
            checked += len(blocks) * size // 8
            yield {**found, "checked": checked, "wrong": int(wrong)}

    pairs = list(zip(blocks[::2], blocks[1::2]))
    seconds = min(gpu.timed(lambda: [target.copy_(source) for source, target in pairs]) for _ in range(5))
    for source, target in pairs:
        wrong += (source != target).sum(dtype=torch.int32)
    yield {"wrong": int(wrong), "figures": {"memory_gbs": 2 * len(pairs) * size / seconds / 1e9}}  # read and written


def host_copies(gpu: Device) -> Findings:
    size = _size(gpu)
    sent, back = (torch.zeros(size // 8, dtype=torch.int64, pin_memory=not gpu.on_cpu) for _ in range(2))
    sent.copy_(pattern(sent, 1))
    there = torch.zeros_like(sent, device=gpu.place)
    best = {"host_to_device_gbs": 0.0, "device_to_host_gbs": 0.0}
    wrong = 0
    # GPUs share PCIe switches and the host's memory, so they take turns. One that hangs holds no other back for long.
    with open("host-copies.lock", "w") as lock:
        for _ in range(_WAIT_SECONDS * 5):
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(0.2)
            yield {}
        for copy in range(1, _COPIES + 1):
            sent.bitwise_not_()  # or a copy that did nothing would look right
            for key, (target, source) in zip(best, ((there, sent), (back, there))):
                best[key] = max(best[key], size / gpu.timed(partial(target.copy_, source)) / 1e9)
            wrong += int((sent != back).sum())
            yield {"checked": copy * len(sent), "wrong": wrong, "figures": best, "method": f"{size >> 20} MiB, pinned"}
