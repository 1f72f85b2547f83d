"""The staff's commands, over HTTP to a portal in this process."""

import itertools
import json
import re
from pathlib import Path

import pytest

from accounts.actions import create_token
from orders import actions
from remote import keys
from remote.models import Host, Job
from tests.inspections.samples import scrollback
from tests.support.jobs import run_to_end
from tests.support.programs import free_port
from tests.support.qualifying import LOOKS_RIGHT, checks_of

KEY = keys.new_key_pair("")[1]


@pytest.fixture
def staff(live_server, rackproof, cast, monkeypatch, tmp_path):
    """`staff("hosts")` is what that printed, as the operator unless `who` says."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RACKPROOF_URL", live_server.url)
    tokens = {who: create_token(actor=getattr(cast, who), name="cli")[1] for who in ("operator", "billing", "admin")}

    def run(*arguments, code=0, who="operator"):
        monkeypatch.setenv("RACKPROOF_TOKEN", tokens[who])
        done = rackproof(*arguments, "--retry-for", "0")
        assert done.code == code, done.out + done.err
        return json.loads(done.out) if "--json" in arguments else done.out + done.err

    return run


def add_host(staff, name, *more, code=0):
    return staff("add-host", name, "--address", "127.0.0.1", "--login", name, "--host-key", KEY, *more, code=code)


@pytest.mark.slow
def test_from_a_file_of_machines_to_the_next_rental(staff, cast, offer):
    Path("bad.csv").write_text("unit,offer\na,Nothing\nb,Neither\n")
    assert all(f"Row {n}" in staff("import-fleet", "bad.csv", code=2) for n in (2, 3))
    assert "Row 2" in staff("import-fleet", "bad.csv", "--preview", code=2)
    Path("fleet.csv").write_text(f"unit;offer\nzähler;{offer.name}\n", "utf-16")
    assert "It would import 1 unit" in staff("import-fleet", "fleet.csv", "--preview")
    assert staff("fleet", "--json") == []
    staff("import-fleet", "fleet.csv")
    assert re.search(r"zähler +H100 SXM +2 available +not_inspected", staff("fleet"))

    speeds = itertools.count(50100)

    def inspect(*condition, code=0):
        Path("smi.txt").write_text(scrollback().replace("50100", str(next(speeds))))  # an old burn keeps its date
        staff("add-evidence", "zähler", "smi.txt")
        staff("edit-draft", "zähler", "--power", "on", *condition)
        return staff("issue-report", "zähler", "--json", code=code)

    assert "has no report" in staff("report", "zähler", code=3)
    assert inspect("--fans", "worn: Dusty.", code=1)["verdict"] == "not_checked"
    assert "has no draft" in staff("issue-report", "zähler", code=3)
    assert "not_checked" in staff("report", "zähler", "--output", "report.json", code=1)
    assert "Dusty." in Path("report.json").read_text()

    order = actions.place_order(actor=cast.customer, team=cast.team, offer=offer, days=3, preset="custom").code
    staff("confirm-payment", order, code=3)
    assert order in staff("confirm-payment", order, who="billing")
    ports = [free_port(), free_port()]
    assert add_host(staff, "first", "--port", ports[0]).strip() == Host.objects.get().public_key
    add_host(staff, "second", "--port", ports[1])
    assert "no GPU 7" in staff("deliver", order, "--host", "first", "--unit", "zähler", "--gpus", "0,7", code=2)
    assert f"ssh -p {ports[0]} first@" in staff(
        "deliver", order, "--host", "FIRST", "--unit", "zähler", "--gpus", "0-1"
    )
    assert "second@" in staff("replace-host", order, "--host", "second", "--reason", "A new login.")
    assert staff("retire", "unit", "zähler", "--json", code=3)["error"]["code"] == "unit_rented"
    staff("end-rental", order)

    assert "several open reclaims" in staff("reclaim", order, "--revoked", code=2)
    for reclaim in staff("reclaims", "--json"):
        assert staff("reclaim", order, "--id", reclaim["id"], "--revoked", "--wiped", "Anew.", "--json")["wiped_at"]
    assert "Inspect the GPUs" in staff("reclaims")
    inspect(code=1)
    assert "Decide on the GPUs" in staff("reclaim", order, "--clear", "Seen.", "--gpus", "0")
    assert inspect("--other-parts", "good")["verdict"] == "passed"
    assert staff("reclaims", "--json") == []

    assert "1 available, 1 quarantined" in staff("quarantine", "zähler", "--gpus", "1", "--reason", "Hot.")
    assert [gpu["index"] for gpu in staff("fleet", "--gpus", "--state", "quarantined", "--json")] == [1]
    assert "2 available" in staff("release-gpus", "zähler", "--reason", "Cooled.")
    staff("retire", "unit", "zähler", "--reason", "Sold.")
    assert ("zähler" in staff("fleet"), "zähler" in staff("fleet", "--retired")) == (False, True)
    assert staff("bring-back", "unit", "zähler", "--json")["retired_at"] is None


def test_a_rack_is_delivered_with_a_host_for_each_server(staff, cast, offer, closed_host):
    actions.add_unit(actor=cast.operator, offer=offer, name="rack", servers=[{"name": "a"}, {"name": "b"}])
    order = actions.place_order(actor=cast.customer, team=cast.team, offer=offer, days=3, preset="custom").code
    for name in ("one", "two", "three"):
        closed_host(name=name, login=name)
    shown = staff("deliver", order, "--unit", "rack", "--server", "a", "one", "--server", "b", "two")
    assert re.findall(r"(\w+)@", shown) == ["one", "two"]
    shown = staff("replace-host", order, "--unit", "rack", "--server", "b", "--host", "three", "--reason", "Broken.")
    assert re.findall(r"(\w+)@", shown) == ["one", "three"]


def test_hosts_are_added_enrolled_tunnelled_and_retired(staff, api, closed_host):
    port = free_port()
    add_host(staff, "gpu", "--port", port)
    assert "already has this address" in add_host(staff, "gpu", "--port", port, code=3)
    assert "refused" in staff("test-host", "gpu", code=1)
    assert re.search(rf"gpu +gpu@127.0.0.1:{port} +refused", staff("hosts", "--state", "unreachable"))
    staff("hosts", who="admin", code=3)
    assert "No host is named" in staff("test-host", "gp", code=3)

    token = re.search(r"rpe_\w+", staff("enrolment", "--hours", "2"))[0]
    facts = {"name": "new", "address": "127.0.0.2", "port": free_port(), "login": "ops", "host_key": KEY}
    api(None).post("/api/v1/host-enrolments/report/", {"token": token, **facts})
    assert keys.fingerprint(KEY) in staff("enrolled")
    assert "Added the host new: ops@127.0.0.3" in staff("enrolled", "--confirm", "new", "--address", "127.0.0.3")
    staff("enrolment", "--revoke", staff("enrolment", "--list", "--json")[0]["id"])
    assert "revoked" in staff("enrolment", "--list")

    jump = ("--jump-address", "127.0.0.1", "--jump-port", free_port(), "--jump-login", "portal", "--jump-host-key", KEY)
    assert "PRIVATE KEY" in staff("tunnel", "new", *jump, "--private")
    assert 'permitlisten="127.0.0.1:22001"' in (shown := staff("tunnel", "new")) and "PRIVATE" not in shown

    other = closed_host(name="gpu")
    assert str(other.pk) in staff("retire", "host", "gpu", code=2)
    staff("retire", "host", other.pk)
    assert [host["id"] for host in staff("hosts", "--retired", "--json")] == [str(other.pk)]


def test_an_owner_is_named_by_address(staff, api, cast, order):
    def assign(role, *who, **expected):
        return staff("assign-owner", role, *who, "--order", order.code, **{"who": "admin"} | expected)

    assert "is colleague@example.com" in assign("acceptance", "--email", " Colleague@Example.com")
    assert assign("switch", "--email", "customer@example.com", "--json")["switch_owner"]["id"] == str(cast.customer.pk)
    assert assign("switch", "--provider", "--json")["switch_owner"] is None
    strangers = {assign("acceptance", "--email", f"{name}@example.com", code=2) for name in ("outsider", "nobody")}
    assert len(strangers) == 1 and "Nobody in the order's team" in strangers.pop()
    assign("acceptance", "--email", "customer@example.com", who="operator", code=3)
    for body in ({}, {"user": None, "email": "customer@example.com"}):
        answer = api(cast.admin).post(f"/api/v1/orders/{order.code}/assign-owner/", {"role": "switch", **body}, "json")
        assert answer.status_code == 400


def test_a_live_inspection_exits_by_what_it_earned(
    staff, cast, offer, unit, ssh_host, openssh, simulated_gpus, machine, monkeypatch
):
    openssh.set_environment(simulated_gpus(machine))
    actions.add_unit(actor=cast.operator, offer=offer, name="live", host=ssh_host, gpus=len(machine.uuids))
    asked = ("inspect-units", "live", "--burn-seconds", "0")
    assert "has no host" in staff("inspect-units", unit.name, code=3)
    assert "live: queued" in staff(*asked, "--timeout", "0", "--idempotency-key", "once", code=5)
    run_to_end(Job.objects.get().pk)
    waited = staff(*asked, "--wait", "--idempotency-key", "once", "--json", code=1)  # with no burn, nothing passes
    assert ([run["state"] for run in waited["started"]], len(waited["verdicts"])) == (["finished"], 1)
    assert "Started to inspect live" in staff("inspect-units", unit.name, "live", code=3)


def test_a_check_is_given_to_an_address(staff, rental):
    run = rental.run(result=[LOOKS_RIGHT])
    asked = ("reassign", run["id"], "result-looks-right", "--email", "colleague@example.com", "--reason", "Away.")
    assert "Reassigned" in staff(*asked, who="admin")
    assert checks_of(rental.get(f"runs/{run['id']}/"))["result-looks-right"]["owner"] == "colleague@example.com"


def test_an_order_is_prepared_by_script(staff, cast, offer, order, closed_host):
    from orders.actions import add_unit
    from provisioning.actions.scripts import set_rule

    add_unit(actor=cast.operator, offer=offer, name="node", host=closed_host())
    assert "has a provisioning script" in staff("deliver", order.code, "--by-script", code=3)
    set_rule(actor=cast.operator, subject=offer, script="unix-user")
    assert "is being prepared" in staff("deliver", order.code, "--by-script")
    assert order.logins.get().state == "preparing"
