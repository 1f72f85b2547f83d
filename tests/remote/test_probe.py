"""The probe as a local process: timeouts, process trees, output and limits."""

import glob
import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from remote import bundle
from remote.local import LocalProbe
from remote.probe import limits
from remote.steps import Step
from tests.remote.script import DAEMONS, UNTIL_GO, alive, command, numbers_in, python
from tests.support.programs import wait_for

pytestmark = pytest.mark.slow


def run(probe, step):
    """The outcome and the log."""
    log = []
    outcome = probe.run(step, lambda kind, data: log.append(data["text"]) if kind == "log" else None)
    return outcome, "".join(log)


def test_events_arrive_while_the_command_still_runs(probe, tmp_path):
    kinds = []

    def on_event(kind, data):
        kinds.append(kind)
        if data.get("text") == "no newline yet":
            (tmp_path / "go").touch()

    code = f"""step.run("printf 'no newline yet'; {UNTIL_GO}"); step.progress(2, 2); step.observe("seen", {{}})"""
    assert probe.run(python(code), on_event).ending == "completed"
    assert kinds == ["step_started", "log", "progress", "observation", "step_ended"]


@pytest.mark.parametrize(
    "given, code", [("true", 0), ("false | cat", 1), ("kill -9 $$", -9), (["no-such-program"], 127), (["/"], 126)]
)
def test_exit_codes(probe, given, code):
    assert probe.run(command(given)).last("finished")["exit_code"] == code


def test_a_step_name_cannot_replay_an_earlier_result(probe):
    probe.run(command("true"))
    with pytest.raises(ValueError, match="already"):
        probe.run(command("false"))


def test_a_step_ends_with_its_command_and_so_does_what_the_command_left(probe, tmp_path):
    outcome = probe.run(python(f"step.run({DAEMONS!r}); step.observe('left', {{'pids': list(step.descendants())}})"))
    assert outcome.last("left") == {"pids": []}
    assert not any(map(alive, numbers_in(tmp_path / "pids", 3)))


def test_a_command_run_from_a_tick_leaves_the_workload_and_its_daemons_alone(probe, tmp_path):
    code = f"""
import os
def tick():
    if os.path.exists("pids") and not os.path.exists("go"):
        step.run("true")
        step.observe("running", {{"pids": list(step.descendants())}})
        step.run("touch go")
step.observe("finished", step.run("(setsid sleep 120 & echo $! > pids); {UNTIL_GO}", on_tick=tick)._asdict())
"""
    outcome = probe.run(python(code))
    assert outcome.last("finished")["exit_code"] == 0
    assert numbers_in(tmp_path / "pids", 1)[0] in outcome.last("running")["pids"]


def test_a_step_timeout_ends_daemonised_grandchildren(probe, tmp_path):
    outcome = probe.run(command(f"{DAEMONS}\nsleep 120", timeout=3))
    assert (outcome.ending, outcome.observations) == ("timed_out", [])
    assert not any(map(alive, numbers_in(tmp_path / "pids", 3)))


def test_a_command_that_exits_0_when_told_to_stop_has_still_timed_out(probe):
    line = "trap 'exit 0' TERM; sleep 120 & wait"
    finished = probe.run(python(f"step.observe('finished', step.run({line!r}, timeout=0.3)._asdict())")).last(
        "finished"
    )
    assert (finished["exit_code"], finished["timed_out"]) == (None, True)


def test_a_task_stuck_in_python_times_out(probe):
    assert probe.run(python("import re; re.match('(a+)+$', 'a' * 99 + 'b')", timeout=0.5)).ending == "timed_out"


