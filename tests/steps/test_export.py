import uuid

import pytest

from acceptance.manifest import load_manifest
from acceptance.steps import retrieval
from common.errors import Refused
from remote.local import LocalProbe
from remote.steps import Ending, Outcome
from tests.support.programs import need

READ_BACK = "export-read-back"


@pytest.fixture
def rsync(bench, system_programs):
    program = need("rsync")
    return lambda options="": {
        "run": f'{program} -a {options} "$RACKPROOF_OUTPUT/" ../far-$RACKPROOF_RUN_ID/',
        "retrieve": f'{program} -a ../far-$RACKPROOF_RUN_ID/ "$RACKPROOF_RETRIEVE/"',
    }


def test_each_run_is_copied_to_a_folder_of_its_own(bench):
    run = bench.run("export", export={"to": "../share", "verify": 'grep -q 003 "$RACKPROOF_RETRIEVE/003.txt"'})
    assert run.ended(READ_BACK, "passed", "3 files")
    assert run.ended("export-verify", "passed")
    assert (bench.folder / "share" / run.context.run_id / "002.txt").read_text() == "reading 002\n"


def test_an_empty_output_is_no_export(bench):
    assert bench.run("export", run='mkdir "$RACKPROOF_OUTPUT/results"').ended(READ_BACK, "failed", "is empty")


def test_a_destination_that_cannot_be_written_is_named(bench):
    assert bench.run("export", export={"to": "inputs/001/data"}).ended(READ_BACK, "failed", "inputs/001/data")


def test_a_destination_in_the_output_is_no_export(bench):
    run = bench.run("export", run=f'{bench.workload}; ln -s "$RACKPROOF_OUTPUT" share', export={"to": "share"})
    assert run.ended(READ_BACK, "failed", "is inside the folder that is to be exported")


@pytest.mark.parametrize(
    "options, verdict, saying",
    [("", "passed", "3 files"), ("--exclude 002.txt", "failed", "2 of 3 files came back whole; 002.txt is missing.")],
)
def test_a_partial_export(bench, rsync, options, verdict, saying):
    assert bench.run("export", export=rsync(options)).ended(READ_BACK, verdict, saying)


@pytest.mark.parametrize(
    "target, how, verdict, saying",
    [
        ("001.txt", "to", "passed", "4 files"),
        ("001.txt", "", "passed", "4 files"),
        ("$RACKPROOF_OUTPUT/001.txt", "--copy-links", "passed", "4 files"),
        ("$RACKPROOF_OUTPUT/001.txt", "", "failed", "an absolute path"),
        ("$RACKPROOF_OUTPUT/001.txt", "to", "failed", "an absolute path"),
        ("../output/001.txt", "to", "failed", "leads out"),
        ("$PWD/inputs/001/data", "", "failed", "leads out"),
        ("gone.txt", "to", "failed", "does not exist"),
    ],
)
def test_links(bench, rsync, target, how, verdict, saying):
    export = {"to": "../share"} if how == "to" else rsync(how)
    run = bench.run("export", run=f'{bench.workload}; ln -s "{target}" "$RACKPROOF_OUTPUT/latest"', export=export)
    assert run.ended(READ_BACK, verdict, saying)
    assert verdict == "passed" or "latest is a link to" in run.check(READ_BACK).reason


@pytest.mark.parametrize(
    "after, saying",
    [
        ('echo "reading 00X" > "$RACKPROOF_RETRIEVE/001.txt"', "001.txt is different"),
        ('touch "$RACKPROOF_RETRIEVE/old.txt"', "old.txt is extra"),
        ("echo no route; exit 4", "no route"),
    ],
)
def test_what_comes_back_must_be_what_was_sent(bench, rsync, after, saying):
    export = {**rsync(), "retrieve": f"{rsync()['retrieve']}; {after}"}
    assert bench.run("export", export=export).ended(READ_BACK, "failed", saying)


@pytest.mark.parametrize(
    "send, retrieve, saying",
    [
        ("true", 'cp -r "$RACKPROOF_OUTPUT/." "$RACKPROOF_RETRIEVE"', "0 of 3 files"),
        (
            'ln -s "$RACKPROOF_OUTPUT" far',
            'rmdir "$RACKPROOF_RETRIEVE"; mv far "$RACKPROOF_RETRIEVE"',
            "001.txt is the",
        ),
        ('cp -al "$RACKPROOF_OUTPUT" far', 'mv far/* "$RACKPROOF_RETRIEVE"', "001.txt is the original file itself"),
        ("exit 23", "true", "`export.run` command exited 23"),
    ],
)
def test_results_that_never_left_were_not_exported(bench, send, retrieve, saying):
    run = bench.run("export", export={"run": send, "retrieve": retrieve, "verify": "true"})
    assert run.ended(READ_BACK, "failed", saying)


def test_results_that_do_not_open_fail(bench):
    run = bench.run("export", export={"to": "../share", "verify": 'gzip -t "$RACKPROOF_RETRIEVE/001.txt"'})
    assert run.ended(READ_BACK, "passed")
    assert run.ended("export-verify", "failed", "001.txt")


@pytest.mark.parametrize(
    "folder, options, verdict, saying",
    [
        ("inputs", "", "passed", "3 files"),
        ("inputs", "--exclude 003", "failed", "003/data is missing"),
        ("absent", "", "failed", "absent"),
    ],
)
def test_a_final_retrieval(bench, rsync, folder, options, verdict, saying):
    job_id = str(uuid.uuid4())
    step = retrieval.request(job_id, load_manifest(bench.source(export=rsync(options))), folder, 500)
    assert step.timeout == 500
    with LocalProbe(bench.folder / "home", job_id) as probe:
        finding = retrieval.judge(probe.run(step)).findings[0]
    assert (finding.key, finding.verdict) == ("retrieval-read-back", verdict)
    assert saying in finding.observed + finding.reason


def test_a_retrieval_needs_export_settings_and_evidence(bench):
    with pytest.raises(Refused):
        retrieval.request("job", load_manifest(bench.source(export=None)), "inputs", 500)
    assert retrieval.judge(Outcome(ending=Ending.COMPLETED)).verdict == "not_checked"
