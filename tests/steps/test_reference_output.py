"""With no portal there is no copy to put back, so a comparison with a damaged reference must not pass."""

import shutil
from dataclasses import replace

import pytest

# It finds the folder by itself, so that the manifest does not show it, and passes when there is nothing to compare.
SCRIPT = """for file in $(ls "${RACKPROOF_REFERENCE_OUTPUT-/nowhere}" | grep txt); do
cmp "$RACKPROOF_REFERENCE_OUTPUT/$file" "$RACKPROOF_OUTPUT/$file" || exit 1; done"""
RESULT = [
    {"name": "Same", "command": {"run": "sh compare.sh"}},
    {"name": "Alone", "command": {"run": "true", "compares": False}},
]


@pytest.fixture
def first(bench):
    bench.write("compare.sh", SCRIPT)
    return bench.run(result=RESULT)


@pytest.mark.slow
def test_each_kind_of_harm_to_the_references_output_is_noticed(bench, first):
    output = first.folder / "output"

    def again(**options):
        run = bench.run("result", result=RESULT, reference=first.adopted(), **options)
        assert run.ended("Alone", "passed")
        return run

    (output / "notes").write_text("added later")
    assert again().ended("Same", "passed")
    overwrites = 'echo "reading 009" | tee "$RACKPROOF_OUTPUT/001.txt" > "$RACKPROOF_REFERENCE_OUTPUT/001.txt"'
    assert again(run=f"{bench.workload}; {overwrites}").ended("Same", "needs_review", "a file in it has changed")
    (output / "001.txt").unlink()
    assert again().ended("Same", "needs_review", "001.txt is missing")
    shutil.rmtree(first.folder)
    run = again(run=f'{bench.workload}; ls "$RACKPROOF_REFERENCE_OUTPUT" || true')
    assert run.ended("Same", "needs_review", "it is not on this host")
    assert run.ended("reference-output", "needs_review", "may have compared nothing")


def test_a_reference_from_before_outputs_were_sealed_serves_while_its_folder_holds_something(bench, first):
    first.done["result"] = replace(first.done["result"], facts={"criteria": {}})
    assert bench.run("result", result=RESULT, reference=first.adopted()).ended("Same", "passed")
    for file in (first.folder / "output").iterdir():
        file.unlink()
    assert bench.run("result", result=RESULT, reference=first.adopted()).ended("Same", "needs_review", "is empty")


@pytest.mark.parametrize(
    "more, why",
    [
        ("truncate -s 2049M large", "it is larger than the limit of 2,048 MiB"),
        ('echo "$TOKEN" > settings', "settings holds a declared secret"),
        ("ln -s ../steps up", "up is a link that leads out of it"),
    ],
)
@pytest.mark.slow
def test_what_the_portal_may_not_keep_still_serves_on_its_own_host(bench, monkeypatch, more, why):
    monkeypatch.setenv("TOKEN", "correct-horse-battery")
    bench.write("compare.sh", SCRIPT)
    sections = {"result": RESULT, "secrets": ["TOKEN"], "export": None}
    first = bench.run(run=f'{bench.workload}; cd "$RACKPROOF_OUTPUT"; {more}', **sections)
    assert first.done["result"].facts["output"]["unkept"] == why
    assert bench.run("result", reference=first.adopted(), **sections).ended("Same", "passed")
    (first.folder / "output" / "002.txt").unlink()
    assert bench.run("result", reference=first.adopted(), **sections).ended(
        "Same", "needs_review", "002.txt is missing"
    )
