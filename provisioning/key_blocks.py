"""Put a team's keys on a host, and prove that its SSH server reads them. Call these in no transaction."""

from contextlib import closing
from dataclasses import replace

from common.encryption import CannotDecrypt
from common.text import printable
from remote import connections, errands, keys, ssh
from remote.agent import Agent, HostFailed, Unreachable
from remote.models import Host
from remote.steps import Ending, Step

TROUBLE = (Unreachable, HostFailed, CannotDecrypt)


def write(host: Host, lines: str) -> list[str]:
    """Gives each key outside the block. Raises one of TROUBLE."""
    route, errand = connections.route_to(host), errands.new_id()
    with closing(ssh.open_agent(route, errand, ssh.SeenKeys())) as agent:
        if lines:
            # The portal has none of the team's private keys, so one made for the moment stands beside them.
            private, public = keys.new_key_pair("rackproof-trial")
            _write(agent, errand, f"{lines}{public}\n")
            if not ssh.admits(replace(route, private_key=private)):
                _write(agent, errand, "")
                raise HostFailed("The host's SSH server does not admit the keys in ~/.ssh/authorized_keys.")
        return _write(agent, errand, lines)


def _write(agent: Agent, errand: str, lines: str) -> list[str]:
    outcome = errands.run(
        agent, errand, Step(name="keys", task="keys", arguments={"lines": lines}, timeout=30), login=False
    )
    others = (outcome.last("keys") or {}).get("others")
    if outcome.ending != Ending.COMPLETED or not isinstance(others, list):
        raise HostFailed(f"~/.ssh/authorized_keys could not be written. {printable(outcome.detail)[:300]}")
    return [str(key) for key in others]
