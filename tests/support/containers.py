"""Real Podman, with a store of the tests' own. No registry is asked: images are made from this machine's programs."""

import io
import os
import re
import subprocess
import tarfile
import tempfile
from pathlib import Path

import pytest

from tests.support.programs import need

# What lets Podman run where the tests are themselves in a container.
CONTAINERS_CONF = """
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
netns = "none"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
tmp_dir = "{folder}/tmp"
"""
STORAGE_CONF = """
[storage]
driver = "overlay"
graphroot = "{folder}/store"
runroot = "{folder}/run"
[storage.options.overlay]
skip_mount_home = "true"
"""
SHELL_ONLY, WITH_PYTHON = "localhost/shell:1", "localhost/python:1"


class Podman:
    def __init__(self, folder):
        self.program = need("podman")
        need("runc")
        (folder / "containers.conf").write_text(CONTAINERS_CONF.format(folder=folder))
        (folder / "storage.conf").write_text(STORAGE_CONF.format(folder=folder))
        self.environment = {
            "CONTAINERS_CONF": str(folder / "containers.conf"),
            "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"),
            "DOCKER_HOST": f"unix://{folder}/no-daemon.sock",  # never this machine's own Docker
        }

    def __call__(self, *arguments, input=None):
        environment = os.environ | self.environment
        done = subprocess.run(
            [self.program, *arguments], env=environment, input=input, capture_output=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    def containers(self):
        return self("ps", "--all", "--quiet").split()

    def make_image(self, name, *, python=False, system="Tiny Linux 1"):
        """BusyBox, and on request Debian's Python with one package. Gives the image's id."""
        busybox, buffer = need("busybox"), io.BytesIO()
        texts = {"etc/os-release": f'PRETTY_NAME="{system}"\n', "tmp/.keep": ""}
        with tarfile.open(fileobj=buffer, mode="w", dereference=True) as archive:
            for program in [busybox, *["/usr/bin/python3"] * python]:
                linked = subprocess.run(["ldd", program], capture_output=True, text=True, check=False).stdout
                for path in [program, *re.findall(r"(/\S+) \(", linked)]:
                    archive.add(path)
            for applet in set(subprocess.check_output([busybox, "--list"], text=True).split()) - {"busybox"}:
                link = tarfile.TarInfo(f"bin/{applet}")
                link.type, link.linkname = tarfile.SYMTYPE, busybox
                archive.addfile(link)
            if python:
                library = Path("/usr/lib", Path("/usr/bin/python3").resolve().name)
                archive.add(library, filter=lambda entry: None if "/config-" in entry.name else entry)
                texts["usr/lib/python3/dist-packages/inner-1.5.dist-info/METADATA"] = "Name: inner\nVersion: 1.5\n"
            for path, text in texts.items():
                entry = tarfile.TarInfo(path)
                entry.size = len(text)
                archive.addfile(entry, io.BytesIO(text.encode()))
        settings = ["--change=ENV=FROM_IMAGE=yes", "--change=ENV=PATH=/usr/bin:/bin", "--change=ENTRYPOINT=/bin/false"]
        return self("import", "--quiet", *settings, "-", name, input=buffer.getvalue())


@pytest.fixture(scope="session")
def podman_store(system_programs):
    with tempfile.TemporaryDirectory(prefix="podman-") as folder:  # Podman takes no long path
        podman = Podman(Path(folder))
        podman.make_image(SHELL_ONLY)
        podman.make_image(WITH_PYTHON, python=True)
        yield podman
        podman("rm", "--all", "--force")
        podman("rmi", "--all", "--force")


@pytest.fixture
def podman(podman_store, monkeypatch):
    """Fails a test that leaves a container behind."""
    for name, value in podman_store.environment.items():
        monkeypatch.setenv(name, value)
    yield podman_store
    assert podman_store.containers() == []
