"""Watches the GPUs while a workload runs, and reports one "gpu_use" observation for each vendor that answered."""

from __future__ import annotations

import os
import time
from typing import Any

from .context import StepContext
from .gpu_curves import Curves
from .gpu_errors import ErrorWatch
from .gpu_tools import find, patience
from .helpers import Helper

_HOST_PID_NAMESPACE = "pid:[4026531836]"  # a constant of the kernel
_REMEMBER_SECONDS = 30  # how long an ended process's id still counts as the workload's; ids get reused
_MAX_PIDS = 20
_MAX_XIDS = 1000
_LAST_LOOK_SECONDS = 5


class GpuWatch:
    """Make it just before the workload starts: what it sees first is the idle level.

    It does nothing when the step's argument "gpus" is 0.
    """

    def __init__(self, step: StepContext) -> None:
        self.step = step
        self.watches: list[_Vendor] = []
        self.recent: dict[int, float] = {}  # the workload's process ids, and when each was last seen
        self.scanned = 0.0
        if step.arguments.get("gpus", 1) != 0:
            nvidia = _Vendor(step, "nvidia", "NVML")
            amd = _Vendor(step, "amd", "amd-smi") if find("amd-smi", step.environment) else None
            if not nvidia.see_idle() and nvidia.source != "nvidia-smi":  # NVML hung, crashed or found nothing
                nvidia = _Vendor(step, "nvidia", "nvidia-smi")
                nvidia.see_idle()
            if amd:
                amd.see_idle()
            self.watches = [watch for watch in (nvidia, amd) if watch and watch.gpus]
        self.errors = ErrorWatch(step, [watch.vendor for watch in self.watches]) if self.watches else None
        self.started = time.monotonic()
        for watch in self.watches:
            watch.last_look = self.started

    def tick(self) -> None:
        if not self.watches:
            return
        now = time.monotonic()
        if now - self.scanned >= (0 if now - self.started < 10 else 1):
            self.scanned = now
            self.recent = {pid: seen for pid, seen in self.recent.items() if now - seen < _REMEMBER_SECONDS}
            self.recent.update(dict.fromkeys(self.step.descendants(), now))
        for watch in self.watches:
            watch.catch_up(self.recent, self.started)

    def report(self) -> None:
        ended = time.monotonic()
        for watch in self.watches:
            watch.catch_up(self.recent, self.started)
            watch.curves.send()
            self.step.observe(
                "gpu_use",
                {
                    "vendor": watch.vendor,
                    "source": watch.source,
                    "contained": _contained(),
                    "seconds": round(ended - self.started, 2),
                    "longest_gap": round(max(watch.longest_gap, ended - watch.last_look), 2),
                    "gpus": [gpu.summary() for gpu in watch.gpus.values()],
                },
            )
        if self.errors:
            self.errors.report()  # while the sampler keeps the driver, and so its counts, loaded
        for watch in self.watches:
            if watch.vendor == "nvidia":
                self.step.observe("xid_events", watch.xids_until(ended))
            watch.helper.close()


class _Vendor:
    def __init__(self, step: StepContext, vendor: str, source: str) -> None:
        self.step, self.vendor = step, vendor
        self.heard: dict[str, Any] | None = None
        self.xids: set[tuple[int, int]] = set()
        self.source = ""
        self.gpus: dict[int, _Gpu] = {}
        self.last_look = self.longest_gap = 0.0
        self.timeout = patience(step.arguments)
        self.helper = Helper("gpu_sampler", step.environment)
        mark = f"RACKPROOF_RUN_ID={step.job_id}"
        self.helper.send({"source": source, "timeout": self.timeout, "root": os.getpid(), "mark": mark})

    def see_idle(self) -> bool:
        first = self.helper.receive(self.timeout)
        if first:
            self.source = first["source"]
            self.gpus = {seen["index"]: _Gpu(seen) for seen in first["gpus"]}
            self.curves, self.heard = Curves(self.step, self.vendor, first["gpus"]), first["heard"]
        if not self.gpus:
            self.helper.close()
        return bool(self.gpus)

    def catch_up(self, recent: dict[int, float], started: float) -> None:
        for sample in iter(lambda: self.helper.receive(0), None):
            self._hear(sample)
            if sample["at"] < started:
                continue
            owners = {int(pid): owner for pid, owner in sample["owners"].items()}
            # It may have ended between the tool's look and the helper's.
            owners.update({pid: "workload" for pid in owners if owners[pid] == "unknown" and pid in recent})
            answered = [seen for seen in sample["gpus"] if seen["index"] in self.gpus]
            for seen in answered:
                self.gpus[seen["index"]].add(seen, owners)
            self.curves.add(sample["at"] - started, answered)
            if len(answered) == len(self.gpus):
                self.longest_gap = max(self.longest_gap, sample["at"] - self.last_look)
                self.last_look = sample["at"]

    def _hear(self, sample: dict[str, Any]) -> None:
        self.heard = sample["heard"]
        if self.heard and len(self.xids) < _MAX_XIDS:
            self.xids.update(map(tuple, self.heard["xids"]))

    def xids_until(self, ended: float) -> dict[str, Any]:
        """The Xid that ended a workload comes after the last look at it."""
        while self.heard and self.heard["until"] < ended:
            self._hear(self.helper.receive(_LAST_LOOK_SECONDS) or {"heard": None})
        xids = [{"gpu": gpu, "code": code} for gpu, code in sorted(self.xids)]
        return {"watched": self.heard["watched"] if self.heard else [], "xids": xids}


class _Gpu:
    def __init__(self, idle: dict[str, Any]) -> None:
        self.idle = idle
        self.before = set(idle["pids"] or ())  # never the workload's, even where an id happens to be the same
        self.listed = idle["pids"] is not None
        self.peak = {"utilisation": idle["utilisation"], "memory_mib": idle["memory_mib"]}
        self.workload: set[int] = set()
        self.others: set[int] = set()
        self.unknown: set[int] = set()
        self.unknown_last_time: set[int] = set()

    def add(self, seen: dict[str, Any], owners: dict[int, str]) -> None:
        for name, peak in self.peak.items():
            if peak is not None and seen[name] is not None:
                self.peak[name] = max(peak, seen[name])
        pids = set(seen["pids"] or ())
        new = pids - self.before
        self.workload |= {pid for pid in new if owners[pid] == "workload"}
        self.others |= {pid for pid in pids if owners[pid] == "other"}
        # Once may be a process that had just ended. Twice running, the id belongs to another namespace.
        unknown = {pid for pid in new if owners[pid] == "unknown"} - self.workload - self.others
        self.unknown |= unknown & self.unknown_last_time
        self.unknown_last_time = unknown

    def summary(self) -> dict[str, Any]:
        return {
            "index": self.idle["index"],
            "uuid": self.idle["uuid"],
            "lists_processes": self.listed,
            "earlier_processes": len(self.before),
            "workload_pids": sorted(self.workload)[:_MAX_PIDS],
            "other_pids": sorted(self.others - self.workload)[:_MAX_PIDS],
            "unknown_pids": sorted(self.unknown)[:_MAX_PIDS],
            "idle_utilisation": self.idle["utilisation"],
            "peak_utilisation": self.peak["utilisation"],
            "idle_memory_mib": self.idle["memory_mib"],
            "peak_memory_mib": self.peak["memory_mib"],
        }


def _contained() -> bool:
    try:
        return os.readlink("/proc/self/ns/pid") != _HOST_PID_NAMESPACE
    except OSError:
        return False
