"""A job keeps the plan that it started with, so a new kind of step changes nothing that came before."""

import base64
import json
from importlib import import_module

import pytest
from django.apps import apps

from acceptance.steps import plan, saved_runs
from acceptance.steps.checks import Check
from acceptance.steps.context import StepResult
from acceptance.steps.evidence import Shape, read, require_completed
from acceptance.steps.kind import StepKind
from acceptance.steps.local_run import LocalRun
from acceptance.steps.requests import step_for
from inspections.actions.live_runs import inspect_live
from remote.models import Job
from remote.visits import visit
from tests.inspections.samples import pdf_pages
from tests.support.jobs import run_to_end
from tests.support.programs import wait_for
from tests.support.qualifying import WORKLOAD, checks_of
from tests.support.steps import STEPS

LICENCE = Check("licence-present", "The licence is in place", "The working folder has a licence file")


class Finished(Shape):
    exit_code: int


def request(context, done):
    return step_for(context, "licence", {"command": "test -e licence"}, task="command")


def judge(context, done, outcome):
    require_completed(outcome)
    found = read(outcome, "finished", Finished).exit_code == 0
    return StepResult(name="licence", findings=(LICENCE.passed("Found") if found else LICENCE.failed("None."),))


KIND = StepKind(name="licence", request=request, judge=judge, main=LICENCE, needs=("access",), decision="Ask for one.")


@pytest.fixture
def add_the_step(monkeypatch):
    return lambda: monkeypatch.setattr(plan, "KINDS", [*plan.KINDS[:5], KIND, *plan.KINDS[5:]])


@pytest.mark.parametrize("position", range(len(plan.KINDS)), ids=[kind.name for kind in plan.KINDS])
def test_a_step_needs_only_steps_that_come_before_it(position):
    assert set(plan.KINDS[position].needs) <= {earlier.name for earlier in plan.KINDS[:position]}


def shown(rental, client, run):
    """The run in the API, on its page, in the PDF and in the signed record."""
    client.force_login(rental.cast.customer)
    api = rental.api(rental.cast.customer)
    envelope = json.loads(api.get(f"/api/v1/runs/{run['id']}/record/").getvalue())
    return {
        "api": json.dumps(rental.reread(run)),
        "page": client.get(f"/runs/{run['id']}/").text,
        "pdf": " ".join(pdf_pages(api.get(f"/api/v1/runs/{run['id']}/record/pdf/").getvalue())),
        "signed": base64.b64decode(envelope["payload"]).decode(),
    }


def test_a_new_step_shows_everywhere_and_an_older_run_stays_as_it_was(rental, client, add_the_step):
    older = rental.run()
    rental.decide(older, "accept")
    before = shown(rental, client, older)
    under_way = rental.post(f"manifests/{older['manifest']}/runs/")

    add_the_step()

    under_way = rental.finish("runs", under_way)
    assert (tuple(step["name"] for step in under_way["steps"]), under_way["verdict"]) == (STEPS, "passed")
    failed = rental.run(env={"OTHER": "work"})  # a failure of the same work would outdate the older run
    step = failed["steps"][3]
    assert (failed["verdict"], step["name"], step["decision"]) == ("failed", "licence", "Ask for one.")
    assert rental.refusal(failed, "accept") == "checks_open"

    (rental.workdir / "licence").touch()
    newer = rental.run()
    rental.decide(newer, "accept")
    for place, text in shown(rental, client, newer).items():
        assert LICENCE.name in text, place

    after = shown(rental, client, older)
    assert "licence" not in after.pop("page").lower()
    assert after == {place: before[place] for place in after}
    rental.decide(older, "adopt", "approver", tasks=["nightly"])
    assert "Skipped" in checks_of(rental.run(access={"paths": {"absent": "read"}}))[LICENCE.key]["reason"]


def test_a_saved_run_from_before_a_new_step_is_still_a_reference(tmp_path, monkeypatch, add_the_step, probe_home):
    monkeypatch.setenv("RACKPROOF_HOME", str(probe_home))
    manifest = {
        "format": 1,
        "application": {"name": "count"},
        "workdir": ".",
        "execution": {"run": WORKLOAD, "gpus": 0},
        "result": [{"name": "Same", "identical": {"files": "*.txt"}}],
        "export": {"to": "exports"},
    }
    older = LocalRun(json.dumps(manifest), tmp_path)
    older.complete()
    saved = saved_runs.save(older, json.dumps(saved_runs.as_json(older)))

    add_the_step()
    (tmp_path / "licence").touch()
    newer = LocalRun(older.source, tmp_path, saved_runs.read_reference(saved.read_bytes(), "run.json"))
    newer.complete()

    assert (newer.verdict, newer.done["licence"].verdict) == ("passed", "passed")


def test_jobs_without_a_stored_plan_are_given_theirs_and_one_under_way_goes_on(rental, cast, openssh, monkeypatch):
    monkeypatch.setattr(plan, "KINDS", [kind for kind in plan.KINDS if not kind.needs_reference])  # as in 1.0.0
    rental.adopt(rental.run())
    rental.adopt(rental.run(rollback={"resume": "true", "state": "inputs"}))
    rental.run_version(rental.version(), steps=["access"])
    rental.finish("surveys", rental.post(f"{rental.environment}surveys/"))
    rental.post(f"{rental.environment}plan-retrieval/", folder="inputs")
    rental.finish("retrievals", rental.post(f"{rental.environment}retrievals/"))
    unit = rental.order.live_delivery().unit
    unit.servers.update(host=openssh.add_host(cast.operator, name="inspected"))
    run_to_end(inspect_live(actor=cast.operator, unit=unit, burn_seconds=0).job_id)
    version = rental.version(run=f"echo once >> starts; until [ -e go ]; do sleep 0.05; done; {WORKLOAD}")
    under_way = rental.post(f"manifests/{version['id']}/runs/")
    wait_for(lambda: visit(under_way["id"]) and (rental.workdir / "starts").exists(), "the workload to start")
    plans = dict(Job.objects.values_list("pk", "stored_plan"))

    Job.objects.update(stored_plan=[])
    for app in ("inspections", "acceptance"):
        import_module(f"{app}.migrations.0002_store_plans").store_plans(apps, None)

    assert dict(Job.objects.values_list("pk", "stored_plan")) == plans
    assert sorted(map(len, plans.values())) == [1, 1, 5, 7, 7, 8, 9]
    (rental.workdir / "go").touch()
    run = rental.finish("runs", under_way)
    assert (run["verdict"], run["rollback_check"]["verdict"]) == ("passed", "passed")
    assert (rental.workdir / "starts").read_text() == "once\n"
