"""What the steps that load the GPUs share: who else is on them, readings meanwhile, and the Python for the tests."""

from __future__ import annotations

import contextlib
import hashlib
import os
import subprocess
from pathlib import Path
from typing import Any, Callable, Iterator

from . import gpu_tools
from .context import StepContext
from .gpu_workers import CannotTest, Tests
from .gpus import Nvidia, read_gpus
from .helpers import Helper

_IDLE_MIB = 2048  # a desktop, or what the driver reserves
_HINTS = {
    "ModuleNotFoundError: No module named 'torch'": "{python} has no PyTorch. Name one that has, or have one built.",
    "NoPython": "The Python {python} could not be started{rest}.",
    "WrongBuild": "In {python}{rest}.",
    "": "PyTorch could not start in {python}: {rest}",
}


def limit(step: StepContext, reason: str, **about: Any) -> None:
    step.observe("limit", {"reason": reason, **about})


def in_use(step: StepContext) -> list[int]:
    """The GPUs that someone else is using, each stated as a limit. Load would disturb them, and mislead us."""
    vendor, patience = step.arguments["vendor"], gpu_tools.patience(step.arguments)
    if vendor == "cpu":
        return []
    with contextlib.closing(Helper("gpu_sampler", step.environment)) as sampler:
        source = "amd-smi" if vendor == "amd" else "NVML"
        sampler.send({"source": source, "timeout": patience, "root": os.getpid(), "mark": step.job_id})
        gpus = (sampler.receive(3 * patience) or {}).get("gpus", [])
    if not gpus:
        limit(step, "Whether another program was using the GPUs could not be read.", check="Load")
    busy = []
    for gpu in gpus:
        # Utilisation lags, so with no process behind it, it is that of the step before.
        if (gpu["memory_mib"] or 0) > _IDLE_MIB or (gpu["pids"] and (gpu["utilisation"] or 0) >= 10):
            busy.append(gpu["index"])
            limit(step, f"Another program is using GPU {gpu['index']}, so it was not put under load.", check="Load")
    return busy


@contextlib.contextmanager
def watched(step: StepContext) -> Iterator[Callable[[], None]]:
    """Gives what reads the GPUs under load. They are read again at the end, before the driver can unload."""
    vendor = step.arguments["vendor"]
    with contextlib.ExitStack() as stack:
        nvidia = stack.enter_context(contextlib.closing(Nvidia(step))) if vendor == "nvidia" else None
        if nvidia and not (nvidia.ask("versions") or {}).get("driver"):
            # Without NVML, a looping nvidia-smi keeps the driver loaded.
            holder = gpu_tools.start(["nvidia-smi", "-l", "3600"], step.environment, subprocess.DEVNULL)
            if holder:
                stack.callback(gpu_tools.end, holder)
        taken = set()

        def read(prefix: str, moment: str) -> None:
            if moment in taken:
                return
            taken.add(moment)
            if nvidia:
                nvidia.read(["health"], prefix, moment=moment)
            elif vendor == "amd" and moment == "during":  # its counts outlast the step
                read_gpus(step, vendor, ["health"], prefix, moment=moment)

        yield lambda: read("under-load-", "during")
        read("end-", "after")


def built_python(step: StepContext) -> Path:
    """Named by what was installed in it, and kept for later inspections."""
    digest = hashlib.sha256(step.arguments["install"].encode()).hexdigest()[:16]
    return step.job_folder.parents[1] / "test-pythons" / digest / "bin" / "python"


def on_pytorch(step: StepContext) -> Tests | None:
    """None, with the reason stated as a limit, when they cannot run."""
    named = step.arguments.get("python") or step.environment.get("RACKPROOF_TEST_PYTHON") or "python3"
    python = str(built_python(step)) if step.arguments.get("install") else os.path.expanduser(named)
    python = gpu_tools.find(python, step.environment) or python
    try:
        return Tests(step, [python], "memory")
    except CannotTest as error:
        start = next(start for start in _HINTS if str(error).startswith(start))
        shown = python.replace(f"{os.path.expanduser('~')}/", "~/", 1)
        reason = _HINTS[start].format(python=shown, rest=str(error)[len(start) :])
        limit(step, f"The built-in tests could not run. {reason}", check="Built-in tests")
        return None
