"""The client and the documented CI script, against a portal that runs as a process of its own."""

import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from junitparser import JUnitXml

from tests.support.installation import EXAMPLE
from tests.support.portal import RACKPROOF, clean_environment, running_demo
from tests.support.programs import free_port, need, wait_for
from tests.support.qualifying import ALL_THREE, LOOKS_RIGHT, WORKLOAD

pytestmark = pytest.mark.slow

SCRIPT = EXAMPLE.parent / "ci" / "qualify.sh"
NUMBERS = itertools.count(1)


@pytest.fixture(scope="module")
def portal(tmp_path_factory, system_programs):
    """Not the session's demo, since a test here kills it."""
    with running_demo(tmp_path_factory.mktemp("demo"), free_port()) as demo:
        yield demo


@pytest.fixture
def team(portal, rackproof, monkeypatch, tmp_path):
    """A customer's shell, set up for an environment of its own."""
    name, info = f"case-{next(NUMBERS)}", portal.info
    with portal.api("customer") as customer:
        customer.write(f"orders/{info['order']}/environments/", name=name)
    values = {"URL": portal.url, "TOKEN": info["tokens"]["customer"], "ORDER": info["order"], "ENVIRONMENT": name}
    settings = {f"RACKPROOF_{key}": value for key, value in values.items()}
    for key, value in settings.items():
        monkeypatch.setenv(key, value)
    monkeypatch.chdir(tmp_path)
    workdir = Path(info["workdir"]) / name
    workdir.mkdir()

    def manifest(run=WORKLOAD, result=(ALL_THREE,), encoding="utf-8"):
        sections = {"format": 1, "application": {"name": f"Zählen {name}"}, "workdir": str(workdir), "result": result}
        sections |= {"execution": {"run": run, "gpus": 0}, "export": {"to": "out"}, "rollback": {"resume": "true"}}
        Path("m.json").write_text(json.dumps(sections, indent=1, ensure_ascii=False), encoding, newline="\r\n")
        return "m.json"

    def answer(*arguments, code=0):
        done = rackproof(*arguments, "--json")
        assert done.code == code, done.err
        return json.loads(done.out)

    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return SimpleNamespace(
        workdir=workdir,
        task=f"{name} by night/α",
        manifest=manifest,
        answer=answer,
        approver=("--token", info["tokens"]["approver"]),
        environment=clean_environment(PATH=path, **settings),
    )


def test_the_ci_script_qualifies_a_sound_change_and_stops_the_one_that_drops_057(team, rackproof):
    shutil.copytree(EXAMPLE, team.workdir, dirs_exist_ok=True, ignore=shutil.ignore_patterns("inputs", "exports"))
    results = Path("qualification")

    def qualify(name):
        Path(name).write_text((EXAMPLE / name).read_text().replace("workdir: .", f"workdir: {team.workdir}"))
        done = subprocess.run([SCRIPT, name], env=team.environment, capture_output=True, text=True)
        assert team.environment["RACKPROOF_TOKEN"] not in done.stdout + done.stderr
        assert (results / "run.json").exists(), done.stderr
        return done, json.loads((results / "run.json").read_text()), JUnitXml.fromfile(str(results / "junit.xml"))

    done, first, _ = qualify("a.yaml")
    assert done.returncode == 0, done.stdout + done.stderr
    team.answer("adopt", first["id"], "--task", team.task, "--reason", "In use.", *team.approver)

    done, dropped, report = qualify("b.yaml")
    assert (done.returncode, report.failures) == (1, 2)
    assert "99 of 100 results; 057 is missing" in done.stdout
    assert "99 of 100 results; 057 is missing" in (results / "junit.xml").read_text()
    assert not (results / "record.json").exists()
    assert team.answer("accept", dropped["id"], "--reason", "Exit 0.", code=3)["error"]["code"] == "checks_open"

    done, sound, report = qualify("c.yaml")
    assert (done.returncode, report.failures, sound["rollback_check"]["verdict"]) == (0, 0, "passed")
    assert "Genuine." in done.stdout
    assert "SIMULATED" in done.stdout
    assert (results / "record.pdf").read_bytes().startswith(b"%PDF")
    assert rackproof("reference", team.task).out == "1\n"

    assert team.answer("adopt", sound["id"], "--task", team.task, "--reason", "Mine.", code=3)["error"]["status"] == 403
    switch = team.answer("adopt", sound["id"], "--task", team.task, "--reason", "Faster.", *team.approver)
    assert rackproof("reference", team.task, "--manifest").out == Path("c.yaml").read_text()
    assert rackproof("rollback", "--from-version", 2, "--reason", "Back.", *team.approver).code == 3
    assert "Version 1 is now" in rackproof("rollback", "--from-version", 3, "--reason", "Back.", *team.approver).out
    assert rackproof("reference", team.task).out == "1\n"
    assert rackproof("reference", team.task, "--at", switch["decided_at"]).out == "3\n"
    assert rackproof("reference", team.task, "--at", "2001-01-01").code == 1
    assert rackproof("reference", team.task, "--at", "soon").code == 2


