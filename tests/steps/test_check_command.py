import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from portal.cli import main
from tests.support.programs import wait_for
from tests.support.steps import STEPS

ROOT = Path(__file__).parents[2]


@pytest.fixture
def check(bench, capsys):
    def check(*arguments, **sections):
        if not arguments or str(arguments[0]).startswith("--"):
            arguments = (bench.write("../manifest.json", bench.source(**sections)), *arguments)
        code = main(["check", *map(str, arguments)])
        return code, *capsys.readouterr()

    return check


def test_the_example_tells_its_story(bench, check):
    example = shutil.copytree(
        ROOT / "docs/examples/preprocess",
        bench.folder / "example",
        ignore=shutil.ignore_patterns("inputs", "checkpoints", "exports"),
    )
    code, out, _ = check(example / "a.yaml", "--json")
    run = json.loads(out)
    assert (code, run["state"], run["verdict"], run["rollback_check"]) == (0, "finished", "passed", None)
    assert tuple(step["name"] for step in run["steps"]) == STEPS
    assert not any(found["required"] for found in run["steps"][0]["checks"])
    assert set(run["steps"][3]["checks"][0]) == {"key", "name", "required", "verdict", "expected", "observed", "reason"}
    assert len(os.listdir(example / "exports" / run["id"] / "results")) == 100
    reference = example / "a.json"
    reference.write_bytes(out.replace("\n", "\r\n").encode("utf-16"))  # as PowerShell's > saves it

    code, out, _ = check(example / "b.yaml", "--reference", reference)
    assert code == 1
    assert "99 of 100 results; 057 is missing" in out
    assert "Do not scale up." in out

    code, out, _ = check(example / "c.yaml", "--json", "--reference", Path(run["folder"], "run.json"))
    assert (code, json.loads(out)["rollback_check"]["verdict"]) == (0, "passed")


@pytest.mark.slow
def test_a_saved_run_is_a_baseline_for_arrays_and_speed_and_junit_has_the_evidence(bench, check):
    sections = {
        "execution": {"run": 'cp e.npy "$RACKPROOF_OUTPUT"', "gpus": 0, "repeat": 2},
        "result": [
            {"name": "Same", "arrays": {"files": "*.npy", "equals": "reference"}},
            {"name": "Quick", "duration": {"max": "reference", "abs_tol": "1m"}},
            {"name": "Unsure", "command": {"run": "exit 77"}},
        ],
    }
    np.save(bench.workdir / "e.npy", [1.0, 2.0])
    reference = bench.write("a.json", check("--json", **sections)[1])
    np.save(bench.workdir / "e.npy", [1.0, 2.5])
    assert check("--reference", reference, "--junit", bench.folder / "r.xml", **sections)[0] == 1
    same, quick, unsure = (case[0] for case in ElementTree.parse(bench.folder / "r.xml").find("*[@name='result']"))
    assert (same.get("type"), quick.tag, unsure.get("type")) == ("failed", "system-out", "not_checked")
    assert "The worst is at [1], 2.5 against 2.0" in same.get("message")
    assert "the median of 2 repeats, from" in quick.text


@pytest.mark.slow
def test_a_review_is_no_pass_but_its_run_is_a_baseline_with_its_images(bench, check):
    Image.linear_gradient("L").save(bench.workdir / "frame.png")
    sections = {
        "run": 'cp frame.png "$RACKPROOF_OUTPUT"',
        "result": [{"name": "Frames", "images": {"files": "*.png", "equals": "reference"}}],
    }
    code, out, _ = check("--json", **sections)
    assert (code, json.loads(out)["verdict"]) == (1, "needs_review")
    reference = bench.write("run.json", out)
    assert check("--reference", reference, **sections)[0] == 0
    Image.radial_gradient("L").save(bench.workdir / "frame.png")
    code, out, _ = check("--json", "--reference", reference, **sections)
    assert (code, json.loads(out)["verdict"]) == (1, "failed")


