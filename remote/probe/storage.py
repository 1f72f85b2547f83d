"""Which file system a path lies on, and whether this machine is its server."""

from __future__ import annotations

import json
import re
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any

from .context import StepContext

# Each is written through to a server that its mount names. A bucket's mount may hold files in a cache on the host.
_SERVED = ("nfs", "nfs4", "cifs", "smb3", "ceph", "lustre", "fuse.glusterfs", "fuse.sshfs")


def of(step: StepContext, path: Path) -> dict[str, Any]:
    command = ["findmnt", "--json", "--list", "--output", "FSTYPE,SOURCE,OPTIONS", "--target", str(path)]
    found = step.run(command, log=False, timeout=60)
    try:
        mount = json.loads(found.output)["filesystems"][-1]  # of several at one place, the last is on top
    except (ValueError, LookupError):
        return {"kind": "", "server": "", "elsewhere": False}
    servers = _servers(mount) if mount["fstype"] in _SERVED else []
    elsewhere = bool(servers) and all(map(_is_elsewhere, servers))
    return {"kind": mount["fstype"], "server": ", ".join(servers), "elsewhere": elsewhere}


def _servers(mount: dict[str, str]) -> list[str]:
    options = dict(option.partition("=")[::2] for option in mount["options"].split(","))
    if "addr" in options:
        return [options["addr"]]
    if mount["fstype"] == "lustre":
        return re.findall(r"([^:,@]+)@", mount["source"])
    places = options["mon_addr"].split("/") if "mon_addr" in options else mount["source"].split(",")
    found = (re.match(r"(?:[^@:]*@)?(?:\[([^]]+)\]|([^:]+)):", place) for place in places)
    return [one[1] or one[2] for one in found if one]


def _is_elsewhere(server: str) -> bool:
    """Only an address of this machine can be bound. Nothing is sent."""
    try:
        addresses = socket.getaddrinfo(server, 0, type=socket.SOCK_DGRAM)
    except (OSError, UnicodeError):
        return False
    for family, kind, _, _, address in addresses:
        with suppress(OSError), socket.socket(family, kind) as trial:
            trial.bind(address)
            return False
    return True
