from dataclasses import replace

import pytest

from acceptance.steps.kinds import scope
from common.verdicts import Verdict
from remote.probe.tasks import scope as task
from remote.simulated.gpus import amd, sound
from remote.steps import Ending, Observation, Outcome

ORDERED = sound("ordered", 2)
STRANGER = sound("elsewhere").uuids[0]


@pytest.fixture
def scoped(probe, context_for):
    def run(environment, ordered=ORDERED, gpu_timeout=60, **order):
        context = context_for(ordered, **order)
        step = scope.request(context, {})
        step = replace(step, arguments={**step.arguments, "gpu_timeout": gpu_timeout})
        return scope.judge(context, {}, *probe(environment, step))

    return run


def reasons(result, verdict=Verdict.FAILED):
    return {one.key: one.reason for one in result.findings if one.required and one.verdict is verdict}


def test_the_ordered_machine_passes(scoped, either):
    result = scoped(either(ORDERED), cpu_cores=1, ram_gib=1, disk_gib=1)
    assert [one.verdict for one in result.findings if one.required] == [Verdict.PASSED] * 10
    assert [one.key for one in result.findings if not one.required] == ["scope-computes"]  # no driver is simulated
    assert result.facts["observed"] == {
        "gpu": "2 x NVIDIA H100 80GB HBM3",
        "gpu uuids": ", ".join(sorted(ORDERED.uuids)),
        "driver": "570.133.20",
        "cuda": "12.8",
    }


@pytest.mark.parametrize(
    "machine, failures",
    [
        pytest.param(
            ORDERED.with_gpu(1, model="NVIDIA H100 PCIe"),
            {"scope-model": "GPU 1 is NVIDIA H100 PCIe; the order is for H100 SXM."},
            id="wrong model",
        ),
        pytest.param(
            replace(ORDERED, gpus=ORDERED.gpus[:1]),
            {
                "scope-count": "The host shows 1 GPU; the order is for 2.",
                "scope-allocated": f"Allocated but not on the host: {ORDERED.uuids[1]}.",
            },
            id="missing GPU",
        ),
        pytest.param(
            ORDERED.with_gpu(0, memory_mib=40960),
            {"scope-memory": "GPU 0 has 40,960 MiB; the order is for 81,559 MiB each."},
            id="too little memory",
        ),
        pytest.param(
            ORDERED.with_gpu(1, links_down=(6, 7)),
            {"scope-links": "GPU 1 has 16 active links (down: 6 and 7); the order is for 18 each."},
            id="links down",
        ),
        pytest.param(
            ORDERED.with_gpu(0, mig=True),
            {"scope-whole": "MIG is on for GPU 0, so a workload gets a slice and not the GPU."},
            id="MIG",
        ),
        pytest.param(
            ORDERED.with_gpu(1, uuid=STRANGER),
            {
                "scope-allocated": f"Allocated but not on the host: {ORDERED.uuids[1]}. "
                f"On the host but not allocated: GPU 1 ({STRANGER}).",
                "scope-inspected": f"Not in the inspection report: GPU 1 ({STRANGER}).",
            },
            id="swapped GPU",
        ),
    ],
)
def test_each_discrepancy_is_named(scoped, either, machine, failures):
    assert reasons(scoped(either(machine))) == failures


def test_a_lost_gpu_fails_and_the_others_are_still_read(scoped, nvml):
    result = scoped(nvml(ORDERED.with_gpu(1, lost=True)))
    assert reasons(result)["scope-whole"] == "GPU 1 fell off the bus or stopped answering."
    assert reasons(result)["scope-count"] == "The host shows 1 GPU; the order is for 2."
    assert result.facts["observed"]["gpu uuids"] == ORDERED.uuids[0]


def test_a_lost_gpu_fails_through_nvidia_smi(scoped, simulated_gpus):
    failed = reasons(scoped(simulated_gpus(ORDERED.with_gpu(1, lost=True))))
    assert failed["scope-whole"] == "The GPU at 0000:25:00.0 fell off the bus or stopped answering."


