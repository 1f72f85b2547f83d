"""Retired units and hosts, and duplicates."""

import pytest
from django.utils import timezone

from common.errors import Refused
from inspections.actions import drafts, issuing, live_runs, unattended
from notices.inbox import refreshing
from notices.models import Item
from orders import actions
from orders.stock import stock_by_offer
from remote.actions import add_host, edit_host, retire_host
from remote.models import Host, Job
from tests.support.rentals import reclaim_all

LOGIN = {"name": "gpu-01", "address": "localhost", "port": 2, "login": "ops"}


@pytest.fixture
def call(cast, api):
    operator = api(cast.operator)
    return lambda path, **body: operator.post(f"/api/v1/{path}", body, format="json").json()


@pytest.fixture
def inspected(cast, unit, closed_host):
    return actions.change_unit(actor=cast.operator, unit=unit, host=closed_host(name="its-own-login"))


def test_a_retired_unit_leaves_everything_but_its_record(cast, api, signed_in, offer, inspected, call):
    unit, operator, browser = inspected, api(cast.operator), signed_in(cast.operator)
    report = issuing.issue_report(actor=cast.operator, inspection=drafts.open_draft(actor=cast.operator, unit=unit))
    pages = ["/units/", "/fleet/", "/fleet/gpus/", "/inspections/live/", offer.get_absolute_url()]
    calls = ["units/", "units/?q=server", "units/?retired=false", "fleet/units/", "fleet/gpus/"]

    def places():
        shown = [unit.name in browser.get(page).text for page in pages]
        shown += [unit.name in operator.get(f"/api/v1/{path}").text for path in calls]
        shown += ["its-own-login" in browser.get(page).text for page in ("/hosts/", "/units/add/")]
        return {*shown, "its-own-login" in operator.get("/api/v1/hosts/").text, bool(stock_by_offer()[offer.pk])}

    assert (places(), list(unattended.due_units(0))) == ({True}, [unit])
    assert browser.post(f"/units/{unit.pk}/retire/", {"reason": "Sold."}).status_code == 302
    assert (places(), list(unattended.due_units(0))) == ({False}, [])
    page = browser.get(unit.get_absolute_url()).text
    assert "Sold." in page and report.code in page and "Bring back" in page
    assert signed_in(cast.outsider).get(report.get_absolute_url()).status_code == 200
    assert unit.name in browser.get("/units/?retired=true").text
    assert "its-own-login" in operator.get("/api/v1/hosts/?retired=true").text
    assert {gpu["state"] for gpu in operator.get(f"/api/v1/units/{unit.pk}/").json()["gpus"]} == {"retired"}
    assert call(f"units/{unit.pk}/inspections/")["code"] == "unit_retired"
    assert call("live-inspections/", units=[unit.pk], burn_seconds=0)["code"] == "unit_retired"
    assert call("units/", offer=offer.pk, name="new", host=unit.host.pk)["code"] == "host_retired"

    assert call(f"units/{unit.pk}/bring-back/")["retired_at"] is None
    assert places() == {True}
    assert call(f"units/{unit.pk}/bring-back/")["code"] == "not_retired"


def test_a_retired_unit_is_held_for_no_order_and_waits_in_no_inbox(cast, offer, inspected):
    def inbox():
        refreshing.notice_unrecorded_changes()
        refreshing.follow_changes()
        return set(Item.objects.values_list("kind", flat=True))

    actions.quarantine(actor=cast.operator, unit=inspected, reason="Burnt.")
    Host.objects.update(check_cause="refused")
    assert inbox() == {"quarantine", "unreachable"}
    actions.retire_unit(actor=cast.operator, unit=inspected)
    assert inbox() == set()
    actions.release_from_quarantine(actor=cast.operator, unit=inspected, reason="Repaired.")
    order = actions.place_order(actor=cast.customer, team=cast.team, offer=offer, days=3, preset="custom")
    assert order.allocated_gpus() == []


