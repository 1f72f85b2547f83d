"""Only an earned pass exits 0 or reads as green."""

import json
import sys

import pytest
from junitparser import JUnitXml, Skipped

from tests.support.steps import STEPS

RUN = "0b0e7e0e-1111-4222-8333-444455556666"
NO_EVENTS = {"results": [], "next": None}
HOSTILE = '\x1b]0;title\x07\x1b[2J</failure>]]>[bold]&"\x00\x9b\u202e\uffff\n::error::x\rPassed'


def check(verdict="passed", **fields):
    plain = {"key": "sample", "name": "Sample", "required": True, "expected": "1", "observed": "1", "reason": "Why."}
    return plain | {"verdict": verdict} | fields


def step(name, *checks):
    return {"name": name, "verdict": checks[0]["verdict"] if checks else None, "decision": "", "checks": list(checks)}


def run(last=None, **fields):
    steps = [step(name, check()) for name in STEPS]
    if last:
        steps[-1] = step(STEPS[-1], last)
    facts = {"id": RUN, "number": 1, "version": 1, "order": "SAMPLE", "environment": "default", "trouble": ""}
    return facts | {"state": "finished", "verdict": "passed", "steps": steps, "rollback_check": None} | fields


def events(*rows, first=1):
    numbered = [{"number": n, "step": "execution", "kind": k, "data": d} for n, (k, d) in enumerate(rows, first)]
    return {"results": numbered, "next": None}


@pytest.fixture
def watch(scripted, rackproof, tmp_path):
    def watch(seen, *options, heard=NO_EVENTS):
        scripted.answer(seen)
        scripted.answer(heard)
        done = rackproof("watch", RUN, "--junit", tmp_path / "junit.xml", *options)
        done.report = JUnitXml.fromfile(str(tmp_path / "junit.xml"))
        done.cases = [case for suite in done.report for case in suite]
        return done

    return watch


@pytest.mark.parametrize(
    "sound",
    [
        run(),
        run(check("not_checked", required=False)),
        run(loosened=[check("needs_review", resolution="reviewed")]),
        run(trial=True, loosened=[check("needs_review")], refusal={"code": "trial_run", "detail": "A trial."}),
        run(rollback_check=step("rollback_check", check()), acceptance="accepted"),
    ],
)
def test_an_earned_pass(watch, sound):
    done = watch(sound, "--require-rollback-check")
    assert (done.code, done.report.failures, done.report.errors) == (0, 0, 0)
    assert "Passed: " in done.out


@pytest.mark.parametrize(
    "unearned",
    [
        *(run(check(verdict), verdict=verdict) for verdict in ("failed", "not_checked", "needs_review")),
        run(check("failed", resolution="gap"), verdict="failed", acceptance="accepted"),
        run(check("not_checked")),
        run(verdict=None),
        run(steps=[]),
        run(steps=[step(name, check()) for name in STEPS[:-1]]),
        run(steps=[step(name, check(required=False)) for name in STEPS]),
        run(state="cancelled"),
        run(state="interrupted"),
        run(diagnostic=True),
        run(loosened=[check("needs_review", resolution="open")]),
        run(stale="The host was replaced after this run."),
        run(acceptance="rejected"),
        run(refusal={"code": "later_run_failed", "detail": "A later run failed."}),
        run(refusal={"code": "of_a_later_portal", "detail": "No."}, acceptance="accepted"),
        run(check("failed"), verdict="failed", trial=True),
    ],
)
def test_what_is_not_a_pass(watch, unearned):
    done = watch(unearned)
    assert (done.code, done.report.failures > 0) == (1, True)
    assert "Passed: " not in done.out
    assert json.loads(watch(unearned, "--json").out)["qualified"] is False


@pytest.mark.parametrize("verdict", ["failed", "not_checked", "needs_review"])
def test_a_check_that_did_not_pass_is_never_a_green_case(watch, verdict):
    assert watch(run(check(verdict), verdict=verdict)).cases[-1].result[0].type == verdict
    assert isinstance(watch(run(check(verdict, required=False))).cases[-1].result[0], Skipped)


def test_the_rollback_check_gates_only_when_asked(watch):
    unproven = run(rollback_check=step("rollback_check", check("failed")))
    done = watch(unproven)
    assert (done.code, done.report.failures, "not proven" in done.out) == (0, 1, True)
    assert watch(unproven, "--require-rollback-check").code == 1


def test_a_run_that_is_still_going_is_no_pass(watch):
    done = watch(run(state="running", verdict=None, steps=[step(name) for name in STEPS]), "--timeout", 0)
    assert (done.code, done.report.failures) == (5, 8)
    assert f"rackproof watch {RUN}" in done.err


def test_an_earlier_green_report_does_not_outlive_a_command_that_failed(watch, rackproof, tmp_path):
    assert watch(run()).report.errors == 0
    assert rackproof("run", tmp_path / "absent.yaml", "--junit", tmp_path / "junit.xml").code == 2
    assert JUnitXml.fromfile(str(tmp_path / "junit.xml")).errors == 1


@pytest.mark.parametrize("shown_in", ["a file", "a CI log with colour", "a terminal"])
def test_a_hosts_text_stays_text(watch, monkeypatch, shown_in):
    if shown_in != "a file":
        monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: shown_in == "a terminal")
    heard = events(
        ("step_started", {}), ("log", {"text": HOSTILE}), ("progress", {"done": 1, "total": 2, "label": HOSTILE})
    )
    done = watch(run(check("failed", name=HOSTILE, reason=HOSTILE), verdict="failed", trouble=HOSTILE), heard=heard)
    assert "[bold]" in done.out
    assert not [mark for mark in ("\x1b]", "\x1b[2J", "\x00", "\x07", "\x9b", "\u202e") if mark in done.out + done.err]
    if shown_in != "a terminal":  # which wraps a line anywhere, and takes none for a command
        lines = (done.out + done.err).splitlines()
        assert not [line for line in lines if line.lstrip().startswith("::") or line.startswith("Passed")]
    assert '</failure>]]>[bold]&"' in done.cases[-1].result[0].message


def test_the_log_is_told_once_and_whole_across_an_outage(scripted, rackproof):
    scripted.answer(run(state="running", verdict=None))
    scripted.answer(events(("log", {"text": "one\ntw"})))
    for status in (None, 503, 429):
        scripted.answer({}, status)
    scripted.answer(run())
    scripted.answer(events(("log", {"text": "o\nthree"}), first=2))
    done = rackproof("watch", f"{scripted.url}/runs/{RUN}/")
    assert done.code == 0
    assert [line.split("| ")[1] for line in done.err.splitlines() if "|" in line] == ["one", "two", "three"]
    assert "after=1&" in scripted.requests[-1].path


@pytest.mark.parametrize(
    ("switch", "stale", "options", "code", "printed"),
    [
        (True, "", [], 0, "3\n"),
        (False, "", [], 1, ""),
        (True, "The host has changed.", [], 1, "3\n"),
        (True, "The host has changed.", ["--allow-stale"], 0, "3\n"),
        (True, "The host has changed.", ["--at", "2026-01-31"], 0, "3\n"),
    ],
)
def test_a_reference_must_exist_and_be_fresh(scripted, rackproof, switch, stale, options, code, printed):
    found = {"task": "nightly", "at": "2026-01-31T10:00:00Z", "reference_version": 3, "stale": stale}
    scripted.answer(found | {"switch": {"version": 3} if switch else None})
    done = rackproof("reference", "nightly", *options)
    assert (done.code, done.out) == (code, printed)
