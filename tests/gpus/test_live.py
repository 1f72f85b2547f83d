import contextlib
import json
from dataclasses import replace
from pathlib import Path

import pytest

from common.errors import BadInput
from common.verdicts import Verdict
from inspections import live, readers
from inspections.observations import NA
from remote.probe.gpu_burn_log import thin
from remote.simulated.gpus import amd, faulty, sound
from remote.steps import Ending, Observation, Outcome
from tests.gpus.judging import judged, options_for

MACHINE = sound("unit", 2)
STEPS = {name: live.request(name, options_for(MACHINE)) for name in live.STEPS}
NO_LIBRARY = "The driver's library, libcuda.so.1, could not be loaded."


def inspect(probe, environment, machine):
    options = options_for(machine)
    steps = [live.request(step.name, options) for step in live.plan_for(options)]
    return judged(machine, steps, probe(environment, *steps))


def one_step(probe, environment, step):
    [outcome] = probe(environment, step)
    return live.collect(step, outcome)


def replace_tool(environment, name, script):
    path = Path(environment["PATH"].partition(":")[0], name)
    path.write_text(f"#!/bin/sh\n{script}\n")
    return path


@pytest.mark.slow
def test_a_sound_unit_passes_with_its_corrected_errors(probe, either):
    machine = sound("unit")
    assessment, limits = inspect(probe, either(machine), machine)
    assert ([gpu.verdict for gpu in assessment.gpus], limits) == ([Verdict.PASSED] * 8, [NO_LIBRARY])
    assert [gpu.uuid for gpu in assessment.gpus] == list(machine.uuids)
    assert [gpu.ecc_counts.aggregate_corrected for gpu in assessment.gpus] == [0, 0, 0, 0, 0, 2, 0, 0]


@pytest.mark.slow
def test_each_fault_lands_on_its_own_gpu(probe, either):
    machine = faulty("unit")
    assessment, _ = inspect(probe, either(machine), machine)
    not_passed = {gpu.index: gpu.verdict for gpu in assessment.gpus if gpu.verdict is not Verdict.PASSED}
    assert not_passed == {1: Verdict.FAILED, 3: Verdict.FAILED, 4: Verdict.FAILED, 6: Verdict.NEEDS_REVIEW}


@pytest.mark.slow
def test_amd_is_read_and_needs_the_built_in_burn(probe, simulated_gpus):
    machine = replace(amd("unit"), without=("simulated-pytorch",))
    assessment, _ = inspect(probe, simulated_gpus(machine), machine)
    assert {(gpu.identity.verdict, gpu.links.verdict, gpu.ecc.verdict) for gpu in assessment.gpus} == {
        (Verdict.PASSED,) * 3
    }
    assert (assessment.verdict, assessment.gpus[0].burn.name) == (Verdict.NOT_CHECKED, "Built-in burn")


def test_missing_tools_are_stated_limits(probe, simulated_gpus):
    environment = simulated_gpus(replace(MACHINE, without=("nvidia-smi", "gpu_burn", "dmesg", "simulated-pytorch")))
    assessment, limits = inspect(probe, environment, MACHINE)
    assert assessment.verdict is Verdict.NOT_CHECKED
    limits = {limit.partition(". PyTorch could not start")[0] for limit in limits}
    assert limits == {
        "Whether another program was using the GPUs could not be read.",
        NO_LIBRARY,
        "The built-in tests could not run",
        "Neither NVML nor nvidia-smi is installed.",
        "gpu-burn could not be started: gpu_burn: not installed on this simulated machine",
        "The kernel log could not be read.",
    }


@pytest.mark.parametrize(
    "dmesg, why",
    [
        ("echo 'dmesg: read kernel buffer failed: Operation not permitted' >&2; exit 1", "Operation not permitted"),
        ("true", "The kernel log could not be read."),
        ("echo '[  0.000000] Starting gVisor...'", "it holds no line of the GPU driver"),
    ],
)
def test_an_unreadable_kernel_log_is_not_a_clean_one(probe, simulated_gpus, dmesg, why):
    environment = simulated_gpus(MACHINE)
    replace_tool(environment, "journalctl", "echo '-- No entries --'")
    replace_tool(environment, "dmesg", dmesg)
    collected = one_step(probe, environment, STEPS["kernel-log"])
    assert not collected.evidence
    assert why in collected.limits[0].reason


def test_the_journal_is_read_too_when_dmesg_has_lost_its_start(probe, simulated_gpus):
    environment = simulated_gpus(MACHINE)
    replace_tool(environment, "dmesg", "echo '[ 99.100000] NVRM: Xid (PCI:0000:25:00): 48, double bit error'")
    replace_tool(environment, "journalctl", "echo '[  9.100000] host kernel: NVRM: Xid (PCI:0000:18:00): 79, gone'")
    collected = one_step(probe, environment, STEPS["kernel-log"])
    readings = [reading for one in collected.evidence for reading in readers.read(one.data)]
    assert {xid.code for reading in readings for xid in reading.xids} == {48, 79}
    assert "Xids may be missing" in collected.limits[0].reason


def test_the_burn_sees_every_gpu_in_pci_order_and_finds_its_kernel(probe, nvml):
    environment = nvml(MACHINE) | {"CUDA_VISIBLE_DEVICES": "0", "CUDA_DEVICE_ORDER": "FASTEST_FIRST"}
    script = 'echo "${CUDA_VISIBLE_DEVICES-unset} $CUDA_DEVICE_ORDER $*"; ls compare.* >&2'
    share = replace_tool(environment, "gpu_burn", script).parent.parent / "share" / "gpu-burn"
    share.mkdir(parents=True)
    (share / "compare.ptx").touch()
    log, *_, end = one_step(probe, environment, STEPS["burn"]).evidence
    assert (log.name, log.data, log.pci_order) == ("burn.log", b"unset PCI_BUS_ID -tc 1\ncompare.ptx\n", True)
    assert (end.name, end.moment) == ("burn-end-nvml.json", "after")


