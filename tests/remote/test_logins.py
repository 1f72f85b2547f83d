"""Logins that start tmux, insist on a terminal, or lose their processes at logout."""

import os
import signal
import subprocess

import pytest

from remote.actions import check_connection
from remote.visits import visit
from tests.remote.script import command, numbers_in, parent_of, python
from tests.support.jobs import log_text, run_to_end
from tests.support.programs import need, wait_for

# As rental marketplaces write it into .bashrc.
STARTS_TMUX = """
if [ ! -e "$HOME/.no_auto_tmux" ] && [[ -z "$TMUX" ]]; then
  tmux attach-session -t ssh_tmux || tmux new-session -s ssh_tmux; exit
fi
"""
NEEDS_TERMINAL = """[ -t 0 ] || { echo "Error: Your SSH client doesn't support PTY"; exit 1; }"""


@pytest.fixture
def check(cast, ssh_host):
    return lambda: check_connection(actor=cast.operator, host=ssh_host)


@pytest.fixture
def tmux(openssh, tmp_path_factory):
    """The variables that give tmux a server of this test's own."""
    own = {"TMUX_TMPDIR": str(tmp_path_factory.mktemp("tmux")), "TERM": "xterm"}
    program = need("tmux")
    yield own
    subprocess.run([program, "kill-server"], env=own, capture_output=True)


def test_what_follows_tmux_in_an_interactive_login_is_used(openssh, start, tmux):
    openssh.set_environment(tmux)
    (openssh.home / ".bashrc").write_text(f"case $- in *i*) ;; *) return ;; esac{STARTS_TMUX}export CONDA=ready\n")
    assert log_text(run_to_end(start(command('echo "$CONDA<$TMUX$STY>"')).pk)) == "ready<>\n"


def test_tmux_ahead_of_every_command_is_named_with_its_cure(openssh, check, tmux):
    (openssh.home / ".bashrc").write_text(STARTS_TMUX)
    openssh.set_environment(tmux | {"BASH_ENV": str(openssh.home / ".bashrc")})
    refused = check()
    assert refused.cause == "probe_failed" and "touch ~/.no_auto_tmux" in refused.message
    (openssh.home / ".no_auto_tmux").touch()
    assert check().ok


def test_tmux_on_a_forced_terminal_is_named_too(openssh, check, tmux, monkeypatch):
    monkeypatch.setattr("remote.agent.REPLY_SECONDS", 5)
    variables = " ".join(f"{name}={value}" for name, value in tmux.items())
    openssh.set_environment({}, before=f"{NEEDS_TERMINAL}; exec env {variables} tmux new-session")
    assert "starts tmux" in check().message


@pytest.mark.parametrize("before, saying", [("exit", "ended"), ("echo Log in as ubuntu; exit 142", "Log in as ubuntu")])
def test_a_login_that_runs_no_command_is_not_taken_for_a_missing_python(openssh, check, before, saying):
    openssh.set_environment({}, before=before)
    refused = check()
    assert refused.cause == "probe_failed" and saying in refused.message


@pytest.mark.parametrize(
    "before",
    [
        NEEDS_TERMINAL,
        """[ -t 0 ] || { echo "the input device is not a TTY" >&2; exit 1; }""",
        """[ -n "$WRAPPED" ] || WRAPPED=1 exec script -qec "/bin/sh $0" /dev/null""",
    ],
    ids=["gateway", "docker exec -it", "session recorder"],
)
def test_a_forced_terminal_carries_every_byte(openssh, start, script, before):
    need("script")
    openssh.set_environment({}, before=before)
    code = f"step.attach(bytes(range(256)) * 999, 'all'); step.note(str(len({'x' * 99999!r})))"
    job = run_to_end(start(python(code)).pk, seconds=40)
    assert (job.state, log_text(job)) == ("finished", "99999\n")
    assert script.stored[0].attachments["all"].read() == bytes(range(256)) * 999


def test_a_gateway_that_gives_only_a_shell_is_named(openssh, check, monkeypatch):
    monkeypatch.setattr("remote.agent.REPLY_SECONDS", 3)
    openssh.set_environment({}, before=f"{NEEDS_TERMINAL}; exec /bin/sh -i")
    refused = check()
    assert refused.cause == "probe_failed" and "own SSH port" in refused.message


@pytest.fixture
def logind(openssh):
    """Simulated: a session of a logind with these settings, as `busctl` prints them."""

    def configure(kill, only=(), exclude=("nobody",)):
        lists = [" ".join([f"as {len(users)}", *(f'"{user}"' for user in users)]) for users in (only, exclude)]
        busctl = openssh.home / ".local/bin/busctl"
        busctl.write_text(f"#!/bin/sh\nprintf '%s\\n' 'b {kill}' '{lists[0]}' '{lists[1]}'\n")
        busctl.chmod(0o755)
        openssh.set_environment({"XDG_SESSION_ID": "7"})

    return configure


def test_the_connection_test_warns_of_kill_user_processes(openssh, logind, check):
    me = [openssh.login]
    for settings, warned in [
        (("true",), True),
        (("false",), False),
        (("false", me), True),
        (("true", ["another"]), False),
        (("true", me, me), False),
    ]:
        logind(*settings)
        result = check()
        assert (result.ok, "KillExcludeUsers" in result.message) == (True, warned), settings


@pytest.mark.parametrize("signals", [(signal.SIGTERM, signal.SIGHUP), (signal.SIGKILL,)])
@pytest.mark.parametrize("kill", ["true", "false"])
def test_a_step_that_logind_ended_says_so(openssh, start, logind, signals, kill):
    logind(kill)
    job = start(python("import os; step.run(f'echo {os.getpid()} > pids; sleep 120')"))
    wait_for(lambda: (visit(job.pk), (openssh.home / "pids").exists())[1], "the step")
    supervisor = parent_of(numbers_in(openssh.home / "pids", 1)[0])
    for number in signals:
        os.kill(supervisor, number)
    job = run_to_end(job.pk)
    assert (job.state, "KillUserProcesses" in job.reason) == ("interrupted", kill == "true")
