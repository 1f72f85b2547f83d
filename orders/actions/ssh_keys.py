"""A team's SSH public keys. Each change reaches all its open orders, which say that their hosts are out of date."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.views.decorators.debug import sensitive_variables

from accounts.actions.teams import lock_team
from accounts.history import add_history
from accounts.models import StaffRole, Team, User
from accounts.roles import require_member, require_staff
from common.errors import Refused
from common.text import counted, listed
from orders.access import add_order_history
from orders.actions.locks import lock_order
from orders.models import Order, SshKey, StoredKey, TeamKey
from orders.public_keys import read_public_keys

MAX_KEYS = 50
_OPEN = (*Order.UNDELIVERED, Order.Provisioning.DELIVERED)


def authorized_keys(order: Order) -> str:
    return "".join(f"{key.line}\n" for key in order.ssh_keys.all())


def set_keys_pending(order: Order, pending: bool) -> None:
    order.keys_pending = pending
    order.save(update_fields=["keys_pending"])


def _lock_open_orders(team: Team) -> list[Order]:
    """Oldest first, as a rental is locked before its renewal. The caller has locked the team."""
    return list(team.orders.filter(provisioning__in=_OPEN).order_by("created_at").select_for_update(no_key=True))


def _lock_for_change(actor: User, team: Team, through: Order | None = None) -> list[Order]:
    lock_team(team.pk)
    require_member(actor, team.pk)
    orders = _lock_open_orders(team)
    if through and lock_order(through) not in orders:
        raise Refused(f"order_{through.provisioning}", "This order is over, so its keys cannot change.")
    return [through if through and order == through else order for order in orders]


def _named(keys: Sequence[StoredKey]) -> str:
    return f"{counted(len(keys), 'SSH key')}: {listed([str(key) for key in keys], MAX_KEYS)}"


def _give(actor: User, order: Order, keys: Iterable[TeamKey], verb: str = "Added") -> list[SshKey]:
    known = set(order.ssh_keys.values_list("fingerprint", flat=True))
    new = [key for key in keys if key.fingerprint not in known]
    if len(known) + len(new) > MAX_KEYS:
        raise Refused("too_many_ssh_keys", f"An order has at most {MAX_KEYS} keys. Remove some from {order}.")
    copied = ("key", "comment", "fingerprint", "added_by_id")
    given = [order.ssh_keys.create(inherited=True, **{name: getattr(key, name) for name in copied}) for key in new]
    if given:
        set_keys_pending(order, True)
        fingerprints = [key.fingerprint for key in given]
        add_order_history(order, actor, "ssh_key.added", f"{verb} {_named(given)}.", fingerprints=fingerprints)
    return given


def give_team_keys(actor: User, order: Order) -> None:
    """To a new order. The caller has locked the team."""
    _give(actor, order, order.team.ssh_keys.all(), "Took over the team’s")


@sensitive_variables()
def _add(actor: User, team: Team, orders: list[Order], typed: str) -> tuple[list[TeamKey], list[TeamKey]]:
    """The text's keys, and those of them that the team or one of its orders lacked."""
    known, read = {key.fingerprint: key for key in team.ssh_keys.all()}, read_public_keys(typed)
    if len(known.keys() | {key.fingerprint for key in read}) > MAX_KEYS:
        raise Refused("too_many_ssh_keys", f"A team has at most {MAX_KEYS} keys.")
    keys = [known.get(key.fingerprint) or team.ssh_keys.create(added_by=actor, **asdict(key)) for key in read]
    if new := [key for key in keys if key.fingerprint not in known]:
        add_history(actor, "team.ssh_key_added", f"Added {_named(new)}.", team=team, subject=team.pk)
    given = {key.fingerprint for order in orders for key in _give(actor, order, keys)}
    return keys, [key for key in keys if key in new or key.fingerprint in given]


@sensitive_variables()
@transaction.atomic
def add_team_keys(*, actor: User, team: Team, keys: str) -> list[TeamKey]:
    """All of the text's keys or none. One that the team has already is passed over."""
    _, added = _add(actor, team, _lock_for_change(actor, team), keys)
    if not added:
        raise Refused("ssh_key_known", "The team already has this key.")
    return added


@sensitive_variables()
@transaction.atomic
def add_ssh_keys(*, actor: User, order: Order, keys: str) -> list[SshKey]:
    """Add keys to the team by way of one order.

    One that it inherited counts as added, once, so that a script that gives each order its key is not refused.
    """
    named, _ = _add(actor, order.team, _lock_for_change(actor, order.team, order), keys)
    added = list(order.ssh_keys.filter(inherited=True, fingerprint__in=[key.fingerprint for key in named]))
    if not added:
        raise Refused("ssh_key_known", "The order already has this key.")
    order.ssh_keys.filter(pk__in=[key.pk for key in added]).update(inherited=False)
    return added


def _remove(actor: User, team: Team, orders: list[Order], fingerprints: Collection[str], why: str = "") -> None:
    for own in team.ssh_keys.filter(fingerprint__in=fingerprints):
        add_history(actor, "team.ssh_key_removed", f"Removed the SSH key {own}.{why}", team=team, subject=team.pk)
        own.delete()
    for order in orders:
        for key in order.ssh_keys.filter(fingerprint__in=fingerprints):
            key.delete()
            set_keys_pending(order, True)
            summary = f"Removed the SSH key {key}.{why}"
            add_order_history(order, actor, "ssh_key.removed", summary, fingerprint=key.fingerprint)


@transaction.atomic
def remove_ssh_key(*, actor: User, key: SshKey | TeamKey) -> None:
    """From the team and all its open orders, wherever it was named."""
    team, through = (key.order.team, key.order) if isinstance(key, SshKey) else (key.team, None)
    _remove(actor, team, _lock_for_change(actor, team, through), [key.fingerprint])


def drop_keys(*, actor: User, user: User, team: Team, **_: Any) -> None:
    """Someone stopped working in a team, which is locked. The keys that they added go with them."""
    orders = _lock_open_orders(team)
    theirs = [*team.ssh_keys.filter(added_by=user), *SshKey.objects.filter(order__in=orders, added_by=user)]
    why = f" {user.email} added it, and no longer works in the team."
    _remove(actor, team, orders, {key.fingerprint for key in theirs}, why)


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
    mark_keys_installed(actor, order)
    return order


def mark_keys_installed(actor: User | None, order: Order) -> None:
    """The caller has locked the order."""
    if order.keys_pending:
        present = set(order.ssh_keys.values_list("fingerprint", flat=True))
        set_keys_pending(order, False)
        summary = f"Brought the host up to date: it has {counted(len(present), 'SSH key')} of the team's."
        add_order_history(order, actor, "ssh_key.installed", summary, fingerprints=sorted(present))
