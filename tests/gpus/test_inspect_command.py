"""`rackproof inspect`, on simulated machines."""

import io
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from pypdf import PdfReader

from inspections import readers
from portal import cli
from remote.simulated.gpus import amd, faulty, geforce, install, sound
from tests.support.programs import wait_for


def inspect(environment, *arguments):
    command = [sys.executable, "-m", "portal", "inspect", "--seconds", "1", *map(str, arguments)]
    done = subprocess.run(command, env={**os.environ, **environment}, capture_output=True, text=True)
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, json.loads(done.stdout) if "--json" in arguments else done.stdout


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    code, result = inspect(install(folder, sound("unit", 2)), "--json")
    (folder / "saved.json").write_text(json.dumps(result, indent=2))
    return code, result, folder / "saved.json"


@pytest.fixture
def judge(capsys, tmp_path):
    def run(content, *arguments):
        (tmp_path / "file").write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        code = cli.main(["inspect", "--json", "--from", str(tmp_path / "file"), *arguments])
        printed = capsys.readouterr()
        return code, json.loads(printed.out) if printed.out else printed.err

    return run


def test_a_sound_machine_passes_and_is_labelled_as_simulated(saved):
    code, result, _ = saved
    assert (code, result["verdict"], result["simulated"], result["terms"]["gpu_model"]) == (
        0,
        "passed",
        True,
        "H100 SXM",
    )
    assert [one["key"] for one in result["measurements"]] == ["all_reduce_gbs"]
    for index, gpu in enumerate(result["gpus"]):
        assert (gpu["index"], gpu["verdict"], gpu["burn"]["name"]) == (index, "passed", "gpu-burn")
        assert {"matmul_tflops", "memory_gbs", "host_to_device_gbs"} <= {one["key"] for one in gpu["measurements"]}


@pytest.mark.parametrize("machine", [amd("unit", 2), geforce("unit", 1)], ids=["amd", "geforce"])
@pytest.mark.slow
def test_gpus_that_gpu_burn_or_ecc_cannot_prove_pass_on_the_built_in_tests(simulated_gpus, machine):
    code, result = inspect(simulated_gpus(machine), "--json")
    gpu = result["gpus"][0]
    assert (code, result["simulated"], gpu["burn"]["name"]) == (0, True, "Built-in burn")
    assert gpu["ecc"]["required"] is (machine.vendor == "amd")


@pytest.mark.slow
@pytest.mark.parametrize(
    "machine, verdict",
    [
        (geforce("unit", 1).with_gpu(0, memory_errors=3), "failed"),
        (replace(geforce("unit", 1), without=("simulated-pytorch",)), "not_checked"),
        (sound("unit", 1).with_gpu(0, ecc=False), "not_checked"),
        (sound("unit", 2).with_gpu(1, lost=True), "failed"),
        (replace(sound("unit", 1), without=("nvidia-smi", "dmesg")), "not_checked"),
    ],
    ids=["bad memory", "no memory test", "ECC switched off", "lost", "no tools"],
)
def test_what_is_not_proved_does_not_pass(simulated_gpus, machine, verdict):
    code, result = inspect(simulated_gpus(machine), "--json")
    assert (code, result["verdict"]) == (1, verdict)


@pytest.mark.slow
def test_a_faulty_machine_fails_in_the_table_and_the_pdf(simulated_gpus, tmp_path):
    code, table = inspect(simulated_gpus(faulty("unit")), "--pdf", tmp_path / "out.pdf")
    printed = " ".join(page.extract_text() for page in PdfReader(io.BytesIO((tmp_path / "out.pdf").read_bytes())).pages)
    assert code == 1
    for text in (table, " ".join(printed.split())):
        assert all(words in text for words in ("SIMULATED", "GPUs 1, 3 and 4 failed.", "16/18", "Xid 48", "Matmul"))


@pytest.mark.slow
def test_a_gpu_in_use_is_spared_and_not_failed(simulated_gpus):
    environment = simulated_gpus(sound("unit", 2))
    tenant = ["simulated-gpu-job", "cat"]
    with subprocess.Popen(tenant, stdin=subprocess.PIPE, env=os.environ | environment | {"CUDA_VISIBLE_DEVICES": "1"}):
        wait_for(lambda: list(Path(environment["ROCM_PATH"], "jobs").iterdir()), "the tenant's job")
        _, result = inspect(environment, "--json")
    assert [gpu["verdict"] for gpu in result["gpus"]] == ["passed", "not_checked"]
    assert "Another program is using GPU 1, so it was not put under load." in [
        one["reason"] for one in result["limits"]
    ]
    assert "burn.log" not in [output["name"] for output in result["evidence"]["outputs"]]


@pytest.mark.slow
def test_the_vendors_tools_run_when_present_and_count(simulated_gpus, tmp_path):
    environment = simulated_gpus(sound("unit", 2))
    tool = Path(environment["PATH"].partition(":")[0], "all_reduce_perf")
    log = "# nThread 1 nGpus 2 validation: 1\n# Out of bounds values : 3 FAILED\n# Avg bus bandwidth : 300.1"
    tool.write_text(f"#!/bin/sh\necho \"$*\" >{tmp_path}/arguments; echo '{log}'; exit 1\n")
    code, result = inspect(environment, "--json", "--depth", "standard")
    assert (code, (tmp_path / "arguments").read_text()) == (1, "-b 128M -e 2G -f 2 -c 1 -g 2\n")
    assert [check["verdict"] for check in result["checks"] if check["key"] == "nccl"] == ["failed"]
    assert "dcgmi is not installed, or lacks a library." in [limit["reason"] for limit in result["limits"]]


