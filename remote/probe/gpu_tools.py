"""Calling GPU tools so that a hanging driver cannot hang the caller.

A process stuck in the driver may ignore SIGKILL, so nothing here waits without a deadline.
"""

from __future__ import annotations

import contextlib
import json
import os
import select
import shutil
import subprocess
import time
from typing import Any, Mapping, NamedTuple

PATIENCE = 60.0  # without persistence mode, waking eight GPUs can take half of this
MAX_BYTES = 32 * 2**20
NOT_FOUND = 127

# Where the tools are installed without being put on PATH.
_USUAL_FOLDERS = {"nvidia-smi": ("/usr/local/nvidia/bin", "/usr/lib/wsl/lib"), "amd-smi": ("/opt/rocm/bin",)}


class Answer(NamedTuple):
    exit_code: int | None  # None when it did not end in time
    output: bytes

    @property
    def state(self) -> str:
        return "timed_out" if self.exit_code is None else "missing" if self.exit_code == NOT_FOUND else "answered"

    @property
    def text(self) -> str:
        return self.output.decode(errors="replace")


def patience(arguments: Mapping[str, Any]) -> float:
    return float(arguments.get("gpu_timeout", PATIENCE))


def find(program: str, environment: Mapping[str, str]) -> str | None:
    folders = [environment.get("PATH", os.defpath), *_USUAL_FOLDERS.get(program, ())]
    return shutil.which(program, path=os.pathsep.join(folders))


def start(command: list[str], environment: Mapping[str, str], output: int) -> subprocess.Popen[bytes] | None:
    """None when there is no such program."""
    program = find(command[0], environment)
    if program is None:
        return None
    try:
        return subprocess.Popen(
            [program, *command[1:]],
            env={**environment, "LC_ALL": "C"},
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    except OSError:
        return None


def end(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        process.kill()
        process.wait(1)
    if process.stdout:
        process.stdout.close()


def call(command: list[str], environment: Mapping[str, str], timeout: float) -> Answer:
    """Both streams together, since nvidia-smi prints its failures on either."""
    process = start(command, environment, subprocess.PIPE)
    if process is None or process.stdout is None:
        return Answer(NOT_FOUND, b"")
    deadline = time.monotonic() + timeout
    output = bytearray()
    try:
        while len(output) < MAX_BYTES and select.select([process.stdout], [], [], _left(deadline))[0]:
            chunk = os.read(process.stdout.fileno(), min(65536, MAX_BYTES - len(output)))
            if not chunk:
                break
            output += chunk
        return Answer(process.wait(_left(deadline)), bytes(output))
    except subprocess.TimeoutExpired:
        return Answer(None, bytes(output))
    finally:
        end(process)


def json_in(text: str) -> Any:
    """The JSON document in a tool's output, which warnings may come before. None when there is none."""
    offset = 0
    for line in text.splitlines(keepends=True):
        if line.startswith(("[", "{")):
            with contextlib.suppress(ValueError):
                return json.JSONDecoder().raw_decode(text, offset)[0]
        offset += len(line)
    return None


def _left(deadline: float) -> float:
    return max(0.0, deadline - time.monotonic())
