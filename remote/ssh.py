"""Reach a host's Python over SSH, trusting only pinned host keys, and name the cause when that fails."""

import asyncio
import os
import socket
import threading
from collections.abc import Collection, Coroutine
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import asyncssh

from remote import keys
from remote.agent import Agent, Cause, NeedsTerminal, Unreachable, python_arguments

CONNECT_SECONDS = 15.0
_KEEPALIVE_SECONDS = 10
_HOST_KEY_KINDS = (
    "ssh-ed25519",
    "ecdsa-sha2-nistp256",
    "ecdsa-sha2-nistp384",
    "ecdsa-sha2-nistp521",
    "rsa-sha2-512",
    "rsa-sha2-256",
)

Result = TypeVar("Result")

_loops: dict[int, asyncio.AbstractEventLoop] = {}  # by process id: a forked worker does not inherit the thread
_loops_lock = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class Hop:
    address: str
    port: int
    login: str
    host_key: str


@dataclass(frozen=True, kw_only=True)
class Route:
    host: Hop
    jump: Hop | None = None
    python: str
    private_key: str = field(repr=False)
    jump_private_key: str = field(repr=False, default="")  # where the jump host knows another key


@dataclass
class SeenKeys:
    """The host keys that were shown and are not the pinned ones."""

    host: str = ""
    jump: str = ""


def loop() -> asyncio.AbstractEventLoop:
    """The one loop that carries all of this process's connections."""
    with _loops_lock:
        if os.getpid() not in _loops:
            _loops[os.getpid()] = asyncio.new_event_loop()
            threading.Thread(target=_loops[os.getpid()].run_forever, name="ssh", daemon=True).start()
        return _loops[os.getpid()]


def open_agent(route: Route, job_id: str, seen: SeenKeys, *, first_use: bool = False) -> Agent:
    """`first_use` trusts a machine that has no pinned key yet; its key is then in `seen`."""
    try:
        return _open_agent(route, job_id, seen, first_use, terminal=False)
    except NeedsTerminal:
        return _open_agent(route, job_id, seen, first_use, terminal=True)


def admits(route: Route, *, refusals: Collection[Cause] = (Cause.KEY_REJECTED,)) -> bool:
    """Whether the host lets the route's key in. Raises Unreachable where neither that nor a refusal is proven."""
    with closing(SshPipes()) as pipes:
        try:
            _wait(pipes.log_in(route, SeenKeys(), first_use=False))
        except Unreachable as trouble:
            if trouble.cause not in refusals or (route.jump and not pipes.hops_passed):
                raise
            return False
    return True


def _open_agent(route: Route, job_id: str, seen: SeenKeys, first_use: bool, terminal: bool) -> Agent:
    pipes = SshPipes()
    try:
        _wait(pipes.open(route, seen, first_use, terminal))
    except BaseException:
        pipes.close()
        raise
    return Agent(pipes, job_id, python=route.python, terminal=terminal)


class SshPipes:
    _process: asyncssh.SSHClientProcess[bytes]
    _draining: asyncio.Task[None]

    def __init__(self) -> None:
        self._connections: list[asyncssh.SSHClientConnection] = []
        self._errors = b""

    async def log_in(self, route: Route, seen: SeenKeys, first_use: bool) -> None:
        for role, hop, own_key in (("jump", route.jump, route.jump_private_key), ("host", route.host, "")):
            if hop:
                key = asyncssh.import_private_key(own_key or route.private_key)
                self._connections.append(await self._connect(hop, key, _Client(hop, role, seen, first_use)))

    @property
    def hops_passed(self) -> int:
        return len(self._connections)

    async def open(self, route: Route, seen: SeenKeys, first_use: bool, terminal: bool) -> None:
        await self.log_in(route, seen, first_use)
        *flags, code = python_arguments()
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                command = f"{route.python} {' '.join(flags)} '{code}'"
                self._process = await self._connections[-1].create_process(
                    command, encoding=None, term_type="xterm" if terminal else None
                )
        except TimeoutError:
            raise Unreachable(Cause.TIMED_OUT, "The connection timed out: the host opened no session.") from None
        except (asyncssh.Error, OSError):
            raise Unreachable(Cause.PROBE_FAILED, "The host accepted the key, but lets it run no command.") from None
        self._draining = asyncio.create_task(self._drain_errors())

    def send(self, content: bytes) -> None:
        def write() -> None:
            with suppress(asyncssh.Error, OSError):  # the reply's absence tells
                self._process.stdin.write(content)

        loop().call_soon_threadsafe(write)

    def receive(self, seconds: float) -> bytes:
        async def read() -> bytes:
            async with asyncio.timeout(seconds):
                with suppress(asyncssh.Error, OSError):
                    return await self._process.stdout.read(2**20)
            return b""

        return _wait(read())

    def last_words(self) -> str:
        _wait(asyncio.wait([self._draining], timeout=1))
        return self._errors.decode(errors="replace")

    def close(self) -> None:
        for connection in reversed(self._connections):
            loop().call_soon_threadsafe(connection.close)

    async def _drain_errors(self) -> None:
        with suppress(asyncssh.Error, OSError):
            while chunk := await self._process.stderr.read(65536):
                self._errors = (self._errors + chunk)[-2000:]

    async def _connect(self, hop: Hop, key: asyncssh.SSHKey, client: "_Client") -> asyncssh.SSHClientConnection:
        who = "jump host" if client.role == "jump" else "host"
        if not hop.host_key and not client.first_use:
            raise Unreachable(Cause.HOST_KEY_UNKNOWN, f"The {who}'s key is not pinned yet. Staff must test it first.")
        pinned = [asyncssh.import_public_key(hop.host_key)] if hop.host_key else []
        # The pinned kind first, then the others, so that a machine with only a new kind of key can show it.
        kinds = sorted(_HOST_KEY_KINDS, key=lambda kind: not pinned or kind.encode() not in pinned[0].sig_algorithms)
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                return await asyncssh.connect(
                    hop.address,
                    hop.port,
                    tunnel=self._connections[-1] if self._connections else None,
                    username=hop.login,
                    client_factory=lambda: client,
                    client_keys=[key],
                    preferred_auth="publickey",
                    known_hosts=(pinned, [], []),
                    server_host_key_algs=kinds,
                    encryption_algs="^aes256-gcm@openssh.com",  # first: asyncssh's ChaCha20 costs twice as much
                    keepalive_interval=_KEEPALIVE_SECONDS,
                    keepalive_count_max=3,
                    # Nothing of the account that runs the portal.
                    config=None,
                    agent_path=None,
                    gss_host=None,
                    x509_trusted_certs=None,
                )
        except (asyncssh.Error, OSError, UnicodeError) as error:
            raise Unreachable(*_explain(error, who, hop.login, not_ssh=client.met_no_ssh)) from None


