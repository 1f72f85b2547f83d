"""GPUs kept for an unpaid order, and the settings for paying."""

import pytest
from django.utils import timezone

from accounts.actions import create_team
from notices.inbox.refreshing import follow_changes
from notices.mail import send_next
from orders import actions
from orders.models import Order
from orders.stock import stock_by_offer
from orders.tasks import sweep_holds
from tests.support.rentals import SAMPLE_OFFER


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
    Order.objects.filter(pk=paid.pk).update(payment="confirmed")  # before any sweep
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
        assert ("&lt;b&gt;IBAN" in signed_in(cast.viewer).get(f"/orders/{order}/payment/").text) == (status == 200)


def told(api, user):
    follow_changes()
    return [item for item in api(user).get("/api/v1/inbox/").json()["results"] if item["kind"] == "hold"]


@pytest.mark.parametrize("signalled", [False, True])
def test_a_confirmed_order_takes_an_unconfirmed_hold_and_the_loser_is_told(
    call, place, api, signed_in, settings, mailoutbox, cast, unit, signalled
):
    settings.EMAIL_CONFIGURED = True
    assert api(cast.outsider).put("/api/v1/me/notices/", {"email_off": ["hold"]}).json()["email_off"] == []
    loser, paid = place(), place("customer")
    if signalled:
        call(f"orders/{loser.code}/signal-payment", "outsider")
    assert call(f"orders/{paid.code}/confirm-payment", "billing")["hold"] == "held"
    sweep_holds()
    assert [len(order.allocated_gpus()) for order in (loser, paid)] == [0, 2]
    [item] = told(api, cast.outsider)
    while send_next():
        pass
    [mail] = [mail for mail in mailoutbox if "no longer held" in mail.subject]
    page = signed_in(cast.outsider).get(loser.get_absolute_url()).text
    assert mail.to == [cast.outsider.email]
    for text in (item["detail"], mail.body, page):
        assert "whose payment is confirmed" in text
        assert paid.code not in text

    actions.cancel_order(actor=cast.billing, order=paid)
    call(f"orders/{loser.code}/signal-payment", "outsider")
    sweep_holds()
    assert (len(loser.allocated_gpus()), told(api, cast.outsider)) == (2, [])


@pytest.mark.parametrize("how", ["expired", "released", "quarantined", "delivered to a paid order"])
def test_whoever_loses_a_hold_is_told(place, api, cast, unit, closed_host, how):
    loser, paid = place(), place("customer")
    if how == "expired":
        Order.objects.update(hold_expires_at=timezone.now())
        sweep_holds()
    elif how == "released":
        actions.release_hold(actor=cast.billing, order=loser, reason="It never arrived.")
    elif how == "quarantined":
        actions.quarantine(actor=cast.operator, unit=unit, reason="Smoke.")
    else:
        Order.objects.filter(pk=paid.pk).update(payment="confirmed")  # before any sweep
        actions.deliver(actor=cast.operator, order=paid, host=closed_host(), gpus=unit.gpus.all())
    assert (len(told(api, cast.outsider)), told(api, cast.customer)) == (1, [])


def test_unpaid_holds_go_before_signalled_ones_newest_first_and_never_a_confirmed_one(place, cast, offer):
    actions.change_ordering_settings(actor=cast.billing, holds_per_team=9)
    actions.add_unit(actor=cast.operator, offer=offer, name="big", gpus=6)
    holders = older, _newer, signalled = place(), place(), place()
    actions.signal_payment(actor=cast.outsider, order=signalled)
    for left in ([older, signalled], [signalled], [], []):
        paid = actions.confirm_payment(actor=cast.billing, order=place("customer"))
        assert [order for order in holders if order.allocated_gpus()] == left
    assert not paid.allocated_gpus()


def test_no_hold_is_taken_unless_that_serves_the_confirmed_order(place, cast, offer):
    whole = actions.add_offer(actor=cast.operator, **SAMPLE_OFFER | {"name": "Whole", "gpu_count": 4})
    actions.add_unit(actor=cast.operator, offer=whole, name="big", smaller_offers=[offer])
    unpaid, half = place(), actions.confirm_payment(actor=cast.billing, order=place("customer"))
    big = actions.confirm_payment(actor=cast.billing, order=place("admin", offer=whole))
    assert [len(order.allocated_gpus()) for order in (unpaid, half, big)] == [2, 2, 0]
    actions.cancel_order(actor=cast.billing, order=half)
    sweep_holds()
    assert [len(order.allocated_gpus()) for order in (unpaid, big)] == [0, 4]
