"""Work out the environment of a step: the login shell's, then `secrets_file`, `env` and `activate`."""

from __future__ import annotations

import os
import pwd
import re
import select
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Mapping, Sequence

from . import activations, processes, secrets_file
from .containers import Container, Unavailable
from .journal import StepFolder
from .masking import SHORTEST, Masker

_LOGIN_SECONDS = 20.0
_MAX_OUTPUT = 16 * 2**20
_MAX_SHOWN = 2**16
_OURS = "RACKPROOF_SETUP"
_INSIDE = "/dev/null,0,0"  # as $TMUX and $STY: start-up files start neither tmux nor screen inside one
_SHELLS_OWN = ("_", "OLDPWD", "SHLVL", "PS1", "PROMPT_COMMAND")
_ONLY_INSIDE = re.compile(r"PATH|HOME|LD_\w+")  # meant for a container, they would break its engine
_DUMP = 'import os,sys;sys.stdout.buffer.write(b"".join(k+b"="+v+b"\\0" for k,v in os.environb.items()))'

# `activate` runs inside the login shell itself, because `conda`, `module` and `nvm` are functions of that shell.
# The trap sees a failure on any of its own lines, but not inside what they source, where failures are routine.
_SCRIPT = """
unset HISTFILE; set +eu
[ "$TMUX" != {inside} ] || unset TMUX STY
rackproof_part() {{ printf '<%s>%s' {nonce} "$1"; }}
rackproof_dump() {{
  rackproof_part "$1="; {dump}; rackproof_part end=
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

    def __init__(self, shell: Mapping[str, Any], own: Mapping[str, str], login: bool, folder: StepFolder) -> None:
        self.start = Path(os.path.expanduser("~") if login else os.getcwd())
        self.workdir = Path(self.start, os.path.expanduser(shell["workdir"]))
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

        contained, once = shell.get("container"), shell.get("once") and not self.problems
        activation = activations.kept(folder.job_folder, shell) if once and shell["activate"] else None
        activate = "" if activation else shell["activate"]
        if activate and "workdir" in self.problems:
            activate, self.problems["activate"] = "", "It was not run, since it runs in `workdir`."

        base = {**os.environ, **own}
        on_host = {name: value for name, value in added.items() if not (contained and _ONLY_INSIDE.fullmatch(name))}
        parts = self._ask_shells(base, on_host, "" if contained else activate, login)
        logged_in = _variables(parts["login"]) if "login" in parts else base
        self.environment = {**logged_in, **on_host}
        # A container has its image's variables in place of the login's. None unsets one.
        self.inside: dict[str, str | None] = {name: logged_in[name] for name in shell["secrets"] if name in logged_in}
        self.inside.update(added)
        self.container = Container(contained, folder, self.workdir, self.environment) if contained else None
        if self.container and activate:
            parts = self._ask_container(self.container, activate)

        before, after = (_variables(parts.get(name, parts.get("plain", b""))) for name in ("plain", "active"))
        seen = (base, logged_in, from_file, added, after)
        self.masker = Masker({stage[name] for stage in seen for name in shell["secrets"] if name in stage})
        if activate and "container" not in self.problems:
            activation = activations.between(before, after, self._how_activate_failed(parts))
            if once and self._lasts(activation, shell["secrets"]):
                activations.keep(folder.job_folder, shell, activation)
        if activation:
            self._apply(activation, shell["secrets"])
        self.inside.update(own)
        self.environment.update(own, PWD=str(self.workdir))
        for name in shell["secrets"]:
            if 0 < len(self.environment.get(name, "")) < SHORTEST:
                self.notes.append(f"{name} is too short to be masked in this log.")

    def _how_activate_failed(self, parts: Mapping[str, bytes]) -> str:
        if parts.get("status") == b"0" and "active" in parts:
            return "" if parts["active"] else "What it set could not be read, since `env -0` does not work there."
        said = self.masker.text(parts.get("said", b"").decode(errors="replace")).strip()
        status = parts.get("status", b"0").decode(errors="replace")
        what = "did not run to its end" if status == "0" else f"exited with {status}"
        if said:
            self.notes.append(f"`activate` {what}. It printed:\n{said[-_MAX_SHOWN:]}")
        return f"It {what}: {said[-1000:]}" if said else f"It {what}."

    def _lasts(self, activation: activations.Activation, secrets: Sequence[str]) -> bool:
        """No secret is written to disk, and a process such as an agent ends with its step. Both take a new run."""
        if any(name in secrets or self.masker.spans(value) for name, value in activation.changed.items()):
            return False
        return bool(self.container) or processes.descendants(os.getppid()) <= {os.getpid()}

    def _apply(self, activation: activations.Activation, secrets: Sequence[str]) -> None:
        if activation.problem:
            self.problems["activate"] = activation.problem
        if self.container:
            self.inside.update(activation.changed, **dict.fromkeys(activation.unset))
            self.environment.update({name: activation.changed[name] for name in secrets if name in activation.changed})
        else:
            self.environment = activation.applied_to(self.environment)

    def _ask_container(self, container: Container, activate: str) -> dict[str, bytes]:
        mark, passed = _script({}, activate, self.workdir, "command -p env -0")
        try:
            arguments, environment = container.command(f'eval "${_OURS}"', {**self.inside, **passed}, self.workdir)
        except Unavailable as why:
            self.problems["container"] = str(why)
            return {}
        return _parts(_capture(arguments[0], arguments, "", environment, mark), mark)

    def _ask_shells(self, base: dict[str, str], added: dict[str, str], activate: str, login: bool) -> dict[str, bytes]:
        dump = f"/usr/bin/env -0 2>/dev/null || {shlex.quote(sys.executable)} -E -S -c {shlex.quote(_DUMP)}"
        mark, passed = _script(added, activate, self.workdir, dump)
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
            parts = _parts(output, mark)
            if "plain" in parts:
                return parts
            if login and index < 2:
                which = "interactive login shell" if index == 0 else "login shell"
                self.notes.append(f"The {which} exited or hung while starting, so its environment is not used.")
        return {}


def _script(added: Mapping[str, str], activate: str, workdir: Path, dump: str) -> tuple[bytes, dict[str, str]]:
    """What stands between the parts of its output, and the variables that hold the script and its arguments."""
    nonce = os.urandom(12).hex()
    mark = f"<{nonce}>".encode()  # never whole in the script, which is itself in the environment that it prints
    # Values travel in the environment, which unlike a command line only this user can read.
    passed = {f"{_OURS}_{index}": f"{name}={value}" for index, (name, value) in enumerate(added.items())}
    exports = "\n".join(f'command export "${name}"' for name in passed)
    script = _SCRIPT.format(nonce=nonce, exports=exports, inside=_INSIDE, dump=dump)
    passed.update({_OURS: script, f"{_OURS}_ACTIVATE": activate, f"{_OURS}_WORKDIR": str(workdir)})
    return mark, passed


def _parts(output: bytes, mark: bytes) -> dict[str, bytes]:
    sections = output.split(mark)[1:]
    if sections and sections[-1].startswith(b"active="):
        del sections[-1]  # cut short
    return {key.decode(): value for key, _, value in (section.partition(b"=") for section in sections)}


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
