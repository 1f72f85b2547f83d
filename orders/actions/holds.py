"""GPUs kept for a waiting order. A hold takes no unit's lock: the database forbids two, and a delivery checks again."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import Case, Count, Exists, OuterRef, Q, QuerySet, When
from django.utils import timezone

from accounts.actions.teams import lock_team
from accounts.models import StaffRole, User
from accounts.roles import require_staff
from common.errors import Refused
from common.text import counted
from orders.access import add_order_history
from orders.actions.locks import lock_order
from orders.actions.renewals import gpus_to_keep
from orders.models import Allocation, Gpu, Order, OrderingSettings, ReclaimedGpu, Unit
from orders.stock import available_gpus, first_in_line, named_gpus, orders_without_gpus

_ATTEMPTS = 5  # others may take the chosen GPUs in between
_BEST_INSPECTED = Case(
    When(unit__report_verdict="passed", then=0), When(unit__report_verdict="failed", then=2), default=1
)
_LOSSES = {
    Order.HoldEnding.OUTRANKED: "Its GPUs went to an order whose payment is confirmed",
    Order.HoldEnding.FAULTY: "A held GPU was taken out of service",
}


def holding_orders() -> QuerySet[Order]:
    held = Allocation.objects.filter(order=OuterRef("pk"), released_at=None)
    return Order.objects.filter(Exists(held), provisioning=Order.Provisioning.WAITING)


def release_gpus(order: Order) -> None:
    order.allocations.filter(released_at=None).update(released_at=timezone.now())


def _take(order: Order, gpus: list[Gpu]) -> list[Gpu]:
    try:
        with transaction.atomic():
            Allocation.objects.bulk_create(Allocation(order=order, gpu=gpu) for gpu in gpus)
    except IntegrityError:
        return []
    return gpus


def take_free_gpus(order: Order, *, but: Iterable[Unit] = ()) -> list[Gpu]:
    """From the best inspected unit that has enough, and the fullest, so that whole servers stay whole."""
    free = available_gpus().filter(unit__in=order.offer.all_units()).exclude(unit__in=but)
    for _ in range(_ATTEMPTS):
        units = free.order_by().values("unit").annotate(count=Count("pk")).filter(count__gte=order.gpu_count)
        if not (fullest := units.order_by(_BEST_INSPECTED, "count", "unit__name").first()):
            break
        gpus = list(free.filter(unit=fullest["unit"]).select_related("unit")[: order.gpu_count])
        if len(gpus) == order.gpu_count and _take(order, gpus):
            return gpus
    return []


def _holds_to_outrank(order: Order) -> list[list[Order]]:
    """For each unit where that makes room, the unconfirmed holds to end: unpaid before signalled, newest first."""
    units = order.offer.all_units()
    # A renewal's machine still has its team's data, and could go to nobody else before a reclaim.
    unreclaimed = ReclaimedGpu.objects.filter(gpu=OuterRef("gpu"), released_at=None)
    held = Allocation.objects.filter(
        ~Exists(unreclaimed), released_at=None, gpu__unit__in=units, order__provisioning=Order.Provisioning.WAITING
    )
    rows = held.exclude(order__payment=Order.Payment.CONFIRMED).select_related("order", "gpu")
    holders = {row.order: row.gpu.unit_id for row in rows}
    if not holders:
        return []

    def claim(holder: Order) -> tuple[bool, float]:
        return holder.payment == Order.Payment.SIGNALLED, -holder.created_at.timestamp()

    room = defaultdict(
        int, available_gpus().filter(unit__in=units).order_by().values_list("unit").annotate(Count("pk"))
    )
    losers, enough = defaultdict(list), []
    for holder in sorted(holders, key=claim):
        if room[unit := holders[holder]] < order.gpu_count:
            losers[unit].append(holder)
            room[unit] += holder.gpu_count
            if room[unit] >= order.gpu_count:
                enough.append(losers[unit])
    return enough


def _outrank(order: Order) -> list[Gpu]:
    for losers in _holds_to_outrank(order):
        with transaction.atomic():
            unconfirmed = holding_orders().exclude(payment=Order.Payment.CONFIRMED)
            displaced = _displace(unconfirmed.filter(pk__in=[loser.pk for loser in losers]))
            if gpus := take_free_gpus(order):
                for loser in displaced:
                    move_or_lose_hold(None, loser, Order.HoldEnding.OUTRANKED)
                return gpus
            transaction.set_rollback(True)
    return []


def over_hold_limit(order: Order) -> bool:
    """Saying "I have paid" costs nothing and so does a new team, so neither gets round the limit."""
    if order.payment == Order.Payment.CONFIRMED:
        return False
    theirs = holding_orders().filter(Q(team_id=order.team_id) | Q(ordered_by_id=order.ordered_by_id))
    return theirs.exclude(payment=Order.Payment.CONFIRMED).count() >= OrderingSettings.current().holds_per_team


def try_to_hold(order: Order) -> None:
    """The caller has locked the team and the order."""
    confirmed = order.payment == Order.Payment.CONFIRMED
    released = order.hold_ending == Order.HoldEnding.RELEASED and not confirmed
    if released or not orders_without_gpus().filter(pk=order.pk).exists() or hold_kept_gpus(order):
        return
    ahead = first_in_line().filter(offer_id=order.offer_id, gpu_count__lte=order.gpu_count)
    if over_hold_limit(order) or (ahead.filter(created_at__lt=order.created_at) if confirmed else ahead).exists():
        return
    if gpus := take_free_gpus(order) or (_outrank(order) if confirmed else []):
        _start_hold(order, gpus)


def hold_kept_gpus(renewal: Order) -> bool:
    """Its team's own, so neither the line nor the limit on holds applies while they have that team's data."""
    gpus = gpus_to_keep(renewal)
    unreclaimed = ReclaimedGpu.objects.filter(gpu__in=gpus, released_at=None)
    if gpus and (unreclaimed.exists() or renewal.payment == Order.Payment.CONFIRMED) and _take(renewal, gpus):
        _start_hold(renewal, gpus)
        return True
    return False


def _start_hold(order: Order, gpus: list[Gpu]) -> None:
    hours = OrderingSettings.current().hold_hours
    order.hold_expires_at, order.hold_ending = timezone.now() + timedelta(hours=hours), ""
    order.save(update_fields=["hold_expires_at", "hold_ending"])
    limit = f" Unpaid, the hold lasts {counted(hours, 'hour')}." if order.payment == Order.Payment.UNPAID else ""
    add_order_history(order, None, "hold.placed", f"Holding {named_gpus(gpus)}.{limit}")


@transaction.atomic
def hold_gpus(*, order: Order) -> None:
    """For an order that had to wait for GPUs."""
    lock_team(order.team_id)
    try_to_hold(lock_order(order))


def _end_hold(actor: User | None, order: Order, ending: Order.HoldEnding, summary: str) -> None:
    release_gpus(order)
    order.hold_ending = ending
    order.save(update_fields=["hold_ending"])
    add_order_history(order, actor, "hold.lost" if ending in _LOSSES else f"hold.{ending}", summary)


def overdue_holds() -> QuerySet[Order]:
    return holding_orders().filter(payment=Order.Payment.UNPAID, hold_expires_at__lte=timezone.now())


@transaction.atomic
def expire_hold(*, order: Order) -> None:
    lock_order(order)
    if overdue_holds().filter(pk=order.pk).exists():
        summary = "The hold expired unpaid, so its GPUs are free again. The order stands."
        _end_hold(None, order, Order.HoldEnding.EXPIRED, summary)


def require_releasable(order: Order) -> None:
    if not holding_orders().filter(pk=order.pk).exists():
        raise Refused("no_hold", "This order has no hold.")
    if order.payment == Order.Payment.CONFIRMED:
        raise Refused("payment_confirmed", "The payment is confirmed, so the hold stays. Cancel the order instead.")


@transaction.atomic
def release_hold(*, actor: User, order: Order, reason: str) -> Order:
    """As when a signalled payment never arrives. Only a confirmed payment earns the order another hold."""
    require_staff(actor, StaffRole.OPERATIONS, StaffRole.BILLING)
    lock_order(order)
    require_releasable(order)
    _end_hold(actor, order, Order.HoldEnding.RELEASED, f"Released the hold. {reason}")
    return order


def displace_holds(gpus: list[Gpu], *, keep: Order | None = None) -> list[Order]:
    """End the holds on these GPUs, and give their orders for `move_hold`."""
    holders = holding_orders().filter(pk__in=Allocation.objects.filter(gpu__in=gpus, released_at=None).values("order"))
    return _displace(holders.exclude(pk__in=[keep.pk] if keep else []))


def _displace(holders: QuerySet[Order]) -> list[Order]:
    # The caller has a unit's lock or another order's, so waiting for these could deadlock.
    locked = list(holders.select_for_update(no_key=True, skip_locked=True))
    for order in locked:
        release_gpus(order)
    return locked


def move_hold(actor: User | None, order: Order) -> bool:
    """It keeps its expiry."""
    if gpus := take_free_gpus(order):
        add_order_history(order, actor, "hold.moved", f"Moved the hold to {named_gpus(gpus)}.")
    return bool(gpus)


def move_or_lose_hold(actor: User | None, order: Order, ending: Order.HoldEnding) -> None:
    if not move_hold(actor, order):
        _end_hold(actor, order, ending, f"{_LOSSES[ending]} and no others are free, so the order waits for GPUs.")
