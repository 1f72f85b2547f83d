"""A job's socket carries its log, and only to those who may read it at that moment."""

import asyncio
import json
import threading
from contextlib import AsyncExitStack, asynccontextmanager
from unittest import mock

import pytest
from allauth.mfa.models import Authenticator
from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator
from channels.layers import get_channel_layer
from django.contrib.sessions.models import Session
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from accounts import actions, sockets
from accounts.models import Membership, Token, User
from accounts.sockets import callers
from common import live
from orders import actions as ordering
from remote import events
from remote.models import Job
from tests.accounts.test_sockets import bearer, cookie

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.slow]

CHANGED = {"type": "changed"}


def start_run(client, order):
    """Gives its job, which no worker picks up."""
    source = json.dumps({"format": 1, "application": {"name": "app"}, "workdir": "/work", "execution": {"run": "true"}})
    version = client.post(f"/api/v1/orders/{order.code}/environments/default/manifests/", {"source": source})
    return Job.objects.get(pk=client.post(f"/api/v1/manifests/{version.json()['id']}/runs/").json()["id"])


@pytest.fixture
def job(delivered, api, cast):
    return start_run(api(cast.customer), delivered)


@asynccontextmanager
async def opened(job, headers):
    """Gives a function that waits for the next message, or for the code that the socket closes with."""
    from portal.asgi import application

    sent = [(name.encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": "websocket", "path": f"/ws/{job.kind}s/{job.pk}/", "headers": sent}
    socket = ApplicationCommunicator(application, scope)

    async def hear():
        message = await socket.receive_output(60)
        return message["code"] if message["type"] == "websocket.close" else json.loads(message["text"])

    await socket.send_input({"type": "websocket.connect"})
    try:
        assert (await socket.receive_output(60))["type"] == "websocket.accept"
        yield hear
    finally:
        await socket.send_input({"type": "websocket.disconnect", "code": 1000})
        await socket.wait(60)


@async_to_sync
async def heard(job, callers, *happenings):
    """After each happening, the next thing that each caller's socket gets."""
    async with AsyncExitStack() as stack:
        ears = [await stack.enter_async_context(opened(job, headers)) for headers in callers]
        rounds = []
        for happen in happenings:
            await sync_to_async(happen)()
            rounds.append([await hear() for hear in ears])
        return rounds


def text_of(message):
    return "".join(event["data"]["text"] for event in message["events"]) if isinstance(message, dict) else message


def store(job, *entries):
    with transaction.atomic():
        events.append(job, "execution", entries)


def line(text):
    return ("log", {"text": text})


def test_a_line_comes_as_the_api_gives_it(job, api, cast):
    client = api(cast.viewer)
    [[message]] = heard(job, [bearer(client)], lambda: store(job, line('é "one"\n'), line("<b>two")))
    stored = client.get(f"/api/v1/runs/{job.pk}/events/").json()["results"]
    assert message == {"type": "log", "events": stored}
    assert [(event["number"], event["data"]["text"]) for event in stored] == [(1, 'é "one"\n'), (2, "<b>two")]


@pytest.mark.parametrize(
    "entries",
    [
        [line("x" * 30_000)] * 3,
        [line("\N{SNOWMAN}" * 20_000)],
        [line("x")] * 201,
        [line("x"), ("observation", {"name": "gpus", "data": {}})],
    ],
    ids=["long", "long once encoded", "many", "not only log"],
)
def test_anything_but_a_little_log_is_a_nudge(job, api, cast, entries):
    assert heard(job, [bearer(api(cast.viewer))], lambda: store(job, *entries)) == [[CHANGED]]
    assert job.events.count() == len(entries)


def test_a_line_that_was_rolled_back_is_not_sent(job, api, cast):
    def fail_then_store():
        with transaction.atomic():
            store(job, line("never stored"))
            transaction.set_rollback(True)
        store(job, line("stored"))

    [[message]] = heard(job, [bearer(api(cast.viewer))], fail_then_store)
    assert text_of(message) == "stored"


def test_a_reader_who_falls_behind_is_nudged():
    outbox, event = live.Outbox(), json.dumps({"text": "x" * 1000})
    for _ in range(1000):
        outbox.add_log(event)
    log, nudge = map(json.loads, outbox.take())
    assert (len(log["events"]), nudge, outbox.take()) == (live.MAX_LOG_BYTES // len(event), CHANGED, [])


def test_another_teams_socket_gets_none_of_it(job, api, cast, offer, closed_host):
    order = ordering.place_order(actor=cast.outsider, team=cast.other_team, offer=offer, days=7, preset="custom")
    unit = ordering.add_unit(actor=cast.operator, offer=offer, name="theirs")
    ordering.deliver(actor=cast.operator, order=order, host=closed_host(), gpus=unit.gpus.all())
    client = api(cast.outsider)
    theirs = start_run(client, order)

    [[message]] = heard(theirs, [bearer(client)], lambda: (store(job, line("ours")), store(theirs, line("theirs"))))
    assert text_of(message) == "theirs"
    with pytest.raises(AssertionError, match=r"websocket\.close"):
        heard(job, [bearer(client)])


def test_a_surveys_socket_carries_no_log(delivered, api, cast):
    client = api(cast.customer)
    job = Job.objects.get(pk=client.post(f"/api/v1/orders/{delivered.code}/environments/default/surveys/").json()["id"])
    assert heard(job, [bearer(client)], lambda: (store(job, line("x")), live.announce(job.group))) == [[CHANGED]]


def change(user, **fields):
    User.objects.filter(pk=user.pk).update(**fields)


# How the socket was opened, by whom, and what ends their access.
ENDINGS = {
    "removed": (
        "token",
        "viewer",
        lambda c, u, _: actions.remove_member(actor=c.admin, membership=u.memberships.get()),
    ),
    "removed, on a page": ("session", "viewer", lambda c, u, _: u.memberships.all().delete()),
    "moved to another team": ("token", "viewer", lambda c, u, _: u.memberships.update(team=c.other_team)),
    "revoked": ("token", "viewer", lambda c, u, client: actions.revoke_token(actor=u, token=client.token)),
    "token expired": (
        "token",
        "viewer",
        lambda c, u, _: Token.objects.filter(user=u).update(expires_at=timezone.now()),
    ),
    "signed out": ("session", "viewer", lambda c, u, client: client.post("/accounts/logout/")),
    "session expired": ("session", "viewer", lambda c, u, _: Session.objects.update(expire_date=timezone.now())),
    "new password": ("session", "viewer", lambda c, u, _: change(u, password="another")),
    "new second factor": ("session", "viewer", lambda c, u, _: change(u, second_factor_since=timezone.now())),
    "deactivated": ("token", "viewer", lambda c, u, _: change(u, is_active=False)),
    "deactivated, on a page": ("session", "viewer", lambda c, u, _: change(u, is_active=False)),
    "no longer billing": ("token", "billing", lambda c, u, _: change(u, is_billing=False)),
    "no longer operations": ("session", "operator", lambda c, u, _: change(u, is_operations=False)),
    "no longer an approver": ("token", "approver", lambda c, u, _: change(u, is_approver=False)),
    "second factor removed": ("token", "operator", lambda c, u, _: Authenticator.objects.filter(user=u).delete()),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_no_line_follows_the_end_of_access_though_no_socket_was_told(job, api, signed_in, cast, settings, ending):
    way, who, end = ENDINGS[ending]
    user, settings.REQUIRE_STAFF_TOTP = getattr(cast, who), True
    Authenticator.objects.create(user=user, type=Authenticator.Type.TOTP, data={})
    client = api(user) if way == "token" else signed_in(user)

    def end_then_print():
        with mock.patch.object(live, "_send"):  # as when Redis loses the message
            end(cast, user, client)
        store(job, line("after"))

    callers = [bearer(client) if way == "token" else cookie(client), bearer(api(cast.customer))]
    rounds = heard(job, callers, lambda: store(job, line("before")), end_then_print)
    assert [list(map(text_of, messages)) for messages in rounds] == [["before", "before"], [4403, "after"]]


def test_a_change_that_leaves_access_keeps_the_socket(job, api, cast):
    def promote_then_print():
        cast.viewer.memberships.update(role="member")
        store(job, line("still here"))

    [[message]] = heard(job, [bearer(api(cast.viewer))], promote_then_print)
    assert text_of(message) == "still here"


def test_a_line_does_not_ride_on_a_check_that_began_before_it(job, api, cast, monkeypatch):
    headers, ask = bearer(api(cast.viewer)), sockets.rights_of

    async def run():
        answered, go_on, queued = asyncio.Event(), asyncio.Event(), asyncio.Event()

        async def slow_answer(caller):
            answer = await ask(caller)
            answered.set()
            await go_on.wait()
            return answer

        async with opened(job, headers) as hear:
            monkeypatch.setattr(sockets, "rights_of", slow_answer)
            await sync_to_async(store)(job, line("before"))
            await answered.wait()
            add = live.Outbox.add_log
            monkeypatch.setattr(live.Outbox, "add_log", lambda *given: (add(*given), queued.set()))
            await cast.viewer.memberships.all().adelete()
            await sync_to_async(store)(job, line("after"))
            await queued.wait()
            go_on.set()
            return [text_of(await hear()), await hear()]

    assert async_to_sync(run)() == ["before", 4403]


def test_who_asks_during_a_reading_waits_for_the_next(monkeypatch):
    begun, go_on, readings = threading.Event(), threading.Event(), []

    def read(callers):
        readings.append(callers)
        begun.set()
        assert go_on.wait(60)
        return dict.fromkeys(callers, len(readings))

    async def run():
        first = asyncio.create_task(callers.rights_of("a"))
        await asyncio.to_thread(begun.wait, 60)
        later = [asyncio.create_task(callers.rights_of(caller)) for caller in "ab"]
        await asyncio.sleep(0)
        go_on.set()
        return await asyncio.gather(first, *later)

    monkeypatch.setattr(callers, "read_rights", read)
    assert async_to_sync(run)() == [1, 2, 2]


def test_no_line_is_sent_while_access_cannot_be_read(job, api, cast, monkeypatch):
    def fail_then_print():
        monkeypatch.setattr(callers, "read_rights", mock.Mock(side_effect=OperationalError))
        store(job, line("unchecked"))

    assert heard(job, [bearer(api(cast.viewer))], fail_then_print) == [[1013]]


def test_a_quiet_socket_finds_out_by_itself(job, api, cast, monkeypatch):
    monkeypatch.setattr(sockets, "RECHECK_SECONDS", 0.2)
    assert heard(job, [bearer(api(cast.viewer))], cast.viewer.memberships.all().delete) == [[4403]]


def test_sockets_share_a_subscription_that_lasts_until_the_last_has_gone(job, api, cast):
    headers, layer = bearer(api(cast.viewer)), get_channel_layer()

    async def run():
        async with opened(job, headers) as hear:
            async with opened(job, headers):
                assert len(layer.groups[job.group]) == 1
            await sync_to_async(store)(job, line("to the one left"))
            return text_of(await hear())

    assert async_to_sync(run)() == "to the one left"
    assert job.group not in layer.groups


def test_a_line_costs_three_queries_however_many_people_watch(job, api, signed_in, cast, monkeypatch):
    monkeypatch.setattr(sockets, "RECHECK_SECONDS", 10**9)
    callers, queries = [], []
    for number in range(20):
        user = User.objects.create_user(f"viewer-{number}@example.com")
        Membership.objects.create(team=cast.team, user=user, role="viewer")
        callers.append(bearer(api(user)) if number % 2 else cookie(signed_in(user)))

    def count(execute, sql, *rest):
        queries.append(sql)
        return execute(sql, *rest)

    def print_and_count():
        store(job, line("to all"))
        queries.clear()

    with connection.execute_wrapper(count):
        [messages] = heard(job, callers, print_and_count)
    assert (list(map(text_of, messages)), len(queries)) == (["to all"] * 20, 3)
