"""Generated requests, valid and not, to every call of a live portal: no 500, and no answer outside the schema.

Generated data must not make the portal connect anywhere or run anything. So the worker and the SSH server are stopped
once the sample objects exist, calls that take an address are left out, and the portal runs behind a fence.
"""

import io
import json
import os
import re
import unittest
import uuid
from collections import defaultdict

import asyncssh
import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable
from PIL import Image
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.support.btcpay import simulated_btcpay
from tests.support.installation import Installation
from tests.support.programs import free_port, wait_for
from tests.support.qualifying import LOOKS_RIGHT, WORKLOAD
from tests.support.rentals import SAMPLE_OFFER

SEED = int(os.environ.get("SCHEMATHESIS_SEED", "57"))
EXAMPLES = int(os.environ.get("SCHEMATHESIS_EXAMPLES", "5"))  # for each call, caller and mode
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
]
ABOUT_ADDRESSES = re.compile(r"host(?<!replace-host)|webhook|import|wipe")  # in a path: only read
ADDRESS_FIELD = re.compile(r'"(\w+_)?(address|url|uri|port|hostname|endpoint|csv)": \{')
TAKES_AWAY = re.compile(r"/(revoke|cancel|end|rollback|replace-host|assign-owner|issue|reject|quarantine|retire)/$")

# Once armed, Python in the portal's process may reach its database and Redis and nothing else.
FENCE = """
import os, sys

def fence(event, arguments):
    if event in ("socket.connect", "socket.sendto"):
        allowed = arguments[1][:2] in {allowed!r}
    elif event == "socket.getaddrinfo":
        allowed = arguments[:2] in {allowed!r}
    else:
        allowed = event not in ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn")
    if not allowed and os.path.exists({log!r}):
        with open({log!r}, "a") as log:
            print(event, arguments[:2], file=log)
        raise PermissionError("fenced")

sys.addaudithook(fence)
"""


def is_left_out(path, method, document):
    if path.endswith("/content/"):  # it streams from the host
        return True
    body = json.dumps(document["paths"][path][method].get("requestBody", {}))
    seen = set()
    while names := set(re.findall(r'#/components/schemas/([^"]+)"', body)) - seen:
        seen |= names
        body += json.dumps([document["components"]["schemas"][name] for name in names])
    return method != "get" and bool(ABOUT_ADDRESSES.search(path) or ADDRESS_FIELD.search(body))


def stopped_login(portal, openssh):
    """Of a script that does nothing, and fails."""
    customer, operator = portal.api("customer"), portal.api("operator")
    own = operator.write(
        "hosts/", name="own", address="localhost", port=openssh.port, login=openssh.login, host_key=openssh.host_key
    )
    openssh.authorize(own["public_key"])
    offer = operator.write("offers/", **SAMPLE_OFFER | {"name": "By script"})["id"]
    operator.write("units/", offer=offer, name="scripted", host=own["id"])
    operator.write("scripts/", name="fails", prepare="#!/bin/false", wipe="#!/bin/false")
    operator.put(f"offers/{offer}/provisioning/", json={"script": "fails"}).raise_for_status()
    reference = customer.write("orders/", offer=offer, days=3, preset="custom")["reference"]
    [login] = operator.write(f"orders/{reference}/prepare-by-script/")["logins"]
    return wait_for(lambda: (now := operator.read(f"logins/{login['id']}/"))["problem"] and now, "the scripts to fail")


