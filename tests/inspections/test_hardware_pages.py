"""Staff's one place for hardware: its search, the counts on their home page, and a large unit's page."""

import re
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from inspections import fleet
from inspections.actions import drafts, health
from inspections.models import Evidence, Fault
from orders import actions
from orders.models import Gpu, Order, Unit
from tests.inspections.samples import UUIDS

IN_EVIDENCE = [UUIDS[1].upper(), "1650123456789"]


@pytest.fixture
def staff(cast, signed_in):
    return signed_in(cast.operator)


@pytest.fixture
def found(staff):
    def search(typed):
        lists = staff.get(reverse("hardware-search"), {"q": typed}).context["found"]
        return {one["title"]: [str(row) for row in one["rows"]] for one in lists}

    return search


@pytest.mark.parametrize("typed", [*IN_EVIDENCE, "s100"])
def test_what_only_an_inspection_names_is_found(cast, offer, unit, draft, fill, issue, found, typed):
    actions.add_unit(actor=cast.operator, offer=offer, name="spare")
    Gpu.objects.update(uuid="", serial="")
    assert found(typed) == {}
    fill(draft)
    assert found(typed) == {"Units": [unit.name], "Draft reports": [draft.code]}

    issue(draft)
    with connection.cursor() as cursor:  # as in a report of release 1.0.0
        cursor.execute("UPDATE inspections_evidence SET identifiers = ''")

    gpu = {"GPUs": ["GPU 1"]} if typed in IN_EVIDENCE else {}
    assert found(typed) == {"Units": [unit.name], "Reports": [draft.code], **gpu}


def test_a_draft_from_before_the_upgrade_is_found_and_removed_evidence_is_not(cast, draft, fill, found):
    fill(draft)
    Evidence.objects.update(identifiers="")
    assert found("1650123456789") == {}
    import_module("inspections.migrations.0008_evidence_identifiers").read_open_drafts(apps, None)
    assert found("1650123456789")["Draft reports"] == [draft.code]
    drafts.remove_evidence(actor=cast.operator, inspection=draft, evidence_id=Evidence.objects.get().pk)
    assert found("1650123456789") == {}


def test_customers_cannot_search_the_raw_evidence(cast, api, signed_in, staff, draft, fill, issue, found):
    fill(draft).evidence.update(identifiers="only-in-the-raw-output")
    issue(draft)
    assert found("only-in-the-raw")["Reports"] == [draft.code]
    assert api(cast.customer).get(reverse("api:reports"), {"q": "only-in-the-raw"}).json()["results"] == []
    assert signed_in(cast.customer).get(reverse("hardware-search"), {"q": "server"}).status_code == 403


def test_hosts_and_retired_units_are_found(cast, unit, closed_host, found):
    host = closed_host(name="its-own-login")
    actions.change_unit(actor=cast.operator, unit=unit, host=host)
    for typed in ("OWN-login", host.address):
        assert found(typed) == {"Units": [unit.name], "Hosts": [host.name]}
    actions.retire_unit(actor=cast.operator, unit=unit)
    assert found("own-login") == {"Retired units": [unit.name], "Retired hosts": [host.name]}
    assert found("a\0") == found("%") == found("x" * 300) == {}


def test_a_search_shows_a_few_of_each_in_as_many_queries_and_links_to_the_rest(cast, staff, offer, closed_host):
    def search_with(names):
        for name in names:
            unit = actions.add_unit(actor=cast.operator, offer=offer, name=f"new-{name}", host=closed_host())
            drafts.open_draft(actor=cast.operator, unit=unit)
        with CaptureQueriesContext(connection) as queries:
            units = staff.get(reverse("hardware-search"), {"q": "new-"}).context["found"][0]
        return len(queries), len(units["rows"]), units["rest"]

    count, *few = search_with("a")
    assert (few, search_with("bcdef")) == ([1, ""], (count, 5, "/units/?q=new-"))
    assert len(staff.get("/units/?q=new-").context["page"]) == 6


def test_the_home_page_counts_what_its_links_list(cast, signed_in, staff, offer, unit, delivered):
    def tiles():
        page = staff.get("/", follow=True).text
        shown = re.findall(r'href="(/units/\?state=(\w+))".*?<strong>(\d+) unit', page, re.DOTALL)
        listed = {state: [row.name for row in staff.get(link).context["page"]] for link, state, _ in shown}
        assert [int(count) for *_, count in shown] == [len(names) for names in listed.values()]
        return listed

    free, broken, sold = (actions.add_unit(actor=cast.operator, offer=offer, name=name) for name in "abc")
    actions.quarantine(actor=cast.operator, unit=broken, gpus=broken.gpus.all(), reason="It smokes.")
    actions.retire_unit(actor=cast.operator, unit=sold)
    assert tiles() == {"rented": [unit.name], "available": ["a"], "due_back": [], "faulty": ["b"]}
    assert "2 in units that have not passed inspection" in staff.get("/inbox/").text
    assert "?state=" not in signed_in(cast.customer).get("/inbox/").text

    check = health.check_health(actor=cast.customer, order=delivered)
    Fault.objects.create(delivery=check.delivery, found_by=check, key="xid", verdict="failed", text="It fell off.")
    Order.objects.update(ends_at=timezone.now() + timedelta(hours=71))
    Unit.objects.filter(pk=free.pk).update(report_verdict="failed")
    assert tiles() == {"rented": [unit.name], "available": ["a"], "due_back": [unit.name], "faulty": [*"ab", unit.name]}
    assert "It fell off." in staff.get(unit.get_absolute_url()).text


def test_a_large_fleet_is_not_counted_for_each_visit(unit, monkeypatch, django_assert_num_queries):
    monkeypatch.setattr(fleet, "_COUNTED_EACH_TIME", 0)
    counts = fleet.overview()
    with django_assert_num_queries(0):
        assert fleet.overview() == counts


def test_a_racks_page_lists_the_gpus_of_one_server_or_those_in_quarantine(cast, staff, offer):
    servers = [{"name": f"u {number}&", "serial": f"SN{number}", "gpus": 8} for number in range(3)]
    rack = actions.add_unit(actor=cast.operator, offer=offer, name="rack", kind="rack", servers=servers)
    actions.quarantine(actor=cast.operator, unit=rack, gpus=rack.gpus.filter(index=20), reason="It smokes.")
    second = rack.servers.all()[1]

    def listed(address):
        return [gpu.index for gpu in staff.get(address).context["gpus"]]

    assert listed(rack.get_absolute_url()) == listed(f"{rack.get_absolute_url()}?server=none") == [20]
    assert listed(second.get_absolute_url()) == list(range(8, 16))
    page = staff.get(second.get_absolute_url()).text
    form = staff.get(re.search(r'href="([^"]*/quarantine/[^"]*)"', page)[1]).context["form"]
    assert ("SN1" in page, [gpu.index for gpu in form.fields["gpus"].queryset]) == (True, list(range(8, 16)))

    whole = actions.add_unit(actor=cast.operator, offer=offer, name="whole", gpus=20)
    assert "?gpus=2" in staff.get(whole.get_absolute_url()).text
    assert listed(f"{whole.get_absolute_url()}?gpus=2") == [16, 17, 18, 19]
