"""Giving an order its GPUs and its host, and taking them back. None of this sets the payment, or waits for it."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils import timezone

from accounts.history import add_history
from accounts.models import StaffRole, User
from accounts.roles import require_member, require_staff
from common.errors import BadInput, Refused
from common.text import counted, listed
from orders.access import add_order_history
from orders.actions import checklists, holds
from orders.actions.extensions import lapse_extensions
from orders.actions.locks import lock_order, lock_unit
from orders.actions.machines import refuse_host_of_another_unit, runs_scripts, same_server
from orders.actions.quarantining import put_in_quarantine, stated_reason
from orders.actions.refunds import refund_if_paid
from orders.actions.renewals import gpus_to_keep, keys_to_install, lock_waiting_renewal
from orders.actions.ssh_keys import set_keys_pending
from orders.connection import connection_to
from orders.models import Allocation, Delivery, Gpu, Order, OrderingSettings, Server, Unit
from orders.stock import named_gpus
from remote.jobs import request_cancel
from remote.models import Host, Job

State = Order.Provisioning


def require_state(order: Order, *states: str) -> None:
    if order.provisioning not in states:
        causes = {
            "waiting": "This order has not been delivered.",
            "preparing": "This order has not been delivered.",
            "delivered": "This order is already delivered. Its host can be replaced, or the rental ended.",
            "ended": "This rental has ended.",
            "cancelled": "This order was cancelled.",
        }
        raise Refused(f"order_{order.provisioning}", causes[order.provisioning])


def _allocate(actor: User, order: Order, chosen: Iterable[Gpu] | None) -> tuple[Unit, list[Gpu]]:
    """Make these the order's only live allocations, under their unit's lock. None keeps those that it has."""
    held = order.allocated_gpus()
    chosen = list(held if chosen is None else chosen)
    if len({gpu.pk for gpu in chosen}) != order.gpu_count:
        got = len({gpu.pk for gpu in chosen})
        raise BadInput("wrong_gpu_count", f"This order is for {counted(order.gpu_count, 'GPU')}; you chose {got}.")
    unit = lock_unit(chosen[0].unit_id)
    gpus = list(unit.gpus.filter(pk__in=[gpu.pk for gpu in chosen]))
    if len(gpus) != order.gpu_count:
        raise BadInput("several_units", "An order's GPUs must all be in one unit.")
    if unit.retired_at:
        raise Refused("unit_retired", f"{unit} is retired.")
    if not order.offer.all_units().filter(pk=unit.pk).exists():
        raise Refused("unit_of_another_offer", f"{unit} is not behind the offer that was ordered.")
    # The order's own run does not count: a replacement stops it.
    running = Job.objects.filter(state__in=Job.ACTIVE).exclude(
        team=order.team, host__in=order.deliveries.values("host")
    )
    if running.filter(host__servers__gpus__in=gpus).exists():
        raise Refused("unit_busy", f"{unit} is running a job, such as a burn. Wait for it to end, or cancel it.")
    # A host that cannot be reached would hold its GPUs for ever, as when the old login is already revoked.
    stopping = running.filter(cancel_requested_at__isnull=False, team__isnull=False, trouble="")
    if stopping.filter(host__deliveries__gpus__in=gpus, host__deliveries__ended_at__isnull=False).exists():
        raise Refused("unit_busy", "An earlier rental's run on these GPUs is still being stopped. Try again shortly.")
    new = [gpu for gpu in gpus if gpu not in held or order.provisioning != State.DELIVERED]
    if quarantined := [gpu for gpu in new if gpu.quarantined_at]:
        raise Refused("gpu_quarantined", f"In quarantine: {named_gpus(quarantined)}.")
    order.allocations.filter(released_at=None).exclude(gpu__in=gpus).update(released_at=timezone.now())
    displaced = holds.displace_holds(gpus, keep=order)
    try:
        with transaction.atomic():
            Allocation.objects.bulk_create(Allocation(order=order, gpu=gpu) for gpu in gpus if gpu not in held)
    except IntegrityError:
        others = Allocation.objects.filter(released_at=None).exclude(order=order)
        taken = list(unit.gpus.filter(pk__in=others.filter(gpu__in=gpus).values("gpu"))) or gpus
        raise Refused("gpu_rented", f"Another order already has {named_gpus(taken)}.") from None
    # Only now, or a rental that ends at this moment could slip its GPUs past the check.
    checklists.refuse_unreclaimed_gpus(order, new)
    for other in displaced:
        if order.payment == Order.Payment.CONFIRMED != other.payment:
            holds.move_or_lose_hold(actor, other, Order.HoldEnding.OUTRANKED)
        elif not holds.move_hold(actor, other):
            message = f"{other} holds these GPUs and no others are free for it. Release its hold, or choose others."
            raise Refused("gpu_reserved", message)
    return unit, gpus


def _free_host(order: Order, host: Host, unit: Unit, by_script: bool = False) -> Host:
    # Two rows can describe one login, so all of them are locked, always in the same order.
    same_login = Q(address__iexact=host.address, port=host.port, login=host.login) | Q(pk=host.pk)
    rows = list(Host.objects.select_for_update(no_key=True).filter(same_login).order_by("pk"))
    host = rows[rows.index(host)]
    rows = [row for row in rows if same_server(row, host)]
    if host.retired_at:
        raise Refused("host_retired", f"{host} is retired.")
    if host.made_on_id and not by_script:
        raise Refused(
            "host_made_by_script", "A script made this login, so only its check delivers it: prepare by script."
        )
    if runs_scripts(rows):
        message = f"Provisioning scripts run on {host}, so a tenant there would have your rights. Choose another login."
        raise Refused("host_runs_scripts", message)
    if not host.host_key or (host.jump_address and not host.jump_host_key):
        raise Refused("host_key_not_pinned", f"The key of {host} is not pinned. Test its connection first.")
    if rented := Delivery.objects.filter(host__in=rows, ended_at=None).exclude(order=order).first():
        raise Refused("host_rented", f"{host.login}@{host.address}:{host.port} is already delivered to {rented.order}.")
    if Job.objects.filter(host__in=rows, state__in=Job.ACTIVE).exists():
        raise Refused("host_busy", f"{host} is running a job. Wait for it to end, or cancel it.")
    checklists.refuse_unreclaimed_login(order, rows)
    refuse_host_of_another_unit(order, host, unit)
    return host


def _logins(gpus: list[Gpu], host: Host | None, hosts: Mapping[Server, Host]) -> dict[Server, Host]:
    """A host for each server that these GPUs are in, in the servers' order."""
    servers = list(Server.objects.filter(pk__in={gpu.server_id for gpu in gpus}))
    logins = {servers[0]: host, **hosts} if host and len(servers) == 1 else hosts
    if strays := [str(server) for server in logins if server not in servers]:
        raise BadInput("server_without_gpus", f"The order has no GPU in {listed(strays)}.")
    if missing := [str(server) for server in servers if server not in logins]:
        raise BadInput("host_needed", f"Give a host for {listed(missing)}.")
    if len(set(logins.values())) < len(logins):
        raise BadInput("host_listed_twice", "Each server needs a host of its own.")
    return {server: logins[server] for server in servers}


