"""GPU hosts for every side: OpenSSH on loopback, the stub NVML library, and one key exchange for all clients."""

import os
import shutil
import subprocess
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import asyncssh

from bench.distance import far_away
from remote.simulated.gpus import install, sound
from tests.support import nvml
from tests.support.programs import need
from tests.support.ssh import OpenSsh

MACHINE = sound("bench", 2)
_ADDRESSES_PER_SERVER = 16  # the most that one sshd listens on
_FILES = Path(__file__).with_name("host")

# What a survey finds out: the peers' command for each fact, and something that only its true answer holds.
FACTS = {
    "gpus": ("gpu-query gpus", MACHINE.uuids[-1]),
    "links": ("gpu-query links", "GPU 1 link 17: active"),
    "cpus": ("grep Cpus_allowed_list /proc/self/status", "Cpus_allowed_list:"),
    "memory": ("grep MemTotal /proc/meminfo", "MemTotal:"),
    "disk": ("df -Pk .", "1024-blocks"),
    "system": ("cat /etc/os-release", "PRETTY_NAME="),
    "python": ("python3 --version", "Python 3."),
    "packages": ("python3 packages.py", "asyncssh=="),
}


@dataclass(frozen=True)
class Host:
    address: str
    port: int
    server: OpenSsh

    @property
    def home(self) -> Path:
        return Path(self.server.home)


class Hosts(ExitStack):
    """Each host is a loopback address. Sixteen share a server and a home folder."""

    def __init__(self, folder: Path, round_trip: float = 0) -> None:
        super().__init__()
        self.folder, self._round_trip = folder, round_trip
        self._hosts: list[Host] = []
        self._environment = _install_gpus(folder / "gpus")
        self.key, self.known_hosts, self.ssh_config = folder / "key", folder / "known_hosts", folder / "ssh_config"
        key = asyncssh.generate_private_key("ssh-ed25519")
        self.key.touch(mode=0o600)
        key.write_private_key(self.key)
        self._public_key = key.export_public_key().decode().strip()
        self.ssh_config.write_text(
            f"IdentityFile {self.key}\nIdentitiesOnly yes\nIdentityAgent none\nBatchMode yes\n"
            f"UserKnownHostsFile {self.known_hosts}\nStrictHostKeyChecking yes\nUpdateHostKeys no\n"
        )

    def first(self, count: int) -> list[Host]:
        while len(self._hosts) < count:
            self._add_server()
        return self._hosts[:count]

    def logins(self) -> int:
        """So far, by the servers' own logs."""
        return sum(log.read_text().count("Accepted publickey") for log in self.folder.glob("*/sshd.log"))

    def _add_server(self) -> None:
        server = OpenSsh(self.folder / f"sshd-{len(self._hosts)}")
        addresses = [f"127.0.0.{number + 1}" for number in range(_ADDRESSES_PER_SERVER)]
        # OpenSSH's client would pick a far dearer exchange than the Python libraries can.
        settings = ["KexAlgorithms curve25519-sha256,curve25519-sha256@libssh.org"]
        server.settings = "\n".join(settings + [f"ListenAddress {address}:{server.port}" for address in addresses[1:]])
        server.set_environment(self._environment)
        server.authorize(self._public_key)
        shutil.copy(_FILES / "packages.py", server.home)
        port = self.enter_context(server).port
        if self._round_trip:
            port = self.enter_context(far_away(addresses, port, self._round_trip))
        with self.known_hosts.open("a") as file:
            file.writelines(f"[{address}]:{port} {server.host_key}\n" for address in addresses)
        self._hosts += [Host(address, port, server) for address in addresses]


def _install_gpus(folder: Path) -> dict[str, str]:
    """Without the simulated nvidia-smi, a Python script whose start-up would pad whoever calls it."""
    install(folder, replace(MACHINE, without=("nvidia-smi",)))
    library, gcc = folder / "lib" / "libnvidia-ml.so.1", need("gcc")
    stub = Path(nvml.__file__).with_name("nvml_stub.c")
    subprocess.run([gcc, "-shared", "-fPIC", "-o", library, stub, "-ldl"], check=True)
    subprocess.run([gcc, "-o", folder / "bin" / "gpu-query", _FILES / "gpu_query.c", library], check=True)
    values = nvml.stub_values(MACHINE)
    (folder / "lib" / "values").write_text("".join(f"{key} {value}\n" for key, value in values.items()))
    return {"PATH": os.fspath(folder / "bin"), "LD_LIBRARY_PATH": os.fspath(library.parent)}
