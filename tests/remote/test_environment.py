"""The environment of a step, and the secrets in it."""

import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from remote.probe import secrets_file
from remote.probe.masking import MaskedStream, Masker
from tests.remote.script import command, python
from tests.support.jobs import log_text, run_to_end

TOKEN = "sample-token-0123456789"
BASHRC = f"""
case $- in *i*) ;; *) return ;; esac
echo Welcome to the cluster; echo warning >&2
export TOKEN={TOKEN} FROM_BASHRC=interactive OVERRIDDEN=bashrc
pick() {{ export PICKED=$1; }}
"""


def test_steps_get_the_interactive_login_shell_and_its_functions(start, script, openssh):
    (openssh.home / ".bashrc").write_text(BASHRC)
    (openssh.home / "my work").mkdir()
    line = 'echo "$FROM_BASHRC $PICKED $OVERRIDDEN $TOKEN $RACKPROOF_RUN_ID $PWD"'
    shell = {"workdir": "~/my work", "activate": "pick gpu; cd /", "env": {"OVERRIDDEN": "$(it's)"}}
    job = run_to_end(start(command(line, secrets=["TOKEN"], **shell)).pk)

    assert log_text(job) == f"interactive gpu $(it's) *** {job.pk} {openssh.home}/my work\n"
    kept = b"".join(path.read_bytes() for path in (openssh.home / ".rackproof/jobs").rglob("*") if path.is_file())
    assert b"interactive" in kept and TOKEN.encode() not in kept
    assert TOKEN not in str(list(job.events.values_list("data")))


def test_a_bashrc_that_replaces_the_shell_falls_back_and_says_so(start, openssh):
    (openssh.home / ".bashrc").write_text("export EARLY=yes\ncase $- in *i*) exec sh ;; esac\n")
    log = log_text(run_to_end(start(command("echo $EARLY")).pk))
    assert "interactive login shell exited" in log and log.endswith("\nyes\n")


def test_another_login_shell_hands_its_environment_to_bash(start, openssh):
    openssh.set_environment({"SHELL": "/bin/sh"})
    (openssh.home / ".bashrc").write_text("export FROM_PROFILE=yes\n")
    job = start(command("echo $FROM_PROFILE $BASHISM", activate="[[ a == a ]] && export BASHISM=too"))
    assert log_text(run_to_end(job.pk)) == "yes too\n"


@pytest.mark.parametrize(
    "activate, problem",
    [
        ("source sound.sh", None),
        ("false || true\nexport A=1", None),
        ("source missing.sh", "missing.sh: No such file"),
        ("source missing.sh\nexport A=1", "missing.sh: No such file"),
        ("false | cat", "exited with 1"),
        ("exit 0", "did not run to its end"),
        ("echo 'unclosed", "exited with 2"),
        ("echo $TOKEN; false", "exited with 1: ***"),
    ],
)
def test_a_failing_activate_is_reported(probe, tmp_path, activate, problem):
    (tmp_path / "sound.sh").write_text("grep -q nothing /dev/null\nexport A=1\n")
    code = "step.observe('shell', {'problems': step.shell_problems, 'kept': 'TOKEN' in step.environment})"
    seen = probe.run(python(code, activate=activate, env={"TOKEN": TOKEN}, secrets=["TOKEN"])).last("shell")
    assert seen["kept"]
    assert problem in seen["problems"]["activate"] if problem else seen["problems"] == {}
    assert "PATH=" not in str(seen)


def test_nothing_runs_elsewhere_when_the_workdir_is_missing(probe):
    code = "step.observe('seen', {'problems': step.shell_problems, 'code': step.run('true').exit_code})"
    seen = probe.run(python(code, workdir="~/missing", secrets_file="~/none.env")).last("seen")
    assert (sorted(seen["problems"]), seen["code"]) == (["secrets_file", "workdir"], 126)


@pytest.mark.parametrize("workdir", ["~/missing", "~/a file"])
def test_activate_runs_in_the_workdir_or_not_at_all(probe, tmp_path, workdir):
    (tmp_path / "a file").touch()
    seen = probe.run(python("step.observe('seen', step.shell_problems)", workdir=workdir, activate="touch ~/ran"))
    assert not (tmp_path / "ran").exists()
    assert "was not run" in seen.last("seen")["activate"]


def test_a_secret_is_masked_across_chunks_and_in_all_evidence(probe, tmp_path):
    (tmp_path / "secrets.env").write_text(f"TOKEN={TOKEN}\n")
    code = """
token = step.environment["TOKEN"]
split = step.run('printf "<${TOKEN:0:9}"; sleep 0.2; echo "${TOKEN:9}>"; echo $TOKEN > file')
step.observe("seen", {"output": split.output, token: [token]})
step.note(token); step.progress(1, 1, token); step.attach("file", "file")
raise ValueError(token)
"""
    events = []
    outcome = probe.run(
        python(code, secrets=["TOKEN"], secrets_file="secrets.env"), lambda *event: events.append(event)
    )
    assert outcome.last("seen") == {"output": "<***>\n", "***": ["***"]}
    assert outcome.detail.endswith("ValueError: ***")
    assert outcome.attachments["file"].read() == b"*" * len(TOKEN) + b"\n"
    assert TOKEN[:9] not in str(events) and TOKEN[9:] not in str(events)


def test_a_short_secret_corrupts_no_digest_or_number():
    digest = hashlib.sha256(b"").hexdigest()
    masker = Masker(["1", digest[20:24]])
    assert masker.data({"n": 1, "text": f"1 of 100 {digest} pin {digest[20:24]}"}) == {
        "n": 1,
        "text": f"1 of 100 {digest} pin ***",
    }


@given(st.lists(st.text("xyé", min_size=4, max_size=6), max_size=3), st.text("xyé ", max_size=40), st.integers(1, 7))
def test_masking_does_not_depend_on_how_output_is_chunked(secrets, text, size):
    stream, raw = MaskedStream(Masker(secrets)), text.encode()
    masked = "".join(stream.feed(raw[at : at + size]) for at in range(0, len(raw), size)) + stream.feed(b"", last=True)
    assert masked == Masker(secrets).text(text)
    assert not any(secret in masked for secret in secrets)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_secrets_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    text = '# keys\nexport A=one#1 # why\n\n B = \'two $(x)\' \nC="3\\"\n3"\nD=\nE=é '
    (tmp_path / "env").write_text(text, encoding=encoding, newline=newline)
    assert secrets_file.read(tmp_path / "env") == ({"A": "one#1", "B": "two $(x)", "C": '3"\n3', "D": "", "E": "é"}, "")


def test_a_secret_is_never_guessed_at(tmp_path):
    (tmp_path / "env").write_bytes(b"A=caf\xe9\n")
    assert secrets_file.read(tmp_path / "env") == ({"A": "caf\udce9"}, "")
    (tmp_path / "env").write_bytes("A=secret".encode("utf-16")[:-1])
    values, problem = secrets_file.read(tmp_path / "env")
    assert values == {} and "cut short" in problem


@pytest.mark.parametrize("line", [TOKEN, f"B='{TOKEN}", f"B=$(cat {TOKEN})"])
def test_a_bad_line_of_a_secrets_file_is_named_but_never_quoted(tmp_path, line):
    (tmp_path / "env").write_text(f"A=1\n{line}\nC=3\n")
    values, problem = secrets_file.read(tmp_path / "env")
    assert values == {"A": "1", "C": "3"}
    assert problem.startswith("Line 2 ") and TOKEN not in problem
