"""The 100-folder example, through the portal and through plain ssh."""

import json
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from bench.figures import Figure, Times, confirm, interleaved, ratio
from bench.hosts import FACTS, Host
from bench.lab import Lab
from tests.support.installation import EXAMPLE
from tests.support.programs import need

_HASHES = "find . -type f -print0 | sort -z | xargs -0 sha256sum"


def copy_example(lab: Lab) -> tuple[Path, str]:
    """Its workdir, and version A's manifest as shipped."""
    workdir = lab.new_folder("example") / "preprocess"
    shutil.copytree(EXAMPLE, workdir, ignore=shutil.ignore_patterns("inputs", "exports", "checkpoints"))
    return workdir, (workdir / "a.yaml").read_text().replace("workdir: .", f"workdir: {workdir}")


def _plain_ssh(lab: Lab, host: Host, workdir: Path) -> float:
    """One call for each of the seven steps, with its answer judged here."""
    ssh = [need("ssh"), "-F", lab.hosts.ssh_config, "-p", str(host.port), host.address]
    output = lab.new_folder("output")
    export = workdir / "exports" / output.name

    def call(*commands: str) -> str:
        line = " && ".join([f"cd {workdir}", "{ test -d inputs || python3 make_inputs.py; }", *commands])
        done = subprocess.run([*ssh, line], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
        confirm(done.returncode == 0, f"ssh failed on `{line}`: {done.stderr}")
        return done.stdout

    def facts(names: tuple[str, ...], *first: str) -> str:
        said = call(*first, "cd", *(FACTS[name][0] for name in names))
        confirm(all(FACTS[name][1] in said for name in names), f"ssh did not bring all of {names}.")
        return said

    started = time.perf_counter()
    facts(("gpus", "links", "cpus", "memory", "disk"))
    said = facts(("system", "python", "packages"), "python3 preprocess_a.py --version", "sha256sum preprocess_a.py")
    confirm("preprocess A" in said, "ssh did not bring the application's version.")
    write = "echo x > checkpoints/.tried && sync checkpoints/.tried && rm checkpoints/.tried"
    call("id -un", "uname -n", "ls inputs > /dev/null", write)
    inputs = {line.split("/")[1] for line in call("cd inputs", _HASHES).splitlines()}
    confirm(call(f"python3 preprocess_a.py inputs {output}").endswith("Done.\n"), "The workload did not finish.")
    metrics, *results = call(f"cd {output}", "cat metrics.json", "ls results").splitlines()
    confirm(len(inputs) == 100 and {Path(name).stem for name in results} == inputs, "Results are missing.")
    confirm(120 <= json.loads(metrics)["mean"] <= 135, "The mean is out of bounds.")
    copy = f"mkdir -p exports && cp -r {output} {export}"
    hashes = call(copy, f"cd {output}", _HASHES, f"cd {export}", _HASHES).splitlines()
    confirm(len(hashes) == 202 and hashes[:101] == hashes[101:], "The export differs from the output.")
    return time.perf_counter() - started


def beside_ssh(lab: Lab) -> Figure:
    site, (workdir, source) = lab.site, copy_example(lab)
    [rental] = site.rentals(1)
    version = site.add_manifest(rental, source)
    steps: Times = {}

    def ours() -> float:
        started = time.perf_counter()
        run = site.start_run(version)
        site.wait_for_end([run])
        seconds = time.perf_counter() - started
        verdicts = [step["verdict"] for step in site.customer.read(f"runs/{run}/")["steps"]]
        confirm(verdicts == ["passed"] * 7, f"The run's steps ended {verdicts}.")
        for name, length in site.step_seconds(run).items():
            steps.setdefault(name, []).append(length)
        return seconds

    sides = {"rackproof_s": ours, "ssh_s": lambda: _plain_ssh(lab, rental.host, workdir)}
    interleaved(sides, 1)
    steps.clear()
    raw = interleaved(sides, 2 * lab.sizes.rounds - 1)
    details = {f"{name}_s": statistics.median(times) for name, times in steps.items()}
    return Figure(ratio(raw["rackproof_s"], raw["ssh_s"]), raw, details)
