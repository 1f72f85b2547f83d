"""The built-in burn beside a bare `torch.matmul` loop, on the first GPU or else the CPU."""

import json
import os
import subprocess

from bench.figures import Figure, confirm, ratio
from bench.lab import Lab
from bench.site import ROOT
from tests.support.pytorch import need_pytorch


def beside_matmul(lab: Lab) -> Figure:
    script = ROOT / "bench" / "host" / "burn_beside_matmul.py"
    command = [need_pytorch(), script, str(lab.sizes.rounds), str(lab.sizes.burn_seconds)]
    done = subprocess.run(command, env={**os.environ, "PYTHONPATH": str(ROOT)}, capture_output=True, text=True)
    confirm(done.returncode == 0, done.stderr[-1000:])
    found = json.loads(done.stdout)
    confirm(not found["wrong"], "The burn counted wrong products.")
    rates = found["rates"]
    ratios = {
        name.split("_")[1]: ratio(rates[name], rates[name.replace("burn", "matmul")])
        for name in rates
        if "burn" in name
    }
    return Figure(min(ratios.values()), rates, {**ratios, "device": found["device"], "torch": found["torch"]})
