"""A host compiles the probe at its first job, which takes longer than most tests. These homes have it already."""

import shutil

import pytest


@pytest.fixture(scope="session")
def with_probe(tmp_path_factory):
    """`with_probe(home)` makes that folder as an earlier job would have left it, and gives it back."""
    from remote import bundle
    from remote.local import LocalProbe
    from remote.steps import Step

    compiled = {}

    def prepare(home):
        digest = bundle.current().digest
        if digest not in compiled:
            with LocalProbe(tmp_path_factory.mktemp("first-home"), "first") as probe:
                probe.run(Step(name="hello", task="hello", arguments={}, timeout=60))
            [compiled[digest]] = probe.home.glob("probe-*.zip")
        home.mkdir(mode=0o700, exist_ok=True)
        shutil.copy(compiled[digest], home)
        return home

    return prepare


@pytest.fixture
def probe_home(with_probe, tmp_path):
    return with_probe(tmp_path / "home")
