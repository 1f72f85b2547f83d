"""An order for two servers, whose runs say "halfway" and write a sum on each."""

import json
from uuid import uuid4

from remote.simulated.gpus import install, sound
from tests.faults.provider import until
from tests.support.rentals import SAMPLE_OFFER

WORKLOAD = """echo halfway; while [ -e hold ]; do sleep 0.1; done; echo '{"sum": 6}' > $RACKPROOF_OUTPUT/sum.json"""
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