def test_a_field_that_cannot_be_read_is_not_checked_and_costs_no_other(scoped, nvml):
    result = scoped(nvml(ORDERED, {"1.memory": "!999", "0.serial": "!3", "0.link.4": "!999"}))
    assert reasons(result, Verdict.NOT_CHECKED) == {
        "scope-memory": "The driver does not tell the memory of GPU 1.",
        "scope-links": "The driver does not tell the link state of GPU 0.",
    }
    assert not reasons(result)


def test_a_gpu_kept_from_this_login_is_not_counted(scoped, nvml):
    result = scoped(nvml(sound("ordered", 3), {"2.handle": "!4"}))
    assert result.verdict is Verdict.PASSED


def test_a_driver_mismatch_fails(scoped, nvml):
    assert reasons(scoped(nvml(ORDERED, {"init": "!18"})))["scope-count"] == (
        "No GPU can be used; the order is for 2. The NVIDIA driver and its library are of different versions."
    )


def test_a_hanging_nvml_gives_way_to_nvidia_smi(scoped, nvml):
    result = scoped(nvml(ORDERED, {"init": "!hang"}, nvidia_smi=True), gpu_timeout=6)
    assert result.verdict is Verdict.PASSED
    assert "nvidia-smi.xml" in result.attachments


def test_a_hanging_driver_is_named(scoped, nvml):
    result = scoped(nvml(ORDERED, {"1.uuid": "!hang"}), gpu_timeout=3)
    assert reasons(result, Verdict.NOT_CHECKED)["scope-count"] == (
        "“NVML” did not answer in time; the driver may be hanging."
    )


def test_nvml_is_looked_up_in_the_manifests_environment(scoped, simulated_gpus, nvml):
    bare = simulated_gpus(replace(ORDERED, without=("nvidia-smi",)))
    assert reasons(scoped(bare), Verdict.NOT_CHECKED)["scope-count"] == "Neither NVML nor nvidia-smi is installed."
    activate = f"activate: export LD_LIBRARY_PATH={nvml(ORDERED)['LD_LIBRARY_PATH']}"
    assert scoped(bare, extra=activate).verdict is Verdict.PASSED


