from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.actions import create_team
from orders import actions
from orders.models import Extension, Order
from orders.stock import stock_by_offer
from orders.tasks import end_due_rentals, sweep_holds
from remote.models import Job


@pytest.mark.parametrize("paid, due", [("", False), ("", True), ("signal", True), ("confirm", True)])
def test_only_an_unpaid_hold_expires(call, place, states, signed_in, cast, unit, paid, due):
    assert stock_by_offer()[unit.offer_id] == 1
    order = place()
    assert (order.provisioning, states(unit), stock_by_offer()[unit.offer_id]) == ("waiting", ["reserved"] * 2, 0)
    if paid:
        call(f"orders/{order.code}/{paid}-payment", {"signal": "outsider", "confirm": "billing"}[paid])
    if due:
        Order.objects.update(hold_expires_at=timezone.now())
    sweep_holds()
    expired = due and not paid
    assert states(unit) == ["available" if expired else "reserved"] * 2
    assert ("The hold expired unpaid" in signed_in(cast.outsider).get(order.get_absolute_url()).text) == expired
    assert call(f"orders/{order.code}/confirm-payment", "billing")["hold"] == "held"


def test_one_person_cannot_hold_the_fleet_for_free(call, place, cast, offer):
    actions.add_unit(actor=cast.operator, offer=offer, name="big", gpus=8)
    orders = [place(), place(), place(tenant=create_team(actor=cast.outsider, name="Another")), place("customer")]
    for order in orders[:3]:
        call(f"orders/{order.code}/signal-payment", "outsider")
    sweep_holds()
    assert [len(order.allocated_gpus()) for order in orders] == [2, 0, 0, 2]
    assert call(f"orders/{orders[1].code}/confirm-payment", "billing")["hold"] == "held"


def test_a_released_hold_goes_to_the_paid_order_that_waits(call, place, unit):
    first, paid = place(), place("customer")
    call(f"orders/{first.code}/signal-payment", "outsider")
    call(f"orders/{paid.code}/confirm-payment", "billing")
    assert call(f"orders/{first.code}/release-hold", "outsider", reason="No.")["http"] == 403
    assert call(f"orders/{first.code}/release-hold", reason="It never arrived.")["hold"] == "released"
    late = place("colleague")
    assert stock_by_offer()[unit.offer_id] == 0
    sweep_holds()
    assert [len(order.allocated_gpus()) for order in (first, paid, late)] == [0, 2, 0]


@pytest.mark.parametrize("spare", [True, False])
@pytest.mark.parametrize("taken_by", ["order", "quarantine"])
def test_a_hold_moves_when_its_gpus_are_taken(call, place, cast, order, unit, spare, taken_by):
    holder = place()
    other = spare and actions.add_unit(actor=cast.operator, offer=unit.offer, name="spare")
    if taken_by == "order":
        answer = call(f"orders/{order.code}/prepare", gpus=[gpu.pk for gpu in unit.gpus.all()])
        assert answer.get("code") == (None if spare else "gpu_reserved")
    else:
        assert call(f"units/{unit.pk}/quarantine", reason="Smoke.")["gpu_states"]["quarantined"] == 2
    held = {other} if spare else {unit} if taken_by == "order" else set()
    assert {gpu.unit for gpu in holder.allocated_gpus()} == held


@pytest.mark.parametrize("steps", [("confirm-payment", "grant"), ("grant", "confirm-payment")])
def test_an_extensions_payment_and_its_time_are_two_facts(call, cast, delivered, steps):
    end, path = delivered.ends_at, f"orders/{delivered.code}/extensions"
    job = Job.objects.create(kind="run", host=delivered.live_delivery().host, tenant=cast.tenant, deadline=end)
    assert [call(path, "viewer", days=3)["http"], call(path, "customer", days=5)["http"]] == [403, 400]
    made = call(path, "customer", days=30)
    assert (made["price"], call(path, "customer", days=3)["code"]) == ("3200.00", "extension_requested")
    path += f"/{made['id']}"
    assert call(f"{path}/signal-payment", "customer")["payment"] == "signalled"
    for count, step in enumerate(steps, 1):
        right, wrong = ("operator", "billing") if step == "grant" else ("billing", "operator")
        assert {call(f"{path}/{step}", who)["http"] for who in ("admin", wrong)} == {403}
        paid = call(f"{path}/{step}", right)["payment"] == "confirmed"
        delivered.refresh_from_db()
        job.refresh_from_db()
        assert (paid, delivered.payment) == ("confirm-payment" in steps[:count], "unpaid")
        assert delivered.ends_at == job.deadline == end + timedelta(days=30 * ("grant" in steps[:count]))
    assert call(f"{path}/grant")["code"] == call(f"{path}/cancel")["code"] == "extension_granted"


def test_a_request_adds_no_time_and_lapses_with_the_rental(call, cast, delivered):
    path = f"orders/{delivered.code}/extensions"
    assert call(f"{path}/{call(path, 'customer', days=7)['id']}/cancel", "customer")["state"] == "cancelled"
    made = call(path, "customer", days=3)
    Order.objects.update(ends_at=timezone.now())
    assert call(f"{path}/{made['id']}/grant")["code"] == "rental_not_running"
    end_due_rentals()
    assert (Order.objects.get().provisioning, Extension.objects.get(pk=made["id"]).state) == ("ended", "lapsed")


def test_billing_sets_the_payment_instructions(api, signed_in, cast, order):
    for who, status in [(cast.operator, 403), (cast.billing, 200)]:
        assert api(who).patch("/api/v1/ordering-settings/", {"payment_instructions": "<b>IBAN"}).status_code == status
        assert ("&lt;b&gt;IBAN" in signed_in(cast.viewer).get(order.get_absolute_url()).text) == (status == 200)
