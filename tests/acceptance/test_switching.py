"""Adopting, declining and rolling back."""

from urllib.parse import quote

from accounts.models import HistoryEntry
from tests.support.qualifying import checks_of


def roll_back(rental, who="approver", status=201, **body):
    return rental.post(f"{rental.environment}rollback/", who, status, reason="Too slow.", **body)


def test_only_the_switch_owner_adopts_an_accepted_run_and_only_once(rental):
    run = rental.run()
    assert rental.refusal(run, "adopt", "approver", tasks=["nightly"]) == "run_not_accepted"
    rental.decide(run, "accept")
    for who, status in [("outsider", 404), ("superuser", 404), ("customer", 403), ("admin", 403), ("operator", 403)]:
        rental.decide(run, "adopt", who, status, tasks=["nightly"])
    for tasks in ([], [" "], "nightly"):
        rental.decide(run, "adopt", "approver", 400, tasks=tasks)
    assert rental.get(rental.environment)["reference_version"] is None

    switch = rental.decide(run, "adopt", "approver", tasks=["nightly", "Nightly ", "weekly"])
    assert (switch["version"], len(switch["tasks"]), switch["decided_by"]) == (1, 2, "approver@example.com")
    assert rental.get(rental.environment)["reference_version"] == 1
    assert rental.refusal(run, "adopt", "approver", tasks=["nightly"]) == "already_adopted"
    assert HistoryEntry.objects.filter(action="run.adopted").count() == 1
    assert roll_back(rental, status=409)["code"] == "no_earlier_adoption"


def test_a_declined_run_and_one_whose_reference_moved_cannot_be_adopted(rental):
    declined, overtaken, first = rental.run(), rental.run(), rental.run()
    rental.decide(declined, "accept")
    rental.decide(declined, "decline", "customer", 403)
    rental.decide(declined, "decline", "approver")
    assert rental.refusal(declined, "adopt", "approver", tasks=["nightly"]) == "already_declined"
    rental.decide(overtaken, "accept")
    rental.adopt(first)
    assert rental.refusal(overtaken, "adopt", "approver", tasks=["nightly"]) == "reference_moved"


def test_each_rollback_restores_the_adoption_before_the_current_one(rental):
    assert roll_back(rental, status=409)["code"] == "no_reference"
    rental.adopt(rental.run(), tasks=["first"])
    rental.adopt(rental.run(), tasks=["second"])
    roll_back(rental, "customer", 403)
    assert roll_back(rental, status=409, from_version=1)["code"] == "reference_moved"
    roll_back(rental, status=400, from_verison=1)
    seen = rental.get(rental.environment)["current_switch"]["id"]
    back = roll_back(rental, from_version=2, from_switch=seen)
    assert roll_back(rental, status=409, from_switch=seen)["code"] == "reference_moved"
    assert (back["kind"], back["version"], back["tasks"]) == ("rollback", 1, ["first"])
    rental.adopt(rental.run())
    assert roll_back(rental)["version"] == 1  # not 2, which was rolled back
    assert roll_back(rental, status=409)["code"] == "no_earlier_adoption"
    assert [switch["version"] for switch in rental.get(f"{rental.environment}switches/")["results"]] == [1, 3, 1, 2, 1]


def test_an_unproven_way_back_takes_a_written_waiver(rental):
    (rental.workdir / "checkpoint").write_text("epoch 3")
    rollback = {"resume": "test -f checkpoint", "state": ["checkpoint"]}
    rental.adopt(rental.run(rollback=rollback))
    assert rental.run(rollback=rollback)["rollback_check"]["verdict"] == "passed"

    workload = 'echo "epoch 4" > checkpoint; touch "$RACKPROOF_OUTPUT"/{1,2,3}.txt'
    run = rental.run(run=workload, rollback=rollback)
    assert (run["verdict"], run["rollback_check"]["verdict"]) == ("passed", "failed")
    failed = next(key for key, check in checks_of(run).items() if check["verdict"] == "failed")
    assert rental.refusal(run, f"checks/{failed}/accept-gap") == "rollback_check"
    rental.decide(run, "accept")
    assert rental.refusal(run, "adopt", "approver", tasks=["nightly"], waive_rollback=" ") == "rollback_unproven"
    switch = rental.decide(run, "adopt", "approver", tasks=["nightly"], waive_rollback="A copy is kept.")
    assert switch["waive_rollback"] == "A copy is kept."


def test_a_task_has_one_environment_and_a_reference_at_every_moment(rental):
    order = f"orders/{rental.order.code}/"

    def reference(task, at=""):
        return rental.get(f"{order}tasks/{quote(task)}/{at and '?at=' + quote(at)}")["reference_version"]

    first = rental.reread(rental.adopt(rental.run(), tasks=["Render 4K/final", "weekly"]))["adoption"]
    rental.adopt(rental.run(), tasks=["render 4k/final"])
    assert reference("RENDER  4k/final") == 2
    assert reference("render 4k/final", first["decided_at"]) == 1
    assert reference("render 4k/final", "2020-01-01") is None
    assert (reference("weekly"), reference("weekly", first["decided_at"])) == (None, 1)
    customer = rental.api(rental.cast.customer)
    assert customer.get(f"/api/v1/{order}tasks/unknown/").status_code == 404
    assert customer.get(f"/api/v1/{order}tasks/weekly/?at=2026-02-31").status_code == 400
    assert len(rental.get(f"{order}tasks/")["results"]) == 2

    rental.post(f"{order}environments/", name="variant")
    rental.environment = f"{order}environments/variant/"
    run = rental.run()
    rental.decide(run, "accept")
    assert rental.refusal(run, "adopt", "approver", tasks=["other", "Weekly"]) == "task_taken"
    assert len(rental.get(f"{order}tasks/")["results"]) == 2
    rental.decide(run, "adopt", "approver", tasks=["other"])
