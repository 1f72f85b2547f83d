"""Stands in for a Python that runs the built-in tests, and says what they would. Its figures are made up."""

import json
import os
import sys
import time
from typing import Any


def say(**message: Any) -> None:
    print(json.dumps(message), flush=True)


def answer(machine: dict[str, Any], request: dict[str, Any]) -> None:
    gpus = [gpu for gpu in machine["gpus"] if not gpu["lost"]]
    if "ordinal" not in request:
        return say(gpus=[gpu["pci"] for gpu in gpus], vendor=machine["vendor"], software="Simulated GPUs")
    gpu = gpus[request["ordinal"]]
    rate, link = gpu["gflops"] / 1000, 20 * (gpu["links"] - len(gpu["links_down"])) or 12
    figures = {
        "burn": {"matmul_tflops": 13 * rate, "matmul_fp32_tflops": rate},
        "memory": {"memory_gbs": 59 * rate},
        "host_copies": dict.fromkeys(("host_to_device_gbs", "device_to_host_gbs"), 3.4 * gpu["pcie_width"]),
        "gpu_copies": {"gpu_to_gpu_gbs": link},
        "all_reduce": {"all_reduce_gbs": 1.3 * link},
    }
    for test in request["tests"]:
        wrong = {"burn": gpu["burn_errors"], "memory": gpu["memory_errors"]}.get(test, 0)
        if "address" in request:
            wrong, figures[test] = machine["network_errors"], {"all_reduce_gbs": 0.95 * link}
        say(test=test, state="running", checked=1000, wrong=wrong, covered=0.89, method="made-up figures")
        for half_seconds in range(1, 2 * request["seconds"] + 1) if test == "burn" else ():
            time.sleep(0.5)
            heat = 89 if gpu["throttled"] else 65 + gpu["index"]
            say(test=test, seconds=half_seconds / 2, rate=13 * rate, temperature_c=heat)
        say(test=test, state="done", figures=figures[test])


if __name__ == "__main__":
    with open(os.path.join(os.path.dirname(os.path.abspath(__file__)), "machine.json")) as description:
        answer(json.load(description), json.loads(sys.argv[-1]))
