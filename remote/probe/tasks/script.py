"""Run a provider's provisioning script, and send back how it ended and what it answered."""

from __future__ import annotations

import os
import pwd
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from .. import processes
from ..context import StepContext

MAX_ANSWER = 8192
_SHARED = ("/tmp", "/var/tmp", "/dev/shm")


def run(step: StepContext) -> None:
    script, answer = step.job_folder / "script", step.job_folder / "answer.json"
    script.write_bytes(step.arguments["text"].encode())
    script.chmod(0o700)
    answer.write_bytes(b"")  # made here, so that it stays readable when the script has become root
    variables = {**step.arguments["variables"], "RACKPROOF_ANSWER": str(answer)}
    user = _user(step.arguments["login"]) or step.arguments["user"]  # now, since the script may remove it
    if user:
        step.observe("user", user)
    finished = step.run([str(script)], env=variables, leaves_running=True)
    with open(answer, "rb") as file:
        answered = file.read(MAX_ANSWER).decode(errors="replace")
    last_line = finished.output.strip().rpartition("\n")[2][-300:]
    step.observe("script", {"exit_code": finished.exit_code, "last_line": last_line, "answer": answered})
    if user:
        step.observe("left", {"processes": _processes_of(user["uid"]), "files": _files_of(user)})


def _user(login: str) -> dict[str, Any] | None:
    with suppress(KeyError):
        found = pwd.getpwnam(login)
        if found.pw_uid not in (0, os.getuid()):
            return {"uid": found.pw_uid, "home": found.pw_dir}
    return None


def _processes_of(uid: int) -> int:
    """Those that were just killed get a moment to go."""

    def owned(pid: int) -> bool:
        with suppress(OSError):
            return f"\nUid:\t{uid}\t".encode() in Path(f"/proc/{pid}/status").read_bytes()
        return False

    for _ in range(20):
        count = sum(process.alive and owned(pid) for pid, process in processes.table().items())
        if not count:
            break
        time.sleep(0.25)
    return count


def _files_of(user: dict[str, Any]) -> list[str]:
    """Its home, and what it has at the top of the folders that every user shares."""
    found = [user["home"]] if os.path.lexists(user["home"]) else []
    for path in (path for folder in _SHARED for path in Path(folder).glob("*")):
        with suppress(OSError):
            found += [str(path)] if path.lstat().st_uid == user["uid"] else []
    return found[:5]
