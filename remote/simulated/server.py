"""Real SSH servers on loopback for the demo. They need only Python; their commands run as you, unsandboxed."""

import asyncio
import os
import pwd
import shlex
import shutil
import socket
import sys
import threading
from collections.abc import Coroutine, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import asyncssh

from remote import keys

_SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"

Result = TypeVar("Result")


def make_home(home: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """Furnish a home folder, and return the whole environment of a login to it.

    `python3` there is this interpreter. A given PATH comes first, and .profile restores it after /etc/profile.
    """
    programs = home / ".local" / "bin"
    programs.mkdir(parents=True, exist_ok=True)
    for name in ("python3", "python"):
        # A script, since a link to a virtual environment's interpreter would leave that environment.
        draft = programs / f".{name}"
        draft.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
        draft.chmod(0o755)
        draft.replace(programs / name)
    given = [folder for folder in environment.get("PATH", "").split(":") if folder]
    system = _SYSTEM_PATH.split(":")
    path = dict.fromkeys([*(folder for folder in given if folder not in system), str(programs), *system])
    whole = {
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "SHELL": shutil.which("bash", path=_SYSTEM_PATH) or "/bin/sh",
        "RACKPROOF_HOME": str(home / ".rackproof"),
        **environment,
        "PATH": ":".join(path),
    }
    exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in whole.items())
    (home / ".profile").write_text(f'{exports}if [ -f "$HOME/.bashrc" ]; then . "$HOME/.bashrc"; fi\n')
    return whole


def _own_login() -> str:
    """Commands run as this user, and the access step compares their user with the login."""
    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:  # as in a container that was started with a bare number
        return str(os.getuid())


class SimulatedHost:
    login = _own_login()
    port = 0

    def __init__(self, folder: Path, environment: Mapping[str, str]) -> None:
        self.folder = folder.absolute()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.home = self.folder / "home"
        self.environment = make_home(self.home, environment)
        key_file, self._authorized = self.folder / "host_key", self.folder / "authorized_keys"
        if not key_file.exists():
            draft = key_file.with_suffix(".new")
            draft.touch(mode=0o600)
            draft.write_text(keys.new_key_pair("simulated")[0])
            draft.replace(key_file)
        self.private_key = asyncssh.read_private_key(key_file)
        self.host_key = keys.as_text(self.private_key)
        self._authorized.touch(mode=0o600)

    def authorize(self, public_key: str) -> None:
        key = asyncssh.import_public_key(public_key)
        if not self.accepts(key):
            with self._authorized.open("a") as file:
                file.write(f"{keys.as_text(key)}\n")

    def accepts(self, key: asyncssh.SSHKey) -> bool:
        files = [path for path in (self._authorized, self.home / ".ssh" / "authorized_keys") if path.exists()]
        lines = (line for path in files for line in path.read_text(errors="replace").splitlines())
        return any(line.split()[:2] == keys.as_text(key).split() for line in lines)

    async def run(self, session: asyncssh.SSHServerProcess[bytes]) -> None:
        if session.command is None:
            session.stderr.write(b"This simulated host runs commands only.\n")
            session.exit(1)
            return
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            *("/bin/sh", "-c", session.command),
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd=self.home,
            env=self.environment,
            start_new_session=True,
        )
        assert process.stdin and process.stdout and process.stderr
        feeding = asyncio.create_task(_copy(session.stdin, process.stdin))
        feeding.add_done_callback(lambda _, stdin=process.stdin: stdin.close())  # type: ignore[misc]
        await asyncio.gather(_copy(process.stdout, session.stdout), _copy(process.stderr, session.stderr))
        code = await process.wait()
        feeding.cancel()
        session.exit(code if code >= 0 else 128 - code)


class _Server(asyncssh.SSHServer):
    """One login, by key. asyncssh refuses forwarding and SFTP unless they are asked for."""

    def __init__(self, host: SimulatedHost, connections: set[asyncssh.SSHServerConnection]) -> None:
        self._host, self._connections = host, connections

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._connection = conn
        self._connections.add(conn)

    def connection_lost(self, exc: Exception | None) -> None:
        self._connections.discard(self._connection)

    def public_key_auth_supported(self) -> bool:
        return True

    def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        return username == self._host.login and self._host.accepts(key)


class SimulatedHosts:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="simulated-hosts", daemon=True)
        self._thread.start()
        self._listeners: list[asyncssh.SSHAcceptor] = []
        self._connections: set[asyncssh.SSHServerConnection] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def add(self, folder: Path, *, environment: Mapping[str, str], port: int = 0) -> SimulatedHost:
        """With port 0, the folder's last port is used again if it is free."""
        host = SimulatedHost(folder, environment)
        port_file = host.folder / "port"
        last = port_file.read_text() if port_file.exists() else ""
        try:
            listener = socket.create_server(("127.0.0.1", port or (int(last) if last.isdecimal() else 0)))
        except OSError:
            if port:
                raise
            listener = socket.create_server(("127.0.0.1", 0))
        host.port = listener.getsockname()[1]
        port_file.write_text(str(host.port))
        self._listeners.append(self._wait(self._listen(host, listener)))
        return host

    def close(self) -> None:
        """Steps that are running go on, as they would on a real host."""
        if not self._loop.is_closed():
            self._wait(self._stop())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    async def _listen(self, host: SimulatedHost, listener: socket.socket) -> asyncssh.SSHAcceptor:
        return await asyncssh.listen(
            sock=listener,
            server_factory=lambda: _Server(host, self._connections),
            server_host_keys=[host.private_key],
            process_factory=host.run,
            encoding=None,
            allow_pty=False,
            agent_forwarding=False,
            gss_host=None,
            x509_trusted_certs=None,
            config=None,
        )

    async def _stop(self) -> None:
        for listener in self._listeners:
            listener.close()
        for connection in list(self._connections):
            connection.abort()
        if sessions := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(sessions, timeout=3)

    def _wait(self, work: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()


async def _copy(source: Any, target: Any) -> None:
    """Reads to the end even when the target is gone, or the process would block for ever."""
    with suppress(asyncssh.Error, OSError):
        while chunk := await source.read(2**18):
            with suppress(asyncssh.Error, OSError):
                target.write(chunk)
                await target.drain()