class _Client(asyncssh.SSHClient):
    def __init__(self, hop: Hop, role: str, seen: SeenKeys, first_use: bool) -> None:
        self.role, self.first_use = role, first_use
        self._hop, self._seen = hop, seen
        self._connection: asyncssh.SSHClientConnection | None = None

    def connection_made(self, conn: asyncssh.SSHClientConnection) -> None:
        self._connection = conn

    @property
    def met_no_ssh(self) -> bool:
        """The port took the connection, and no SSH server greeted."""
        return self._connection is not None and not self._connection.get_extra_info("server_version")

    def validate_host_public_key(self, host: str, addr: str, port: int, key: asyncssh.SSHKey) -> bool:
        """Asked only about a key that is not the pinned one."""
        setattr(self._seen, self.role, keys.as_text(key))
        return self.first_use and not self._hop.host_key


def _explain(error: Exception, who: str, login: str, *, not_ssh: bool) -> tuple[Cause, str]:
    """Teams read these too, so they name no address."""
    through_jump = isinstance(error, asyncssh.ChannelOpenError)
    reason = error.reason if isinstance(error, asyncssh.Error) else os.strerror(getattr(error, "errno", 0) or 0)
    advice = "Check that the port number is SSH's, and that its server is running."
    if not_ssh and isinstance(error, TimeoutError):
        silent = f"the {who}'s port is open, but no SSH server answered there within {CONNECT_SECONDS:g} s"
        return Cause.TIMED_OUT, f"The connection timed out: {silent}. {advice}"
    if not_ssh and reason != "Unsupported SSH version":
        return Cause.UNREACHABLE, f"The {who}'s port answers, but not as an SSH server. {advice}"
    if isinstance(error, TimeoutError) or (through_jump and "timed out" in reason):
        return Cause.TIMED_OUT, f"The connection timed out: the {who} did not answer within {CONNECT_SECONDS:g} s."
    # With several addresses for one name, asyncio gives one plain OSError that lists their failures.
    if isinstance(error, ConnectionRefusedError) or "refused" in reason or "Connect call failed" in _joined(error):
        return Cause.REFUSED, f"The connection was refused: nothing listens on the {who}'s SSH port."
    if isinstance(error, socket.gaierror | UnicodeError):
        return Cause.UNKNOWN_ADDRESS, f"The {who}'s address is not known to DNS."
    if isinstance(error, asyncssh.HostKeyNotVerifiable):
        return Cause.HOST_KEY_CHANGED, f"The host key changed: the {who} is refused until staff accept its new key."
    if isinstance(error, asyncssh.PermissionDenied):
        return Cause.KEY_REJECTED, f"The key was rejected: the {who} does not accept the portal's key for {login}."
    if through_jump:
        return Cause.UNREACHABLE, f"The jump host does not forward to the host: {reason[:200]}."
    return Cause.UNREACHABLE, f"No SSH connection to the {who} could be made: {reason[:200]}."


def _joined(error: Exception) -> str:
    return str(error) if type(error) is OSError and error.errno is None else ""


def _wait(work: Coroutine[Any, Any, Result]) -> Result:
    return asyncio.run_coroutine_threadsafe(work, loop()).result()
