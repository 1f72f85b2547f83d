import pytest

from accounts.actions import change_team
from orders import actions
from orders.access import add_order_history

BUTTONS = [
    "signal-payment",
    "confirm-payment",
    "prepare",
    "deliver",
    "replace-host",
    "end",
    "renew",
    "cancel",
    "switch-owner",
]


def offered(browser, order):
    page = browser.get(order.get_absolute_url())
    assert page.status_code == 200
    return {verb for verb in BUTTONS if f'/orders/{order.code}/{verb}/"' in page.text}


@pytest.mark.parametrize(
    "who, waiting, delivered",
    [
        ("customer", {"signal-payment", "cancel"}, {"signal-payment", "renew"}),
        ("admin", {"signal-payment", "cancel", "switch-owner"}, {"signal-payment", "renew", "switch-owner"}),
        ("viewer", set(), set()),
        ("billing", {"confirm-payment", "cancel"}, {"confirm-payment"}),
        ("operator", {"prepare", "deliver", "cancel"}, {"replace-host", "end"}),
        ("approver", set(), set()),
    ],
)
def test_each_person_is_offered_what_they_may_do(signed_in, cast, order, unit, closed_host, who, waiting, delivered):
    browser = signed_in(getattr(cast, who))
    assert offered(browser, order) == waiting
    actions.deliver(actor=cast.operator, order=order, host=closed_host(), gpus=unit.gpus.all())
    assert offered(browser, order) == delivered


def test_the_page_says_whose_turn_it_is(signed_in, cast, order):
    actions.signal_payment(actor=cast.customer, order=order)
    page = signed_in(cast.customer).get(order.get_absolute_url()).text
    assert "Waiting for the provider’s billing staff" in page
    assert "Waiting for the provider’s operations staff" in page


def test_an_order_gives_its_turns_and_a_list_does_not(api, cast, order):
    def turns(user):
        return [(turn["kind"], turn["mine"]) for turn in api(user).get(f"/api/v1/orders/{order.code}/").json()["turns"]]

    assert turns(cast.colleague) == [("unpaid", True), ("ssh_key", True), ("delivery", False)]
    assert turns(cast.operator) == [("unpaid", False), ("ssh_key", False), ("delivery", True)]
    assert turns(cast.viewer) == [("unpaid", False), ("ssh_key", False), ("delivery", False)]
    assert "turns" not in api(cast.colleague).get("/api/v1/orders/").json()["results"][0]


def test_the_command_goes_through_the_jump_host_but_not_as_the_portal(api, cast, order, unit, closed_host):
    host = closed_host(jump_address="::1", jump_port=2222, jump_login="gate", jump_host_key=closed_host().host_key)
    actions.deliver(actor=cast.operator, order=order, host=host, gpus=unit.gpus.all())
    connection = api(cast.viewer).get(f"/api/v1/orders/{order.code}/").json()["connection"]
    assert connection["command"] == f"ssh -J '[::1]:2222' -p {host.port} team@127.0.0.1"


def test_connection_details_show_only_while_the_rental_runs(signed_in, cast, delivered):
    browser, command = signed_in(cast.viewer), f"ssh -p {delivered.live_delivery().host.port}"
    assert command in browser.get(delivered.get_absolute_url()).text
    actions.end_rental(actor=cast.operator, order=delivered)
    ended = browser.get(delivered.get_absolute_url()).text
    assert ("Ended the rental early" in ended, command in ended) == (True, False)


@pytest.mark.parametrize("simulated", [True, False])
def test_a_simulated_host_is_named_wherever_it_shows(signed_in, cast, offer, order, closed_host, simulated):
    unit = actions.add_unit(actor=cast.operator, offer=offer, name="one", host=closed_host(simulated=simulated))
    actions.deliver(actor=cast.operator, order=order, host=closed_host(simulated=simulated), gpus=unit.gpus.all())
    browser = signed_in(cast.approver)
    for path in ("/offers/", "/units/", "/orders/", *(row.get_absolute_url() for row in (offer, unit, order))):
        assert ("simulated" in browser.get(path).text.lower()) == simulated, path


def test_history_is_paged_and_stays_text(signed_in, cast, order):
    change_team(actor=cast.admin, team=cast.team, name="<b>Lab</b>")
    for number in range(55):
        add_order_history(order, cast.customer, "note", f"<b>Note {number}</b>")
    browser, url = signed_in(cast.viewer), order.get_absolute_url()
    latest, older = browser.get(url).text, browser.get(f"{url}history/?page=2").text
    assert ("&lt;b&gt;Note 54" in latest, "Ordered 2" in latest, "Ordered 2" in older) == (True, False, True)
    assert "<b>" not in latest + older
    assert {signed_in(cast.outsider).get(path).status_code for path in (url, f"{url}history/")} == {404}
