"""A team is told what happens to its order, in the inbox and by e-mail."""

from datetime import timedelta

import asyncssh
import pytest
from django.utils import timezone

from accounts.history import by_rule
from notices import mail, tasks
from notices.inbox import refreshing
from notices.kinds import NEWS_KINDS
from notices.models import Item, News
from orders import actions
from orders.access import add_order_history
from orders.connection import connection_to
from orders.models import Order

TEAM = ["admin", "colleague", "customer"]


@pytest.fixture
def mailbox(mail_server):
    return mail_server


@pytest.fixture
def told(mailbox, inbox):
    """The one piece of news since the last call, and the e-mail that each of the team got of it."""
    seen = set()

    def told():
        mails = [one for one in mailbox.new() if one.to[0].partition("@")[0] in TEAM]
        [item] = [one for one in inbox("customer", news=True) if one["id"] not in seen]
        seen.add(item["id"])
        mails = [one for one in mails if item["text"][:40] in one.message["Subject"]]
        assert sorted(one.to[0].partition("@")[0] for one in mails) == TEAM
        return item, mails[0].body

    return told


def test_each_step_of_a_rental_is_told_once_whoever_took_it(told, inbox, mailbox, cast, order, unit, closed_host):
    item, body = told()
    assert (item["kind"], item["order"], "Add an SSH key" in body) == ("ordered", order.code, True)
    assert "The price is 840.00 USD." in " ".join(body.split())

    actions.confirm_payment(actor=by_rule(cast.billing, "a payment processor"), order=order)
    item, body = told()
    assert (item["kind"], "840.00 USD" in body) == ("paid", True)

    key = asyncssh.generate_private_key("ssh-ed25519").export_public_key().decode()
    actions.add_ssh_keys(actor=cast.customer, order=order, keys=key)
    first, second = closed_host(), closed_host()
    actions.deliver(actor=by_rule(cast.operator, "a rule"), order=order, host=first, gpus=unit.gpus.all())
    item, body = told()
    assert (item["kind"], item["detail"].strip()) == ("delivered", connection_to(first).command)
    assert connection_to(first).command in body.splitlines() and "SSH key" not in body

    actions.replace_host(actor=cast.operator, order=order, host=second, reason="A fan failed.")
    item, body = told()
    assert (item["kind"], item["detail"]) == ("host_replaced", f"A fan failed.\n{connection_to(second).command}")
    assert connection_to(first).command not in str(inbox("customer", news=True))

    extension = actions.request_extension(actor=cast.customer, order=order, days=3)
    actions.confirm_extension_payment(actor=cast.billing, extension=extension)
    assert told()[0]["text"] == "Your payment for more days is confirmed"
    if extension.state == "requested":
        actions.grant_extension(actor=cast.operator, extension=extension)
    assert told()[0]["detail"].startswith("Added 3 days.")

    actions.end_rental(actor=cast.operator, order=order, reason="The hall is flooded.")
    item, body = told()
    assert (item["kind"], "The hall is flooded." in body) == ("ended_early", True)

    add_order_history(order, None, "order.data_kept", "Your data is kept until Friday. Renew to reach it.")
    item, _ = told()
    assert (item["text"], item["detail"]) == ("Your data is kept until Friday", "Renew to reach it.")

    Item.objects.all().delete()
    refreshing.refresh(order.pk)
    assert mailbox.new() == []
    items = inbox("colleague", news=True)
    assert [one["kind"] for one in items[:3]] == ["data_kept", "ended_early", "extended"]
    assert {one["kind"] for one in items} == set(NEWS_KINDS) and "ssh " not in str(items)
    assert [inbox(who, news=True) for who in ("viewer", "outsider", "operator")] == [[], [], []]


def test_a_rack_has_a_whole_command_for_each_server(told, signed_in, cast, order, offer, closed_host):
    told()
    unit = actions.add_unit(actor=cast.operator, offer=offer, name="rack", servers=[{"name": "a"}, {"name": "b"}])
    hosts = {server: closed_host() for server in unit.servers.all()}
    for host in hosts.values():
        host.public_address = f"{'long.' * 40}example.com"
        host.save()
    actions.deliver(actor=cast.operator, order=order, hosts=hosts, gpus=[one.gpus.first() for one in hosts])
    _, body = told()
    lines = "\n".join(f"{server.name}: {connection_to(host).command}" for server, host in hosts.items())
    assert lines in body.replace("\r\n", "\n") and "Add an SSH key" in body
    assert f">{lines}</pre>" in signed_in(cast.customer).get("/inbox/").text


@pytest.mark.parametrize("who", ["the clock", "operator"])
def test_a_rental_that_reached_its_end_did_not_end_early(inbox, cast, delivered, who):
    Order.objects.update(ends_at=timezone.now())
    actions.end_rental(actor=getattr(cast, who, None), order=delivered)
    assert inbox("customer", "ended_early", news=True) == []


def test_its_e_mail_can_be_turned_off(mailbox, inbox, api, cast, order):
    assert set(NEWS_KINDS) <= set(api(cast.admin).get("/api/v1/me/notices/").json()["kinds"])
    mail.mute_kinds(actor=cast.admin, kinds=["ordered"])
    assert mailbox.new_for() == ["colleague", "customer", "operator"]
    assert len(inbox("admin", news=True)) == 1


def test_each_reads_it_for_themselves_and_what_came_since_stays(inbox, api, signed_in, cast, order):
    [seen] = inbox("customer", news=True)
    page = signed_in(cast.customer)
    until = page.get("/inbox/").context["news"][0].since.isoformat()
    actions.signal_payment(actor=cast.customer, order=order)
    actions.cancel_order(actor=cast.billing, order=order, reason="Sold out.")

    assert page.post("/inbox/mark-read/", {"until": "soon"}).status_code == 400
    page.post("/inbox/mark-read/", {"until": until})

    assert [one["text"] for one in inbox("customer", news=True)] == ["Your order was cancelled"]
    assert inbox("colleague", news=True)[1]["id"] == seen["id"]
    assert api(cast.colleague).post("/api/v1/inbox/mark-read/", {"until": "2999-01-01T00:00Z"}).status_code == 204
    assert inbox("colleague", news=True) == []
    actions.place_order(actor=cast.customer, team=cast.team, offer=order.offer, days=3, preset="ubuntu")
    assert len(inbox("colleague", news=True)) == 1
    api(cast.customer).post("/api/v1/inbox/mark-read/", {})
    assert (inbox("customer", news=True), [one["kind"] for one in inbox("customer")]) == ([], ["unpaid"])


@pytest.mark.parametrize("days, left", [(13, 1), (15, 0)])
def test_it_goes_after_two_weeks(inbox, order, monkeypatch, days, left):
    assert inbox("customer", news=True)
    later = timezone.now() + timedelta(days=days)
    monkeypatch.setattr(timezone, "now", lambda: later)
    tasks.forget_old_messages()
    assert len(inbox("customer", news=True)) == News.objects.count() == left