def _start_delivery(
    actor: User, order: Order, unit: Unit, host: Host, gpus: list[Gpu], **place: Any
) -> tuple[Delivery, str]:
    try:
        with transaction.atomic():
            delivery = order.deliveries.create(unit=unit, host=host, delivered_by=actor, **place)
    except IntegrityError:
        raise Refused("host_rented", f"{host} is already delivered to another order.") from None
    delivery.gpus.set(gpus)
    checklists.carry_over(actor, delivery)
    set_keys_pending(order, keys_to_install(delivery))
    summary = f"Delivered {named_gpus(gpus)} to {order}."
    add_history(actor, "unit.delivered", summary, subject=unit.pk, link=order.get_absolute_url())
    simulated = " (a simulated host)" if host.simulated else ""
    return delivery, f"{host.login}@{connection_to(host).address}{simulated}, with {named_gpus(gpus)}"


def _end_delivery(actor: User | None, order: Order, why: str, **which: Any) -> None:
    for delivery in order.deliveries.filter(ended_at=None, **which).order_by("-rank"):  # a leader's job is locked last
        delivery.ended_at = timezone.now()
        delivery.save(update_fields=["ended_at"])
        for job in Job.objects.filter(host_id=delivery.host_id, team=order.team, state__in=Job.ACTIVE):
            request_cancel(job, why)
        summary = f"Took it back from {order}. {why}"
        add_history(actor, "unit.returned", summary, subject=delivery.unit_id, link=order.get_absolute_url())
        checklists.open_reclaim(actor, delivery)