@pytest.mark.parametrize(("ending", "code"), [("aborted", 130), ("out of time", 5)])
def test_the_ci_script_frees_the_host_when_it_ends_early(team, ending, code):
    command = [SCRIPT, team.manifest("echo began; sleep 300")]
    environment = team.environment | ({"QUALIFY_TIMEOUT": "0"} if ending == "out of time" else {})
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as script:
        if ending == "aborted":
            assert any("| began" in line for line in script.stderr)
            script.terminate()
        script.communicate()
    assert script.returncode == code
    assert team.answer("watch", team.answer("runs")[0]["id"], code=1)["state"] == "cancelled"


def test_pushing(team, rackproof):
    first = team.answer("push", team.manifest(encoding="utf-16"))
    assert (first["version"], first["application"].split()[0], first["created"]) == (1, "Zählen", True)
    for encoding in ("utf-8-sig", "cp1252"):
        assert team.answer("push", team.manifest(encoding=encoding)) == first | {"created": False}

    Path("bad.yaml").write_text("format: 1\napplication: {name: x}\nworkdir: /x\nexecution: {run: x}\nreslut: []\n")
    done = rackproof("push", "bad.yaml")
    assert (done.code, "bad.yaml:5: " in done.err, "result" in done.err) == (2, True, True)
    assert rackproof("start", "--manifest-version", 2).code == 3


def test_reviews_gaps_and_loosened_criteria(team, rackproof):
    four = ALL_THREE | {"identifiers": {"files": "*.txt", "expect": ["1", "2", "3", "4"]}}
    run = team.answer("run", team.manifest(result=[four, LOOKS_RIGHT]), code=1)["id"]
    assert "Key: result-looks-right" in rackproof("watch", run).out
    team.answer("review", run, "result-looks-right", "--verdict", "passed", "--reason", "Seen.")
    team.answer("accept-gap", run, "result-all-three", "--reason", "The fourth comes later.")
    team.answer("accept", run, "--reason", "With one gap.")
    assert team.answer("watch", run, code=1)["acceptance"] == "accepted"  # a gap never makes a pass
    team.answer("adopt", run, "--task", team.task, "--reason", "To begin with.", *team.approver)

    looser = team.answer("run", team.manifest(), code=1)
    assert (looser["verdict"], "loosened" in looser["objections"][0]) == ("passed", True)
    for check in looser["loosened"]:
        team.answer("review", looser["id"], check["key"], "--verdict", "passed", "--reason", "Agreed.")
    assert team.answer("watch", looser["id"])["qualified"]
    team.answer("accept", looser["id"], "--reason", "Sound.")
    assert team.answer("decline", looser["id"], "--reason", "Not now.", *team.approver)["kind"] == "decline"

    assert team.answer("run", "--manifest-version", 2, "--step", "access", code=1)["diagnostic"]


def test_a_trial_exits_by_its_verdict_and_a_later_failure_fails_a_watch(team, rackproof):
    four = {"name": "All four", "files": {"files": "*.txt", "count": 4}}
    assert team.answer("run", team.manifest(result=[four]), "--trial", code=1)["trial"]
    flaky = team.manifest(f"test ! -e broken && {WORKLOAD}")
    first = team.answer("run", flaky)["id"]
    trial = rackproof("run", flaky, "--trial")
    assert (trial.code, "This was a trial" in trial.out) == (0, True)

    (team.workdir / "broken").touch()
    team.answer("run", flaky, code=1)
    watched = rackproof("watch", first)
    assert (watched.code, "A later run of the same work" in watched.out) == (1, True)


def test_a_watch_outlasts_the_portal_and_a_repeated_command_starts_nothing(portal, team, rackproof):
    workload = f"echo start >> starts; echo before; until test -e go; do sleep 0.2; done; echo after; {WORKLOAD}"
    command, log = ["run", team.manifest(workload), "--idempotency-key", "job 7"], Path("watch.log")
    with log.open("w") as output:
        watcher = subprocess.Popen([*RACKPROOF, *command], env=team.environment, stdout=output, stderr=output)
    try:
        wait_for(lambda: "| before" in log.read_text(), "the workload", 180)
        portal.kill()
        wait_for(lambda: "Trying again" in log.read_text(), "the client to notice", 180)
        (team.workdir / "go").touch()
        (portal.folder / "demo.json").unlink()
        portal.start()
        portal.ready()
        assert watcher.wait(300) == 0, log.read_text()
    finally:
        watcher.kill()
    assert [log.read_text().count(f"| {word}") for word in ("before", "after")] == [1, 1]

    run = team.answer(*command)["id"]
    assert [each["id"] for each in team.answer("runs")] == [run]
    assert (team.workdir / "starts").read_text() == "start\n"
    assert rackproof("reject", run, "--reason", "Not needed.").code == 0
    assert "rejected" in rackproof("runs").out
    assert [rackproof(name, run).code for name in ("watch", "cancel", "record")] == [1, 3, 3]


