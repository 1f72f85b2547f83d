"""Who sees which item, and when it goes."""

import re
from datetime import timedelta
from uuid import uuid4

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.actions import remove_member
from notices import receivers
from notices.inbox import refreshing
from notices.kinds import Kind
from notices.models import Change, Item
from orders import actions
from orders.models import Order
from remote import keys
from remote.enrolment import actions as enrolling
from remote.models import Host
from tests.support.rentals import reclaim_all


def kinds(items):
    return [item["kind"] for item in items]


def test_a_new_order_goes_to_each_role_in_turn(inbox, cast, order, unit, closed_host, signed_in):
    assert kinds(inbox("customer")) == ["unpaid"]
    for who in ("billing", "approver", "colleague", "viewer", "outsider", "superuser"):
        assert inbox(who) == []
    actions.signal_payment(actor=cast.customer, order=order)
    [payment], [delivery] = inbox("billing"), inbox("operator")
    assert inbox("customer") == []
    assert payment["text"] == "Confirm that 840.00 USD arrived"
    assert (payment["order"], payment["team"]["name"]) == (order.code, "Sample Lab")
    assert signed_in(cast.billing).get(payment["url"]).status_code == 200
    assert signed_in(cast.operator).get(delivery["url"]).status_code == 200

    actions.confirm_payment(actor=cast.billing, order=order)
    assert inbox("billing") == []
    [still] = inbox("operator")
    assert (still["id"], still["since"], still["detail"]) == (delivery["id"], delivery["since"], "Paid. Ubuntu preset.")
    actions.deliver(actor=cast.operator, order=order, host=closed_host(), gpus=unit.gpus.all())
    assert inbox("operator") == []


def test_a_paid_order_is_delivered_before_an_older_unpaid_one(inbox, cast, order, offer):
    newer = actions.place_order(actor=cast.outsider, team=cast.other_team, offer=offer, days=3, preset="ubuntu")
    assert [item["order"] for item in inbox("operator")] == [order.code, newer.code]
    actions.confirm_payment(actor=cast.billing, order=newer)
    assert [item["order"] for item in inbox("operator")] == [newer.code, order.code]


def test_a_cancelled_order_waits_for_nobody(inbox, cast, order):
    actions.signal_payment(actor=cast.customer, order=order)
    assert inbox("billing") and inbox("operator")
    actions.cancel_order(actor=cast.customer, order=order)
    assert inbox("billing") == inbox("operator") == inbox("customer") == []


def test_the_end_of_a_rental_its_extension_and_its_reclaiming(inbox, cast, delivered):
    actions.confirm_payment(actor=cast.billing, order=delivered)
    assert inbox("operator") == inbox("colleague") == []
    Order.objects.update(ends_at=timezone.now() + timedelta(hours=20))
    [ending] = inbox("operator")
    assert (ending["kind"], ending["detail"]) == ("ending", "The final retrieval is not checked.")
    assert kinds(inbox("colleague")) == ["retrieval"]
    assert inbox("viewer") == inbox("outsider") == []

    extension = actions.request_extension(actor=cast.customer, order=delivered, days=7)
    assert kinds(inbox("operator")) == ["extension", "ending"]
    assert kinds(inbox("customer")) == ["retrieval", "unpaid"]
    actions.signal_extension_payment(actor=cast.customer, extension=extension)
    actions.grant_extension(actor=cast.operator, extension=extension)
    assert inbox("operator") == inbox("customer") == []
    assert [item["detail"] for item in inbox("billing")] == ["For an extension of 7 days."]
    actions.confirm_extension_payment(actor=cast.billing, extension=extension)
    assert inbox("billing") == []

    actions.end_rental(actor=cast.operator, order=delivered, reason="As agreed.")
    [reclaim] = inbox("operator")
    assert (reclaim["text"], reclaim["order"]) == ("Reclaim 2 GPUs of server-01", delivered.code)
    assert inbox("admin") == []
    reclaim_all(cast.operator)
    assert inbox("operator") == []


