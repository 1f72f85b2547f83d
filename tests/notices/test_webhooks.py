"""Webhooks, against a receiver on loopback."""

import json
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import trustme
from django.db import connection, transaction
from django.utils import timezone
from django.utils.http import http_date
from standardwebhooks import Webhook as Verifier
from standardwebhooks import WebhookVerificationError

from notices import tasks
from notices.models import Webhook, WebhookMessage
from notices.webhooks import actions, posting, sending
from orders.actions import confirm_payment, place_order, signal_payment


def send_all():
    while sending.send_next():
        pass


@pytest.fixture
def hook(cast, order, receiver):
    webhook, secret = actions.add_webhook(actor=cast.admin, team=cast.team, name="CI", url=receiver.url)
    webhook.secret = secret
    return webhook


def attempt(cast, webhook):
    message = actions.send_test(actor=cast.admin, webhook=webhook)
    send_all()
    return message.attempts.first()


def test_an_event_arrives_signed_and_the_secret_is_shown_once(api, cast, order, receiver):
    admin, address = api(cast.admin), f"/api/v1/teams/{cast.team.pk}/webhooks/"
    made, replayed = (
        admin.post(address, {"name": "CI", "url": receiver.url}, headers={"Idempotency-Key": "one"}).json()
        for _ in "12"
    )
    assert replayed == made | {"secret": None}
    assert made["secret"][6:] not in admin.get(address).text + str(list(Webhook.objects.values()))

    signal_payment(actor=cast.customer, order=order)
    send_all()
    [request] = receiver.requests
    event = Verifier(made["secret"]).verify(request.body, request.headers)
    assert (event["type"], event["data"]["order"]) == ("payment.signalled", order.code)
    assert event["data"]["actor"] == "customer@example.com"
    [logged] = admin.get(f"/api/v1/webhooks/{made['id']}/messages/").json()["results"]
    assert (logged["id"], logged["state"], logged["payload"]) == (request.headers["webhook-id"], "delivered", event)
    assert [(one["status"], one["response"]) for one in logged["attempts"]] == [(200, "thanks")]

    secret = admin.post(f"/api/v1/webhooks/{made['id']}/replace-secret/").json()["secret"]
    assert admin.post(f"/api/v1/webhooks/{made['id']}/messages/{logged['id']}/resend/").status_code == 200
    send_all()
    _, again = receiver.requests
    assert (again.headers["webhook-id"], Verifier(secret).verify(again.body, again.headers)) == (logged["id"], event)
    assert Verifier(made["secret"]).verify(again.body, again.headers) == event  # while the receiver changes over
    Webhook.objects.update(old_secret_until=timezone.now())
    admin.post(f"/api/v1/webhooks/{made['id']}/messages/{logged['id']}/resend/")
    send_all()
    with pytest.raises(WebhookVerificationError):
        Verifier(made["secret"]).verify(receiver.requests[2].body, receiver.requests[2].headers)


@pytest.mark.parametrize("who, status", [("admin", 200), ("customer", 403), ("operator", 403), ("outsider", 404)])
def test_only_the_admins_of_the_team(api, signed_in, cast, hook, who, status):
    client, one = api(getattr(cast, who)), f"/api/v1/webhooks/{hook.pk}/"
    for address in (f"/teams/{cast.team.pk}/webhooks/", f"/webhooks/{hook.pk}/"):
        assert signed_in(getattr(cast, who)).get(address).status_code == status
        assert client.get(f"/api/v1{address}").status_code == status
    assert client.patch(one, {"name": "Other"}).status_code == status
    assert client.post(f"{one}test/").status_code == {200: 201}.get(status, status)
    assert client.delete(one).status_code == {200: 204}.get(status, status)
    assert Webhook.objects.exists() == (status != 200)


