"""What waits for the provider's staff, across all teams, oldest first."""

from django.db.models import Prefetch, QuerySet

from orders.models import Extension, Gpu, Order, Reclaim, ReclaimedGpu


def _orders() -> QuerySet[Order]:
    return Order.objects.select_related("tenant").order_by("created_at")


def payments_to_confirm() -> QuerySet[Order]:
    return _orders().filter(payment=Order.Payment.SIGNALLED).exclude(provisioning=Order.Provisioning.CANCELLED)


def orders_to_deliver() -> QuerySet[Order]:
    return _orders().filter(provisioning__in=[Order.Provisioning.WAITING, Order.Provisioning.PREPARING])


def keys_to_install() -> QuerySet[Order]:
    return _orders().filter(provisioning=Order.Provisioning.DELIVERED, keys_pending=True)


def extensions_to_grant() -> QuerySet[Extension]:
    return Extension.objects.filter(state=Extension.State.REQUESTED).select_related("order__tenant")


def extension_payments_to_confirm() -> QuerySet[Extension]:
    standing = Extension.objects.filter(state__in=[Extension.State.REQUESTED, Extension.State.GRANTED])
    return standing.filter(payment=Order.Payment.SIGNALLED).select_related("order__tenant")


def all_reclaims() -> QuerySet[Reclaim]:
    cards = Prefetch("cards", ReclaimedGpu.objects.select_related("gpu", "cleared_by"))
    related = ("delivery__unit", "delivery__host", "delivery__order__tenant", "revoked_by", "wiped_by", "continued_by")
    return Reclaim.objects.select_related(*related).prefetch_related(cards).order_by("created_at")


def open_reclaims() -> QuerySet[Reclaim]:
    return all_reclaims().filter(closed_at=None)


def quarantined_gpus() -> QuerySet[Gpu]:
    return Gpu.objects.exclude(quarantined_at=None).select_related("unit").order_by("quarantined_at", "index")
