"""Work out the environment of a step: the login shell's, then `secrets_file`, `env` and `activate`."""

from __future__ import annotations

import os
import pwd
import select
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Mapping

from . import processes, secrets_file
from .masking import SHORTEST, Masker

_LOGIN_SECONDS = 20.0
_MAX_OUTPUT = 16 * 2**20
_OURS = "RACKPROOF_SETUP"
_INSIDE = "/dev/null,0,0"  # as $TMUX and $STY: start-up files start neither tmux nor screen inside one
_SHELLS_OWN = ("_", "OLDPWD", "SHLVL", "PS1", "PROMPT_COMMAND")
_DUMP = 'import os,sys;sys.stdout.buffer.write(b"".join(k+b"="+v+b"\\0" for k,v in os.environb.items()))'

# `activate` runs inside the login shell itself, because `conda`, `module` and `nvm` are functions of that shell.
# The trap sees a failure on any of its own lines, but not inside what they source, where failures are routine.
_SCRIPT = """
unset HISTFILE; set +eu
[ "$TMUX" != {inside} ] || unset TMUX STY
rackproof_part() {{ printf '<%s>%s' {nonce} "$1"; }}
rackproof_dump() {{
  rackproof_part "$1="; /usr/bin/env -0 2>/dev/null || {python} -E -S -c {dump}; rackproof_part end=
}}
rackproof_dump login
{exports}
rackproof_dump plain
if [ -n "$RACKPROOF_SETUP_ACTIVATE" ]; then
  command cd -- "$RACKPROOF_SETUP_WORKDIR" >/dev/null 2>&1 || exit
  rackproof_failed=0
  if [ -n "$BASH_VERSION" ]; then
    case $RACKPROOF_SETUP_ACTIVATE in *conda*)
      [ "$(type -t conda)" = function ] || [ -z "$CONDA_EXE" ] || eval "$("$CONDA_EXE" shell.bash hook)"
    esac
    set -o pipefail
    trap 'rackproof_last=$?; [ -n "${{BASH_SOURCE-}}" ] || rackproof_failed=$rackproof_last' ERR
  fi
  rackproof_part said=
  eval "$RACKPROOF_SETUP_ACTIVATE" 2>&1
  rackproof_status=$?
  set +eux
  [ "$rackproof_status" != 0 ] || rackproof_status=$rackproof_failed
  rackproof_part "status=$rackproof_status"
  rackproof_dump active
fi
"""