def test_the_pages(signed_in, cast, receiver):
    admin, fields = signed_in(cast.admin), {"name": "<i>CI</i>", "url": receiver.url, "active": "on"}
    refused = admin.post(f"/teams/{cast.team.pk}/webhooks/add/", fields | {"url": "ci.example.com"})
    assert refused.status_code == 400 and "Give a whole address" in refused.text
    secret = admin.post(f"/teams/{cast.team.pk}/webhooks/add/", fields).context["secret"]
    page = Webhook.objects.get().get_absolute_url()
    receiver.answer = lambda handler: handler.reply(500, b"<i>broken</i>\0")
    admin.post(f"{page}test/")
    send_all()
    assert Verifier(secret).verify(receiver.requests[0].body, receiver.requests[0].headers)["type"] == "webhook.test"
    html = admin.get(page).text
    assert "It answered 500." in html and "<i>" not in html and secret not in html
    assert "Failing" in admin.get(f"/teams/{cast.team.pk}/webhooks/").text
    admin.post(f"{page}messages/{WebhookMessage.objects.get().pk}/resend/")
    send_all()
    assert len(receiver.requests) == 2
    admin.post(f"{page}edit/", fields | {"events": ["run.adopted"], "active": ""})
    assert list(Webhook.objects.values_list("events", "active")) == [(["run.adopted"], False)]
    shown = admin.get(page).text
    assert "Version adopted" in shown and "Test event" in shown and "run.adopted" not in shown
    form = admin.get(f"{page}edit/").text
    assert (form.count("<details open>"), form.count('name="events"')) == (1, 37) and '"run.adopted" checked' in form
    assert admin.post(f"{page}replace-secret/").context["secret"] != secret
    admin.post(f"{page}remove/")
    assert not Webhook.objects.exists()


def test_only_its_own_teams_events_that_it_asked_for_and_that_were_committed(cast, order, offer, hook, receiver):
    other = place_order(actor=cast.outsider, team=cast.other_team, offer=offer, days=3, preset="ubuntu")
    confirm_payment(actor=cast.billing, order=other)
    with transaction.atomic():
        confirm_payment(actor=cast.billing, order=order)
        assert hook.messages.filter(type="payment.confirmed").exists()
        transaction.set_rollback(True)
    actions.change_webhook(actor=cast.admin, webhook=hook, events=["payment.confirmed"])
    signal_payment(actor=cast.customer, order=order)
    assert not hook.messages.exists()
    confirm_payment(actor=cast.billing, order=order)
    send_all()
    assert [json.loads(request.body)["data"]["order"] for request in receiver.requests] == [order.code]


def test_it_is_retried_with_growing_pauses_under_one_id(cast, hook, receiver):
    receiver.answer = lambda handler: handler.reply(503)
    message, pauses = actions.send_test(actor=cast.admin, webhook=hook), []
    while message.state == "pending":
        WebhookMessage.objects.update(due_at=(due := timezone.now()))
        Webhook.objects.update(free_at=due)
        sending.send_next()
        message.refresh_from_db()
        pauses.append(message.due_at - due)
    assert (message.state, message.attempts.count(), len(receiver.requests)) == ("failed", 10, 10)
    assert pauses[:-1] == sorted(set(pauses[:-1])) and sum(pauses, timedelta()) > timedelta(days=3)
    assert {request.headers["webhook-id"] for request in receiver.requests} == {str(message.pk)}


def test_gone_pauses_the_webhook(api, cast, order, hook, receiver):
    receiver.answer = lambda handler: handler.reply(410)
    assert attempt(cast, hook).status == 410
    assert hook.messages.get().state == "failed"
    signal_payment(actor=cast.customer, order=order)
    assert hook.messages.count() == 1
    assert api(cast.admin).post(f"/api/v1/webhooks/{hook.pk}/test/").json()["code"] == "webhook_paused"


def test_neither_redirects_nor_proxies_are_followed(cast, hook, receiver, receivers, monkeypatch):
    elsewhere = receivers()
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, elsewhere.url.removesuffix("/hook"))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    receiver.answer = lambda handler: handler.reply(307, Location=elsewhere.url)
    assert attempt(cast, hook).error == "It answered 307. Redirects are not followed."
    assert (len(receiver.requests), elsewhere.requests) == (1, [])


@pytest.mark.parametrize("certified, delivered", [("localhost", True), ("127.0.0.1", False), ("example.com", False)])
def test_tls_checks_the_name_and_not_the_address(cast, receivers, tmp_path, monkeypatch, certified, delivered):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(certified).configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    server = receivers(tls)
    host = f"localhost:{server.server_port}"
    webhook, _ = actions.add_webhook(actor=cast.admin, team=cast.team, name="CI", url=f"https://{host}/")
    assert attempt(cast, webhook).error.partition(":")[0] == ("" if delivered else "Its certificate was refused")
    assert [request.headers["Host"] for request in server.requests] == [host] * delivered


