"""What is recorded of the GPUs while a workload runs. The workloads here break their simulated machine themselves."""

import json
import os
from dataclasses import asdict, replace
from pathlib import Path

import pytest

from acceptance.steps.kinds import execution
from common.verdicts import Verdict
from remote.probe.gpu_curves import Curves
from remote.simulated.gpus import amd, sound
from tests.support.nvml import stub_values
from tests.support.qualifying import WORKLOAD, checks_of

MACHINE = sound("ordered", 2)
JOB = "simulated-gpu-job true"
pytestmark = pytest.mark.slow


def folder_of(environment):
    return Path(environment["PATH"].split(os.pathsep)[0]).parent


def becomes(environment, machine, values=None):
    """A command after which the tools and NVML show this machine."""
    folder = folder_of(environment)
    (folder / "next.json").write_text(json.dumps(asdict(machine)))
    (folder / "next").write_text("".join(f"{k} {v}\n" for k, v in (stub_values(machine) | (values or {})).items()))
    return f"mv {folder}/next.json {folder}/machine.json; mv {folder}/next {folder}/lib/values"


@pytest.fixture
def judged(probe, context_for):
    def run(environment, command, ordered=MACHINE):
        context = context_for(ordered, run=command)
        [outcome] = probe(environment, execution.request(context, {}), job_id=context.run_id)
        result = execution.KIND.judge(context, {}, outcome)
        return {finding.key.removeprefix("execution-"): finding for finding in result.findings}

    return run


def test_old_errors_are_not_this_runs(judged, either):
    found = judged(either(MACHINE.with_gpu(1, corrected=9, xid=48)), JOB)
    assert (found["ecc"].verdict, found["xids"].verdict) == (Verdict.PASSED, Verdict.PASSED)
    assert found["load"].observed.startswith("2 GPUs watched for ")
    assert " °C and " in found["load"].observed


def test_a_rise_and_an_xid_need_review_also_when_the_workload_dies(judged, either):
    environment = either(MACHINE.with_gpu(1, corrected=9))
    change = becomes(environment, MACHINE.with_gpu(1, corrected=12, uncorrected=1, xid=48))
    found = judged(environment, f"{change}; exit 1")
    assert found["ecc"].verdict is found["xids"].verdict is Verdict.NEEDS_REVIEW
    rises = "GPU 1 counted 3 new corrected memory errors. GPU 1 counted 1 new uncorrected memory error."
    assert (found["ecc"].reason, found["xids"].reason[:23]) == (rises, "GPU 1 reported Xid 48 (")


def test_another_orders_gpu_is_not_this_runs(judged, nvml):
    environment = nvml(MACHINE)
    found = judged(environment, becomes(environment, MACHINE.with_gpu(1, uncorrected=1, xid=48)), sound("ordered", 1))
    assert (found["ecc"].verdict, found["xids"].verdict) == (Verdict.PASSED, Verdict.PASSED)


def test_a_gpu_that_is_lost_meanwhile_needs_review(judged, either):
    environment = either(MACHINE)
    found = judged(environment, becomes(environment, MACHINE.with_gpu(0, lost=True)))
    assert "GPU 0 could be read before the workload, and not after it." in found["ecc"].reason
    assert "Xid 79" in found["xids"].reason


def test_nvml_tells_of_the_last_moments_xid_where_the_kernel_log_is_closed(judged, nvml):
    environment = nvml(replace(MACHINE, without=("dmesg",)))
    assert judged(environment, "true")["xids"].observed == "None, by NVML"
    found = judged(environment, f"echo 1 31 > {folder_of(environment)}/lib/xid")["xids"]
    assert (found.verdict, found.reason[:23]) == (Verdict.NEEDS_REVIEW, "GPU 1 reported Xid 31 (")


def test_what_cannot_be_read_is_not_passed(judged, nvml):
    unsupported = {f"1.{name}_uncorrected": "!3" for name in ("volatile", "aggregate")} | {"1.events": "!3"}
    found = judged(nvml(replace(MACHINE, without=("dmesg",)), unsupported), "true")
    assert {(found[key].verdict, found[key].required) for key in ("ecc", "xids")} == {(Verdict.NOT_CHECKED, False)}


def test_amds_counts_and_power_are_read(judged, simulated_gpus):
    machine = amd("instinct", 2)
    environment = simulated_gpus(machine)
    found = judged(environment, f"{JOB}; {becomes(environment, machine.with_gpu(0, uncorrected=2))}", machine)
    assert found["ecc"].reason == "GPU 0 counted 2 new uncorrected memory errors."
    assert (found["xids"].observed, found["load"].observed[-1]) == ("None, by the kernel log", "W")


def test_a_days_run_is_a_few_hundred_points_that_keep_its_peak_and_its_time_under_load():
    class Step(list):
        def observe(self, name, data):
            self.append(data)

    def look(busy, temperature=60):
        return [{"index": 0, "utilisation": busy, "memory_mib": 9, "temperature_c": temperature, "power_w": None}]

    curves = Curves(points := Step(), "nvidia", look(0))
    for second in range(1, 86_401):
        if not 1000 < second < 2000:  # the driver does not answer
            curves.add(second, look(100 * (second <= 43_200), 91 if second == 80_000 else 60))
    curves.send()
    assert len(points) < 450
    assert max(point["temperature_c"][0] for point in points) == 91
    assert (points[-1]["busy_seconds"], points[-1]["power_w"]) == ([42_200], [None])


def test_an_error_reaches_the_provider_and_the_record_states_the_load(rental, machine, simulated_gpus, client, cast):
    rental.server.set_environment(environment := simulated_gpus(machine))
    command = f"{JOB}; {WORKLOAD}; {becomes(environment, machine.with_gpu(1, corrected=4))}"
    run = rental.run(execution={"run": command})
    assert (run["verdict"], checks_of(run)["execution-ecc"]["verdict"]) == ("needs_review", "needs_review")
    [question] = rental.get(f"orders/{rental.order.code}/questions/", "operator")["results"]
    assert (question["run"], question["observed"]) == (run["id"], "GPU 1 counted 4 new corrected memory errors")
    assert rental.refusal(run, "accept") == "checks_open"

    client.force_login(cast.customer)
    assert 'data-chart="power_w"' in client.get(f"/runs/{run['id']}/gpus/").text
    first, *later = client.get(f"/runs/{run['id']}/load/").json()["samples"]
    assert (first["utilisation"], first["temperature_c"], first["power_w"]) == ([0, 0], [31, 32], [70, 70])
    assert max(point["temperature_c"][1] for point in later) == 65
    assert client.get(f"/runs/{run['id']}/load/?after={first['number']}").json()["samples"] == later

    rental.decide(run, "checks/execution-ecc/review", verdict="passed")
    rental.decide(run, "accept")
    record = client.get(f"/runs/{run['id']}/record/").context["record"]
    rows, load = dict(record["summary"]), record["coverage"]["gpu_load"]
    assert rows["Volume"] == "3 input files (3 bytes), 3 output files (6 bytes)"
    assert "2 GPUs watched for" in rows["Time under load"]
    assert 0 < load["busy_seconds"] <= load["seconds"]
