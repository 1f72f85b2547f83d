"""A throwaway Debian machine: real OpenSSH, users, sudo and Podman, in mount and process namespaces of its own.

Its root is a tmpfs with this machine's /usr read-only, so a script run there reaches no user, file or process here.
"""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.containers import CONTAINERS_CONF, STORAGE_CONF
from tests.support.programs import free_port, listening, need, wait_for

IMAGE = "localhost/rental:1"
_BOOT = r"""
set -eu
mount -t tmpfs -o mode=755 tmpfs root && cd root
mkdir -p etc/{ssh,profile.d,cdi} usr proc sys dev opt old home root run/sshd run/lock var/{log,lib,mail}
mkdir -m 1777 tmp var/tmp
ln -s /run var/run
cp -a /bin /sbin /lib* .
cp -a /etc/{alternatives,ld.so.cache,login.defs,nsswitch.conf,pam.d,profile,security,skel} etc
grep -E '^(root|sshd|nobody):' /etc/passwd >etc/passwd
grep -E '^(root|nogroup|video|mail):' /etc/group >etc/group
echo 'root:*:20000:0:99999:7:::' >etc/shadow
mkdir image && cp -a bin sbin lib* etc tmp run root var image
mount --bind -o ro /usr usr && mount --bind -o ro ../opt opt && mount -t proc proc proc && mount --rbind /sys sys
mount -t tmpfs -o mode=755 tmpfs dev && mkdir dev/{pts,net,shm} && chmod 1777 dev/shm
cp -a /dev/{null,zero,full,random,urandom,tty,ptmx,fd,stdin,stdout,stderr} dev && mknod dev/net/tun c 10 200
mount -t tmpfs tmpfs opt/gpus/jobs
mount -t devpts -o newinstance devpts dev/pts
cp -r opt/etc/. etc && chmod 600 etc/ssh/host_key
pivot_root . old && cd / && umount --lazy old && hostname rental-test
echo '127.0.0.1 localhost rental-test' >/etc/hosts
useradd --create-home --shell /bin/bash --password '*' provider
echo 'provider ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers
/usr/sbin/sshd -D -e & wait
"""


