"""Redis, PostgreSQL and the network fail in the middle of a run."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

from celery import Celery
from redis import Redis

from tests.faults.provider import PATIENCE, Rental, until
from tests.remote.proxy import Proxy
from tests.support.ssh import OpenSsh


def drain(socket):
    with suppress(TimeoutError):
        while True:
            socket.recv(0.5)


def test_redis_flushed_and_restarted(provider, rental):
    run = rental.start_and_hold()
    with provider.socket(rental.customer, run) as socket:
        with Redis.from_url(provider.redis.url) as redis:
            redis.flushall()
        provider.redis.stop()
        try:
            assert rental.customer.read(run)["state"] == "running"
            rental.version()  # a write, with its nudges
        finally:
            provider.redis.start()
        with Redis.from_url(provider.redis.url) as redis:
            until(lambda: redis.pubsub_channels(f"*job.{run.split('/')[1]}"), "the web process to listen again")
            drain(socket)
            rental.hold.unlink()
            assert json.loads(socket.recv(PATIENCE))["type"] in ("log", "changed")
            for _ in range(3):
                stored = provider.count("remote_event")
                redis.flushall()
                until(lambda n=stored: provider.count("remote_event") > n or rental.job()["ended_at"], "more")
    rental.assert_whole(run)


def test_a_run_started_while_redis_is_down_runs_when_it_is_back(provider, rental):
    provider.redis.stop()
    try:
        run = rental.start()
    finally:
        provider.redis.start()
    rental.assert_whole(run)


def test_redis_restarted_under_a_worker_whose_slots_are_all_taken(provider, tmp_path):
    blocked = "pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%remote_job%'"
    with ExitStack() as stack:
        rentals = [Rental(provider, stack.enter_context(OpenSsh(tmp_path / f"host-{n}"))) for n in range(11)]
        ending = rentals.pop()
        for rental in rentals:
            rental.hold.touch()
            stack.callback(rental.hold.unlink, missing_ok=True)
        runs = [rental.start() for rental in rentals]
        until(lambda: all((rental.workdir / "starts").exists() for rental in rentals), "the workloads")
        with provider.database() as gate, Celery(broker=provider.redis.url, set_as_current=False) as queue:
            gate.execute("SELECT id FROM remote_job WHERE ended_at IS NULL FOR UPDATE")
            for run in runs * 5:  # more than a worker prefetches
                queue.send_task("remote.tasks.follow_job", [run.split("/")[1]])
            until(lambda: provider.count(blocked) >= 8, "every slot to be taken")
            provider.redis.stop()
            reference = ending.order.split("/")[1]
            provider.sql(f"UPDATE orders_order SET ends_at = now() WHERE code = '{reference}'")
            provider.redis.start()
            provider.worker.wait_until(
                lambda: ending.customer.read(ending.order)["provisioning"] == "ended" or time.sleep(0.25), "its end"
            )
            assert provider.count(blocked) >= 8
        for rental in rentals:
            rental.hold.unlink()
        provider.worker.wait_until(lambda: not provider.count("remote_job WHERE ended_at IS NULL"), "the runs")
        for rental, run in zip(rentals, runs, strict=True):
            rental.assert_whole(run)


def fill_the_pool(provider, size=12):
    """A busy web process has many connections, and a restart breaks every one of them."""
    waiting = "pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%accounts_token%'"
    with ThreadPoolExecutor(size) as pool, provider.database() as gate:
        gate.execute("LOCK TABLE accounts_token")
        for _ in range(size):
            pool.submit(provider.customer.read, "me/")
        until(lambda: provider.count(waiting) >= size, "the requests to wait")


def test_postgresql_crashed_and_restarted(provider, rental):
    run = rental.start_and_hold()
    fill_the_pool(provider)
    provider.postgres.crash()
    try:
        rental.hold.unlink()
        output = rental.server.home / ".rackproof" / "jobs" / run.split("/")[1] / "output"
        until((output / "3.txt").exists, "the workload to end with nobody watching")
    finally:
        provider.postgres.start()
    rental.assert_whole(run)  # and no request fails from here on


def test_ssh_cut_and_then_silently_stalled(provider, openssh):
    with Proxy(openssh.port) as proxy:
        rental = Rental(provider, openssh, port=proxy.port)
        run = rental.start_and_hold()
        logins = (openssh.folder / "sshd.log").read_text
        proxy.cut()
        until(lambda: logins().count("Accepted publickey") > 1 and not rental.job()["trouble"], "a new login")
        proxy.stall()
        rental.hold.unlink()
        rental.assert_whole(run)
        assert logins().count("Accepted publickey") > 2


def test_two_workers_are_each_told_of_one_job_again_and_again(provider, rental):
    second = provider.process("second-worker", "worker")
    try:
        with (
            Celery(broker=provider.redis.url, set_as_current=False) as queue,
            Redis.from_url(provider.redis.url) as redis,
        ):
            second.wait_until(lambda: [c["cmd"] for c in redis.client_list()].count("brpop") > 1, "both to listen")
            run = rental.start()

            def told_again():
                for _ in range(6):
                    queue.send_task("remote.tasks.follow_job", [run.split("/")[1]])
                return rental.job()["ended_at"]

            until(told_again, "the end of the run")
            told_again()
            until(lambda: not redis.llen("celery"), "the queue to empty")
    finally:
        second.stop()
    rental.assert_whole(run)
    assert rental.history().count("run.ended") == 1


_FROZEN_WORKER = """
import os, time
from datetime import timedelta
from remote import jobs, leases

leases.MAX_SILENCE = timedelta(seconds=2)
while not (lease := leases.Lease.claim({job!r})):
    time.sleep(0.01)
try:
    with lease.held() as job:
        print("Holding the row.", flush=True)
        while not os.path.exists({thaw!r}):
            time.sleep(0.1)
        jobs.end_job(job, "interrupted", "Written too late.")
except jobs.DATABASE_TROUBLE:
    print("Turned away.", flush=True)
"""


def test_a_worker_that_freezes_with_the_job_locked_loses_it(provider, rental, tmp_path):
    run = rental.start_and_hold()
    script = _FROZEN_WORKER.format(job=run.split("/")[1], thaw=str(tmp_path / "thaw"))
    frozen = provider.process("frozen", "manage", "shell", "-v", "0", "-c", script)
    frozen.wait_until(lambda: "Holding the row." in frozen.log.read_text(), "the lock")
    rental.hold.unlink()
    rental.ended(run)
    (tmp_path / "thaw").touch()
    frozen.process.wait(PATIENCE)
    assert "Turned away." in frozen.log.read_text()
    rental.assert_whole(run)
