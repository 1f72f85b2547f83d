"""Rented GPUs are checked, and idle ones inspected again, over real OpenSSH to simulated GPUs."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from accounts.models import HistoryEntry
from inspections import local, tasks
from inspections.actions import drafts, issuing, unattended
from inspections.actions.health import check_health
from inspections.actions.live_runs import inspect_live
from inspections.health.comparing import new_faults
from inspections.health.job import gathered_by
from inspections.models import HealthCheck, Inspection, LiveRun
from inspections.readers import saved
from inspections.reports import current_report
from notices.inbox import refreshing
from notices.models import Item
from orders.actions import add_unit, deliver, place_order
from portal import cli
from remote.simulated import gpus
from tests.inspections.samples import GOOD_CONDITION
from tests.support.jobs import run_to_end

SOUND = gpus.sound("rented", 2)
WORN = SOUND.with_gpu(0, power_limit_w=500)


@pytest.fixture
def plug_in(openssh, simulated_gpus):
    return lambda machine: openssh.set_environment(simulated_gpus(machine))


@pytest.fixture
def inspected(cast, offer, ssh_host, plug_in):
    def inspect(machine, burn_seconds=1):
        plug_in(machine)
        unit = add_unit(actor=cast.operator, offer=offer, name="pair", host=ssh_host)
        run = inspect_live(actor=cast.operator, unit=unit, burn_seconds=burn_seconds)
        run_to_end(run.job_id)
        draft = drafts.edit_draft(actor=cast.operator, inspection=run.inspection, condition=GOOD_CONDITION)
        issuing.issue_report(actor=cast.operator, inspection=draft)
        return unit

    return inspect


@pytest.fixture
def rented(cast, offer, inspected):
    def rent(machine, **options):
        unit = inspected(machine, **options)
        order = place_order(actor=cast.customer, team=cast.team, offer=offer, days=30, preset="custom")
        return deliver(actor=cast.operator, order=order, host=unit.host, gpus=unit.gpus.all())

    return rent


@pytest.fixture
def wait(monkeypatch):
    """Moves the schedules' clock."""

    def later(**span):
        class Clock:
            now = staticmethod(lambda: timezone.now() + timedelta(**span))

        for module in (tasks, unattended):
            monkeypatch.setattr(module, "timezone", Clock)

    return later


def waiting(*kinds):
    refreshing.follow_changes()
    return list(Item.objects.filter(kind__in=kinds).order_by("kind"))


def test_a_new_fault_goes_to_both_sides_once_with_its_gpu_and_evidence(
    cast, api, signed_in, rented, plug_in, wait, tmp_path, capsys
):
    def periodic_check(machine):
        plug_in(machine)
        tasks.check_due_health()
        check = HealthCheck.objects.get(job__state="queued")
        assert run_to_end(check.job_id).state == "finished"
        return check

    rented(WORN, burn_seconds=0)
    tasks.check_due_health()
    assert not HealthCheck.objects.exists()
    wait(hours=7)
    quiet = periodic_check(WORN)  # its lowered power limit is in the report, so it is no news
    assert (list(quiet.faults.all()), waiting("fault", "own_fault")) == ([], [])
    assert not {"compute", "burn", "memory"} & {step.name for step in quiet.job.plan}

    broken = WORN.with_gpu(0, uncorrected=1, throttled=True).with_gpu(1, links_down=(3,), xid=74)
    found = periodic_check(broken)
    faults = [(fault.gpu, fault.key.split()[1]) for fault in found.faults.all()]
    first, second = (f"GPU {index} ({uuid})" for index, uuid in enumerate(SOUND.uuids))
    assert set(faults) == {(first, "ecc"), (first, "throttling"), (second, "links"), (second, "xid-74")}
    items = waiting("fault", "own_fault")
    assert [item.audience for item in items] == ["role:operations", f"team:{cast.team.pk}"]
    assert all(item.link == found.get_absolute_url() and "GPU-" in item.detail for item in items)

    assert not periodic_check(broken.with_gpu(0, uncorrected=2)).faults.exists()
    assert HistoryEntry.objects.filter(action="fault.found").count() == 1

    page = signed_in(cast.customer)
    assert all("Xid 74" in page.get(f"/orders/{found.order}/{tab}").text for tab in ("", "hardware/"))
    assert "I have seen this" in page.get(found.get_absolute_url()).text
    assert "Findings" in page.get(found.get_absolute_url()).text
    assert api(cast.viewer).post(reverse("api:health-check-note", args=[found.pk])).status_code == 403
    page.post(reverse("health-check-note", args=[found.pk]))
    assert [item.kind for item in waiting("fault", "own_fault")] == ["fault"]
    api(cast.operator).post(reverse("api:health-check-note", args=[found.pk]))
    assert waiting("fault", "own_fault") == []

    (file := tmp_path / "evidence.json").write_bytes(
        page.get(reverse("health-check-evidence", args=[found.pk])).content
    )
    assert cli.main(["inspect", "--from", str(file), "--json"]) == 1
    assert "Xid 74" in json.loads(capsys.readouterr().out)["gpus"][1]["reason"]