def test_it_connects_to_the_address_that_the_rule_gave(cast, receiver, monkeypatch):
    """The name does not exist, so a second look-up could not have reached the receiver."""
    judged, rule = [], posting.permitted
    monkeypatch.setattr(posting, "_resolve", lambda destination: ["127.0.0.1"])
    monkeypatch.setattr(posting, "permitted", lambda found, allowed: judged.append(found) or rule(found, allowed))
    url = f"http://receiver.invalid:{receiver.server_port}/"
    webhook, _ = actions.add_webhook(actor=cast.admin, team=cast.team, name="CI", url=url)
    assert (attempt(cast, webhook).status, judged) == (200, [["127.0.0.1"]])


def test_an_answer_is_bounded_in_size_and_time(cast, hook, receiver, monkeypatch):
    def drip(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        for _ in range(600):
            handler.wfile.write(b"a")
            time.sleep(0.05)

    receiver.answer = lambda handler: handler.reply(200, b"a" * 5_000_000)
    large = attempt(cast, hook)
    assert large.error == "" and 0 < len(large.response) <= 1000
    receiver.answer = lambda handler: handler.wfile.write(b"SSH-2.0\r\n")
    assert attempt(cast, hook).error == "The answer was not HTTP."
    monkeypatch.setattr(posting, "SECONDS", 0.5)
    receiver.answer = drip
    assert attempt(cast, hook).error == "No answer came within 0.5 seconds."


@pytest.mark.django_db(transaction=True)
def test_a_slow_receiver_holds_one_worker_and_gets_each_message_once(
    cast, order, hook, receiver, receivers, monkeypatch
):
    def work():
        try:
            tasks.send_webhooks()
        finally:
            connection.close()

    def hold(handler):
        arrived.set()
        release.wait(120)
        handler.reply(200)

    monkeypatch.setattr(posting, "SECONDS", 120)
    monkeypatch.setattr("common.sweeps._TURN_SECONDS", 120)
    arrived, release, quick = threading.Event(), threading.Event(), receivers()
    receiver.answer = hold
    signal_payment(actor=cast.customer, order=order)
    with ThreadPoolExecutor(2) as workers:
        first = workers.submit(work)
        assert arrived.wait(120)
        actions.add_webhook(actor=cast.admin, team=cast.team, name="Chat", url=quick.url)
        confirm_payment(actor=cast.billing, order=order)
        workers.submit(work).result(120)
        counts = (len(receiver.requests), len(quick.requests))
        release.set()
        first.result(120)
    assert counts == (1, 1)
    Webhook.objects.update(free_at=timezone.now())
    send_all()
    assert [json.loads(one.body)["type"] for one in receiver.requests] == ["payment.signalled", "payment.confirmed"]


def test_limits_and_bad_input(api, cast, receiver):
    admin, address = api(cast.admin), f"/api/v1/teams/{cast.team.pk}/webhooks/"
    body = {"name": "CI", "url": receiver.url}
    assert admin.post(address, body | {"events": ["run.adoptd"]}).status_code == 400
    assert [admin.post(address, body).status_code for _ in range(11)] == [201] * 10 + [409]
    one = f"/api/v1/webhooks/{Webhook.objects.first().pk}/"
    assert admin.patch(one, {"url": "file:///hook"}).json()["code"] == "invalid_url"
    assert len({admin.post(f"{one}test/").json()["id"] for _ in range(3)}) == 1


@pytest.mark.parametrize("asked, hours", [("7200", 2), ("date", 3), ("9" * 400, 24), ("soon", 0), ("-5", 0)])
def test_retry_after_is_heeded_within_a_day(cast, hook, receiver, asked, hours):
    def answer(handler):
        handler.send_response(429)
        handler.send_header("Retry-After", http_date(time.time() + 3 * 3600) if asked == "date" else asked)
        handler.end_headers()

    receiver.answer = answer
    attempt(cast, hook)
    assert abs(WebhookMessage.objects.get().due_at - timezone.now() - timedelta(hours=hours)) < timedelta(minutes=1)
