"""Say who and where the probe is, and show that it can run a command: the connection test."""

from __future__ import annotations

import os
import sys

from .. import logind
from ..context import StepContext


def run(step: StepContext) -> None:
    user = step.run("id -un 2>/dev/null || id -u", cwd=step.job_folder, log=False, timeout=20)
    system = os.uname()
    step.observe(
        "hello",
        {
            "exit_code": user.exit_code,
            "user": user.output.strip(),
            "hostname": system.nodename,
            "system": f"{system.sysname} {system.release}",
            "python": sys.version.split()[0],
            "killed_at_logout": logind.kills_at_logout(),
        },
    )
