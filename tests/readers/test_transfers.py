"""Tests that move data between GPUs. The logs are invented."""

from dataclasses import replace

import pytest

from tests.readers import samples as s

TIMES = "time algbw busbw #wrong"


def log(header, row):
    head, _, _, *totals = s.nccl().splitlines(keepends=True)
    return "".join([head, f"# size count type {header}\n", f"  1024 256 float {row}\n", *totals])


@pytest.mark.parametrize(
    "header, row",
    [
        (f"redop root {TIMES} {TIMES}", "none 0 416.8 322.00 322.00 0 416.8 322.00 322.00 {}"),
        (f"redop root {TIMES} {TIMES}", "sum 7 12345 3.20 3.20 {} 12345 3.20 3.20 N/A"),
        (f"redop root {TIMES} {TIMES}", "-1 31.5 3.20 3.20 {} 31.5 3.20 3.20 0"),
        (f"redop root {TIMES} {TIMES} timestamp", "none 1 31.5 3.20 3.20 0 31.5 3.20 3.20 {} 2026-03-10 09:41:07"),
        (f"redop root {TIMES} min max p99 cv% {TIMES}", "none 1 31.5 3.20 3.20 0 30 33 33 1.5 31.5 3.20 3.20 {}"),
    ],
)
def test_wrong_values_are_read_from_their_own_column(header, row):
    assert [s.inspect(log(header, row.format(wrong))).verdict for wrong in (0, 96)] == ["passed", "failed"]


def ranked(count):
    ranks = "".join(f"#  Rank  {n} Group  0 Pid  7 on node device  {n} [0x1{n}] {s.MODEL}\n" for n in range(count))
    return s.nccl().replace("#  size", f"{ranks}#  size")


@pytest.mark.parametrize(
    "text, gpus, limit, passed",
    [
        (ranked(2), 2, "", True),
        (ranked(2), 8, "file-0 covers only 2 of the 8 GPUs.", True),
        (ranked(1), 2, "file-0 shows no data sent between GPUs, so it tested no link.", False),
        (s.nccl().replace("17.555", "0"), 2, "file-0 shows no data sent between GPUs, so it tested no link.", False),
    ],
    ids=["all", "some", "one", "no bandwidth"],
)
def test_a_run_counts_only_for_the_gpus_in_it(text, gpus, limit, passed):
    result = s.judge(text, terms=replace(s.TERMS, gpu_count=gpus))
    assert "".join(each.reason for each in result.limits if each.check == "nccl-tests") == limit
    assert any(each.key == "nccl" and each.verdict == "passed" for each in result.findings) == passed


@pytest.mark.parametrize(
    "lines, failure, verdict",
    [
        (1, "NCCL failure common.cu:1005 'unhandled system error'", "not_checked"),
        (1, "CUDA failure common.cu:941 'CUDA driver version is insufficient for CUDA runtime version'", "not_checked"),
        (3, "CUDA failure common.cu:941 'out of memory'", "not_checked"),
        (1, "CUDA failure common.cu:941 'uncorrectable ECC error encountered'", "failed"),
        (3, "CUDA failure common.cu:941 'unspecified launch failure'", "failed"),
        (3, "timeout (60s) common.cu:523", "failed"),
    ],
)
def test_a_run_that_could_not_start_fails_no_hardware(lines, failure, verdict):
    before = "".join(s.nccl().splitlines(keepends=True)[:lines])
    assert s.inspect(f"{before}node: Test {failure}\n").verdict == verdict


STARTED = "nvbandwidth Version: v0.7\nRunning host_to_device_memcpy_ce.\n"
ONE_DONE = f"{STARTED}SUM host_to_device_memcpy_ce 110.52\n"


@pytest.mark.parametrize(
    "text, verdict",
    [
        (ONE_DONE, "passed"),
        (f"{ONE_DONE}Running device_to_device_memcpy_read_ce.\n", "not_checked"),
        (f"{STARTED}[CUDA_ERROR_OUT_OF_MEMORY] out of memory in expression cuMemAlloc()\n", "not_checked"),
        (f"{STARTED}[CUDA_ERROR_ECC_UNCORRECTABLE] in expression cuStreamSynchronize()\n", "failed"),
        (f"{ONE_DONE}[CUDA_ERROR_LAUNCH_FAILED] in expression cuStreamSynchronize()\n", "failed"),
        (" Invalid value when checking the pattern at <0x7c1de2000000>\n", "failed"),
        ('{"nvbandwidth" : {"error" : "ASSERT in expression h_errorFlag == 0"}}\n', "failed"),
        ('{"nvbandwidth" : {"testcases" : [{"status" : "Passed", "sum" : 110.5}]}}\n', "passed"),
    ],
)
def test_nvbandwidth(text, verdict):
    assert s.inspect(text).verdict == verdict
