"""Reaching a real OpenSSH server, and each way that can fail."""

import shlex
import socket
import subprocess
import sys
import threading

import pytest

from accounts.models import HistoryEntry
from common.encryption import decrypt
from common.errors import Refused
from remote import keys
from remote.actions import accept_host_key, add_host, check_connection
from remote.visits import visit
from tests.remote.proxy import Proxy
from tests.remote.script import UNTIL_GO, alive, command, numbers_in, python
from tests.support.jobs import log_text, run_to_end
from tests.support.programs import free_port, wait_for
from tests.support.ssh import OpenSsh


@pytest.fixture
def check(cast):
    return lambda host: check_connection(actor=cast.operator, host=host)


def program(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def test_the_first_test_pins_the_key_and_until_then_no_job_connects(openssh, cast, check, start):
    host = openssh.add_host(cast.operator, host_key="")
    job = start(command("touch ran"), host=host)
    wait_for(lambda: visit(job.pk) or job.refresh_from_db() or job.trouble, "the refusal")
    assert "not pinned" in job.trouble and not (openssh.home / "ran").exists()

    result = check(host)
    assert result.ok and f"Connected as {openssh.login}" in result.message
    assert result.fingerprint == keys.fingerprint(openssh.host_key)
    assert not list((openssh.home / ".rackproof/jobs").iterdir())
    assert run_to_end(job.pk).state == "finished"


def test_each_host_has_its_own_key_and_it_is_encrypted(openssh, cast):
    first, second = openssh.add_host(cast.operator), openssh.add_host(cast.operator)
    assert first.public_key.split()[1] != second.public_key.split()[1]
    assert "PRIVATE KEY" in decrypt(first.encrypted_private_key) and "PRIVATE" not in first.encrypted_private_key


def test_refused(openssh, cast, check):
    assert check(openssh.add_host(cast.operator, port=free_port())).cause == "refused"


def test_timed_out(openssh, cast, check, monkeypatch):
    monkeypatch.setattr("remote.ssh.CONNECT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert check(openssh.add_host(cast.operator, port=silent.getsockname()[1])).cause == "timed_out"


@pytest.mark.parametrize(
    "greeting, hangs_up, cause, words",
    [
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", True, "unreachable", "port answers, but not as an SSH server"),
        (b"", True, "unreachable", "port answers, but not as an SSH server"),
        (b"220 mail ESMTP\r\n", False, "timed_out", "port is open, but no SSH server answered"),
        (b"SSH-2.0-stalled\r\n", False, "timed_out", "the host did not answer"),
        (b"SSH-1.5-old\r\n", False, "unreachable", "Unsupported SSH version"),
    ],
)
def test_a_port_that_is_not_ssh_is_told_from_one_that_is(cast, check, monkeypatch, greeting, hangs_up, cause, words):
    monkeypatch.setattr("remote.ssh.CONNECT_SECONDS", 1.5)

    def answer():
        with listener.accept()[0] as caller:
            caller.sendall(greeting)
            while caller.recv(4096) and not hangs_up:
                pass

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        port = listener.getsockname()[1]
        result = check(add_host(actor=cast.operator, name="other", address="127.0.0.1", port=port, login="ops"))
    assert (result.cause, words in result.message) == (cause, True), result.message


def test_key_rejected_even_when_the_portals_own_account_could_log_in(openssh, ssh_host, check, tmp_path, monkeypatch):
    private, public = keys.new_key_pair("the portal's account")
    (tmp_path / ".ssh").mkdir()
    (tmp_path / ".ssh/id_ed25519").write_text(private)
    (tmp_path / ".ssh/config").write_text("Host *\n  ProxyCommand false\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert check(ssh_host).ok
    (openssh.folder / "authorized_keys").write_text(public)
    assert check(ssh_host).cause == "key_rejected"


@pytest.mark.parametrize("kind", ["ssh-ed25519", "ecdsa-sha2-nistp256"])
def test_a_changed_key_is_refused_until_staff_accept_it(openssh, ssh_host, cast, check, kind):
    old = check(ssh_host).fingerprint
    openssh.stop()
    openssh.new_host_key(kind)
    openssh.start()
    for _ in range(2):
        result = check(ssh_host)
        assert (result.cause, result.fingerprint) == ("host_key_changed", old)

    with pytest.raises(Refused):
        accept_host_key(actor=cast.operator, host=ssh_host, fingerprint=old, reason="Reinstalled.")
    new = keys.fingerprint(openssh.host_key)
    accept_host_key(actor=cast.operator, host=ssh_host, fingerprint=new, reason="Reinstalled.")
    assert check(ssh_host).ok
    entry = HistoryEntry.objects.get(action="host.key_accepted")
    assert (entry.actor, entry.details) == (cast.operator, {"old": old, "new": new, "reason": "Reinstalled."})


def test_no_python_and_one_that_is_too_old(openssh, cast, check, tmp_path):
    missing = check(openssh.add_host(cast.operator, python="/opt/none/python3"))
    assert missing.cause == "no_python" and "/opt/none/python3" in missing.message
    old = program(tmp_path / "old", f'exec {sys.executable} -c "import sys; sys.version_info = (3, 6); $5"')
    result = check(openssh.add_host(cast.operator, python=old))
    assert result.cause == "python_too_old" and "Python 3.6" in result.message


def test_a_home_that_cannot_be_written_is_named(openssh, ssh_host, check):
    (openssh.home / ".rackproof").write_text("a file")
    result = check(ssh_host)
    assert result.cause == "probe_failed" and "cannot be stored" in result.message


def test_banners_and_noisy_logins_do_not_disturb(tmp_path, cast, start):
    (tmp_path / "banner").write_text("Authorised use only\n")
    with OpenSsh(tmp_path / "sshd", f"Banner {tmp_path}/banner") as server:
        noise = r"""echo '{"kind": "end"}'; head -c 99999 /dev/urandom; head -c 3000000 /dev/zero >&2; printf 'last'"""
        server.set_environment({}, before=noise)
        job = run_to_end(start(command("echo hello"), host=server.add_host(cast.operator)).pk)
    assert (job.state, log_text(job)) == ("finished", "hello\n")


def test_a_jump_host_has_its_own_pinned_key(tmp_path, openssh, cast, check, start):
    with OpenSsh(tmp_path / "jump", f"AllowTcpForwarding local\nPermitOpen 127.0.0.1:{openssh.port}") as jump:
        host = openssh.add_host(cast.operator, jump_address="127.0.0.1", jump_port=jump.port, jump_login=jump.login)
        assert "the jump host does not accept" in check(host).message
        jump.authorize(host.public_key)
        assert check(host).ok and host.jump_host_key == jump.host_key
        assert run_to_end(start(command("touch ran"), host=host).pk).state == "finished"
        assert (openssh.home / "ran").exists() and not (jump.home / ".rackproof").exists()

        jump.stop()
        jump.new_host_key()
        jump.start()
        assert check(host).cause == "host_key_changed"
        assert (host.offered_jump_host_key, host.offered_host_key) == (jump.host_key, "")


@pytest.mark.parametrize("fault, trouble", [("cut", "was lost"), ("stall", "timed out")])
def test_a_broken_connection_loses_no_line(openssh, cast, start, monkeypatch, fault, trouble):
    def log_after_visit():
        visit(job.pk)
        job.refresh_from_db()
        return log_text(job)

    with Proxy(openssh.port) as proxy:
        host = openssh.add_host(cast.operator, port=proxy.port)
        job = start(command(f"echo $$ >> starts; seq 500; {UNTIL_GO}; seq 501 1000"), host=host)
        wait_for(log_after_visit, "the first lines")
        getattr(proxy, fault)()
        (openssh.home / "go").touch()
        with monkeypatch.context() as impatient:
            impatient.setattr("remote.agent.REPLY_SECONDS", 0.5)
            wait_for(lambda: log_after_visit() and job.trouble, "the trouble")
        assert job.state == "running" and trouble in job.trouble
        assert run_to_end(job.pk).state == "finished"
    assert log_text(job) == "".join(f"{number}\n" for number in range(1, 1001))
    assert len(numbers_in(openssh.home / "starts", 1)) == 1


@pytest.fixture
def small_disk(openssh, cast, tmp_path):
    """A host with 1 MiB for the probe: a real file system where namespaces are allowed, else a limit on file size."""
    home = openssh.home / ".rackproof"
    home.mkdir()
    mount = f"mount -t tmpfs -o size=1m none {home}"
    if subprocess.run(f"unshare -rm {mount}", shell=True, capture_output=True).returncode == 0:
        inside = shlex.quote(f'{mount} && exec python3 "$@"')
        body = f'exec unshare -rm sh -c {inside} sh "$@"'
    else:
        body = 'ulimit -f 2048; exec python3 "$@"'
    return openssh.add_host(cast.operator, python=program(tmp_path / "python", body))


def test_a_full_disk_interrupts_the_job_with_that_cause(small_disk, openssh, start, script):
    code = """
step.run("echo $$ > pids; exec sleep 120", on_tick=lambda: [step.observe("x", {"t": "x" * 9999}) for _ in range(50)])
"""
    job = run_to_end(start(command("true", "sound"), python(code), host=small_disk).pk)
    assert (job.state, len(script.stored)) == ("interrupted", 1)
    assert job.reason.startswith("The host's disk is full (")
    assert not alive(numbers_in(openssh.home / "pids", 1)[0])
