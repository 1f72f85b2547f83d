"""What lists of orders and units show, fetched in a fixed number of queries."""

from typing import Any

import django_filters
from django.db.models import Count, Exists, F, OuterRef, Prefetch, Q, QuerySet, Value
from django.db.models.functions import Replace
from django.utils.translation import gettext_lazy as _

from accounts.models import HistoryEntry, User
from accounts.roles import WORKING_ROLES, require_staff
from common.references import tidy_reference
from orders.models import REFERENCE_PREFIX, Allocation, Delivery, Gpu, Order, OrderUserGrant, Unit


def orders_of(actor: User) -> QuerySet[Order]:
    """Adds `simulated`: some host of the order, or of its unit, is."""
    simulated = Exists(Delivery.objects.filter(order=OuterRef("pk"), host__simulated=True)) | Exists(
        Allocation.objects.filter(order=OuterRef("pk"), gpu__unit__host__simulated=True)
    )
    orders = Order.objects.visible_to(actor).select_related("tenant", "offer").annotate(simulated=simulated)
    return orders.order_by("-created_at", "-id")


def detailed_orders_of(actor: User) -> QuerySet[Order]:
    """Also adds `owner_grants`, `live_deliveries` and `live_allocations`."""
    grants = OrderUserGrant.objects.filter(
        user__is_active=True,
        user__memberships__tenant=F("content_object__tenant"),
        user__memberships__role__in=WORKING_ROLES,
    )
    deliveries = Delivery.objects.filter(ended_at=None).select_related("host", "unit")
    allocations = Allocation.objects.filter(released_at=None).select_related("gpu").order_by("gpu__index")
    return (
        orders_of(actor)
        .select_related("ordered_by", "continues", "renewal")
        .prefetch_related(
            Prefetch("grants", grants.select_related("user", "permission"), "owner_grants"),
            Prefetch("deliveries", deliveries, "live_deliveries"),
            Prefetch("allocations", allocations, "live_allocations"),
        )
    )


def order_history(order: Order) -> QuerySet[HistoryEntry]:
    return HistoryEntry.objects.filter(subject=order.pk, tenant_id=order.tenant_id).select_related("actor")


def provider_history(subject: Any) -> QuerySet[HistoryEntry]:
    return HistoryEntry.objects.filter(subject=subject.pk, tenant=None).select_related("actor")


def gpus_with_orders() -> QuerySet[Gpu]:
    """Adds `live_allocations`, which holds one or none."""
    live = Allocation.objects.filter(released_at=None).select_related("order")
    return Gpu.objects.prefetch_related(Prefetch("allocations", live, "live_allocations"))


def units_of(actor: User) -> QuerySet[Unit]:
    """For staff. Adds `gpu_total` and `gpu_free`."""
    require_staff(actor)
    rented = Allocation.objects.filter(released_at=None).values("gpu")
    units = Unit.objects.select_related("offer", "host").order_by("name")
    return units.annotate(gpu_total=Count("gpus"), gpu_free=Count("gpus") - Count("gpus", filter=Q(gpus__in=rented)))


class OrderFilter(django_filters.FilterSet):
    q = django_filters.CharFilter(method="search", label=_("Reference, team or GPU model"), max_length=100)
    payment = django_filters.ChoiceFilter(choices=Order.Payment.choices, label=_("Payment"), empty_label=_("Any"))
    provisioning = django_filters.ChoiceFilter(
        choices=Order.Provisioning.choices, label=_("Provisioning"), empty_label=_("Any")
    )
    team = django_filters.UUIDFilter("tenant_id", label=_("Team"))

    def search(self, orders: QuerySet[Order], name: str, typed: str) -> QuerySet[Order]:
        found = Q(tenant__name__icontains=typed) | Q(gpu_model__icontains=typed)
        if letters := tidy_reference(REFERENCE_PREFIX, typed).removeprefix(REFERENCE_PREFIX).replace("-", ""):
            found |= Q(letters__contains=letters)
        return orders.alias(letters=Replace("code", Value("-"))).filter(found)


class UnitFilter(django_filters.FilterSet):
    q = django_filters.CharFilter(method="search", label=_("Name, offer, serial or GPU UUID"), max_length=100)
    offer = django_filters.UUIDFilter("offer_id")

    def search(self, units: QuerySet[Unit], name: str, typed: str) -> QuerySet[Unit]:
        holders = Gpu.objects.filter(Q(uuid__icontains=typed) | Q(serial__icontains=typed)).values("unit")
        named = Q(name__icontains=typed) | Q(serial__icontains=typed) | Q(offer__name__icontains=typed)
        return units.filter(named | Q(pk__in=holders))