@pytest.mark.slow
def test_chart_samples_keep_an_error_that_gpu_burn_forgets(probe, simulated_gpus):
    [outcome] = probe(simulated_gpus(MACHINE.with_gpu(1, burn_errors=37)), STEPS["burn"])
    samples = [live.burn_sample(data) for data in outcome.all(live.BURN_SAMPLE)]
    assert samples[-1].errors == [0, 37]
    samples = [sample for sample in samples if any(sample.gflops)]  # the built-in burn only measures, uncharted
    assert all(50000 < rate < 52000 for sample in samples for rate in sample.gflops)
    assert [60 < degrees < 70 for degrees in samples[-1].temperatures] == [True, True]
    assert live.burn_sample({"seconds": "1"}) is None


def test_a_burn_that_hangs_is_stopped_and_its_log_kept(probe, nvml):
    environment = nvml(MACHINE)
    replace_tool(environment, "gpu_burn", "echo 'Burning for 1 seconds.'; sleep 600")
    step = replace(STEPS["burn"], arguments={**STEPS["burn"].arguments, "timeout": 2})
    collected = one_step(probe, environment, step)
    assert collected.evidence[0].data == b"Burning for 1 seconds.\n"
    assert collected.limits[0].reason.startswith("gpu-burn was stopped after")


def record(percent, errors):
    return f"\r{percent}.0%  proc'd: 90 (100 Gflop/s)   errors: {errors}   temps: 60 C "


def test_a_long_log_comes_whole(probe, nvml, tmp_path):
    log = (record(1, 0) * 30000 + record(50, "3  (WARNING!)") + record(99, 0) * 30000).encode()
    (tmp_path / "log").write_bytes(log)
    environment = nvml(MACHINE)
    replace_tool(environment, "gpu_burn", f"cat {tmp_path}/log")
    assert one_step(probe, environment, STEPS["burn"]).evidence[0].data == log


def test_thinning_an_oversized_log_loses_no_error(tmp_path):
    whole, thinned = tmp_path / "whole", tmp_path / "thinned"
    middle = record(50, "3  (WARNING!)") + "\n\tSummary at: noon\n\n"
    whole.write_bytes(f"start\n{record(50, 0) * 999}{middle}{record(100, 0) * 999}\n\tGPU 0: OK\n".encode())
    assert thin(whole, thinned, 1000)
    assert thinned.read_bytes() == f"start\n{record(50, 0)}{middle}{record(100, 0) * 2}\n\tGPU 0: OK\n".encode()
    assert not thin(whole, thinned, 200)
    assert b"OK" not in thinned.read_bytes()


def test_nvml_keeps_zero_unsupported_and_unread_apart(probe, nvml):
    no_ecc = {f"1.{scope}_{kind}": "!3" for scope in ("volatile", "aggregate") for kind in ("corrected", "uncorrected")}
    values = {"0.aggregate_corrected": 9, "0.serial": "!999", "0.sram": 1, "0.field.164.3": 12500, "1.serial": "!3"}
    values |= no_ecc | {"1.inforom": "!14", "1.retired.0": 1, "1.retired.1": 2, "1.retirement_pending": 1}
    machine = MACHINE.with_gpu(0, power_limit_w=400, pcie_width=8, throttled=True).with_gpu(1, links=0)
    [evidence] = one_step(probe, nvml(machine, values), STEPS["identification"]).evidence
    [reading] = readers.read(evidence.data)
    first, second = reading.gpus
    assert (first.ecc.volatile.corrected, first.ecc.aggregate.corrected, second.ecc) == (0, 9, NA)
    assert (first.serial, second.serial, second.links, first.retired_pages) == (None, NA, NA, NA)
    assert (first.power_limit_w, first.default_power_limit_w, first.pcie_width) == (400, 700, 8)
    assert (first.throttling, second.throttling, first.sram_threshold_exceeded) == (["sw_thermal_slowdown"], [], True)
    assert [link.speed_gbs for link in first.links.each[2:4]] == [26.562, 12.5]
    assert (second.error, second.retired_pages.uncorrected, second.retired_pages.pending) == (
        "inforom-corrupt",
        2,
        True,
    )

    damaged = json.loads(evidence.data)
    damaged["gpus"][0]["volatile_uncorrected"] = -1
    with pytest.raises(BadInput, match="damaged"):
        readers.read(json.dumps(damaged, indent=1))
    damaged["gpus"].pop(0)
    assert readers.read(json.dumps(damaged, indent=1))[0].cut


def test_no_cut_of_a_faulty_gpus_snapshot_reads_as_whole(probe, nvml):
    [evidence] = one_step(probe, nvml(MACHINE.with_gpu(1, uncorrected=2)), STEPS["ecc-after"]).evidence
    assert not readers.read(evidence.data)[0].cut
    for length in range(0, len(evidence.data), 23):
        with contextlib.suppress(BadInput):
            assert all(reading.cut for reading in readers.read(evidence.data[:length]))


@pytest.mark.parametrize("ending", list(Ending))
@pytest.mark.parametrize("observations", [[], [Observation("gpu_tool", {"state": 3})]])
def test_a_step_that_brought_nothing_is_a_limit(ending, observations):
    collected = live.collect(STEPS["links"], Outcome(ending=ending, observations=observations))
    assert not collected.evidence
    assert {limit.check for limit in collected.limits} == {"Links between GPUs"}
