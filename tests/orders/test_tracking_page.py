import asyncssh
import pytest

from accounts.actions import change_team
from orders import actions
from orders.access import add_order_history
from orders.connection import connection_to
from orders.turns import order_turns
from remote.models import Host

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
TABS = ("", "acceptance/", "access/", "payment/", "hardware/", "questions/", "history/")


def offered(browser, order):
    pages = [browser.get(f"/orders/{order}/{tab}") for tab in TABS]
    assert {page.status_code for page in pages} == {200}
    return {verb for verb in BUTTONS for page in pages if f'/orders/{order.code}/{verb}/"' in page.text}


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
    assert "Waiting for the provider’s billing staff to confirm that 840.00 USD arrived" in page
    assert "Waiting for the provider’s operations staff to deliver 2 ×" in page
    assert (page.count("Your turn"), "<strong>Add an SSH key" in page) == (1, True)
    staffs = signed_in(cast.billing).get(order.get_absolute_url()).text
    assert "<strong>Confirm that 840.00 USD arrived" in staffs
    assert f"Waiting for {cast.team.name} to add an SSH key" in staffs


def test_a_payment_that_was_reported_is_named_plainly(signed_in, cast, order):
    actions.signal_payment(actor=cast.customer, order=order)
    for path in ("/orders/", f"/orders/{order}/", f"/orders/{order}/payment/"):
        page = signed_in(cast.customer).get(path).text
        assert ("Awaiting confirmation" in page, "Signalled" in page) == (True, False)


@pytest.mark.parametrize("instructions", ["", "Send it to account 0000."])
def test_how_to_pay_comes_before_saying_that_one_has(signed_in, cast, order, instructions):
    actions.change_ordering_settings(actor=cast.billing, payment_instructions=instructions)
    browser = signed_in(cast.customer)
    first, tab = (browser.get(f"/orders/{order}/{tab}").text for tab in ("", "payment/"))
    assert ("How to pay" in first, "I have paid" in first) == (True, False)
    assert tab.index(instructions or "has given no instructions") < tab.index("I have paid")


def test_each_turn_leads_to_the_tab_where_it_is_done(signed_in, cast, delivered):
    key = asyncssh.generate_private_key("ssh-ed25519").export_public_key().decode()
    actions.add_ssh_keys(actor=cast.customer, order=delivered, keys=key)
    actions.request_extension(actor=cast.customer, order=delivered, days=3)
    delivered.refresh_from_db()
    links = {turn.kind: turn.link if turn.kind == "extension" else turn.shortcut for turn in order_turns(delivered)}
    for kind, who, button in [
        ("unpaid", cast.customer, "I have paid"),
        ("extension", cast.operator, "Grant the extension"),
        ("ssh_keys", cast.operator, "These keys are installed"),
    ]:
        path, _, anchor = links[kind].partition("#")
        page = signed_in(who).get(path).text
        assert button in page and (not anchor or f'id="{anchor}"' in page), kind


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


@pytest.mark.parametrize(
    "route, command",
    [
        ({"address": "gpu", "port": 22}, "scp -r project me@gpu:"),
        ({"address": "::1", "port": 2222}, "scp -r -P 2222 project 'me@[::1]:'"),
        ({"address": "gpu", "port": 22, "jump_address": "gate", "jump_port": 2}, "scp -r -J gate:2 project me@gpu:"),
    ],
)
def test_files_are_copied_by_the_same_way_in(delivered, route, command):
    host = Host(login="me", host_key=delivered.live_delivery().host.host_key, **route)
    assert connection_to(host).copy_command == command


def test_connection_details_show_only_while_the_rental_runs(signed_in, cast, delivered):
    browser, command = signed_in(cast.viewer), f"ssh -p {delivered.live_delivery().host.port}"
    assert command in browser.get(delivered.get_absolute_url()).text
    actions.end_rental(actor=cast.operator, order=delivered)
    ended = "".join(browser.get(f"/orders/{delivered}/{tab}").text for tab in TABS)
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
    latest, older = browser.get(f"{url}history/").text, browser.get(f"{url}history/?page=2").text
    assert ("&lt;b&gt;Note 54" in latest, "Ordered 2" in latest, "Ordered 2" in older) == (True, False, True)
    assert "<b>" not in latest + older
    assert {signed_in(cast.outsider).get(path).status_code for path in (url, f"{url}history/")} == {404}
