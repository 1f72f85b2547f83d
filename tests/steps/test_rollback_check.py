import pytest

from acceptance.steps.context import ROLLBACK_CHECK

UPGRADE = "sed -i s/1.26.4/2.0.0/ site/numpy-*/METADATA"


@pytest.fixture
def adopt(bench):
    """A reference that states no dependency, and whose `resume` rightly writes to its state."""
    bench.install("numpy", "1.26.4")
    bench.write("main.py", "A")
    bench.write("checkpoints/last", "40")
    sound = {
        "application": {"name": "copy", "version": "A", "files": "main.py"},
        "activate": "export FLAVOUR=reference",
        "rollback": {"resume": 'test "$FLAVOUR" = reference && echo 41 > checkpoints/last', "state": "checkpoints"},
    }
    return lambda **changes: bench.run("inventory", "execution", **{**sound, **changes}).adopted()


def test_a_candidate_that_leaves_the_reference_alone_passes(bench, adopt):
    bench.install("numpy", "2.0.0", "own")
    run = bench.run(reference=adopt(), env={"PYTHONPATH": "own"}, dependencies={"numpy": "2"})
    assert run.done[ROLLBACK_CHECK].verdict == "passed"
    assert run.ended("rollback-state", "passed")
    assert run.ended("rollback-packages-kept", "passed", "1 package unchanged")
    assert run.verdict == "passed"


@pytest.mark.parametrize(
    "harm, key, saying",
    [
        (UPGRADE, "rollback-packages-kept", "numpy was 1.26.4 and is now 2.0.0"),
        ("rm -r site", "rollback-packages-kept", "numpy was 1.26.4 and is gone"),
        ("echo 99 > checkpoints/last", "rollback-state", "checkpoints/last is changed"),
        ("rm -r checkpoints", "rollback-state", "checkpoints/last is missing"),
        ("echo B > main.py", "rollback-application-files", "main.py is changed"),
    ],
)
def test_a_candidate_that_harms_the_reference_fails_only_the_rollback_check(bench, adopt, harm, key, saying):
    run = bench.run(reference=adopt(), run=f"{bench.workload}; {harm}")
    assert run.ended(key, "failed", saying)
    assert run.done[ROLLBACK_CHECK].verdict == "failed"
    assert run.verdict == "passed"


def test_a_candidate_that_rewrote_the_inputs(bench, adopt):
    run = bench.run(reference=adopt(), run=f"{bench.workload}; echo x > inputs/003/data")
    assert run.ended("rollback-inputs", "failed", "inputs/003/data is changed")


def test_state_is_hashed_before_even_the_candidates_activate(bench, adopt):
    run = bench.run(reference=adopt(), activate="echo 0 > checkpoints/last")
    assert run.ended("rollback-state", "failed", "checkpoints/last is changed")


def test_what_the_reference_declared_is_checked_too(bench, adopt):
    run = bench.run(reference=adopt(dependencies={"numpy": "1.26"}), run=f"{bench.workload}; {UPGRADE}")
    assert run.ended("rollback-package-numpy", "failed", "numpy is 2.0.0, not 1.26.")


@pytest.mark.parametrize(
    "rollback, key, verdict, saying",
    [
        (None, "rollback-resume", "not_checked", "no `rollback.resume`"),
        ({"resume": "echo bad checkpoint; exit 1"}, "rollback-resume", "failed", "bad checkpoint"),
        ({"resume": "true", "state": "absent"}, "rollback-state", "not_checked", "Nothing matches absent"),
    ],
)
@pytest.mark.slow
def test_a_way_back_that_was_not_shown_is_no_pass(bench, adopt, rollback, key, verdict, saying):
    run = bench.run(reference=adopt(rollback=rollback))
    assert run.ended(key, verdict, saying)
    assert run.done[ROLLBACK_CHECK].verdict == verdict


def test_a_reference_whose_environment_is_gone(bench, adopt):
    bench.write("activate", "")
    run = bench.run(reference=adopt(activate="source ./activate"), run=f"{bench.workload}; rm activate")
    assert run.ended("rollback-resume", "failed", "cannot be entered")


def test_state_that_holds_no_file_shows_nothing(bench, adopt):
    (bench.workdir / "checkpoints/last").unlink()
    assert bench.run(reference=adopt()).ended("rollback-state", "not_checked", "holds no file")


def test_a_candidate_that_never_ran_shows_no_way_back(bench, adopt):
    run = bench.run(reference=adopt(), loading={"inputs": "absent/*"})
    assert run.ended("rollback-after-candidate", "not_checked", "was not seen to run")
    assert run.ended("rollback-resume", "passed")
    assert run.done[ROLLBACK_CHECK].verdict == "not_checked"


def test_no_packages_are_not_unchanged_packages(bench, adopt):
    run = bench.run(reference=adopt(env={}))
    packages = run.check("rollback-packages-kept")
    assert (packages.verdict, packages.required) == ("not_checked", False)
    assert run.done[ROLLBACK_CHECK].verdict == "passed"


def test_a_reference_whose_packages_were_never_listed(bench, adopt):
    bench.write("broken/python3", "#!/bin/sh\nexit 1\n").chmod(0o755)
    reference = adopt(activate='export PATH="$PWD/broken:$PATH" FLAVOUR=reference')
    (bench.workdir / "broken/python3").unlink()
    assert bench.run(reference=reference).ended("rollback-packages-kept", "not_checked", "could not list")


@pytest.mark.slow
def test_running_a_harmful_candidate_again_does_not_clear_it(bench, adopt):
    reference = adopt(rollback={"resume": "true", "state": "checkpoints"})

    def writing(text):
        return bench.run(reference=reference, run=f"{bench.workload}; printf {text} > checkpoints/last")

    assert writing(40).ended("rollback-state", "passed")
    assert writing(99).ended("rollback-state", "failed", "checkpoints/last is changed")
    assert writing(99).ended("rollback-state", "needs_review", "wrote checkpoints/last again")
    assert bench.run(reference=reference).ended("rollback-state", "passed")  # the reference's own campaign moves on too
