"""What the API tells of an order."""

from orders import actions
from orders.connection import connection_to
from orders.models import Order
from tests.support.rentals import reclaim_all


def test_an_order_tells_its_owners_gpus_and_host_alone_and_in_the_list(api, cast, delivered, offer):
    actions.assign_owner(actor=cast.admin, order=delivered, role="switch", user=cast.colleague)
    actions.place_order(actor=cast.admin, team=cast.team, offer=offer, days=3, preset="custom", continues=delivered)
    order, client = Order.objects.get(pk=delivered.pk), api(cast.viewer)
    got = client.get(f"/api/v1/orders/{order.code}/").json()
    assert 7 * 86400 - 600 < got["seconds_left"] <= 7 * 86400

    assert (got["acceptance_owner"]["email"], got["switch_owner"]["id"]) == (
        cast.customer.email,
        str(cast.colleague.pk),
    )
    assert [gpu["id"] for gpu in got["gpus"]] == [str(gpu.pk) for gpu in order.allocated_gpus()]
    assert got["connection"] == vars(connection_to(order.live_delivery().host))
    assert (got["offer"], got["price"], got["simulated"]) == (str(offer.pk), f"{order.price:.2f}", False)
    assert (got["hold"], got["hold_expires_at"], got["payment_instructions"]) == (None, None, "")

    renewal, listed = client.get("/api/v1/orders/").json()["results"]
    assert [turn["kind"] for turn in got.pop("turns")] == ["unpaid"]  # lists leave these out
    assert listed | {"seconds_left": 0} == got | {"seconds_left": 0}
    assert (renewal["continues"], renewal["gpus"], renewal["connection"]) == (order.code, [], None)
    assert got["renewal"] == renewal["reference"]


def test_a_host_and_its_gpus_show_only_on_the_order_that_has_them_now(api, cast, delivered, offer, unit):
    host = delivered.live_delivery().host
    actions.end_rental(actor=cast.operator, order=delivered)
    reclaim_all(cast.operator)
    later = actions.place_order(actor=cast.outsider, team=cast.other_team, offer=offer, days=3, preset="custom")
    actions.deliver(actor=cast.operator, order=later, host=host, gpus=unit.gpus.all())

    now, before = api(cast.operator).get("/api/v1/orders/").json()["results"]
    assert (now["connection"]["port"], [gpu["index"] for gpu in now["gpus"]]) == (host.port, [0, 1])
    assert (before["connection"], before["gpus"], before["seconds_left"]) == (None, [], None)


def test_an_owner_shows_only_while_working_in_the_orders_own_team(api, cast, order):
    def owner():
        return api(cast.admin).get(f"/api/v1/orders/{order.code}/").json()["acceptance_owner"]

    assert owner()["email"] == cast.customer.email
    # Behind the actions' backs, so that the grant stays.
    cast.customer.memberships.update(role="viewer")
    assert owner() is None
    cast.customer.memberships.update(role="admin", team=cast.other_team)
    assert owner() is None
