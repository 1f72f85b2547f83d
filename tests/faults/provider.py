"""An installation with its people, and rentals on it that run a workload whose every line is known."""

import json
import sqlite3
import time
from collections import Counter
from contextlib import closing
from uuid import uuid4

import psycopg
from websockets.sync.client import connect

from remote.simulated.gpus import install, sound
from tests.support.installation import Installation
from tests.support.programs import wait_for
from tests.support.qualifying import ALL_THREE, WORKLOAD
from tests.support.rentals import SAMPLE_OFFER

PATIENCE = 240
STEPS = ["scope", "inventory", "access", "loading", "execution", "result", "export"]
LINES = 60
WHOLE_LOG = "".join(f"line {number}\n" for number in range(1, LINES + 1))

_COUNT = 'for n in $(seq {} {}); do echo "line $n"; sleep 0.02; done'
_STARTED = 'echo "$RACKPROOF_RUN_ID $$" >> starts'
# It stops halfway for as long as the file `hold` exists.
COUNTING = "; ".join(
    [
        _STARTED,
        _COUNT.format(1, LINES // 2),
        "while [ -e hold ]; do sleep 0.1; done",
        _COUNT.format(LINES // 2 + 1, LINES),
        WORKLOAD,
    ]
)


def until(condition, what):
    """Asks seldom: each look is a request, which takes time from the processes under test."""
    return wait_for(lambda: condition() or time.sleep(0.25), what, PATIENCE)


class Provider(Installation):
    def start(self):
        super().start()
        self.customer, self.operator, self.approver = map(self.api, ("customer", "operator", "approver"))
        return self

    def new_offer(self):
        """Units and orders from here on are of an offer of their own, so that no earlier order holds their GPUs."""
        self.offer = self.operator.write("offers/", **SAMPLE_OFFER | {"name": f"Pair {uuid4().hex[:8]}"})

    def database(self, **options):
        if url := self.settings.get("DATABASE_URL"):
            return psycopg.connect(url, **options)
        return sqlite3.connect(self.folder / "data" / "rackproof.sqlite3", timeout=60)

    def sql(self, statement):
        with closing(self.database()) as connection, connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def count(self, rows):
        return self.sql(f"SELECT count(*) FROM {rows}")[0][0]

    def logs(self):
        return "".join(log.read_text() for log in self.folder.glob("*.log"))

    def add_unit(self):
        machine = sound(f"server-{uuid4().hex[:8]}", count=2)
        gpus = [{"uuid": uuid} for uuid in machine.uuids]
        return machine, self.operator.write("units/", offer=self.offer["id"], name=machine.name, gpus=gpus)

    def add_host(self, server, **changes):
        fields = {"address": "127.0.0.1", "port": server.port, "login": server.login, "host_key": server.host_key}
        host = self.operator.write("hosts/", name=f"gpu-{uuid4().hex[:8]}", **fields | changes)
        server.authorize(host["public_key"])
        return host

    def place_order(self, customer=None):
        placed = (customer or self.customer).write("orders/", offer=self.offer["id"], days=7, preset="custom")
        return f"orders/{placed['reference']}/"

    def reclaim(self, order):
        """The checklist between one team and the next."""
        [reclaim] = self.operator.read(f"reclaims/?order={order.split('/')[1]}")["results"]
        self.operator.write(f"reclaims/{reclaim['id']}/revoke-access/")
        self.operator.write(f"reclaims/{reclaim['id']}/record-wipe/", note="Emptied the home folder.")

    def socket(self, api, path):
        address = f"ws://{api.base_url.netloc.decode()}/ws/{path}"
        headers = {"Authorization": api.headers["Authorization"]}
        return connect(address, additional_headers=headers, proxy=None, open_timeout=PATIENCE, ping_interval=None)


def delivery_of(unit, host):
    return {"host": host["id"], "gpus": [gpu["id"] for gpu in unit["gpus"]]}


class Rental:
    """An order, delivered on this server with simulated GPUs. A run is named by its path in the API."""

    def __init__(self, provider, server, before="", **route):
        self.provider, self.server, self.customer = provider, server, provider.customer
        self.install_gpus(before)
        self.host = provider.add_host(server, **route)
        self.workdir = server.home / "work"
        (self.workdir / "inputs").mkdir(parents=True)
        (self.workdir / "inputs" / "1").write_text("1")
        self.hold = self.workdir / "hold"
        self.deliver_to(provider.customer)

    def install_gpus(self, before=""):
        self.provider.new_offer()
        machine, self.unit = self.provider.add_unit()
        self.server.set_environment(install(self.server.folder / "gpus", machine), before)

    def deliver_to(self, customer):
        self.customer, self.order = customer, self.provider.place_order(customer)
        self.environment = f"{self.order}environments/default/"
        self.provider.operator.write(f"{self.order}deliver/", **delivery_of(self.unit, self.host))

    def version(self, run=COUNTING):
        """Gives the path that starts its runs."""
        manifest = {
            "format": 1,
            "application": {"name": "count", "version": uuid4().hex},
            "workdir": str(self.workdir),
            "loading": {"inputs": "inputs/*"},
            "execution": {"run": run, "gpus": 0},
            "result": [ALL_THREE],
            "export": {"to": "exports"},
            "rollback": {"resume": "true"},
        }
        version = self.customer.write(f"{self.environment}manifests/", source=json.dumps(manifest))
        return f"manifests/{version['id']}/runs/"

    def start(self, run=COUNTING):
        return f"runs/{self.customer.write(self.version(run))['id']}/"

    def start_and_hold(self, run=COUNTING):
        """A run that is halfway through its workload, with the log so far stored."""
        self.hold.touch()
        started = self.start(run)
        until(lambda: f"line {LINES // 2}\n" in self.log(started), "half of the log")
        return started

    def job(self):
        return self.provider.operator.read(f"hosts/{self.host['id']}/jobs/?limit=1")["results"][0]

    def ended(self, run):
        until(lambda: self.job()["ended_at"], "the end of the run")
        return self.customer.read(run)

    def events(self, run):
        page = self.customer.read(f"{run}events/")
        events = page["results"]
        while page["next"]:
            page = self.customer.read(page["next"])
            events += page["results"]
        return events

    def log(self, run):
        logged = [event for event in self.events(run) if (event["step"], event["kind"]) == ("execution", "log")]
        return "".join(event["data"]["text"] for event in logged)

    def starts(self, run):
        """The process id of each start of this run's workload, as the host wrote it down."""
        lines = [line.split() for line in (self.workdir / "starts").read_text().splitlines()]
        return [int(pid) for run_id, pid in lines if run_id in run]

    def history(self):
        return [entry["action"] for entry in self.customer.read(f"{self.order}history/?limit=500")["results"]]

    def assert_whole(self, run):
        """It passed, its workload started once, and nothing of it is missing or stored twice."""
        ended = self.ended(run)
        assert (ended["state"], ended["verdict"]) == ("finished", "passed"), ended
        assert len(self.starts(run)) == 1
        assert self.log(run) == WHOLE_LOG
        events = self.events(run)
        assert [event["number"] for event in events] == list(range(1, len(events) + 1))
        for kind in ("step_started", "step_ended"):
            assert [event["step"] for event in events if event["kind"] == kind][:7] == STEPS
        assert Counter(event["kind"] for event in events)["job_ended"] == 1
        keys = [check["key"] for step in ended["steps"] for check in step["checks"]]
        assert len(keys) == len(set(keys))

    def assert_stopped(self, run, state, cause):
        """It ended for this cause, was not started again, and cannot be accepted."""
        ended = self.ended(run)
        assert (ended["state"], ended["verdict"]) == (state, "not_checked"), ended
        assert cause in ended["reason"]
        from_loading_on = [step["verdict"] for step in ended["steps"][3:]]
        assert from_loading_on == ["passed", "not_checked", "not_checked", "not_checked"]
        assert len(self.starts(run)) == 1
        self.customer.write(f"{run}accept/", 409, reason="It was going well.")
