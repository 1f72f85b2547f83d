"""A rental's way from payment back to stock, on simulated hosts with the demo's script."""

from datetime import timedelta

import pytest
from django.db.models import QuerySet
from django.utils import timezone

from acceptance.models import JudgedStep
from accounts.models import HistoryEntry, User
from inspections.reports import current_report
from orders import actions
from orders.models import Reclaim
from orders.stock import available_gpus
from portal.demo.automatic import SCRIPT, variables_for
from provisioning.models import Login, LoginJob, Rule
from remote.simulated import gpus
from tests.support.shares import mount

pytestmark = pytest.mark.slow


def stages():
    return [one.stage for one in LoginJob.objects.all()]


def plan_retrieval(api, order):
    call = f"/api/v1/orders/{order}/environments/default/plan-retrieval/"
    assert api(order.ordered_by).post(call, {"folder": "~/results"}).status_code == 201


def test_a_sound_rental_needs_no_staff(provider, node, new_key):
    one, key = node(), new_key()
    provider.look_at(one.unit)
    looked = current_report(one.unit)
    order = provider.order(key.public, paid=False)
    provider.work()
    assert stages() == [] and not provider.inbox()

    provider.pay(order)
    assert (order.provisioning, order.starts_at) == ("waiting", None)  # the payment itself delivers nothing
    assert not provider.inbox()
    provider.delivered(order)
    assert key.opens(one.tenant) and not order.keys_pending and not provider.inbox()
    assert order.starts_at > LoginJob.objects.get(stage="check").job.ended_at
    entry = HistoryEntry.objects.get(action="order.delivered")
    assert entry.actor is None and "“prepare once paid”, which operator@example.com set" in entry.summary

    (one.tenant.home / "weights").write_text("secret")
    provider.end(order)
    assert not provider.inbox()
    provider.work(lambda: Reclaim.objects.get().wiped_at)
    assert not key.opens(one.tenant) and not (one.tenant.home / "weights").exists()
    assert not available_gpus().exists() and not provider.inbox()
    provider.work()
    report = current_report(one.unit)
    assert (report.verdict, report.supersedes) == ("passed", looked)
    assert {part["seen_on"] for part in report.inspection.condition.values()} == {str(looked.inspection.inspected_on)}
    assert available_gpus().count() == 2 and not provider.inbox()
    assert stages() == ["prepare", "check", "revoke", "wipe"]
    assert Login.objects.get().host.retired_at


def test_short_of_a_pass_the_gpus_wait_for_a_person(provider, node):
    node()  # nobody has ever looked at its condition
    order = provider.order()
    provider.delivered(order)
    provider.end(order)
    provider.work()
    assert not available_gpus().exists() and set(provider.inbox()) == {"inspection", "reclaim"}


def test_without_the_rule_operations_start_the_script_paid_or_not(provider, node, api, cast):
    node(prepare_once_paid=False)
    order = provider.order(paid=False)
    call = f"/api/v1/orders/{order}/prepare-by-script/"
    assert [api(who).post(call).status_code for who in (cast.customer, cast.billing, cast.outsider)] == [403, 403, 404]
    assert "delivery" in provider.inbox()
    assert api(cast.operator).post(call).json()["logins"][0]["state"] == "preparing"
    assert api(cast.operator).post(call).json()["code"] == "already_preparing"
    provider.delivered(order)
    assert order.payment == "unpaid"


def test_a_paid_order_waits_while_the_rule_is_off_or_its_maker_has_left(provider, node, cast):
    one = node(prepare_once_paid=False)
    provider.order()
    provider.work()
    provider.rule(one.unit)
    assert not provider.inbox()
    User.objects.filter(pk=cast.operator.pk).update(is_operations=False)
    provider.work()
    assert not Login.objects.exists()


@pytest.mark.parametrize("paid_early", [True, False])
def test_a_renewal_keeps_its_login_and_nothing_is_wiped(provider, node, new_key, paid_early):
    one, key = node(), new_key()
    order = provider.order(key.public)
    where = provider.delivered(order)
    (one.tenant.home / "weights").write_text("kept")
    renewal = provider.order(paid=paid_early, continues=order)
    provider.end(order)
    if not paid_early:
        actions.signal_payment(actor=order.ordered_by, order=renewal)  # a word, which buys no time
        provider.work()
        assert not key.opens(one.tenant) and (one.tenant.home / "weights").exists()
        assert f"once the renewal {renewal} is paid" in HistoryEntry.objects.get(action="order.data_kept").summary
        provider.pay(renewal)
    assert provider.delivered(renewal) == where
    assert key.opens(one.tenant) and (one.tenant.home / "weights").exists()
    assert stages()[2:] == (["check"] if paid_early else ["revoke", "prepare", "check"])
    assert Reclaim.objects.get().continued_by == renewal

    provider.end(renewal)
    provider.work(lambda: Login.objects.get().state == "closed")
    assert not (one.tenant.home / "weights").exists()


