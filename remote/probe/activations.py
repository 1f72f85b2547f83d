"""What `activate` did, kept in the job's folder so that it runs once and every step gets the same."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any, Mapping, NamedTuple

from .builds import digest


class Activation(NamedTuple):
    changed: Mapping[str, str]
    unset: list[str]
    problem: str  # masked

    def applied_to(self, environment: Mapping[str, str]) -> dict[str, str]:
        return {name: value for name, value in {**environment, **self.changed}.items() if name not in self.unset}


def between(before: Mapping[str, str], after: Mapping[str, str], problem: str) -> Activation:
    changed = {name: value for name, value in after.items() if before.get(name) != value}
    return Activation(changed, [name for name in before if name not in after], problem)


def _path(job_folder: Path, shell: Mapping[str, Any]) -> Path:
    return job_folder / f"activation-{digest(shell)[:16]}.json"


def kept(job_folder: Path, shell: Mapping[str, Any]) -> Activation | None:
    try:
        return Activation(*json.loads(_path(job_folder, shell).read_text()))
    except (OSError, ValueError, TypeError):
        return None


def keep(job_folder: Path, shell: Mapping[str, Any], activation: Activation) -> None:
    with open(os.open(_path(job_folder, shell), os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        json.dump(activation, file)
