"""Burn every GPU: with gpu-burn where it is installed, and with the built-in burn."""

from __future__ import annotations

import os
import shlex
import shutil
import time
from pathlib import Path
from typing import Callable, Mapping

from .. import gpu_tools
from ..commands import Finished
from ..context import StepContext
from ..gpu_burn_log import MAX_SAMPLES, Follower, thin
from ..gpu_load import in_use, limit, on_pytorch, watched
from ..gpus import send

_NAMES = ("gpu_burn", "gpu-burn")
_KERNELS = ("compare.fatbin", "compare.ptx")
_UNDER_LOAD_AT = 80  # percent; heat has built up by then

# A worker that dies can make gpu-burn print without pause: the size limit keeps that from filling the disk.
_SCRIPT = "unset CUDA_VISIBLE_DEVICES; ulimit -f 1048576; exec {program} -tc {seconds} >{log} 2>&1"


def run(step: StepContext) -> None:
    seconds, busy = int(step.arguments["seconds"]), in_use(step)
    # gpu-burn cannot spare a GPU.
    program = _find(step.environment) if step.arguments["vendor"] == "nvidia" and not busy else None
    with watched(step) as read_under_load:
        burnt = bool(program and _gpu_burn(step, program, seconds, read_under_load))
        # After gpu-burn, the built-in burn only measures.
        seconds = min(seconds, step.arguments.get("measuring_seconds", seconds)) if burnt else seconds
        _built_in(step, seconds, busy, read_under_load, charted=not burnt)


def _gpu_burn(step: StepContext, program: Path, seconds: int, read_under_load: Callable[[], None]) -> bool:
    """Whether it got far enough that the built-in burn need not take over."""
    log = step.job_folder / "burn.log"
    log.touch()
    follower = Follower(step, log, seconds)

    def tick() -> None:
        follower.read()
        if _UNDER_LOAD_AT <= follower.percent < 100:
            read_under_load()

    finished = step.run(
        _SCRIPT.format(program=shlex.quote(str(program)), seconds=seconds, log=shlex.quote(str(log))),
        timeout=step.arguments["timeout"],
        env={"CUDA_DEVICE_ORDER": "PCI_BUS_ID", "LC_ALL": "C"},
        cwd=_kernel_folder(program),
        log=False,
        on_tick=tick,
    )
    follower.finish()
    _send_log(step, log, finished, seconds)  # at once, since a fault that the burn brought on may hang the driver
    return follower.percent >= _UNDER_LOAD_AT


def _built_in(
    step: StepContext, seconds: int, busy: list[int], read_under_load: Callable[[], None], *, charted: bool
) -> None:
    tests = on_pytorch(step)
    if tests is None:
        return
    step.note(f"The built-in burn runs for {seconds} s, on {tests.software}.")
    started, due, erring = time.monotonic(), 0.0, 0

    def tick() -> None:
        nonlocal due, erring
        assert tests
        workers = [tests.workers.get(index) for index in range(tests.count)]
        burns = [worker.tests.get("burn", {}) if worker else {} for worker in workers]
        running = [burn.get("seconds", 0) for burn in burns if burn.get("state") == "running"]
        errors = [burn.get("wrong", 0) for burn in burns]
        # A cancelled burn leaves only what was sent by then, so a first error does not wait.
        if sum(map(bool, errors)) > erring or (charted and any(running) and time.monotonic() >= due):
            due, erring = time.monotonic() + max(1, seconds / MAX_SAMPLES), sum(map(bool, errors))
            sample = {
                "seconds": round(time.monotonic() - started, 1),
                "gflops": [1000 * burn["rates"][-1] if charted and "rates" in burn else None for burn in burns],
                "temperatures": [burn.get("temperature_c") for burn in burns],
                "errors": errors,
            }
            step.observe("burn_sample", sample)
            step.progress(min(100, 100 * max(running, default=seconds) / seconds), 100, "built-in burn")
        # Only while there is time left, or the GPUs would be idle again before they are read.
        if running and min(seconds * _UNDER_LOAD_AT / 100, seconds - 3) < max(running) < seconds and any(running):
            read_under_load()

    tests.run(["burn"], skip=busy, on_tick=tick, seconds=seconds)
    tests.send("built-in.json")


def _send_log(step: StepContext, log: Path, finished: Finished, seconds: int) -> None:
    if finished.exit_code == gpu_tools.NOT_FOUND:  # also what a missing CUDA library gives
        limit(step, f"gpu-burn could not be started: {_last_line(log)}")
        return
    if finished.timed_out:
        limit(step, f"gpu-burn was stopped after {finished.seconds:.0f} s, having been asked for {seconds} s.")
    elif finished.exit_code:
        limit(step, f"gpu-burn exited with status {finished.exit_code}: {_last_line(log)}")
    send(step, "burn.log", _within_limit(step, log), command=f"gpu_burn -tc {seconds}", vendor="nvidia")


def _find(environment: Mapping[str, str]) -> Path | None:
    usual = (f"{environment.get('HOME', '')}/gpu-burn", "/opt/gpu-burn", "/usr/sbin")  # the last is Debian's
    for folders in (environment.get("PATH", os.defpath), *usual):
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
        limit(step, "The log was over 32 MiB. Progress records that repeated the same error counts were left out.")
    else:
        limit(step, "The log was over 32 MiB even without repeated records, so its end is missing.")
    return thinned
