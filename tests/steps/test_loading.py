"""The `loading` step."""

import os
import shutil

import pytest

from acceptance.steps import plan


def test_inputs_are_counted_by_match_and_hashed_recursively(bench):
    bench.write("inputs/003/deep/.hidden", "x")
    bench.write(os.fsdecode(b"inputs/003/caf\xe9\n.csv"), "x")
    bench.write("inputs/003/skipped.cache", "x")
    bench.write("inputs/index.cache", "x")
    run = bench.run("loading", loading={"inputs": "inputs/*", "exclude": ["*.cache"], "count": 3})
    assert run.ended("loading-readable", "passed", "5 files")
    assert run.ended("loading-count", "passed")
    assert run.done["loading"].facts["matches"] == ["inputs/001", "inputs/002", "inputs/003"]
    assert bench.run("loading", loading={"inputs": "inputs/*", "count": 3}).ended(
        "loading-count", "failed", "4 matches"
    )


@pytest.mark.parametrize(
    "inputs, saying", [("absent/*", "Nothing matches absent/*"), (["inputs/*", "*.csv"], "*.csv"), ("empty", "no file")]
)
def test_nothing_to_load_is_no_pass(bench, inputs, saying):
    (bench.workdir / "empty").mkdir()
    assert bench.run("loading", loading={"inputs": inputs}).ended("loading-readable", "failed", saying)


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("gone")])
def test_an_unreadable_input_is_named(bench, make):
    make(bench.workdir / "inputs/002/extra")
    assert bench.run("loading").ended("loading-readable", "failed", "inputs/002/extra is a")


def test_the_inputs_are_the_references_wherever_they_lie(bench):
    reference = bench.run("loading").adopted()
    shutil.copytree(bench.workdir / "inputs", bench.folder / "data")
    moved = bench.run("loading", reference=reference, loading={"inputs": f"{bench.folder}/data/*"})
    assert moved.ended("loading-frozen-set", "passed")

    bench.write("inputs/001/data", "reading 00X\n")
    (bench.workdir / "inputs/002").rename(bench.workdir / "inputs/004")
    differs = "inputs/002/data is missing; inputs/001/data is changed; inputs/004/data is new"
    changed = bench.run("loading", reference=reference)
    assert changed.ended("loading-frozen-set", "failed", differs)
    assert plan.observed(changed.done)["inputs"] != plan.observed(reference.steps)["inputs"]
    declared = bench.run("loading", reference=reference, change={"inputs": "a new batch"})
    assert declared.ended("loading-frozen-set", "needs_review", differs)


def test_a_long_list_of_files_arrives_whole(bench):
    for number in range(2000):
        bench.write(f"inputs/{number:04}{'é' * 100}", "")
    run = bench.run("loading", loading={"inputs": "inputs/*", "count": 2003})
    assert run.done["loading"].verdict == "passed"
    assert run.ended("loading-readable", "passed", "2,003 files")
