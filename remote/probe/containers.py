"""Run a step's commands in a container of Docker or Podman. It starts with the first of them and ends with the step."""

from __future__ import annotations

import csv
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, Iterable, Mapping

from .journal import StepFolder

ENGINES = ("docker", "podman")
_PATIENCE = 120
_PASSED = "RACKPROOF_SETUP_INSIDE_"
# What tells a client where its engine is. Only these are written down, for whoever has to remove the container.
_OF_THE_ENGINE = re.compile(r"PATH|HOME|TMPDIR|DBUS_SESSION_BUS_ADDRESS|(XDG|DOCKER|CONTAINERS?|STORAGE)_\w+")
# The first process waits on the probe's pipe, so that the container cannot outlive the probe.
_WAIT = "command -v bash; echo started; read -r line"


class Unavailable(Exception):
    """The message says why nothing can run in the container."""


def ask(arguments: list[str], environment: Mapping[str, str]) -> str:
    """What the engine answers."""
    try:
        answer = subprocess.run(
            arguments, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE, check=False
        )
    except subprocess.TimeoutExpired:
        raise Unavailable(f"{arguments[0]} did not answer in {_PATIENCE} s.") from None
    except OSError as error:
        raise Unavailable(f"{arguments[0]} could not be started: {error.strerror}.") from None
    if answer.returncode:
        raise Unavailable(_complaint(answer.stderr) or f"{arguments[0]} exited {answer.returncode}.")
    return answer.stdout.decode(errors="replace")


def _complaint(said: bytes) -> str:
    lines = [line for line in said.decode(errors="replace").splitlines() if line.strip() and "--help" not in line]
    return " ".join(lines[-3:])[-600:]


def find_engine(wanted: str | None, environment: Mapping[str, str]) -> tuple[str, bool]:
    """The first that answers, and whether it is rootless. Docker's client is often there without its daemon."""
    reasons = []
    for engine in [wanted] if wanted else ENGINES:
        if not shutil.which(engine, path=environment.get("PATH")):
            reasons.append(f"{engine} is not installed.")
            continue
        question = "{{.ServerVersion}} {{.SecurityOptions}}" if engine == "docker" else "{{.Host.Security.Rootless}}"
        try:
            answer = ask([engine, "info", "--format", question], environment).strip()
        except Unavailable as why:
            reasons.append(f"{engine} does not answer: {why}")
            continue
        if answer.startswith("["):  # no version: older clients exit 0 without a daemon
            reasons.append(f"{engine} does not answer: its daemon is not running.")
            continue
        return engine, "rootless" in answer or answer == "true"
    raise Unavailable(" ".join(reasons))


def inspect(engine: str, image: str, environment: Mapping[str, str]) -> dict[str, Any]:
    """The image's id, and the names under which a registry has exactly this image."""
    found = json.loads(ask([engine, "image", "inspect", image], environment))[0]
    return {"id": f"sha256:{found['Id'].rpartition(':')[2]}", "pulled_as": (found.get("RepoDigests") or [])[:5]}


def user_options(rootless: bool) -> list[str]:
    """What the container writes must belong to the login, which a rootless engine calls root."""
    if rootless or os.geteuid() == 0:
        return ["--user=0:0"]
    groups = [f"--group-add={group}" for group in sorted(set(os.getgroups()))]
    return [f"--user={os.geteuid()}:{os.getegid()}", *groups, "--env=HOME=/tmp", "--env=USER=rackproof"]


def device_options(engine: str, vendor: str, options: Iterable[str]) -> list[str]:
    """As each vendor documents them, unless the manifest passes GPUs itself."""
    if any(re.search(r"^--gpus\b|nvidia\.com/gpu|amd\.com/gpu|/dev/(nvidia|kfd)", option) for option in options):
        return []
    if vendor == "amd":
        groups = ["--group-add=keep-groups"] if engine == "podman" else []
        return ["--device=/dev/kfd", "--device=/dev/dri", *groups]
    if vendor == "nvidia":
        return ["--gpus=all" if engine == "docker" else "--device=nvidia.com/gpu=all"]
    return []


