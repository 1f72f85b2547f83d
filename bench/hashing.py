"""The `loading` step beside sha256sum."""

import hashlib
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from bench.figures import Figure, confirm, interleaved, ratio
from bench.lab import Lab
from bench.site import manifest


def loading(lab: Lab, workdir: Path, files: int, digests: set[str]) -> Callable[[], float]:
    """A side that runs the step over `inputs`, and adds the digest of the whole set to `digests`."""
    site = lab.site
    version = site.add_manifest(site.rentals(1)[0], manifest(workdir, loading={"inputs": "inputs/*"}))

    def side() -> float:
        seconds, run = site.time_step(version, "loading")
        seen = site.one("SELECT data->'data' FROM remote_event WHERE job_id = %s AND data->>'name' = 'inputs'", run)
        confirm(seen["count"] == files, f"The step hashed {seen['count']} of {files} files.")
        digests.add(seen["sha256"])
        return seconds

    return side


def _sha256sum(workdir: Path, digests: set[str]) -> float:
    command = ["bash", "-o", "pipefail", "-c", r"find . -type f -printf '%P\0' | xargs -0 sha256sum"]
    started = time.perf_counter()
    listing = subprocess.run(command, cwd=workdir / "inputs", capture_output=True, check=True).stdout
    seconds = time.perf_counter() - started
    by_name = sorted(listing.splitlines(keepends=True), key=lambda line: line[66:])
    digests.add(hashlib.sha256(b"".join(by_name)).hexdigest())
    return seconds


def _compare(lab: Lab, name: str, workdir: Path, files: int) -> dict[str, list[float]]:
    digests: set[str] = set()
    sides = {
        f"{name}_rackproof_s": loading(lab, workdir, files, digests),
        f"{name}_sha256sum_s": lambda: _sha256sum(workdir, digests),
    }
    times = interleaved(sides, lab.sizes.rounds)
    confirm(len(digests) == 1, "The step and sha256sum disagree on the files' digests.")
    return times


def beside_sha256sum(lab: Lab) -> Figure:
    raw = _compare(lab, "small", lab.small_files(lab.sizes.files), lab.sizes.files)
    workdir, block = lab.new_folder("large"), os.urandom(2**20)
    (workdir / "inputs").mkdir()
    # One file, so that the probe's threads give it no edge over a program that has none.
    with open(workdir / "inputs" / "large.bin", "wb") as file:
        file.writelines([block] * lab.sizes.large_mib)
        file.flush()
        os.fsync(file.fileno())
    raw |= _compare(lab, "large", workdir, 1)
    shutil.rmtree(workdir)
    ratios = {name: ratio(raw[f"{name}_rackproof_s"], raw[f"{name}_sha256sum_s"]) for name in ("small", "large")}
    return Figure(max(ratios.values()), raw, ratios)
