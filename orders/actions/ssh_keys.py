"""The team's SSH public keys. Staff put them on the host; Rackproof keeps the list and says when it changed."""

from collections.abc import Iterable
from dataclasses import asdict

from django.db import transaction
from django.views.decorators.debug import sensitive_variables

from accounts.models import StaffRole, User
from accounts.roles import require_member, require_staff
from common.errors import Refused
from common.text import counted, listed
from orders.access import add_order_history
from orders.actions.locks import lock_order
from orders.actions.renewals import lock_waiting_renewal
from orders.models import Order, SshKey
from orders.public_keys import read_public_keys

MAX_KEYS = 50


def authorized_keys(order: Order) -> str:
    return "".join(f"{key.line}\n" for key in order.ssh_keys.all())


def _lock_for_change(actor: User, order: Order) -> None:
    lock_order(order)
    require_member(actor, order.team_id)
    if order.provisioning in (Order.Provisioning.ENDED, Order.Provisioning.CANCELLED):
        raise Refused(f"order_{order.provisioning}", "This order is over, so its keys cannot change.")


def set_keys_pending(order: Order, pending: bool) -> None:
    order.keys_pending = pending
    order.save(update_fields=["keys_pending"])


@sensitive_variables()
@transaction.atomic
def add_ssh_keys(*, actor: User, order: Order, keys: str) -> list[SshKey]:
    """All of the text's keys or none. One that the order has already is passed over."""
    _lock_for_change(actor, order)
    known = set(order.ssh_keys.values_list("fingerprint", flat=True))
    new = [key for key in read_public_keys(keys) if key.fingerprint not in known]
    if not new:
        raise Refused("ssh_key_known", "The order already has this key.")
    if len(known) + len(new) > MAX_KEYS:
        raise Refused("too_many_ssh_keys", f"An order has at most {MAX_KEYS} keys.")
    added = [order.ssh_keys.create(added_by=actor, **asdict(key)) for key in new]
    set_keys_pending(order, True)
    summary = f"Added {counted(len(added), 'SSH key')}: {listed([str(key) for key in added], MAX_KEYS)}."
    add_order_history(order, actor, "ssh_key.added", summary, fingerprints=[key.fingerprint for key in added])
    if renewal := lock_waiting_renewal(order):
        pass_keys_on(actor, added, renewal)
    return added


def pass_keys_on(actor: User, keys: Iterable[SshKey], renewal: Order) -> None:
    known = set(renewal.ssh_keys.values_list("fingerprint", flat=True))
    if new := [key for key in keys if key.fingerprint not in known][: MAX_KEYS - len(known)]:
        for key in new:
            renewal.ssh_keys.create(
                key=key.key, comment=key.comment, fingerprint=key.fingerprint, added_by_id=key.added_by_id
            )
        summary = f"Kept {counted(len(new), 'SSH key')} of {renewal.continues}: {listed([*map(str, new)], MAX_KEYS)}."
        add_order_history(renewal, actor, "ssh_key.added", summary, fingerprints=[key.fingerprint for key in new])


@transaction.atomic
def remove_ssh_key(*, actor: User, key: SshKey) -> None:
    _lock_for_change(actor, key.order)
    if SshKey.objects.filter(pk=key.pk).delete()[0]:
        set_keys_pending(key.order, True)
        add_order_history(
            key.order, actor, "ssh_key.removed", f"Removed the SSH key {key}.", fingerprint=key.fingerprint
        )
        if renewal := lock_waiting_renewal(key.order):
            for same in renewal.ssh_keys.filter(fingerprint=key.fingerprint):
                remove_ssh_key(actor=actor, key=same)


@transaction.atomic
def confirm_ssh_keys(*, actor: User, order: Order, fingerprints: Iterable[str]) -> Order:
    """Say that the host has just these of the team's keys. Naming them catches a change made in between."""
    require_staff(actor, StaffRole.OPERATIONS)
    lock_order(order)
    if not order.time_left:
        raise Refused("no_live_delivery", "This order has no host just now.")
    present = set(order.ssh_keys.values_list("fingerprint", flat=True))
    if present != set(fingerprints):
        raise Refused("ssh_keys_changed", "The team changed its keys after you read them. Copy them again.")
    if order.keys_pending:
        set_keys_pending(order, False)
        summary = f"Brought the host up to date: it has {counted(len(present), 'SSH key')} of the team's."
        add_order_history(order, actor, "ssh_key.installed", summary, fingerprints=sorted(present))
    return order