@transaction.atomic
def prepare(*, actor: User, order: Order, gpus: Iterable[Gpu]) -> Order:
    """Set GPUs aside for the order, in place of any set aside before. The clock does not start."""
    require_staff(actor, StaffRole.OPERATIONS)
    require_state(lock_order(order), State.WAITING, State.PREPARING)
    _, allocated = _allocate(actor, order, gpus)
    order.provisioning = State.PREPARING
    order.save(update_fields=["provisioning"])
    add_order_history(order, actor, "order.preparing", f"Set aside {named_gpus(allocated)}.")
    return order


def wait_again(actor: User | None, order: Order, *, leaving: Unit | None) -> None:
    """Its preparation failed. It keeps its GPUs, or gives up that unit's for another's. The caller has locked it."""
    order.provisioning = State.WAITING
    order.hold_expires_at = timezone.now() + timedelta(hours=OrderingSettings.current().hold_hours)
    order.save(update_fields=["provisioning", "hold_expires_at"])
    then = "The provider has been told."
    if leaving:
        holds.release_gpus(order)
        gpus = holds.take_free_gpus(order, but=[leaving])
        then = f"Holding {named_gpus(gpus)} instead." if gpus else "The order waits for other GPUs."
    add_order_history(order, actor, "order.not_prepared", f"The machine could not be made ready. {then}")


@transaction.atomic
def deliver(
    *,
    actor: User,
    order: Order,
    host: Host | None = None,
    hosts: Mapping[Server, Host] | None = None,
    gpus: Iterable[Gpu] | None = None,
    by_script: bool = False,
) -> Delivery:
    """Hand over a host, or one on each server, and start the clock. Without `gpus`, it keeps those that it has."""
    require_staff(actor, StaffRole.OPERATIONS)
    require_state(lock_order(order), State.WAITING, State.PREPARING)
    if (
        gpus is None
        and order.provisioning == State.WAITING
        and (last := order.delivery_to_keep())
        and last.host in (host, *(hosts or {}).values())
    ):
        gpus = gpus_to_keep(order) or None
    unit, allocated = _allocate(actor, order, gpus)
    logins, now, started = _logins(allocated, host, hosts or {}), timezone.now(), []
    for rank, (server, login) in enumerate(logins.items()):
        own = [gpu for gpu in allocated if gpu.server_id == server.pk]
        place = {"rank": rank, "server": server if len(logins) > 1 else None, "created_at": now}
        started.append(_start_delivery(actor, order, unit, _free_host(order, login, unit, by_script), own, **place))
    delivery, described = started[0][0], "; ".join(words for _, words in started)
    order.provisioning = State.DELIVERED
    order.starts_at = delivery.created_at
    order.ends_at = delivery.created_at + timedelta(days=order.days)
    order.save(update_fields=["provisioning", "starts_at", "ends_at"])
    add_order_history(order, actor, "order.delivered", f"Delivered {described}. The {order.days} days start now.")
    return delivery


