"""Comparisons outlive the host: the adopted run's output is kept, and put back after a renewal or a replacement."""

import json
import shutil
import sys

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from acceptance.actions import kept_outputs
from acceptance.jobs import judged_steps
from acceptance.models import KeptOutput
from acceptance.tasks import drop_unneeded_arrays, keep_due_outputs
from accounts.models import HistoryEntry
from orders.actions import add_unit, deliver, end_rental, place_order, replace_host
from remote.models import Attachment, Host, JobStep
from remote.probe.limits import PART_PREFIX
from remote.simulated.gpus import sound
from tests.support.programs import free_port
from tests.support.qualifying import Rental, checks_of
from tests.support.ssh import OpenSsh

WORKLOAD = """cd "$RACKPROOF_OUTPUT"; cp ~/work/answer .; mkdir -p "a b/empty"; seq 2500000 > "a b/long"
ln -s "a b/long" link; echo true > tool; chmod +x tool; : > "$(printf 'odd\\377\\nname')" """
COMPARE = """r=$RACKPROOF_REFERENCE_OUTPUT; test -z "$r" ||
{ diff -r "$r" "$RACKPROOF_OUTPUT" && test -x "$r/tool" -a -L "$r/link"; }"""
SECTIONS = {"workdir": "~/work", "run": WORKLOAD, "result": [{"name": "Same", "command": {"run": COMPARE}}]}


def answering(rental, answer="42", **sections):
    (rental.workdir / "answer").write_text(f"{answer}\n")
    return rental.run(**SECTIONS | sections)


def same(run):
    check = checks_of(run)["result-same"]
    return check["verdict"], check["reason"]


def output_of(rental, run):
    return rental.server.home / ".rackproof" / "jobs" / run["id"] / "output"


@pytest.fixture
def sweep(monkeypatch):
    """With no queue, what the sweep sends is done at once."""
    monkeypatch.setattr(kept_outputs, "send", kept_outputs.keep)
    return keep_due_outputs


@pytest.fixture
def next_server(tmp_path, simulated_gpus):
    with OpenSsh(tmp_path) as server:
        server.set_environment(simulated_gpus(sound("next", count=2)))
        yield server


@pytest.fixture
def renew(rental, cast, api, next_server):
    def move():
        old = rental.order
        new = place_order(actor=cast.customer, team=cast.team, offer=old.offer, days=3, preset="ubuntu", continues=old)
        end_rental(actor=cast.operator, order=old)
        shutil.rmtree(rental.server.home / ".rackproof")
        unit = add_unit(actor=cast.operator, offer=old.offer, name="next")
        deliver(actor=cast.operator, order=new, host=next_server.add_host(cast.operator), gpus=unit.gpus.all())
        return Rental(new, next_server, api, cast)

    return move


def test_an_output_waits_for_a_later_sweep_while_its_team_fetches_another(rental, sweep):
    rental.adopt(rental.run())
    with kept_outputs._seats.taken(rental.order.team_id):
        sweep()
    assert KeptOutput.objects.get().state == "waiting"
    with kept_outputs._seats.taken("another team"):
        sweep()
    assert KeptOutput.objects.get().state == "kept"


def test_facts_too_large_to_hold_are_read_when_a_comparison_needs_them(rental, monkeypatch):
    monkeypatch.setattr(judged_steps, "_LARGE", 0)
    identical = {"result": [{"name": "Same", "identical": {"files": "answer"}}], "run": 'cp answer "$RACKPROOF_OUTPUT"'}
    first = answering(rental, **identical)
    rental.post(f"runs/{first['id']}/checks/result-same/review/", verdict="passed", reason="It is the first.")
    rental.adopt(first)
    assert same(answering(rental, **identical))[0] == "passed"
    assert same(answering(rental, "43", **identical)) == ("failed", "answer differs from the reference.")


