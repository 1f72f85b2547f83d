"""A program written against a release works with every later one. If this fails, change the code and not the sample."""

import pytest

from tests.releases import SAMPLES
from tests.releases.surfaces import SURFACES, broken, observe, read

# Results of a release that were wrong, and what each must be now.
CORRECTED = {
    # One old uncorrected error failed a GPU for life.
    ("1.0.0", subject, '.gpus[1].ecc.verdict = "failed"'): '.gpus[1].ecc.verdict = "needs_review"'
    for subject in ("assess(faulty)", "assess(faulty).as_json()")
}
# Limits that were widened for USDT, USDC and BTC. Whatever a release accepted or answered is written as it was.
WIDENED = {".currency maxLength 3": ".currency maxLength 4", r'\\d{0,2})?$"': r'\\d{0,8})?$"'}


def as_it_must_be_now(release, subject, fact):
    for narrow, wide in WIDENED.items():
        if fact.startswith((".currency", ".price")) and fact.endswith(narrow):
            return fact.removesuffix(narrow) + wide
    return CORRECTED.get((release, subject, fact), fact)


# The story is the quick tier's main job, end to end. Each slow one starts a Django of its own.
@pytest.mark.parametrize(
    "surface", [one if one in ("story", "python") else pytest.param(one, marks=pytest.mark.slow) for one in SURFACES]
)
def test_what_was_released_still_holds(surface, tmp_path):
    now = observe(surface, tmp_path)
    for sample in sorted(SAMPLES.iterdir()):
        then = {
            subject: [as_it_must_be_now(sample.name, subject, fact) for fact in facts]
            for subject, facts in read(sample, surface).items()
        }
        breaks = list(broken(then, now))
        assert then and not breaks, "\n".join([f"Since {sample.name}:", *breaks])


def test_a_release_may_add_but_neither_remove_nor_demand():
    then = {"call": [".id text", "needs .name"]}
    assert not list(broken(then, {"call": [".id text", ".more text"], "new call": ["needs .all"]}))
    assert list(broken(then, {})) == ["call: is gone"]
    assert list(broken(then, {"call": [".id number", "needs .name", "needs .more"]})) == [
        "call: now needs .more",
        "call: lost .id text (has .id number)",
    ]
