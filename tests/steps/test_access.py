"""The `access` step."""

import json
import os
import pwd

import pytest

from acceptance.steps import saved_runs


def test_user_paths_and_secrets(bench):
    bench.write("secrets.env", "TOKEN=very-secret-value\nEMPTY=\n")
    user = pwd.getpwuid(os.geteuid()).pw_name
    paths = {"inputs": "write", "inputs/001/data": "read", "Inputs": "read", "/proc": "write"}
    run = bench.run(
        "access", access={"user": user, "paths": paths}, secrets=["TOKEN", "EMPTY"], secrets_file="secrets.env"
    )
    assert run.ended("access-user", "passed", user)
    assert run.ended("Path inputs", "passed")
    assert run.ended("Path inputs/001/data", "passed")
    assert run.ended("Path Inputs", "failed", "no such file")
    assert run.ended("Path /proc", "failed", "/proc cannot be written")
    assert run.ended("Secret TOKEN", "passed")
    assert run.ended("Secret EMPTY", "failed", "EMPTY is unset or empty")
    assert sorted(os.listdir(bench.workdir / "inputs")) == ["001", "002", "003"]
    assert "very-secret-value" not in json.dumps(saved_runs.as_json(run))
    assert bench.run("access", access={"user": "render"}).ended("access-user", "failed", f"as {user}, not render")


@pytest.mark.parametrize(
    "fault", [{"workdir": "/no/such/folder"}, {"activate": "false"}, {"secrets_file": "absent.env"}]
)
def test_a_shell_that_cannot_be_set_up_fails_access(bench, fault):
    assert bench.run("access", **fault).ended("access-workdir", "failed", next(iter(fault)))