def test_a_renewal_that_fails_its_check_is_not_wiped_or_moved(provider, node, simulated, api, cast):
    one, _other = node(), node("node-2")
    order = provider.order()
    provider.delivered(order)
    (one.tenant.home / "weights").write_text("kept")
    renewal = provider.order(continues=order)
    simulated(one.machine.with_gpu(1, lost=True), "tenant")  # writes its tools anew
    provider.end(order)
    provider.work()
    renewal.refresh_from_db()
    assert renewal.provisioning == "waiting" and renewal.allocated_gpus()[0].unit == one.unit
    assert (one.tenant.home / "weights").exists() and "wipe" not in stages()
    assert f"The renewal {renewal} was not delivered" in provider.inbox()["script"].detail

    login = Login.objects.get()
    unchecked = api(cast.operator).post(f"/api/v1/orders/{renewal}/deliver/", {"host": login.host_id})
    assert unchecked.json()["code"] == "host_made_by_script"
    api(cast.operator).post(f"/api/v1/logins/{login.pk}/take-over/", {"reason": "I will look."})
    provider.work()
    assert Login.objects.get().state == "closed" and "delivery" in provider.inbox()


def test_no_rule_moves_a_paid_renewal_away_from_its_data(provider, node, cast):
    one, _other = node(grace_hours=0), node("node-2")
    order = provider.order()
    provider.delivered(order)
    (one.tenant.home / "weights").write_text("kept")
    renewal = provider.order(continues=order)
    actions.quarantine(actor=cast.operator, unit=one.unit, reason="A fan.")
    provider.end(order)
    actions.hold_gpus(order=renewal)
    provider.work()
    assert renewal.allocated_gpus()[0].unit != one.unit and not renewal.logins.exists()
    assert (one.tenant.home / "weights").exists() and "delivery" in provider.inbox()


@pytest.mark.parametrize("revoke", [SCRIPT["revoke"], ""])
def test_an_unchecked_retrieval_keeps_the_data_and_tells_both_sides(provider, node, api, cast, new_key, revoke):
    one, key = node(grace_hours=5), new_key()
    provider.script(revoke=revoke)
    order = provider.order(key.public)
    provider.delivered(order)
    plan_retrieval(api, order)
    (one.tenant.home / "weights").write_text("kept")
    provider.end(order)
    provider.work()
    assert (one.tenant.home / "weights").exists() and not key.opens(one.tenant)
    assert bool(Reclaim.objects.get().revoked_at) == bool(revoke)
    reclaim = Reclaim.objects.get()
    assert timedelta(hours=4.9) < reclaim.kept_until - timezone.now() < timedelta(hours=5)
    assert "is kept until" in provider.inbox()["reclaim"].text
    turns = api(cast.customer).get(f"/api/v1/orders/{order}/").json()["turns"]
    assert [turn["kind"] for turn in turns] == ["data_kept"]
    by_hand = api(cast.operator).post(f"/api/v1/reclaims/{reclaim.pk}/record-wipe/", {"note": "Done."})
    assert by_hand.json()["code"] == "wiped_by_script"
    assert "It is wiped on" in HistoryEntry.objects.get(action="order.data_kept", team=order.team).summary

    Login.objects.update(keep_until=timezone.now())
    provider.work(lambda: Reclaim.objects.get().wiped_at)
    assert not (one.tenant.home / "weights").exists()
    assert HistoryEntry.objects.filter(action="order.data_wiped", team=order.team).count() == 1


