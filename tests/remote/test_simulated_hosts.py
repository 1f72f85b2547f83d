import asyncio

import asyncssh
import pytest

from common.encryption import decrypt
from remote.actions import add_host, check_connection
from remote.simulated.server import SimulatedHosts
from tests.remote.script import command
from tests.support.jobs import run_to_end


def host_for(cast, server):
    fields = {"address": "127.0.0.1", "port": server.port, "login": server.login, "host_key": server.host_key}
    return add_host(actor=cast.operator, name="demo", simulated=True, **fields)


def test_a_job_sees_the_given_environment_and_nothing_of_the_portals(tmp_path, cast, start, script, monkeypatch):
    monkeypatch.setenv("PORTAL_ONLY", "leaked")
    tool = tmp_path / "tools" / "nvidia-smi"
    tool.parent.mkdir()
    tool.write_text("#!/bin/sh\necho simulated\n")
    tool.chmod(0o755)
    with SimulatedHosts() as hosts:
        server = hosts.add(tmp_path / "a", environment={"PATH": str(tool.parent), "CARDS": "two 'big' ones"})
        host = host_for(cast, server)
        server.authorize(host.public_key)
        line = 'nvidia-smi; echo "$CARDS,$PORTAL_ONLY,$HOME"; python3 -c "import django"'
        assert run_to_end(start(command(line), host=host).pk).state == "finished"
    assert script.stored[0].last("finished")["output"] == f"simulated\ntwo 'big' ones,,{server.home}\n"


def test_only_authorised_keys_get_in_and_a_restart_carries_on(tmp_path, cast):
    with SimulatedHosts() as hosts:
        server = hosts.add(tmp_path, environment={})
        host = host_for(cast, server)
        assert check_connection(actor=cast.operator, host=host).cause == "key_rejected"
        server.authorize(host.public_key)
        assert check_connection(actor=cast.operator, host=host).ok
    assert check_connection(actor=cast.operator, host=host).cause == "refused"
    with SimulatedHosts() as hosts:
        hosts.add(tmp_path, environment={})
        assert check_connection(actor=cast.operator, host=host).ok


def test_nothing_is_forwarded(tmp_path, cast):
    async def forward(server, key):
        options = {"username": server.login, "client_keys": [key], "known_hosts": None, "config": None}
        async with asyncssh.connect("127.0.0.1", server.port, agent_path=None, **options) as connection:
            assert (await connection.run("echo in")).stdout == "in\n"
            with pytest.raises(asyncssh.ChannelOpenError):
                await connection.open_connection("127.0.0.1", server.port)
            with pytest.raises(asyncssh.ChannelListenError):
                await connection.forward_remote_port("127.0.0.1", 0, "127.0.0.1", server.port)

    with SimulatedHosts() as hosts:
        server = hosts.add(tmp_path, environment={})
        host = host_for(cast, server)
        server.authorize(host.public_key)
        asyncio.run(forward(server, asyncssh.import_private_key(decrypt(host.encrypted_private_key))))
