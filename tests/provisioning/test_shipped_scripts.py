"""Both shipped scripts, against real OpenSSH, sudo, useradd and Podman."""

import subprocess

import pytest

from orders import actions
from orders.stock import available_gpus
from provisioning.actions.carrying_on import try_again
from provisioning.actions.scripts import save_script
from provisioning.models import LoginJob
from provisioning.scripts import shipped
from remote.simulated import gpus
from tests.support.machines import Machine, Person
from tests.support.programs import wait_for
from tests.support.rentals import SAMPLE_OFFER

LITTER = """
echo secret | tee ~/notes /tmp/tenant-a /var/tmp/tenant-a /dev/shm/tenant-a >/dev/null
echo '{own}' >>~/.ssh/authorized_keys
setsid nohup sleep 98765 </dev/null >/dev/null 2>&1 &
"""
SEARCH = (
    "ls -d /home/*/notes /root/notes /tmp/tenant-a /var/tmp/tenant-a /dev/shm/tenant-a 2>/dev/null; pgrep -ax sleep"
)


@pytest.fixture
def machine(system_programs, tmp_path):
    with Machine(tmp_path / "machine", gpus.sound("node-1", 2)) as machine:
        yield machine


@pytest.fixture
def people(tmp_path):
    return [Person(tmp_path, name) for name in ("first", "smuggled", "second")]


def stock(provider, machine, script):
    unit, variables = provider.add_unit(machine, machine.gpus), {}
    if script == "container":
        half = SAMPLE_OFFER | {"name": "One H100", "gpu_count": 1}
        provider.offer, variables = actions.add_offer(actor=provider.cast.operator, **half), machine.make_image()
        unit.smaller_offers.add(provider.offer)
    provider.rule(script=script, variables=variables)


def move_in(person, where, smuggled):
    """Files, a daemon, a key of its own, and a session that stays open."""
    assert person.ssh(where, LITTER.format(own=smuggled.public_key)).returncode == 0
    assert smuggled.gets_in(where)
    session = subprocess.Popen(person.command(where, "echo in; exec sleep 98766"), stdout=subprocess.PIPE)
    assert session.stdout.readline() == b"in\n"
    assert len(person.ssh(where, SEARCH).stdout.splitlines()) == 6
    return session


def assert_shut_out(people, where, session, machine):
    wait_for(lambda: session.poll() is not None, "the open session to end")
    assert not any(person.gets_in(where) for person in people)
    assert machine.as_root("pgrep -ax sleep || true") == ""


def started_at_boot(machine):
    return machine.as_root("ls /etc/systemd/system/multi-user.target.wants").split()


def test_a_unix_user_lasts_as_long_as_the_rental_and_leaves_nothing(provider, machine, people, cast):
    first, smuggled, second = people
    provider.look_at(provider.add_unit(machine, machine.gpus))
    provider.rule(script="unix-user", variables={"SETUP_PYTORCH": "echo furnished >setup; echo $(id -un) >>setup"})
    order = provider.order(first.public_key)
    where = provider.delivered(order)
    assert first.ssh(where, "cat setup").stdout.split() == ["furnished", order.code.lower()]
    assert first.ssh(where, "ls /home/provider/.rackproof").returncode != 0  # where its scripts and logs are
    assert first.ssh(where, "sudo -n true").returncode != 0
    assert not second.gets_in(where)
    session = move_in(first, where, smuggled)
    first.ssh(where, "ipcmk -M 4096; ln -s /etc ~/way-out")

    provider.end(order)
    provider.work()
    assert_shut_out(people, where, session, machine)
    assert available_gpus().count() == 2 and not provider.inbox()
    assert machine.as_root("tail -n +2 /proc/sysvipc/shm; ls /home; ls /etc/passwd").split() == [
        "provider",
        "/etc/passwd",
    ]

    later = provider.delivered(provider.order(second.public_key, by=cast.outsider))
    assert second.ssh(later, f"{SEARCH}; echo looked").stdout == "looked\n"
    assert not first.gets_in(later)


