"""What the latest inspections of an offer's machines found, for its card."""

import json
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q, TextField, Value
from django.db.models.functions import StrIndex, Substr
from django.utils import timezone

from common.verdicts import Verdict
from inspections import fleet
from inspections.models import InspectionSchedule, Report
from inspections.models.reports import states_terms
from orders.models import Offer, Unit
from orders.models.catalogue import CAVEATS

_OFFERED = '"offered":'  # in a report's canonical JSON
# These passed, but the report no longer speaks for the machine.
_WORDS = CAVEATS | {
    "faulty": "with a fault found since",
    "uncovered": "with a GPU that the report does not cover",
    "other_terms": "inspected against other terms",
    "overdue": "overdue for inspection",
}


@dataclass
class OfferResult:
    standings: Counter[str] = field(default_factory=Counter)
    dates: list[datetime] = field(default_factory=list)  # of the reports
    simulated: bool = False

    @property
    def machines(self) -> int:
        return self.standings.total()

    @property
    def caveats(self) -> list[tuple[str, str]]:
        """The tone and words for each kind of machine that did not simply pass."""
        which = f"{{}} of {self.machines} machines" if self.machines > 1 else "Machine"
        return [
            ("bad" if key in (Verdict.FAILED, "faulty") else "warn", f"{which.format(count)} {words}")
            for key, words in _WORDS.items()
            if (count := self.standings[key])
        ]

    @property
    def days(self) -> list[datetime]:
        """Of the oldest report and, if that is another day, of the newest."""
        ends = [timezone.localtime(end(self.dates)) for end in (min, max) if self.dates]
        return list({moment.date(): moment for moment in ends}.values())


def results_of(offers: list[Offer]) -> list[tuple[Offer, OfferResult]]:
    behind = Unit.objects.filter(Q(offer__in=offers) | Q(smaller_offers__in=offers), retired_at=None)
    since = {
        "faulty": Exists(Unit.objects.filter(fleet.faulty(), pk=OuterRef("unit"))),
        "uncovered": Exists(fleet.gpus().filter(Q(verdict=fleet.NOT_INSPECTED), unit=OuterRef("unit"))),
    }
    # A rack's report is large, and only these few terms of it are needed.
    terms = Substr("source", StrIndex("source", Value(_OFFERED)) + len(_OFFERED), 1000, output_field=TextField())
    current = Report.objects.filter(unit__in=behind.values("pk"), superseded_by=None)
    rows = current.values("unit", "verdict", "created_at", "simulated", terms=terms, **since)
    reports = {row["unit"]: row for row in rows}
    every_days = InspectionSchedule.current().every_days
    due = timezone.now() - timedelta(days=every_days) if every_days else None

    results = {offer.pk: (offer, OfferResult()) for offer in offers}
    links = behind.values_list("pk", "offer", "smaller_offers")
    for unit_id, offer_id in {(unit, offer) for unit, *its_offers in links for offer in its_offers if offer in results}:
        (offer, result), report = results[offer_id], reports.get(unit_id)
        result.standings[_standing(report, offer, due) if report else ""] += 1
        if report:
            result.dates.append(report["created_at"])
            result.simulated |= report["simulated"]
    return list(results.values())


def _standing(report: Any, offer: Offer, due: datetime | None) -> str:
    if report["verdict"] != Verdict.PASSED:
        return str(report["verdict"])
    if changed := next((key for key in ("faulty", "uncovered") if report[key]), ""):
        return changed
    if not states_terms(offer, json.JSONDecoder().raw_decode(report["terms"].lstrip())[0]):
        return "other_terms"
    return "overdue" if due and report["created_at"] <= due else Verdict.PASSED
