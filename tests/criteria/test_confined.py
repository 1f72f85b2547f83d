import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from acceptance.criteria import confined


def call(function, *arguments, seconds=30):
    return confined.call(function, *arguments, seconds=seconds)


@pytest.mark.parametrize(
    "function, arguments, seconds, says",
    [
        ("os:abort", [], 30, r"crashed \(signal 6\)"),
        ("os:_exit", [0], 30, r"crashed \(exit code 0\)"),
        ("builtins:bytes", [confined.MEMORY], 30, "passed its limit of 3 GiB of memory"),
        ("re:match", ["(a+)+b", "a" * 80], 0.1, "passed its limit of 0.1 s"),
        ("math:sqrt", [-1], 30, "failed: "),
    ],
)
def test_a_call_that_goes_wrong_is_named_and_the_next_works(function, arguments, seconds, says):
    with pytest.raises(confined.Stopped, match=says):
        call(function, *arguments, seconds=seconds)
    assert call("math:sqrt", 4) == 2


def test_a_call_that_only_waits_is_stopped_too(monkeypatch):
    monkeypatch.setattr(confined, "_PATIENCE", 0.01)
    with pytest.raises(confined.Stopped, match="passed its limit"):
        call("signal:pause")


def test_a_process_is_used_again_unless_it_is_gone():
    first = call("os:getpid")
    assert call("os:getpid") == first != os.getpid()
    os.kill(first, signal.SIGKILL)
    os.waitid(os.P_PID, first, os.WEXITED | os.WNOWAIT)
    assert call("os:getpid") != first


def test_it_gets_none_of_the_portals_secrets(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "secret")
    monkeypatch.setattr(confined, "_IDLE_SECONDS", 0)
    assert call("os:getenv", "DATABASE_URL") is None


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda number: call("operator:neg", number), range(60))) == [-n for n in range(60)]