def sample_objects(portal, openssh, machine):
    """One of everything. Gives the values for paths, by the word before each, and the ids for bodies, by field."""
    customer, operator, approver = (portal.api(role) for role in ("customer", "operator", "approver"))
    offer, unit, host = portal.stock(openssh, machine)
    team = customer.read("teams/")["results"][0]["id"]
    webhook = customer.write(f"teams/{team}/webhooks/", name="closed", url=f"http://127.0.0.1:{free_port()}/")
    operator.write("provider-webhooks/", name="paused", url=f"http://127.0.0.1:{free_port()}/", active=False)
    draft = operator.write(f"units/{unit['id']}/inspections/")
    report = operator.write(f"inspections/{draft['id']}/issue/")["reference"]
    operator.write(f"reports/{report}/links/", label="sample")

    reference = customer.write("orders/", offer=offer["id"], days=7, preset="custom")["reference"]
    order, environment = f"orders/{reference}/", f"orders/{reference}/environments/default/"
    gpus = [gpu["id"] for gpu in unit["gpus"]]
    operator.write(f"{order}deliver/", host=host["id"], gpus=gpus)
    source = {"format": 1, "application": {"name": "count"}, "workdir": str(openssh.home), "launch": "By hand."}
    source |= {"execution": {"run": WORKLOAD, "gpus": 0}, "result": [LOOKS_RIGHT], "export": {"to": "exports"}}
    version = customer.write(f"{environment}manifests/", source=json.dumps(source))["id"]

    def ended(kind, work):
        return customer.ended(f"{kind}/{work['id']}/")["id"]

    adopted = ended("runs", customer.write(f"manifests/{version}/runs/"))
    customer.write(f"runs/{adopted}/checks/result-looks-right/review/", verdict="passed", reason="Seen.")
    customer.write(f"runs/{adopted}/accept/", reason="Sound.")
    approver.write(f"runs/{adopted}/adopt/", reason="First.", tasks=["nightly"])
    undecided = ended("runs", customer.write(f"manifests/{version}/runs/"))
    survey = ended("surveys", customer.write(f"{environment}surveys/"))
    customer.write(f"{environment}plan-retrieval/", folder=f"exports/{adopted}")
    retrieval = ended("retrievals", customer.write(f"{environment}retrievals/"))
    download = ended("retrievals", customer.write(f"{environment}start-download/"))
    stopped = stopped_login(portal, openssh)
    portal.worker.stop()
    openssh.stop()
    health = customer.write(f"{order}health-checks/")["id"]

    key = asyncssh.generate_private_key("ssh-ed25519").export_public_key().decode().strip()
    closed = operator.write("hosts/", name="closed", address="127.0.0.1", port=free_port(), login="x", host_key=key)
    tunnelled = operator.write("hosts/", name="tunnelled", address="127.0.0.1", port=free_port(), login="x")["id"]
    jump = {"jump_address": "127.0.0.1", "jump_port": free_port(), "jump_login": "x", "jump_host_key": key}
    operator.write(f"hosts/{tunnelled}/tunnel/", **jump)
    spare = operator.write("units/", offer=offer["id"], name="spare", host=closed["id"], gpus=[{}] * 8)
    rack = operator.write("units/", offer=offer["id"], name="rack", servers=[{"name": "a"}, {"name": "b"}])
    over = customer.write("orders/", offer=offer["id"], days=3, preset="custom")["reference"]
    operator.write(f"orders/{over}/deliver/", host=closed["id"], gpus=[gpu["id"] for gpu in spare["gpus"][:2]])
    operator.post(f"orders/{over}/end/", json={"reason": "To be reclaimed."}).raise_for_status()
    [order_key] = customer.write(f"{order}ssh-keys/", keys=key)["added"]
    another = asyncssh.generate_private_key("ssh-ed25519").export_public_key().decode()
    [team_key] = customer.write(f"teams/{team}/ssh-keys/", keys=another)["added"]
    draft = operator.write(f"units/{spare['id']}/inspections/")["id"]
    operator.write(f"inspections/{draft}/evidence/", text="No devices were found\n")
    Image.new("RGB", (32, 32)).save(picture := io.BytesIO(), "PNG")
    operator.post(f"inspections/{draft}/photos/", files={"file": ("a.png", picture.getvalue())}).raise_for_status()
    operator.write("live-inspections/", units=[spare["id"]], burn_seconds=0)
    drafted = operator.read(f"inspections/{draft}/")
    waiting = customer.write("orders/", offer=offer["id"], days=3, preset="custom")["reference"]
    customer.write(f"teams/{team}/invitations/", email="invited@example.com", role="member")
    person = operator.write("staff/", email="spare@example.com", staff_roles=["billing"])
    paid_extension = sample_payments(customer, operator, order)
    in_paths = {
        "orders": [reference, reference, waiting],
        "environments": ["default"],
        "tasks": ["nightly"],
        "manifests": [version],
        "runs": [adopted, undecided],
        "checks": ["result-looks-right"],
        "runs/files": ["1.txt"],
        "reports/files": ["report.json", "report.pdf"],
        "surveys": [survey],
        "retrievals": [download, retrieval],
        "health-checks": [health],
        "logins": [stopped["id"]],
        "login-jobs": [stopped["jobs"][0]["id"]],
        "servers": [row["id"] for row in operator.read(f"units/{rack['id']}/servers/")["results"]],
        "questions": [customer.write(f"{order}questions/", subject="Links", text="How many?")["id"]],
        "launch-questions": [customer.write(f"manifests/{version}/launch-questions/", text="Where?")["id"]],
        "extensions": [customer.write(f"{order}extensions/", days=3)["id"], paid_extension],
        "teams": [team],
        "orders/ssh-keys": [order_key["id"]],  # removing either takes it from both
        "teams/ssh-keys": [team_key["id"]],
        "tokens": [api.write("tokens/", name="spare")["id"] for api in (customer, operator)],
        "staff": [person["id"]],
        "hosts": [host["id"], tunnelled],
        "offers": [offer["id"]],
        "units": [spare["id"], unit["id"]],
        "gpus": [spare["gpus"][-1]["id"]],
        "cards": list(machine.uuids),
        "inspections": [draft],
        "evidence": [drafted["evidence"][0]["id"]],
        "photos": [drafted["photos"][0]["id"]],
        "reports": [report],
        "webhooks": [webhook["id"]],
    }
    in_bodies = {
        "offer": offer["id"],
        "team": team,
        "host": closed["id"],
        "units": [spare["id"]],
        "continues": reference,
    }
    return in_paths, in_bodies | {"source": json.dumps(source), "owner": "customer@example.com"}


