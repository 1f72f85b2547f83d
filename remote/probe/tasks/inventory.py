"""What is installed: the system, the application, and every package of the activated environment."""

from __future__ import annotations

import os
import shlex
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any, Dict, List, Mapping, Tuple

from .. import containers, files, packages, snapshots
from ..context import StepContext
from ..gpus import driver_versions
from ..manifest_commands import run_observed

# Run by the environment's own interpreter, however old. The first line keeps the workdir's modules from being imported.
_ASK_PYTHON = """import sys; sys.path = [p for p in sys.path if p]
import binascii, os; paths = binascii.hexlify(getattr(os, "fsencode", str)("\\0".join(sys.path))).decode()
print("\\nrackproof:%d.%d.%d:%s" % (sys.version_info[:3] + (paths,)))"""
_VERSION_COMMAND_SECONDS = 300
_OS_RELEASE = ("/etc/os-release", "/usr/lib/os-release")
_MAX_LOCK = 16 * 2**20
_EDGE, _NEXT = "rackproof-edge", "rackproof-next"
_ASK_IMAGE = f"""
cat {_OS_RELEASE[0]} || cat {_OS_RELEASE[1]}; echo {_NEXT}
cat "${{ROCM_PATH:-/opt/rocm}}/.info/version"; echo {_NEXT}
python=$(command -v python3 || command -v python); echo "$python"; echo {_NEXT}
ls "${{CONDA_PREFIX:-${{python%/bin/*}}}}/conda-meta"
"""


def run(step: StepContext) -> None:
    look(step, step.arguments.get("drivers") or driver_versions(step))


def look(step: StepContext, drivers: Mapping[str, str | None]) -> None:
    system, installed = _inside(step, step.container, drivers) if step.container else _on_the_host(step, drivers)
    system["versions"] = {key: value for key, value in system["versions"].items() if value}
    step.observe("system", {"shell_problems": dict(step.shell_problems), **system})
    files.observe_list(step, "packages", installed)

    if step.arguments.get("lock"):
        step.observe("lock", {"problem": _send_lock(step)})
    if step.arguments["files"]:
        snapshot, _, unmatched = snapshots.of_patterns(step, step.arguments["files"], exclude=["__pycache__"])
        snapshots.send(step, "application-files", snapshot, unmatched=unmatched)
    if step.arguments["version_command"] and not step.shell_problems:
        command = step.arguments["version_command"]
        finished = run_observed(step, "version-command", command, timeout=_VERSION_COMMAND_SECONDS)
        step.observe("version-output", {"text": finished.output})


Found = Tuple[Dict[str, Any], List[Dict[str, str]]]  # the system, and its packages


def _on_the_host(step: StepContext, drivers: Mapping[str, str | None]) -> Found:
    # A survey may come before the workdir exists.
    cwd = step.workdir if "workdir" not in step.shell_problems else Path("/")
    search = os.pathsep.join(str(cwd / folder) for folder in step.environment.get("PATH", os.defpath).split(os.pathsep))
    program = shutil.which("python3", path=search) or shutil.which("python", path=search)
    python, paths, problem = _python(step, program, cwd)
    installed = [*packages.of_conda(step.environment.get("CONDA_PREFIX", "")), *packages.of_python(paths)]
    versions = {"os": _host_os(), "python": python, **drivers}
    return {"versions": versions, "python_problem": problem, "python_path": files.shown(program or "")}, installed


def _inside(step: StepContext, container: containers.Container, drivers: Mapping[str, str | None]) -> Found:
    """The driver is the host's. The image need have no more than a shell."""
    try:
        if "workdir" in step.shell_problems:
            raise containers.Unavailable("It has no workdir to start in.")
        container.start()
        image = containers.inspect(container.engine, container.image, step.environment)["id"]
        release, rocm, program, conda = _ask(step, _ASK_IMAGE).split(f"{_NEXT}\n")
        python, paths, problem = _python(step, program.strip(), step.workdir)
        listing = _ask(step, f"set -- {shlex.join(paths)}; {packages.LIST_IN_SHELL}") if paths else ""
    except containers.Unavailable as why:
        problems = {"container": str(why), **step.shell_problems}
        return {"versions": dict(drivers), "python_problem": "", "shell_problems": problems}, []
    versions = {"os": _os(release), "python": python, **drivers, "rocm": rocm.strip().partition("-")[0]}
    system = {"versions": versions, "python_problem": problem, "image": image, "host_os": _host_os()}
    system["python_path"] = program.strip()
    return system, [*packages.of_conda_records(conda.splitlines()), *packages.of_listing(listing)]


def _ask(step: StepContext, script: str) -> str:
    """What a script prints in the container, apart from the engine's own warnings."""
    finished = step.run(f"exec 2>/dev/null; echo {_EDGE}\n{script}\necho {_EDGE}", log=False, keep=2**24, timeout=120)
    parts = finished.output.split(f"{_EDGE}\n")
    if finished.exit_code != 0 or finished.cut or len(parts) != 3:
        raise containers.Unavailable(finished.output.strip()[-300:] or "It did not answer.")
    return parts[1]


def _send_lock(step: StepContext) -> str:
    try:
        with open(files.open_file(files.resolve(step, step.arguments["lock"]))[0], "rb") as file:
            content = file.read(_MAX_LOCK + 1)
    except OSError as error:
        return f"cannot be read: {files.why(error)}"
    if len(content) > _MAX_LOCK:
        return f"is larger than the limit of {_MAX_LOCK // 2**20} MiB"
    step.attach(content, "lock")
    return ""


def _host_os() -> str:
    for path in _OS_RELEASE:
        with suppress(OSError):
            if name := _os(Path(path).read_text(errors="replace")):
                return name
    return f"{os.uname().sysname} {os.uname().release}"


def _os(text: str) -> str:
    try:
        words = shlex.split(text, comments=True)
    except ValueError:
        return ""
    if not (release := dict(word.split("=", 1) for word in words if "=" in word)):
        return ""
    return release.get("PRETTY_NAME") or f"{release.get('NAME', 'Linux')} {release.get('VERSION_ID', '')}".strip()


def _python(step: StepContext, program: str | None, cwd: Path) -> tuple[str, list[str], str]:
    """The version and the import path of the `python3` that a command would get, or why they are unknown."""
    if not program:
        return "", [], ""
    command = [program, "-c", _ASK_PYTHON]
    finished = step.run(shlex.join(command) if step.container else command, cwd=cwd, log=False, timeout=120)
    for line in finished.output.splitlines():
        if line.startswith("rackproof:") and finished.exit_code == 0:
            _, version, paths = line.split(":")
            return version, [str(cwd / path) for path in os.fsdecode(bytes.fromhex(paths)).split("\0")], ""
    return "", [], f"{files.shown(program)} did not start: {finished.output.strip()[-300:] or 'it printed nothing'}"
