"""Several processes on PostgreSQL and Redis."""

import json
import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
import redis as redis_client

from tests.support.installation import Installation
from tests.support.programs import listening, wait_for

METRICS_TOKEN = "sample-metrics-token-0123456789"


class TwoWebProcesses(Installation):
    def process(self, name, *arguments):
        return super().process(name, *arguments, *(("--workers", 2) if name == "web" else ()))

    def children(self):
        pid = self.web.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        with suppress(FileNotFoundError, ProcessLookupError):  # one has just ended
            return {int(child) for child in children if "spawn_main" in Path(f"/proc/{child}/cmdline").read_text()}
        return self.children()

    def get(self, path, **options):
        return httpx.get(self.url + path, trust_env=False, timeout=90, **options)


@pytest.fixture
def portal(tmp_path, postgres, redis):
    settings = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url, "RACKPROOF_LOG_REQUESTS": "1"}
    with TwoWebProcesses(tmp_path, RACKPROOF_METRICS_TOKEN=METRICS_TOKEN, **settings) as installation:
        installation.start()
        wait_for(lambda: installation.get("/readyz").json()["status"] == "ok", "every part", 180)
        yield installation


def test_the_processes_share_their_work_keys_and_counts(portal, redis, rackproof, tmp_path):
    # Hourly work is due again once Redis is flushed, and three workers all see that.
    broker = redis_client.Redis.from_url(redis.url)
    workers = [portal.worker, *(portal.process(f"worker-{n}", "worker") for n in (2, 3))]
    waiting = lambda: sum(client["cmd"] == "brpop" for client in broker.client_list())  # noqa: E731
    wait_for(lambda: waiting() == 3, "three workers", 180)
    with broker.monitor() as monitor:
        broker.delete("rackproof:1:periodic:accounts.tasks.forget_expired")
        sent = asked = 0
        while asked < 30 or not sent:
            command = monitor.next_command()["command"]
            sent += command.startswith("LPUSH") and "forget_expired" in command
            asked += command.startswith("SET") and "forget_expired" in command
    assert sent == 1
    for worker in workers[1:]:
        worker.stop()

    for _ in range(20):  # each on a new connection, so either process may answer
        assert portal.get("/api/v1/me/").status_code == 401
    assert portal.get("/metrics").status_code == 401
    metrics = portal.get("/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"}).text
    assert 'rackproof_requests_total{status="401",view="api:me"} 20.0' in metrics
    assert 'rackproof_up{part="worker"} 1.0' in metrics

    keys = {f"RACKPROOF_{key.name.upper()}_KEY": key.read_text() for key in (tmp_path / "data" / "keys").iterdir()}
    elsewhere = portal.settings | {"RACKPROOF_DATA_DIR": str(tmp_path / "elsewhere")}
    for settings, named in (
        (elsewhere, "RACKPROOF_ENCRYPTION_KEY (not set"),
        (portal.settings | {"RACKPROOF_SECRET_KEY": os.urandom(32).hex()}, "RACKPROOF_SECRET_KEY is not the key"),
        (elsewhere | keys, "does not hold this database's files"),
    ):
        refused = rackproof("worker", **settings)
        assert refused.returncode == 2 and named in refused.stderr, refused.stderr

    link = re.search(r"/setup/\S+", portal.web.log.read_text())[0]
    assert portal.get(link).status_code == 409  # signed by the parent, known to its children, and used up
    assert portal.api("customer").get("me/").status_code == 200
    lines = [json.loads(line) for line in portal.web.log.read_text().splitlines() if line.startswith("{")]
    assert [line["path"] for line in lines if line.get("status") == 409] == ["/setup/[hidden]/"]
    assert [line for line in lines if line.get("view") == "api:me" and line["user"]]
    assert not [secret for secret in (link, METRICS_TOKEN, *portal.tokens.values()) if secret in str(lines)]

    first = portal.children()
    assert len(first) == 2
    os.kill(min(first), signal.SIGKILL)
    wait_for(lambda: len(portal.children() - first) == 1, "another web process")
    assert portal.get("/healthz").json() == {"status": "ok"}
    portal.web.kill()
    wait_for(lambda: not listening(portal.port), "the children to stop with their parent")


def test_the_web_processes_outlive_redis_and_postgresql(portal, postgres, redis):
    customer, children = portal.api("customer"), portal.children()
    redis.stop()
    try:
        assert portal.sign_in().status_code == 302
        assert portal.sign_in("a wrong pass phrase").status_code == 200
        assert customer.write("teams/", name="Made without Redis")["name"] == "Made without Redis"
        ready = portal.get("/readyz")
        assert (ready.status_code, ready.json()["status"], ready.json()["redis"]) == (200, "degraded", False)
    finally:
        redis.start()
    wait_for(lambda: portal.get("/readyz").json()["status"] == "ok", "Redis and the worker")

    with ThreadPoolExecutor(16) as threads:  # fills the pools with connections that are about to die
        assert set(threads.map(lambda _: customer.get("teams/").status_code, range(64))) == {200}
    postgres.stop()
    postgres.start()
    assert [customer.get("teams/").status_code for _ in range(4)] == [200] * 4
    postgres.stop()
    try:
        assert (portal.get("/readyz").status_code, portal.get("/healthz").status_code) == (503, 200)
        away = customer.get("teams/")
        assert (away.status_code, away.json()["code"]) == (503, "database_unavailable")
    finally:
        postgres.start()
    assert len(customer.read("teams/")["results"]) == 2
    assert portal.children() == children