@pytest.mark.slow
def test_changes_and_loosened_criteria_are_shown(bench, check):
    def rule(least):
        return [{"name": "Big enough", "files": {"files": "*.txt", "min_bytes": least}}]

    bench.install("torch", "2.5.0")
    first = json.loads(check("--json", result=rule(10), data_format="v1")[1])
    assert (first["change_record"], first["loosened"], first["diagnostic"]) == (None, [], False)
    reference = ("--reference", Path(first["folder"], "run.json"))
    code, out, _ = check(*reference, "--strict", result=rule(11), data_format="v1")
    assert code == 0 and "loosened criteria" not in out and "broad change" not in out

    bench.install("torch", "2.6.0", "own")
    candidate = {"result": rule(1), "data_format": "v2", "env": {"PYTHONPATH": "own"}}
    code, out, _ = check(*reference, "--strict", **candidate)
    assert (code, "Not qualified: " in out, "\nPassed: " in out) == (1, True, False)
    code, out, _ = check(*reference, **candidate)
    assert (code, "Not qualified" in out, "\nPassed: " in out, "--strict" in out) == (0, False, True, True)
    assert "loosened criteria" in out and "Big enough: `min_bytes` changed from 10 to 1." in out
    assert "2.5.0 -> 2.6.0" in out and "the framework and data format move together" in out
    _, out, said = check("--json", *reference, **candidate)
    run = json.loads(out)
    assert [each["key"] for each in run["loosened"]] == ["loosened-result-big-enough"] and "Loosened" in said
    assert {"item": "Data format", "before": "v1", "after": "v2"} in run["change_record"]["changed"]


def test_a_diagnostic_run_never_exits_0_or_reports_green(bench, check):
    report = bench.folder / "report.xml"
    assert check("--json", "--junit", report)[0] == 0
    assert "<failure" not in report.read_text() and "All there" in report.read_text()
    code, out, _ = check("--json", "--junit", report, "--input", "002")
    assert (code, json.loads(out)["verdict"]) == (1, "passed")
    assert "<failure" in report.read_text()


def test_a_reference_from_another_machine_has_no_rollback_check(bench, check):
    reference = bench.write("run.json", check("--json")[1])
    shutil.rmtree(bench.folder / "home")
    code, out, err = check("--json", "--reference", reference)
    assert (code, json.loads(out)["rollback_check"]) == (0, None)
    assert "is not here" in err


def test_a_wrong_reference_exits_2_with_the_cause(bench, check):
    sound = check("--json")[1]
    run = json.loads(sound)
    causes = {
        "": "it is empty",
        sound[:500]: "it is not JSON",
        "[" * 100_000: "nested too deeply",
        "[]": "it has no `baseline`",
        json.dumps({**run, "baseline": {**run["baseline"], "facts": {"loading": {"inputs": 1}}}}): "was changed",
        json.dumps({**run, "id": "../other"}): "id: ",
        json.dumps({**run, "state": "cancelled"}): "cancelled, not finished",
        json.dumps({**run, "steps": []}): "the steps that its run had",
        check("--json", run="false")[1]: "its workload did not finish",
        check("--json", "--step", "access")[1]: "diagnostic",
    }
    for text, cause in causes.items():
        code, out, err = check("--reference", bench.write("run.json", text))
        assert (code, out) == (2, "")
        assert cause in err


def test_other_bad_input_exits_2_with_the_cause(bench, check, monkeypatch):
    def refusal(*arguments, **sections):
        code, out, err = check(*arguments, **sections)
        assert (code, out) == (2, "")
        return err

    assert "No such file" in refusal(bench.folder / "absent.yaml")
    assert "Is a directory" in refusal(bench.folder)
    assert "256 KiB" in refusal(bench.write("large.yaml", "#" * 300_000))
    assert "Line 2" in refusal(bench.write("misspelt.yaml", "format: 1\nworkdri: .\n"))
    assert "loading.inputs" in refusal("--input", "001", loading=None, result=None)
    monkeypatch.setenv("RACKPROOF_HOME", str(bench.workdir / "inputs/001/data"))
    assert "RACKPROOF_HOME" in refusal()


def test_what_a_workload_prints_stays_text(check):
    code, out, _ = check(run=r"printf '[/bold] \033]0;title\007\033[2Jplain\n'; exit 1")
    assert code == 1
    assert "[/bold] plain" in out
    assert "\x1b" not in out


@pytest.mark.slow
def test_ctrl_c_ends_the_workload_and_django_is_never_loaded(bench):
    manifest = bench.write("../manifest.json", bench.source(run="echo $$ > pid.new; mv pid.new pid; sleep 200"))
    script = (
        "import signal, sys; from portal.cli import main; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "code = main(); sys.exit(99 if 'django' in sys.modules else code)"
    )
    command = [sys.executable, "-c", script, "check", manifest, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) as process:
        wait_for((bench.workdir / "pid").exists, "the workload")
        process.send_signal(signal.SIGINT)
        run = json.loads(process.communicate()[0])
    assert (process.returncode, run["state"], run["verdict"]) == (130, "cancelled", "not_checked")
    assert not Path("/proc", (bench.workdir / "pid").read_text().strip()).exists()