def test_a_container_sees_only_its_own_gpu_and_leaves_nothing(provider, machine, people, cast):
    first, smuggled, second = people
    stock(provider, machine, "container")
    order = provider.order(first.public_key)
    where = provider.delivered(order)
    seen = first.ssh(where, "bash -lc 'nvidia-smi -L'").stdout
    assert [uuid in seen for uuid in machine.gpus.uuids] == [True, False]
    session = move_in(first, where, smuggled)

    beside = provider.delivered(provider.order(second.public_key, by=cast.outsider))
    assert second.ssh(beside, f"{SEARCH}; echo looked").stdout == "looked\n"
    assert not (first.gets_in(beside) or second.gets_in(where))

    provider.end(order)
    provider.work()
    assert_shut_out(people, where, session, machine)
    assert second.gets_in(beside) and len(started_at_boot(machine)) == 1
    assert machine.as_root("find /var/lib/podman -name notes; podman ps --all --format '{{.Names}}'").split() == [
        cast.other_team.orders.get().code.lower()
    ]
    # Beside another tenant there is no burn, so no pass: a person decides.
    assert not available_gpus().exists() and "inspection" in provider.inbox()


@pytest.mark.parametrize("script", ["unix-user", "container"])
def test_data_that_was_kept_comes_back_with_a_late_renewal(provider, machine, people, cast, script):
    first, smuggled, _ = people
    stock(provider, machine, script)
    order = provider.order(first.public_key)
    where = provider.delivered(order)
    session = move_in(first, where, smuggled)
    renewal = provider.order(paid=False, continues=order)
    provider.end(order)
    actions.release_hold(actor=cast.operator, order=renewal, reason="No payment came.")
    provider.work()
    assert_shut_out(people, where, session, machine)

    assert provider.delivered(provider.pay(renewal)) == where
    assert first.ssh(where, "cat notes").stdout == "secret\n"
    assert [one.stage for one in LoginJob.objects.all()] == ["prepare", "check", "revoke", "prepare", "check"]


def test_a_script_that_hangs_as_root_is_stopped_and_its_wipe_runs(provider, machine, cast):
    provider.add_unit(machine, machine.gpus)
    save_script(actor=cast.operator, name="unix-user", timeout_seconds=15, **shipped("unix-user"))
    provider.rule(script="unix-user", variables={"SETUP_PYTORCH": "sleep 98765"})
    provider.order()
    provider.work()
    assert [(one.stage, one.passed) for one in LoginJob.objects.all()] == [("prepare", False), ("wipe", True)]
    assert machine.as_root("pgrep -ax sleep || true; ls /home") == "provider\n"


def test_a_careless_wipe_of_ones_own_earns_no_pass(provider, machine, people, cast):
    first, smuggled, _ = people
    provider.add_unit(machine, machine.gpus)
    start = "#!/bin/bash\nname=${RACKPROOF_REFERENCE,,}\n"
    parts = {"actor": cast.operator, "name": "own", "prepare": shipped("unix-user")["prepare"]}
    save_script(**parts, wipe=f"{start}sudo /usr/sbin/userdel -rf $name; exit 0")
    provider.rule(script="own")
    order = provider.order(first.public_key)
    session = move_in(first, provider.delivered(order), smuggled)
    uid = machine.as_root(f"id -u {order.code.lower()}").strip()
    provider.end(order)
    provider.work()
    assert "still has processes" in provider.inbox()["script"].detail

    save_script(**parts, wipe=f"{start}sudo pkill -KILL -U {uid}")
    try_again(actor=cast.operator, login=order.logins.get())
    provider.work()
    assert "left the tenant's /tmp/tenant-a" in provider.inbox()["script"].detail
    assert session.wait() and not order.deliveries.get().reclaim.wiped_at
