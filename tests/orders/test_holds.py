"""GPUs kept for an unpaid order, and the settings for paying."""

import pytest
from django.utils import timezone

from accounts.actions import create_team
from orders import actions
from orders.models import Order
from orders.stock import stock_by_offer
from orders.tasks import sweep_holds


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
    orders = [place(), place(), place(team=create_team(actor=cast.outsider, name="Another")), place("customer")]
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


def test_billing_sets_the_payment_instructions(api, signed_in, cast, order):
    for who, status in [(cast.operator, 403), (cast.billing, 200)]:
        assert api(who).patch("/api/v1/ordering-settings/", {"payment_instructions": "<b>IBAN"}).status_code == status
        assert ("&lt;b&gt;IBAN" in signed_in(cast.viewer).get(order.get_absolute_url()).text) == (status == 200)