@transaction.atomic
def replace_host(
    *,
    actor: User,
    order: Order,
    host: Host,
    reason: str,
    gpus: Iterable[Gpu] | None = None,
    quarantine: bool = False,
    server: Server | None = None,
) -> Delivery:
    """A new delivery, with the same GPUs unless others are named. Those left behind are reclaimed, or quarantined.

    Of several servers, only `server` is replaced, and `gpus` are those that take the place of its own.
    """
    require_staff(actor, StaffRole.OPERATIONS)
    require_state(lock_order(order), State.DELIVERED)
    if not (current := order.current_deliveries()):
        raise Refused("order_ended", "This rental has ended.")
    old = next((each for each in current if each.server in (None, server)), None)
    if old is None:
        raise BadInput("server_needed", f"Say which to replace: {listed([str(each.server) for each in current])}.")
    staying = list(Gpu.objects.filter(deliveries__in=[each for each in current if each != old]))
    gpus = None if gpus is None else [*gpus, *staying]
    for unit_id in sorted({old.unit_id, *(gpu.unit_id for gpu in gpus or ())}):
        lock_unit(unit_id)
    unit, allocated = _allocate(actor, order, gpus)
    allocated = [gpu for gpu in allocated if gpu not in staying]
    if len({gpu.server_id for gpu in allocated}) > 1 or allocated[0].server_id in {gpu.server_id for gpu in staying}:
        raise BadInput(
            "several_servers", "The new GPUs must all be in one server that the order has no other login on."
        )
    if old.host == host and set(old.gpus.all()) == set(allocated):
        raise Refused("nothing_replaced", "The order already has this host and these GPUs.")
    host = _free_host(order, host, unit)
    _end_delivery(actor, order, "The host was replaced.", pk=old.pk)
    place = {"rank": old.rank, "server": allocated[0].server if staying else None}
    delivery, described = _start_delivery(actor, order, unit, host, allocated, **place)
    if quarantine:
        if not (left := [gpu for gpu in old.gpus.all() if gpu not in allocated]):
            raise BadInput("nothing_to_quarantine", "The order keeps all its GPUs, so none can be quarantined.")
        if left := [gpu for gpu in left if not gpu.quarantined_at]:
            put_in_quarantine(actor, old.unit, left, stated_reason(reason))
    add_order_history(
        order, actor, "order.host_replaced", f"Replaced the host with {described}. {reason}", reason=reason
    )
    return delivery


@transaction.atomic
def end_rental(*, actor: User | None, order: Order, reason: str = "") -> Order:
    """Stop its job and reclaim its GPUs. Without an actor this is the clock, which only ends a rental that is due."""
    if actor:
        require_staff(actor, StaffRole.OPERATIONS)
    require_state(lock_order(order), State.DELIVERED)
    early = bool(order.time_left)
    if early and not actor:
        raise Refused("rental_not_due", "This rental still has time left.")
    renewal = lock_waiting_renewal(order)  # first: its delivery may be waiting for these GPUs
    _end_delivery(actor, order, "The rental ended.")
    holds.release_gpus(order)
    order.provisioning = State.ENDED
    order.ends_at = timezone.now() if early else order.ends_at
    order.save(update_fields=["provisioning", "ends_at"])
    summary = "Ended the rental early." if early else "The rental reached its end."
    add_order_history(order, actor, "order.ended", f"{summary} {reason}".strip(), reason=reason, early=early)
    lapse_extensions(order)
    if renewal and (renewal.allocated_gpus() or not holds.hold_kept_gpus(renewal)):
        add_order_history(renewal, actor, "order.due", f"{order} ended, so this renewal can be delivered.")
    return order


def require_cancellable(actor: User, order: Order) -> None:
    by_provider = actor.is_operations or actor.is_billing
    if not by_provider:
        require_member(actor, order.team_id)
    require_state(order, State.WAITING, State.PREPARING)
    if order.payment == Order.Payment.CONFIRMED and not by_provider:
        raise Refused("payment_confirmed", "The payment is confirmed, so only the provider can cancel this order.")


@transaction.atomic
def cancel_order(*, actor: User, order: Order, reason: str = "") -> Order:
    """Before delivery: by the team until its payment is confirmed, and by operations or billing."""
    lock_order(order)
    require_cancellable(actor, order)
    holds.release_gpus(order)
    if earlier := order.continues:  # frees it to be renewed again; both histories keep the link
        summary = f"Cancelled its renewal, {order}."
        add_order_history(earlier, actor, "order.renewal_cancelled", summary, link=order.get_absolute_url())
    order.provisioning, order.continues = State.CANCELLED, None
    order.save(update_fields=["provisioning", "continues"])
    add_order_history(order, actor, "order.cancelled", f"Cancelled the order. {reason}".strip(), reason=reason)
    refund_if_paid(actor, order, "The order was cancelled.")
    return order
