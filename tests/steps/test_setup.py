"""`source` and `setup`, with real git."""

import shutil
from pathlib import Path

import pytest

from acceptance.steps import plan
from acceptance.steps.kinds.setup import cause_in
from tests.steps.conftest import Ran
from tests.support.steps import STEPS

FILES = {"inputs/001/data": "one\n", "build.sh": "echo building; echo 'export BUILT=yes' > env.sh\n"}
BUILT = {"workdir": None, "activate": "source env.sh", "run": 'echo "$BUILT" > "$RACKPROOF_OUTPUT/001.txt"'}


@pytest.fixture
def builds(tmp_path):
    """A set-up that counts how often it runs."""
    count = tmp_path / "count"
    count.write_text("")

    def setup(run="sh build.sh"):
        return {"run": f"echo >> {count}; {run}"}

    setup.count = lambda: len(count.read_text())
    return setup


def folder_of(run):
    return Path(run.done["setup"].facts["workdir"])


def test_only_a_manifest_that_builds_has_the_step(bench):
    def steps(**sections):
        return tuple(plan.counted_steps(Ran(bench.source(**sections), bench.folder).context.plan))

    assert steps(lock="uv.lock", service={"start": "serve", "ready": "ask"}) == STEPS
    source = {"git": "repository", "commit": "a" * 40}
    for section in ({"source": source}, {"setup": {"run": "make"}}, {"container": {"image": "tool"}}):
        assert steps(**section) == ("scope", "setup", *STEPS[1:])


def test_a_bare_host_gets_to_a_pass_and_the_next_run_reuses_the_build(bench, repository, builds):
    source = repository.commit(FILES)
    repository.commit({"build.sh": "exit 1"})
    log = []
    first = Ran(bench.source(source=source, setup=builds(), **BUILT), bench.folder)
    first.complete(lambda step, kind, data: log.append((step, data["text"])) if kind == "log" else None)
    assert first.verdict == "passed" and first.ended("setup-source", "passed", source["commit"])
    assert "building\n" in "".join(text for step, text in log if step == "setup")
    assert (first.folder / "output/001.txt").read_text() == "yes\n"

    second = bench.run(source=source, setup=builds(), **BUILT)
    assert second.verdict == "passed" and second.ended("setup-built", "passed", "Reused") and builds.count() == 1


def test_a_candidate_builds_beside_the_reference(bench, repository, builds):
    sections = {**BUILT, "setup": builds(), "rollback": {"resume": 'test "$BUILT" = yes', "state": "env.sh"}}
    reference = bench.run(source=repository.commit(FILES), **sections)
    source = repository.commit({"build.sh": "echo 'export BUILT=anew' > env.sh"})
    candidate = bench.run(source=source, reference=reference.adopted(), **sections)
    assert folder_of(candidate) != folder_of(reference)
    assert (candidate.folder / "output/001.txt").read_text() == "anew\n"
    assert candidate.done["rollback_check"].verdict == "passed"
    assert [(row.item, row.after) for row in candidate.change_record().changed] == [("Commit", source["commit"])]


@pytest.mark.parametrize("fault", ["exit 3", "sleep 30"])
def test_a_set_up_that_did_not_complete_is_started_afresh(bench, repository, builds, tmp_path, fault):
    setup = builds(f"test ! -e left || exit 9; touch left; sh build.sh; test -e {tmp_path}/mended || {fault}")
    sections = {**BUILT, "source": repository.commit(FILES)}
    run = bench.run(setup={**setup, "timeout": "1s"}, **sections)
    assert run.ended("setup-built", "failed", "exited 3" if fault == "exit 3" else "time limit")
    assert run.ended("execution-finished", "not_checked", "Skipped") and run.verdict == "failed"
    (tmp_path / "mended").touch()
    assert bench.run("setup", setup=setup, **sections).ended("setup-built", "passed", "Exited 0")


def test_a_set_up_stops_at_the_first_line_that_fails(bench):
    assert bench.run("setup", setup={"run": "false\ntrue"}).ended("setup-built", "failed", "exited 1")


def test_an_interrupted_set_up_never_counts(bench, builds):
    def interrupt(step, kind, data):
        if step == "setup" and kind == "log":
            raise KeyboardInterrupt

    good = builds("true")
    bench.run("setup", setup=good)
    run = Ran(bench.source(setup={"run": "echo halfway; sleep 30"}), bench.folder)
    run.complete(interrupt)
    assert run.state == "cancelled"
    assert bench.run("setup", setup=good).ended("setup-built", "passed", "Exited 0") and builds.count() == 2


def test_in_one_folder_only_the_last_set_up_is_reused(bench, builds):
    counts = []
    for version in "aabaa":
        bench.run("setup", setup=builds(f"echo {version}"))
        counts.append(builds.count())
    assert counts == [1, 1, 2, 3, 3]


