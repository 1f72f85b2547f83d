"""The portal keeps a marked block of authorized_keys, also on a login that staff delivered by hand."""

from types import SimpleNamespace

import pytest

from orders import actions
from provisioning.models import KeyBlock
from remote.probe.tasks import keys as task
from remote.simulated import gpus

OWN = "# the owner's\r\nno-pty ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOwnerOwnerOwnerOwnerOwnerOwnerOwnerOwne caf\xe9"
BLOCK = task.block("new\n")


@pytest.mark.parametrize(
    "before, after",
    [
        (None, BLOCK),
        (OWN, f"{OWN}\n{BLOCK}"),
        (f"a\n{task.block('old1' + chr(10))}b\n", f"a\nb\n{BLOCK}"),
        (task.block("old\n").replace("\n", "\r\n") * 2, BLOCK),
        (f"{task.BEGIN}\nmine\n{task.block('old' + chr(10))}", f"mine\n{BLOCK}"),
    ],
)
def test_other_lines_are_left_alone(tmp_path, monkeypatch, before, after):
    monkeypatch.setenv("HOME", str(tmp_path))
    path = tmp_path / ".ssh" / "authorized_keys"
    if before:
        path.parent.mkdir()
        path.write_bytes(before.encode("latin-1"))
    task.run(SimpleNamespace(arguments={"lines": "new\n"}, observe=lambda *_: None))
    assert path.read_bytes().decode("latin-1") == after and path.stat().st_mode & 0o777 == 0o600


@pytest.fixture
def by_hand(provider, cast):
    def deliver(server, key):
        host = provider.add_server(server, gpus.sound("login", 2))["host"]
        actions.add_unit(actor=cast.operator, offer=provider.offer, name="node-1")
        order = provider.order(key.public)
        actions.deliver(actor=cast.operator, order=order, host=host)
        provider.work()
        order.refresh_from_db()
        return order

    return deliver


@pytest.mark.slow
def test_keys_come_and_go_with_the_list_their_owner_and_the_rental(provider, by_hand, simulated, new_key, cast):
    from accounts.actions import remove_member

    server, first, second = simulated(gpus.sound("login", 2), "team"), new_key(), new_key()
    order = by_hand(server, first)
    assert first.opens(server) and not order.keys_pending
    actions.add_ssh_keys(actor=cast.colleague, order=order, keys=second.public)
    assert not provider.inbox()
    provider.work()
    assert second.opens(server)
    remove_member(actor=cast.admin, membership=cast.colleague.memberships.get())
    provider.work()
    assert first.opens(server) and not second.opens(server)
    provider.end(order)
    provider.work()
    assert (server.home / ".ssh" / "authorized_keys").read_text() == ""
    assert order.deliveries.get().reclaim.revoked_at is None  # the team may have made other ways in


@pytest.mark.slow
def test_a_removed_key_that_still_stands_outside_the_block_is_not_called_removed(
    provider, by_hand, simulated, new_key, cast
):
    server, key = simulated(gpus.sound("login", 2), "team"), new_key()
    (server.home / ".ssh").mkdir()
    (server.home / ".ssh" / "authorized_keys").write_text(f"{key.public}\n")
    order = by_hand(server, key)
    stored = order.ssh_keys.get()
    actions.remove_ssh_key(actor=cast.customer, key=stored)
    provider.work()
    assert stored.fingerprint in provider.inbox()["ssh_keys"].detail


def test_a_server_that_reads_another_file_leaves_the_keys_to_staff(provider, by_hand, openssh, new_key):
    order = by_hand(openssh, new_key())
    assert order.keys_pending and "does not admit the keys" in provider.inbox()["ssh_keys"].detail
    assert (openssh.home / ".ssh" / "authorized_keys").read_text() == "" and not KeyBlock.objects.get().proven
