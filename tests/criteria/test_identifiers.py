from pathlib import Path

import pytest

from acceptance.criteria import patterns

HUNDRED = {f"results/{number:03}.json": "{}" for number in range(1, 101)}
ONE_EACH = {"identifiers": {"files": "results/*.json", "expect": "001..100"}}
FRAMES = {"identifiers": {"files": "*.png", "expect": "0001..0002", "pattern": r"_(\d{4})\.png$"}}
PER_INPUT = {"identifiers": {"files": "*.json", "expect": "inputs"}}


def without(name):
    return {path: content for path, content in HUNDRED.items() if path != name}


def test_one_missing_result_is_named(check):
    sound, faulty = check(HUNDRED, ONE_EACH).finding, check(without("results/057.json"), ONE_EACH).finding
    assert (sound.verdict, sound.observed) == ("passed", "100 of 100 results")
    assert faulty.verdict == "failed"
    assert faulty.observed == faulty.reason == "99 of 100 results; 057 is missing"


def test_the_right_count_of_the_wrong_results_fails(check):
    said = check(without("results/057.json") | {"results/57.json": "{}"}, ONE_EACH).said
    assert said == ("failed", "99 of 100 results; 057 is missing; 57 is extra")


def test_one_frame_twice_under_different_versions(check):
    sound = {"shot_v1_0001.png": "x", "shot_v1_0002.png": "x"}
    assert check(sound, FRAMES).finding.verdict == "passed"
    assert check(sound | {"shot_v2_0002.png": "x"}, FRAMES).said == (
        "failed",
        "2 of 2 results; 0002 occurs 2 times (shot_v1_0002.png and shot_v2_0002.png)",
    )
    assert check(sound | {"preview.png": "x"}, FRAMES).said == (
        "failed",
        "2 of 2 results; preview.png does not fit the pattern",
    )


@pytest.mark.parametrize(
    "content, verdict, words",
    [
        (Path("056.json"), "passed", ""),
        (None, "failed", "99 of 100 results; 057 is missing"),
        (Path("gone.json"), "failed", "057 is missing; results/057.json is a link to gone.json, which does not exist"),
        (Path(__file__), "failed", "outside the output"),
    ],
)
def test_only_a_file_in_the_output_is_a_result(check, content, verdict, words):
    finding = check(HUNDRED | {"results/057.json": content}, ONE_EACH).finding
    assert finding.verdict == verdict
    assert words in finding.reason


def test_a_linked_folder_of_earlier_results_is_not_a_result(check):
    earlier = check(HUNDRED, ONE_EACH)
    finding = check({"results": earlier.output / "results"}, ONE_EACH).finding
    assert finding.verdict == "failed"
    assert finding.reason.startswith("0 of 100 results; results/001.json is a link to")


@pytest.mark.parametrize(
    "inputs, results, verdict, reason",
    [
        (["in/a.wav", "in/b.wav"], ["a.json", "b.json"], "passed", ""),
        (["in/a.wav", "in/b.wav"], ["a.json"], "failed", "1 of 2 results; b is missing"),
        (["in/scan.1", "in/scan.2"], ["scan.1.json", "scan.2.json"], "passed", ""),
        (["in/scan.1", "in/scan.2"], ["scan.json"], "failed", "scan.1 and scan.2 are missing; scan is extra"),
        (["x/a.wav", "y/a.wav"], ["a.json"], "not_checked", "x/a.wav and y/a.wav share the identifier a"),
        (None, ["a.json"], "not_checked", "needs the matches of `loading.inputs`"),
    ],
)
def test_one_result_for_each_input(check, inputs, results, verdict, reason):
    finding = check(dict.fromkeys(results, "{}"), PER_INPUT, inputs=inputs, loading={"inputs": "in/*"}).finding
    assert finding.verdict == verdict
    assert reason in finding.reason


def test_a_diagnostic_run_expects_only_its_input(check):
    assert check({"results/057.json": "{}"}, ONE_EACH, one_input="057").finding.verdict == "passed"
    assert check(without("results/057.json"), ONE_EACH, one_input="057").said == (
        "failed",
        "0 of 1 result; 057 is missing",
    )
    assert check(HUNDRED, ONE_EACH, one_input="999").finding.verdict == "not_checked"


def test_a_pattern_that_never_ends_is_stopped(check, monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.2)
    rule = {"identifiers": {"files": "*", "expect": ["a"], "pattern": r"^((?:a|aa|aaa)+)\1+$"}}
    verdict, reason = check({"a" * 200 + "!": ""}, rule).said
    assert verdict == "not_checked"
    assert "The pattern passed its limit of 0.2 s" in reason


def test_an_empty_result_among_full_ones_is_pointed_out(check):
    rule = {"identifiers": {"files": "*", "expect": "1..2"}}
    assert check({"1.json": "{}", "2.json": ""}, rule).finding.observed == "2 of 2 results; 2.json is empty"
    assert check({"1.done": "", "2.done": ""}, rule).finding.observed == "2 of 2 results"


def test_odd_names_are_shown_as_text(check):
    rule = {"identifiers": {"files": "*.json", "expect": ["é"]}}
    said = check({"é.json": "", "\udcff\x1b[2J.json": ""}, rule).said
    assert said == ("failed", r"1 of 1 result; \xff\x1b[2J is extra")
