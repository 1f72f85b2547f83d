"""The probe against AMD's own command, in each release that `make amd-smi` has unpacked. Only its library is a stub."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest

from acceptance.steps.kinds import scope
from common.verdicts import Verdict
from remote.probe.gpu_sampler import _AmdSmi
from remote.simulated.gpus import amd
from tests.gpus.test_live import inspect

MACHINE = amd("instinct", 2)
PACKAGES = sorted(path.parents[2] for path in Path(sys.prefix).glob("amd-smi/*/usr/bin/amd-smi"))


def entry(number, partition=0, **changes):
    gpu = MACHINE.gpus[number]
    names = {
        "bus": int(gpu.pci.split(":")[1], 16),
        "partition": partition,
        "uuid": gpu.uuid,
        "model": gpu.model,
        "mode": "SPX",
    }
    health = {"uncorrected": 0, "bad_pages": [], "processes": [], "links": "XUUUUUUU"}
    return names | {"memory_mib": gpu.memory_mib} | health | changes


def split(number, **last):
    share = {"mode": "DPX", "memory_mib": MACHINE.memory_mib // 2}
    return [entry(number, **share), entry(number, 1, **share, **last)]


@pytest.fixture(params=PACKAGES or [None], ids=lambda package: package and package.name)
def package(request, system_programs):
    return request.param or pytest.skip("amd-smi is not unpacked: make amd-smi")


@pytest.fixture
def host(package, simulated_gpus, tmp_path):
    def environment_of(*gpus, virtual=False):
        environment, state = simulated_gpus(MACHINE), tmp_path / "state.json"
        state.write_text(json.dumps({"gpus": gpus, "virtual": virtual}))
        command = shlex.join(map(str, [sys.executable, Path(__file__).with_name("amd_library.py"), package, state]))
        Path(environment["PATH"].split(os.pathsep)[0], "amd-smi").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        return environment

    return environment_of


def test_an_inspection_reads_every_answer(package, host, probe):
    assessment, limits = inspect(probe, host(entry(0), entry(1, bad_pages=["pending"], links="XUUDUUUU")), MACHINE)
    assert limits == ["The driver's library, libamdhip64.so, could not be loaded."]
    assert [(gpu.identity.verdict, gpu.ecc.verdict) for gpu in assessment.gpus] == [
        (Verdict.PASSED, Verdict.PASSED),
        (Verdict.PASSED, Verdict.FAILED),
    ]
    tells_links = "link_status" in (package / "usr/share/amd_smi/amdsmi/amdsmi_interface.py").read_text()
    links = [Verdict.PASSED, Verdict.FAILED] if tells_links else [Verdict.NOT_CHECKED] * 2
    assert [gpu.links.verdict for gpu in assessment.gpus] == links


def test_a_virtual_machine_has_no_bad_pages_to_read(host, probe):
    assessment, limits = inspect(probe, host(entry(0), entry(1), virtual=True), MACHINE)
    assert [gpu.ecc.verdict for gpu in assessment.gpus] == [Verdict.PASSED] * 2
    assert any(limit.startswith("This host has no “amd-smi bad-pages --json”") for limit in limits)


def test_partitions_are_inspected_as_their_gpus(host, probe):
    assessment, _ = inspect(probe, host(*split(0), *split(1, uncorrected=1)), MACHINE)
    assert [(gpu.uuid, gpu.identity.verdict, gpu.ecc.verdict) for gpu in assessment.gpus] == [
        (MACHINE.uuids[0], Verdict.NOT_CHECKED, Verdict.PASSED),
        (MACHINE.uuids[1], Verdict.NOT_CHECKED, Verdict.FAILED),
    ]
    assert all("mig" in [flag.key for flag in gpu.flags] for gpu in assessment.gpus)


@pytest.mark.parametrize(
    "gpus, failed",
    [
        ([entry(0), entry(1)], set()),
        ([entry(0), *split(1)], {"scope-whole"}),
        (split(0), {"scope-whole", "scope-count", "scope-allocated"}),
    ],
)
def test_scope_counts_gpus_and_not_partitions(host, probe, context_for, gpus, failed):
    context = context_for(MACHINE, links=0)
    result = scope.judge(context, {}, *probe(host(*gpus), scope.request(context, {})))
    assert {finding.key for finding in result.findings if finding.verdict is Verdict.FAILED} == failed
    assert result.verdict is (Verdict.FAILED if failed else Verdict.PASSED)


@pytest.mark.parametrize(
    "processes, pids",
    [([], []), ([(41, 2**31)], [41]), ([(41, 2**31), (42, 4096), (43, 2**30)], [41, 43])],
)
def test_every_process_with_memory_on_a_gpu_is_seen(host, monkeypatch, processes, pids):
    monkeypatch.setenv("PATH", host(entry(0), entry(1, processes=processes))["PATH"])
    assert [gpu["pids"] for gpu in _AmdSmi(60).look()] == [[], pids]
