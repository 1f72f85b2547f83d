import pytest
from django.db import connection
from django.forms import model_to_dict
from django.test.utils import CaptureQueriesContext

from accounts import actions as people
from orders import actions
from orders.access import acceptance_owner, switch_owner
from orders.models import Order

ORDERS = "/api/v1/orders/"


def call(order, verb=""):
    return f"{ORDERS}{order.code}/{verb}/".replace("//", "/")


def stored(order):
    return model_to_dict(Order.objects.get(pk=order.pk))


@pytest.mark.parametrize(
    "who, status", [("customer", 201), ("admin", 201), ("viewer", 403), ("operator", 403), ("outsider", 404)]
)
def test_who_orders_for_a_team(api, cast, offer, who, status):
    body = {"offer": offer.pk, "days": 30, "preset": "pytorch", "team": cast.team.pk, "price": "1"}
    response = api(getattr(cast, who)).post(ORDERS, body)
    assert (response.status_code, Order.objects.count()) == (status, status == 201)
    if status == 201:
        made = response.json()
        assert (made["days"], made["price"], made["payment"], made["provisioning"]) == (
            30,
            "3200.00",
            "unpaid",
            "waiting",
        )
        assert (made["acceptance_owner"]["email"], made["switch_owner"]) == (f"{who}@example.com", None)
        assert (made["continues"], made["renewal"], made["connection"]) == (None, None, None)


def test_ordering_on_the_page(signed_in, cast, offer):
    form = {"days": 3, "preset": "blender", "team": cast.team.pk}
    path = f"/offers/{offer.pk}/order/"
    assert signed_in(cast.outsider).post(path, form).status_code == 400
    assert signed_in(cast.customer).post(path, form | {"days": 5}).status_code == 400
    assert signed_in(cast.customer).post(path, form).url == Order.objects.get(days=3, price=390).get_absolute_url()


def test_the_team_is_named_only_by_someone_who_has_several(api, cast, offer):
    client, body = api(cast.customer), {"offer": offer.pk, "days": 7, "preset": "ubuntu"}
    assert client.post(ORDERS, body).json()["team"] == str(cast.team.pk)
    people.create_team(actor=cast.customer, name="Second")
    assert client.post(ORDERS, body).json()["code"] == "team_needed"


def test_an_order_keeps_its_terms_when_the_offer_changes(api, cast, offer, order):
    before = stored(order)
    changed = api(cast.billing).patch(
        f"/api/v1/offers/{offer.pk}/", {"gpu_count": 1, "price_7_days": 9, "listed": False}
    )
    assert (changed.json()["gpu_count"], stored(order)) == (1, before)
    assert api(cast.customer).post(ORDERS, {"offer": offer.pk, "days": 7, "preset": "ubuntu"}).status_code == 404


@pytest.mark.parametrize(
    "verb, who, status",
    [
        *(("signal", *row) for row in [("colleague", 200), ("viewer", 403), ("billing", 403), ("outsider", 404)]),
        *(("confirm", *row) for row in [("billing", 200), ("admin", 403), ("operator", 403), ("approver", 403)]),
        *(("confirm", *row) for row in [("outsider", 404), ("superuser", 404)]),
    ],
)
@pytest.mark.parametrize("door", ["api", "page"])
def test_payment_moves_by_role_and_changes_nothing_else(api, signed_in, cast, order, door, verb, who, status):
    before, user = stored(order), getattr(cast, who)
    if door == "api":
        assert api(user).post(call(order, f"{verb}-payment")).status_code == status
    else:
        assert signed_in(user).post(f"/orders/{order.code}/{verb}-payment/").status_code == {200: 302}.get(
            status, status
        )
    payment = {"signal": "signalled", "confirm": "confirmed"}[verb] if status == 200 else "unpaid"
    assert stored(order) == before | {"payment": payment}


def test_a_payment_never_moves_back_and_is_recorded_once(api, cast, order):
    for who, verb in [(cast.customer, "signal")] * 2 + [(cast.billing, "confirm")] * 2:
        assert api(who).post(call(order, f"{verb}-payment")).status_code == 200
    assert api(cast.customer).post(call(order, "signal-payment")).json()["code"] == "payment_confirmed"
    history = api(cast.viewer).get(call(order, "history")).json()["results"]
    assert [entry["action"] for entry in history] == ["payment.confirmed", "payment.signalled", "order.placed"]


def test_a_reference_is_found_in_any_case_or_spacing(api, signed_in, cast, order, offer):
    other = actions.place_order(actor=cast.customer, team=cast.team, offer=offer, days=3, preset="custom")
    client, browser = api(cast.viewer), signed_in(cast.viewer)
    whole = [order.code.lower(), order.code.replace("-", " "), order.code[3:].replace("-", ""), f" {order.code} "]
    for typed in whole:
        assert client.get(f"{ORDERS}{typed}/").json()["reference"] == order.code
    for typed in [*whole, order.code[-9:].lower()]:
        page = browser.get("/orders/", {"q": typed}).text
        assert (order.get_absolute_url() in page, other.code in page) == (True, False)
        assert [row["reference"] for row in client.get(ORDERS, {"q": typed}).json()["results"]] == [order.code]
    assert api(cast.outsider).get(ORDERS, {"q": order.code}).json()["results"] == []
    assert order.get_absolute_url() not in signed_in(cast.outsider).get("/orders/", {"q": order.code}).text


