"""Whether systemd-logind ends this login's processes, detached or not, when its SSH connection closes."""

from __future__ import annotations

import os
import pwd
import shlex
import subprocess

WARNING = (
    "The host's logind ends this login's processes when its connection closes (KillUserProcesses). "
    "Add the login to KillExcludeUsers in /etc/systemd/logind.conf, and restart systemd-logind."
)
_ASK = (
    "busctl get-property org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager "
    "KillUserProcesses KillOnlyUsers KillExcludeUsers"
)


def kills_at_logout() -> bool:
    """In logind.conf's order of precedence. False where it cannot be asked."""
    if "XDG_SESSION_ID" not in os.environ:
        return False
    try:
        said = subprocess.run(_ASK.split(), stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=3).stdout
        (_, kills), (_, _, *only), (_, _, *excluded) = map(shlex.split, said.splitlines())
        user = pwd.getpwuid(os.getuid()).pw_name
    except (OSError, ValueError, KeyError, subprocess.TimeoutExpired):
        return False
    return user not in (excluded or ["root"]) and (user in only if only else kills == "true")


def with_cause(death: str) -> str:
    return f"{death} {WARNING}" if kills_at_logout() else death
