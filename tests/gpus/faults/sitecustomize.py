"""Breaks PyTorch for one of the built-in tests' processes, from outside them. TEST_FAULT is "NAME ORDINAL"."""

import json
import os
import sys
import time


def after(owner, name, calls, harm):
    """`harm` gets the arguments of every call past the first `calls`, once it has returned."""
    real, count = getattr(owner, name), iter(range(10**12))

    def faulty(*arguments, **options):
        result = real(*arguments, **options)
        harm(next(count) - calls, result, *arguments)
        return result

    setattr(owner, name, faulty)


def flip(tensor):
    tensor.view(-1).view(torch.uint8)[4] ^= 1


def fail(message):
    raise RuntimeError(message)


def stuck_bit(number, _, block, *rest):
    if block.dtype == torch.int64:
        block.view(torch.uint8)[4].bitwise_or_(1)


FAULTS = {
    "flipped-bit": lambda: after(torch, "matmul", 9, lambda number, result, *_: number == 0 and flip(result)),
    "always-wrong": lambda: after(torch, "matmul", 0, lambda number, result, *_: flip(result)),
    "hang": lambda: after(torch, "matmul", 9, lambda number, *_: number == 0 and time.sleep(3600)),
    "slow": lambda: after(torch, "matmul", 0, lambda *_: time.sleep(0.3)),
    "crash": lambda: after(torch, "matmul", 9, lambda number, *_: number == 0 and os._exit(139)),
    "out-of-memory": lambda: after(torch, "empty", 0, lambda *_: fail("CUDA out of memory. Tried to allocate 256 MiB")),
    "stuck-bit": lambda: after(torch.Tensor, "__setitem__", 0, stuck_bit),
    "wrong-sum": lambda: after(torch.distributed, "all_reduce", 3, lambda number, _, values: number or flip(values)),
}

name, ordinal = os.environ["TEST_FAULT"].split()
request = json.loads(sys.argv[-1]) if sys.argv[-1].startswith("{") else {}
if request.get("ordinal") == int(ordinal) and "compute" not in request["tests"]:
    import torch
    import torch.distributed

    FAULTS[name]()
