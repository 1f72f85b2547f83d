"""What lists of orders and units show, fetched in a fixed number of queries."""

from collections import Counter
from typing import Any

import django_filters
from django.db.models import F, OuterRef, Prefetch, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce, Replace
from django.utils.translation import gettext_lazy as _

from accounts.models import HistoryEntry, Membership, User
from accounts.roles import WORKING_ROLES, require_staff
from common.references import tidy_reference
from orders.models import REFERENCE_PREFIX, Allocation, Delivery, Gpu, Offer, Order, OrderUserGrant, Reclaim, Unit
from orders.queues import all_reclaims
from orders.stock import gpus_in, gpus_with_state, stock_by_offer


def orders_of(actor: User) -> QuerySet[Order]:
    """Each with `simulated`: some host of the order, or of its unit, is."""
    delivered = Delivery.objects.filter(order=OuterRef("pk"), host__simulated=True).values("host__simulated")
    held = Allocation.objects.filter(order=OuterRef("pk"), gpu__unit__host__simulated=True)
    # Not `Exists`, which PostgreSQL may answer by hashing every delivery that there is.
    simulated = Coalesce(delivered[:1], held.values("gpu__unit__host__simulated")[:1], False)
    orders = Order.objects.visible_to(actor).annotate(simulated=simulated)
    return orders.select_related("tenant").order_by("-created_at", "-id")


def orders_in_full(actor: User) -> QuerySet[Order]:
    """With all that the API tells of an order."""
    role = Membership.objects.filter(user=OuterRef("user"), tenant=OuterRef("content_object__tenant")).values("role")
    owners = OrderUserGrant.objects.alias(role=Subquery(role)).filter(user__is_active=True, role__in=WORKING_ROLES)
    held = Allocation.objects.filter(released_at=None).select_related("gpu").order_by("gpu__index")
    return (
        orders_of(actor)
        .select_related("ordered_by")
        .annotate(  # as joins, these would take PostgreSQL longer to plan than the page takes to read
            continues_code=Subquery(Order.objects.filter(pk=OuterRef("continues")).values("code")),
            renewal_code=Subquery(Order.objects.filter(continues=OuterRef("pk")).values("code")),
        )
        .prefetch_related(
            Prefetch("grants", owners.select_related("user").annotate(owns=F("permission__codename")), "owners"),
            Prefetch("allocations", held, "live_allocations"),
            Prefetch("deliveries", Delivery.objects.filter(ended_at=None).select_related("host"), "live_deliveries"),
        )
    )


def order_history(order: Order) -> QuerySet[HistoryEntry]:
    return HistoryEntry.objects.filter(subject=order.pk, tenant_id=order.tenant_id).select_related("actor")


def provider_history(subject: Any) -> QuerySet[HistoryEntry]:
    return HistoryEntry.objects.filter(subject=subject.pk, tenant=None).select_related("actor")


def gpus_with_orders() -> QuerySet[Gpu]:
    """Adds `state` and `live_allocations`, which holds one or none."""
    live = Allocation.objects.filter(released_at=None).select_related("order")
    return gpus_with_state().prefetch_related(Prefetch("allocations", live, "live_allocations"))


def units_of(actor: User) -> QuerySet[Unit]:
    """For staff. Each unit's `gpus.all()` have their `state`."""
    require_staff(actor)
    units = Unit.objects.select_related("offer", "host").order_by("name")
    return units.prefetch_related(Prefetch("gpus", gpus_with_orders()), "smaller_offers")


def gpu_states(unit: Any) -> dict[str, int]:
    """How many GPUs are in each state, for a unit from `units_of`."""
    counts = Counter(gpu.state for gpu in unit.gpus.all())
    return {state: counts[state] for state in Gpu.State.values}


def reclaims_of(actor: User) -> QuerySet[Reclaim]:
    require_staff(actor)
    return all_reclaims()


class OfferFilter(django_filters.FilterSet):
    q = django_filters.CharFilter(method="search", label=_("Name or GPU model"), max_length=100)
    vendor = django_filters.ChoiceFilter(choices=Offer.Vendor.choices, label=_("Vendor"), empty_label=_("Any"))
    in_stock = django_filters.BooleanFilter(method="by_stock", label=_("In stock"))

    def search(self, offers: QuerySet[Offer], name: str, typed: str) -> QuerySet[Offer]:
        return offers.filter(Q(name__icontains=typed) | Q(gpu_model__icontains=typed))

    def by_stock(self, offers: QuerySet[Offer], name: str, wanted: bool) -> QuerySet[Offer]:
        stocked = Q(pk__in=list(stock_by_offer()))
        return offers.filter(stocked if wanted else ~stocked)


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
    offer = django_filters.UUIDFilter(method="by_offer")
    state = django_filters.ChoiceFilter(
        method="by_state", choices=Gpu.State.choices, label=_("With GPUs that are"), empty_label=_("In any state")
    )

    def by_offer(self, units: QuerySet[Unit], name: str, offer_id: Any) -> QuerySet[Unit]:
        split = Unit.objects.filter(smaller_offers=offer_id).values("pk")
        return units.filter(Q(offer_id=offer_id) | Q(pk__in=split))

    def by_state(self, units: QuerySet[Unit], name: str, state: str) -> QuerySet[Unit]:
        return units.filter(pk__in=gpus_in(state).values("unit"))

    def search(self, units: QuerySet[Unit], name: str, typed: str) -> QuerySet[Unit]:
        holders = Gpu.objects.filter(Q(uuid__icontains=typed) | Q(serial__icontains=typed)).values("unit")
        named = Q(name__icontains=typed) | Q(serial__icontains=typed) | Q(offer__name__icontains=typed)
        return units.filter(named | Q(pk__in=holders))


class ReclaimFilter(django_filters.FilterSet):
    q = django_filters.CharFilter(method="search", label=_("Unit, host, team or reference"), max_length=100)
    state = django_filters.ChoiceFilter(
        method="by_state",
        choices=[("open", _("Open")), ("closed", _("Closed"))],
        label=_("State"),
        empty_label=_("Any"),
    )
    unit = django_filters.UUIDFilter("delivery__unit_id")
    order = django_filters.CharFilter(method="by_order", label=_("Order reference"), max_length=60)

    def search(self, reclaims: QuerySet[Reclaim], name: str, typed: str) -> QuerySet[Reclaim]:
        fields = ("unit__name", "host__name", "order__tenant__name", "order__code")
        return reclaims.filter(Q(*((f"delivery__{field}__icontains", typed) for field in fields), _connector=Q.OR))

    def by_state(self, reclaims: QuerySet[Reclaim], name: str, state: str) -> QuerySet[Reclaim]:
        return reclaims.filter(closed_at__isnull=state == "open")

    def by_order(self, reclaims: QuerySet[Reclaim], name: str, typed: str) -> QuerySet[Reclaim]:
        return reclaims.filter(delivery__order__code=tidy_reference(REFERENCE_PREFIX, typed))
