"""Over real OpenSSH, to simulated GPUs."""

import shutil
import threading
from dataclasses import replace

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from common.errors import Refused
from inspections.actions import drafts, issuing
from inspections.actions.live_runs import inspect_live
from inspections.jobs import burn_samples
from inspections.models import LiveRun
from inspections.reports import document
from orders.actions import add_unit
from remote import connections
from remote.models import Job
from remote.simulated import gpus
from remote.visits import visit
from tests.inspections.samples import GOOD_CONDITION
from tests.support.jobs import run_to_end
from tests.support.programs import wait_for

SOUND = gpus.sound("bench", 2)


@pytest.fixture
def machine(unit, openssh, ssh_host, simulated_gpus):
    def plug_in(machine):
        openssh.set_environment(simulated_gpus(machine))

    ssh_host.simulated = True
    ssh_host.save()
    unit.servers.update(host=ssh_host)
    plug_in(SOUND)
    return plug_in


@pytest.fixture
def inspect(cast, unit):
    def inspect(burn_seconds=1):
        run = inspect_live(actor=cast.operator, unit=unit, burn_seconds=burn_seconds)
        assert run_to_end(run.job_id).state == "finished"
        return drafts.edit_draft(actor=cast.operator, inspection=run.inspection, condition=GOOD_CONDITION)

    return inspect


def test_sound_gpus_pass_and_the_unit_learns_them(cast, api, signed_in, unit, machine, inspect, issue):
    report = issue(inspect())

    assert (report.verdict, report.simulated, report.gpu_uuids) == ("passed", True, list(SOUND.uuids))
    assert list(unit.gpus.values_list("uuid", "serial")) == [(gpu.uuid, gpu.serial) for gpu in SOUND.gpus]
    assert unit.host.address not in report.source
    run = LiveRun.objects.get()
    samples = signed_in(cast.billing).get(reverse("live-inspection-samples", args=[run.pk])).json()["samples"]
    assert min(samples[-1]["gflops"]) > 0
    assert len(samples[-1]["temperatures"]) == 2
    steps = api(cast.billing).get(reverse("api:live-inspection", args=[run.pk])).json()["steps"]
    assert [step["state"] for step in steps] == ["done"] * 9
    for name in ("live-inspection", "live-inspection-samples"):
        assert signed_in(cast.admin).get(reverse(name, args=[run.pk])).status_code == 404
    events = reverse("api:live-inspection-events", args=[run.pk])
    assert [api(who).get(events).status_code for who in (cast.billing, cast.admin)] == [200, 404]
    page = signed_in(cast.billing).get(reverse("live-inspection", args=[run.pk])).text
    assert f'data-events="{events}"' in page and "GPU 1: OK" in page


def test_a_failure_cannot_be_dropped_or_run_away(cast, machine, inspect, issue):
    machine(SOUND.with_gpu(1, burn_errors=5))
    draft = inspect()
    assert [gpu["verdict"] for gpu in document.build(draft)["gpus"]] == ["passed", "failed"]
    burn_log = draft.evidence.get(pci_order=True)
    with pytest.raises(Refused, match="gathered live"):
        drafts.remove_evidence(actor=cast.operator, inspection=draft, evidence_id=burn_log.pk)
    with pytest.raises(Refused, match="cannot be discarded"):
        drafts.discard_draft(actor=cast.operator, inspection=draft)

    machine(SOUND)
    report = issue(inspect())
    assert report.verdict == "failed"

    copy = issuing.correct_report(actor=cast.operator, report=report)
    assert document.build(copy)["verdict"] == "failed"
    with pytest.raises(Refused, match="gathered live"):
        drafts.remove_evidence(actor=cast.operator, inspection=copy, evidence_id=copy.evidence.first().pk)
    drafts.discard_draft(actor=cast.operator, inspection=copy)  # the report keeps the evidence


def test_a_different_card_is_said_and_not_overwritten(unit, machine, inspect):
    recorded = gpus.sound("another", 2).uuids[1]
    unit.gpus.filter(index=1).update(uuid=recorded)

    content = document.build(inspect(burn_seconds=0))

    assert list(unit.gpus.values_list("uuid", flat=True)) == [SOUND.uuids[0], recorded]
    assert f"GPU 1 is a different one: {SOUND.uuids[1]} was found, {recorded} is on record." in content["summary"]
    assert content["verdict"] == "failed"


def test_a_missing_tool_is_a_stated_limit(machine, inspect):
    machine(replace(SOUND, without=("gpu_burn", "simulated-pytorch")))
    content = document.build(inspect())
    assert content["verdict"] == "not_checked"
    assert any(row["check"] == "Built-in tests" and "not installed" in row["reason"] for row in content["limits"])


