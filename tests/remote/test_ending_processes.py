"""The probe ends a workload even where looking for it takes longer than the time allowed for ending it."""

import signal
import subprocess
import time
from types import SimpleNamespace

import pytest

from remote.probe import processes


@pytest.mark.parametrize("trap, ended_by", [("", signal.SIGTERM), ("trap '' TERM;", signal.SIGKILL)])
def test_a_workload_is_ended_on_an_overloaded_host(monkeypatch, trap, ended_by):
    clock = SimpleNamespace(now=0, sleep=time.sleep, monotonic=lambda: clock.now)
    monkeypatch.setattr(processes, "time", clock)

    def slow_look():
        clock.now += 60
        try:
            workload.wait(1)
        except subprocess.TimeoutExpired:
            return {workload.pid}
        return set()

    with subprocess.Popen(["sh", "-c", f"{trap} echo; exec sleep 30"], stdout=subprocess.PIPE) as workload:
        workload.stdout.readline()
        assert processes.end(slow_look) == set()
    assert workload.returncode == -ended_by
