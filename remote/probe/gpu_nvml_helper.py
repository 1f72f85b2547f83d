"""The helper process behind `gpus.Nvidia`. NVML stays open between requests, which keeps volatile ECC counts."""

from __future__ import annotations

import json
import sys

LIBRARY_NOT_FOUND = 12


def open_nvml() -> int | None:
    """NVML's error code, if any."""
    import ctypes  # a Python built without it still has nvidia-smi to fall back on

    try:
        ctypes.CDLL("libnvidia-ml.so.1")
    except OSError:
        return LIBRARY_NOT_FOUND  # without the time that importing pynvml takes
    from . import gpu_nvml

    return gpu_nvml.initialise()


def main() -> None:
    error = open_nvml()
    for line in sys.stdin:
        if error:
            answer = {"error": error}
        else:
            from . import gpu_nvml

            answer = gpu_nvml.snapshot() if json.loads(line) == "snapshot" else gpu_nvml.versions()
        print(json.dumps({"format": "rackproof-nvml", **answer}), flush=True)
