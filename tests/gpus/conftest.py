import os
import uuid

import pytest

from acceptance.manifest import load_manifest
from acceptance.steps.context import Rental, RunContext
from orders.terms import Terms
from remote.local import LocalProbe


@pytest.fixture
def probe(probe_home):
    """`probe(environment, step, ...)` runs steps as one job on this machine, and gives their outcomes."""

    def run(environment, *steps, job_id=None):
        with pytest.MonkeyPatch.context() as patch:
            patch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
            for name, value in environment.items():
                patch.setenv(name, value)
            with LocalProbe(probe_home, job_id or str(uuid.uuid4())) as local:
                return [local.run(step) for step in steps]

    return run


@pytest.fixture
def context_for(tmp_path):
    """A run on an order for `machine`, or with no order for None."""

    def make(machine, *, run="true", gpus=1, allocated=None, inspected=None, extra="", **terms):
        source = f"format: 1\napplication: {{name: test, version: A}}\nworkdir: {os.fspath(tmp_path)}\n{extra}\n"
        source += f"execution:\n  gpus: {gpus}\n  run: |\n    {run}\n"
        rental = machine and Rental(
            terms=Terms(**machine.terms | terms),
            login="render",
            allocated_uuids=machine.uuids if allocated is None else allocated,
            inspected_uuids=machine.uuids if inspected is None else inspected,
            seconds_left=3600,
        )
        return RunContext(run_id=str(uuid.uuid4()), manifest=load_manifest(source), rental=rental)

    return make


@pytest.fixture(params=[pytest.param("nvml", marks=pytest.mark.system), "simulated_gpus"], ids=["nvml", "nvidia-smi"])
def either(request):
    """The same machine through the real pynvml, and through the fallback."""
    return request.getfixturevalue(request.param)