@pytest.mark.parametrize(
    "said",
    [
        "Error: unable to establish a connection to the specified host: localhost\n"
        "Error: Unable to connect to host engine. Host engine connection invalid/disconnected.",
        '{"DCGM Diagnostic": {"runtime_error": "Unable to complete diagnostic. Return: (-6) Not supported"}}',
    ],
    ids=["no host engine", "not supported"],
)
@pytest.mark.slow
def test_a_vendors_tool_that_cannot_work_is_a_limit_and_holds_no_pass_back(simulated_gpus, said):
    environment = simulated_gpus(sound("unit", 1))
    Path(environment["PATH"].partition(":")[0], "dcgmi").write_text(f"#!/bin/sh\necho '{said}'; exit 255\n")
    code, result = inspect(environment, "--json")
    assert (code, any("dcgm" in json.dumps(limit).lower() for limit in result["limits"])) == (0, True)


def test_its_json_is_judged_again_to_the_same_result_however_it_was_saved(saved, judge):
    _, result, path = saved
    text = path.read_text()
    copies = [text.encode(), text.replace("\n", "\r\n").encode("utf-16"), json.dumps(result, sort_keys=True).encode()]
    for copy in [*copies, f"me@box:~$ rackproof inspect --json\n{text}\nme@box:~$ \n".encode()]:
        assert judge(copy) == (0, result)
    assert {reading.format for reading in readers.read(text)} >= {"gpu-burn", "built-in-tests", "nvidia-smi-xml"}


def test_its_json_is_never_taken_on_trust(saved, judge):
    _, result, path = saved
    evidence = result["evidence"]
    unburnt = [output for output in evidence["outputs"] if not output["name"].startswith("burn")]
    assert judge(result | {"evidence": evidence | {"outputs": unburnt}})[1]["verdict"] == "not_checked"
    assert judge(result | {"evidence": evidence | {"complete": False}})[1]["verdict"] == "not_checked"
    assert judge(result, "--count", "4")[1]["verdict"] == "failed"
    assert judge(result, "--model", "H200")[1]["verdict"] == "failed"
    code, said = judge(path.read_bytes()[:-300])
    assert (code, "cut short or damaged" in said) == (2, True)


@pytest.mark.parametrize(
    "arguments, says",
    [
        (["--model", "A100"], "not exactly one known model"),
        (["--seconds", "-1"], "--seconds takes 0 to"),
        (["--count", "0"], "--count takes 1 to"),
        (["--from", "absent.txt"], "absent.txt cannot be read"),
        (["--from", __file__.replace("test_inspect_command", "conftest")], "not output that Rackproof knows"),
        (["--from", "x", "--seconds", "5"], "--from runs nothing"),
        (["--python", "a", "--install", "b"], "not both"),
        (["--install", "'torch"], "not a list of arguments"),
        (["--pdf", "/"], "cannot be written"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(capsys, arguments, says):
    try:
        code = cli.main(["inspect", *arguments])
    except SystemExit as stop:
        code = stop.code
    assert (code, says in capsys.readouterr().err) == (2, True)


def verdicts(result):
    return [gpu["verdict"] for gpu in result["gpus"]]


@pytest.mark.slow
def test_another_model_fails_only_where_one_was_named(simulated_gpus, judge):
    display = {"model": "NVIDIA L4", "memory_mib": 23034, "links": 0, "gflops": 9000}
    code, result = inspect(simulated_gpus(sound("unit", 3).with_gpu(2, **display)), "--json")
    assert (code, result["verdict"], verdicts(result)) == (1, "needs_review", ["passed", "passed", "needs_review"])
    assert verdicts(judge(result, "--model", "H100 SXM")[1]) == ["passed", "passed", "failed"]


def links_listed(model, *active):
    return "".join(
        f"GPU {at}: {model} (UUID: GPU-{at + 1:08}-aaaa-bbbb-cccc-0123456789ab)\n"
        + "".join(f"\t Link {n}: {'26.562 GB/s' if n < up else '<inactive>'}\n" for n in range(18))
        for at, up in enumerate(active)
    ).encode()


@pytest.mark.parametrize(
    "model, active, arguments, failed",
    [
        ("NVIDIA H800", (8, 8, 6), [], [2]),
        ("NVIDIA RTX A5000", (4, 4, 0), [], []),
        ("NVIDIA H100 80GB HBM3", (0, 0), ["--count", "1"], [0, 1]),
        ("NVIDIA H100 80GB HBM3", (0,), [], []),
    ],
    ids=["unknown model", "one bridge", "too low a count", "lone"],
)
def test_links_that_nobody_stated(judge, model, active, arguments, failed):
    _, result = judge(links_listed(model, *active), *arguments)
    assert [gpu["index"] for gpu in result["gpus"] if gpu["verdict"] == "failed"] == failed
    assert any("A lone H100" in one["reason"] for one in result["limits"]) is (len(active) == 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "missing, advice", [("nvidia-smi", "--device cpu tries"), ("simulated-pytorch", "--install torch builds")]
)
def test_what_is_missing_comes_with_its_cure(simulated_gpus, missing, advice):
    code, printed = inspect(simulated_gpus(replace(geforce("unit", 1), without=("gpu_burn", missing))))
    assert code == 1 and advice in printed.splitlines()[-1]
