"""Runs take turns on their host."""

from datetime import timedelta

import pytest
from django.utils import timezone

from acceptance.models import Survey
from acceptance.tasks import check_due_drift
from orders.actions import end_rental
from remote import jobs, tasks
from remote.models import Job
from remote.visits import visit
from tests.support.jobs import run_to_end
from tests.support.qualifying import WORKLOAD


def start(rental, version):
    return rental.post(f"manifests/{version['id']}/runs/")


@pytest.mark.slow
def test_runs_wait_in_order_and_one_can_leave_the_queue(rental, client, cast):
    version = rental.version(run=f'echo "$RACKPROOF_RUN_ID" >> ran; {WORKLOAD}')
    first, second, third, fourth = runs = [start(rental, version) for _ in range(4)]
    assert [(run["state"], run["jobs_ahead"]) for run in runs] == [("queued", ahead) for ahead in range(4)]
    client.force_login(cast.customer)
    page = client.get(f"/runs/{third['id']}/").text
    assert "Run 3 is queued behind 2 jobs." in page
    assert "The host is on run 1 of default." in page

    assert rental.post(f"runs/{second['id']}/cancel/", status=200)["state"] == "cancelled"
    jobs.call_next(Job.objects.get(pk=first["id"]).host_id)
    visit(fourth["id"])
    assert (rental.reread(fourth)["jobs_ahead"], Job.objects.get(pk=fourth["id"]).steps.count()) == (2, 0)

    run_to_end(first["id"])
    tasks.sweep_jobs()
    assert [rental.reread(run)["jobs_ahead"] for run in (third, fourth)] == [0, 1]
    assert [rental.finish("runs", run)["verdict"] for run in (third, fourth)] == ["passed"] * 2
    assert (rental.workdir / "ran").read_text().split() == [run["id"] for run in (first, third, fourth)]


def test_a_full_queue_is_refused_and_the_rentals_end_empties_it(rental, cast, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_WAITING", 2)
    version = rental.version()
    runs = [start(rental, version) for _ in range(3)]
    refusal = rental.post(f"manifests/{version['id']}/runs/", status=409)
    assert (refusal["code"], refusal["detail"].startswith("2 runs wait")) == ("host_busy", True)
    assert rental.post(f"{rental.environment}surveys/", status=409)["code"] == "host_busy"
    end_rental(actor=cast.operator, order=rental.order)
    assert [rental.reread(run)["state"] for run in runs] == ["cancelled"] * 3


@pytest.mark.slow
@pytest.mark.parametrize("begun", [False, True])
def test_a_drift_check_gives_way_to_a_run_and_is_made_up_for(rental, begun):
    slow = rental.workdir / "slow"
    reference = rental.adopt(rental.run(activate="if [ -e slow ]; then rm slow; sleep 600; fi"))
    Job.objects.update(ended_at=timezone.now() - timedelta(hours=7))
    check_due_drift()
    check = Survey.objects.get()
    if begun:
        slow.touch()
        while slow.exists():
            visit(check.pk)

    run = start(rental, {"id": reference["manifest"]})
    assert run["jobs_ahead"] == int(begun)
    assert rental.post(f"runs/{reference['id']}/check-drift/", status=409)["code"] == "host_busy"
    assert (run_to_end(check.pk, 30).state, rental.finish("runs", run)["verdict"]) == ("cancelled", "passed")
    assert rental.reread(reference)["stale"] == ""
    check_due_drift()
    assert run_to_end(Survey.objects.exclude(pk=check.pk).get().pk).state == "finished"
