"""What lists of orders and units show, fetched in a fixed number of queries."""

from collections import Counter
from functools import cache
from typing import Any

import django_filters
from django.db.models import Exists, F, OuterRef, Prefetch, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce, Replace
from django.db.models.lookups import Contains
from django.utils.translation import gettext_lazy as _

from accounts.models import HistoryEntry, Membership, User
from accounts.roles import WORKING_ROLES, require_staff
from common.references import tidy_reference
from common.search import InServiceUnlessAsked, Search, holding
from common.states import IN_PLAIN_WORDS
from orders.connection import FIELDS_READ
from orders.models import (
    REFERENCE_PREFIX,
    Allocation,
    Delivery,
    Gpu,
    Offer,
    Order,
    OrderUserGrant,
    Reclaim,
    Server,
    Unit,
)
from orders.models.rentals import OrderQuerySet
from orders.queues import all_reclaims
from orders.stock import gpus_in, gpus_with_state, stock_by_offer


def orders_of(actor: User) -> OrderQuerySet:
    """Each with `simulated`: some host of the order, or of its unit, is."""
    return _every_order().visible_to(actor)


def orders_to_track(actor: User) -> OrderQuerySet:
    """For an order's first tab, which would otherwise ask for many things that most orders lack."""
    return _every_order_to_track().visible_to(actor)


def orders_in_full(actor: User) -> QuerySet[Order]:
    """With all that the API tells of an order."""
    return _every_order_in_full().visible_to(actor)


@cache  # building these took a tenth of a request; each use works on a copy
def _every_order() -> Any:
    delivered = Delivery.objects.filter(order=OuterRef("pk"), host__simulated=True).values("host__simulated")
    held = Allocation.objects.filter(order=OuterRef("pk"), gpu__server__host__simulated=True)
    # Not `Exists`, which PostgreSQL may answer by hashing every delivery that there is.
    simulated = Coalesce(delivered[:1], held.values("gpu__server__host__simulated")[:1], False)
    return Order.objects.annotate(simulated=simulated).select_related("team").order_by("-created_at", "-id")


@cache
def _every_order_to_track() -> Any:
    rare: list[Any] = [Order._meta.get_field(name) for name in ("invoices", "refunds", "extensions", "questions")]
    has = {f"has_{one.name}": Exists(one.related_model.objects.filter(order=OuterRef("pk"))) for one in rare}
    return _every_order().select_related("renewal").annotate(**has)


@cache
def _every_order_in_full() -> Any:
    role = Membership.objects.filter(user=OuterRef("user"), team=OuterRef("content_object__team")).values("role")
    owners = OrderUserGrant.objects.alias(role=Subquery(role)).filter(user__is_active=True, role__in=WORKING_ROLES)
    owners = owners.select_related("user").only("content_object", "user__email", "user__name")
    held = Allocation.objects.filter(released_at=None).select_related("gpu").order_by("gpu__index")
    delivered = Delivery.objects.filter(ended_at=None).select_related("host__made_on").order_by("rank")
    reaching = [f"host__{name}" for name in FIELDS_READ]
    return (
        _every_order()
        .select_related("ordered_by")
        .annotate(  # as joins, these would take PostgreSQL longer to plan than the page takes to read
            continues_code=Subquery(Order.objects.filter(pk=OuterRef("continues")).values("code")),
            renewal_code=Subquery(Order.objects.filter(continues=OuterRef("pk")).values("code")),
        )
        .prefetch_related(
            Prefetch("grants", owners.annotate(owns=F("permission__codename")), "owners"),
            Prefetch(
                "allocations",
                held.only("order", "gpu__server", "gpu__index", "gpu__uuid", "gpu__serial"),
                "live_allocations",
            ),
            Prefetch("deliveries", delivered.only("order", *reaching), "live_deliveries"),
        )
    )


def order_history(order: Order) -> QuerySet[HistoryEntry]:
    return HistoryEntry.objects.filter(subject=order.pk, team_id=order.team_id).select_related("actor")


def provider_history(subject: Any) -> QuerySet[HistoryEntry]:
    return HistoryEntry.objects.filter(subject=subject.pk, team=None).select_related("actor")


def gpus_with_orders() -> QuerySet[Gpu]:
    """Adds `state` and `live_allocations`, which holds one or none."""
    live = Allocation.objects.filter(released_at=None).select_related("order")
    return gpus_with_state().prefetch_related(Prefetch("allocations", live, "live_allocations"))


