"""No truncation or damage of a failing log may give a pass or a crash.

Damage here is bytes lost or turned into noise. An edit that writes a sound value over a bad one, or removes a whole
entry from a list of events, leaves a sound log, and no reader can tell.
"""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from common.errors import Problem
from inspections.readers import merge, read
from inspections.verdicts import Evidence, assess
from tests.readers import samples as s

pytestmark = pytest.mark.slow

SOUND = {"gpus": s.query(), "links": s.nvlink(), "load": s.burn()}
FAILING = {
    "faulty mark": ("load", s.burn(mark="FAULTY")),
    "errors but OK": ("load", s.burn(middle="42  (WARNING!)")),
    "died but OK": ("load", s.burn(middle="0  (DIED!)", work=0)),
    "link down": ("links", s.nvlink(last=("26.562 GB/s",) * 3 + ("<inactive>",))),
    "query, uncorrected": ("gpus", s.query(lifetime=3)),
    "query, remap pending": ("gpus", s.query(pending="Yes")),
    "xml, uncorrected": ("gpus", s.xml(lifetime=3)),
    "xml, remap failed": ("gpus", s.xml(failure="Yes")),
    "csv, uncorrected": ("gpus", s.csv(lifetime=3)),
}
OTHERS = [s.table(), s.kernel(79), s.dcgm("Fail"), s.nccl(1), s.amd_static(), s.amd_metric(1), s.amd_xgmi("D")]
READ = {name: read(text) for name, text in SOUND.items()}

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
noise = st.binary(min_size=1, max_size=8).map(lambda data: bytes(byte for byte in data if byte not in b"0123456789"))


def passes(slot, data):
    try:
        readings = READ | {slot: read(data)}
    except Problem:
        return False
    result = assess(s.TERMS, [Evidence(name=name, readings=each, pci_order=True) for name, each in readings.items()])
    json.dumps([result.as_json(), merge(readings[slot]).as_json()], allow_nan=False)
    return result.verdict == "passed"


@pytest.mark.parametrize("case", FAILING)
def test_no_truncation_and_no_lost_line_passes(case):
    slot, text = FAILING[case]
    assert passes(slot, SOUND[slot])
    lines = text.split("\n")
    damaged = [text[:end] for end in range(len(text) + 1) if end % 23 == 0 or end > len(text) - 60]
    damaged += [text[start:] for start in range(0, len(text), 11 if slot == "load" else 97)]
    damaged += ["\n".join(lines[:n] + lines[n + 1 :]) for n in range(len(lines)) if "!)" not in lines[n]]
    assert [each for each in damaged if passes(slot, each)] == []


@pytest.mark.parametrize("case", FAILING)
@seeded
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 5), noise), min_size=1, max_size=3))
def test_no_damage_passes(case, wounds):
    slot, text = FAILING[case]
    data = text.encode()
    for place, length, junk in wounds:
        at = int(place * len(data))
        data = data[:at] + junk + data[at + length :]
    assert not passes(slot, data)


@seeded
@given(st.lists(st.tuples(st.sampled_from([*OTHERS, *SOUND.values()]), st.floats(0, 1), st.floats(0, 1)), max_size=5))
def test_no_jumble_of_pieces_crashes_or_makes_up_for_a_failure(pieces):
    text = "".join(whole[int(start * len(whole)) : int(end * len(whole))] for whole, start, end in pieces)
    assert not passes("extra", f"{text}\n$ ./gpu_burn 120\n{s.burn(mark='FAULTY')}")


KEYS = [
    *("gpu", "gpu_data", "ecc", "total_uncorrectable_count", "vram", "size", "value", "unit", "link_status", "bdf"),
    *("card0", "system", "Card series", "DCGM Diagnostic", "test_categories", "tests", "results", "status", "name"),
]


@seeded
@given(
    st.recursive(
        st.none() | st.integers() | st.floats() | st.sampled_from(["N/A", "U", "Fail", "", "0"]),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=5),
    )
)
def test_no_shape_of_json_crashes(value):
    for document in (
        [{"gpu": 0, "ecc": value, "vram": value, "link_status": value}],
        {"DCGM Diagnostic": value},
        value,
    ):
        assert not passes("gpus", json.dumps(document))
