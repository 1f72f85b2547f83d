"""Copies and sums between GPUs, through `torch.distributed`: NCCL, RCCL, or gloo on the CPU."""

from __future__ import annotations

import os
from datetime import timedelta
from functools import partial

import torch
import torch.distributed as distributed

from .device import Device, pattern
from .worker import Findings

_REPEATS = 5


def _join(gpu: Device) -> tuple[int, int, int]:
    """This GPU's rank, how many take part, and the bytes of a message."""
    rank, count = gpu.request["rank"], gpu.request["ranks"]
    if not distributed.is_initialized():
        if "address" in gpu.request:
            # Under the patience with a silent process, so that a server which never joins is no hang of this one.
            waiting = timedelta(seconds=gpu.request["wait"])
            store = distributed.TCPStore(gpu.request["address"], gpu.request["port"], count, rank == 0, waiting)
        else:
            for name in ("NCCL_SOCKET_IFNAME", "GLOO_SOCKET_IFNAME"):
                os.environ[name] = "lo"  # all are on this machine, so nothing need listen to the network
            store = distributed.FileStore(gpu.request["meeting"], count)
        backend = "gloo" if gpu.on_cpu else "nccl"
        distributed.init_process_group(backend, store=store, rank=rank, world_size=count, timeout=timedelta(minutes=9))
        distributed.all_reduce(torch.zeros(1, device=gpu.place))  # NCCL wants every rank in its first call
    return rank, count, 2**20 if gpu.on_cpu else 2**30 if gpu.memory()[1] > 12 * 2**30 else 2**27


def gpu_copies(gpu: Device) -> Findings:
    """In each round every GPU sends to one further on, so that all pairs are tried both ways."""
    rank, count, size = _join(gpu)
    received = torch.empty(size // 8, dtype=torch.int64, device=gpu.place)
    sent, wrong, rates = pattern(received, rank), 0, []

    def exchange(to: int, source: int) -> None:
        both = [distributed.P2POp(distributed.isend, sent, to), distributed.P2POp(distributed.irecv, received, source)]
        for request in distributed.batch_isend_irecv(both):
            request.wait()

    for shift in range(1, count):
        source, seconds = (rank - shift) % count, []
        for _ in range(_REPEATS):
            received.zero_()
            seconds.append(gpu.timed(partial(exchange, (rank + shift) % count, source)))
            wrong += int((received != pattern(received, source)).sum())
        rates.append(size / min(seconds) / 1e9)
        yield {
            "checked": shift * _REPEATS * len(sent),
            "wrong": wrong,
            "method": f"{size >> 20} MiB among {count}",
            "figures": {"gpu_to_gpu_gbs": min(rates)},
        }


def all_reduce(gpu: Device) -> Findings:
    rank, count, size = _join(gpu)
    # Whole numbers this small add up exactly in float32, in any order.
    base = (torch.arange(size // 4, dtype=torch.int32, device=gpu.place) % 251 + 1).float()
    wrong, seconds = 0, []
    for repeat in range(1, 2 * _REPEATS + 1):
        values = base * (rank + repeat)
        seconds.append(gpu.timed(partial(distributed.all_reduce, values)))
        wrong += int((values != base * sum(range(repeat, repeat + count))).sum())
        yield {
            "checked": repeat * len(base),
            "wrong": wrong,
            "method": f"{size >> 20} MiB among {count}",
            "figures": {"all_reduce_gbs": size / min(seconds) * 2 * (count - 1) / count / 1e9},  # as nccl-tests' busbw
        }
    distributed.destroy_process_group()