def test_what_each_caller_may_ask(portal, team, rackproof, monkeypatch):
    monkeypatch.setattr("portal.commands.asking._PAGE", 1)
    listing = rackproof("orders").out
    assert portal.info["order"] in listing
    assert portal.info["story_order"] in listing
    assert team.answer("runs", "--token", portal.info["tokens"]["outsider"], code=3)["error"]["status"] == 404
    assert team.answer("orders", "--token", "unknown", code=3)["error"]["status"] == 401

    monkeypatch.delenv("RACKPROOF_TOKEN")
    assert rackproof("orders").code == 2
    assert rackproof("signing-key").out.startswith("-----BEGIN PUBLIC KEY-----")
    assert rackproof("signing-key", "--key-id", "unknown").code == 3
    with portal.api("customer") as customer:
        assert team.answer("manifest-schema") == customer.read("manifest-schema/")


def test_the_curl_commands_of_the_api_page(portal, team, system_programs):
    need("curl")
    need("jq")
    [commands] = re.findall(r"(?s)```sh\n(.*?)```", (EXAMPLE.parents[1] / "api.md").read_text())
    Path("rackproof-demo").symlink_to(portal.folder)
    environment = team.environment | {"no_proxy": "*"}
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", commands], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert 'export: passed\n"accept"\n"adoption"\n1\nGenuine.' in done.stdout


def test_a_folder_is_retrieved_through_the_portal(team, portal, rackproof, tmp_path):
    folder = Path(portal.info["workdir"]) / "campaign"
    files = {"model.bin": os.urandom(5 * 2**20 + 1), "a b/é\\x41\n.txt": b"odd", "caf\udce9": b"bytes", "empty": b""}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    assert rackproof("retrieve", "copy").code == 2
    assert "cannot be read" in rackproof("retrieve", "copy", "--folder", folder / "absent").err
    assert team.answer("retrieve", "copy", "--folder", folder)["receipt"]["destination"].endswith(f"{tmp_path}/copy")
    files["later"] = b"more"
    (folder / "later").write_bytes(b"more")
    assert rackproof("retrieve", "copy").code == 0
    copied = {str(path.relative_to("copy")): path.read_bytes() for path in Path("copy").rglob("*") if path.is_file()}
    assert copied == files


def test_a_reference_is_found_rebuilt_and_exported_by_command(team, rackproof, repository):
    assert rackproof("rebuild").code == 3
    built = {"source": repository.commit({"note": "first"}), "workdir": None}
    Path("m.json").write_text(json.dumps(json.loads(Path(team.manifest()).read_text()) | built))
    first = team.answer("run", "m.json")
    team.answer("accept", first["id"], "--reason", "Sound.")
    team.answer("adopt", first["id"], "--reason", "Next.", "--task", team.task, *team.approver)
    folder = rackproof("reference", team.task, "--path")
    assert folder.code == 0 and Path(folder.out.strip(), "note").read_text() == "first"
    again = team.answer("rebuild")
    assert (again["verdict"], again["reference_run"]) == ("passed", first["id"])
    assert rackproof("requirements", first["id"]).out.startswith("# As installed for Python 3")
    assert "Removing 0 old builds" in rackproof("remove-builds").out


def test_a_wrong_name_leads_to_the_fix_and_one_command_accepts_a_first_run(team, rackproof, monkeypatch):
    manifest = team.manifest(result=[{"name": "Same files", "identical": {"files": "*.txt"}}])
    monkeypatch.setenv("RACKPROOF_ENVIRONMENT", "defaults")
    refused = rackproof("push", manifest)
    assert refused.code == 3
    assert "Did you mean `default`? To start a new one, add --create-environment." in refused.err
    assert "You have no order NONE." in rackproof("push", manifest, "--order", "NONE").err

    first = rackproof("run", manifest, "--create-environment")
    run = re.search(r"rackproof accept (\S+) --baseline", first.out)[1]
    for typed in ("result-same-file", "Same files"):
        refused = rackproof("review", run, typed, "--verdict", "passed", "--reason", "Seen.")
        assert (refused.code, "Did you mean `result-same-files`?" in refused.err) == (3, True)
    assert team.answer("accept", run, "--baseline", "--reason", "As on the old host.")["kind"] == "accept"