def test_a_neighbours_gpus_are_no_fault_of_this_rental_but_its_own_silence_is(cast, rented, plug_in):
    def checked(machine):
        plug_in(machine)
        check = check_health(actor=cast.customer, order=cast.team.orders.get())
        run_to_end(check.job_id)
        return check

    rented(SOUND, burn_seconds=0)
    shared = gpus.sound("rented", 4).with_gpu(3, uncorrected=1, xid=74)
    own = checked(shared.with_gpu(1, throttled=True))
    assert [fault.key.split()[:2] for fault in own.faults.all()] == [[SOUND.uuids[1].lower(), "throttling"]]

    # A container is shown only its own GPUs, and the whole kernel log.
    gathered = gathered_by(checked(SOUND).job)
    line = "[9.1] NVRM: Xid (PCI:0000:fe:00): 79, pid=1, GPU has fallen off the bus."
    gathered.outputs.append(saved.Output(name="kernel-log.txt", text=f"$ dmesg\n{line}\n"))
    result = local.assessed(gathered, own.order.terms, [])
    assert new_faults(result, None, SOUND.uuids) == []
    assert "xid-79 failed" in [fault.key for fault in new_faults(result, None, [*SOUND.uuids, "GPU-gone"])]

    swapped = checked(gpus.sound("other", 2))
    assert {fault.key.split()[0] for fault in swapped.faults.all()} >= {uuid.lower() for uuid in SOUND.uuids}

    silent = checked(replace(SOUND, without=("nvidia-smi",)))
    assert [fault.text for fault in silent.faults.all()] == ["No GPU could be read, though an earlier check read them."]


def test_a_customer_tests_their_gpus_beside_the_report(cast, api, signed_in, rented, plug_in):
    def tested(machine):
        plug_in(machine)
        started = api(cast.customer).post(address, {"burn_seconds": 1}).json()
        run_to_end(HealthCheck.objects.get(pk=started["id"]).job_id)
        return api(cast.viewer).get(reverse("api:health-check", args=[started["id"]])).json()

    rented(SOUND)
    address = reverse("api:health-checks", args=[cast.team.orders.get().code])
    for who in (cast.viewer, cast.operator):
        assert api(who).post(address, {"burn_seconds": 1}).status_code == 403
    slow = tested(replace(SOUND, gpus=tuple(replace(gpu, gflops=gpu.gflops * 4 // 5) for gpu in SOUND.gpus)))
    changes = {row["key"]: round(row["change"], 2) for row in slow["speeds"] if row["gpu"] == 1}
    assert (slow["verdict"], changes["matmul_tflops"], changes["all_reduce_gbs"]) == ("needs_review", -0.2, 0)
    assert any("20% below its last report" in fault["text"] for fault in slow["faults"])
    assert "-20%" in signed_in(cast.customer).get(reverse("health-check", args=[slow["id"]])).text

    shared = tested(gpus.sound("rented", 4))  # the other two may be another team's
    assert shared["speeds"] == [] and shared["verdict"] != "passed"
    assert "no GPU was put under load" in json.dumps(shared["result"]["limits"])


def test_an_idle_unit_is_inspected_again_and_only_a_pass_issues_itself(cast, api, inspected, plug_in, wait):
    def scheduled(machine):
        plug_in(machine)
        tasks.inspect_idle_units()
        run = LiveRun.objects.get(job__state="queued")
        LiveRun.objects.filter(pk=run.pk).update(burn_seconds=1)
        tasks.conclude_unattended_inspections()
        assert Inspection.objects.get(pk=run.inspection_id).unattended == "running"
        run_to_end(run.job_id)
        tasks.conclude_unattended_inspections()
        return Inspection.objects.get(pk=run.inspection_id)

    unit = inspected(SOUND)
    first = current_report(unit)
    wait(days=8)
    tasks.inspect_idle_units()  # it is off until operations turn it on
    for days in (9, 7):
        assert LiveRun.objects.count() == 1
        assert api(cast.operator).put(reverse("api:inspection-schedule"), {"every_days": days}).status_code == 200
        if days == 9:
            tasks.inspect_idle_units()

    report = scheduled(SOUND).report
    assert (report.verdict, report.supersedes) == ("passed", first)
    assert report.document["issued_by"] == "the inspection schedule"
    carried = f"Carried forward from {first.inspection.inspected_on}."
    assert all(row["note"].endswith(carried) for row in report.document["condition"])
    entry = HistoryEntry.objects.filter(action="report.issued").first()
    assert entry.actor is None and entry.summary.endswith(f"By the inspection schedule, which {cast.operator} set.")

    draft = scheduled(SOUND.with_gpu(1, burn_errors=3))
    assert not draft.issued and all(gpu.quarantined_at for gpu in unit.gpus.all())
    assert [item.link for item in waiting("inspection")] == [draft.get_absolute_url()]
    seen = GOOD_CONDITION | {"fans": {"state": "worn", "note": "Dusty"}}
    edited = drafts.edit_draft(actor=cast.operator, inspection=draft, condition=seen)
    assert {part for part, row in edited.condition.items() if "seen_on" not in row} == {"fans"}
    issuing.issue_report(actor=cast.operator, inspection=edited)
    assert waiting("inspection") == []
    tasks.inspect_idle_units()  # a GPU in quarantine is not idle
    assert LiveRun.objects.count() == 3