def sample_payments(customer, operator, order):
    """An invoice, receipts and a refund. Gives the extension that was paid for and cancelled."""
    with simulated_btcpay() as btcpay:
        operator.put("btcpay/", json=btcpay.credentials).raise_for_status()
        customer.post(f"{order}invoices/", json={}).raise_for_status()
        operator.delete("btcpay/").raise_for_status()
    extension = customer.write(f"{order}extensions/", days=3)["id"]
    for path in ("confirm-payment", f"extensions/{extension}/confirm-payment", f"extensions/{extension}/cancel"):
        operator.post(f"{order}{path}/", json={}).raise_for_status()
    return extension


def real_parameters(path, known, callers, turn):
    """What is not known comes from the list that the path leads through, so a new route seldom needs a line here."""
    values, filled = {}, []
    words = path.removeprefix("/api/v1/").split("/")
    for number, word in enumerate(words):
        if word.startswith("{"):
            options = known.get(f"{words[0]}/{words[number - 1]}") or known.get(words[number - 1])
            if not options:
                answers = (api.get("/".join([*filled, ""])) for api in callers)
                options = [row["id"] for answer in answers if answer.is_success for row in answer.json()["results"]]
            options = options or [str(uuid.UUID(int=0))]  # the test then names this call as never reached
            values[word.strip("{}")] = word = options[turn % len(options)]
        filled.append(word)
    return values


def place_in_line(operation):
    """Reads first and removals last, the innermost of them first, so that each call still finds its object."""
    method = operation.method.lower()
    removes = method == "delete" or bool(TAKES_AWAY.search(operation.path))
    return method != "get", removes, method == "delete", -len(operation.path) * removes


def generated(operation, mode, parameters):
    cases = []
    strategy = operation.as_strategy(generation_mode=mode, path_parameters=parameters)

    @seed(SEED)
    @settings(
        max_examples=EXAMPLES,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.data())
    def collect(data):
        cases.append(data.draw(strategy))

    try:
        collect()
    except (Unsatisfiable, unittest.SkipTest):  # such as a call with no input that could be wrong
        assert mode is schemathesis.GenerationMode.NEGATIVE, operation.label
    return cases


