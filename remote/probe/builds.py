"""The folders that manifests check out and build. Each names the jobs that used it, and goes with the last of them."""

from __future__ import annotations

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any, Collection

from .journal import encode


def digest(*parts: Any) -> str:
    return hashlib.sha256(encode(parts)).hexdigest()


def claim(home: Path, name: str, job: str) -> Path:
    build = home / "builds" / name
    for folder in (build.parent, build, build / "jobs"):
        folder.mkdir(mode=0o700, exist_ok=True)
    (build / "jobs" / job).touch()
    return build


def release(home: Path, jobs: Collection[str], keep: Collection[str] = ()) -> list[str]:
    """Remove the builds that only these jobs used, and name them."""
    removed = []
    for claims in sorted(home.glob("builds/*/jobs")):
        users, build = set(os.listdir(claims)), claims.parent
        if build.name in keep or users.isdisjoint(jobs):
            continue
        if users.issubset(jobs):
            # The claims go last, so that a removal which broke off is taken up again, and never reused.
            remove(build / "completed")
            remove(build / "source")
            remove(build)
            removed.append(build.name)
        else:
            for job in users.intersection(jobs):
                (claims / job).unlink()
    return removed


def remove(path: Path) -> None:
    """Also what a workload made read-only. Links are removed and never followed."""
    if path.is_symlink() or path.is_file():
        path.unlink()
    elif path.exists():
        path.chmod(0o700)
        for parent, names, _ in os.walk(path):
            for folder in (os.path.join(parent, name) for name in names):
                if not os.path.islink(folder):
                    with suppress(OSError):
                        os.chmod(folder, 0o700)
        shutil.rmtree(path)
