"""A host behind NAT, with real OpenSSH on loopback. The unit's command is run as written; systemd only verifies it."""

import os
import re
import shlex
import subprocess
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from accounts.models import HistoryEntry, StoredAnswer
from orders.connection import connection_to
from remote import keys
from remote.actions import add_host, check_connection, edit_host
from remote.models import Host, Tunnel
from remote.tunnels.actions import set_up_tunnel
from remote.tunnels.instructions import FOLDER, instructions_for
from tests.support.programs import free_port, listening, need, wait_for
from tests.support.ssh import OpenSsh

JUMP = {"jump_address": "127.0.0.1", "jump_port": 1, "jump_login": "portal", "jump_host_key": keys.new_key_pair("")[1]}


class JumpHost(OpenSsh):
    """With OpenSSH's own defaults for commands and forwarding, so that only the portal's lines forbid anything."""

    ending = ""

    def launch(self, command):
        config = self.folder / "sshd_config"
        config.write_text(re.sub(r"(?m)^ *(ForceCommand|AllowTcpForwarding) .*", "", config.read_text()) + self.ending)
        return super().launch(command)


@pytest.fixture
def behind_nat(cast, openssh, tmp_path):
    """`behind_nat()` sets a tunnel up and installs it, under `tmp_path` in place of /etc."""
    stack = ExitStack()

    def set_up(*, sshd_config=True, public=False):
        # The tests have one account, so two servers stand for the jump host's two logins.
        jump, for_portal = JumpHost(tmp_path / "jump", "GatewayPorts no"), JumpHost(tmp_path / "for-portal")
        route = JUMP | {"jump_port": jump.port, "jump_host_key": jump.host_key, "port": free_port()}
        host = openssh.add_host(cast.operator)
        tunnel, commands = set_up_tunnel(actor=cast.operator, host=host, login=jump.login, public=public, **route)
        told = instructions_for(tunnel)
        jump.ending = told.sshd_config * sshd_config
        jump.authorize(told.authorized_keys_line)
        for_portal.authorize(told.portal_authorized_keys_line)
        Host.objects.update(jump_login=for_portal.login, jump_port=for_portal.port, jump_host_key=for_portal.host_key)
        stack.enter_context(jump), stack.enter_context(for_portal)

        (tmp_path / "etc/systemd/system").mkdir(parents=True)
        script = "systemctl() { :; }\n" + commands.replace(" /etc/", f" {tmp_path}/etc/").replace(
            "=/etc/", f"={tmp_path}/etc/"
        )
        subprocess.run(["sh", "-c", script], check=True)
        unit = Path(f"{tmp_path}{told.unit_path}")
        words = shlex.split(re.search(r"ExecStart=(.*)", unit.read_text().replace("\\\n", " "))[1])
        need("ssh")
        # The same login and key, with nothing asked for yet.
        bare = [word for word in words if word not in ("-N", "-R", words[words.index("-R") + 1])]

        def start(*asked):
            process = subprocess.Popen([bare[0], *asked, *bare[1:]] if asked else words, stdin=subprocess.DEVNULL)
            stack.callback(lambda: (process.kill(), process.wait()))
            return process

        def refusal(*asked, command=()):
            run = [bare[0], *asked, *bare[1:], *command]
            done = subprocess.run(run, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)
            assert done.returncode != 0 and "Permission denied" not in done.stderr and done.stdout == ""
            return done.stderr

        return SimpleNamespace(host=tunnel.host, jump=jump, unit=unit, start=start, refusal=refusal)

    with stack:
        yield set_up


def test_the_portal_gets_through_the_tunnel_and_only_while_it_runs(behind_nat, cast, tmp_path):
    nat = behind_nat()
    verified = subprocess.run([need("systemd-analyze"), "verify", nat.unit], capture_output=True, text=True)
    assert (verified.returncode, nat.unit.name in verified.stderr) == (0, False), verified.stderr
    assert os.stat(f"{tmp_path}{FOLDER}/key").st_mode & 0o777 == 0o600
    assert check_connection(actor=cast.operator, host=nat.host).cause == "refused"
    nat.start()
    wait_for(lambda: listening(nat.host.port), "the tunnel")
    assert check_connection(actor=cast.operator, host=nat.host).ok


@pytest.mark.parametrize("sshd_config", [True, False], ids=["with the sshd settings", "by its line alone"])
def test_the_key_can_do_nothing_else(behind_nat, openssh, tmp_path, sshd_config):
    # A public tunnel only where the server keeps every listener on loopback.
    nat, target = behind_nat(sshd_config=sshd_config, public=not sshd_config), f"127.0.0.1:{openssh.port}"
    nat.refusal(command=["touch", tmp_path / "ran"])
    nat.refusal("-tt")
    nat.refusal("-s", command=["sftp"])
    assert not (tmp_path / "ran").exists()
    for port in (free_port(), 0):
        assert "port forwarding failed" in nat.refusal("-N", "-R", f"127.0.0.1:{port}:{target}")
    assert "administratively prohibited" in nat.refusal("-W", target)
    if sshd_config:
        assert "port forwarding failed" in nat.refusal("-N", "-R", f"127.0.0.2:{nat.host.port}:{target}")
        assert "port forwarding failed" in nat.refusal("-N", "-R", f"{nat.jump.folder}/socket:{target}")
    nat.start()
    wait_for(lambda: listening(nat.host.port), "the tunnel")


