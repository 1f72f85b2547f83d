"""A script that fails, hangs or answers nonsense, and a login that is not what was ordered."""

import os
import signal

import pytest

from accounts.models import HistoryEntry
from orders import actions
from orders.models import Gpu
from portal.demo.automatic import SCRIPT
from provisioning.actions.preparing import MAX_FAILURES
from provisioning.models import Login, LoginJob
from remote.models import Host
from remote.simulated import gpus
from tests.support.programs import free_port, wait_for

slow = pytest.mark.slow


def answering(text):
    return f"#!/bin/sh\necho '{text}' >\"$RACKPROOF_ANSWER\""


@pytest.mark.parametrize(
    "prepare, cause",
    [
        ("#!/bin/sh\necho 'pool tank: no space'; exit 3", "exited with 3. pool tank: no space"),
        pytest.param("#!/bin/sh\nsleep 600", "was stopped after 5 seconds", marks=slow),
        pytest.param(answering("done"), "Its answer is not understood", marks=slow),
        pytest.param(answering('{"login": "x; reboot"}'), "login must be a user name", marks=slow),
    ],
)
def test_a_bad_script_leaves_the_order_undelivered_and_the_gpus_out_of_stock(provider, node, prepare, cause):
    node()
    provider.script(prepare=prepare, timeout_seconds=5 if "sleep" in prepare else 60)
    order = provider.order()
    provider.work()
    order.refresh_from_db()
    assert (order.provisioning, order.starts_at, order.allocated_gpus()) == ("waiting", None, [])
    assert not Gpu.objects.filter(quarantined_at=None).exists()
    item = provider.inbox()["script"]
    assert cause in item.detail and item.link == Login.objects.get().get_absolute_url()
    assert [(one.stage, one.passed) for one in LoginJob.objects.all()] == [("prepare", False), ("wipe", True)]


@slow
def test_no_tenant_sees_a_script_its_log_or_its_cause(provider, node, api, signed_in, cast):
    one = node()
    provider.script(prepare="#!/bin/sh\necho tank-password; exit 3")
    order = provider.order()
    provider.work()
    login, work = Login.objects.get(), LoginJob.objects.first()
    assert "tank-password" in signed_in(cast.operator).get(login.get_absolute_url()).text
    events = f"/api/v1/login-jobs/{work.pk}/events/"
    assert "tank-password" in api(cast.operator).get(events).text
    tabs = [f"/orders/{order}/{tab}" for tab in ("", "access/", "hardware/", "history/")]
    for page in (*tabs, one.unit.offer.get_absolute_url(), "/inbox/"):
        assert "tank-password" not in signed_in(cast.customer).get(page).text
    assert not HistoryEntry.objects.filter(team=cast.team, summary__contains="tank-password").exists()
    assert {api(who).get(events).status_code for who in (cast.customer, cast.billing)} == {403}

    assert "quarantine" not in provider.inbox()
    provider.script()
    assert api(cast.operator).post(f"/api/v1/logins/{login.pk}/try-again/").json()["state"] == "preparing"
    provider.delivered(order)
    assert not provider.inbox()


@slow
def test_a_login_with_the_wrong_gpus_is_not_delivered_and_another_unit_is_tried(provider, node, new_key):
    wrong, sound, key = node(sees=gpus.geforce("node-1")), node("node-2"), new_key()
    order = provider.order(key.public)
    provider.delivered(order)
    assert order.live_delivery().unit == sound.unit and order.deliveries.count() == 1
    assert key.opens(sound.tenant) and not key.opens(wrong.tenant)
    assert "RTX 4090; the order is for H100 SXM" in provider.inbox()["script"].detail


@slow
def test_a_broken_script_does_not_take_the_whole_fleet(provider, node):
    for number in range(MAX_FAILURES + 1):
        node(f"node-{number}")
    provider.script(prepare="#!/bin/sh\nexit 1")
    provider.order()
    provider.work()
    assert Gpu.objects.filter(quarantined_at=None).count() == 2 and "delivery" in provider.inbox()


@slow
def test_a_host_that_does_not_answer_holds_no_order(provider, node):
    dead, sound = node(), node("node-2")
    Host.objects.filter(pk=dead.unit.host.pk).update(port=free_port())
    order = provider.order()
    provider.delivered(order)
    assert order.live_delivery().unit == sound.unit
    assert "cannot be reached" in provider.inbox()["script"].detail


@slow
def test_an_order_that_is_cancelled_meanwhile_is_wiped_and_never_delivered(provider, node, new_key, cast):
    one, key = node(), new_key()
    order = provider.order(key.public)
    provider.work(lambda: LoginJob.objects.filter(stage="check", passed=True).exists())
    actions.cancel_order(actor=cast.operator, order=order)
    provider.work()
    assert not order.deliveries.exists() and not key.opens(one.tenant)
    assert Login.objects.get().state == "closed"


@slow
def test_gpus_stay_out_of_stock_while_an_unused_login_cannot_be_wiped(provider, node, cast):
    one = node()
    order = provider.order()
    provider.work(lambda: LoginJob.objects.filter(stage="check", passed=True).exists())
    Host.objects.filter(pk=one.unit.host.pk).update(port=free_port())
    actions.cancel_order(actor=cast.operator, order=order)
    provider.work(lambda: not Gpu.objects.filter(quarantined_at=None).exists())
    assert Login.objects.get().state == "wiping" and "quarantine" in provider.inbox()


@slow
def test_a_script_that_a_crash_of_the_host_cut_short_runs_again(provider, node):
    one = node()
    first = one.own.home / "first"
    hang = f"[ -e {first} ] || {{ echo $PPID >{first}; sleep 600; }}\n"
    provider.script(prepare=SCRIPT["prepare"] + hang)
    order = provider.order()
    provider.work(lambda: first.exists() and first.read_text())
    keeper = int(first.read_text())
    with open(f"/proc/{keeper}/stat") as stat:
        os.kill(int(stat.read().rpartition(")")[2].split()[1]), signal.SIGKILL)  # the probe that ran it
    wait_for(lambda: not os.path.exists(f"/proc/{keeper}"), "the script's end")
    provider.delivered(order)
    assert [one.outcome for one in LoginJob.objects.all()] == ["failed", "passed", "passed"]