def test_keys_to_install_and_gpus_in_quarantine(inbox, cast, delivered, unit):
    import asyncssh

    line = asyncssh.generate_private_key("ssh-ed25519").export_public_key().decode()
    [key] = actions.add_ssh_keys(actor=cast.customer, order=delivered, keys=line)
    actions.quarantine(actor=cast.operator, unit=unit, reason="It runs hot.", gpus=unit.gpus.all()[:1])
    assert kinds(inbox("operator")) == ["ssh_keys", "quarantine"]
    actions.confirm_ssh_keys(actor=cast.operator, order=delivered, fingerprints=[key.fingerprint])
    actions.release_from_quarantine(actor=cast.operator, unit=unit, reason="New fan.")
    assert inbox("operator") == []


def test_a_host_shows_for_as_long_as_it_cannot_be_reached(inbox, cast, delivered):
    from remote.actions import check_connection

    assert inbox("operator") == []
    check_connection(actor=cast.operator, host=delivered.live_delivery().host)
    [item] = inbox("operator")
    assert (item["text"], item["order"], item["urgent"]) == ("closed cannot be reached", delivered.code, True)
    assert inbox("operator") == [item]
    assert inbox("admin") == inbox("billing") == []
    Host.objects.update(check_cause="")
    assert inbox("operator") == []


def test_someone_who_left_sees_nothing_even_before_the_workers_catch_up(inbox, api, cast, order):
    assert kinds(inbox("customer")) == ["unpaid"]
    remove_member(actor=cast.admin, membership=cast.customer.memberships.get())
    assert api(cast.customer).get("/api/v1/inbox/").json()["results"] == []
    assert kinds(inbox("colleague")) == ["unpaid"]


def test_what_a_person_has_just_done_is_gone_when_they_come_back(inbox, cast, order, signed_in):
    actions.signal_payment(actor=cast.customer, order=order)
    assert inbox("billing")
    page = signed_in(cast.billing)
    assert "Confirm that 840.00 USD arrived" in page.get("/inbox/").text
    actions.confirm_payment(actor=cast.billing, order=order)
    assert "Nothing waits for you" in page.get("/inbox/").text


def test_the_inbox_can_be_rebuilt(inbox, cast, order, mailbox):
    actions.signal_payment(actor=cast.customer, order=order)
    assert mailbox.new_for() == ["billing", "operator"]
    before = [item | {"id": ""} for who in ("billing", "operator") for item in inbox(who)]
    Item.objects.all().delete()
    call_command("rebuild_inbox")
    assert [item | {"id": ""} for who in ("billing", "operator") for item in inbox(who)] == before
    assert mailbox.new() == []


def test_a_fault_in_the_notices_breaks_no_decision(inbox, cast, order, monkeypatch):
    def broken(*arguments):
        connection.cursor().execute("SELECT * FROM no_such_table")

    with monkeypatch.context() as patch:
        patch.setattr(receivers, "store_event", broken)
        patch.setattr(refreshing, "order_turns", broken)
        assert actions.signal_payment(actor=cast.customer, order=order).payment == "signalled"
        assert inbox("billing") == []
    Change.objects.update(due_at=timezone.now())
    assert kinds(inbox("billing")) == ["payment"]


def fill(order, kind, audience, count, start=0):
    now = timezone.now()
    Item.objects.bulk_create(
        Item(
            key=f"{kind}:{number}",
            subject=uuid4(),
            kind=kind,
            audience=audience,
            position=refreshing.position_of(kind, now + timedelta(seconds=number), ""),
            order=order,
            team=order.team,
            text=f"<b>{kind}</b> {number:05}",
            link="/",
            since=now,
        )
        for number in range(start, start + count)
    )


