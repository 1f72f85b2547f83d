import os
import subprocess
from dataclasses import replace

import pytest

from acceptance.steps.kinds import execution
from acceptance.steps.kinds.gpu_use import judge_gpu_use
from common.verdicts import Verdict
from remote.simulated.gpus import amd, sound
from remote.steps import Ending, Observation, Outcome
from tests.support.programs import wait_for

MACHINE = sound("ordered", 2)
JOB = "simulated-gpu-job true"


@pytest.fixture
def watched(probe, context_for):
    def run(environment, command, ordered=MACHINE, **order):
        context = context_for(ordered, run=command, **order)
        [outcome] = probe(environment, execution.request(context, {}), job_id=context.run_id)
        assert outcome.ending is Ending.COMPLETED, outcome.detail
        return judge_gpu_use(context, {}, outcome)

    return run


def test_a_short_workload_is_seen_by_its_own_processes(watched, either):
    finding = watched(either(MACHINE), JOB, gpus=2)
    assert (finding.verdict, finding.reason) == (Verdict.PASSED, "")
    assert finding.observed.startswith("Its own processes on GPUs 0 and 1 (up to 93% busy")


def test_a_workload_that_never_touches_the_gpu_fails(watched, either):
    finding = watched(either(MACHINE), "sleep 0.5")
    assert finding.verdict is Verdict.FAILED
    assert finding.reason.startswith("The workload never touched a GPU in its ")


def test_one_gpu_is_not_two(watched, nvml):
    finding = watched(nvml(MACHINE), f"CUDA_VISIBLE_DEVICES=1 {JOB}", gpus=2)
    assert (finding.verdict, finding.reason) == (Verdict.FAILED, "The workload used 1 GPU; the manifest asks for 2.")


@pytest.mark.parametrize("index, verdict", [(0, Verdict.PASSED), (1, Verdict.FAILED)])
def test_only_allocated_gpus_count(watched, nvml, index, verdict):
    finding = watched(nvml(MACHINE), f"CUDA_VISIBLE_DEVICES={index} {JOB}", sound("ordered", 1))
    assert finding.verdict is verdict
    assert ("It used GPU 1, which is not allocated to this order." in finding.reason) == bool(index)


@pytest.mark.parametrize(
    "values", [{"compute": 0, "graphics": 1}, {"compute": "!13", "compute_v2": 1}], ids=["graphics", "old driver"]
)
def test_other_process_lists_count(watched, nvml, values):
    assert watched(nvml(MACHINE, values), JOB).observed.startswith("Its own processes")


def test_a_daemonised_worker_with_an_empty_environment_counts(watched, nvml):
    command = f"(setsid env -i PATH=$PATH sh -c '{JOB}; touch finished' &); until [ -e finished ]; do sleep 0.1; done"
    assert watched(nvml(MACHINE), command).observed.startswith("Its own processes")


@pytest.mark.parametrize("marked, verdict", [(False, Verdict.FAILED), (True, Verdict.PASSED)])
def test_a_process_started_elsewhere_counts_only_with_the_runs_id(watched, nvml, tmp_path, marked, verdict):
    environment = nvml(MACHINE)
    mark = "RACKPROOF_RUN_ID=$(cat started)" if marked else ""
    script = f"until [ -s started ]; do sleep 0.1; done; {mark} {JOB}; touch finished"
    with subprocess.Popen(["sh", "-c", script], cwd=tmp_path, env=os.environ | environment) as elsewhere:
        try:
            finding = watched(environment, "echo $RACKPROOF_RUN_ID >started; until [ -e finished ]; do sleep 0.1; done")
        finally:
            elsewhere.kill()
    assert finding.verdict is verdict
    assert ("which the workload did not start" in finding.reason) != marked


@pytest.mark.slow
def test_in_a_container_activity_is_weaker_evidence(watched, either):
    environment = either(replace(MACHINE, container=True))
    finding = watched(environment, JOB)
    assert finding.verdict is Verdict.PASSED
    assert finding.observed.startswith("Weaker evidence: activity above the idle level on GPUs 0 and 1")
    assert watched(environment, "sleep 0.5").verdict is Verdict.FAILED


