"""The test through the driver's own library, on a stub of it, in an inspection and in `scope`."""

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from acceptance.steps import survey
from acceptance.steps.kinds import scope
from common.verdicts import Verdict
from inspections import live
from remote.simulated.gpus import amd, sound
from tests.gpus.judging import judged, options_for
from tests.support.programs import need

BOTH = pytest.mark.parametrize("machine", [sound("unit", 3), amd("unit", 3)], ids=["cuda", "hip"])


@pytest.fixture(scope="session")
def stub(system_programs, tmp_path_factory):
    library = tmp_path_factory.mktemp("driver") / "stub.so"
    source = Path(__file__).parents[1] / "support" / "driver_stub.c"
    subprocess.run([need("gcc"), "-shared", "-fPIC", "-o", library, source], check=True)
    return library


@pytest.fixture
def driver(stub, simulated_gpus):
    """The library numbers the GPUs backwards, so a fault on its 0 is on GPU 2."""

    def environment_of(machine, fault=""):
        environment = simulated_gpus(machine)
        name = "libamdhip64.so.6" if machine.vendor == "amd" else "libcuda.so.1"
        shutil.copyfile(stub, Path(environment["LD_LIBRARY_PATH"].partition(":")[0], name))
        addresses = " ".join(gpu.pci.upper() for gpu in reversed(machine.gpus))
        return environment | {"STUB_GPUS": addresses, "STUB_FAULT": fault}

    return environment_of


def impatient(step):
    return replace(step, arguments={**step.arguments, "gpu_timeout": 4})


@BOTH
@pytest.mark.parametrize(
    "fault, verdict, reason",
    [
        ("", Verdict.PASSED, ""),
        ("hipMemcpyDtoH 0 -2", Verdict.FAILED, "1 result of the driver's test came back wrong."),
        ("hipMemcpyDtoH 0 214", Verdict.FAILED, "(214)"),
        ("hipSetDevice 0 999", Verdict.FAILED, "(999)"),
        ("hipMemcpyDtoH 0 -1", Verdict.FAILED, "stopped answering"),
        ("hipMalloc 0 2", Verdict.NOT_CHECKED, "not enough free memory"),
    ],
)
def test_each_gpu_is_tried_by_itself_and_found_by_its_address(probe, driver, machine, fault, verdict, reason):
    first, second = (live.request(name, options_for(machine)) for name in ("identification", "compute"))
    steps = [first, impatient(second) if fault.endswith("-1") else second]
    assessment, _ = judged(machine, steps, probe(driver(machine, fault), *steps))
    checks = [next(check for check in gpu.checks if check.key.endswith("compute")) for gpu in assessment.gpus]
    assert [check.verdict for check in checks] == [Verdict.PASSED, Verdict.PASSED, verdict]
    assert reason in checks[2].reason
    assert checks[2].required is (verdict is not Verdict.NOT_CHECKED)
    assert any(limit.check == "Computes" for limit in assessment.limits) is (verdict is Verdict.NOT_CHECKED)


@pytest.mark.parametrize(
    "fault, verdict, required, reason",
    [
        ("", Verdict.PASSED, True, ""),
        ("hipMemcpyDtoH 0 -2", Verdict.FAILED, True, "GPU 2: 1 result"),
        ("hipInit 0 802", Verdict.FAILED, True, "cuInit gave CUDA_ERROR_SYSTEM_NOT_READY (802)"),
        ("hipSetDevice 0 46", Verdict.NOT_CHECKED, False, "GPU 2: Another program holds the GPU"),
        (None, Verdict.NOT_CHECKED, False, "libcuda.so.1, could not be loaded"),
    ],
)
def test_scope_fails_a_gpu_that_is_detected_and_does_not_work(
    probe, driver, simulated_gpus, context_for, fault, verdict, required, reason
):
    machine = sound("unit", 3)
    context = context_for(machine)
    environment = simulated_gpus(machine) if fault is None else driver(machine, fault)
    [outcome] = probe(environment, scope.request(context, {}))
    result = scope.judge(context, {}, outcome)
    [check] = [finding for finding in result.findings if finding.key == "scope-computes"]
    assert (check.verdict, check.required, reason in check.reason) == (verdict, required, True)
    assert result.verdict is (Verdict.FAILED if verdict is Verdict.FAILED else Verdict.PASSED)


def test_a_survey_takes_no_memory_from_a_running_workload(probe, driver, context_for):
    machine = sound("unit", 3)
    context = context_for(machine)
    [outcome] = probe(driver(machine, "hipInit 0 802"), survey.request(context))
    looked, _ = survey.judge(context, outcome)
    assert looked.verdict is Verdict.PASSED
    assert "scope-computes" not in [finding.key for finding in looked.findings]
