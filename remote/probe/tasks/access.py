"""Who the commands run as and what they can reach. Paths are really read and written: mode bits can mislead."""

from __future__ import annotations

import os
import pwd
from pathlib import Path

from .. import files
from ..context import StepContext


def run(step: StepContext) -> None:
    step.observe(
        "access",
        {
            "user": _user(),
            "host": files.shown(os.uname().nodename),
            "workdir": files.shown(str(step.workdir)),
            "shell_problems": dict(step.shell_problems),
            "paths": [_try(files.resolve(step, path), mode) for path, mode in step.arguments["paths"]],
            "secrets": [bool(step.environment.get(name, "").strip()) for name in step.arguments["secrets"]],
        },
    )


def _user() -> str:
    try:
        return files.shown(pwd.getpwuid(os.geteuid()).pw_name)
    except KeyError:  # a container may run under an id that has no name
        return str(os.geteuid())


def _try(path: Path, mode: str) -> str:
    """Why it could not be done, or nothing."""
    try:
        if mode == "write":
            _write(path)
        else:
            _read(path)
    except OSError as error:
        return files.why(error)
    return ""


def _read(path: Path) -> None:
    if path.is_dir():
        with os.scandir(os.path.join(path, ".")) as listing:  # the dot needs the right to enter it too
            next(listing, None)
        return
    descriptor = os.open(path, files.READ_FLAGS)
    try:
        if path.is_file():
            os.read(descriptor, 1)
    finally:
        os.close(descriptor)


def _write(path: Path) -> None:
    if not path.is_dir():
        os.close(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_NONBLOCK | os.O_NOCTTY))
        return
    trial = path / f".rackproof-{os.urandom(8).hex()}"
    with open(trial, "xb", buffering=0) as file:
        try:
            file.write(b"rackproof\n")
            os.fsync(file.fileno())  # a full disk or a quota may show only now
        finally:
            trial.unlink()
