"""Root may read anything, so under root the probe runs as `nobody`."""

import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import pytest

from acceptance.steps import local_run
from remote.agent import Agent
from remote.local import LocalProbe
from tests.support.programs import need


@pytest.fixture
def tmp_path():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        yield Path(folder)


@pytest.fixture
def bench(bench, monkeypatch, system_programs):
    if os.geteuid() == 0:
        shutil.rmtree(os.environ["RACKPROOF_HOME"])  # it is made ready as root; `nobody` needs its own
        # The interpreter that runs the tests may lie in root's home.
        system_python = shutil.which("python3", path="/usr/bin:/usr/local/bin") or sys.executable
        as_nobody = f"{need('setpriv')} --reuid=65534 --regid=65534 --clear-groups"
        python = bench.write("../as-nobody", f'#!/bin/sh\nexec {as_nobody} {system_python} "$@"\n')
        python.chmod(0o755)
        monkeypatch.setattr(local_run, "LocalProbe", partial(LocalProbe, python=str(python)))
        # `nobody` may not signal root, and would take its caller for gone.
        start = Agent.start
        monkeypatch.setattr(Agent, "start", lambda agent, spec, caller, **rest: start(agent, spec, **rest))
        for path in [bench.workdir, *bench.workdir.rglob("*")]:
            os.chown(path, 65534, 65534)
    return bench


def test_a_user_with_the_rights_passes(bench):
    run = bench.run("result", "export", access={"paths": {"inputs": "write", "inputs/001/data": "read"}})
    assert {run.done[name].verdict for name in ("access", "loading", "execution", "result", "export")} == {"passed"}
    assert run.done["access"].facts["user"] != "root"


@pytest.mark.parametrize(
    "path, mode, wanted",
    [
        ("inputs/001/data", 0o200, "read"),
        ("inputs/001/data", 0o444, "write"),
        ("inputs", 0o311, "read"),
        ("inputs", 0o644, "read"),
        ("inputs", 0o555, "write"),
    ],
)
def test_a_denied_path_fails_access(bench, path, mode, wanted):
    (bench.workdir / path).chmod(mode)
    assert bench.run("access", access={"paths": {path: wanted}}).ended(f"Path {path}", "failed", "permission denied")


def test_a_workdir_that_cannot_be_entered(bench):
    bench.workdir.chmod(0o600)
    assert bench.run("access").ended("access-workdir", "failed", "Permission denied")


def test_a_secrets_file_that_cannot_be_read(bench):
    bench.write("secrets.env", "TOKEN=some-long-value\n").chmod(0)
    assert bench.run("access", secrets_file="secrets.env").ended("access-workdir", "failed", "ermission denied")


@pytest.mark.parametrize(
    "path, inputs, saying",
    [
        ("inputs/002/data", "inputs/*", "inputs/002/data cannot be read: permission denied"),
        ("inputs/002", "inputs/*", "inputs/002 cannot be read: permission denied"),
        ("inputs/002", "inputs/*/data", "inputs/002 cannot be listed: permission denied"),
        ("inputs/002", "inputs/**", "inputs/002 cannot be listed: permission denied"),
        ("inputs", "inputs/*", "inputs cannot be listed: permission denied"),
    ],
)
def test_a_denied_input_fails_loading_and_the_workload_never_starts(bench, path, inputs, saying):
    (bench.workdir / path).chmod(0)
    run = bench.run("execution", loading={"inputs": inputs})
    assert run.ended("loading-readable", "failed", saying)
    assert run.ended("execution-finished", "not_checked", "because loading failed")


def test_a_result_that_cannot_be_read_is_no_result(bench):
    run = bench.run("result", "export", run=f'{bench.workload}; chmod 0 "$RACKPROOF_OUTPUT/002.txt"')
    assert run.ended("All there", "failed", "002.txt cannot be read: permission denied")
    assert run.ended("export-read-back", "failed", "002.txt cannot be read: permission denied")


def test_a_destination_that_denies_writing(bench):
    (bench.folder / "share").mkdir(0o555)
    assert bench.run("export").ended("export-read-back", "failed", "could not be written: permission denied")