def test_filters_search_and_paging(inbox, api, cast, order, signed_in):
    fill(order, Kind.RECLAIM, "role:operations", 120)
    fill(order, Kind.QUESTION, "staff", 3)
    assert kinds(inbox("operator", limit=5)) == ["question"] * 3 + ["delivery", "reclaim"]
    assert len(inbox("operator", kind="question")) == 3
    assert len(inbox("operator", q=f"sample {order.code.lower()} 00117")) == 1
    assert inbox("operator", team=cast.other_team.pk) == inbox("outsider", team=cast.team.pk) == []
    client, address, seen = api(cast.operator), "/api/v1/inbox/", []
    while address:
        page = client.get(address).json()
        seen, address = seen + [item["id"] for item in page["results"]], page["next"]
    assert len(seen) == len(set(seen)) == 124
    for query in ({"kind": "nonsense"}, {"cursor": "x"}, {"team": "1x"}, {"q": "\0"}):
        assert client.get("/api/v1/inbox/", query).status_code == 400
        assert signed_in(cast.operator).get("/inbox/", query).status_code == 200

    html = signed_in(cast.operator).get("/inbox/").text
    assert "Show all 99+" in html and "&lt;b&gt;reclaim&lt;/b&gt; 00004" in html
    assert "00005" not in html and "<b>" not in html
    first = signed_in(cast.operator).get("/inbox/?kind=reclaim")
    second = signed_in(cast.operator).get("/inbox/", {"kind": "reclaim", "cursor": first.context["page"].next_cursor})
    assert first.context["page"].items[-1].key == "reclaim:49" and second.context["page"].items[0].key == "reclaim:50"


@pytest.mark.parametrize("address, queries", [("/inbox/", 10), ("/inbox/?kind=reclaim", 11), ("/api/v1/inbox/", 6)])
@pytest.mark.slow
def test_the_cost_does_not_grow_with_the_orders(inbox, cast, order, signed_in, address, queries):
    """Counted in SQLite's own steps, which no busy machine changes."""
    inbox("operator")
    client, costs = signed_in(cast.operator), []
    for start, count in ((0, 300), (300, 2700)):
        fill(order, Kind.RECLAIM, "role:operations", count, start)
        fill(order, Kind.PAYMENT, "role:billing", count, start)
        fill(order, Kind.RETRIEVAL, f"team:{order.team_id}", count, start)
        steps = []
        connection.connection.set_progress_handler(lambda steps=steps: steps.append(1), 10)
        with CaptureQueriesContext(connection) as asked:
            assert client.get(address).status_code == 200
        connection.connection.set_progress_handler(None, 0)
        assert len(asked) == queries
        costs.append(len(steps))
    assert costs[1] <= 1.1 * costs[0]


@pytest.mark.django_db(transaction=True)
def test_an_open_inbox_hears_of_a_new_item(api, cast, order):
    from portal.asgi import application

    refreshing.follow_changes()
    headers = [(b"authorization", f"Bearer {api(cast.billing).secret}".encode())]

    def signal():
        actions.signal_payment(actor=cast.customer, order=order)
        refreshing.follow_changes()

    @async_to_sync
    async def listen():
        scope = {"type": "websocket", "path": f"/ws/inbox/{cast.billing.pk}/", "headers": headers}
        socket = ApplicationCommunicator(application, scope)
        await socket.send_input({"type": "websocket.connect"})
        assert (await socket.receive_output(60))["type"] == "websocket.accept"
        await sync_to_async(signal)()
        heard = await socket.receive_output(60)
        await socket.send_input({"type": "websocket.disconnect", "code": 1000})
        await socket.wait(60)
        return heard["text"]

    assert listen() == '{"type": "changed"}'


def test_machines_that_enrolled_wait_in_the_inbox_until_each_is_decided(cast, inbox):
    token = re.search(r"TOKEN=(\S+)", enrolling.start_enrolment(actor=cast.operator)[1])[1]
    facts = {"address": "127.0.0.1", "login": "ops", "host_key": keys.new_key_pair("")[1], "called_from": "127.0.0.1"}
    one, two = (enrolling.report_machine(token=token, name=f"gpu-{port}", port=port, **facts) for port in (2, 3))

    [item] = inbox("operator", "enrolled")
    assert (item["text"], item["url"].endswith("/hosts/enrol/")) == ("Confirm or dismiss 2 new machines", True)
    assert inbox("billing", "enrolled") == inbox("customer", "enrolled") == []
    Item.objects.all().delete()
    call_command("rebuild_inbox")
    assert len(inbox("operator", "enrolled")) == 1

    enrolling.confirm_machine(actor=cast.operator, machine=one)
    assert [item["text"] for item in inbox("operator", "enrolled")] == ["Confirm or dismiss 1 new machine"]
    enrolling.dismiss_machine(actor=cast.operator, machine=two)
    assert inbox("operator", "enrolled") == []
