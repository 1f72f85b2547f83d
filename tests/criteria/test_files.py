"""`files`, `identical` and `review`."""

from pathlib import Path

import pytest

from remote.probe import limits

TWO = {"files": {"files": "frames/*", "count": 2, "min_bytes": 3}}
SOUND = {"frames/1.png": "abc", "frames/2.png": "abcd"}
IDENTICAL = {"identical": {"files": "frames/*"}}
REVIEW = {"review": {"files": "frames/*"}}


@pytest.mark.parametrize(
    "change, said",
    [
        ({}, ("passed", "")),
        ({"frames/2.png": ""}, ("failed", "frames/2.png has 0 bytes, under the minimum of 3.")),
        ({"frames/3.png": "abc"}, ("failed", "frames/* matches 3 files, not 2.")),
        ({"frames/2.png": None}, ("failed", "frames/* matches 1 file, not 2.")),
        ({"frames/3.png": Path("gone")}, ("failed", "frames/3.png is a link to gone, which does not exist.")),
    ],
)
def test_count_and_size(check, change, said):
    assert check(SOUND | change, TWO).said == said


def test_every_glob_must_match_a_file(check):
    assert check(SOUND, {"files": {"files": ["frames/*", "*.pt"]}}).said == ("failed", "no file matches *.pt.")
    assert check(SOUND, {"files": {"files": "frames"}}).said == (
        "failed",
        "no file matches frames, only the folder frames.",
    )


def test_a_workload_that_wrote_elsewhere_is_told_where_results_go(check):
    reason = "no file matches frames/*: the workload wrote no file into $RACKPROOF_OUTPUT."
    assert check({}, TWO).said == ("failed", reason)


def test_a_run_of_one_input_cannot_judge_the_count(check):
    assert check({"frames/1.png": "abc"}, TWO, one_input="1").finding.verdict == "not_checked"


@pytest.mark.parametrize(
    "files, said",
    [
        (SOUND, ("passed", "")),
        (SOUND | {"frames/2.png": "abce"}, ("failed", "frames/2.png differs from the reference.")),
        (SOUND | {"frames/3.png": "abc"}, ("failed", "frames/3.png is not in the reference.")),
        ({"frames/1.png": "abc"}, ("failed", "frames/2.png is in the reference but missing here.")),
    ],
)
def test_identical_to_the_reference(check, files, said):
    first = check(SOUND, IDENTICAL)
    assert first.said == (
        "needs_review",
        "There is no reference yet, so this result becomes the baseline once the run is adopted.",
    )
    assert check(files, IDENTICAL, reference=first).said == said


@pytest.mark.parametrize(
    "files, criterion", [({}, IDENTICAL), (SOUND, {"name": "Another name", **IDENTICAL}), (SOUND, TWO)]
)
def test_a_reference_that_never_hashed_the_files_is_no_baseline(check, files, criterion):
    verdict, reason = check(SOUND, IDENTICAL, reference=check(files, criterion)).said
    assert verdict == "needs_review"
    assert reason.startswith("The reference has no value for this criterion")


def test_a_review_brings_its_files_and_its_owner(check):
    judged = check(SOUND, {**REVIEW, "owner": "data@example.com", "affects_service": True})
    finding = judged.finding
    assert (finding.verdict, finding.owner, finding.affects_service) == ("needs_review", "data@example.com", True)
    assert {name: judged.step.attachments[name].read().decode() for name in finding.files} == SOUND


def test_a_file_too_large_to_be_seen_cannot_be_reviewed(check):
    finding = check(SOUND | {"frames/film.mov": bytes(limits.ATTACHMENT + 1)}, REVIEW).finding
    assert finding.verdict == "not_checked"
    assert "frames/film.mov is larger than the limit of 32 MiB" in finding.reason
    assert finding.files == tuple(SOUND)


@pytest.mark.slow
def test_files_past_what_a_run_may_send_do_not_spoil_other_criteria(check):
    files = {f"frames/{number:05}": "x" for number in range(limits.ATTACHMENTS + 1)}
    review, count = check(files, REVIEW, {"files": {"files": "frames/*", "count": len(files)}}).step.findings
    assert (review.verdict, count.verdict) == ("not_checked", "passed")
    assert f"is past the limit of {limits.ATTACHMENTS:,} files" in review.reason
