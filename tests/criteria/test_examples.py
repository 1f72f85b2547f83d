from pathlib import Path

import pytest

from acceptance.manifest import load_manifest

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


@pytest.mark.parametrize("example", ["pytorch", "blender"])
def test_the_candidate_is_held_to_the_references_criteria(example):
    reference, candidate = (load_manifest((EXAMPLES / example / name).read_bytes()) for name in ("a.yaml", "b.yaml"))
    assert reference.result
    assert candidate.result == reference.result
    assert candidate != reference
    assert candidate.change.reason
