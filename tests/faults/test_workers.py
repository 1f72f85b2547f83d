"""Hosts are shared out between workers, and a full lane holds no other up."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from uuid import UUID, uuid4

import pytest
from redis import Redis

from remote import routing, tasks, visits
from tests.faults.provider import Rental, until
from tests.support.installation import Installation
from tests.support.ssh import OpenSsh


def test_a_worker_that_joins_takes_its_share_and_no_other_host_moves():
    hosts, three = [uuid4() for _ in range(4000)], ["a", "b", "c"]
    before, after = ([routing.queue_for(host, workers) for host in hosts] for workers in (three, [*three, "d"]))
    assert all(800 < share < 1200 for share in Counter(after).values())
    assert {new for old, new in zip(before, after, strict=True) if new != old} == {"d"}


def test_a_host_stays_with_its_worker_and_moves_when_that_dies(provider, tmp_path):
    with ExitStack() as stack, Redis.from_url(provider.redis.url, decode_responses=True) as redis:

        def workers():
            return redis.zrangebyscore(routing.WORKERS, time.time() - 4, "+inf")

        def logins():
            return (rental.server.folder / "sshd.log").read_text().count("Accepted publickey")

        [first] = until(lambda: len(found := workers()) == 1 and found, "one worker")
        second = provider.process("joining-worker", "worker")
        stack.callback(second.stop)
        both = second.wait_until(lambda: len(found := workers()) == 2 and found, "two workers")
        for number in range(30):
            rental = Rental(provider, stack.enter_context(OpenSsh(tmp_path / f"host-{number}")))
            if (queue := routing.queue_for(UUID(rental.host["id"]), both)) != first:
                break
        stack.callback(rental.hold.unlink, missing_ok=True)
        run = rental.start_and_hold()
        leases = set()
        lease = f"SELECT lease FROM remote_job WHERE id = '{run.split('/')[1]}'"
        until(lambda: leases.update(provider.sql(lease)) or len(leases - {(None,)}) > 3, "several visits")
        assert logins() == 1

        second.kill()
        rental.hold.unlink()
        rental.assert_whole(run)
        assert logins() == 2
        assert (redis.zrange(routing.WORKERS, 0, -1), redis.exists(queue)) == ([first], 0)


@pytest.mark.django_db(transaction=True)
def test_a_worker_gives_up_its_hosts_only_while_every_slot_is_stuck(redis, settings, monkeypatch, request):
    def checks_in():
        routing.check_out()
        routing.check_in()
        return routing.workers() == [routing.OWN_QUEUE]

    def take_a_slot():
        pool.submit(tasks.follow_job, str(uuid4()))
        assert began.acquire(timeout=60)

    settings.REDIS_URL, settings.WORKER_SLOTS = redis.url, 2
    routing._redis.cache_clear()
    request.addfinalizer(routing._redis.cache_clear)
    request.addfinalizer(routing.check_out)
    began, free = threading.Semaphore(0), threading.Event()
    monkeypatch.setattr(visits, "visit", lambda pk: began.release() or not free.wait(60))
    with ThreadPoolExecutor(2) as pool:
        monkeypatch.setattr(routing, "_STUCK_SECONDS", 0)
        take_a_slot()
        assert checks_in()
        take_a_slot()
        assert not checks_in()
        monkeypatch.setattr(routing, "_STUCK_SECONDS", 600)
        assert checks_in()  # it is only busy
        monkeypatch.setattr(routing, "_STUCK_SECONDS", 0)
        free.set()
    assert checks_in()


_EVERY_SLOT_TAKEN = """
import threading, time
from uuid import UUID
from django.conf import settings
from django.core.cache import cache
from django.db import connection
from acceptance.actions import kept_outputs
from portal.celery import app
from portal.processes import workers
from remote import visits

began, free, slots = [], threading.Event(), settings.WORKER_SLOTS

def hold(pk):
    connection.ensure_connection()
    began.append(str(pk))
    free.wait()

visits.visit = kept_outputs.keep = hold

def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)

def visit(number):
    app.send_task("remote.tasks.follow_job", [str(UUID(int=number))])

try:
    workers.start_embedded_worker()
    until(lambda: workers.seconds_since_sweep() is not None)
    for number in range(slots):
        visit(number)
        app.send_task("acceptance.tasks.keep_output", [f"slow-{number}"])
    until(lambda: len(began) == 2 * slots)
    for number in [100] * 50 + [101]:
        visit(number)
    cache.clear()  # every sweep is due
    until(lambda: workers.seconds_since_sweep() is not None)
    print(len(began))
    free.set()
    until(lambda: {str(UUID(int=100)), str(UUID(int=101))} <= set(began))
    print(len(began))
finally:
    free.set()
"""


@pytest.mark.slow
def test_the_embedded_worker_ends_rentals_with_every_slot_taken_and_drops_repeated_calls(tmp_path):
    with Installation(tmp_path, RACKPROOF_WORKER_SLOTS="1").migrated() as portal:
        assert portal.command("manage", "shell", "-v", "0", "-c", _EVERY_SLOT_TAKEN).split() == ["2", "4"]


def test_busy_slots_leave_the_sweeps_their_database_connections(tmp_path, postgres):
    with Installation(
        tmp_path, DATABASE_URL=postgres.migrated_database(), RACKPROOF_WORKER_SLOTS="12"
    ).migrated() as portal:
        assert portal.command("manage", "shell", "-v", "0", "-c", _EVERY_SLOT_TAKEN).split() == ["24", "26"]
