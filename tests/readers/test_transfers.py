"""Tests that move data between GPUs. The logs are invented."""

import pytest

from tests.readers import samples as s

TIMES = "time algbw busbw #wrong"


def log(header, row):
    head, _, _, *totals = s.nccl().splitlines(keepends=True)
    return "".join([head, f"# size count type {header}\n", f"  1024 256 float {row}\n", *totals])


@pytest.mark.parametrize(
    "header, row",
    [
        (f"redop root {TIMES} {TIMES}", "none 0 416.8 322.00 322.00 0 416.8 322.00 322.00 {}"),
        (f"redop root {TIMES} {TIMES}", "sum 7 12345 3.20 3.20 {} 12345 3.20 3.20 N/A"),
        (f"redop root {TIMES} {TIMES}", "-1 31.5 3.20 3.20 {} 31.5 3.20 3.20 0"),
        (f"redop root {TIMES} {TIMES} timestamp", "none 1 31.5 3.20 3.20 0 31.5 3.20 3.20 {} 2026-03-10 09:41:07"),
        (f"redop root {TIMES} min max p99 cv% {TIMES}", "none 1 31.5 3.20 3.20 0 30 33 33 1.5 31.5 3.20 3.20 {}"),
    ],
)
def test_wrong_values_are_read_from_their_own_column(header, row):
    assert [s.inspect(log(header, row.format(wrong))).verdict for wrong in (0, 96)] == ["passed", "failed"]