class Container:
    """`spec` has the `engine`, `image` and `options`, and the `mounts`: paths, each with `read` or `write`."""

    def __init__(self, spec: Mapping[str, Any], folder: StepFolder, workdir: Path, host: Mapping[str, str]) -> None:
        self.engine, self.image, self.name = spec["engine"], spec["image"], f"rackproof-{folder.mark}"
        self.shell = ["/bin/sh", "-c"]
        self._options, self._folder, self._host = list(spec["options"]), folder, dict(host)
        stated = {os.path.abspath(workdir / os.path.expanduser(path)): mode for path, mode in spec["mounts"]}
        self._mounts = {**stated, os.path.abspath(workdir): "write", str(folder.job_folder): "write"}
        self._client: subprocess.Popen[bytes] | None = None
        self._lock = threading.RLock()

    def command(self, script: str, variables: Mapping[str, str | None], cwd: Path) -> tuple[list[str], dict[str, str]]:
        """The arguments and the environment with which the host runs a script inside. Raises Unavailable."""
        with self._lock:
            for name, mode in (("OUTPUT", "write"), ("RETRIEVE", "write"), ("REFERENCE_OUTPUT", "read")):
                path = variables.get(f"RACKPROOF_{name}")
                if path and path not in self._mounts and not _covered(path, self._mounts):
                    self.stop()  # a running container takes no further mount
                    self._mounts[path] = mode
            self.start()
        # Values travel in the environment, which unlike a command line only this user can read.
        pairs = [f"{name}={value}" for name, value in variables.items() if value is not None]
        passed = {f"{_PASSED}{index}": pair for index, pair in enumerate(pairs)}
        gone = [*passed, *(shlex.quote(name) for name, value in variables.items() if value is None)]
        # `command` keeps a name that this shell cannot export from ending it.
        exports = "".join(f'command export "${name}" 2>/dev/null; ' for name in passed)
        entry = f'{exports}command unset {" ".join(gone)}; exec "$@"'
        arguments = [self.engine, "exec", f"--workdir={os.path.abspath(cwd)}", *(f"--env={name}" for name in passed)]
        return [*arguments, self.name, "/bin/sh", "-c", entry, "sh", *self.shell, script], {**self._host, **passed}

    def start(self) -> None:
        if self._client:
            return
        if not self.engine:
            raise Unavailable("No run has set up this image on this host.")
        settings = {name: value for name, value in self._host.items() if _OF_THE_ENGINE.fullmatch(name)}
        _record(self._folder).write_text(json.dumps([[self.engine, "rm", "--force", self.name], settings]))
        ours = ["--rm", "--interactive", "--pull=never", "--stop-timeout=0", "--security-opt=label=disable"]
        named = [f"--name={self.name}", f"--label=rackproof.job={self._folder.job}", "--entrypoint=/bin/sh"]
        arguments = [self.engine, "run", *ours, *self._mount_options(), *self._options, *named, self.image, "-c", _WAIT]
        with open(self._folder.path / "container-errors", "w+b") as errors:
            try:
                client = self._client = subprocess.Popen(
                    arguments, env=self._host, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors
                )
            except OSError as error:
                raise Unavailable(f"{self.engine} could not be started: {error.strerror}.") from None
            assert client.stdout
            for line in client.stdout:
                if line.rstrip().endswith(b"/bash"):
                    self.shell = [os.fsdecode(line.strip()), "-o", "pipefail", "-c"]
                elif line.strip() == b"started":
                    return
            self.stop()
            errors.seek(0)
            raise Unavailable(f"The container did not start. {_complaint(errors.read())}".strip())

    def stop(self) -> None:
        """Ends all that runs inside. The next command starts a new container."""
        with self._lock:
            client, self._client = self._client, None
            if client:
                with suppress(subprocess.TimeoutExpired):
                    client.communicate(timeout=2)
                if client.returncode in (0, 1):  # its first process ended, and `--rm` did the rest
                    _record(self._folder).unlink()
                else:
                    remove(self._folder)
                    client.kill()

    def _mount_options(self) -> list[str]:
        options = []
        for path, mode in sorted(self._mounts.items()):
            by_manifest = any(re.search(f"[:=]{re.escape(path)}/?([:,]|$)", option) for option in self._options)
            # A needless mount would keep files from being renamed across its edge.
            enough = [other for other, may in self._mounts.items() if may in (mode, "write")]
            if os.path.exists(path) and not by_manifest and not _covered(path, enough):
                line = io.StringIO()  # both engines read it as CSV
                csv.writer(line).writerow(["type=bind", f"source={path}", f"target={path}", *["ro"] * (mode == "read")])
                options.append(f"--mount={line.getvalue().rstrip()}")
        return options


def _covered(path: str, mounts: Iterable[str]) -> bool:
    """Whether another mount shows it. A link that leads out of that one does not."""
    inner = os.path.realpath(path)
    return any(path.startswith(f"{one}/") and inner.startswith(f"{os.path.realpath(one)}/") for one in mounts)


def _record(folder: StepFolder) -> Path:
    return folder.path / "container"


def remove(folder: StepFolder) -> None:
    """Remove the step's container, if it had one. A daemon's containers are no descendants of the probe."""
    with suppress(OSError, ValueError, Unavailable):
        arguments, settings = json.loads(_record(folder).read_text())
        _record(folder).unlink()
        ask(arguments, {**os.environ, **settings})
