import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import asyncssh
import pytest
from django.db import connection
from django.utils import timezone

from orders import actions
from orders.models import Allocation, Delivery, Order
from orders.tasks import end_due_rentals
from remote.models import Job
from tests.support.rentals import SAMPLE_OFFER, reclaim_all


def ids(gpus):
    return [gpu.pk for gpu in gpus]


@pytest.fixture
def operate(api, cast):
    client = api(cast.operator)
    return lambda order, verb, **body: client.post(f"/api/v1/orders/{order.code}/{verb}/", body)


@pytest.fixture
def rival(cast, offer):
    return actions.place_order(actor=cast.outsider, team=cast.other_team, offer=offer, days=3, preset="custom")


@pytest.fixture
def big_unit(cast, offer, closed_host):
    return actions.add_unit(actor=cast.operator, offer=offer, name="big", gpus=4, host=closed_host(login="provider"))


def running(host, team=None):
    """A job with a step under way, so that a cancel waits for the host."""
    job = Job.objects.create(kind="run" if team else "inspection", host=host, team=team, state="running")
    job.steps.create(name="execution", spec={}, prepared=True)
    return job


@pytest.mark.parametrize("who, status", [("admin", 403), ("billing", 403), ("approver", 403), ("outsider", 404)])
@pytest.mark.parametrize("verb", ["prepare", "deliver", "replace-host", "end"])
def test_only_operations_provisions(api, signed_in, cast, order, unit, closed_host, verb, who, status):
    if verb in ("replace-host", "end"):
        actions.deliver(actor=cast.operator, order=order, host=closed_host(), gpus=unit.gpus.all())
    body = {"host": closed_host().pk, "gpus": ids(unit.gpus.all()), "reason": "Fan.", "unit": unit.pk}
    path = f"/orders/{order.code}/{verb}/"
    assert api(getattr(cast, who)).post(f"/api/v1{path}", body).status_code == status
    assert signed_in(getattr(cast, who)).get(path).status_code == status
    assert signed_in(cast.operator).get(path).status_code == 200
    assert signed_in(cast.operator).post(path, body).status_code == 302


def test_delivery_starts_the_clock_and_leaves_the_payment_alone(api, operate, cast, order, unit, closed_host):
    prepared = operate(order, "prepare", gpus=ids(unit.gpus.all())).json()
    assert (prepared["provisioning"], prepared["starts_at"], prepared["connection"]) == ("preparing", None, None)
    host = closed_host()
    assert operate(order, "deliver", host=host.pk).status_code == 201

    seen = api(cast.viewer).get(f"/api/v1/orders/{order.code}/").json()
    order.refresh_from_db()
    assert (seen["provisioning"], seen["payment"], len(seen["gpus"])) == ("delivered", "unpaid", 2)
    assert order.ends_at - order.starts_at == timedelta(days=7)
    assert seen["connection"]["command"] == f"ssh -p {host.port} team@127.0.0.1"
    assert seen["connection"]["host_key_fingerprint"] == asyncssh.import_public_key(host.host_key).get_fingerprint()
    assert operate(order, "deliver", host=closed_host().pk).json()["code"] == "order_delivered"
    assert operate(order, "cancel").json()["code"] == "order_delivered"


@pytest.mark.parametrize(
    "fault, code",
    [
        (None, None),
        ("too few", "wrong_gpu_count"),
        ("one twice", "wrong_gpu_count"),
        ("too many", "wrong_gpu_count"),
        ("two units", "several_units"),
        ("another offer", "unit_of_another_offer"),
        ("rented", "gpu_rented"),
        ("burning", "unit_busy"),
        ("busy host", "host_busy"),
        ("not pinned", "host_key_not_pinned"),
        ("rented host", "host_rented"),
        ("same login", "host_rented"),
        ("other login", None),
        ("behind a jump host", None),
        ("same machine by a jump host", "host_rented"),
    ],
)
def test_what_a_delivery_needs(operate, cast, order, rival, unit, big_unit, closed_host, fault, code):
    gpus = list(big_unit.gpus.all())
    theirs = closed_host(address="localhost")
    actions.deliver(actor=cast.operator, order=rival, host=theirs, gpus=gpus[2:])
    elsewhere = actions.add_offer(actor=cast.operator, **SAMPLE_OFFER)
    chosen = {
        "too few": gpus[:1],
        "one twice": gpus[:1] * 2,
        "too many": gpus[:3],
        "two units": [gpus[0], unit.gpus.first()],
        "another offer": actions.add_unit(actor=cast.operator, offer=elsewhere, name="elsewhere").gpus.all(),
        "rented": gpus[1:3],
    }.get(fault, gpus[:2])
    jump = {"jump_address": "127.0.0.1", "jump_port": theirs.port, "jump_host_key": theirs.host_key}
    jump |= {"address": "localhost", "port": theirs.port}
    host = {
        "behind a jump host": closed_host(**jump),
        "same machine by a jump host": closed_host(**jump, host_key=theirs.host_key),
        "not pinned": closed_host(host_key=""),
        "rented host": theirs,
        "same login": closed_host(address="LOCALHOST", port=theirs.port),
        "other login": closed_host(address="localhost", port=theirs.port, login="second"),
    }.get(fault) or closed_host()
    if fault in ("burning", "busy host"):
        running(big_unit.host if fault == "burning" else host)

    assert operate(order, "deliver", host=host.pk, gpus=ids(chosen)).json().get("code") == code
    order.refresh_from_db()
    assert (order.provisioning, order.allocations.count()) == (("waiting", 0) if code else ("delivered", 2))