def test_filters(api, cast, order):
    def found(**query):
        return len(api(cast.billing).get(ORDERS, query).json()["results"])

    assert [found(payment="unpaid"), found(payment="confirmed"), found(provisioning="ended")] == [1, 0, 0]
    assert [found(team=cast.team.pk), found(team=cast.other_team.pk), found(q="sample l")] == [1, 0, 1]
    assert api(cast.billing).get(ORDERS, {"payment": "maybe"}).status_code == 400


@pytest.mark.parametrize("name", ["orders", "offers", "units", "teams"])
@pytest.mark.parametrize("prefix", ["/", "/api/v1/"])
@pytest.mark.slow
def test_lists_cost_the_same_however_long(signed_in, cast, delivered, offer, closed_host, prefix, name):
    from tests.support.rentals import SAMPLE_OFFER

    client = signed_in(cast.operator)

    def cost():
        with CaptureQueriesContext(connection) as queries:
            response = client.get(f"{prefix}{name}/")
        return len(queries), len(response.content)

    # Hosts are read together, and not at all while no unit has one.
    actions.add_unit(actor=cast.operator, offer=offer, name="with-a-host", host=closed_host())
    short, earlier = cost(), delivered
    for number in range(3):
        people.create_team(actor=cast.admin, name="More")
        more = actions.add_offer(actor=cast.operator, **SAMPLE_OFFER)
        unit = actions.add_unit(actor=cast.operator, offer=more, name=f"more-{number}", host=closed_host())
        earlier = actions.place_order(
            actor=cast.admin, team=cast.team, offer=more, days=3, preset="custom", continues=earlier
        )
        actions.deliver(actor=cast.operator, order=earlier, host=closed_host(), gpus=unit.gpus.all())
    long = cost()
    assert (long[0], long[1] > short[1]) == (short[0], True)


@pytest.mark.parametrize("who, status", [("admin", 201), ("customer", 403), ("approver", 403), ("outsider", 404)])
def test_only_an_admin_assigns_owners(api, cast, order, who, status):
    body = {"role": "acceptance", "user": cast.colleague.pk, "reason": "On leave."}
    assert api(getattr(cast, who)).post(call(order, "assign-owner"), body).status_code == status
    assert acceptance_owner(order) == (cast.colleague if status == 201 else cast.customer)
    assert order.grants.count() == 1
    recorded = "from customer@example.com to colleague@example.com. On leave."
    assert (recorded in api(cast.viewer).get(call(order, "history")).text) == (status == 201)


@pytest.mark.parametrize("owner, status", [("colleague", 201), ("viewer", 409), ("outsider", 400), ("approver", 400)])
def test_an_owner_works_in_the_team(api, cast, order, owner, status):
    body = {"role": "switch", "user": getattr(cast, owner).pk}
    assert api(cast.admin).post(call(order, "assign-owner"), body).status_code == status
    assert switch_owner(order) == (cast.colleague if status == 201 else None)


def test_the_switch_goes_back_to_the_approvers_but_acceptance_needs_a_person(api, signed_in, cast, order):
    browser, path = signed_in(cast.admin), f"/orders/{order.code}/switch-owner/"
    browser.post(path, {"user": cast.colleague.pk})
    assert switch_owner(order) == cast.colleague
    browser.post(path, {"user": ""})
    assert switch_owner(order) is None
    assert api(cast.admin).post(call(order, "assign-owner"), {"role": "acceptance", "user": None}).status_code == 400


def test_an_owner_who_steps_down_is_not_an_owner_again_on_return(api, cast, order):
    for role in ("viewer", "member"):
        people.change_role(actor=cast.admin, membership=cast.customer.memberships.get(), role=role)
    assert api(cast.admin).get(call(order)).json()["acceptance_owner"] is None
    assert "no longer the acceptance owner" in api(cast.admin).get(call(order, "history")).text


def test_an_order_is_renewed_once_and_only_by_its_team(api, signed_in, cast, delivered, offer):
    body = {"offer": offer.pk, "days": 3, "preset": "ubuntu", "continues": delivered.code.lower()}
    assert api(cast.outsider).post(ORDERS, body).status_code == 404
    second = people.create_team(actor=cast.admin, name="Second")
    assert api(cast.admin).post(ORDERS, body | {"team": second.pk}).json()["code"] == "renewal_of_another_team"

    renewal = api(cast.admin).post(ORDERS, body).json()
    assert (renewal["continues"], renewal["provisioning"]) == (delivered.code, "waiting")
    assert api(cast.viewer).get(call(delivered)).json()["renewal"] == renewal["reference"]
    assert api(cast.admin).post(ORDERS, body).json()["code"] == "already_renewed"

    api(cast.admin).post(f"{ORDERS}{renewal['reference']}/cancel/")
    again = signed_in(cast.customer).post(f"/orders/{delivered.code}/renew/", body)
    assert again.url == Order.objects.get(continues=delivered).get_absolute_url()


@pytest.mark.parametrize(
    "who, paid, status",
    [
        ("customer", False, 200),
        ("customer", True, 409),
        ("billing", True, 200),
        ("operator", False, 200),
        ("viewer", False, 403),
        ("approver", False, 403),
        ("outsider", False, 404),
    ],
)
def test_who_cancels(api, cast, order, unit, who, paid, status):
    actions.prepare(actor=cast.operator, order=order, gpus=unit.gpus.all())
    if paid:
        actions.confirm_payment(actor=cast.billing, order=order)
    assert api(getattr(cast, who)).post(call(order, "cancel")).status_code == status
    expected = ("cancelled", 0) if status == 200 else ("preparing", 2)
    assert (stored(order)["provisioning"], len(order.allocated_gpus())) == expected
