"""Pastes from which the writer left lines out."""

import pytest

from inspections.readers import read
from tests.readers import samples as s

GAPS = ["...", "    [...]", "…", "⋮", "<snip>", "(output truncated)", "... 6 more GPUs ...", "-- 40 lines omitted --"]


def ecc(errors):
    return f"    ECC:\n        TOTAL_CORRECTABLE_COUNT: 0\n        TOTAL_UNCORRECTABLE_COUNT: {errors}\n"


def judged(text):
    result = s.judge(s.amd_static(), text, terms=s.AMD_TERMS)
    return result.verdict, ["suspect" if gpu.faults else gpu.verdict for gpu in result.gpus]


@pytest.mark.parametrize("gap", [*GAPS, ""])
def test_values_after_a_gap_are_not_the_gpus_before_it(gap):
    assert judged(f"GPU: 0\n{ecc(5)}{gap}\n{ecc(0)}") == ("failed", ["failed", "not_checked"])
    assert judged(f"GPU: 0\n{ecc(0)}{gap}\n{ecc(5)}") == ("failed", ["suspect", "suspect"])


def test_errors_above_the_first_heading_are_not_lost():
    assert judged(f"{ecc(5)}GPU: 1\n{ecc(0)}") == ("failed", ["suspect", "suspect"])


def test_gpus_that_were_not_asked_for_are_not_missing():
    assert s.judge(f"GPU: 1\n{ecc(0)}", terms=s.AMD_TERMS).verdict == "not_checked"


@pytest.mark.parametrize("gap", GAPS)
@pytest.mark.parametrize(
    "text, line",
    [(s.query(), "    BAR1"), (s.burn(), "Killing"), (s.nvlink(), "GPU 1")],
    ids=["query", "burn", "links"],
)
def test_every_reader_knows_a_gap(gap, text, line):
    assert [read(each)[0].cut for each in (text, text.replace(line, f"{gap}\n{line}"))] == [False, True]
