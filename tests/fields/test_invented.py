"""Kinds of input that people have reported in public, each with the answers that count as right.

The inputs under `invented/` are invented: only the tools' fixed wording is real. The answers are model-labelled, and
not confirmed on hardware. One of a case's `right` answers must hold in full, and null also stands for absent. A
`-sound` case is a twin: a healthy input that must still pass, or a real fault that must still fail.
"""

import json
import runpy
import shutil
from pathlib import Path

import pytest

from inspections.readers import read
from inspections.verdicts import Evidence, assess
from orders.terms import Terms
from portal.cli import main

CASES = sorted(path.parent for path in Path(__file__).with_name("invented").glob("*/case.json"))


def assessed(case, rackproof):
    evidence = [Evidence(name=name, readings=read(Path(name).read_bytes())) for name in case["evidence"]]
    result = assess(Terms(**case["terms"]), evidence)
    stated = "limit_about" in case and any(case["limit_about"] in str(limit).lower() for limit in result.limits)
    return result.as_json() | {"limit_stated": stated}


def printed(case, rackproof):
    status, output = rackproof("read", case["file"])
    return json.loads(output or "{}") | {"exit": status}


def checked(case, rackproof):
    if "make" in case:
        runpy.run_path(case["make"])
    options = []
    if "reference" in case:
        Path("reference.json").write_text(rackproof("check", case["reference"])[1])
        options = ["--reference", "reference.json"]
    run = json.loads(rackproof("check", case["manifest"], *options)[1])
    return {step["name"]: step["verdict"] for step in run["steps"]}


def at(value, path):
    for key in path.split("."):
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        value = value.get(key) if isinstance(value, dict) else None
    return value


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
@pytest.mark.slow
def test_a_case_gets_a_right_answer(folder, tmp_path, monkeypatch, capsys, probe_home):
    def rackproof(*arguments):
        return main([*arguments, "--json"]), capsys.readouterr().out

    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "case"))
    monkeypatch.setenv("RACKPROOF_HOME", str(probe_home))
    case = json.loads(Path("case.json").read_text())
    result = {"assess": assessed, "read": printed, "check": checked}[case["run"]](case, rackproof)
    got = {path: at(result, path) for answer in case["right"] for path in answer}
    right = any(all(got[path] in allowed for path, allowed in answer.items()) for answer in case["right"])
    assert right, f"{case['why']} Got {got}."
