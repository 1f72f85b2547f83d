"""What waits for the provider's staff, across all teams, oldest first."""

from django.db.models import Prefetch, QuerySet

from orders.models import Gpu, Order, Reclaim, ReclaimedGpu


def keys_to_install() -> QuerySet[Order]:
    waiting = Order.objects.filter(provisioning=Order.Provisioning.DELIVERED, keys_pending=True)
    return waiting.select_related("tenant").order_by("created_at")


def all_reclaims() -> QuerySet[Reclaim]:
    cards = Prefetch("cards", ReclaimedGpu.objects.select_related("gpu", "cleared_by"))
    related = ("delivery__unit", "delivery__host", "delivery__order__tenant", "revoked_by", "wiped_by", "continued_by")
    return Reclaim.objects.select_related(*related).prefetch_related(cards).order_by("created_at")


def open_reclaims() -> QuerySet[Reclaim]:
    return all_reclaims().filter(closed_at=None)


def quarantined_gpus() -> QuerySet[Gpu]:
    return Gpu.objects.exclude(quarantined_at=None).select_related("unit").order_by("quarantined_at", "index")
