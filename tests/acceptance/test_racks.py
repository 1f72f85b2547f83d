"""An order of several servers, each a real OpenSSH server on loopback with simulated GPUs."""

import shutil
import time
from contextlib import ExitStack
from dataclasses import replace

import pytest
from django.urls import reverse

from acceptance.manifest import load_manifest
from acceptance.models import Run
from common.errors import BadInput
from orders import actions
from orders.models import Reclaim
from remote import connections
from remote.jobs import call_next
from remote.models import Job
from remote.simulated import gpus
from remote.visits import visit
from tests.gpus.test_load_and_errors import becomes
from tests.support.qualifying import Rental, checks_of
from tests.support.rentals import SAMPLE_OFFER
from tests.support.shares import mount
from tests.support.ssh import OpenSsh

pytestmark = pytest.mark.django_db(transaction=True)  # jobs stop one another once a transaction has committed
NAMES = ("a", "b", "c")
WRITES = 'echo "rank $RACKPROOF_HOST_RANK of $RACKPROOF_HOST_COUNT" | tee "$RACKPROOF_OUTPUT/said.txt"'


class Rack(Rental):
    def finish(self, path, work, meanwhile=lambda: None):
        deadline = time.monotonic() + 240
        while jobs := list(Job.objects.active()):
            assert time.monotonic() < deadline, [(job.label, job.step, job.trouble) for job in jobs]
            for job in jobs:
                call_next(job.host_id)
                visit(job.pk)
            meanwhile()
        for job in Job.objects.all():
            connections.drop(job.pk)
        return self.get(f"{path}/{work['id']}/")

    def log(self, run):
        return "".join(event["data"]["text"] for event in self.get(f"runs/{run['id']}/events/?kind=log")["results"])


@pytest.fixture
def rack(cast, api, system_programs, tmp_path_factory):
    """Servers a and b are rented, and c is free."""
    with ExitStack() as stack:
        machines = {name: gpus.sound(name, 2) for name in NAMES}
        logins = {name: stack.enter_context(OpenSsh(tmp_path_factory.mktemp("sshd"))) for name in NAMES}

        def plug_in(name, machine):
            logins[name].set_environment(gpus.install(tmp_path_factory.mktemp("tools"), machine))

        for name in NAMES:
            plug_in(name, machines[name])
        offer = actions.add_offer(actor=cast.operator, **SAMPLE_OFFER | {"gpu_count": 4})
        servers = [{"name": name, "gpus": [{"uuid": uuid} for uuid in machines[name].uuids]} for name in NAMES]
        unit = actions.add_unit(actor=cast.operator, offer=offer, name="r1", servers=servers)
        order = actions.place_order(actor=cast.customer, team=cast.team, offer=offer, days=3, preset="custom")
        rack = Rack(order, logins["a"], api, cast)
        rack.unit, rack.machines, rack.plug_in, rack.logins = unit, machines, plug_in, logins
        rack.servers = {server.name: server for server in unit.servers.all()}
        rack.hosts = {name: logins[name].add_host(cast.operator, name=name) for name in NAMES}
        assert (
            rack.post(f"orders/{order.code}/deliver/", "operator", 400, host=str(rack.hosts["a"].pk))["code"]
            == "host_needed"
        )
        hosts = [{"server": str(rack.servers[name].pk), "host": str(rack.hosts[name].pk)} for name in "ba"]
        rack.post(f"orders/{order.code}/deliver/", "operator", hosts=hosts)
        order.refresh_from_db()
        yield rack


def together(run, **more):
    said = {"name": "Both said", "files": {"files": "**/said.txt", "count": 2}}
    return {"execution": {"run": run, "gpus": 0, "hosts": "all"}, "result": [said], **more}


def open_checks(run):
    return {key: one["reason"] for key, one in checks_of(run).items() if one["required"] and one["verdict"] != "passed"}


