"""Keep each delivered host's marked block equal to its team's keys. Where that fails, staff do it by hand."""

from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.history import add_history
from accounts.models import HistoryEntry
from common.text import listed
from orders.access import add_order_history
from orders.actions import lock_order
from orders.actions.ssh_keys import authorized_keys, mark_keys_installed, set_keys_pending
from orders.models import Delivery, Order, Reclaim
from provisioning import key_blocks
from provisioning.models import KeyBlock, Login
from remote.keys import fingerprint
from remote.models import Host

RETRY = timedelta(minutes=5)  # also how long a worker that died keeps a block


def _free() -> Q:
    return Q(due_at=None) | Q(due_at__lte=timezone.now())


def orders_due() -> QuerySet[Order]:
    """Their keys changed, or their host may still have another order's."""
    live = Delivery.objects.filter(order=OuterRef("pk"), ended_at=None)
    others = live.filter(host__key_block__order__isnull=False).exclude(host__key_block__order=OuterRef("pk"))
    resting = live.filter(host__key_block__due_at__gt=timezone.now())
    running = Order.objects.filter(provisioning=Order.Provisioning.DELIVERED, ends_at__gt=timezone.now())
    return running.filter(Q(keys_pending=True) | Exists(others), ~Exists(resting))


def blocks_left() -> QuerySet[KeyBlock]:
    """Of rentals that are over. A login that a renewal is taking over is not."""
    live = Delivery.objects.filter(host=OuterRef("host"), ended_at=None)
    owing = Reclaim.objects.filter(delivery__host=OuterRef("host"), revoked_at=None, continued_by=None)
    by_script = Q(host__made_for__isnull=False) & ~Q(host__made_for__state=Login.State.KEPT)
    return KeyBlock.objects.filter(_free(), ~Exists(live), Exists(owing), order__isnull=False).exclude(by_script)


def _claim(hosts: list[Host]) -> bool:
    KeyBlock.objects.bulk_create([KeyBlock(host=host) for host in hosts], ignore_conflicts=True)
    with transaction.atomic():
        if KeyBlock.objects.filter(_free(), host__in=hosts).update(due_at=timezone.now() + RETRY) == len(hosts):
            return True
        transaction.set_rollback(True)
    return False


def install(order: Order) -> None:
    hosts = [delivery.host for delivery in order.current_deliveries()]
    if not (hosts and _claim(hosts)):
        return
    blocks, lines, problems = KeyBlock.objects.filter(host__in=hosts), authorized_keys(order), []
    for host in hosts:
        try:
            others = key_blocks.write(host, lines)
        except key_blocks.TROUBLE as trouble:
            problems.append(str(trouble))
            continue
        blocks.filter(host=host).update(order=order)
        if left := _removed_keys(order) & set(map(fingerprint, others)):
            problems.append(f"A removed key stands outside Rackproof's block: {listed(sorted(left))}.")
    problem = " ".join(dict.fromkeys(problems))[:1000]
    with transaction.atomic():
        lock_order(order)
        if problem and blocks.exclude(problem=problem).exists():
            summary = f"Could not bring the SSH keys up to date on the host. {problem}"
            add_order_history(order, None, "ssh_key.not_installed", summary)
        blocks.update(proven=not problem, problem=problem, due_at=timezone.now() + RETRY if problem else None)
        if not problem and order.time_left:
            same_hosts = [delivery.host for delivery in order.current_deliveries()] == hosts
            if same_hosts and authorized_keys(order) == lines:
                mark_keys_installed(None, order)
            else:
                set_keys_pending(order, True)


def remove(block: KeyBlock) -> None:
    """It is no revocation: the team may have made other ways in."""
    reclaims = Reclaim.objects.filter(delivery__host=block.host, revoked_at=None, continued_by=None)
    kept = not block.host.made_on_id and any(reclaim.kept_for for reclaim in reclaims)
    if kept or not _claim([block.host]):
        return
    with suppress(*key_blocks.TROUBLE):  # tried again until staff record the revocation
        key_blocks.write(block.host, "")
        with transaction.atomic():
            KeyBlock.objects.filter(pk=block.pk).update(order=None, due_at=None)
            add_history(
                None,
                "host.keys_removed",
                f"Removed the keys of {block.order} from {block.host}.",
                subject=block.host_id,
            )


def _removed_keys(order: Order) -> set[str]:
    removals = HistoryEntry.objects.filter(team=order.team_id, action="ssh_key.removed")
    removed = {entry.get("fingerprint") for entry in removals.values_list("details", flat=True)}
    return removed - set(order.ssh_keys.values_list("fingerprint", flat=True))
