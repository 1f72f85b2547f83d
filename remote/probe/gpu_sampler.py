"""The helper process behind `GpuWatch`: prints who is on each GPU, again and again, until it is ended."""

from __future__ import annotations

import contextlib
import csv
import json
import os
import re
import select
import sys
import time
from itertools import dropwhile
from pathlib import Path
from typing import Any, Callable, Dict, List

from .gpu_nvml_helper import open_nvml
from .gpu_tools import call, json_in

Sample = List[Dict[str, Any]]
_UNITS = {"B": 2**-20, "KB": 2**-10, "KIB": 2**-10, "GB": 2**10, "GIB": 2**10}


def main() -> None:
    settings = json.loads(sys.stdin.readline())
    source, look, pause = _choose(settings["source"], settings["timeout"])
    started, xids = time.monotonic(), None
    if source == "NVML":
        from .gpu_nvml import Xids

        xids = Xids()
    while True:
        asked = time.monotonic()
        heard = {"until": asked, **xids.take()} if xids else None
        gpus = look()
        pids = {pid for gpu in gpus for pid in gpu["pids"] or ()}
        # Told apart at once, since a short-lived process would be gone by the time the watch reads this.
        owners = {pid: _owner(pid, settings["root"], settings["mark"]) for pid in pids}
        sample = {"source": source, "at": time.monotonic(), "gpus": gpus, "owners": owners, "heard": heard}
        print(json.dumps(sample), flush=True)
        # Quick at first, for short workloads; later it should cost a long one next to nothing.
        wait = pause if time.monotonic() - started < 120 else pause * 5
        if select.select([sys.stdin], [], [], wait)[0]:
            return


def _choose(source: str, timeout: float) -> tuple[str, Callable[[], Sample], float]:
    if source == "amd-smi":
        return source, _AmdSmi(timeout).look, 0.2
    if source == "NVML" and open_nvml() is None:
        from . import gpu_nvml

        return source, gpu_nvml.sample, 0.05
    return "nvidia-smi", lambda: _nvidia_smi(timeout), 0.2


def _owner(pid: int, root: int, mark: str) -> str:
    """Whose process it is: "workload", "other", or "unknown" where there is no such process here."""
    ancestor = pid
    with contextlib.suppress(OSError, ValueError, IndexError):
        while ancestor > 1 and ancestor != root:
            if ancestor == os.getpid():
                return "watch"
            ancestor = int(Path(f"/proc/{ancestor}/stat").read_bytes().rpartition(b")")[2].split()[1])
    if ancestor == root:
        return "workload"
    # A process that a daemon started for the workload, as with `docker run -e RACKPROOF_RUN_ID`.
    with contextlib.suppress(OSError):
        if mark.encode() in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"):
            return "workload"
    try:
        if pid > 0:
            os.kill(pid, 0)  # sends nothing; unlike /proc, it also finds processes that `hidepid` hides
            return "other"
    except PermissionError:
        return "other"
    except (OSError, OverflowError):
        pass
    return "unknown"


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() else None


def _nvidia_smi(timeout: float) -> Sample:
    query = "--query-gpu=index,uuid,pci.bus_id,utilization.gpu,memory.used,temperature.gpu,power.draw"
    table = call(["nvidia-smi", query, "--format=csv,noheader,nounits"], os.environ, timeout)
    rows = [[cell.strip() for cell in line.split(",")] for line in table.text.splitlines()]
    rows = [row for row in rows if len(row) == 7 and row[0].isdecimal()]
    if not rows:
        return []
    # Unlike --query-compute-apps, this lists graphics clients too.
    listing = call(["nvidia-smi", "-q", "-d", "PIDS"], os.environ, timeout)
    sections = re.split(r"^GPU ([0-9A-Fa-f:.]+)\s*$", listing.text, flags=re.MULTILINE)
    pids = {
        address.lower(): [int(pid) for pid in re.findall(r"^\s*Process ID\s*: (\d+)", text, re.MULTILINE)]
        for address, text in zip(sections[1::2], sections[2::2])
        if re.search(r"^\s*Processes\s*(: None\s*)?$", text, re.MULTILINE)
    }
    return [
        {
            "index": int(index),
            "uuid": uuid,
            "utilisation": _number(utilisation),
            "memory_mib": _number(memory),
            "temperature_c": _number(temperature),
            "power_w": _amount(power),
            "pids": pids.get(address.lower()),
        }
        for index, uuid, address, utilisation, memory, temperature, power in rows
    ]


class _AmdSmi:
    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self.uuids = {index: entry.get("uuid") for index, entry in self._ask("list").items()}

    def _ask(self, *arguments: str) -> dict[int, dict[str, Any]]:
        document = json_in(call(["amd-smi", *arguments, "--json"], os.environ, self.timeout).text)
        if isinstance(document, dict):
            document = document.get("gpu_data", [document])
        entries = document if isinstance(document, list) else []
        return {entry["gpu"]: entry for entry in entries if isinstance(_at(entry, "gpu"), int)}

    def _list_as_later_releases_do(self, processes: dict[int, dict[str, Any]]) -> None:
        """ROCm 6.1 has no `process_list`, and its JSON may name only one of a GPU's processes. Its CSV has them all."""
        lines = call(["amd-smi", "process", "--csv"], os.environ, self.timeout).text.splitlines()
        rows = list(csv.DictReader(dropwhile(lambda line: not line.startswith("gpu,"), lines)))
        for index, entry in processes.items():
            own = [row for row in rows if row["gpu"] == str(index)]
            if own or isinstance(entry.get("process_info"), str):  # words say that there is none
                infos = [{"pid": _number(row.get("pid") or ""), "memory_usage": row} for row in own]
                entry["process_list"] = [{"process_info": info} for info in infos]

    def look(self) -> Sample:
        if not self.uuids:
            return []
        metrics = self._ask("metric", "--usage", "--mem-usage", "--temperature", "--power")
        processes = self._ask("process")
        if any(entry.keys() & {"process_info", "values"} for entry in processes.values()):
            self._list_as_later_releases_do(processes)
        return [
            {
                "index": index,
                "uuid": uuid,
                "utilisation": _amount(_at(metrics, index, "usage", "gfx_activity")),
                "memory_mib": _amount(_at(metrics, index, "mem_usage", "used_vram")),
                "temperature_c": _amount(_at(metrics, index, "temperature", "hotspot"))
                or _amount(_at(metrics, index, "temperature", "edge")),
                "power_w": _amount(_at(metrics, index, "power", "socket_power")),
                "pids": _amd_pids(_at(processes, index, "process_list")),
            }
            for index, uuid in self.uuids.items()
            if index in metrics or index in processes
        ]


def _amd_pids(entries: Any) -> list[int] | None:
    if not isinstance(entries, list):
        return None
    # A process that has merely opened the driver is listed on every GPU, with next to no memory on it.
    return [
        entry["process_info"]["pid"]
        for entry in entries
        if isinstance(_at(entry, "process_info", "pid"), int)
        and (_amount(_at(entry, "process_info", "memory_usage", "vram_mem"), bare="B") or 0) >= 1
    ]


def _at(value: Any, *keys: Any) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _amount(value: Any, bare: str = "") -> int | None:
    """A whole number, of MiB for sizes, from 5, "5 MB" or {"value": 5, "unit": "MB"}, as releases differ."""
    text = f"{value.get('value')} {value.get('unit', '')}" if isinstance(value, dict) else str(value)
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *(\S*)", text)
    return int(float(match[1]) * _UNITS.get(match[2].upper() or bare, 1)) if match else None
