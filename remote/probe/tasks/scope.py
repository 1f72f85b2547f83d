"""What this login can see and use: GPUs, CPUs, memory and disk."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path
from typing import Any, Iterator

from ..context import StepContext
from ..gpus import Nvidia, driver_versions, read_gpus
from .inspect_compute import compute


def run(step: StepContext) -> None:
    look(step)
    # Not in a survey, which also runs beside the customer's work: even this takes a GPU's memory for a moment.
    compute(step, skip=[], every_gpu=False)


def look(step: StepContext) -> dict[str, str | None]:
    """Gives the drivers' versions."""
    step.observe("resources", {**processors(Path("/")), **memory(Path("/")), **_disk(step.workdir)})
    read_gpus(step, "amd", ("identity", "links"))
    with contextlib.closing(Nvidia(step)) as nvidia:
        nvidia.read(("identity", "links"))
        drivers = driver_versions(step, nvidia)
    step.observe("gpu_versions", drivers)
    return drivers


def processors(root: Path) -> dict[str, Any]:
    quotas = []
    for folder in _cgroups(root, "cpu"):
        words = _words(folder / "cpu.max") or _words(folder / "cpu.cfs_quota_us") + _words(folder / "cpu.cfs_period_us")
        if len(words) == 2 and words[0].isdecimal() and words[1].isdecimal():
            quotas.append(int(words[0]) / int(words[1]))
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return {"cpus": cpus, "cpu_quota": min(quotas, default=None)}


def memory(root: Path) -> dict[str, Any]:
    total = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    limits = [
        int(word)
        for folder in _cgroups(root, "memory")
        for word in _words(folder / "memory.max") + _words(folder / "memory.limit_in_bytes")
        if word.isdecimal() and int(word) < total
    ]
    return {"ram_bytes": total, "ram_limit_bytes": min(limits, default=None)}


def _cgroups(root: Path, controller: str) -> Iterator[Path]:
    """This process's group and those above it, since the tightest limit on the way up holds."""
    for line in _words(root / "proc/self/cgroup"):
        controllers, _, path = line.partition(":")[2].partition(":")
        if not controllers or controller in controllers.split(","):
            group = Path(path.lstrip("/"))
            for part in (group, *group.parents):
                yield root / "sys/fs/cgroup" / (controller if controllers else "") / part


def _words(path: Path) -> list[str]:
    try:
        return path.read_text(errors="replace").split()
    except OSError:
        return []


def _disk(workdir: Path) -> dict[str, Any]:
    for path in (workdir, *workdir.parents):
        with contextlib.suppress(OSError):
            disk = os.statvfs(path)
            size, free = disk.f_blocks * disk.f_frsize, disk.f_bavail * disk.f_frsize
            return {"disk_path": str(path), "disk_bytes": size, "disk_free_bytes": free}
    return {}
