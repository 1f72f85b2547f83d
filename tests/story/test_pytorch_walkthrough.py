"""docs/pytorch.md, with the real model, against a portal that runs as a process of its own."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from acceptance.manifest import load_manifest
from tests.support.portal import RACKPROOF, clean_environment, running_demo
from tests.support.programs import free_port
from tests.support.qualifying import checks_of

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "embeddings"
FOR_DOWNLOADS = re.compile(r"HF_HUB_|PIP_|SSL_CERT_|.*_CA_BUNDLE|.*_PROXY$", re.IGNORECASE)
pytestmark = pytest.mark.slow


@pytest.fixture
def portal(pytorch, tmp_path):
    """Its host has nothing of the job. It has PyTorch, as many images do, which spares a large download."""
    with running_demo(tmp_path) as demo:
        [packages] = pytorch.parents[1].glob("lib/*/site-packages")
        variables = {name: value for name, value in os.environ.items() if FOR_DOWNLOADS.match(name)}
        variables |= {"PYTHONPATH": str(packages), "OMP_NUM_THREADS": "1"}
        with (Path(demo.info["workdir"]).parent / ".profile").open("a") as profile:
            profile.writelines(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
        yield demo


def test_from_a_bare_host_to_a_reference_that_tells_a_silent_change_from_a_harmless_one(portal, tmp_path):
    folder, tokens = shutil.copytree(EXAMPLE, tmp_path / "embeddings"), portal.info["tokens"]
    shell = clean_environment(
        RACKPROOF_URL=portal.url, RACKPROOF_TOKEN=tokens["customer"], RACKPROOF_ORDER=portal.info["order"]
    )

    def call(*command, code=0):
        done = subprocess.run(command, cwd=folder, env=shell, capture_output=True, text=True)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout

    def rackproof(*arguments, code=0):
        return json.loads(call(*RACKPROOF, *arguments, "--json", code=code))

    def commit():
        call("git", "add", "--all")
        call("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message", "Change")
        return load_manifest(call(*RACKPROOF, "init", "--output", "-"))

    def run(name, draft, *options, edit=("", ""), code=0):
        text = re.sub(r"(?m)^source: .*", f"source: {draft.source.model_dump_json()}", (EXAMPLE / name).read_text())
        (tmp_path / name).write_text(text.replace(*edit))
        return rackproof("run", tmp_path / name, *options, code=code)

    def not_passed(run):
        checks = checks_of(run).values()
        return {one["name"]: one["verdict"] for one in checks if one["required"] and one["verdict"] != "passed"}

    call("git", "init")
    draft, example = commit(), load_manifest((EXAMPLE / "embed.yaml").read_bytes())
    assert (draft.execution.run.replace("python3", "python"), draft.lock) == (example.execution.run, example.lock)

    first = run("embed.yaml", draft, code=1)
    assert not_passed(first) == {"Same neighbours": "needs_review", "Same embeddings": "needs_review"}
    [nearest] = Path(portal.info["workdir"]).parent.glob(f"exports/*{first['id']}*/nearest.jsonl")
    rows = [json.loads(row) for row in nearest.read_text().splitlines()]
    assert sum((row["line"] + 1) // 2 == (row["nearest"] + 1) // 2 for row in rows) >= 24  # the texts come in pairs
    rackproof("accept", first["id"], "--baseline", "--reason", "The neighbours make sense.")
    rackproof("adopt", first["id"], "--task", "search", "--reason", "The first.", "--token", tokens["approver"])

    script = folder / "embed.py"
    script.write_text(script.read_text().replace("torch.float32", "torch.bfloat16"))
    silent = run("embed.yaml", commit(), code=1)
    assert not_passed(silent)["Same embeddings"] == "failed"
    assert (checks_of(silent)["execution-finished"]["verdict"], silent["rollback_check"]["verdict"]) == ("passed",) * 2

    harmless = run("embed.yaml", draft, "--require-rollback-check", edit=("embed.py --", "embed.py --batch 5 --"))
    assert checks_of(harmless)["setup-built"]["observed"].startswith("Reused")
    assert (harmless["reference_run"], harmless["qualified"]) == (first["id"], True)

    served = run(
        "serve.yaml", draft, "--environment", "served", "--create-environment", edit=("8421", str(free_port()))
    )
    assert "median of 3 repeats" in checks_of(served)["result-tail-latency"]["observed"]