def test_the_tunnel_refuses_a_jump_host_with_another_key(behind_nat):
    nat = behind_nat()
    nat.jump.stop()
    nat.jump.new_host_key()
    nat.jump.start()
    assert "Host key verification failed" in nat.refusal("-N")


@pytest.fixture
def hosts(cast):
    return [add_host(actor=cast.operator, name=f"gpu-{n}", address=f"127.0.0.{n}", port=2, login="u") for n in (2, 3)]


def test_the_private_key_is_shown_once_and_kept_nowhere(cast, api, signed_in, hosts):
    browser, path = signed_in(cast.operator), f"/hosts/{hosts[0].pk}/tunnel/"
    page = browser.post(path, JUMP | {"login": "tunnel", "ssh_port": 2, "public": "on"})
    assert page.status_code == 201 and "PRIVATE KEY" in page.text and "no-store" in page["Cache-Control"]
    later = browser.get(hosts[0].get_absolute_url()).text
    assert "-R *:22001:127.0.0.1:2" in later and "Match User tunnel" in later and "PRIVATE" not in later
    assert browser.get(f"/hosts/{hosts[1].pk}/tunnel/").context["form"].initial["jump_login"] == "portal"

    first_key, call = Tunnel.objects.get().public_key, api(cast.operator)
    again, replayed = (call.post(f"/api/v1{path}", JUMP, headers={"Idempotency-Key": "k"}).json() for _ in "12")
    assert "PRIVATE KEY" in again["install"] and replayed == again | {"install": None}
    assert "-R *:22001:127.0.0.1:2" in again["unit"] and first_key not in again["authorized_keys_line"]
    assert "PRIVATE" not in f"{list(HistoryEntry.objects.values())}{bytes(StoredAnswer.objects.get().body)}"
    assert api(cast.billing).post(f"/api/v1{path}", JUMP).status_code == 403


@pytest.mark.parametrize(
    "change, code",
    [
        ({"jump_host_key": None}, None),
        ({"port": 22001}, "tunnel_port_taken"),
        ({"login": "portal"}, "invalid_tunnel"),
        ({"login": "a\nMatch all"}, "invalid_tunnel"),
        ({"jump_address": "fe80::1%x\nExecStart=/bin/true", "jump_port": 3}, "invalid_host"),
        ({"jump_host_key": keys.new_key_pair("")[1]}, "jump_host_key_differs"),
        ({"jump_host_key": None, "jump_port": 3}, "invalid_host_key"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_second_tunnel_and_what_is_typed_stays_text(cast, api, hosts, change, code):
    set_up_tunnel(actor=cast.operator, host=hosts[0], **JUMP)
    edit_host(actor=cast.operator, host=hosts[1], login="other")
    body = {name: value for name, value in (JUMP | change).items() if value is not None}
    assert api(cast.operator).post(f"/api/v1/hosts/{hosts[1].pk}/tunnel/", body).json().get("code") == code
    hosts[1].refresh_from_db()
    assert (hosts[1].address, hosts[1].port) == (("127.0.0.3", 2) if code else ("127.0.0.1", 22002))


def test_a_host_that_leaves_its_jump_host_has_no_tunnel(cast, hosts):
    set_up_tunnel(actor=cast.operator, host=hosts[0], **JUMP)
    host = edit_host(actor=cast.operator, host=hosts[0], address="127.0.0.2", port=2, jump_address="")
    assert (Tunnel.objects.exists(), connection_to(host).command) == (False, "ssh -p 2 u@127.0.0.2")


@pytest.mark.parametrize(
    "way_in, own_port, command",
    [
        ({}, 22, "ssh -J jump.example:22 {}@10.0.0.5"),
        ({"customer_jump_login": "guest"}, 2201, "ssh -J guest@jump.example:22 -p 2201 {}@10.0.0.5"),
        ({"public_address": "gpu.example"}, 22, "ssh {}@gpu.example"),
        ({"public_address": "gpu.example", "public_port": 4022}, 22, "ssh -p 4022 {}@gpu.example"),
        ({"public_address": "gpu.example", "public_port": 4022}, 2201, "ssh -p 2201 {}@gpu.example"),
    ],
)
def test_customers_are_shown_their_own_way_in(way_in, own_port, command):
    route = {"address": "10.0.0.5", "jump_address": "jump.example", "jump_login": "portal"}
    server = Host(login="team", **route, **way_in)
    assert connection_to(Host(login="rp-1", port=own_port, made_on=server, **route)).command == command.format("rp-1")
    assert own_port != 22 or connection_to(server).command == command.format("team")


def test_the_portals_jump_login_reaches_no_customer(cast, api, signed_in, delivered):
    host = delivered.live_delivery().host
    Host.objects.update(**JUMP | {"jump_login": "gatekeeper"})
    path = f"/api/v1/hosts/{host.pk}/"
    assert api(cast.operator).patch(path, {"customer_jump_login": "gatekeeper"}).json()["code"] == "invalid_host"
    assert api(cast.operator).patch(path, {"customer_jump_login": "guest"}).status_code == 200
    page = signed_in(cast.viewer).get(delivered.get_absolute_url())
    for shown in (page.text, api(cast.viewer).get(f"/api/v1/orders/{delivered.code}/").text):
        assert ("-J guest@" in shown, "gatekeeper" in shown) == (True, False)