def units_of(actor: User) -> QuerySet[Unit]:
    """For staff. Each unit's `gpus.all()` have their `state`."""
    require_staff(actor)
    units = Unit.objects.select_related("offer").order_by("name")
    return units.prefetch_related(Prefetch("gpus", gpus_with_orders()), "smaller_offers", "servers")


def servers_of(actor: User) -> QuerySet[Server]:
    require_staff(actor)
    return Server.objects.select_related("unit").prefetch_related(Prefetch("gpus", gpus_with_orders()))


def gpu_states(unit: Any) -> dict[str, int]:
    """How many GPUs are in each state, for a unit from `units_of`."""
    counts = Counter(gpu.state for gpu in unit.gpus.all())
    return {state: counts[state] for state in Gpu.State.values}


def reclaims_of(actor: User) -> QuerySet[Reclaim]:
    require_staff(actor)
    return all_reclaims()


def unit_has_gpu(typed: str) -> Q:
    return Q(
        pk__in=Gpu.objects.filter(holding(typed, "uuid", "serial", "server__name", "server__serial")).values("unit")
    )


def _in_reference(typed: str) -> Q:
    letters = tidy_reference(REFERENCE_PREFIX, typed).removeprefix(REFERENCE_PREFIX).replace("-", "")
    return Q(Contains(Replace("code", Value("-")), letters)) if letters else Q(pk__in=[])


class OfferFilter(django_filters.FilterSet):
    q = Search("name", "gpu_model", label=_("Name or GPU model"))
    vendor = django_filters.ChoiceFilter(choices=Offer.Vendor.choices, label=_("Vendor"), empty_label=_("Any"))
    in_stock = django_filters.BooleanFilter(method="by_stock", label=_("In stock"))

    def by_stock(self, offers: QuerySet[Offer], name: str, wanted: bool) -> QuerySet[Offer]:
        stocked = Q(pk__in=list(stock_by_offer()))
        return offers.filter(stocked if wanted else ~stocked)


class OrderFilter(django_filters.FilterSet):
    q = Search(_in_reference, "team__name", "gpu_model", label=_("Reference, team or GPU model"))
    payment = django_filters.ChoiceFilter(
        choices=[(value, IN_PLAIN_WORDS.get(value, label)) for value, label in Order.Payment.choices],
        label=_("Payment"),
        empty_label=_("Any"),
    )
    provisioning = django_filters.ChoiceFilter(
        choices=Order.Provisioning.choices, label=_("Provisioning"), empty_label=_("Any")
    )
    team = django_filters.UUIDFilter("team_id", label=_("Team"))


class UnitFilter(InServiceUnlessAsked):
    q = Search("name", "serial", "offer__name", unit_has_gpu, label=_("Name, offer, serial or GPU UUID"))
    offer = django_filters.UUIDFilter(method="by_offer")
    state = django_filters.ChoiceFilter(
        method="by_state", choices=Gpu.State.choices, label=_("With GPUs that are"), empty_label=_("In any state")
    )

    def by_offer(self, units: QuerySet[Unit], name: str, offer_id: Any) -> QuerySet[Unit]:
        split = Unit.objects.filter(smaller_offers=offer_id).values("pk")
        return units.filter(Q(offer_id=offer_id) | Q(pk__in=split))

    def by_state(self, units: QuerySet[Unit], name: str, state: str) -> QuerySet[Unit]:
        return units.filter(pk__in=gpus_in(state).values("unit"))


class ReclaimFilter(django_filters.FilterSet):
    STATES = [("open", _("Open")), ("closed", _("Closed"))]

    q = Search(
        *(f"delivery__{field}" for field in ("unit__name", "host__name", "order__team__name", "order__code")),
        label=_("Unit, host, team or reference"),
    )
    state = django_filters.ChoiceFilter(
        method="by_state",
        choices=STATES,
        label=_("State"),
        empty_label=_("Any"),
    )
    unit = django_filters.UUIDFilter("delivery__unit_id")
    order = django_filters.CharFilter(method="by_order", label=_("Order reference"), max_length=60)

    def by_state(self, reclaims: QuerySet[Reclaim], name: str, state: str) -> QuerySet[Reclaim]:
        return reclaims.filter(closed_at__isnull=state == "open")

    def by_order(self, reclaims: QuerySet[Reclaim], name: str, typed: str) -> QuerySet[Reclaim]:
        return reclaims.filter(delivery__order__code=tidy_reference(REFERENCE_PREFIX, typed))