@pytest.mark.parametrize("has_hashes", [True, False])
def test_only_a_retrieval_with_hashes_lets_the_wipe_start_at_once(provider, node, api, has_hashes):
    home, order = node().tenant.home, provider.order()
    provider.delivered(order)
    (home / "results").mkdir()
    (home / "results/weights").write_text("kept")
    mount(home, home / "far")
    client, environment = api(order.ordered_by), f"/api/v1/orders/{order}/environments/default/"
    manifest = "format: 1\napplication: {name: a}\nworkdir: ~/results\nexecution: {run: ./a}\nexport: {to: ~/far}"
    assert client.post(f"{environment}manifests/", {"source": manifest}).status_code == 201
    plan_retrieval(api, order)
    retrieval = client.post(f"{environment}retrievals/").json()["id"]
    provider.work()
    assert client.get(f"/api/v1/retrievals/{retrieval}/").json()["verdict"] == "passed"
    if not has_hashes:
        QuerySet(JudgedStep).filter(job=retrieval).delete()  # as release 1.0.0 stored it
    provider.end(order)
    provider.work()
    assert bool(Reclaim.objects.get().wiped_at) == has_hashes
    assert (home / "results/weights").exists() != has_hashes


def test_a_planned_retrieval_still_counts_after_a_renewal(provider, node, api):
    node()
    order = provider.order()
    provider.delivered(order)
    plan_retrieval(api, order)
    renewal = provider.order(continues=order)
    provider.end(order)
    provider.delivered(renewal)
    provider.end(renewal)
    provider.work()
    assert Login.objects.get().state == "kept"


def test_a_paid_order_asks_staff_for_gpus_only_while_none_are_coming(provider, node, cast):
    provider.look_at(node().unit)
    provider.rule(variables=Rule.objects.get().variables)
    first = provider.order()
    provider.delivered(first)
    second = provider.order(by=cast.outsider)
    assert provider.inbox()["delivery"].text.startswith("Find 2")
    provider.end(first)
    assert not provider.inbox()
    provider.work()
    actions.hold_gpus(order=second)
    provider.delivered(second)


def test_operations_can_end_the_grace_period_but_not_under_a_renewal(provider, node, api, cast):
    node()
    order = provider.order()
    provider.delivered(order)
    plan_retrieval(api, order)
    provider.end(order)
    provider.work()
    call, why = f"/api/v1/logins/{Login.objects.get().pk}/wipe-now/", {"reason": "The team asked for it."}
    renewal = provider.order(paid=False, continues=order)
    assert api(cast.operator).post(call, why).json()["code"] == "kept_for_renewal"
    actions.cancel_order(actor=cast.customer, order=renewal)
    assert api(cast.operator).post(call, why).json()["state"] == "wiping"


def test_a_wipe_that_only_exits_with_0_is_no_wipe(provider, node, api, cast):
    node()
    provider.script(revoke="", wipe="#!/bin/sh\nexit 0")
    order = provider.order()
    provider.delivered(order)
    provider.end(order)
    provider.work()
    assert "the rental's key still opens the login" in provider.inbox()["script"].detail
    reclaim = Reclaim.objects.get()
    assert (reclaim.revoked_at, reclaim.wiped_at, available_gpus().count()) == (None, None, 0)

    provider.script(revoke="")
    assert api(cast.operator).post(f"/api/v1/logins/{Login.objects.get().pk}/try-again/").status_code == 200
    provider.work(lambda: Reclaim.objects.get().wiped_at)
    assert "sample v3" in Reclaim.objects.get().wipe_note and "script" not in provider.inbox()


def test_a_rack_is_delivered_only_once_every_server_has_passed(provider, simulated, cast, new_key):
    machines, key = [gpus.sound(f"node-{number}", 1) for number in (1, 2)], new_key()
    tenants = [simulated(machine, "tenant") for machine in machines]
    own = [simulated(machine, "provider") for machine in machines]
    for server, tenant in zip(own, tenants, strict=True):
        lines = (f"export {name}='{value}'\n" for name, value in variables_for(tenant).items())
        (server.home / ".bashrc").write_text("".join(lines))
    servers = [provider.add_server(*pair) for pair in zip(own, machines, strict=True)]
    actions.add_unit(actor=cast.operator, offer=provider.offer, name="rack", kind="rack", servers=servers)
    provider.script()
    provider.rule()
    order = provider.order(key.public)
    provider.delivered(order)
    assert [one.host.port for one in order.current_deliveries()] == [tenant.port for tenant in tenants]
    assert order.starts_at > max(one.job.ended_at for one in LoginJob.objects.all())
    assert all(map(key.opens, tenants))
    provider.end(order)
    provider.work(lambda: not Login.objects.open().exists())
    assert not any(map(key.opens, tenants)) and order.deliveries.first().unit.inspections.count() == 1