def test_after_a_renewal_the_output_is_put_back_once_and_really_compared(rental, client, sweep, renew):
    first = rental.adopt(answering(rental))
    assert rental.get(rental.environment)["kept_output"]["state"] == "waiting"
    sweep()
    kept = rental.get(rental.environment)["kept_output"]
    assert (kept["state"], kept["size"] > (output_of(rental, first) / "link").stat().st_size) == ("kept", True)
    client.force_login(rental.cast.customer)
    assert "The portal keeps a copy" in client.get(f"/{rental.environment}").text
    assert Attachment.objects.filter(step="output").count() == 3
    kept_outputs.keep(KeptOutput.objects.get().pk)  # a task may arrive twice

    renewed = renew()
    verdict, reason = same(answering(renewed, "43"))
    assert (verdict, "43" in reason) == ("failed", True)
    run = answering(renewed)
    assert (run["verdict"], len(run["steps"])) == ("passed", 7)
    assert JobStep.objects.filter(name="reference_copy").count() == 1
    [copy] = (renewed.server.home / ".rackproof" / "jobs").glob("*/reference-*")
    assert copy.parent.name == run["id"]  # so that a wipe removes it

    # A copy that was harmed is put back again; one that the store has harmed is no pass.
    (copy / "output" / "answer").write_text("43\n")
    assert same(answering(renewed, "43"))[0] == "failed"
    shutil.rmtree(renewed.server.home / ".rackproof" / "jobs")
    with default_storage.open(str(Attachment.objects.get(name="000001").file), "wb") as part:
        part.write(b"damaged")
    verdict, reason = same(answering(renewed, "43"))
    assert (verdict, "could not be put back: it did not arrive whole" in reason) == ("needs_review", True)


def test_an_output_that_changed_before_its_adoption_is_not_kept_and_nothing_passes_by_itself(rental, sweep, renew):
    first = answering(rental)
    (output_of(rental, first) / "answer").write_text("43\n")
    rental.adopt(first)
    sweep()
    why = "The portal has no copy: a file in it has changed."
    assert rental.get(rental.environment)["kept_output"] == {"state": "not_kept", "detail": why, "size": 0}
    assert HistoryEntry.objects.filter(action="output.not_kept").count() == 1
    assert len(default_storage.listdir(f"jobs/{first['id']}")[1]) == Attachment.objects.filter(step="scope").count()
    run = answering(renew(), "43")
    assert run["verdict"] == "needs_review"
    assert f"it is not on this host. {why}" in same(run)[1]


def test_a_silent_host_is_asked_again_and_a_replaced_one_still_has_a_way_back(rental, cast, api, sweep, next_server):
    resume = {"resume": 'test -s "$RACKPROOF_REFERENCE_OUTPUT/answer"'}
    rental.adopt(answering(rental, rollback=resume))
    Host.objects.update(port=free_port())
    sweep()
    assert rental.get(rental.environment)["kept_output"]["detail"].endswith("no copy yet: its host does not answer.")
    Host.objects.update(port=rental.server.port)
    KeptOutput.objects.update(due_at=timezone.now())
    sweep()
    replace_host(actor=cast.operator, order=rental.order, host=next_server.add_host(cast.operator), reason="A fan.")
    checks = checks_of(answering(Rental(rental.order, next_server, api, cast)))
    assert [checks[key]["verdict"] for key in ("result-same", "rollback-resume")] == ["passed"] * 2


def test_arrays_and_speed_outlive_the_host_and_reach_the_signed_record(rental, renew):
    script = "import numpy, os; numpy.save(os.environ['RACKPROOF_OUTPUT'] + '/e.npy', numpy.full((4, 3), %s))"
    result = [
        {"name": "Same", "arrays": {"files": "*.npy", "equals": "reference", "abs_tol": 0.01}},
        {"name": "Quick", "duration": {"max": "reference", "abs_tol": "1m"}},
    ]

    def run(on, value):
        execution = {"run": f'{sys.executable} -c "{script % value}"', "gpus": 0, "repeat": 2}
        return on.run(workdir="~/work", execution=execution, result=result)

    first = run(rental, 1.0)
    for key in ("same", "quick"):
        rental.decide(first, f"checks/result-{key}/review", verdict="passed")
    rental.adopt(first)
    other = run(rental, 2.0)
    parts = Attachment.objects.filter(name__startswith=PART_PREFIX)
    drop_unneeded_arrays()
    dropped = parts.get(job=other["id"]).file
    renewed = renew()
    drop_unneeded_arrays()
    assert ([str(part.job_id) for part in parts], dropped.storage.exists(dropped.name)) == ([first["id"]], False)
    assert "The worst is at [0, 0], 1.5 against 1.0" in same(run(renewed, 1.5))[1]
    close = renewed.adopt(run(renewed, 1.005))
    evidence = json.loads(
        rental.api(rental.cast.customer).get(f"/api/v1/runs/{close['id']}/record/evidence/").getvalue()
    )
    for words in ("within 0.01 of the reference's, in each of 2 repeats", "largest difference is 0.005", "median of 2"):
        assert words in json.dumps(evidence)
