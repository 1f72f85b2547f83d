"""A test process. Its last argument is a request, and it prints what it finds as lines of JSON.

A test is a generator that yields all that it knows so far, every second or so. A long silence is therefore a hang,
and wrong results that came before one are not lost.
"""

from __future__ import annotations

import importlib
import json
import os
import sys
from typing import Any, Dict, Iterator

from . import driver

Findings = Iterator[Dict[str, Any]]
_ON_PYTORCH = {
    "burn": "burn",
    "memory": "memory",
    "host_copies": "memory",
    "gpu_copies": "between",
    "all_reduce": "between",
}


def say(**message: Any) -> None:
    os.write(1, f"\n{json.dumps(message)}\n".encode())  # a library may have left a line unfinished


def main() -> None:
    request, name = json.loads(sys.argv[-1]), "start"
    try:
        if "compute" in request["tests"]:
            library = driver.Driver(request["vendor"])
            if "ordinal" not in request:
                return say(gpus=library.addresses(), vendor=library.vendor, software=library.name)
            name = "compute"
            say(test=name, state="running")
            return say(test=name, state="done", **library.compute(request["ordinal"]))
        from . import device

        if "ordinal" not in request:
            return say(**device.listing(request["vendor"]))
        gpu = device.Device(request)
        for name in request["tests"]:
            say(test=name, state="running")
            for found in getattr(importlib.import_module(f"{__package__}.{_ON_PYTORCH[name]}"), name)(gpu):
                say(test=name, **found)
            say(test=name, state="done")
            gpu.release()
    except Exception as error:
        first_line = str(error).strip().partition("\n")[0][:300]
        say(test=name, state="error", error=f"{type(error).__name__}: {first_line}")
