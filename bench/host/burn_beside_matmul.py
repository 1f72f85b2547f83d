"""Run by a Python with PyTorch: the built-in burn and a bare `torch.matmul` loop take turns on the same inputs."""

import json
import sys
from functools import partial

import torch

from remote.probe.gpu_tests.burn import Burn
from remote.probe.gpu_tests.device import Device


def main(rounds: int, seconds: float) -> None:
    vendor = "cpu" if not torch.cuda.is_available() else "amd" if torch.version.hip else "nvidia"
    gpu = Device({"vendor": vendor, "ordinal": 0})
    load = Burn(gpu)
    rates: dict[str, list[float]] = {}
    for dtype in load.types:
        slots = max(1, int(0.5 / load.turn(dtype, 8)[0] * 8))  # as many as the burn does between two waits
        products = slots * 4 // dtype.itemsize
        product = partial(torch.matmul, *load.inputs[dtype], out=torch.empty_like(load.expected[dtype]))
        name, work = str(dtype).rpartition(".")[2], products * 2 * load.side**3 / 1e9
        burn = rates[f"burn_{name}_gflops"] = []
        bare = rates[f"matmul_{name}_gflops"] = []
        for _ in range(rounds):
            turns = range(max(1, int(2 * seconds)))
            burn.append(work * len(turns) / sum(load.turn(dtype, slots)[0] for _ in turns))
            bare.append(work * len(turns) / gpu.timed(product, products * len(turns)))
    device = "CPU" if gpu.on_cpu else torch.cuda.get_device_name()
    print(json.dumps({"device": device, "torch": torch.__version__, "wrong": int(load.wrong), "rates": rates}))


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]))