def test_a_simulated_machine_hides_a_real_nvml(scoped, simulated_gpus, nvml, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", nvml(sound("real"))["LD_LIBRARY_PATH"])
    assert scoped(simulated_gpus(ORDERED)).verdict is Verdict.PASSED


def test_amd_is_read_through_amd_smi(scoped, simulated_gpus):
    machine = amd("instinct")
    result = scoped(simulated_gpus(machine), machine)
    assert result.verdict is Verdict.PASSED
    assert (result.facts["observed"]["driver"], result.facts["observed"]["rocm"]) == ("6.12.12", "6.4.1")
    assert list(reasons(scoped(simulated_gpus(machine.with_gpu(2, links_down=(3,))), machine))) == ["scope-links"]


def test_an_nvidia_reading_never_proves_an_amd_gpu(scoped, nvml):
    ordered = amd("instinct", 2)
    # NVML answers with the very names and UUIDs that were ordered.
    result = scoped(nvml(replace(ordered, vendor="nvidia")), ordered)
    assert not reasons(result, Verdict.PASSED)
    assert reasons(result, Verdict.NOT_CHECKED)["scope-model"] == (
        "amd-smi is not installed. The host shows NVIDIA GPUs, which prove nothing about the ones ordered."
    )


def test_unrecorded_uuids_hold_nothing_back_and_pass_nothing(scoped, nvml):
    result = scoped(nvml(ORDERED), allocated=ORDERED.uuids[:1], inspected=())
    assert result.verdict is Verdict.PASSED
    open_checks = {one.key for one in result.findings if one.verdict is Verdict.NOT_CHECKED and not one.required}
    assert open_checks == {f"scope-{key}" for key in ("allocated", "inspected", "computes", "cpu", "ram", "disk")}


def test_without_an_order_all_is_recorded_and_nothing_required(scoped, nvml):
    result = scoped(nvml(ORDERED), None)
    assert not any(one.required for one in result.findings)
    assert result.findings[0].observed == "2 x NVIDIA H100 80GB HBM3"


def test_stated_resources_are_judged_by_what_the_cgroup_allows(context_for):
    seen = {"cpus": 64, "cpu_quota": 8.0, "ram_bytes": 512 * 2**30, "ram_limit_bytes": 64 * 2**30}
    seen |= {"disk_path": "/workspace", "disk_bytes": 100 * 2**30, "disk_free_bytes": 80 * 2**30}
    outcome = Outcome(ending=Ending.COMPLETED, observations=[Observation("resources", seen)])
    assert reasons(scope.judge(context_for(ORDERED, cpu_cores=64, ram_gib=512, disk_gib=1000), {}, outcome)) == {
        "scope-cpu": "This login has a cgroup quota of 8 of 64 logical cores; the order is for 64 cores.",
        "scope-ram": "This login has a cgroup limit of 64.0 GiB of 512.0 GiB; the order is for 512 GiB.",
        "scope-disk": "This login has 100 GiB at /workspace, 80 GiB of it free; the order is for 1,000 GiB.",
    }
    enough = scope.judge(context_for(ORDERED, cpu_cores=8, ram_gib=64, disk_gib=100), {}, outcome)
    assert set(reasons(enough, Verdict.PASSED)) == {"scope-cpu", "scope-ram", "scope-disk"}


@pytest.mark.parametrize(
    "membership, files",
    [
        ("0::/pod/job", {"pod/cpu.max": "150000 100000", "pod/job/cpu.max": "max 100000", "pod/memory.max": "4096"}),
        (
            "4:memory:/not/mounted/here\n2:cpu,cpuacct:/",
            {
                "cpu/cpu.cfs_quota_us": "150000",
                "cpu/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": "4096",
            },
        ),
    ],
    ids=["v2", "v1"],
)
def test_cgroup_limits_are_found_on_the_way_up(tmp_path, membership, files):
    assert (task.processors(tmp_path)["cpu_quota"], task.memory(tmp_path)["ram_limit_bytes"]) == (None, None)
    for name, text in {"proc/self/cgroup": membership, **{f"sys/fs/cgroup/{k}": v for k, v in files.items()}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert (task.processors(tmp_path)["cpu_quota"], task.memory(tmp_path)["ram_limit_bytes"]) == (1.5, 4096)


@pytest.mark.parametrize("ending", list(Ending))
@pytest.mark.parametrize("sent", [{}, {"state": "answered", "command": "NVML", "vendor": "nvidia", "attachment": "x"}])
def test_nothing_passes_on_nothing(context_for, ending, sent):
    observations = [Observation(name, sent) for name in ("gpu_tool", "resources", "gpu_versions")]
    result = scope.judge(context_for(ORDERED, cpu_cores=1), {}, Outcome(ending=ending, observations=observations))
    assert {one.verdict for one in result.findings} == {Verdict.NOT_CHECKED}


@pytest.mark.parametrize(
    "values, words",
    [
        ({"1.fabric.state": 3, "0.fabric.state": 0, "1.field.230.0": 0, "1.tpc_repair": 0, "1.unrepairable": 0}, ""),
        ({"1.fabric.state": 2}, "NVLink fabric"),
        ({"1.fabric.state": 3, "1.fabric.status": 999}, "NVLink fabric"),
        ({"1.fabric_v1.state": 1}, "NVLink fabric"),
        ({"1.field.230.0": 2}, "needs a reset"),
        ({"1.tpc_repair": 1}, "GPU 1 has not been repaired"),
        ({"1.unrepairable": 1}, "GPU 1 has not been repaired"),
    ],
)
def test_a_gpu_that_answers_but_is_not_ready_needs_review(scoped, nvml, values, words):
    reason = reasons(scoped(nvml(ORDERED, values)), Verdict.NEEDS_REVIEW).get("scope-whole", "")
    assert words in reason
    assert bool(reason) == bool(words)
