"""What is installed: the system, the application, and every package of the activated environment."""

from __future__ import annotations

import os
import shlex
import shutil
from pathlib import Path
from typing import Mapping

from .. import files, packages, snapshots
from ..context import StepContext
from ..gpus import driver_versions
from ..manifest_commands import run_observed

# Run by the environment's own interpreter, however old. The first line keeps the workdir's modules from being imported.
_ASK_PYTHON = """import sys; sys.path = [p for p in sys.path if p]
import binascii, os; paths = binascii.hexlify(getattr(os, "fsencode", str)("\\0".join(sys.path))).decode()
print("\\nrackproof:%d.%d.%d:%s" % (sys.version_info[:3] + (paths,)))"""
_VERSION_COMMAND_SECONDS = 300


def run(step: StepContext) -> None:
    look(step, step.arguments.get("drivers") or driver_versions(step))


def look(step: StepContext, drivers: Mapping[str, str | None]) -> None:
    # A survey may come before the workdir exists.
    cwd = step.workdir if "workdir" not in step.shell_problems else Path("/")
    python, paths, python_problem = _python(step, cwd)
    step.observe(
        "system",
        {
            "versions": {key: value for key, value in {"os": _os(), "python": python, **drivers}.items() if value},
            "python_problem": python_problem,
            "shell_problems": dict(step.shell_problems),
        },
    )
    installed = [*packages.of_conda(step.environment.get("CONDA_PREFIX", "")), *packages.of_python(paths)]
    files.observe_list(step, "packages", installed)

    if step.arguments["files"]:
        snapshot, _, unmatched = snapshots.of_patterns(step, step.arguments["files"], exclude=["__pycache__"])
        snapshots.send(step, "application-files", snapshot, unmatched=unmatched)
    if step.arguments["version_command"] and not step.shell_problems:
        command = step.arguments["version_command"]
        finished = run_observed(step, "version-command", command, timeout=_VERSION_COMMAND_SECONDS)
        step.observe("version-output", {"text": finished.output})


def _os() -> str:
    for path in ("/etc/os-release", "/usr/lib/os-release"):
        try:
            words = shlex.split(Path(path).read_text(errors="replace"), comments=True)
        except (OSError, ValueError):
            continue
        release = dict(word.split("=", 1) for word in words if "=" in word)
        return release.get("PRETTY_NAME") or f"{release.get('NAME', 'Linux')} {release.get('VERSION_ID', '')}".strip()
    return f"{os.uname().sysname} {os.uname().release}"


def _python(step: StepContext, cwd: Path) -> tuple[str, list[str], str]:
    """The version and the import path of the `python3` that a command would get, or why they are unknown."""
    search = os.pathsep.join(str(cwd / folder) for folder in step.environment.get("PATH", os.defpath).split(os.pathsep))
    program = shutil.which("python3", path=search) or shutil.which("python", path=search)
    if not program:
        return "", [], ""
    finished = step.run([program, "-c", _ASK_PYTHON], cwd=cwd, log=False, timeout=120)
    for line in finished.output.splitlines():
        if line.startswith("rackproof:") and finished.exit_code == 0:
            _, version, paths = line.split(":")
            return version, [str(cwd / path) for path in os.fsdecode(bytes.fromhex(paths)).split("\0")], ""
    return "", [], f"{files.shown(program)} did not start: {finished.output.strip()[-300:] or 'it printed nothing'}"
