"""A throwaway OpenSSH server on loopback, with a home folder of its own."""

import os
import pwd
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.support.programs import free_port, listening, need, wait_for


class OpenSsh:
    """It offers no SFTP. `settings` are further sshd_config lines, and win over the usual ones."""

    def __init__(self, folder, settings=""):
        self.folder, self.settings = Path(folder), settings
        self.home = self.folder / "home"
        self.home.mkdir(parents=True)
        self.port, self.login = free_port(), pwd.getpwuid(os.getuid()).pw_name
        self._sshd, self._process = need("sshd"), None
        (self.folder / "authorized_keys").touch()
        self.new_host_key()
        self.set_environment({})

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()

    def authorize(self, public_key):
        with (self.folder / "authorized_keys").open("a") as file:
            file.write(f"{public_key}\n")

    def set_environment(self, environment, before=""):
        """For connections from now on. PATH is a prefix; `before` is shell code that runs ahead of each command."""
        from remote.simulated.server import make_home

        whole = {"USER": self.login, **make_home(self.home, environment)}
        variables = " ".join(shlex.quote(f"{name}={value}") for name, value in whole.items())
        (self.folder / "login").write_text(
            f"cd {shlex.quote(str(self.home))}\n{before}\n"
            f'exec env -i {variables} {shlex.quote(whole["SHELL"])} -c "$SSH_ORIGINAL_COMMAND"\n'
        )

    def new_host_key(self, kind="ssh-ed25519"):
        """Takes effect at the next `start`."""
        import asyncssh

        key, path = asyncssh.generate_private_key(kind), self.folder / "host_key"
        path.touch(mode=0o600)
        key.write_private_key(path)
        self.host_key = key.export_public_key().decode().strip()

    def configure(self):
        """Gives the command that serves it."""
        if os.getuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)  # sshd insists on it as root
        (self.folder / "sshd_config").write_text(
            f"""{self.settings}
            ListenAddress 127.0.0.1:{self.port}
            HostKey {self.folder}/host_key
            AuthorizedKeysFile {self.folder}/authorized_keys
            SetEnv HOME={self.folder}
            ForceCommand exec /bin/sh {self.folder}/login
            PidFile none
            StrictModes no
            UsePAM no
            PermitUserRC no
            PasswordAuthentication no
            KbdInteractiveAuthentication no
            AllowTcpForwarding no
            MaxStartups 200
            """
        )
        return [self._sshd, "-f", self.folder / "sshd_config", "-E", self.folder / "sshd.log"]

    def start(self):
        self._process = self.launch([*self.configure(), "-D"])
        wait_for(lambda: self._process.poll() is not None or self.answers(), "sshd")
        assert self._process.poll() is None, (self.folder / "sshd.log").read_text()

    def answers(self):
        return listening(self.port)

    def launch(self, command):
        return subprocess.Popen(command)

    def stop(self):
        """Stops listening. Open connections go on."""
        self._process.terminate()
        self._process.wait()

    def add_host(self, actor, **changes):
        """A Host row that is authorised here and has this server's key pinned.

        The server has one login, so a second row is a duplicate, stored as release 1.0.0 would have.
        """
        from remote.actions import add_host

        fields = {"name": "gpu-01", "address": "127.0.0.1", "port": self.port, "login": self.login}
        fields |= {"host_key": self.host_key, **changes}
        host = add_host(actor=actor, **fields | {"login": "to-be-replaced"})
        host.login = fields["login"]
        host.save()
        self.authorize(host.public_key)
        return host


@pytest.fixture
def openssh(system_programs, tmp_path_factory):
    with OpenSsh(tmp_path_factory.mktemp("sshd")) as server:
        yield server


@pytest.fixture
def ssh_host(openssh, cast):
    return openssh.add_host(cast.operator)
