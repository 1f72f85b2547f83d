"""What the GPU drivers write to the kernel log. The lines are invented, in the drivers' wording."""

import pytest

from tests.readers import samples as s


def verdicts(assessment):
    return [gpu.verdict for gpu in assessment.gpus]


@pytest.mark.parametrize(
    "codes, verdict",
    [
        ((11, 13, 25, 31, 32, 37, 43, 45, 69, 80, 106, 107), "passed"),
        ((1, 8, 46, 63, 94, 109, 121, 144, 156, 160, 167, 999), "needs_review"),
        ((48, 54, 64, 74, 79, 95, 136, 140, 143, 157, 158, 161, 171, 172), "failed"),
    ],
)
def test_each_xid_has_its_class(codes, verdict):
    assert {code: s.inspect(s.kernel(code)).gpus[1].verdict for code in codes} == dict.fromkeys(codes, verdict)


@pytest.mark.parametrize(
    "actions, verdict",
    [
        (["0x1 (GPU Reset Required)"], "needs_review"),
        (["0x1 (GPU Reset Required)", "0x0 (None)"], "passed"),
        (["0x0 (None)", "0x4 (Drain and Reset)"], "needs_review"),
        (["0x0 (None)", "0x"], "needs_review"),
    ],
)
def test_the_last_recovery_action_counts(actions, verdict):
    log = "".join(s.kernel(154, text=f"GPU recovery action changed from 0x0 (None) to {each}") for each in actions)
    assert verdicts(s.inspect(log)) == ["passed", verdict]
