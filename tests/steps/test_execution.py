import pytest

from acceptance.steps.context import WORKLOAD_FINISHED


def test_each_run_has_its_own_empty_output_and_sees_the_references(bench):
    first = bench.run("execution", run=f'test -z "$RACKPROOF_REFERENCE_OUTPUT" && {bench.workload}')
    second = bench.run(
        "execution",
        reference=first.adopted(),
        run='test -z "$(ls -A "$RACKPROOF_OUTPUT")" && cp "$RACKPROOF_REFERENCE_OUTPUT/001.txt" "$RACKPROOF_OUTPUT"',
    )
    assert first.ended(WORKLOAD_FINISHED, "passed", "Exited 0")
    assert second.ended("execution-inputs-kept", "passed")
    assert (second.folder / "output/001.txt").read_text() == "reading 001\n"


@pytest.mark.parametrize(
    "execution, saying",
    [
        ({"run": "echo out of memory; exit 3"}, "Its last line: out of memory"),
        ({"run": "false | cat"}, "exited 1"),
        ({"run": 'rmdir "$RACKPROOF_OUTPUT"; ln -s "$PWD/inputs" "$RACKPROOF_OUTPUT"'}, "replaced its output folder"),
        ({"run": "kill -9 $$"}, "signal 9"),
        ({"run": "sleep 100", "timeout": "1s"}, "stopped at its time limit"),
    ],
)
def test_a_workload_that_does_not_finish_fails_and_skips_what_needs_it(bench, execution, saying):
    run = bench.run("result", "export", execution={**execution, "gpus": 0})
    assert run.ended(WORKLOAD_FINISHED, "failed", saying)
    assert run.ended("All there", "not_checked", "execution failed")
    assert run.ended("export-read-back", "not_checked", "execution failed")


@pytest.mark.parametrize(
    "harm, saying",
    [
        ("echo 'reading 00X' > inputs/002/data", "inputs/002/data is changed"),
        ("rm -r inputs/002", "inputs/002/data is missing"),
        ("touch inputs/002/index", "inputs/002/index is new"),
    ],
)
def test_a_workload_that_rewrites_its_inputs_fails(bench, harm, saying):
    run = bench.run("execution", run=f"{bench.workload}; {harm}")
    assert run.ended(WORKLOAD_FINISHED, "passed")
    assert run.ended("execution-inputs-kept", "failed", saying)


def test_an_excluded_cache_is_not_an_input(bench):
    run = bench.run("execution", run="touch inputs/002/a.cache", loading={"inputs": "inputs/*", "exclude": "*.cache"})
    assert run.ended("execution-inputs-kept", "passed")


def test_doubt_about_gpu_use_skips_nothing(bench):
    run = bench.run(execution={"run": bench.workload, "gpus": 1})
    assert run.done["execution"].verdict != "passed"
    assert (run.done["result"].verdict, run.done["export"].verdict) == ("passed", "passed")
    assert run.verdict != "passed"