def test_neither_is_retired_while_rented_reclaiming_or_busy(cast, api, inspected, order, closed_host, call):
    host = closed_host()

    def refusals():
        return [call(f"{path}/retire/").get("code") for path in (f"units/{inspected.pk}", f"hosts/{host.pk}")]

    assert call(f"units/{inspected.pk}/retire/")["code"] == "unit_rented"  # held
    assert call(f"hosts/{inspected.host.pk}/retire/")["code"] == "host_in_use"
    actions.deliver(actor=cast.operator, order=order, host=host)
    assert refusals() == ["unit_rented", "host_rented"]
    actions.end_rental(actor=cast.operator, order=order)
    assert refusals() == ["unit_reclaiming", "host_reclaiming"]
    reclaim_all(cast.operator)
    live_runs.inspect_live(actor=cast.operator, unit=inspected, burn_seconds=0)
    Job.objects.create(kind="survey", host=host)
    assert refusals() == ["unit_busy", "host_busy"]
    Job.objects.update(state="cancelled")
    assert api(cast.billing).post(f"/api/v1/units/{inspected.pk}/retire/").status_code == 403
    assert api(cast.billing).post(f"/api/v1/hosts/{host.pk}/retire/").status_code == 403
    assert refusals() == [None, None]
    assert refusals() == ["unit_retired", "host_retired"]


def test_a_host_that_another_unit_uses_stays(cast, offer, inspected):
    actions.add_unit(actor=cast.operator, offer=offer, name="other half", host=inspected.host)
    actions.retire_unit(actor=cast.operator, unit=inspected)
    assert Host.objects.get().retired_at is None


@pytest.mark.parametrize(
    "change, refused",
    [
        ({}, True),
        ({"name": "other", "address": " LocalHost "}, True),
        ({"port": 3}, False),
        ({"login": "team"}, False),
        ({"jump_address": "127.0.0.1", "jump_login": "portal"}, False),
    ],
    ids=str,
)
def test_a_duplicate_host_is_refused(call, change, refused):
    first = call("hosts/", **LOGIN)
    second = call("hosts/", **LOGIN | change)
    assert (second.get("code"), second.get("host")) == (("duplicate_host", first["id"]) if refused else (None, None))


def test_neither_an_edit_nor_a_return_makes_a_duplicate(cast, call):
    first, second = (add_host(actor=cast.operator, **LOGIN | {"port": port}) for port in (2, 3))
    with pytest.raises(Refused, match="already has this address"):
        edit_host(actor=cast.operator, host=second, port=2)
    retire_host(actor=cast.operator, host=first)
    edit_host(actor=cast.operator, host=second, port=2)
    assert call(f"hosts/{first.pk}/bring-back/")["code"] == "duplicate_host"


def test_stored_duplicates_can_be_edited_and_delivered(cast, unit, order, closed_host, signed_in):
    closed_host(**LOGIN)
    twin = edit_host(actor=cast.operator, host=closed_host(**LOGIN), name="renamed", address="LOCALHOST")
    assert "renamed" in signed_in(cast.operator).get(twin.get_absolute_url()).text
    assert actions.deliver(actor=cast.operator, order=order, host=twin).host == twin


def test_a_login_made_for_a_rental_is_not_listed_chosen_or_edited(cast, api, signed_in, unit, order, closed_host, call):
    server = closed_host()
    made = closed_host(**LOGIN | {"name": "made-for-one", "made_on": server})
    browser, operator = signed_in(cast.operator), api(cast.operator)
    for page in ("/hosts/", "/units/add/", f"/orders/{order.code}/deliver/"):
        assert "closed" in (text := browser.get(page).text) and made.name not in text
    assert made.name not in operator.get("/api/v1/hosts/").text
    assert server.get_absolute_url() in browser.get(made.get_absolute_url()).text
    assert operator.patch(f"/api/v1/hosts/{made.pk}/", {"name": "x"}).json()["code"] == "host_made_for_rental"
    assert operator.patch(f"/api/v1/hosts/{server.pk}/", {"port": 3}).json()["code"] == "host_rented"
    assert call(f"hosts/{server.pk}/retire/")["code"] == "host_rented"
    assert "id" in call("hosts/", **LOGIN)
    Host.objects.filter(pk=made.pk).update(retired_at=timezone.now())
    assert call(f"hosts/{made.pk}/bring-back/")["code"] == "host_made_for_rental"
    assert call(f"hosts/{server.pk}/retire/")["retired_at"]