@pytest.mark.parametrize("errors, verdict", [(0, "not_checked"), (5, "failed")])
def test_a_cancelled_burn_says_what_is_missing_and_hides_no_error(
    transactional_db, cast, api, signed_in, unit, machine, issue, errors, verdict
):
    machine(SOUND.with_gpu(1, burn_errors=errors))
    run = inspect_live(actor=cast.operator, unit=unit, burn_seconds=20)
    worker = threading.Thread(target=lambda: (run_to_end(run.job_id), connection.close()))
    worker.start()
    try:
        wait_for(lambda: any(bool(sample.errors[1]) == bool(errors) for _, sample in burn_samples(run.job)), "the burn")
        page = signed_in(cast.billing).get(run.get_absolute_url()).text
        assert ("has reported errors on GPU 1." in page) == bool(errors)
        with pytest.raises(Refused, match="under way"):
            issue(run.inspection)
        url = reverse("api:live-inspection-cancel", args=[run.pk])
        assert [api(who).post(url).status_code for who in (cast.billing, cast.operator)] == [403, 200]
    finally:
        worker.join()

    report = issue(drafts.edit_draft(actor=cast.operator, inspection=run.inspection, condition=GOOD_CONDITION))

    assert report.verdict == verdict
    stated = " ".join(row["reason"] for row in report.document["limits"])
    assert "was cancelled without completing: Burn, Memory and copies, Vendors' tests, ECC after the burn" in stated


def test_an_interrupted_inspection_is_no_pass_until_a_later_one_completes(cast, unit, openssh, machine, inspect):
    run = inspect_live(actor=cast.operator, unit=unit, burn_seconds=8)
    wait_for(lambda: (visit(run.job_id), burn_samples(run.job))[1], "the burn")
    connections.drop(run.job_id)
    shutil.rmtree(openssh.home / ".rackproof")  # as when the machine is reinstalled

    assert run_to_end(run.job_id).state == "interrupted"

    draft = drafts.edit_draft(actor=cast.operator, inspection=run.inspection, condition=GOOD_CONDITION)
    content, then = document.build(draft), timezone.now()
    assert content["verdict"] == "not_checked"
    assert any("was interrupted without completing: Burn" in row["reason"] for row in content["limits"])
    assert document.gathered_at(draft) < then

    assert document.build(inspect())["verdict"] == "passed"
    assert document.gathered_at(draft) > then


def test_a_burn_is_refused_on_rented_gpus_but_reading_them_is_not(cast, api, unit, delivered, closed_host):
    unit.servers.update(host=closed_host(name="own login", login="inspector"))
    calls, url = api(cast.operator), reverse("api:live-inspections")

    refused = calls.post(url, {"units": [unit.pk], "burn_seconds": 60})

    assert (refused.status_code, refused.json()["code"]) == (409, "gpu_rented")
    assert not unit.inspections.exists()
    [run] = calls.post(url, {"units": [unit.pk], "burn_seconds": 0}).json()["started"]
    assert "burn" not in [step["name"] for step in run["steps"]]


def test_many_units_start_at_once_and_a_refusal_holds_none_back(cast, api, signed_in, offer, unit, closed_host):
    units = [
        add_unit(actor=cast.operator, offer=offer, name=name, host=closed_host(name=name, login=name)) for name in "ab"
    ]
    body, url = {"units": [each.pk for each in [unit, *units]], "burn_seconds": 60}, reverse("api:live-inspections")
    assert [api(who).post(url, body).status_code for who in (cast.billing, cast.admin, cast.superuser)] == [403] * 3

    answer = api(cast.operator).post(url, body).json()

    assert {run["unit"] for run in answer["started"]} == {str(each.pk) for each in units}
    assert [(row["unit"], row["code"]) for row in answer["refused"]] == [(str(unit.pk), "no_host")]
    pages = signed_in(cast.operator)
    assert pages.get(reverse("inspections")).text.count("0 of 9 steps done") == 2
    again = pages.post(reverse("inspect-live"), {"units": [units[0].pk], "burn_seconds": 60})
    assert (again.status_code, "already under way" in again.text) == (409, True)


def test_a_host_that_never_answers_leaves_no_pass_and_no_address(cast, signed_in, unit, closed_host, fill, issue):
    unit.servers.update(host=closed_host())
    run = inspect_live(actor=cast.operator, unit=unit, burn_seconds=60)
    Job.objects.update(deadline=timezone.now())
    assert not run_to_end(run.job_id).active

    assert "without completing: Identification" in signed_in(cast.operator).get(run.get_absolute_url()).text
    report = issue(fill(run.inspection))
    assert report.verdict == "not_checked"
    assert unit.host.address not in report.source
