"""The built-in tests on a real PyTorch, on the CPU. `faults/` breaks it from outside."""

import json
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from common.verdicts import Verdict
from inspections import live
from portal import cli
from remote.simulated.gpus import sound
from tests.gpus.judging import judged, options_for

CPU = replace(sound("cpu", 2), vendor="cpu", gpus=())


@pytest.fixture
def trial(probe, pytorch):
    def run(name, fault, patience=60):
        step = live.request(name, options_for(CPU, python=str(pytorch)))
        step = replace(step, arguments={**step.arguments, "gpu_timeout": patience})
        outcomes = probe({"PYTHONPATH": str(Path(__file__).with_name("faults")), "TEST_FAULT": f"{fault} 1"}, step)
        return judged(CPU, [step], outcomes)[0], outcomes[0]

    return run


def test_every_test_runs_and_the_cpu_never_passes(pytorch, capsys, tmp_path):
    assert cli.main(["inspect", "--device", "cpu", "--python", str(pytorch), "--seconds", "1", "--json"]) == 1
    printed = capsys.readouterr().out
    result = json.loads(printed)
    assert (result["verdict"], "CPU" in result["summary"]) == ("not_checked", True)
    assert {check["key"] for check in result["checks"] if check["verdict"] == "passed"} == {"gpu-copies", "all-reduce"}
    for gpu in result["gpus"]:
        passed = {check["key"].split("-", 2)[2] for check in gpu["checks"] if check["verdict"] == "passed"}
        assert (gpu["verdict"], passed >= {"burn", "memory", "host-copies"}) == ("not_checked", True)
        speeds = {one["key"] for one in gpu["measurements"] if one["value"] > 0}
        assert speeds >= {"matmul_tflops", "memory_gbs", "host_to_device_gbs", "gpu_to_gpu_gbs", "all_reduce_gbs"}

    # Beside the listing of two real GPUs, it still proves nothing about them.
    (tmp_path / "cpu.json").write_text(printed)
    (tmp_path / "gpus.txt").write_text("".join(f"GPU {n}: NVIDIA L4 (UUID: GPU-1234abc{n})\n" for n in range(2)))
    assert cli.main(["inspect", "--json", *(f"--from={path}" for path in tmp_path.glob("*.*"))]) == 1
    assert [gpu["cells"]["burn"] for gpu in json.loads(capsys.readouterr().out)["gpus"]] == ["Not run"] * 2


@pytest.mark.parametrize(
    "fault, verdict, reason",
    [
        ("flipped-bit", Verdict.FAILED, "1 result of the built-in burn came back wrong."),
        ("always-wrong", Verdict.FAILED, "of the built-in burn came back wrong."),
        ("hang", Verdict.FAILED, "The GPU stopped answering during the built-in burn."),
        ("crash", Verdict.NEEDS_REVIEW, "Its process ended with status 139."),
        ("out-of-memory", Verdict.NOT_CHECKED, "There was not enough free memory for the built-in burn."),
    ],
)
def test_a_fault_in_the_burn_is_named_and_hides_no_other_gpu(trial, fault, verdict, reason):
    assessment, outcome = trial("burn", fault, patience=10 if fault == "hang" else 60)
    first, second = (gpu.burn for gpu in assessment.gpus)
    assert (first.verdict, second.verdict, reason in second.reason) == (Verdict.PASSED, verdict, True)
    if fault == "flipped-bit":
        assert outcome.last(live.BURN_SAMPLE)["errors"] == [0, 1]


def test_a_slow_gpu_is_flagged(trial):
    first, second = trial("burn", "slow")[0].gpus
    assert ([flag.key for flag in first.flags], [flag.key for flag in second.flags]) == ([], ["slow-matmul-tflops"])


def test_a_stuck_bit_fails_the_memory_test(trial):
    gpus = trial("memory", "stuck-bit")[0].gpus
    verdicts = [next(check.verdict for check in gpu.checks if check.key.endswith("-memory")) for gpu in gpus]
    assert verdicts == [Verdict.PASSED, Verdict.FAILED]


def test_a_wrong_sum_fails_the_unit_and_blames_no_gpu_alone(trial):
    assessment, _ = trial("memory", "wrong-sum")
    findings = {finding.key: finding for finding in assessment.findings}
    assert (findings["gpu-copies"].verdict, assessment.verdict) == (Verdict.PASSED, Verdict.FAILED)
    assert findings["all-reduce"].reason == "Seen on GPU 1: 1 result of the all-reduce came back wrong."
    assert [[fault.verdict for fault in gpu.faults] for gpu in assessment.gpus] == [[], [Verdict.NEEDS_REVIEW]]


def test_a_python_that_cannot_test_says_why_and_fails_no_gpu(probe, simulated_gpus, pytorch, tmp_path):
    machine = replace(sound("unit", 1), without=("gpu_burn",))
    reasons = {sys.executable: "has no PyTorch.", str(tmp_path / "none"): "could not be started: No such file"}
    if not list(pytorch.parents[1].glob("lib/*/site-packages/torch/lib/libtorch_cuda.so")):
        reasons[str(pytorch)] = "is built for the CPU only, and these GPUs need one for CUDA."
    for python, reason in reasons.items():
        steps = [live.request(name, options_for(machine, python=python)) for name in ("identification", "burn")]
        assessment, limits = judged(machine, steps, probe(simulated_gpus(machine), *steps))
        assert (assessment.verdict, reason in " ".join(limits)) == (Verdict.NOT_CHECKED, True), limits


def test_a_python_is_built_once_and_a_failed_build_never_counts(probe, pytorch, tmp_path):
    wheel = tmp_path / "borrowed-1-py3-none-any.whl"
    options = options_for(CPU, count=1, install=f"--no-index '{wheel}'")
    build, burn = (live.request(name, options) for name in ("python", "burn"))
    assert "could not be built" in live.collect(build, probe({}, build)[0]).limits[0].reason

    with zipfile.ZipFile(wheel, "w") as archive:  # it lends the tests' PyTorch, to spare a download
        archive.writestr("borrowed.pth", str(next(pytorch.parents[1].glob("lib/*/site-packages"))))
        archive.writestr("borrowed-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: borrowed\nVersion: 1\n")
        archive.writestr("borrowed-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("borrowed-1.dist-info/RECORD", "")
    assert not live.collect(build, probe({}, build)[0]).limits
    wheel.unlink()
    assessment, limits = judged(CPU, [build, burn], probe({}, build, burn))
    assert (assessment.gpus[0].burn.verdict, limits) == (Verdict.PASSED, [])
