"""Which report speaks for a unit, and which for a delivery."""

from django.db.models import Q, QuerySet

from inspections.models import Report
from orders.models import Delivery, Offer, Unit


def units_behind(which: Q) -> QuerySet[Unit]:
    """The units of these offers, whether they are rented whole or in parts."""
    offers = Offer.objects.filter(which)
    return Unit.objects.filter(Q(offer__in=offers) | Q(pk__in=offers.values("split_units")))


def current_report(unit: Unit) -> Report | None:
    return Report.objects.filter(unit=unit, superseded_by=None).first()


def pinned_report(delivery: Delivery) -> Report | None:
    """The report that was current when the unit was delivered. A later one never replaces it.

    Reports and deliveries are both dated under the unit's lock and never redated, so the answer holds for good.
    """
    earlier = Report.objects.filter(unit_id=delivery.unit_id, created_at__lte=delivery.created_at)
    return earlier.order_by("-created_at").first()
