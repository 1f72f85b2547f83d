"""A run's criteria have one budget, and teams share the confined processes."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from acceptance.criteria import budget, confined, patterns
from acceptance.steps.evidence import Unusable
from acceptance.steps.kinds import result
from common.slots import Slots
from remote.steps import Attachment, Ending, Outcome
from tests.criteria.test_arrays import arrays, npy
from tests.criteria.test_images import FRAME, SOUND
from tests.support.programs import wait_for

NAME = "a" * 60
SLOW = {"identifiers": {"files": "*", "expect": ["a"], "pattern": "(a+)+b"}}
ONE_FILE = {"files": {"files": "*", "count": 1}}
TWO_FILES = {"files": {"files": "*", "count": 2}}


def test_what_is_past_the_budget_is_not_checked_and_what_came_before_stands(check, monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.3)
    monkeypatch.setattr(budget, "BASE_SECONDS", 0.5)

    first, second, slow, *rest = check({NAME: "x"}, ONE_FILE, TWO_FILES, *[SLOW] * 20, ONE_FILE).step.findings

    assert (first.verdict, second.verdict) == ("passed", "failed")
    assert (slow.verdict, "The pattern passed its limit of 0.3 s" in slow.reason) == ("not_checked", True)
    assert {one.verdict for one in rest} == {"not_checked"}
    assert all("passed their budget of 0.5 s" in one.reason for one in rest)


@pytest.mark.parametrize(
    ("rule", "ending", "sound", "bad"), [(SOUND, "png", FRAME, FRAME[:-3]), (arrays(), "npy", npy([1]), npy([np.nan]))]
)
def test_a_fault_found_before_the_budget_ran_out_stands(check, monkeypatch, rule, ending, sound, bad):
    def call(*arguments, real=confined.call, **options):
        try:
            return real(*arguments, **options)
        finally:
            budget.current().seconds = 0

    monkeypatch.setattr(confined, "call", call)
    assert check({f"1.{ending}": bad, f"2.{ending}": sound}, rule).finding.verdict == "failed"
    finding = check({f"{number}.{ending}": sound for number in (1, 2, 3)}, rule).finding
    assert (finding.verdict, finding.reason.count("budget")) == ("not_checked", 1)


def test_calls_that_each_keep_their_limit_add_up(monkeypatch):
    monkeypatch.setattr(budget, "BASE_SECONDS", 0.3)
    with budget.for_criteria(Outcome(ending=Ending.COMPLETED)), pytest.raises(Unusable, match="budget"):
        for _ in range(100):
            confined.call("re:match", "(a+)+b", "a" * 19, seconds=30)


def test_the_files_that_were_sent_earn_their_own_time(check, monkeypatch):
    monkeypatch.setattr(budget, "BASE_SECONDS", 0)
    judged = check({"1.png": FRAME}, SOUND)
    assert judged.finding.verdict == "passed"
    [finding] = result.judge(judged.context, judged.done, replace(judged.outcome, attachments={})).findings
    assert (finding.verdict, "budget" in finding.reason) == ("not_checked", True)

    gibibyte = {str(number): Attachment(str(number), 8 * 2**20, "", bytes) for number in range(128)}
    with budget.for_criteria(Outcome(ending=Ending.COMPLETED, attachments=gibibyte)):
        assert budget.current().left > 1000


def test_one_teams_endless_calls_leave_a_process_to_another_and_stop_when_told():
    stop, under_way = threading.Event(), set()

    def watch():
        under_way.add(threading.get_ident())
        if stop.is_set():
            raise Unusable("Cancelled.")

    def call(team, *arguments):
        with budget.for_team(team, watch):
            return confined.call(*arguments, seconds=60)

    with ThreadPoolExecutor(4) as pool:
        endless = [pool.submit(call, "slow", "signal:pause") for _ in range(3)]
        try:
            wait_for(lambda: len(under_way) == 3, "the calls")
            assert pool.submit(call, "other", "math:sqrt", 4).result(30) == 2
        finally:
            stop.set()
        assert [str(one.exception(30)) for one in endless] == ["Cancelled."] * 3


def test_owners_take_turns_however_much_each_has_queued():
    slots, waiting, served = Slots(1), set(), []

    def ask(owner):
        with slots.taken(owner, lambda: waiting.add(threading.get_ident())):
            served.append(owner)

    with ThreadPoolExecutor(7) as pool, slots.taken("a"):
        for number, owner in enumerate("aaabbbc", 1):
            pool.submit(ask, owner)
            while len(waiting) < number:
                time.sleep(0.001)
    assert "".join(served) == "bcababa"


def test_whoever_was_turned_away_first_gets_the_next_slot_unless_they_stay_away():
    slots = Slots(1)

    def gets_one(owner, back_within=60):
        with slots.if_free(owner, back_within) as free:
            return free

    with slots.if_free("a", 60) as free:
        assert [free, gets_one("a"), gets_one("gone", 0), gets_one("b"), gets_one("c")] == [True] + [False] * 4
    assert [owner for owner in "acbaca" if gets_one(owner)] == ["b", "c", "a"]
