"""The main job through the API, on a real OpenSSH server with the real pynvml on a stub library."""

import json

import pytest
from websockets.sync.client import connect

from tests.support.installation import example_on
from tests.support.qualifying import checks_of


@pytest.mark.parametrize("installation", ["embedded", "production"])
def test_the_story(request, installation, openssh, nvml, machine):
    portal = request.getfixturevalue(installation)
    customer, operator, approver = portal.api("customer"), portal.api("operator"), portal.api("approver")
    openssh.set_environment(nvml(machine))
    offer, unit, host = portal.stock(openssh, machine)
    workdir, manifests = example_on(openssh)

    reference = customer.write("orders/", offer=offer["id"], days=7, preset="custom")["reference"]
    order, environment = f"orders/{reference}/", f"orders/{reference}/environments/default/"
    facts = customer.write(f"{order}signal-payment/", 200)
    assert (facts["payment"], facts["provisioning"]) == ("signalled", "waiting")
    facts = operator.write(f"{order}confirm-payment/", 200)
    assert (facts["payment"], facts["provisioning"]) == ("confirmed", "waiting")
    operator.write(f"{order}deliver/", host=host["id"], gpus=[gpu["id"] for gpu in unit["gpus"]])

    def run(letter):
        version = customer.write(f"{environment}manifests/", source=manifests[letter])
        path = f"runs/{customer.write('manifests/' + version['id'] + '/runs/')['id']}/"
        address = f"{portal.url.replace('http', 'ws')}/ws/{path}"
        with connect(
            address, additional_headers={"Authorization": customer.headers["Authorization"]}, proxy=None
        ) as socket:
            assert json.loads(socket.recv(120))["type"] in ("log", "changed")
        return path, customer.ended(path)

    path, first = run("a")
    assert [step["verdict"] for step in first["steps"]] == ["passed"] * 7
    assert checks_of(first)["execution-gpus"]["verdict"] == "passed"
    events = customer.read(f"{path}events/?after=0")["results"]
    assert [event["number"] for event in events] == list(range(1, len(events) + 1))
    customer.write(f"{path}accept/", reason="All 100.")
    approver.write(f"{path}adopt/", reason="The first reference.", tasks=["nightly"])

    path, second = run("b")
    checks = checks_of(second)
    assert (second["verdict"], checks["execution-finished"]["verdict"]) == ("failed", "passed")
    assert checks["result-one-result-per-folder"]["reason"] == "99 of 100 results; 057 is missing"
    assert customer.write(f"{path}accept/", 409, reason="It exits 0.")["code"] == "checks_open"
    assert approver.write(f"{path}adopt/", 409, reason="It is faster.", tasks=["nightly"])["code"] == "run_not_accepted"

    path, third = run("c")
    assert (third["verdict"], third["rollback_check"]["verdict"]) == ("passed", "passed")
    assert len(list((workdir / "exports" / third["id"] / "results").iterdir())) == 100
    customer.write(f"{path}accept/", reason="All 100 again.")
    assert customer.read(environment)["reference_version"] == 1
    approver.write(f"{path}adopt/", reason="Faster.", tasks=["nightly"])
    assert customer.read(environment)["reference_version"] == 3
    approver.write(f"{environment}rollback/", reason="Finish the campaign on A.", from_version=3)
    assert customer.read(environment)["reference_version"] == 1

    typed = reference.lower().replace("-", " ")
    told = [entry["action"] for entry in reversed(customer.read(f"orders/{typed}/history/")["results"])]
    decisions = ["run.accepted", "run.adopted", "run.accepted", "run.adopted", "reference.rolled_back"]
    assert [action for action in told if action in decisions] == decisions
    assert "Traceback" not in "".join(log.read_text() for log in portal.folder.glob("*.log"))
