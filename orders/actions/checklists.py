"""Opening a reclaim, and working out what it still holds back. Callers have locked the unit unless it says not."""

from collections.abc import Iterable

from django.db.models import Q
from django.utils import timezone

from accounts.history import add_history
from accounts.models import User
from common.errors import Refused
from common.live import announce
from orders.models import Delivery, Gpu, Order, Reclaim, ReclaimedGpu
from orders.stock import named_gpus
from remote.models import Host


def record_reclaim(reclaim: Reclaim, actor: User | None, action: str, summary: str, **details: object) -> None:
    announce(reclaim.order.group)
    link = reclaim.get_absolute_url()
    add_history(actor, f"reclaim.{action}", summary, team=None, subject=reclaim.delivery.unit_id, link=link, **details)


def open_reclaim(actor: User | None, delivery: Delivery) -> None:
    """Needs no unit's lock: the GPUs go from rented to reclaiming in one commit."""
    reclaim = Reclaim.objects.create(delivery=delivery, by_script=bool(delivery.host.made_on_id))
    gpus = list(delivery.gpus.select_related("unit"))
    ReclaimedGpu.objects.bulk_create(ReclaimedGpu(reclaim=reclaim, gpu=gpu) for gpu in gpus)
    record_reclaim(reclaim, actor, "opened", f"Began to reclaim {delivery.host} and {named_gpus(gpus)}.")


def settle(actor: User | None, reclaim: Reclaim) -> None:
    """Release each GPU that has all three steps, and close the reclaim once only quarantined ones are left."""
    reclaim.refresh_from_db()
    clean, owing = bool(reclaim.wiped_at or reclaim.continued_by_id), reclaim.gpus.filter(released_at=None)
    if clean:
        owing.filter(result__in=ReclaimedGpu.SETTLED).update(released_at=timezone.now())
    done = clean and not owing.filter(gpu__quarantined_at=None).exists()
    if done != bool(reclaim.closed_at):
        reclaim.closed_at = timezone.now() if done else None
        reclaim.save(update_fields=["closed_at"])
        action, verb = ("closed", "Finished") if done else ("opened", "Reopened")
        record_reclaim(reclaim, actor, action, f"{verb} the reclaim after {reclaim.order}.")


def settle_reclaims_of(actor: User | None, gpus: Iterable[Gpu]) -> None:
    owing = ReclaimedGpu.objects.filter(gpu__in=gpus, released_at=None)
    for reclaim in Reclaim.objects.filter(pk__in=owing.values("reclaim")):
        settle(actor, reclaim)


def _of_others(order: Order, path: str) -> Q:
    """Reclaims that this order may not pass over. A renewal goes on with what its own team had."""
    own = Q(**{f"{path}order__team_id": order.team_id}) if order.continues_id else Q(**{f"{path}order": order})
    return ~own


def unreclaimed_gpus(order: Order, gpus: list[Gpu]) -> list[ReclaimedGpu]:
    owing = ReclaimedGpu.objects.filter(gpu__in=gpus, released_at=None).select_related("gpu__unit")
    # Only what the earlier order had to its end: a GPU that was swapped out of it failed for some reason.
    if order.continues:
        theirs = Q(gpu__in=order.continues.last_gpus()) & ~_of_others(order, "reclaim__delivery__")
        owing = owing.exclude(theirs & ~Q(result=ReclaimedGpu.Result.FAILED))
    return list(owing)


def refuse_unreclaimed_gpus(order: Order, gpus: list[Gpu]) -> None:
    if owed := unreclaimed_gpus(order, gpus):
        step = owed[0].reclaim.next_step
        raise Refused(
            "gpu_reclaiming", f"Still being reclaimed: {named_gpus(list({one.gpu for one in owed}))}. Next: {step}."
        )


def refuse_unreclaimed_login(order: Order, hosts: list[Host]) -> None:
    owing = Reclaim.objects.filter(_of_others(order, "delivery__"), delivery__host__in=hosts)
    if reclaim := owing.filter(wiped_at=None, continued_by=None).first():
        message = f"This login was delivered to {reclaim.order} and is not reclaimed. Next: {reclaim.next_step}."
        raise Refused("host_not_reclaimed", message)


def carry_over(actor: User, delivery: Delivery) -> None:
    """GPUs that stay with their team are inspected when this delivery ends. An old login is still to be revoked."""
    gpus = list(delivery.gpus.all())
    kept = ReclaimedGpu.objects.filter(gpu__in=gpus, released_at=None)
    kept.update(result=ReclaimedGpu.Result.KEPT, reason="")
    for reclaim in Reclaim.objects.filter(pk__in=kept.values("reclaim"), delivery__host=delivery.host, wiped_at=None):
        if not reclaim.gpus.exclude(gpu__in=gpus).exists():
            reclaim.continued_by, reclaim.by_script = delivery.order, False
            reclaim.save(update_fields=["continued_by", "by_script"])
            summary = f"The same team keeps the login and GPUs under {delivery.order}, to be reclaimed when that ends."
            record_reclaim(reclaim, actor, "continued", summary)
    settle_reclaims_of(actor, gpus)
