import json
import re
from dataclasses import replace

import pytest

from inspections.readers import read
from inspections.verdicts import Evidence, assess
from tests.readers import samples as s

FULL = "26.562 GB/s"


def verdicts(assessment):
    return [gpu.verdict for gpu in assessment.gpus]


def limits(assessment):
    return {limit.check for limit in assessment.limits}


def test_a_sound_unit_passes_with_corrected_errors():
    result = s.inspect(s.kernel(), s.dcgm(), s.nccl(), gpus=s.query(corrected=2), known_uuids=[s.uuid(0), s.uuid(1)])
    assert (result.verdict, result.summary, result.limits) == ("passed", "All 2 GPUs passed.", ())
    cells = json.loads(json.dumps(result.as_json()))["gpus"][1]["cells"]
    assert cells == {"burn": "OK", "links": "4/4", "ecc_corrected": "2", "ecc_uncorrected": "0"}


def test_nothing_is_not_a_pass():
    assert assess(s.TERMS, []).verdict == s.judge(s.kernel(), s.nccl(), s.dcgm()).verdict == "not_checked"


@pytest.mark.parametrize(
    "change, verdict, words",
    [
        ({"gpus": s.query(uncorrected=1, lifetime=1)}, "failed", "1 uncorrected memory error since"),
        ({"gpus": s.xml(lifetime=4)}, "needs_review", "4 uncorrected memory errors in its life"),
        ({"gpus": s.csv(lifetime=4)}, "needs_review", "4 uncorrected memory errors in its life"),
        ({"gpus": s.query(pending="Yes")}, "failed", "waiting to be replaced"),
        ({"gpus": s.query(failure="Yes")}, "failed", "could not be replaced"),
        ({"gpus": s.query(model="NVIDIA H100 PCIe")}, "failed", "the offer is for H100 SXM"),
        ({"gpus": s.query(failure="No\n    Channel Repair Pending : Yes")}, "failed", "memory channel"),
        ({"gpus": s.query(failure="No\n    Unrepairable Memory : Yes")}, "failed", "cannot repair"),
        ({"gpus": s.query(failure="No\n    GPU Recovery Action : Reset")}, "failed", "needs a reset"),
        ({"gpus": s.query(memory=40960)}, "failed", "40,960 MiB"),
        ({"links": s.nvlink(last=(FULL, "<inactive>", FULL, "<inactive>"))}, "failed", "links 1 and 3 are down"),
        ({"links": s.nvlink(last=(FULL, FULL, "13.281 GB/s", FULL))}, "failed", "Link 2 is degraded"),
        ({"links": s.nvlink(last=()) + "NVML: Unable to retrieve as all links are inActive\n"}, "failed", "0 of 4"),
        ({"links": s.nvlink(last=()) + "Device does not have or support Nvlink\n"}, "failed", "no NVLink"),
        ({"load": s.burn(middle="3  (WARNING!)")}, "failed", "3 wrong results"),
        ({"load": s.burn(work=0)}, "not_checked", "no work"),
        ({"gpus": s.query(mode="Disabled")}, "not_checked", "ECC is switched off"),
        ({"gpus": s.csv(uncorrected="N/A", lifetime="N/A")}, "not_checked", "could not be measured"),
        ({"gpus": s.csv(lifetime="N/A")}, "not_checked", "lifetime"),
        (
            {"links": s.nvlink(last=()) + "Nvlink queries are not supported for Devices in MIG mode\n"},
            "not_checked",
            "MIG",
        ),
        ({"load": s.burn(speed=30000)}, "needs_review", "40% slower"),
        ({"load": re.sub(r"- [59]00 ", "- 100 ", s.burn())}, "needs_review", "no more work after 11%"),
        ({"gpus": s.query(power=400)}, "needs_review", "400 W from 700 W"),
        ({"gpus": s.query(width=8)}, "needs_review", "x8 instead of x16"),
        ({"gpus": s.query(hot="Active")}, "needs_review", "overheating"),
        ({"gpus": s.query(mig="Enabled")}, "needs_review", "slices"),
        ({"gpus": s.query(rows=2)}, "needs_review", "2 memory rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_weak_gpu_cannot_hide(change, verdict, words):
    result = s.inspect(**change)
    assert (result.verdict, verdicts(result)) == (verdict, ["passed", verdict])
    assert words in result.gpus[1].reason
    assert (verdict == "not_checked") == any(limit.gpus == (1,) and words in limit.reason for limit in result.limits)


@pytest.mark.parametrize(
    "bad", [s.query(lifetime=1), s.table(uncorrected=1), s.burn(mark="FAULTY"), s.nvlink(last=("<inactive>",) * 4)]
)
def test_failing_evidence_is_not_outvoted(bad):
    sound = [s.query(), s.nvlink(), s.burn()]
    assert verdicts(s.judge(bad, *sound, *sound)) == verdicts(s.judge(*sound, *sound, bad)) == ["passed", "failed"]


@pytest.mark.parametrize(
    "log, verdict",
    [
        (s.kernel(48), "failed"),
        (s.kernel(79), "failed"),
        (s.kernel(149, text="NETIR Fatal XC0"), "failed"),
        (s.kernel(149, text="NETIR Nonfatal XC0"), "needs_review"),
        (s.kernel(45, text="caused by previous Xid 149"), "needs_review"),
        (s.kernel(119), "needs_review"),
        (s.kernel(31), "passed"),
    ],
)
def test_xids_go_to_their_gpu_without_their_message(log, verdict):
    result = s.inspect(log)
    assert verdicts(result) == ["passed", verdict]
    assert "secret-job" not in json.dumps(result.as_json())


def test_a_fault_that_names_no_gpu_fails_the_unit_and_passes_no_gpu():
    block = s.query(count=1, uncorrected=5, lifetime=5).partition("    ECC Mode\n")[2].partition("    Retired")[0]
    for result in (s.inspect(s.kernel(48), gpus=s.csv()), s.inspect(block)):
        assert (result.verdict, verdicts(result)) == ("failed", ["needs_review"] * 2)


def test_clean_counters_that_name_no_gpu_pass_none():
    block = s.query(count=1).partition("    ECC Mode\n")[2].partition("    Retired")[0]
    result = s.inspect(block, gpus="name, memory.total\n" + f"{s.MODEL}, 81559\n" * 2)
    assert [gpu.ecc.verdict for gpu in result.gpus] == ["not_checked"] * 2


def test_gpus_are_matched_by_uuid_when_their_numbers_change():
    swapped = s.nvlink(last=("<inactive>",) * 4).replace("6660", "X").replace("6661", "6660").replace("X", "6661")
    assert [(gpu.uuid, gpu.verdict) for gpu in s.inspect(links=swapped).gpus] == [
        (s.uuid(0), "failed"),
        (s.uuid(1), "passed"),
    ]


@pytest.mark.parametrize("mask", ["GPU-xxxxxxxx-xxxx", s.uuid(7)])
def test_masked_or_repeated_uuids_do_not_join_gpus(mask):
    texts = [re.sub(r"GPU-1a2b[\w-]+", mask, text) for text in (s.query(uncorrected=1), s.nvlink(), s.burn())]
    result = s.judge(*texts)
    assert [(gpu.uuid, gpu.verdict) for gpu in result.gpus] == [(None, "passed"), (None, "failed")]
    assert "GPU matching" in limits(result)


def test_an_unordered_burn_passes_all_gpus_or_none():
    assert verdicts(s.inspect(pci_order=False)) == ["passed", "passed"]
    faulty = s.inspect(load=s.burn(mark="FAULTY"), pci_order=False)
    assert verdicts(faulty) == ["needs_review", "failed"]
    assert "GPU matching" in limits(faulty)
    assert verdicts(s.inspect(load=s.burn(work=0), pci_order=False)) == ["needs_review", "not_checked"]
    ordered = "$ CUDA_DEVICE_ORDER=PCI_BUS_ID ./gpu_burn 120\n" + s.burn(mark="FAULTY")
    assert verdicts(s.inspect(load=ordered, pci_order=False)) == ["passed", "failed"]


def test_an_absent_gpu_fails_unless_the_evidence_is_cut():
    three = replace(s.TERMS, gpu_count=3)
    assert verdicts(s.inspect(terms=three)) == ["passed", "passed", "failed"]
    assert s.judge(s.query().partition("GPU 00000000:11")[0]).verdict == "not_checked"


def test_a_replaced_gpu_is_noticed():
    result = s.inspect(known_uuids=[s.uuid(0), s.uuid(5)])
    assert [(gpu.uuid, gpu.present, gpu.verdict) for gpu in result.gpus[1:]] == [
        (s.uuid(1), True, "needs_review"),
        (s.uuid(5), False, "failed"),
    ]


def test_another_machines_burn_passes_nothing():
    result = s.inspect(load=s.burn().replace("1a2b3c4d", "9f9f9f9f"))
    assert verdicts(result) == ["not_checked"] * 4
    assert "two machines" in result.findings[0].reason


def test_an_offer_without_links_needs_none():
    assert s.inspect(links=None).verdict == "not_checked"
    for links in (None, s.nvlink(last=("<inactive>",) * 4)):
        assert s.inspect(links=links, terms=replace(s.TERMS, links=0)).verdict == "passed"


def test_links_that_are_all_slow_are_degraded():
    assert verdicts(s.inspect(links=s.nvlink().replace("26.562", "13.281"))) == ["failed", "failed"]


def test_counters_must_be_read_after_the_burn():
    def at(*moments):
        rest = [Evidence(name="rest", readings=read(s.nvlink() + s.burn()))]
        return assess(s.TERMS, rest + [Evidence(name=m, readings=read(s.query()), moment=m) for m in moments]).verdict

    assert (at("before"), at("before", ""), at("before", "after")) == ("not_checked", "not_checked", "passed")


def test_an_amd_gpu_is_not_passed_by_nvidia_checks():
    result = s.judge(s.amd_static(), s.amd_metric(), s.amd_xgmi(), s.burn(), terms=s.AMD_TERMS)
    assert [(gpu.burn.verdict, gpu.links.verdict, gpu.ecc.verdict) for gpu in result.gpus] == [
        ("not_checked", "passed", "passed")
    ] * 2
    assert (result.verdict, result.link_name) == ("not_checked", "XGMI")
    assert {"Built-in burn", "Evidence"} <= limits(result)
    assert s.inspect(terms=s.AMD_TERMS).verdict == "failed"
    for bad in (s.amd_metric(1), s.amd_xgmi("D")):
        assert verdicts(s.judge(s.amd_static(), bad, terms=s.AMD_TERMS)) == ["not_checked", "failed"]


@pytest.mark.parametrize(
    "extra, verdict",
    [
        (s.dcgm("Fail"), "failed"),
        (s.dcgm("Fail", "Persistence Mode"), "needs_review"),
        (s.dcgm().replace("Pass", "Skip"), "not_checked"),
        (s.nccl(wrong=1), "failed"),
        ("No devices were found\n", "failed"),
        ("Failed to initialize NVML: Driver/library version mismatch\n", "not_checked"),
        ("[ 1.000000] nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 20034, Fatal, Link 1\n", "failed"),
    ],
)
def test_findings_about_the_whole_unit(extra, verdict):
    assert s.inspect(extra).verdict == verdict


def test_nccl_without_validation_is_a_limit_and_not_a_finding():
    result = s.inspect(s.nccl(validation=0))
    assert "nccl-tests" in limits(result)
    assert [finding.key for finding in result.findings] == ["recognised"]


@pytest.mark.parametrize(
    "complaint, verdict",
    [
        ("Couldn't init a GPU test: Error in load module (gpu_burn-drv.cpp:243): no kernel image", "not_checked"),
        ('Couldn\'t init a GPU test: Error in "C alloc": CUDA_ERROR_OUT_OF_MEMORY', "not_checked"),
        ("Couldn't init a GPU test: Error (gpu_burn-drv.cpp:113): uncorrectable ECC error encountered", "failed"),
        ("Failure during compute: Error in SGEMM: CUBLAS_STATUS_EXECUTION_FAILED", "failed"),
    ],
)
def test_a_burn_that_could_not_start_fails_no_gpu(complaint, verdict):
    log = s.burn(middle="0  (DIED!)", work=0).replace("\r", f"{complaint}\n", 1)
    assert read(log)[0].gpus[1].burn.verdict == "fail"
    assert verdicts(s.inspect(load=log)) == ["passed", verdict]
    assert s.inspect(log).verdict == ("failed" if verdict == "failed" else "passed")


@pytest.mark.parametrize(
    "state, status, verdict",
    [
        ("Completed", "Success", "passed"),
        ("N/A", "N/A", "passed"),
        ("Not Started", "N/A", "needs_review"),
        ("In Progress", "N/A", "needs_review"),
        ("Completed", "Insufficient Resources", "needs_review"),
    ],
)
def test_a_gpu_outside_its_fabric_does_not_pass(state, status, verdict):
    layouts = [
        s.query().replace(
            "    Processes", f"    Fabric\n      State : {state}\n      Status : {status}\n    Processes"
        ),
        s.xml().replace("</gpu>", f"<fabric><state>{state}</state><status>{status}</status></fabric></gpu>"),
        f"index, fabric.state, fabric.status\n0, {state}, {status}\n1, {state}, {status}\n",
    ]
    assert [verdicts(s.inspect(text)) for text in layouts] == [[verdict] * 2] * 3


@pytest.mark.parametrize(
    "fields, verdict, limited",
    [
        ({"fabric_ready": True, "recovery_action": 0}, "passed", False),
        ({"fabric_ready": False}, "needs_review", False),
        ({"recovery_action": 1}, "failed", False),
        ({"repair_pending": True}, "failed", False),
        ({"unrepairable_memory": True}, "failed", False),
        ({"problems": {"sram_threshold_exceeded": 4}}, "passed", True),
    ],
)
def test_readiness_through_nvml(fields, verdict, limited):
    gpus = [{"index": n, "uuid": s.uuid(n), "problems": {}} | (fields if n else {}) for n in range(2)]
    result = s.inspect(json.dumps({"format": "rackproof-nvml", "count": 2, "gpus": gpus}))
    assert (verdicts(result), "ECC" in limits(result)) == (["passed", verdict], limited)


def test_old_errors_that_name_no_gpu_need_review():
    block = s.query(count=1, lifetime=5).partition("    ECC Mode\n")[2].partition("    GPU Power")[0]
    result = s.inspect(block)
    assert (result.verdict, verdicts(result)) == ("needs_review", ["needs_review"] * 2)