def test_in_a_container_a_job_that_was_there_before_earns_nothing(watched, nvml, tmp_path):
    environment = nvml(replace(MACHINE, container=True))
    command = ["simulated-gpu-job", "sh", "-c", "touch started; cat"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | environment, stdin=subprocess.PIPE):
        wait_for((tmp_path / "started").exists, "the other job")
        assert watched(environment, "sleep 0.5").verdict is Verdict.FAILED


@pytest.mark.slow
def test_amd_is_watched_through_amd_smi(watched, simulated_gpus):
    machine = amd("instinct", 2)
    environment = simulated_gpus(machine)
    finding = watched(environment, JOB, machine, gpus=2)
    assert (finding.verdict, finding.observed.endswith("seen through amd-smi")) == (Verdict.PASSED, True)
    assert watched(environment, "sleep 0.5", machine).verdict is Verdict.FAILED


def test_nvidia_use_does_not_prove_amd_use(watched, nvml):
    finding = watched(nvml(MACHINE), JOB, amd("instinct", 2), allocated=())
    assert (finding.verdict, finding.reason) == (Verdict.NOT_CHECKED, "No GPU could be watched through amd-smi.")


def test_a_hanging_driver_does_not_hold_up_the_workload(probe, context_for, nvml):
    context = context_for(MACHINE)
    step = execution.request(context, {})
    step = replace(step, arguments={**step.arguments, "gpu_timeout": 2})
    [outcome] = probe(nvml(MACHINE, {"compute": "!hang"}), step)
    assert outcome.last("workload")["exit_code"] == 0
    assert judge_gpu_use(context, {}, outcome).verdict is Verdict.NOT_CHECKED


def test_no_way_to_look_is_not_checked(watched, simulated_gpus):
    environment = simulated_gpus(replace(MACHINE, without=("nvidia-smi",)))
    finding = watched(environment, JOB)
    assert (finding.verdict, finding.required) == (Verdict.NOT_CHECKED, True)
    assert watched(environment, "true", gpus=0).required is False


@pytest.mark.parametrize(
    "watch, gpu, verdict",
    [
        pytest.param({"contained": True}, {}, Verdict.PASSED, id="a container that lists no process"),
        pytest.param({}, {"lists_processes": False}, Verdict.PASSED, id="a driver that cannot list them"),
        pytest.param({}, {}, Verdict.FAILED, id="ids can be matched"),
        pytest.param({"contained": True}, {"other_pids": [7]}, Verdict.FAILED, id="someone else's process"),
        pytest.param({}, {"unknown_pids": [9], "other_pids": [7]}, Verdict.NOT_CHECKED, id="shared with someone"),
        pytest.param({"contained": True}, {"idle_utilisation": 40}, Verdict.NOT_CHECKED, id="busy beforehand"),
        pytest.param({"contained": True}, {"peak_utilisation": 3}, Verdict.FAILED, id="noise"),
        pytest.param({"contained": True}, {"idle_utilisation": None}, Verdict.NOT_CHECKED, id="no measure"),
        pytest.param({"longest_gap": 50.0}, {}, Verdict.NOT_CHECKED, id="the watch stalled"),
        pytest.param({}, {"workload_pids": "1"}, Verdict.NOT_CHECKED, id="malformed"),
    ],
)
def test_when_activity_alone_counts(context_for, watch, gpu, verdict):
    busy = {"index": 0, "uuid": MACHINE.uuids[0], "lists_processes": True, "earlier_processes": 0}
    busy |= {"workload_pids": [], "other_pids": [], "unknown_pids": [], "idle_utilisation": 0, "peak_utilisation": 90}
    busy |= {"idle_memory_mib": None, "peak_memory_mib": None}
    seen = {"vendor": "nvidia", "source": "NVML", "contained": False, "seconds": 60.0, "longest_gap": 0.1}
    observations = [Observation("gpu_use", seen | watch | {"gpus": [busy | gpu]})]
    outcome = Outcome(ending=Ending.COMPLETED, observations=observations)
    assert judge_gpu_use(context_for(MACHINE), {}, outcome).verdict is verdict