def test_a_refused_change_of_gpus_keeps_the_old_ones(operate, order, rival, big_unit):
    gpus = list(big_unit.gpus.all())
    operate(order, "prepare", gpus=ids(gpus[:2]))
    assert operate(order, "prepare", gpus=ids(gpus[1:3])).status_code == 200
    assert operate(rival, "prepare", gpus=ids([gpus[0], gpus[3]])).status_code == 200
    refused = operate(order, "prepare", gpus=ids(gpus[2:]))
    assert (refused.status_code, refused.json()["detail"]) == (409, "Another order already has GPU 3 of big.")
    assert order.allocated_gpus() == gpus[1:3]


@pytest.mark.parametrize("numbers, got", [("", [0, 1]), ("2 - 3", [2, 3]), ("3, 1", [1, 3]), ("3-4", []), ("x", [])])
def test_gpu_numbers_on_the_page(signed_in, cast, order, big_unit, numbers, got):
    page = signed_in(cast.operator).post(f"/orders/{order.code}/prepare/", {"unit": big_unit.pk, "numbers": numbers})
    assert (page.status_code, [gpu.index for gpu in order.allocated_gpus()]) == (302 if got else 400, got)


@pytest.mark.parametrize("contested", ["gpus", "login"])
def test_of_two_deliveries_at_once_one_wins(
    transactional_db, api, cast, order, rival, unit, big_unit, closed_host, contested
):
    host = closed_host()
    twin = closed_host(port=host.port) if contested == "login" else closed_host()
    other = big_unit.gpus.all()[:2] if contested == "login" else unit.gpus.all()
    calls = [(order, host, ids(unit.gpus.all()), api(cast.operator)), (rival, twin, ids(other), api(cast.operator))]
    together = threading.Barrier(2)

    def deliver(call):
        order, host, gpus, client = call
        together.wait()
        try:
            return client.post(f"/api/v1/orders/{order.code}/deliver/", {"host": host.pk, "gpus": gpus}).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(deliver, calls)) == [201, 409]
    assert (Delivery.objects.count(), Allocation.objects.count()) == (1, 2)


def test_replacing_the_host_stops_its_job_and_keeps_the_clock(operate, cast, delivered, big_unit, closed_host):
    old, ends_at = delivered.live_delivery(), delivered.ends_at
    job, host = running(old.host, cast.team), closed_host()
    assert operate(delivered, "replace-host", host=old.host_id, reason="Fan.").json()["code"] == "nothing_replaced"
    assert Job.objects.get().cancel_requested_at is None

    gpus = list(big_unit.gpus.all()[:2])
    assert operate(delivered, "replace-host", host=host.pk, gpus=ids(gpus), reason="Fan.").status_code == 201
    for row in (delivered, old, job):
        row.refresh_from_db()
    assert (delivered.live_delivery().host, delivered.allocated_gpus(), delivered.ends_at) == (host, gpus, ends_at)
    assert old.ended_at and job.cancel_requested_at


def test_ending_frees_the_gpus_once_the_run_has_stopped_and_they_are_reclaimed(
    api, operate, cast, delivered, rival, unit, closed_host
):
    job = running(delivered.live_delivery().host, cast.team)
    ended = operate(delivered, "end", reason="Asked for.").json()
    assert (ended["provisioning"], ended["connection"], ended["gpus"], ended["payment"]) == (
        "ended",
        None,
        [],
        "unpaid",
    )
    assert Job.objects.get().cancel_requested_at

    body = {"host": closed_host().pk, "gpus": ids(unit.gpus.all())}
    assert operate(rival, "deliver", **body).json()["code"] == "unit_busy"
    Job.objects.filter(pk=job.pk).update(state="cancelled")
    assert operate(rival, "deliver", **body).json()["code"] == "gpu_reclaiming"
    reclaim_all(cast.operator)
    assert operate(rival, "deliver", **body).status_code == 201
    for part in ("", "history/", "deliveries/"):
        seen = api(cast.outsider).get(f"/api/v1/orders/{rival.code}/{part}")
        assert (seen.status_code, delivered.code in seen.text) == (200, False)


@pytest.mark.parametrize("left, state", [(timedelta(minutes=5), "delivered"), (timedelta(0), "ended")])
def test_the_clock_ends_only_what_is_due_and_only_once(cast, delivered, left, state):
    ends_at = timezone.now() + left
    Order.objects.update(ends_at=ends_at)
    end_due_rentals()
    end_due_rentals()
    delivered.refresh_from_db()
    assert (delivered.provisioning, delivered.ends_at) == (state, ends_at)
    assert len(delivered.allocated_gpus()) == (0 if state == "ended" else 2)
    assert cast.team.history.filter(action="order.ended", actor=None).count() == (state == "ended")
