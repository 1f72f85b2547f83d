"""How a customer reaches a delivered host."""

import shlex
from dataclasses import dataclass

from remote.keys import fingerprint
from remote.models import Host

_WAY_IN = ("port", "jump_address", "jump_port", "public_address", "public_port", "customer_jump_login")
FIELDS_READ = ("address", "login", "host_key", *_WAY_IN, *(f"made_on__{name}" for name in _WAY_IN))  # of a host


@dataclass(frozen=True, kw_only=True)
class Connection:
    address: str
    port: int
    login: str
    host_key_fingerprint: str
    command: str

    @property
    def copy_command(self) -> str:
        """Puts a folder in the login's home, by the same way in."""
        options = ["-P" if word == "-p" else word for word in shlex.split(self.command)[1:-1]]
        return shlex.join(["scp", "-r", *options, "project", f"{self.login}@{_bracketed(self.address)}:"])


def connection_to(host: Host) -> Connection:
    """Never by the portal's own login on a jump host. A login that a script made is reached as its server is."""
    server, address, port, via = host.made_on or host, host.address, host.port, []
    if server.public_address:
        address = server.public_address
        port = (server.public_port or port) if port == server.port else port
    elif server.jump_address:
        login = f"{server.customer_jump_login}@" if server.customer_jump_login else ""
        via = ["-J", f"{login}{_bracketed(server.jump_address)}:{server.jump_port}"]
    return Connection(
        address=address,
        port=port,
        login=host.login,
        host_key_fingerprint=fingerprint(host.host_key),
        command=shlex.join(["ssh", *via, *([] if port == 22 else ["-p", str(port)]), f"{host.login}@{address}"]),
    )


def _bracketed(address: str) -> str:
    return f"[{address}]" if ":" in address else address
