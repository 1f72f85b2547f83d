"""InfiniBand and RoCE ports, as the kernel lists them in sysfs."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from .context import StepContext
from .gpus import send

# Not the discards and waits, which congestion brings about on a sound link.
_COUNTERS = (
    "symbol_error",
    "link_error_recovery",
    "link_downed",
    "port_rcv_errors",
    "local_link_integrity_errors",
    "excessive_buffer_overrun_errors",
)


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()[:100]
    except OSError:  # a port that is down may refuse its rate
        return ""


def read_ports(root: Path) -> list[dict[str, Any]]:
    ports = []
    for folder in sorted(root.glob("sys/class/infiniband/*/ports/*")):
        counts = {name: _text(folder / "counters" / name) for name in _COUNTERS}
        ports.append(
            {
                "name": f"{folder.parents[1].name}/{folder.name}",
                "state": _text(folder / "state"),
                "rate": _text(folder / "rate"),
                "errors": {name: int(count) for name, count in counts.items() if count.isdecimal()},
            }
        )
    return ports


def send_ports(step: StepContext) -> None:
    if step.arguments.get("ports"):
        document = {"format": "rackproof-ports", "ports": read_ports(Path("/"))}
        send(step, "ports.json", json.dumps(document, indent=1).encode(), command="sysfs")
