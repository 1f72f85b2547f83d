"""An offer's card gives its machines' latest inspection, and a pass only if each has one that still holds."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from inspections.actions import health
from inspections.models import Fault, Inspection, InspectionSchedule
from orders import actions
from orders.models import Offer
from tests.inspections.samples import scrollback


@pytest.fixture
def card(client):
    def read():
        result = re.search(r'class="offer-result".*?</div>', client.get("/offers/").text, re.DOTALL)[0]
        return re.findall(r'state-(\w+)">.*?</span> (.*?)</span>', result), re.findall(r"<time.*?>(.*?)<", result)

    return read


def test_a_pass_is_shown_with_its_date(card, report):
    assert card() == ([("good", "Passed")], [f"{report.created_at:%-d %b %Y}"])


def test_an_offer_without_machines_has_not_passed(card, offer):
    assert card() == ([("idle", "No machine to inspect yet")], [])


def test_a_machine_without_a_report_takes_the_pass_away(card, cast, offer, report):
    spare = actions.add_unit(actor=cast.operator, offer=offer, name="spare")
    assert card()[0] == [("warn", "1 of 2 machines not inspected")]
    actions.retire_unit(actor=cast.operator, unit=spare, reason="Sold.")
    assert card()[0] == [("good", "Passed")]


def test_a_failed_machine_is_named_although_it_is_out_of_stock(card, draft, fill, issue):
    issue(fill(draft, scrollback(uncorrected=3)))
    assert card()[0] == [("bad", "Machine failed inspection")]


def test_a_pass_does_not_outlast_a_fault(card, unit, report):
    unit.gpus.filter(index=0).update(quarantined_at=timezone.now())
    assert card()[0] == [("bad", "Machine with a fault found since")]


def test_a_pass_does_not_outlast_a_fault_of_a_running_rental(card, cast, report, delivered):
    check = health.check_health(actor=cast.customer, order=delivered)
    Fault.objects.create(delivery=check.delivery, found_by=check, key="xid", verdict="failed", text="It fell off.")
    assert card()[0] == [("bad", "Machine with a fault found since")]


def test_a_pass_does_not_cover_a_gpu_that_was_swapped_in(card, unit, report):
    unit.gpus.filter(index=0).update(uuid="GPU-00000000-0000-0000-0000-00000000000f")
    assert card()[0] == [("warn", "Machine with a GPU that the report does not cover")]


def test_a_pass_on_simulated_evidence_says_so(card, draft, fill, issue):
    Inspection.objects.update(simulated=True)
    issue(fill(draft))
    assert card()[0] == [("good", "Passed"), ("warn", "Simulated")]


def test_a_pass_does_not_count_for_other_terms(card, report):
    Offer.objects.update(gpu_model="H200")
    assert card()[0] == [("warn", "Machine inspected against other terms")]


@pytest.mark.parametrize("age, shown", [(29, ("good", "Passed")), (31, ("warn", "Machine overdue for inspection"))])
def test_a_pass_runs_out_with_the_providers_schedule(card, cast, report, monkeypatch, age, shown):
    InspectionSchedule.objects.create(set_by=cast.operator, every_days=30, depth="quick")
    monkeypatch.setattr(timezone, "now", lambda: report.created_at + timedelta(days=age))
    assert card()[0] == [shown]
