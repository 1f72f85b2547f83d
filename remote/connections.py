"""Keep a job's connection open between visits, so that neither a new step nor a yielded slot costs a handshake."""

import threading
import time
from concurrent.futures import Future, wait
from uuid import UUID

from common.encryption import decrypt
from remote import ssh
from remote.agent import Agent
from remote.models import Host

# Far longer than a crowd makes a job wait: handshakes for dropped connections would lengthen that wait, and drop more.
_IDLE_SECONDS = 300.0

_idle: dict[UUID, "Connection"] = {}
_lock = threading.Lock()


def route_to(host: Host) -> ssh.Route:
    jump = ssh.Hop(address=host.jump_address, port=host.jump_port, login=host.jump_login, host_key=host.jump_host_key)
    return ssh.Route(
        host=ssh.Hop(address=host.address, port=host.port, login=host.login, host_key=host.host_key),
        jump=jump if host.jump_address else None,
        python=host.python,
        private_key=decrypt(host.encrypted_private_key),
        jump_private_key=decrypt((host.made_on or host).encrypted_private_key) if host.jump_address else "",
    )


class Connection:
    """It connects in the background: a host that never answers must not hold a worker's slot."""

    def __init__(self, job_id: UUID, route: ssh.Route) -> None:
        self.job_id, self.route, self.seen = job_id, route, ssh.SeenKeys()
        self.opened_at = self.idle_since = time.monotonic()
        self._agent: Future[Agent] = Future()
        threading.Thread(target=self._open, name="ssh-connect", daemon=True).start()

    def agent(self, seconds: float) -> Agent | None:
        """None while it is still connecting. Raises what the connection raised."""
        return self._agent.result() if wait([self._agent], seconds).done else None

    def close(self) -> None:
        self._agent.add_done_callback(lambda opened: None if opened.exception() else opened.result().close())

    def _open(self) -> None:
        try:
            self._agent.set_result(ssh.open_agent(self.route, str(self.job_id), self.seen))
        except Exception as error:
            self._agent.set_exception(error)


def take(job_id: UUID, host: Host) -> Connection:
    """The caller has it alone, until it calls `keep` or closes it."""
    route = route_to(host)
    with _lock:
        connection = _idle.pop(job_id, None)
    if connection and connection.route == route:
        return connection
    if connection:
        connection.close()
    return Connection(job_id, route)


def keep(connection: Connection) -> None:
    connection.idle_since = time.monotonic()
    with _lock:
        other, _idle[connection.job_id] = _idle.get(connection.job_id), connection
    if other:
        other.close()
    ssh.loop().call_soon_threadsafe(ssh.loop().call_later, _IDLE_SECONDS + 1, drop, connection.job_id, _IDLE_SECONDS)


def drop(job_id: UUID, idle_for: float = 0) -> None:
    with _lock:
        if job_id in _idle and time.monotonic() - _idle[job_id].idle_since >= idle_for:
            _idle.pop(job_id).close()