def test_each_server_is_checked_and_one_is_replaced_and_reclaimed_alone(rack, cast, signed_in):
    order = rack.get(f"orders/{rack.order.code}/")
    assert [each["port"] for each in order["connections"]] == [rack.logins[name].port for name in "ab"]
    assert order["connection"] == order["connections"][0]
    first = rack.run()
    assert (first["verdict"], len(first["steps"])) == ("passed", 7)
    assert {"scope-on-host-1", "inventory-servers-alike"} <= checks_of(first).keys()

    rack.plug_in("b", replace(rack.machines["b"], driver="550.54.15").with_gpu(1, links_down=(2,)))
    assert open_checks(rack.run()) == {
        "scope-links-on-host-1": "GPU 1 has 17 active links (down: 2); the order is for 18 each.",
        "inventory-servers-alike": "b differs: driver is 550.54.15, not 570.133.20.",
    }

    page, address = signed_in(cast.operator), reverse("order-replace-host", args=[rack.order.code])
    form = {
        "server": rack.servers["b"].pk,
        "spare": rack.servers["c"].pk,
        "unit": rack.unit.pk,
        "host": rack.hosts["c"].pk,
    }
    assert page.post(address, form | {"reason": "A link is down."}).status_code == 302
    assert [(each.rank, str(each.server)) for each in rack.order.current_deliveries()] == [(0, "a"), (1, "c")]
    assert [reclaim.delivery.host for reclaim in Reclaim.objects.all()] == [rack.hosts["b"]]
    assert "GPUs 4 and 5 of r1 (c)." in rack.get(f"orders/{rack.order.code}/history/")["results"][0]["summary"]
    assert "4 in 2 servers" in signed_in(cast.customer).get(f"/orders/{rack.order}/access/").text
    assert rack.refusal(first, "accept") == "stale_run"
    rack.decide(rack.run(), "accept")
    actions.end_rental(actor=cast.operator, order=rack.order)
    assert Reclaim.objects.count() == 3


def test_a_renewal_keeps_every_server(rack, cast, signed_in):
    renewal = actions.place_order(
        actor=cast.customer, team=cast.team, offer=rack.order.offer, days=3, preset="custom", continues=rack.order
    )
    actions.end_rental(actor=cast.operator, order=rack.order)
    page, address = signed_in(cast.operator), reverse("order-deliver", args=[renewal.code])
    form = page.get(address).context["form"]
    assert page.post(address, {field.name: field.value() or "" for field in form}).status_code == 302
    renewal.refresh_from_db()
    assert [each.host for each in renewal.current_deliveries()] == [rack.hosts["a"], rack.hosts["b"]]
    assert {reclaim.continued_by for reclaim in Reclaim.objects.all()} == {renewal}


def test_the_workload_starts_once_on_each_and_its_outputs_come_together(rack):
    counts = f"echo x >> {rack.workdir}/started-$RACKPROOF_HOST_RANK; {WRITES}"
    version = rack.version(**together(counts))

    def lose_every_connection():  # as when each visit falls to a worker that has just taken over
        for job in Job.objects.active():
            connections.drop(job.pk)

    run = rack.finish("runs", rack.post(f"manifests/{version['id']}/runs/"), lose_every_connection)
    assert (open_checks(run), len(run["steps"])) == ({}, 7)
    assert {"[a] rank 0 of 2", "[b] rank 1 of 2"} <= set(rack.log(run).splitlines())
    assert [(rack.workdir / f"started-{rank}").read_text() for rank in (0, 1)] == ["x\n"] * 2
    assert [path.read_text() for path in rack.workdir.glob("exports/**/host-1/said.txt")] == ["rank 1 of 2\n"]
    rack.decide(run, "accept")

    fewer = rack.run(**together(WRITES) | {"execution": {"run": WRITES, "gpus": 0}})
    assert fewer["verdict"] == "failed"
    many = rack.version(execution={"run": "true", "hosts": 3})
    assert rack.post(f"manifests/{many['id']}/runs/", status=409)["code"] == "too_few_servers"


@pytest.mark.parametrize("failing, key", [(0, "execution-finished"), (1, "execution-finished-on-host-1")])
def test_when_one_fails_the_others_are_stopped(rack, failing, key):
    run = rack.run(**together(f'[ "$RACKPROOF_HOST_RANK" = {failing} ] && {{ sleep 2; exit 7; }}; sleep 600'))
    assert (run["state"], run["verdict"], "exited 7" in open_checks(run)[key]) == ("finished", "failed", True)


def test_a_crash_on_the_second_server_is_covered_by_no_gap_and_not_by_leaving_it_out(rack):
    command = f'{WRITES}; [ "$RACKPROOF_HOST_RANK" = 0 ] || {{ sleep 3; exit 7; }}'
    run = rack.run(**together(command, result=None))
    assert checks_of(run)["execution-finished"]["verdict"] == "passed"
    assert rack.refusal(run, "checks/execution-finished-on-host-1/accept-gap") == "workload_did_not_run"
    alone = rack.run(execution={"run": command, "gpus": 0, "hosts": 1}, result=None)
    assert alone["refusal"]["code"] == "checks_open" and "Loosened: Servers" in alone["refusal"]["detail"]


