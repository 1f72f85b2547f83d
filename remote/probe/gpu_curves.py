"""The GPUs' utilisation, memory, temperature and power over a workload, as "gpu_load" observations."""

from __future__ import annotations

from typing import Any

from .context import StepContext

BUSY_PERCENT = 10
_MAX_UNSEEN = 15.0  # seconds; a longer gap between two looks is not time under load
_SPREAD = 50  # a point covers a second, or this part of the time so far: 270 points an hour, 430 a day


class Curves:
    """Each point has a list for each figure, with an entry for each GPU."""

    def __init__(self, step: StepContext, vendor: str, idle: list[dict[str, Any]]) -> None:
        self.step, self.vendor = step, vendor
        self.looks = {gpu["index"]: [gpu] for gpu in idle}
        self.busy = dict.fromkeys(self.looks, 0.0)
        self.seen = self.sent = 0.0
        self.send()

    def add(self, seconds: float, gpus: list[dict[str, Any]]) -> None:
        for gpu in gpus:
            self.looks[gpu["index"]].append(gpu)
            if (gpu["utilisation"] or 0) >= BUSY_PERCENT and seconds - self.seen <= _MAX_UNSEEN:
                self.busy[gpu["index"]] += seconds - self.seen
        self.seen = seconds
        if seconds - self.sent >= max(1, seconds / _SPREAD):
            self.send()

    def send(self) -> None:
        if not any(self.looks.values()):
            return
        point: dict[str, Any] = {"vendor": self.vendor, "seconds": round(self.seen, 2), "gpus": list(self.looks)}
        for name, pick in (("utilisation", _mean), ("memory_mib", max), ("temperature_c", max), ("power_w", _mean)):
            columns = [[look[name] for look in looks if look[name] is not None] for looks in self.looks.values()]
            point[name] = [round(pick(column)) if column else None for column in columns]
        self.step.observe("gpu_load", {**point, "busy_seconds": [round(busy, 2) for busy in self.busy.values()]})
        self.looks, self.sent = {index: [] for index in self.looks}, self.seen


def _mean(values: list[float]) -> float:
    return sum(values) / len(values)
