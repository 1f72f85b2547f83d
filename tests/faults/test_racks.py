"""A workload on two hosts, each in a network namespace, while a cable is pulled or the worker dies."""

import json
from uuid import uuid4

import pytest

from remote.simulated.gpus import install, sound
from tests.faults.network import Network
from tests.faults.provider import until
from tests.support.programs import free_port, wait_for
from tests.support.rentals import SAMPLE_OFFER

ADD_TWICE = """
import os, time, torch, torch.distributed as d
d.init_process_group("gloo")
total = torch.tensor([d.get_rank() + 1.0])
d.all_reduce(total)
print("halfway", flush=True)
while os.path.exists("hold"):
    time.sleep(0.1)
d.all_reduce(total)
open(os.environ["RACKPROOF_OUTPUT"] + "/sum.json", "w").write('{"sum": %d}' % total.item())
d.destroy_process_group()
"""
SUMS = [
    {"name": name, "number": {"file": name, "field": "sum", "equals": 6}} for name in ("sum.json", "host-1/sum.json")
]


class Rack:
    def __init__(self, provider, network, workdir):
        self.provider, self.network, self.workdir, self.customer = provider, network, workdir, provider.customer
        name, operator = f"rack-{uuid4().hex[:8]}", provider.operator
        machines = [sound(f"{name}-{number}", 2) for number in (0, 1)]
        self.servers, self.hosts = zip(*(network.add_host(provider, number) for number in (0, 1)), strict=True)
        for server, machine in zip(self.servers, machines, strict=True):
            server.set_environment(install(server.folder / "gpus", machine))
        provider.offer = operator.write("offers/", **SAMPLE_OFFER | {"name": name, "gpu_count": 4})
        listed = [{"name": "ab"[n], "gpus": [{"uuid": uuid} for uuid in machines[n].uuids]} for n in (0, 1)]
        unit = operator.write("units/", offer=provider.offer["id"], name=name, kind="rack", servers=listed)
        servers, self.order = operator.read(f"units/{unit['id']}/servers/")["results"], provider.place_order()
        pairs = [{"server": server["id"], "host": host["id"]} for server, host in zip(servers, self.hosts, strict=True)]
        operator.write(f"{self.order}deliver/", hosts=pairs, gpus=[gpu["id"] for gpu in unit["gpus"]])

    def start(self, command):
        run = f"echo $RACKPROOF_HOST_RANK >> starts; {command}"
        manifest = {"format": 1, "application": {"name": "add"}, "workdir": str(self.workdir), "result": SUMS}
        manifest |= {"execution": {"run": run, "gpus": 0, "hosts": "all"}, "export": {"to": "exports"}}
        version = self.customer.write(f"{self.order}environments/default/manifests/", source=json.dumps(manifest))
        started = self.customer.write(f"manifests/{version['id']}/runs/")
        self.run = f"runs/{started['id']}/"

    def said(self):
        events = self.customer.read(f"{self.run}events/?kind=log")["results"]
        return sorted(line for event in events for line in event["data"]["text"].splitlines() if "halfway" in line)

    def starts(self):
        return sorted((self.workdir / "starts").read_text().split()) if (self.workdir / "starts").exists() else []

    def assert_whole(self):
        until(lambda: self.customer.read(self.run)["ended_at"], "the end of the run")
        ended = self.customer.read(self.run)
        assert (ended["state"], ended["verdict"]) == ("finished", "passed"), ended
        assert (self.starts(), self.said()) == (["0", "1"], ["[a] halfway", "[b] halfway"])


@pytest.fixture
def rack(provider, tmp_path):
    (workdir := tmp_path / "work").mkdir()
    (workdir / "hold").touch()
    with Network(tmp_path) as network:
        yield Rack(provider, network, workdir)
        (workdir / "hold").unlink(missing_ok=True)


def test_torchrun_on_gloo_outlasts_a_link_that_is_cut_in_mid_run(provider, rack, pytorch):
    (rack.workdir / "add.py").write_text(ADD_TWICE)
    rack.start(
        f"GLOO_SOCKET_IFNAME={rack.network.interface} {pytorch} -m torch.distributed.run "
        "--nnodes $RACKPROOF_HOST_COUNT --node-rank $RACKPROOF_HOST_RANK --master-addr $RACKPROOF_MAIN_ADDRESS "
        f"--master-port {free_port()} add.py"
    )
    until(lambda: len(rack.said()) == 2, "the first sum")
    logins = (rack.servers[1].folder / "sshd.log").read_text
    before, jobs = logins().count("Accepted publickey"), f"hosts/{rack.hosts[1]['id']}/jobs/"
    rack.network.cut(1)
    until(
        lambda: provider.operator.read(jobs)["results"][0]["trouble"] or logins().count("Accepted publickey") > before,
        "the portal to notice",
    )
    assert rack.customer.read(rack.run)["state"] == "running"
    (rack.workdir / "hold").unlink()
    rack.network.mend(1)
    rack.assert_whole()
    assert logins().count("Accepted publickey") > before


def test_each_server_starts_once_though_the_worker_dies_as_they_start_and_again_later(provider, rack):
    def kill():
        provider.worker.kill()
        provider.sql("UPDATE remote_job SET leased_until = created_at, sent_at = NULL WHERE ended_at IS NULL")
        provider.restart(provider.worker)

    rack.start(
        """echo halfway; while [ -e hold ]; do sleep 0.1; done; echo '{"sum": 6}' > $RACKPROOF_OUTPUT/sum.json"""
    )
    wait_for(rack.starts, "the first to start", 240)
    kill()
    until(lambda: len(rack.said()) == 2, "both to run")
    (rack.workdir / "hold").unlink()
    kill()
    rack.assert_whole()
