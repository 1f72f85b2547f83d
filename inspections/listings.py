"""Search and filters, the same on pages and in the API."""

from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _
from django_filters import BooleanFilter, CharFilter, ChoiceFilter, FilterSet, UUIDFilter

from common.verdicts import VERDICT_CHOICES
from inspections import fleet
from inspections.reports import units_behind
from orders.models import Gpu

RESULTS = [*VERDICT_CHOICES, (fleet.NOT_INSPECTED, _("Not inspected"))]


class Searchable(FilterSet):
    """Every word must be in one of `searched`."""

    searched: tuple[str, ...] = ()
    q = CharFilter(method="search", max_length=100, label=_("Search"))

    def search(self, rows: QuerySet, name: str, words: str) -> QuerySet:
        for word in words.split():
            rows = rows.filter(self.holding(word))
        return rows

    def holding(self, word: str) -> Q:
        return Q(*((f"{field}__icontains", word) for field in self.searched), _connector=Q.OR)


class FleetGpuFilter(Searchable):
    searched = ("unit__name", "unit__offer__gpu_model", "uuid", "serial")
    unit = UUIDFilter("unit_id")
    state = ChoiceFilter(choices=Gpu.State.choices)
    verdict = ChoiceFilter(choices=RESULTS)
    flagged = BooleanFilter()


class FleetUnitFilter(Searchable):
    searched = ("name", "serial", "manufacturer", "model", "offer__name", "offer__gpu_model")
    state = ChoiceFilter(choices=Gpu.State.choices, method="of_a_gpu", label=_("Some GPU is in this state"))
    verdict = ChoiceFilter(choices=RESULTS)
    flagged = BooleanFilter(method="of_a_gpu", label=_("Some GPU is flagged"))

    def holding(self, word: str) -> Q:
        cards = Gpu.objects.filter(Q(uuid__icontains=word) | Q(serial__icontains=word))
        return super().holding(word) | Q(pk__in=cards.values("unit"))

    def of_a_gpu(self, units: QuerySet, name: str, value: Any) -> QuerySet:
        having = Q(pk__in=fleet.gpus().filter(**{name: value or True}).values("unit"))
        return units.filter(having if value else ~having)


class InspectionFilter(Searchable):
    searched = ("code", "unit__name", "unit__offer__gpu_model")
    unit = UUIDFilter("unit_id")
    issued = BooleanFilter("report", lookup_expr="isnull", exclude=True)


class LiveFilter(FilterSet):
    unit = UUIDFilter("inspection__unit_id")
    inspection = UUIDFilter("inspection_id")


class ReportFilter(Searchable):
    searched = ("code", "unit__name", "unit__offer__gpu_model", "gpu_uuids")
    offer = UUIDFilter(method="behind_offer")
    unit = UUIDFilter("unit_id")
    verdict = ChoiceFilter(choices=VERDICT_CHOICES)
    current = BooleanFilter("superseded_by", lookup_expr="isnull")

    def behind_offer(self, reports: QuerySet, name: str, offer_id: Any) -> QuerySet:
        return reports.filter(unit__in=units_behind(Q(pk=offer_id)))
