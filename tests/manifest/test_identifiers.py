"""Ranges are compared without being spelt out, since decisions compare them under a lock."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from acceptance.manifest import load_manifest
from acceptance.manifest.changes import loosened
from acceptance.manifest.identifiers import Range, only_in, spanned


@st.composite
def entries(draw):
    prefix, suffix = draw(st.sampled_from([("", ""), ("f", ""), ("v2_", ".a")]))
    width, first = draw(st.integers(1, 3)), draw(st.integers(0, 110))
    left, right = (f"{prefix}{number:0{width}}{suffix}" for number in (first, first + draw(st.integers(0, 110))))
    return draw(st.sampled_from([f"{left}..{right}", f"{left}..{right}", left, right, f"{prefix[:1]}x"]))


@settings(deadline=None, derandomize=True, database=None, max_examples=200)
@given(st.lists(entries(), max_size=5), st.lists(entries(), max_size=5))
def test_it_finds_what_sets_would(ours, theirs):
    spelt = [{identifier for entry in side for identifier in spanned(entry)} for side in (ours, theirs)]
    parts = [list(part) for part in only_in(ours, theirs)]
    assert sorted(identifier for part in parts for identifier in part) == sorted(spelt[0] - spelt[1])
    assert all(part == sorted(part) for part in parts)


def test_reading_and_comparing_a_million_spells_out_only_those_it_names(monkeypatch):
    spelt, each = [], Range.__iter__
    monkeypatch.setattr(Range, "__iter__", lambda span: (spelt.append(one) or one for one in each(span)))

    def manifest(*expect):
        result = [{"name": name, "identifiers": {"files": "*", "expect": expect}} for name in "ABCD"]
        source = {"format": 1, "application": {"name": "many"}, "workdir": "/srv", "execution": {"run": "true"}}
        return load_manifest(json.dumps(source | {"result": result}))

    found = loosened(manifest("000001..125000", "125001..250000"), manifest("000001..000005", "200001..250000"))

    assert len(found) == 4
    assert "no longer expects 000006, 000007, " in found[0].sentence
    assert "000015 and 199,985 more" in found[0].sentence
    assert len(spelt) < 100
