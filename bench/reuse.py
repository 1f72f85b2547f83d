"""What a set-up costs a run that reuses it."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path

from bench.figures import Figure, confirm, interleaved
from bench.lab import Lab
from bench.site import manifest
from tests.support.repositories import Repository


def beside_no_setup(lab: Lab) -> Figure:
    """The same job from a commit with a set-up, and from a folder that was built by hand."""
    site, folder = lab.site, lab.new_folder("reuse")
    [rental] = site.rentals(1)
    repository = Repository(folder / "repository")
    files = {f"package/module_{number}.py": f"VALUE = {number}\n" for number in range(min(lab.sizes.files, 2000))}
    source = repository.commit(files)
    (repository.path / "env.sh").write_text("export BUILT=yes\n")
    workload, sections = 'test "$BUILT" && echo 1 > "$RACKPROOF_OUTPUT/out"', {"activate": ". ./env.sh"}
    judged = {"result": [{"name": "There", "files": {"files": "out"}}], "export": {"to": str(folder / "exports")}}
    setup = {"run": f"echo >> {folder}/builds; echo export BUILT=yes > env.sh"}

    setup_step: list[float] = []

    def side(text: str) -> Callable[[], float]:
        version = site.add_manifest(rental, text)

        def once() -> float:
            started = time.perf_counter()
            run = site.start_run(version)
            site.wait_for_end([run])
            seconds = time.perf_counter() - started
            confirm(site.customer.read(f"runs/{run}/")["verdict"] == "passed", "The run did not pass.")
            setup_step.extend(length for name, length in site.step_seconds(run).items() if name == "setup")
            return seconds

        return once

    sides = {
        "reused_s": side(manifest(Path(), workload, source=source, setup=setup, **sections, **judged)),
        "no_setup_s": side(manifest(repository.path, workload, **sections, **judged)),
    }
    interleaved(sides, 1)
    setup_step.clear()
    raw = interleaved(sides, 2 * lab.sizes.rounds - 1)
    confirm((folder / "builds").read_text() == "\n", "The set-up did not run exactly once.")
    added = statistics.median(raw["reused_s"]) - statistics.median(raw["no_setup_s"])
    return Figure(added, raw | {"setup_step_s": setup_step})
