"""How a customer reaches a delivered host."""

import base64
import hashlib
import shlex
from dataclasses import dataclass

from remote.models import Host


@dataclass(frozen=True, kw_only=True)
class Connection:
    address: str
    port: int
    login: str
    host_key_fingerprint: str
    command: str


def connection_to(host: Host) -> Connection:
    port = [] if host.port == 22 else ["-p", str(host.port)]
    jump = f"{host.jump_login}@{_bracketed(host.jump_address)}:{host.jump_port}"
    via = ["-J", jump] if host.jump_address else []
    return Connection(
        address=host.address,
        port=host.port,
        login=host.login,
        host_key_fingerprint=_fingerprint(host.host_key),
        command=shlex.join(["ssh", *via, *port, f"{host.login}@{host.address}"]),
    )


def _bracketed(address: str) -> str:
    return f"[{address}]" if ":" in address else address


def _fingerprint(public_key: str) -> str:
    """As `ssh` shows it at the first connection."""
    try:
        digest = hashlib.sha256(base64.b64decode(public_key.split()[1])).digest()
    except (IndexError, ValueError):
        return ""
    return "SHA256:" + base64.b64encode(digest).decode().rstrip("=")
