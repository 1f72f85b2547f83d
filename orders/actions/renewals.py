"""A renewal for the same offer goes on with the earlier rental's GPUs and owners. Callers have locked it."""

from django.db.models import Exists, OuterRef, Q

from orders.actions.checklists import unreclaimed_gpus
from orders.models import Allocation, Delivery, Gpu, Order, Reclaim


def lock_waiting_renewal(earlier: Order) -> Order | None:
    """It is ordered early, so it follows changes to the earlier order until it is delivered."""
    renewals = Order.objects.filter(continues=earlier, offer_id=earlier.offer_id, provisioning__in=Order.UNDELIVERED)
    return renewals.select_for_update(no_key=True).first()


def gpus_to_keep(order: Order) -> list[Gpu]:
    """Empty unless it can have all of them now."""
    if not (order.continues and order.delivery_to_keep()):
        return []
    taken = Allocation.objects.filter(gpu=OuterRef("pk"), released_at=None).exclude(order=order)
    gpus = list(
        order.continues.last_gpus().exclude(Exists(taken) | Q(quarantined_at__isnull=False)).select_related("unit")
    )
    return gpus if len(gpus) == order.gpu_count and not unreclaimed_gpus(order, gpus) else []


def keys_to_install(delivery: Delivery) -> bool:
    """Whether the login that is being delivered has other keys than its order lists."""
    order = delivery.order
    wanted = set(order.ssh_keys.values_list("fingerprint", flat=True))
    untouched = Reclaim.objects.filter(continued_by=order, delivery__order=order.continues, revoked_at=None)
    if order.starts_at or not (order.continues and untouched.exists()):
        return bool(wanted)
    return order.continues.keys_pending or wanted != set(order.continues.ssh_keys.values_list("fingerprint", flat=True))
