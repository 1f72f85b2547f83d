"""Surveys, drift, a replaced host and a renewal."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from acceptance.models import Survey
from acceptance.tasks import check_due_drift
from accounts.models import HistoryEntry
from orders.actions import add_unit, deliver, end_rental, place_order, replace_host
from remote.models import Job
from remote.simulated.gpus import sound
from tests.support.jobs import run_to_end
from tests.support.qualifying import Rental, checks_of
from tests.support.ssh import OpenSsh


def check_drift(rental, run):
    return rental.finish("surveys", rental.post(f"runs/{run['id']}/check-drift/"))


def install_package(rental, version):
    metadata = rental.workdir / "packages" / "sample_decoder.dist-info" / "METADATA"
    metadata.parent.mkdir(parents=True, exist_ok=True)
    metadata.write_text(f"Name: sample-decoder\nVersion: {version}\n")
    return f"export PYTHONPATH={rental.workdir}/packages"


def test_a_survey_drafts_a_manifest_that_the_host_then_matches(rental):
    activate = install_package(rental, "3.10")
    survey = rental.post(f"{rental.environment}surveys/", workdir=str(rental.workdir), activate=activate)
    survey = rental.finish("surveys", survey)
    assert survey["problem"] == ""
    assert "570.133.20" in survey["draft"]
    (rental.workdir / "process.sh").touch()  # the application is still the starter's
    version = rental.post(f"{rental.environment}manifests/", source=survey["draft"])
    run = rental.run_version(version, steps=["inventory"])
    assert run["steps"][1]["verdict"] == "passed"
    assert any("3.10" in check["observed"] and "sample" in check["name"] for check in run["steps"][1]["checks"])


@pytest.mark.parametrize("change", ["driver", "package", "card", "link"])
def test_drift_makes_the_acceptance_stale_until_a_new_run(rental, machine, simulated_gpus, change):
    run = rental.adopt(rental.run(activate=install_package(rental, "1.0")))
    quiet = check_drift(rental, run)
    assert (quiet["drifted"], quiet["problem"], rental.get(rental.environment)["stale"]) == (False, "", "")

    changed, now = {
        "driver": (replace(machine, driver="580.65.06"), "580.65.06"),
        "package": (machine, "2.0"),
        "card": (machine.with_gpu(1, uuid=sound("spare").uuids[0]), sound("spare").uuids[0]),
        "link": (machine.with_gpu(1, links_down=(3,)), "17"),
    }[change]
    rental.server.set_environment(simulated_gpus(changed))
    install_package(rental, "2.0" if change == "package" else "1.0")
    drift = check_drift(rental, run)
    assert any(now in row["after"] and now not in row["before"] for row in drift["differences"]), drift
    assert "has changed" in rental.get(rental.environment)["stale"]
    assert "has changed" in rental.get(f"orders/{rental.order.code}/tasks/nightly/")["stale"]

    if change == "driver":
        again = rental.run_version({"id": run["manifest"]})
        rental.adopt(again, waive_rollback="The old driver is gone.")
        assert rental.get(rental.environment)["stale"] == ""


@pytest.mark.parametrize(
    "fault, state",
    [
        ("echo rackproof:garbled", "finished"),
        ("rm ~/.rackproof/jobs/$RACKPROOF_RUN_ID/steps/*/lock; sleep 60", "interrupted"),
    ],
)
def test_a_changed_card_counts_when_the_inventory_then_fails(rental, machine, simulated_gpus, fault, state):
    programs, spare = rental.workdir / "bin", sound("spare").uuids[0]
    run = rental.adopt(rental.run(activate=f"export PATH={programs}:$PATH"))
    rental.server.set_environment(simulated_gpus(machine.with_gpu(1, uuid=spare)))
    programs.mkdir()
    (programs / "python3").write_text(f"#!/bin/sh\nsleep 1; {fault}\n")
    (programs / "python3").chmod(0o755)
    drift = check_drift(rental, run)
    assert (drift["state"], bool(drift["problem"])) == (state, True)
    assert any(spare in row["after"] for row in drift["differences"]), drift
    assert not any(row["after"] == "absent" for row in drift["differences"])


def test_drift_is_checked_on_a_schedule_and_a_stale_run_cannot_be_adopted(rental, machine, simulated_gpus):
    undecided, run = rental.run(), rental.run()
    rental.decide(run, "accept")
    check_due_drift()
    assert not Survey.objects.exists()

    Job.objects.update(ended_at=timezone.now() - timedelta(hours=7))
    rental.server.set_environment(simulated_gpus(replace(machine, driver="580.65.06")))
    check_due_drift()
    run_to_end(Survey.objects.get(against=run["id"]).pk)
    check_due_drift()
    assert Survey.objects.count() == 1
    assert rental.refusal(run, "adopt", "approver", tasks=["nightly"]) == "stale_run"
    assert rental.post(f"runs/{undecided['id']}/check-drift/", status=409)["code"] == "run_not_accepted"


def test_a_drift_check_that_saw_nothing_claims_nothing(rental):
    run = rental.adopt(rental.run())
    survey = rental.post(f"runs/{run['id']}/check-drift/")
    rental.post(f"surveys/{survey['id']}/cancel/", status=200)
    survey = rental.finish("surveys", survey)
    assert (survey["drifted"], survey["differences"]) == (False, [])
    assert "Cancelled" in survey["problem"]


def test_a_replaced_host_makes_runs_stale(rental, cast, closed_host):
    run = rental.run()
    replace_host(actor=cast.operator, order=rental.order, host=closed_host(), reason="A fan failed.")
    assert rental.refusal(run, "accept") == "stale_run"


def test_a_renewal_keeps_manifests_and_baseline_but_needs_its_own_run(rental, cast, api, simulated_gpus, tmp_path):
    sections = {
        "workdir": "~/work",
        "run": 'cp metrics.json "$RACKPROOF_OUTPUT"',
        "result": [
            {"name": "Mean", "number": {"file": "metrics.json", "field": "mean", "equals": "reference", "abs_tol": 0.5}}
        ],
    }
    old = rental.order
    renewal = place_order(actor=cast.customer, team=cast.team, offer=old.offer, days=3, preset="ubuntu", continues=old)
    assert rental.get(f"orders/{renewal.code}/environments/default/")["latest_version"] is None
    (rental.workdir / "metrics.json").write_text('{"mean": 10}')
    first = rental.run(**sections)
    rental.decide(first, "checks/result-mean/review", verdict="passed")
    rental.adopt(first)
    end_rental(actor=cast.operator, order=old)
    assert rental.post(f"manifests/{first['manifest']}/runs/", status=409)["code"] == "no_live_delivery"

    with OpenSsh(tmp_path) as server:
        server.set_environment(simulated_gpus(sound("next", count=2)))
        unit = add_unit(actor=cast.operator, offer=old.offer, name="next")
        deliver(actor=cast.operator, order=renewal, host=server.add_host(cast.operator), gpus=unit.gpus.all())
        renewed = Rental(renewal, server, api, cast)
        assert renewed.get(renewed.environment)["reference_version"] is None
        [version] = renewed.get(f"{renewed.environment}manifests/")["results"]
        assert version["sha256"] == first["manifest_sha256"]
        for mean, verdict in [(11, "failed"), (10.25, "passed")]:
            (renewed.workdir / "metrics.json").write_text(f'{{"mean": {mean}}}')
            run = renewed.run_version(version)
            assert (checks_of(run)["result-mean"]["verdict"], run["reference_run"]) == (verdict, first["id"])
        assert run["rollback_check"] is None
        assert renewed.get(f"orders/{renewal.code}/tasks/nightly/")["reference_version"] is None
        renewed.adopt(run)


def test_any_later_look_at_the_host_outdates_every_run_that_it_contradicts(rental, machine, simulated_gpus):
    activate = install_package(rental, "1.0")
    reference, candidate = rental.adopt(rental.run(activate=activate)), rental.run()
    assert rental.reread(reference)["stale"] == ""  # another environment's packages are no drift

    install_package(rental, "2.0")
    rental.run_version(rental.version(activate=activate), steps=["inventory"])
    assert rental.reread(reference)["drift"] == [{"item": "sample-decoder", "before": "1.0", "after": "2.0"}]
    assert rental.reread(candidate)["drift"] is None

    rental.server.set_environment(simulated_gpus(replace(machine, driver="580.65.06")))
    rental.finish("surveys", rental.post(f"{rental.environment}surveys/"))
    assert rental.refusal(candidate, "accept") == "stale_run"


@pytest.mark.slow
def test_staleness_clears_only_when_all_that_changed_is_seen_as_it_was(rental, machine, simulated_gpus):
    activate = install_package(rental, "1.0")
    reference = rental.adopt(rental.run(activate=activate))
    own, other = {"id": reference["manifest"]}, rental.version()

    def changed_after(version, host):
        rental.server.set_environment(simulated_gpus(host))
        rental.run_version(version, steps=["scope", "inventory"])
        return [row["item"] for row in rental.reread(reference)["drift"] or ()]

    assert changed_after(other, replace(machine, driver="580.65.06")) == ["driver"]
    install_package(rental, "2.0")
    assert changed_after(own, replace(machine, driver="580.65.06")) == ["driver", "sample-decoder"]
    install_package(rental, "1.0")
    assert changed_after(other, machine) == ["sample-decoder"]  # another environment cannot see the package
    assert rental.get(f"orders/{rental.order.code}/tasks/nightly/")["stale"]
    assert changed_after(own, machine) == []
    assert rental.get(f"orders/{rental.order.code}/tasks/nightly/")["stale"] == ""
    assert rental.get(f"{rental.environment}runs/")["results"][-1]["standing"] == "adopted"

    [link] = changed_after(other, machine.with_gpu(1, links_down=(3,)))
    assert changed_after(other, machine.with_gpu(0, links_down=(5,))) == [link]
    assert changed_after(other, machine) == []
    told = HistoryEntry.objects.filter(action__startswith="acceptance.").order_by("created_at")
    assert [entry.action for entry in told] == ["acceptance.stale", "acceptance.restored"] * 2


@pytest.mark.parametrize(
    "change, stated, items, way, verdict",
    [
        ("package", {"dependencies": {"Sample_Decoder": "1.0"}}, ["sample-decoder"], "edit", "failed"),
        ("package", {"dependencies": {"sample-decoder": ">=1"}}, ["sample-decoder"], "run", "passed"),
        ("driver", {"system": {"driver": "570"}}, ["driver"], "edit", "failed"),
        ("card", {}, ["GPU identities"], "ask", "failed"),
    ],
)
def test_a_change_is_listed_once_and_a_new_run_is_advised_only_where_it_can_pass(
    rental, cast, signed_in, machine, simulated_gpus, change, stated, items, way, verdict
):
    run = rental.adopt(rental.run(activate=install_package(rental, "1.0"), **stated))
    hosts = {"driver": replace(machine, driver="580.65.06"), "card": machine.with_gpu(1, uuid=sound("spare").uuids[0])}
    rental.server.set_environment(simulated_gpus(hosts.get(change, machine)))
    install_package(rental, "2.0" if change == "package" else "1.0")
    drift = check_drift(rental, run)
    assert [row["item"] for row in drift["differences"]] == items

    client = signed_in(cast.customer)
    advice = {"edit": "write a version that states", "ask": "ask the provider before", "run": "Start a new run."}
    for path in (f"/surveys/{drift['id']}/", f"/{rental.environment}"):
        text = client.get(path).text
        assert [name for name, words in advice.items() if words in text] == [way]
        assert f"{run['manifest']}/run/" in text or "/rebuild/" in text
        assert ("It is put back: run again" in text) == (way != "run")
    assert ("It is put back: run again" in client.get(f"/runs/{run['id']}/").text) == (way != "run")
    assert ("again: its acceptance is stale" in client.get(f"/{rental.environment}").text) == (way == "run")
    assert ("The host has changed" in client.get(f"/manifests/{run['manifest']}/").text) == (way != "run")
    assert rental.run_version({"id": run["manifest"]})["verdict"] == verdict


def test_a_pass_is_listed_as_stale_until_the_host_is_put_back_and_run_again(rental, cast, signed_in):
    sections, client = {"activate": install_package(rental, "1.0")}, signed_in(cast.customer)
    run = rental.adopt(rental.run(**sections))
    rental.run(**sections)
    install_package(rental, "2.0")
    check_drift(rental, run)
    assert client.get(f"/{rental.environment}runs/").text.count(" Stale<") == 2  # the undecided pass too
    install_package(rental, "1.0")
    rental.run_version({"id": run["manifest"]})
    page = client.get(f"/{rental.environment}").text
    assert " Stale<" not in page and "has been put back since" in page