@pytest.mark.parametrize("edited", ["build.sh", "uv.lock", "main.c"])
def test_without_a_commit_an_edit_to_what_it_reads_builds_again(bench, builds, edited):
    for name in ("build.sh", "uv.lock", "main.c"):
        bench.write(name, "")
    sections = {"setup": builds(), "lock": "uv.lock", "application": {"name": "tool", "files": "*.c"}}
    bench.run("setup", **sections)
    bench.write(edited, "# edited")
    assert bench.run("setup", **sections).ended("setup-built", "passed", "Exited 0")


def test_an_edited_checkout_is_never_taken_for_its_commit(bench, repository, builds):
    sections = {**BUILT, "source": repository.commit(FILES), "setup": builds("sh build.sh; echo '#' >> build.sh")}
    folder = folder_of(bench.run("setup", **sections))
    assert bench.run("setup", **sections).ended("setup-built", "passed", "Reused")
    (folder / "inputs/001/data").write_text("edited\n")
    (folder / "checkpoint").write_text("kept")
    assert bench.run("setup", **sections).ended("setup-built", "passed", "Exited 0")
    assert (folder / "inputs/001/data").read_text() == "one\n" and (folder / "checkpoint").exists()
    assert "+edited" in repository.git("-C", str(folder), "stash", "show", "--patch")
    shutil.rmtree(folder)
    assert bench.run("setup", **sections).ended("setup-built", "passed", "Exited 0")


@pytest.mark.parametrize(
    "change, key, reason",
    [
        ({"commit": "0123456789" * 4}, "setup-source", "has no commit 0123456789"),
        ({"git": "elsewhere"}, "setup-source", "elsewhere' does not exist"),
        ({"git": "$(touch x) it's"}, "setup-source", "$(touch x) it's' does not exist"),
        ({"workdir": "absent"}, "setup-built", "absent, is not a folder at this commit"),
    ],
)
def test_a_bad_source_fails_with_its_cause(bench, repository, builds, change, key, reason):
    source = repository.commit(FILES) | change
    run = bench.run(**BUILT | {"workdir": source.pop("workdir", None)}, source=source, setup=builds())
    assert run.ended(key, "failed", reason) and run.verdict == "failed" and builds.count() == 0


def test_a_missing_commit_is_the_cause_although_git_writes_after_it():
    missing = "The repository has no commit 0123. Has it been pushed?"
    assert cause_in(f"fatal: remote error\n{missing}\nfatal: git upload-pack: not our ref\n") == missing


def test_a_commit_of_a_pull_request_is_fetched_into_a_subfolder(bench, repository, monkeypatch, tmp_path):
    repository.commit(FILES)
    source = repository.commit({"job/note": "proposed"}) | {"git": f"file://{repository.path}"}
    repository.git("update-ref", "refs/pull/1/head", "HEAD")
    repository.git("reset", "--quiet", "--hard", "HEAD~")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "of-a-hook"))
    run = bench.run("setup", source=source, workdir="job", setup={"run": 'test -f "$RACKPROOF_SOURCE/build.sh"'})
    assert run.done["setup"].verdict == "passed" and (folder_of(run) / "note").read_text() == "proposed"


def test_activate_runs_once_and_every_step_gets_what_it_did(bench):
    activate = "echo >> activations; export PICKED=$RANDOM$RANDOM; unset GONE; echo $PICKED > picked"
    check = {"name": "Same", "command": {"run": 'test "$PICKED ${GONE-unset}" = "$(cat picked) unset"'}}
    assert bench.run(activate=activate, env={"GONE": "here"}, result=[check]).verdict == "passed"
    assert (bench.workdir / "activations").read_text() == "\n"


def test_a_failing_activate_shows_what_it_printed(bench):
    log = []
    run = Ran(bench.source(activate="echo >> activations; seq 1000; echo no such module; false"), bench.folder)
    run.complete(lambda step, kind, data: log.append(data.get("text", "")))
    assert run.ended("access-workdir", "failed", "no such module")
    assert "It printed:\n1\n2\n" in "".join(log) and (bench.workdir / "activations").read_text() == "\n"


@pytest.mark.parametrize(
    "activate, check",
    [
        ("export TOKEN=$(cat token)", 'test "$TOKEN" = "$(cat token)"'),
        ("sleep 60 >/dev/null & export TOKEN=$(cat token) AGENT=$!; unset TOKEN", "kill -0 $AGENT"),
    ],
)
def test_a_secret_or_an_agent_from_activate_reaches_each_step_but_never_the_disk(bench, activate, check):
    bench.write("token", "sample-token-0123456789")
    secrets = ["TOKEN"] if "AGENT" not in check else None
    run = bench.run(activate=activate, secrets=secrets, result=[{"name": "There", "command": {"run": check}}])
    assert run.verdict == "passed"
    assert not any(b"sample-token" in path.read_bytes() for path in run.folder.rglob("*") if path.is_file())


def test_the_rollback_check_activates_anew(bench):
    bench.write("env.sh", "")
    sections = {"activate": "source env.sh", "rollback": {"resume": "true"}}
    reference = bench.run(**sections).adopted()
    run = bench.run(run=f"{bench.workload}; rm env.sh", reference=reference, **sections)
    assert run.ended("rollback-resume", "failed", "env.sh: No such file")