class Machine:
    """`provider` is the provider's own login, with sudo. The GPUs are simulated."""

    login = "provider"

    def __init__(self, folder, gpus):
        import asyncssh

        for program in ("sshd", "ssh", "sudo", "unshare"):
            need(program)
        if os.getuid():
            pytest.skip("A machine with users of its own needs root.")
        self.folder, self.gpus, self.port = Path(folder), gpus, free_port()
        (self.folder / "root").mkdir(parents=True)
        key = asyncssh.generate_private_key("ssh-ed25519")
        self.host_key = key.export_public_key().decode().strip()
        settings = f"ListenAddress 127.0.0.1:{self.port}\nHostKey /etc/ssh/host_key\nUsePAM yes\n"
        self._write("etc/ssh/sshd_config", f"{settings}AuthorizedKeysFile .ssh/authorized_keys /opt/keys/%u\n")
        self._write("etc/ssh/host_key", key.export_private_key().decode())
        self._write("etc/profile.d/gpus.sh", self._tools("gpus", gpus))
        self._write("etc/containers/policy.json", '{"default": [{"type": "insecureAcceptAnything"}]}')
        self._write(
            "etc/containers/containers.conf",
            CONTAINERS_CONF.format(folder="/run/podman").replace('"none"\n[', '"slirp4netns"\n['),
        )
        self._write(
            "etc/containers/storage.conf", STORAGE_CONF.format(folder="/var/lib/podman").replace('"overlay"', '"vfs"')
        )
        self._write("etc/cdi/gpus.json", json.dumps(self._devices()))
        self._write("keys/provider", "")

    def __enter__(self):
        namespaces = ["unshare", "--mount", "--pid", "--ipc", "--uts", "--fork", "--kill-child"]
        with (log := self.folder / "machine.log").open("w") as output:
            environment = {"PATH": "/usr/sbin:/usr/bin"}
            self._process = subprocess.Popen(
                [*namespaces, "bash", "-c", _BOOT], cwd=self.folder, env=environment, stderr=output
            )
        wait_for(lambda: self._process.poll() is not None or listening(self.port), "the machine")
        assert self._process.poll() is None, log.read_text()
        return self

    def __exit__(self, *error):
        self._process.kill()
        self._process.wait()

    def authorize(self, public_key):
        with (self.folder / "opt/keys/provider").open("a") as file:
            file.write(f"{public_key}\n")

    def put_on_offer(self, operator, terms):
        """Through the API, prepared by the Unix-user script once paid. Gives the ids of the offer and the unit."""
        where = {"address": "127.0.0.1", "port": self.port, "login": self.login, "host_key": self.host_key}
        host = operator.write("hosts/", name=self.gpus.name, **where)
        self.authorize(host["public_key"])
        offer, gpus = operator.write("offers/", **terms)["id"], [{"uuid": uuid} for uuid in self.gpus.uuids]
        unit = operator.write("units/", offer=offer, name=self.gpus.name, host=host["id"], gpus=gpus)["id"]
        rule = {"script": "unix-user", "prepare_once_paid": True, "burn_seconds": 1}
        assert operator.put(f"offers/{offer}/provisioning/", json=rule).status_code == 200
        return offer, unit

    def as_root(self, command):
        first = Path(f"/proc/{self._process.pid}/task/{self._process.pid}/children").read_text().split()[0]
        inside = ["nsenter", "--target", first, "--mount", "--pid", "--ipc", "--uts", "bash", "-ec", command]
        done = subprocess.run(inside, env={"PATH": "/usr/sbin:/usr/bin"}, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def make_image(self):
        """Gives the container script's variables. The image borrows /usr, so that nothing is fetched."""
        need("podman"), need("runc"), need("slirp4netns")
        self.as_root(f"tar -C /image -c . | podman import --quiet - {IMAGE}")
        first_port = str(free_port())
        return {
            "IMAGE_PYTORCH": IMAGE,
            "OPTIONS": "--volume /usr:/usr:ro",
            "LISTEN": "127.0.0.1",
            "FIRST_PORT": first_port,
        }

    def _write(self, name, text):
        path = self.folder / "opt" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def _tools(self, name, gpus):
        """Gives the lines of a profile that finds them."""
        from remote.simulated.gpus import install

        folder = (self.folder / "opt" / name).resolve()
        install(folder, gpus)
        for tool in (folder / "bin").iterdir():
            tool.write_text(
                tool.read_text().replace(sys.executable, "/usr/bin/python3").replace(str(folder), f"/opt/{name}")
            )
        found = "PATH={0}/bin:$PATH LD_LIBRARY_PATH={0}/lib RACKPROOF_TEST_PYTHON={0}/bin/simulated-pytorch"
        return f"export {found.format(f'/opt/{name}')}\n"

    def _devices(self):
        """By the Container Device Interface, as `nvidia-ctk` would write it: each brings tools that show it alone."""
        devices = []
        for gpu in self.gpus.gpus:
            name, alone = f"gpu-{gpu.index}", replace(self.gpus, gpus=(replace(gpu, index=0),), gpu_count=1)
            self._write(f"{name}.sh", self._tools(name, alone))
            places = {f"/opt/{name}": f"/opt/{name}", f"/opt/{name}.sh": "/etc/profile.d/z-gpus.sh"}
            mounts = [{"hostPath": a, "containerPath": b, "options": ["bind", "ro"]} for a, b in places.items()]
            devices.append({"name": gpu.uuid, "containerEdits": {"mounts": mounts}})
        return {"cdiVersion": "0.3.0", "kind": "nvidia.com/gpu", "devices": devices}


class Person:
    """Someone with a key pair and the real `ssh`."""

    def __init__(self, folder, name):
        import asyncssh

        key, self._file = asyncssh.generate_private_key("ssh-ed25519", comment=name), folder / f"{name}.key"
        self._file.touch(mode=0o600)
        key.write_private_key(self._file)
        self.public_key = key.export_public_key().decode().strip()

    def command(self, where, *words):
        """`where` has a `login` and a `port`."""
        options = ["BatchMode=yes", "IdentitiesOnly=yes", "StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null"]
        flags = ["-F/dev/null", "-q", f"-i{self._file}", f"-p{where['port']}", *(f"-o{option}" for option in options)]
        return [need("ssh"), *flags, f"{where['login']}@127.0.0.1", *words]

    def ssh(self, where, command="true"):
        return subprocess.run(self.command(where, command), stdin=subprocess.DEVNULL, capture_output=True, text=True)

    def gets_in(self, where):
        return self.ssh(where).returncode == 0
