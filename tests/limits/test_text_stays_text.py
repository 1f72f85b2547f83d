"""A manifest's values are never shell syntax, and a host's words never steer a terminal."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ODD = "-a b 'c' \"d\" $(touch ran) `touch ran`; touch ran & $HOME \\ {e,f} #g"


@pytest.fixture
def check(tmp_path):
    def check(manifest, *options, **environment):
        (tmp_path / "m.json").write_text(json.dumps({"format": 1, "application": {"name": "sample"}, **manifest}))
        program = "import sys; from portal.cli import main; sys.exit(main())"
        ours = {"PYTHONPATH": str(ROOT), "HOME": str(tmp_path), "RACKPROOF_HOME": str(tmp_path / f"home {ODD}")}
        done = subprocess.run(
            [sys.executable, "-c", program, "check", "m.json", *options],
            cwd=tmp_path,
            env={"PATH": os.environ["PATH"], "PYTHONIOENCODING": "utf-8", **ours, **environment},
            capture_output=True,
        )
        assert b"Traceback" not in done.stderr, done.stderr.decode()
        return done

    return check


@pytest.mark.slow
def test_values_that_are_not_commands_are_never_run(check, tmp_path):
    work = tmp_path / ODD
    (work / "in").mkdir(parents=True)
    (work / "in" / ODD).write_text(json.dumps({ODD: 1}))
    (work / f"{ODD}.env").write_text("TOKEN='$(touch ran) and more'\n")
    manifest = {
        "application": {"name": ODD, "version": ODD, "version_command": 'printf %s "$ODD"', "files": f"in/{ODD}"},
        "workdir": ODD,
        "activate": "true",
        "env": {"ODD": ODD, "LINES_OF_TEXT": "one\n$(touch ran)\n"},
        "secrets": ["TOKEN"],
        "secrets_file": f"{ODD}.env",
        "launch": ODD,
        "access": {"paths": {f"in/{ODD}": "write"}},
        "loading": {"inputs": f"in/{ODD}", "exclude": f"{ODD}.tmp"},
        "execution": {"run": 'cp "in/$ODD" "$RACKPROOF_OUTPUT"', "gpus": 0},
        "result": [
            {"name": ODD, "number": {"file": ODD, "field": ODD, "equals": 1}},
            {"name": "Each", "identifiers": {"files": ODD, "expect": "inputs"}},
        ],
        "export": {"to": f"share/{ODD}", "verify": 'test -s "$RACKPROOF_RETRIEVE/$ODD"'},
        "rollback": {"resume": 'test -s "$RACKPROOF_REFERENCE_OUTPUT/$ODD"', "state": f"in/{ODD}"},
    }
    first = json.loads(check(manifest, "--json").stdout)
    assert first["verdict"] == "passed", first["steps"]
    assert (work / "share" / ODD / first["id"] / ODD).is_file()
    second = json.loads(check(manifest, "--json", "--reference", Path(first["folder"], "run.json")).stdout)
    assert (second["verdict"], second["rollback_check"]["verdict"]) == ("passed", "passed")
    assert not list(tmp_path.rglob("ran"))

    check({**manifest, "execution": {"run": f"echo {ODD}", "gpus": 0}})  # the same text does run where it is a command
    assert list(tmp_path.rglob("ran")) == [work / "ran"]


@pytest.mark.parametrize(
    "environment",
    [{}, {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "200"}, {"PYTHONIOENCODING": "ascii"}],
    ids=["file", "terminal", "ascii"],
)
@pytest.mark.slow
def test_what_a_host_sends_cannot_steer_a_terminal(check, tmp_path, environment):
    hostile = "[link=x]é[bold]\x1b]0;title\x07\x1b[2J\x9b2J\u202e\x08\rPassed: 9 of 9\nPassed: 9 of 9"
    (tmp_path / "said").write_text(hostile)
    (tmp_path / "site/odd-1.dist-info").mkdir(parents=True)
    (tmp_path / "site/odd-1.dist-info/METADATA").write_text("Name: odd\nVersion: 1\x1b[2J\x1b]0;title\x07\n")
    manifest = {
        "application": {"name": "[bold]sample[/]", "version": "7", "version_command": "cat said"},
        "dependencies": {"odd": "2"},
        "env": {"PYTHONPATH": "site"},
        "workdir": ".",
        "execution": {"run": 'cat said; cp said "$RACKPROOF_OUTPUT/$(cat said)"', "gpus": 0},
        "result": [
            {"name": "Names", "identifiers": {"files": "*", "expect": ["a"]}},
            {"name": "Fields", "number": {"file": "*", "field": "loss"}},
            {"name": "Output", "command": {"run": "cat said; false"}},
        ],
    }
    done = check(manifest, **environment)
    assert done.returncode == 1
    report = re.sub(r"\x1b\[[0-9;]*m", "", done.stdout.decode())  # less our own colours
    assert "[bold]sample[/]" in report and report.count("[link=x]") >= 3
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", report)
    assert not re.search("^Passed", report, re.MULTILINE)
    assert not re.search("\x1b]|\x1b\\[2J|[\x07\x08\x9b\u202e]", done.stderr.decode())
