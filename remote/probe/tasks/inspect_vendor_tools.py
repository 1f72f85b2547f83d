"""Run the vendors' own tests, where they are installed."""

from __future__ import annotations

import os
import shlex
import shutil

from ..context import StepContext
from ..gpu_load import in_use, limit, watched
from ..gpus import send

_FOLDERS = ("~", "/opt", "/usr/local", "/opt/rocm")
_BUILDS = ("bin", "nccl-tests/build", "rccl-tests/build", "nvbandwidth", "nvbandwidth/build")


def run(step: StepContext) -> None:
    folders = [os.path.expanduser(f"{folder}/{build}") for folder in _FOLDERS for build in _BUILDS]
    path = os.pathsep.join([step.environment.get("PATH", os.defpath), *folders])
    found = []
    for tool in step.arguments["tools"]:
        program = shutil.which(tool["command"][0], path=path)
        if program:
            found.append((tool, program))
        else:
            _absent(step, tool["name"])
    if not found or in_use(step):
        return
    with watched(step):
        for tool, program in found:
            command = shlex.join(tool["command"])
            step.note(f"$ {command}")
            script = f"unset CUDA_VISIBLE_DEVICES; exec {shlex.join([program, *tool['command'][1:]])}"
            environment = {"CUDA_DEVICE_ORDER": "PCI_BUS_ID", "LC_ALL": "C"}
            finished = step.run(script, timeout=tool["timeout"], env=environment, cwd=step.job_folder, keep=2**22)
            if finished.exit_code == 127:  # also what a missing library gives
                _absent(step, tool["name"])
                continue
            if finished.timed_out:
                limit(step, f"{tool['name']} was stopped after {finished.seconds:.0f} s.")
            send(step, f"{tool['name']}.txt", f"$ {command}\n{finished.output}".encode(), command=command)


def _absent(step: StepContext, name: str) -> None:
    text = f"{name} is not installed, or lacks a library."
    if step.arguments["expected"]:
        limit(step, text)
    else:
        step.note(text)