def test_a_gpu_error_on_the_second_server_reaches_the_provider(rack):
    environment = gpus.install(rack.logins["b"].folder / "tools", rack.machines["b"])
    rack.logins["b"].set_environment(environment)
    worn = becomes(environment, rack.machines["b"].with_gpu(1, corrected=4))
    command = f'simulated-gpu-job true; [ "$RACKPROOF_HOST_RANK" = 0 ] || {{ {worn}; }}'
    run = rack.run(execution={"run": command, "hosts": "all"}, result=None)
    [question] = rack.get(f"orders/{rack.order.code}/questions/", "operator")["results"]
    assert "b: GPU 1 counted 4 new corrected" in question["text"] and "execution-ecc-on-host-1" in open_checks(run)


def test_drift_and_the_way_back_are_checked_on_every_server(rack):
    # Like torchrun, it resumes only together.
    resume = "touch up-$RACKPROOF_HOST_RANK; until [ -e up-0 -a -e up-1 ]; do sleep 0.1; done; test ! -e ~/broken"
    reference = rack.adopt(rack.run(**together(WRITES, rollback={"resume": resume})))

    rack.plug_in("b", replace(rack.machines["b"], driver="550.54.15"))
    survey = rack.finish("surveys", rack.post(f"runs/{reference['id']}/check-drift/"))
    assert survey["differences"] == [{"item": "b: driver", "before": "570.133.20", "after": "550.54.15"}]
    assert rack.reread(reference)["stale"] == "The host has changed since this run: b: driver."
    assert len(rack.get(f"{rack.environment}surveys/")["results"]) == 1

    rack.plug_in("b", rack.machines["b"])
    (rack.logins["b"].home / "broken").touch()
    back = rack.run()["rollback_check"]  # a candidate on the first server alone
    told = {one["key"]: one["verdict"] for one in back["checks"] if one["required"] and one["verdict"] != "passed"}
    assert (back["verdict"], told) == ("failed", {"rollback-resume-on-host-1": "failed"})
    assert rack.reread(reference)["stale"] == ""


def test_a_server_that_is_not_ready_keeps_all_from_starting(rack):
    (rack.logins["a"].home / "only-here").mkdir()
    run = rack.run(**together(f"touch {rack.workdir}/started", access={"paths": {"~/only-here": "read"}}))
    assert (run["verdict"], (rack.workdir / "started").exists()) == ("failed", False)
    assert [one["name"][:3] for one in checks_of(run).values() if one["verdict"] == "failed"] == ["b: "]


@pytest.mark.parametrize("what, state", [("cancel", "cancelled"), ("lose b", "interrupted")])
def test_a_cancel_or_a_lost_server_stops_the_rest(rack, what, state):
    version = rack.version(**together(f"touch {rack.workdir}/on-$RACKPROOF_HOST_RANK; sleep 600"))
    run = rack.post(f"manifests/{version['id']}/runs/")

    def once_both_run():
        if len(started := list(rack.workdir.glob("on-*"))) == 2:
            started[0].unlink()
            if what == "cancel":
                rack.api(rack.cast.customer).post(f"/api/v1/runs/{run['id']}/cancel/")
            else:  # as when the machine is reinstalled
                connections.drop(Run.objects.get().parts.get().pk)
                shutil.rmtree(rack.logins["b"].home / ".rackproof")

    ended = rack.finish("runs", run, once_both_run)
    assert (ended["state"], ended["verdict"] != "passed") == (state, True)
    assert [part.job.state for part in Run.objects.get().parts.all()] == [state]


def test_repeats_do_not_go_with_several_hosts():
    with pytest.raises(BadInput, match="would not keep in step"):
        load_manifest("{format: 1, application: {name: a}, workdir: ., execution: {run: x, hosts: all, repeat: 2}}")


def test_a_retrieval_from_the_first_server_is_not_shown_as_the_whole_racks(rack, cast, signed_in):
    rack.version()
    mount(rack.server.home, rack.workdir / "exports")
    rack.post(f"{rack.environment}plan-retrieval/", folder="inputs")
    assert rack.finish("retrievals", rack.post(f"{rack.environment}retrievals/"))["verdict"] == "passed"
    assert "First server only" in signed_in(cast.customer).get(rack.order.get_absolute_url()).text