class Setup:
    """`problems` and `notes` are masked already."""

    def __init__(self, shell: Mapping[str, Any], own: Mapping[str, str], login: bool) -> None:
        start = os.path.expanduser("~") if login else os.getcwd()
        self.workdir = Path(start, os.path.expanduser(shell["workdir"]))
        self.problems: dict[str, str] = {}
        self.notes: list[str] = []
        if not os.path.isdir(self.workdir):
            self.problems["workdir"] = f"{self.workdir} is not a folder that this login can reach."
        elif not os.access(self.workdir, os.X_OK):
            self.problems["workdir"] = f"{self.workdir} cannot be entered: Permission denied."

        from_file: dict[str, str] = {}
        if shell["secrets_file"]:
            from_file, problem = secrets_file.read(self.workdir / os.path.expanduser(shell["secrets_file"]))
            if problem:
                self.problems["secrets_file"] = problem
        added = {**from_file, **shell["env"], **own}

        base = {**os.environ, **own}
        activate = "" if "workdir" in self.problems else shell["activate"]
        parts = self._ask_shells(base, added, activate, login)
        stages = [_variables(parts[name]) for name in ("login", "plain", "active") if name in parts]
        plain = {**(stages[0] if stages else base), **added}
        self.environment = {**(stages[-1] if "active" in parts else plain), **own, "PWD": str(self.workdir)}

        seen = (base, from_file, added, *stages)
        self.masker = Masker({stage[name] for stage in seen for name in shell["secrets"] if name in stage})
        for name in shell["secrets"]:
            if 0 < len(self.environment.get(name, "")) < SHORTEST:
                self.notes.append(f"{name} is too short to be masked in this log.")
        if activate != shell["activate"]:
            self.problems["activate"] = "It was not run, since it runs in `workdir`."
        elif activate and (parts.get("status") != b"0" or "active" not in parts):
            said = self.masker.text(parts.get("said", b"").decode(errors="replace")).strip()[-1000:]
            status = parts.get("status", b"0").decode(errors="replace")
            what = "did not run to its end" if status == "0" else f"exited with {status}"
            self.problems["activate"] = f"It {what}: {said}" if said else f"It {what}."

    def _ask_shells(self, base: dict[str, str], added: dict[str, str], activate: str, login: bool) -> dict[str, bytes]:
        nonce = os.urandom(12).hex()
        mark = f"<{nonce}>".encode()  # never whole in the script, which is itself in the environment that it prints
        # Values travel in the environment, which unlike a command line only this user can read.
        passed = {f"{_OURS}_{index}": f"{name}={value}" for index, (name, value) in enumerate(added.items())}
        exports = "\n".join(f'command export "${name}"' for name in passed)
        script = _SCRIPT.format(
            nonce=nonce, inside=_INSIDE, exports=exports, python=shlex.quote(sys.executable), dump=shlex.quote(_DUMP)
        )
        passed.update({_OURS: script, f"{_OURS}_ACTIVATE": activate, f"{_OURS}_WORKDIR": str(self.workdir)})

        bash, run_script = command_shell(base)[0], f'eval "${_OURS}"'
        attempts = [(bash, [bash, "-c", run_script], "")] if activate else []
        if login:
            program = base.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh"
            name = os.path.basename(program)
            command = run_script if name == "bash" else f"exec {bash} -c '{run_script}'"
            # A leading dash makes any shell a login shell; csh takes -l only on its own.
            attempts[:0] = [(program, [f"-{name}", *flags, "-c", command], "") for flags in (["-i"], [])]
            if name.endswith("csh"):  # with -c it sets no prompt, which is how its rc files tell an interactive shell
                attempts[0] = (program, [f"-{name}", "-i"], f"{command}\n")
        for index, (program, arguments, typed) in enumerate(attempts):
            environment, began = {**base, **passed}, time.monotonic()
            output = _capture(program, arguments, typed, environment, mark)
            if login and not index and mark not in output and time.monotonic() - began < _LOGIN_SECONDS:
                output = _capture(program, arguments, typed, {**environment, "TMUX": _INSIDE, "STY": _INSIDE}, mark)
            sections = output.split(mark)[1:]
            parts = {key.decode(): value for key, _, value in (section.partition(b"=") for section in sections)}
            if "plain" in parts:
                if sections[-1].startswith(b"active="):
                    del parts["active"]  # cut short
                return parts
            if login and index < 2:
                which = "interactive login shell" if index == 0 else "login shell"
                self.notes.append(f"The {which} exited or hung while starting, so its environment is not used.")
        return {}


def command_shell(environment: Mapping[str, str]) -> list[str]:
    bash = shutil.which("bash", path=f"{environment.get('PATH', '')}:/usr/bin:/bin".lstrip(":"))
    return [bash, "-o", "pipefail", "-c"] if bash else ["/bin/sh", "-c"]


def _capture(program: str, arguments: list[str], typed: str, environment: dict[str, str], mark: bytes) -> bytes:
    """What a shell prints until it exits. An agent that it starts may keep the pipe open, and lives on."""
    try:
        shell = subprocess.Popen(
            arguments,
            executable=program,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError:
        return b""
    assert shell.stdin and shell.stdout
    with suppress(BrokenPipeError), shell.stdin:
        shell.stdin.write(os.fsencode(typed))
    output, deadline = bytearray(), time.monotonic() + _LOGIN_SECONDS
    # Once `activate` has begun, only the step's own timeout bounds it.
    while len(output) < _MAX_OUTPUT and (time.monotonic() < deadline or mark in output):
        exited = shell.poll() is not None
        if select.select([shell.stdout], [], [], 0 if exited else 0.02)[0]:
            chunk = os.read(shell.stdout.fileno(), 65536)
            if not chunk:
                processes.reap(shell.pid, 0.1)
                return bytes(output)
            output += chunk
        elif exited:
            return bytes(output)
    with suppress(OSError):
        os.killpg(shell.pid, signal.SIGKILL)
    return bytes(output)


def _variables(dump: bytes) -> dict[str, str]:
    pairs = (os.fsdecode(entry).partition("=") for entry in dump.split(b"\0"))
    return {name: value for name, _, value in pairs if name and name not in _SHELLS_OWN and not name.startswith(_OURS)}
