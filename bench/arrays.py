"""The `arrays` criterion beside NumPy's `load` and `allclose`. Each side runs in a process of its own."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from acceptance.criteria import confined
from acceptance.steps.context import Reference
from acceptance.steps.local_run import LocalRun
from bench.figures import Figure, Times, confirm, interleaved, ratio
from bench.processes import peak_megabytes

if TYPE_CHECKING:  # its imports would count towards the memory that is measured
    from bench.lab import Lab

_WIDTH, _TOLERANCE = 256, 1e-4
_NUMPY = f"""import numpy, time
started = time.perf_counter()
assert numpy.allclose(numpy.load("b.npy"), numpy.load("a.npy"), rtol=0, atol={_TOLERANCE})
print(time.perf_counter() - started)"""
_MAKE = f"""import numpy, sys
values = numpy.random.default_rng(1).random((int(sys.argv[1]), {_WIDTH}), dtype=numpy.float32)
numpy.save("a.npy", values)
values += {_TOLERANCE / 10}
values[-1, -1] += {_TOLERANCE / 2}
numpy.save("b.npy", values)"""


def _python(folder: Path, *arguments: str) -> str:
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    confirm(done.returncode == 0, done.stderr[-2000:])
    return done.stdout


def _measured(lab: "Lab") -> Times:
    if "arrays" in lab.kept:
        return dict(lab.kept["arrays"])
    folder, rows = lab.new_folder("arrays"), lab.sizes.array_mib * 2**20 // (4 * _WIDTH)
    _python(folder, "-c", _MAKE, str(rows))
    more: Times = {"whole_step_s": [], "peak_mb": []}

    def ours() -> float:
        found = json.loads(_python(Path(__file__).parents[1], "-m", __name__, str(folder)))
        confirm(found["verdict"] == "passed", f"The arrays did not pass: {found}")
        confirm(f"at [{rows - 1}, {_WIDTH - 1}]" in found["observed"], "The last value was not compared.")
        for name, values in more.items():
            values.append(found[name])
        shutil.rmtree(folder / "home")
        return float(found["compare_s"])

    sides = {"compare_s": ours, "numpy_s": lambda: float(_python(folder, "-c", _NUMPY))}
    lab.kept["arrays"] = raw = interleaved(sides, lab.sizes.rounds) | more
    shutil.rmtree(folder)
    return raw


def beside_numpy(lab: "Lab") -> Figure:
    raw = _measured(lab)
    details = {"mib": lab.sizes.array_mib, "whole_step": ratio(raw["whole_step_s"], raw["numpy_s"])}
    return Figure(ratio(raw["compare_s"], raw["numpy_s"]), raw, details)


def memory(lab: "Lab") -> Figure:
    peaks = _measured(lab)["peak_mb"]
    return Figure(max(peaks), {"peak_mb": peaks}, {"mib": lab.sizes.array_mib})


def _run(folder: Path, name: str, reference: Reference | None) -> tuple[LocalRun, dict[str, float]]:
    manifest = {
        "format": 1,
        "application": {"name": "bench"},
        "workdir": str(folder),
        "execution": {"run": f'ln {name} "$RACKPROOF_OUTPUT/vectors.npy"', "gpus": 0},
        "result": [{"name": "Same", "arrays": {"files": "*.npy", "equals": "reference", "abs_tol": _TOLERANCE}}],
    }
    run, moments = LocalRun(json.dumps(manifest), folder, reference), {}
    run.complete(lambda step, kind, data: moments.update({kind: time.perf_counter()} if step == "result" else {}))
    return run, moments


def _compare(folder: Path) -> dict[str, object]:
    """A reference and its candidate, as `rackproof check` runs them."""
    os.environ["RACKPROOF_HOME"] = str(folder / "home")
    first, _ = _run(folder, "a.npy", None)
    context = first.context
    reference = Reference(
        run_id=context.run_id, manifest=context.manifest, steps=first.done, on_this_host=True, live=False
    )
    run, moments = _run(folder, "b.npy", reference)
    [finding] = run.done["result"].findings
    [decoder] = confined._idle
    return {
        "verdict": finding.verdict,
        "observed": finding.observed,
        "compare_s": moments["step_judged"] - moments["step_ended"],
        "whole_step_s": moments["step_judged"] - moments["step_started"],
        "peak_mb": peak_megabytes(os.getpid()) + peak_megabytes(decoder.process.pid),
    }


if __name__ == "__main__":
    print(json.dumps(_compare(Path(sys.argv[1]))))
