"""GPUs kept for a waiting order. A hold takes no unit's lock: the database forbids two, and a delivery checks again."""

from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.actions.teams import lock_team
from accounts.models import StaffRole, User
from accounts.roles import require_staff
from common.errors import Refused
from common.text import counted
from orders.access import add_order_history
from orders.actions.locks import lock_order
from orders.models import Allocation, Gpu, Order, OrderingSettings
from orders.stock import available_gpus, first_in_line, named_gpus, orders_without_gpus

_ATTEMPTS = 5  # others may take the chosen GPUs in between


def holding_orders() -> QuerySet[Order]:
    held = Allocation.objects.filter(order=OuterRef("pk"), released_at=None)
    return Order.objects.filter(Exists(held), provisioning=Order.Provisioning.WAITING)


def release_gpus(order: Order) -> None:
    order.allocations.filter(released_at=None).update(released_at=timezone.now())


def take_free_gpus(order: Order) -> list[Gpu]:
    """From the fullest unit that has enough, so that whole servers stay whole. Empty when none has."""
    free = available_gpus().filter(unit__in=order.offer.all_units())
    for _ in range(_ATTEMPTS):
        units = free.order_by().values("unit").annotate(count=Count("pk")).filter(count__gte=order.gpu_count)
        if not (fullest := units.order_by("count", "unit__name").first()):
            break
        gpus = list(free.filter(unit=fullest["unit"]).select_related("unit")[: order.gpu_count])
        if len(gpus) < order.gpu_count:
            continue
        try:
            with transaction.atomic():
                Allocation.objects.bulk_create(Allocation(order=order, gpu=gpu) for gpu in gpus)
        except IntegrityError:
            continue
        return gpus
    return []


def over_hold_limit(order: Order) -> bool:
    """Saying "I have paid" costs nothing and so does a new team, so neither gets round the limit."""
    if order.payment == Order.Payment.CONFIRMED:
        return False
    theirs = holding_orders().filter(Q(team_id=order.team_id) | Q(ordered_by_id=order.ordered_by_id))
    return theirs.exclude(payment=Order.Payment.CONFIRMED).count() >= OrderingSettings.current().holds_per_team


def try_to_hold(order: Order) -> None:
    """The caller has locked the team and the order."""
    if not orders_without_gpus().filter(pk=order.pk).exists() or over_hold_limit(order):
        return
    ahead = first_in_line().filter(offer_id=order.offer_id)
    if order.payment == Order.Payment.CONFIRMED:
        ahead = ahead.filter(created_at__lt=order.created_at)
    elif order.hold_ending == Order.HoldEnding.RELEASED:
        return
    if ahead.filter(gpu_count__lte=order.gpu_count).exists() or not (gpus := take_free_gpus(order)):
        return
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
    add_order_history(order, actor, f"hold.{ending}", summary)


def overdue_holds() -> QuerySet[Order]:
    return holding_orders().filter(payment=Order.Payment.UNPAID, hold_expires_at__lte=timezone.now())


@transaction.atomic
def expire_hold(*, order: Order) -> None:
    lock_order(order)
    if overdue_holds().filter(pk=order.pk).exists():
        summary = "The hold expired unpaid, so its GPUs are free again. The order stands."
        _end_hold(None, order, Order.HoldEnding.EXPIRED, summary)


@transaction.atomic
def release_hold(*, actor: User, order: Order, reason: str) -> Order:
    """As when a signalled payment never arrives. Only a confirmed payment earns the order another hold."""
    require_staff(actor, StaffRole.OPERATIONS, StaffRole.BILLING)
    lock_order(order)
    if not holding_orders().filter(pk=order.pk).exists():
        raise Refused("no_hold", "This order has no hold.")
    if order.payment == Order.Payment.CONFIRMED:
        raise Refused("payment_confirmed", "The payment is confirmed, so the hold stays. Cancel the order instead.")
    _end_hold(actor, order, Order.HoldEnding.RELEASED, f"Released the hold. {reason}")
    return order


def displace_holds(gpus: list[Gpu], *, keep: Order | None = None) -> list[Order]:
    """End the holds on these GPUs, and give their orders for `move_hold`."""
    holders = holding_orders().filter(pk__in=Allocation.objects.filter(gpu__in=gpus, released_at=None).values("order"))
    # The caller has a unit's lock, which comes after an order's, so waiting for one here could deadlock.
    locked = list(holders.exclude(pk__in=[keep.pk] if keep else []).select_for_update(no_key=True, skip_locked=True))
    for order in locked:
        release_gpus(order)
    return locked


def move_hold(actor: User | None, order: Order) -> bool:
    """It keeps its expiry."""
    if gpus := take_free_gpus(order):
        add_order_history(order, actor, "hold.moved", f"Moved the hold to {named_gpus(gpus)}.")
    return bool(gpus)
