"""An order delivered on a real OpenSSH server, and a short way to qualify manifests on it through the API."""

import json

import pytest

WORKLOAD = 'for n in 1 2 3; do echo "$n" > "$RACKPROOF_OUTPUT/$n.txt"; done'
DROPS_ONE = WORKLOAD.replace("1 2 3", "1 3")
ALL_THREE = {"name": "All three", "identifiers": {"files": "*.txt", "expect": ["1", "2", "3"]}}
LOOKS_RIGHT = {"name": "Looks right", "review": {"files": "1.txt"}}


class Rental:
    def __init__(self, order, server, api, cast):
        self.order, self.server, self.api, self.cast = order, server, api, cast
        self.workdir = server.home / "work"
        (self.workdir / "inputs").mkdir(parents=True, exist_ok=True)
        for name in "123":
            (self.workdir / "inputs" / name).write_text(name)
        self.environment = f"orders/{order.code}/environments/default/"

    def get(self, path, who="customer"):
        response = self.api(getattr(self.cast, who)).get(f"/api/v1/{path}")
        assert response.status_code == 200, response.content
        return response.json()

    def post(self, path, who="customer", status=201, **body):
        response = self.api(getattr(self.cast, who)).post(f"/api/v1/{path}", body)
        assert response.status_code == status, response.content
        return response.json()

    def source(self, run=WORKLOAD, **sections):
        manifest = {
            "format": 1,
            "application": {"name": "count", "version": "A"},
            "workdir": str(self.workdir),
            "loading": {"inputs": "inputs/*"},
            "execution": {"run": run, "gpus": 0},
            "result": [ALL_THREE],
            "export": {"to": "exports"},
            "rollback": {"resume": "true"},
        }
        return json.dumps({key: value for key, value in (manifest | sections).items() if value is not None}, indent=1)

    def version(self, who="customer", **sections):
        return self.post(f"{self.environment}manifests/", who, source=self.source(**sections))

    def finish(self, path, work):
        from tests.support.jobs import run_to_end

        run_to_end(work["id"])
        return self.get(f"{path}/{work['id']}/")

    def run_version(self, version, **selection):
        return self.finish("runs", self.post(f"manifests/{version['id']}/runs/", **selection))

    def run(self, **sections):
        return self.run_version(self.version(**sections))

    def decide(self, run, verb, who="customer", status=201, **body):
        return self.post(f"runs/{run['id']}/{verb}/", who, status, **{"reason": "As agreed."} | body)

    def refusal(self, run, verb, who="customer", **body):
        return self.decide(run, verb, who, 409, **body)["code"]

    def adopt(self, run, tasks=("nightly",), **body):
        self.decide(run, "accept")
        self.decide(run, "adopt", "approver", tasks=list(tasks), **body)
        return run

    def reread(self, run):
        return self.get(f"runs/{run['id']}/")


def checks_of(run):
    steps = [*run["steps"], *filter(None, [run["rollback_check"]])]
    return {check["key"]: check for step in steps for check in step["checks"]}


@pytest.fixture
def machine():
    from remote.simulated.gpus import sound

    return sound("server-01", count=2)


@pytest.fixture
def rental(cast, api, offer, order, openssh, simulated_gpus, machine):
    from orders.actions import add_unit, deliver

    openssh.set_environment(simulated_gpus(machine))
    unit = add_unit(actor=cast.operator, offer=offer, name="pair", gpus=[{"uuid": uuid} for uuid in machine.uuids])
    deliver(actor=cast.operator, order=order, host=openssh.add_host(cast.operator), gpus=unit.gpus.all())
    return Rental(order, openssh, api, cast)