@pytest.mark.parametrize(
    "code, detail",
    [
        ("1 / 0", "code.py, line 2: ZeroDivisionError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("import os; os._exit(0)", "ended early"),
        ("import os; os.abort()", "signal 6"),
        ("step.run('kill -9 $PPID')", "unknown"),
        ("step.observe('x', {'loss': float('nan')})", "not JSON compliant"),
        ("step.observe('x', {'text': 'x' * 2**19})", "512 KiB"),
        ("step.observe('x', {'deep': eval('[' * 40 + ']' * 40)})", "32 levels"),
        ("open('f', 'wb').truncate(2**25 + 1); step.attach('f', 'f')", "32 MiB"),
        ("try: step.observe('x', {'text': 'x' * 2**19})\nexcept Exception: pass", "512 KiB"),
    ],
)
def test_a_task_that_goes_wrong_is_never_completed(probe, code, detail):
    outcome = probe.run(python(code))
    assert outcome.ending == "crashed"
    assert detail in outcome.detail


def test_a_quarter_of_a_million_files_fit(probe):
    code = """
for part in range(250):
    step.observe("files", {"files": [[f"data/shard-{part}/{n:0>120}.bin", n, "f" * 64] for n in range(1000)]})
"""
    outcome = probe.run(python(code, timeout=240))
    assert outcome.ending == "completed"
    assert sum(len(part["files"]) for part in outcome.all("files")) == 250_000


def test_a_file_name_that_is_not_utf8_is_spelt_out(probe):
    outcome = probe.run(python("import os; step.observe('x', {'name': os.fsdecode(b'caf\\xe9')})"))
    assert outcome.last("x") == {"name": "caf\\xe9"}


def test_200_mb_of_output_keeps_its_head_its_tail_and_its_end(probe):
    outcome, log = run(probe, command("echo first; yes 'é line' | head -c 200000000; echo last; exit 0", timeout=240))
    finished = outcome.last("finished")
    assert (outcome.ending, finished["exit_code"], finished["cut"]) == ("completed", 0, True)
    assert log.startswith("first\n") and log.endswith("last\n") and "bytes are left out" in log
    assert 2 * limits.MIB <= len(log.encode()) < 2 * limits.MIB + 200 and "\ufffd" not in log
    assert (probe.job_folder / "steps/work/journal").stat().st_size < 3 * limits.MIB


def test_binary_output_and_progress_bars_become_plain_text(probe):
    line = r"head -c 3000000 /dev/urandom; printf '\033[31m\n 10%%\r 90%%\r\033[0mdone\n'"
    outcome, log = run(probe, command(line))
    assert outcome.ending == "completed" and log.endswith(" 10%\n 90%\ndone\n")
    assert not set(log) & set("\0\x1b\r")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_ending_the_caller_ends_the_tree(tmp_path, number):
    code = f"""
import signal
from remote.local import LocalProbe
from tests.remote.script import DAEMONS, command
signal.signal(signal.SIGINT, signal.default_int_handler)
with LocalProbe({str(tmp_path)!r}, "job") as probe:
    probe.run(command(DAEMONS + "echo 1 > ready; sleep 120", workdir={str(tmp_path)!r}))
"""
    caller = subprocess.Popen([sys.executable, "-c", code], cwd=Path(__file__).parents[2], stderr=subprocess.DEVNULL)
    numbers_in(tmp_path / "ready", 1)
    caller.send_signal(number)
    assert caller.wait() == -number
    wait_for(lambda: not any(map(alive, numbers_in(tmp_path / "pids", 3))), "the tree to end")


def test_a_damaged_copy_of_the_probe_is_replaced(probe):
    probe.run(command("true", "a"))
    probe.close()
    [cached] = probe.home.glob("*.zip")
    whole = cached.read_bytes()
    cached.write_bytes(whole[:5000] + b"damaged" + whole[5007:])
    assert probe.run(command("true", "b")).ending == "completed"
    [replaced] = (path.read_bytes() for path in probe.home.glob("probe-*"))
    assert replaced[:32] == hashlib.sha256(replaced[32:]).digest()


def test_every_module_of_the_probe_loads_on_the_oldest_python_here(tmp_path):
    """Python 3.8 where pyenv or PATH has it; ruff holds the syntax to 3.8 everywhere."""
    pyenv = os.environ.get("PYENV_ROOT", os.path.expanduser("~/.pyenv"))
    found = [*glob.glob(f"{pyenv}/versions/3.8*/bin/python"), shutil.which("python3.8"), sys.executable]
    oldest = next(path for path in found if path and not subprocess.run([path, "-V"], capture_output=True).returncode)
    modules = [name[:-3].replace("/", ".") for name in bundle.sources() if name.endswith(".py")]
    # The built-in tests run in a Python with PyTorch, which this one need not have: a stand-in lets them load.
    code = f"""import importlib, sys, unittest.mock
sys.modules["torch"] = sys.modules["torch.distributed"] = unittest.mock.MagicMock()
for name in {modules}: importlib.import_module(name)"""
    with LocalProbe(tmp_path, "job", python=oldest) as probe:
        outcome = probe.run(python(code))
        assert (outcome.ending, outcome.detail) == ("completed", "")
        assert probe.run(Step(name="hello", task="hello")).last("hello")["exit_code"] == 0
