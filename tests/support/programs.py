"""Find the real programs that tests use, or skip and say how to install them."""

import glob
import os
import shutil
import socket
import time
from collections import deque

import pytest

# Beyond these, tests count only on Python, a shell and the tools that every Linux has.
PACKAGES = {
    "busybox": "busybox-static",
    "chromium": "chromium",
    "curl": "curl",
    "gcc": "gcc libc6-dev",
    "debootstrap": "debootstrap",
    "git": "git",
    "initdb": "postgresql",
    "ip": "iproute2",
    "jq": "jq",
    "nginx": "nginx-light",
    "nsenter": "util-linux",
    "openssl": "openssl",
    "podman": "podman",
    "redis-server": "redis-server",
    "rsync": "rsync",
    "runc": "runc",
    "slirp4netns": "slirp4netns",
    "sudo": "sudo",
    "setpriv": "util-linux",
    "ssh": "openssh-client",
    "ssh-keyscan": "openssh-client",
    "sshd": "openssh-server",
    "systemd-analyze": "systemd",
    "unshare": "util-linux",
}
UNDECLARED = "This test uses {}. Ask for the `system_programs` fixture, which takes it out of the quick tier."
allowed = True


def need(program):
    if not allowed:
        pytest.fail(UNDECLARED.format(program), pytrace=False)
    folders = [os.environ["PATH"], "/usr/sbin", *sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True)]
    return shutil.which(program, path=os.pathsep.join(folders)) or pytest.skip(
        f"{program} is not installed: apt-get install {PACKAGES[program]}"
    )


_given_ports = deque(maxlen=2000)  # far fewer than Linux chooses from


def free_port():
    """Never one that was lately given, which Linux would do: two hosts at one port count as one machine."""
    while True:
        with socket.socket() as listener:
            listener.bind(("127.0.0.1", 0))
            port = listener.getsockname()[1]
        if port not in _given_ports:
            _given_ports.append(port)
            return port


def wait_for(condition, what, seconds=60, pause=0.05):
    """The first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(pause)
    return value


def listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
