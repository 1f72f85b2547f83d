"""`kill -9` at seeded random moments, while runs, a rack's runs and whole rentals go on. Leases run out by themselves.

FAULTS_KILLS and FAULTS_SEED set how many, and when.
"""

import copy
import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from itertools import cycle, islice
from uuid import uuid4

import httpx
import pytest

from inspections.models import Inspection
from remote.leases import LENGTH
from remote.simulated import gpus
from tests.faults.network import Network
from tests.faults.provider import Provider, Rental, until
from tests.faults.rack import WORKLOAD, Rack
from tests.support.machines import Machine, Person
from tests.support.portal import Api
from tests.support.rentals import SAMPLE_OFFER
from tests.support.ssh import OpenSsh

KILLS = int(os.environ.get("FAULTS_KILLS", 4))
SEED = int(os.environ.get("FAULTS_SEED", 1))
EMBEDDED_KILLS = max(KILLS // 10, 1)
ROLES, STAGES = ("customer", "operator"), ("prepare", "check", "revoke", "wipe")
CHASSIS = {"part": "Chassis", "serial": "SAMPLE-1"}

pytestmark = pytest.mark.timeout(900 + 60 * KILLS)


class Patient(Api):
    """A customer's script, which repeats each request until the portal answers."""

    def request(self, *arguments, **options):
        ask = partial(super().request, *arguments, **options | {"headers": {"Idempotency-Key": uuid4().hex}})

        def answer():
            with suppress(httpx.TransportError):
                return ask()

        return until(answer, "an answer")


def runs(provider, stack, folder):
    """Like the next two, it gives a function that does one piece of work, and asserts that it was whole."""
    rental, done = Rental(provider, stack.enter_context(OpenSsh(folder))), []
    start = rental.version()

    def once():
        done.append(f"runs/{provider.customer.write(start)['id']}/")
        rental.assert_whole(done[-1])
        history = rental.history()
        assert history.count("run.started") == history.count("run.ended") == len(done)
        assert len((rental.workdir / "starts").read_text().splitlines()) == len(done)

    return once


def rack_runs(provider, stack, folder):
    (workdir := folder / "work").mkdir(parents=True)
    rack = Rack(provider, stack.enter_context(Network(folder)), workdir)

    def once():
        (workdir / "starts").unlink(missing_ok=True)
        rack.start(WORKLOAD)
        rack.assert_whole()

    return once


def rentals(provider, stack, folder):
    """From payment back to stock, by the Unix-user script."""
    operator, customer, name = provider.operator, provider.customer, f"self-{uuid4().hex[:8]}"
    machine, person = stack.enter_context(Machine(folder, gpus.sound(name, 2))), Person(folder, "laptop")
    offer, unit = machine.put_on_offer(operator, SAMPLE_OFFER | {"name": name})
    draft = f"inspections/{operator.write(f'units/{unit}/inspections/')['id']}/"
    seen = {"condition": {part: {"state": "good"} for part in Inspection.PARTS}, "serials": [CHASSIS]}
    assert operator.patch(draft, json=seen).status_code == 200
    operator.write(f"{draft}issue/")
    customer.write(f"teams/{customer.read('teams/')['results'][0]['id']}/ssh-keys/", keys=person.public_key)

    def once():
        reference = customer.write("orders/", offer=offer, days=3, preset="ubuntu")["reference"]
        order = f"orders/{reference}/"
        operator.write(f"{order}confirm-payment/", 200)
        where = until(lambda: customer.read(order)["connection"], "the delivery")
        assert person.ssh(where, "ls; echo kept >notes").stdout == ""
        time.sleep(2)
        assert person.ssh(where, "cat notes").stdout == "kept\n"
        operator.write(f"{order}end/", 200, reason="Enough.")
        until(lambda: operator.read(f"reclaims/?order={reference}")["results"][0]["wiped_at"], "the wipe")
        assert not person.gets_in(where) and machine.as_root("ls /home") == "provider\n"
        [login] = operator.read(f"logins/?order={reference}")["results"]
        assert [(job["stage"], job["outcome"]) for job in login["jobs"]] == [(stage, "passed") for stage in STAGES]
        assert [entry["action"] for entry in customer.read(f"{order}history/")["results"]].count("order.delivered") == 1
        until(lambda: operator.read(f"offers/{offer}/")["in_stock"], "the GPUs' return to stock")

    return once


def kill_while_at_work(provider, victims, kinds, folder):
    moments, enough, patient = random.Random(SEED), threading.Event(), copy.copy(provider)
    patient.customer, patient.operator = (Patient(provider.url, provider.tokens[role]) for role in ROLES)

    def repeat(once):
        times = 0
        while not enough.is_set():
            once()
            times += 1
        return times

    def failed():
        return any(one.done() for one in customers)

    def leases():
        return set(
            provider.sql("SELECT lease, leased_until FROM remote_job WHERE ended_at IS NULL AND lease IS NOT NULL")
        )

    def left_behind(held):
        time.sleep(LENGTH.total_seconds() / 2)  # a living worker has renewed or released each by then
        return held & leases()

    with ExitStack() as stack, patient.customer, patient.operator, ThreadPoolExecutor(len(kinds) + 8) as pool:
        work = [kind(patient, stack, folder / f"host-{number}") for number, kind in enumerate(kinds)]
        customers, looks = [pool.submit(repeat, once) for once in work], []
        try:
            for victim in victims:
                stored = provider.count("remote_event")
                until(lambda n=stored: provider.count("remote_event") > n or failed(), "work to go on")
                if failed():
                    break
                time.sleep(moments.uniform(0, 2))
                assert victim.process.poll() is None, victim.log.read_text()
                victim.kill()
                looks.append(pool.submit(left_behind, leases()))
                provider.restart(victim)
        finally:
            enough.set()
        whole = Counter()
        for kind, customer in zip(kinds, customers, strict=True):
            whole[kind.__name__] += customer.result()
        lost = set().union(*(look.result() for look in looks))
    print(f"\nSeed {SEED}: {len(looks)} kills left {len(lost)} leases to run out. Whole: {dict(whole)}.")
    assert len(looks) == len(victims) and all(whole.values())
    assert lost, "No kill met a process at work, so nothing was shown."


def test_killing_the_workers_or_the_web_process_loses_nothing(own_provider, tmp_path):
    provider = own_provider
    second = provider.process("second-worker", "worker")
    try:
        victims = islice(
            cycle([provider.worker, second, provider.web, provider.worker, second]), KILLS - EMBEDDED_KILLS
        )
        kill_while_at_work(provider, list(victims), [runs, runs, rack_runs, rentals], tmp_path)
    finally:
        second.stop()


def test_killing_the_embedded_portal_loses_nothing(tmp_path, system_programs):
    with Provider(tmp_path).migrated() as embedded:
        kill_while_at_work(embedded.start(), [embedded.web] * EMBEDDED_KILLS, [runs, rack_runs, rentals], tmp_path)
