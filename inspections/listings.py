"""Search and filters, the same on pages and in the API."""

from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _
from django_filters import BooleanFilter, ChoiceFilter, FilterSet, UUIDFilter

from common.search import Search
from common.verdicts import VERDICT_CHOICES
from inspections import fleet
from inspections.reports import units_behind
from orders.listings import unit_has_gpu
from orders.models import Gpu

RESULTS = [*VERDICT_CHOICES, (fleet.NOT_INSPECTED, _("Not inspected"))]


class FleetGpuFilter(FilterSet):
    q = Search("unit__name", "unit__offer__gpu_model", "uuid", "serial", each_word=True, label=_("Search"))
    unit = UUIDFilter("unit_id")
    state = ChoiceFilter(choices=Gpu.State.choices)
    verdict = ChoiceFilter(choices=RESULTS)
    flagged = BooleanFilter()


class FleetUnitFilter(FilterSet):
    q = Search(
        "name",
        "serial",
        "manufacturer",
        "model",
        "offer__name",
        "offer__gpu_model",
        unit_has_gpu,
        each_word=True,
        label=_("Search"),
    )
    state = ChoiceFilter(choices=Gpu.State.choices, method="of_a_gpu", label=_("Some GPU is in this state"))
    verdict = ChoiceFilter(choices=RESULTS)
    flagged = BooleanFilter(method="of_a_gpu", label=_("Some GPU is flagged"))

    def of_a_gpu(self, units: QuerySet, name: str, value: Any) -> QuerySet:
        having = Q(pk__in=fleet.gpus().filter(**{name: value or True}).values("unit"))
        return units.filter(having if value else ~having)


class InspectionFilter(FilterSet):
    q = Search("code", "unit__name", "unit__offer__gpu_model", each_word=True, label=_("Search"))
    unit = UUIDFilter("unit_id")
    issued = BooleanFilter("report", lookup_expr="isnull", exclude=True)


class LiveFilter(FilterSet):
    unit = UUIDFilter("inspection__unit_id")
    inspection = UUIDFilter("inspection_id")


class ReportFilter(FilterSet):
    q = Search("code", "unit__name", "unit__offer__gpu_model", "gpu_uuids", each_word=True, label=_("Search"))
    offer = UUIDFilter(method="behind_offer")
    unit = UUIDFilter("unit_id")
    verdict = ChoiceFilter(choices=VERDICT_CHOICES)
    current = BooleanFilter("superseded_by", lookup_expr="isnull")

    def behind_offer(self, reports: QuerySet, name: str, offer_id: Any) -> QuerySet:
        return reports.filter(unit__in=units_behind(Q(pk=offer_id)))
