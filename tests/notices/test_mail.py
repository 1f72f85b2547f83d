"""E-mail, against a real SMTP server."""

from datetime import timedelta

import pytest
from django.utils import timezone

from acceptance.actions.questions import ask_provider
from accounts.actions import remove_member
from notices import mail
from notices.inbox import refreshing
from notices.models import Item, Mail
from orders import actions
from orders.models import Order
from remote.models import Host
from tests.support.programs import free_port


def later():
    Mail.objects.update(due_at=timezone.now())


def test_whoever_must_act_is_told_once(mailbox, cast, order):
    assert mailbox.new_for() == ["operator"]  # the customer knows that they have to pay
    actions.signal_payment(actor=cast.customer, order=order)
    [notice] = mailbox.new()
    assert notice.to == ["billing@example.com"]
    assert notice.message["Subject"] == f"Rackproof: Confirm that 840.00 USD arrived ({order.code})"
    assert f"Confirm: http://127.0.0.1:8000/orders/{order.code}/confirm-payment/" in notice.body
    assert "Sample Lab" in notice.body and "/accounts/notices/" in notice.body

    Item.objects.all().delete()
    refreshing.refresh(order.pk)
    later()
    assert mailbox.new() == []


def test_not_the_person_who_caused_it(mailbox, cast, order):
    cast.customer.is_billing = True
    cast.customer.save()
    actions.signal_payment(actor=cast.customer, order=order)
    assert mailbox.new_for() == ["billing", "operator"]


@pytest.mark.parametrize("done", [False, True])
def test_it_is_tried_again_unless_it_was_done_meanwhile(mailbox, settings, cast, order, done):
    port, settings.EMAIL_PORT = settings.EMAIL_PORT, free_port()
    assert mailbox.new() == []
    settings.EMAIL_PORT = port
    assert mailbox.new() == []  # not before its time
    if done:
        actions.cancel_order(actor=cast.customer, order=order)
    later()
    assert mailbox.new_for() == ([] if done else ["operator"])


@pytest.mark.parametrize("refusal, tries", [("550 No such user", 1), ("451 Later", 7)])
def test_it_is_given_up_in_the_end(mailbox, order, refusal, tries):
    mailbox.refusal = refusal
    for _ in range(9):
        mailbox.new()
        later()
    assert list(Mail.objects.values_list("state", "tries")) == [("failed", tries)]


def test_reminders_come_at_each_mark_and_only_to_those_still_in_the_team(mailbox, cast, delivered, monkeypatch):
    def hours_left(hours):
        monkeypatch.setattr(timezone, "now", lambda: ends_at - timedelta(hours=hours))

    def reminded():
        return sorted(one.to[0].partition("@")[0] for one in mailbox.new() if "results" in one.message["Subject"])

    ends_at = Order.objects.get().ends_at
    for hours, told in [(73, False), (71, True), (30, False), (23, True), (22, False)]:
        hours_left(hours)
        assert reminded() == ["admin", "colleague", "customer"] * told, hours
    hours_left(2)
    refreshing.refresh(delivered.pk)  # stored for all three
    remove_member(actor=cast.admin, membership=cast.colleague.memberships.get())
    assert reminded() == ["admin", "customer"]
    assert Mail.objects.filter(user=cast.operator, item_key__startswith="ending").count() == 1


def test_a_host_gets_a_moment_to_return_and_is_reported_once_a_day(mailbox, cast, closed_host):
    closed_host(check_cause="refused", check_message="Nothing listens.")
    assert mailbox.new() == []
    later()
    assert mailbox.new_for() == ["operator"]
    for cause in ("", "refused"):
        Host.objects.update(check_cause=cause)
        mailbox.new()
    later()
    assert mailbox.new() == []


def test_kinds_can_be_turned_off_on_the_page_and_in_the_api(mailbox, api, signed_in, cast, order, inbox):
    client, page = api(cast.operator), signed_in(cast.operator)
    assert client.put("/api/v1/me/notices/", {"email_off": ["nonsense"]}).status_code == 400
    assert client.put("/api/v1/me/notices/", {"email_off": ["delivery", "payment"]}).status_code == 200
    assert mailbox.new() == []
    assert len(inbox("operator")) == 1

    form = page.get("/accounts/notices/").context["form"]
    assert [name for name in form.fields if not form[name].value()] == ["delivery"]
    assert page.post("/accounts/notices/", {name: "on" for name in form.fields if name != "ending"}).status_code == 302
    assert client.get("/api/v1/me/notices/").json()["email_off"] == ["ending", "payment"]
    actions.place_order(actor=cast.outsider, team=cast.other_team, offer=order.offer, days=3, preset="ubuntu")
    assert mailbox.new_for() == ["operator"]


@pytest.mark.parametrize(
    "subject", ["a\r\nBcc: other@example.com", "a\u2028Bcc: other@example.com", "=?utf-8?q?=0ABcc:_x?=", "Größe <b>&"]
)
def test_what_people_write_stays_text(mailbox, cast, order, subject):
    mailbox.new()
    ask_provider(actor=cast.customer, order=order, subject=subject, text="Is <this> right?\r\n.\r\nRCPT TO:<x>")
    notices = mailbox.new()
    assert sorted(one.to for one in notices) == [[f"{who}@example.com"] for who in ("approver", "billing", "operator")]
    for one in notices:
        assert "Bcc" not in one.message and one.message["Subject"].isprintable()
        assert " ".join(subject.split()).replace("=?", "= ?") in one.message["Subject"]
        assert "Is <this> right?" in one.body


@pytest.mark.parametrize("server, demo, stored", [(False, False, 0), (True, True, 0), (True, False, 4)])
def test_nothing_is_sent_by_the_demo_or_without_a_mail_server(settings, order, mailoutbox, server, demo, stored):
    settings.EMAIL_CONFIGURED, settings.DEMO = server, demo
    refreshing.follow_changes()
    while mail.send_next():
        pass
    assert Mail.objects.count() == len(mailoutbox) == stored  # to operations, and to the team's three
