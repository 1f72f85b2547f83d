"""Run gpu-burn on every GPU, reading the GPUs under load and again before the driver can unload."""

from __future__ import annotations

import contextlib
import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Mapping

from .. import gpu_tools
from ..commands import Finished
from ..context import StepContext
from ..gpu_burn_log import Follower, thin
from ..gpus import Nvidia, send

_NAMES = ("gpu_burn", "gpu-burn")
_KERNELS = ("compare.fatbin", "compare.ptx")
_UNDER_LOAD_AT = 80  # percent; heat has built up by then

# A worker that dies can make gpu-burn print without pause: the size limit keeps that from filling the disk.
_SCRIPT = "unset CUDA_VISIBLE_DEVICES; ulimit -f 1048576; exec {program} {seconds} >{log} 2>&1"


def run(step: StepContext) -> None:
    if step.arguments["vendor"] != "nvidia":
        _limit(step, "gpu-burn runs only on NVIDIA GPUs, so these GPUs were not put under load.")
        return
    program = _find(step.environment)
    if program is None:
        _limit(step, "gpu-burn is not installed: there is no gpu_burn on PATH, in ~/gpu-burn or in /opt/gpu-burn.")
        return
    seconds = int(step.arguments["seconds"])
    log = step.job_folder / "burn.log"
    log.touch()

    with contextlib.ExitStack() as stack:
        nvidia = stack.enter_context(contextlib.closing(Nvidia(step)))
        if not (nvidia.ask("versions") or {}).get("driver"):
            # Without NVML, a looping nvidia-smi keeps the driver loaded.
            holder = gpu_tools.start(["nvidia-smi", "-l", "3600"], step.environment, subprocess.DEVNULL)
            if holder:
                stack.callback(gpu_tools.end, holder)
        follower = Follower(step, log, seconds)
        read_under_load = False

        def tick() -> None:
            nonlocal read_under_load
            follower.read()
            if _UNDER_LOAD_AT <= follower.percent < 100 and not read_under_load:
                read_under_load = True
                nvidia.read(["health"], "under-load-")

        finished = step.run(
            _SCRIPT.format(program=shlex.quote(str(program)), seconds=seconds, log=shlex.quote(str(log))),
            timeout=step.arguments["timeout"],
            env={"CUDA_DEVICE_ORDER": "PCI_BUS_ID", "LC_ALL": "C"},
            cwd=_kernel_folder(program),
            log=False,
            on_tick=tick,
        )
        follower.finish()
        _send_log(step, log, finished, seconds)  # first, since a fault that the burn brought on may hang the driver
        nvidia.read(["health"], "end-", moment="after")


def _send_log(step: StepContext, log: Path, finished: Finished, seconds: int) -> None:
    if finished.exit_code == gpu_tools.NOT_FOUND:  # also what a missing CUDA library gives
        _limit(step, f"gpu-burn could not be started: {_last_line(log)}")
        return
    if finished.timed_out:
        _limit(step, f"gpu-burn was stopped after {finished.seconds:.0f} s, having been asked for {seconds} s.")
    elif finished.exit_code:
        _limit(step, f"gpu-burn exited with status {finished.exit_code}: {_last_line(log)}")
    send(step, "burn.log", _within_limit(step, log), command=f"gpu_burn {seconds}", vendor="nvidia")


def _limit(step: StepContext, reason: str) -> None:
    step.observe("limit", {"reason": reason})


def _find(environment: Mapping[str, str]) -> Path | None:
    for folders in (environment.get("PATH", os.defpath), f"{environment.get('HOME', '')}/gpu-burn", "/opt/gpu-burn"):
        for name in _NAMES:
            found = shutil.which(name, path=folders)
            if found:
                return Path(found).absolute()
    return None


def _kernel_folder(program: Path) -> Path:
    """gpu-burn looks for its kernel where it starts. Naming the file is unsafe: a path with "-d" is an option."""
    home = program.resolve().parent
    folders = [home, *(home.parent / part / name for part in ("share", "lib") for name in _NAMES)]
    return next((folder for folder in folders if any((folder / kernel).is_file() for kernel in _KERNELS)), home)


def _last_line(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - 1024))
        lines = file.read().decode(errors="replace").strip().splitlines()
    return lines[-1].strip()[-300:] if lines else "it printed nothing."


def _within_limit(step: StepContext, log: Path) -> Path:
    if log.stat().st_size <= gpu_tools.MAX_BYTES:
        return log
    thinned = log.with_name("burn-thinned.log")
    if thin(log, thinned, gpu_tools.MAX_BYTES):
        _limit(step, "The log was over 32 MiB. Progress records that repeated the same error counts were left out.")
    else:
        _limit(step, "The log was over 32 MiB even without repeated records, so its end is missing.")
    return thinned
