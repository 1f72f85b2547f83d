"""`kill -9` at seeded random moments while several hosts run. FAULTS_KILLS and FAULTS_SEED set how many, and when."""

import os
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from uuid import uuid4

import httpx
import pytest

from tests.faults.provider import Provider, Rental, until
from tests.support.ssh import OpenSsh

KILLS = int(os.environ.get("FAULTS_KILLS", 5))
SEED = int(os.environ.get("FAULTS_SEED", 1))
HOSTS = 3 if KILLS > 10 else 2
EMBEDDED_KILLS = KILLS * 2 // 5
ACTIVE = "state IN ('queued', 'running')"

pytestmark = pytest.mark.timeout(600 + 60 * KILLS)


def keep_running(rental, start, enough):
    """A customer's script: one run after another, repeating each request until the portal answers."""

    def answer(ask):
        with suppress(httpx.TransportError):
            return ask()

    def start_one():
        key = {"Idempotency-Key": uuid4().hex}
        response = until(lambda: answer(lambda: rental.customer.post(start, json={}, headers=key)), "an answer")
        assert response.status_code == 201, response.text
        return f"runs/{response.json()['id']}/"

    runs = []
    while not enough.is_set():
        runs.append(start_one())
        while not enough.wait(1) and not answer(lambda: rental.job()["ended_at"]):
            pass
    return runs


def kill_while_running(provider, victims, folder):
    moments, enough, in_a_visit = random.Random(SEED), threading.Event(), 0
    with ExitStack() as stack, ThreadPoolExecutor(HOSTS) as pool:
        rentals = [Rental(provider, stack.enter_context(OpenSsh(folder / f"host-{n}"))) for n in range(HOSTS)]
        customers = [pool.submit(keep_running, rental, rental.version(), enough) for rental in rentals]
        try:
            for number, victim in enumerate(victims, 1):
                stored = provider.count("remote_event")
                victim.wait_until(lambda stored=stored: provider.count("remote_event") > stored, "work to go on", 240)
                time.sleep(moments.uniform(0, 2))
                victim.kill()
                if victim is getattr(provider, "worker", victim):
                    in_a_visit += provider.count(f"remote_job WHERE {ACTIVE} AND lease IS NOT NULL") > 0
                    if number < len(victims):  # after the last kill the leases run out by themselves
                        provider.sql(f"UPDATE remote_job SET leased_until = created_at, sent_at = NULL WHERE {ACTIVE}")
                provider.restart(victim)
        finally:
            enough.set()
        runs = [customer.result() for customer in customers]
        for rental, own in zip(rentals, runs, strict=True):
            for run in own:
                rental.assert_whole(run)
            history = rental.history()
            assert history.count("run.started") == history.count("run.ended") == len(own)
            assert len((rental.workdir / "starts").read_text().splitlines()) == len(own)
    print(f"\nSeed {SEED}: {len(victims)} kills, {in_a_visit} while holding a job; {sum(map(len, runs))} whole runs.")
    assert in_a_visit, "No kill met a process at work, so nothing was shown."


def test_killing_the_worker_or_the_web_process_loses_nothing(provider, tmp_path):
    victims = [(provider.web, provider.worker, provider.worker)[n % 3] for n in range(KILLS - EMBEDDED_KILLS)]
    kill_while_running(provider, victims, tmp_path)


def test_killing_the_embedded_portal_loses_nothing(tmp_path, system_programs):
    with Provider(tmp_path) as embedded:
        kill_while_running(embedded.start(), [embedded.web] * EMBEDDED_KILLS, tmp_path)
