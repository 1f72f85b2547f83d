"""Search and filters, the same on pages and in the API."""

from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _
from django_filters import BooleanFilter, ChoiceFilter, FilterSet, UUIDFilter

from common.search import InServiceUnlessAsked, Search, holding
from common.verdicts import VERDICT_CHOICES
from inspections import fleet
from inspections.models import Evidence, Inspection, ReportedGpu
from inspections.reports import units_behind
from orders.listings import UnitFilter, unit_has_gpu
from orders.models import Gpu, Server

RESULTS = [*VERDICT_CHOICES, (fleet.NOT_INSPECTED, _("Not inspected"))]


def _inspections_showing(typed: str) -> QuerySet[Inspection]:
    """By reference, or by a UUID or serial number: typed from a label, in their evidence or in their report."""
    return Inspection.objects.filter(
        holding(typed, "code", "serials")
        | Q(pk__in=Evidence.objects.filter(holding(typed, "identifiers")).values("inspection"))
        | Q(report__in=ReportedGpu.objects.filter(holding(typed, "uuid", "result__serial")).values("report"))
    )


def _unit_was_shown(typed: str) -> Q:
    return Q(pk__in=_inspections_showing(typed).values("unit"))


def _unit_has_server(typed: str) -> Q:
    found = Server.objects.filter(holding(typed, "labels", "host__name", "host__address"))
    return Q(pk__in=found.values("unit"))


def _gpu_reported(typed: str) -> Q:
    """What its unit's current report says of a GPU whose own record is blank. Narrowed first: that is slow to ask."""
    reported = ReportedGpu.objects.filter(holding(typed, "uuid", "result__serial")).values("report__unit")
    return Q(unit__in=reported) & holding(typed, "known_uuid", "known_serial")


class FleetGpuFilter(FilterSet):
    q = Search(
        *("unit__name", "unit__offer__gpu_model", "server__name", "uuid", "serial", _gpu_reported),
        each_word=True,
        label=_("Search"),
    )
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
        _unit_has_server,
        _unit_was_shown,
        each_word=True,
        label=_("Search"),
    )
    state = ChoiceFilter(choices=Gpu.State.choices, method="of_a_gpu", label=_("Some GPU is in this state"))
    verdict = ChoiceFilter(choices=RESULTS)
    flagged = BooleanFilter(method="of_a_gpu", label=_("Some GPU is flagged"))

    def of_a_gpu(self, units: QuerySet, name: str, value: Any) -> QuerySet:
        having = Q(pk__in=fleet.gpus().filter(**{name: value or True}).values("unit"))
        return units.filter(having if value else ~having)


class UnitPageFilter(FleetUnitFilter, InServiceUnlessAsked):
    BY_UNIT = {"due_back": fleet.due_back, "faulty": fleet.faulty}
    STATES = [*Gpu.State.choices, ("due_back", _("Due back")), ("faulty", _("Faulty"))]

    state = ChoiceFilter(choices=STATES, method="in_state")
    offer = UUIDFilter(method="by_offer")
    by_offer = UnitFilter.by_offer

    def in_state(self, units: QuerySet, name: str, state: str) -> QuerySet:
        return units.filter(self.BY_UNIT[state]()) if state in self.BY_UNIT else self.of_a_gpu(units, name, state)


class InspectionFilter(FilterSet):
    q = Search(
        *("unit__name", "unit__offer__gpu_model", lambda typed: Q(pk__in=_inspections_showing(typed))),
        each_word=True,
        label=_("Search"),
    )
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


class StaffReportFilter(ReportFilter):
    """Also searches the raw evidence, which other readers may not see."""

    q = Search(
        *("unit__name", "unit__offer__gpu_model", lambda typed: Q(inspection__in=_inspections_showing(typed))),
        each_word=True,
        label=_("Search"),
    )