@pytest.fixture
def fenced(tmp_path, postgres, redis):
    allowed = {("127.0.0.1", postgres.port), ("127.0.0.1", redis.port)}
    (tmp_path / "fence").mkdir()
    (tmp_path / "fence" / "sitecustomize.py").write_text(FENCE.format(allowed=allowed, log=str(tmp_path / "fenced")))
    with Installation(
        tmp_path,
        DATABASE_URL=postgres.migrated_database(),
        REDIS_URL=redis.url,
        RACKPROOF_API_RATE_LIMIT="0",
        RACKPROOF_WEBHOOK_NETWORKS="127.0.0.1/32",
        PYTHONPATH=str(tmp_path / "fence"),
    ) as portal:
        yield portal.start()


@pytest.mark.timeout(1800)
def test_no_call_fails_or_answers_outside_the_schema(fenced, openssh, simulated_gpus, machine, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    openssh.set_environment(simulated_gpus(machine))
    known, ids = sample_objects(fenced, openssh, machine)
    callers = {role: fenced.api(role) for role in ("customer", "operator")}
    approver = callers["operator"].read("me/")["id"]
    callers["operator"].put(f"staff/{approver}/", json={"staff_roles": ["operations", "billing", "approver"]})

    document = callers["customer"].read("schema/")  # before the fence: the first one looks for libraries with ldconfig

    # The fence is up: it stops the one connection that this test asks for, to the closed port of the sample host.
    fence = fenced.folder / "fenced"
    fence.touch()
    callers["operator"].post(f"hosts/{known['hosts'][0]}/test-connection/")
    assert str(openssh.port) in fence.read_text()
    fence.write_text("")

    schema = schemathesis.openapi.from_dict(document)
    operations = [result.ok() for result in schema.get_all_operations()]
    operations = [each for each in operations if not is_left_out(each.path, each.method.lower(), document)]
    operations.sort(key=place_in_line)
    real = {
        each.label: [real_parameters(each.path, known, callers.values(), n) for n in range(3)] for each in operations
    }
    findings, statuses = {}, defaultdict(set)
    with requests.Session() as session:
        for operation in operations:
            first = real[operation.label][0]
            cases = [case for mode in schemathesis.GenerationMode for case in generated(operation, mode, first)]
            for turn, case in enumerate(cases * (3 if len(cases) < 3 and first else 1)):
                case.path_parameters = real[operation.label][turn % 3]
                case.cookies = {}
                for name in [name for name in case.headers or () if name.lower() == "authorization"]:
                    del case.headers[name]
                if turn % 2 == 0 and isinstance(case.body, dict):
                    case.body = {name: ids.get(name, value) for name, value in case.body.items()}
                for role, api in callers.items():
                    headers = {"Authorization": api.headers["Authorization"]}
                    response = case.call(fenced.url, session, headers, timeout=120, allow_redirects=False)
                    statuses[operation.label].add(response.status_code)
                    try:
                        case.validate_response(response, checks=CHECKS)
                    except FailureGroup as group:
                        for failure in group.exceptions:
                            request = f"{response.request.url} {response.request.body!r:.300}"
                            told = f"{failure.message:.400}\n  as the {role}: {request} -> {response.status_code}"
                            findings.setdefault(f"{operation.label}: {failure.title}", told)

    if stopped := fence.read_text():
        findings["The portal tried to connect somewhere or to run something"] = stopped
    assert len(statuses) == len(operations) > 100
    for label, seen in statuses.items():
        if seen <= {401, 403, 404} or (label.startswith("GET") and 200 not in seen):
            findings[f"{label}: never reached"] = f"It answered only {seen}. Give it an object in sample_objects."
    if findings:
        pytest.fail("\n\n".join(f"{name}\n{told}" for name, told in findings.items()), pytrace=False)
