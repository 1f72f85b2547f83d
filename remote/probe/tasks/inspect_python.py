"""Build a Python for the built-in tests, unless an earlier inspection completed the same one."""

from __future__ import annotations

import shlex
import sys

from ..context import StepContext
from ..gpu_load import built_python, limit


def run(step: StepContext) -> None:
    python = built_python(step)
    folder = python.parents[1]
    if not (folder / "complete").exists():
        install = [str(python), "-m", "pip", "install", "--progress-bar=off", *shlex.split(step.arguments["install"])]
        for command in ([sys.executable, "-m", "venv", "--clear", str(folder)], install):
            if step.run(command).exit_code != 0:
                # Its output stays in the log: it may name a private index.
                limit(step, "A Python for the built-in tests could not be built. The log says why.")
                return
        (folder / "complete").touch()
    step.note(f"The built-in tests run in {python}.")
