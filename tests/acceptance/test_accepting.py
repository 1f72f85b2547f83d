"""Nobody can talk a failed run into a pass."""

import pytest

from acceptance.models import AcceptanceRecord, Check, Decision, ManifestVersion
from common.models import HistoryRewritten
from orders.actions import assign_owner
from tests.support.qualifying import ALL_THREE, DROPS_ONE, LOOKS_RIGHT, checks_of

GAP = "checks/result-all-three/accept-gap"
REVIEW = "checks/result-looks-right/review"


def test_only_the_acceptance_owner_accepts_and_only_once(rental):
    run = rental.run()
    assert (run["state"], run["verdict"], run["rollback_check"]) == ("finished", "passed", None)
    for who, status in [("outsider", 404), ("superuser", 404), ("viewer", 403), ("admin", 403), ("approver", 403)]:
        rental.decide(run, "accept", who, status)
        rental.decide(run, "reject", who, status)
    rental.decide(run, "accept", status=400, reason="  ")
    assert not Decision.objects.exists()

    decision = rental.decide(run, "accept")
    assert (decision["decided_by"], decision["manifest_sha256"]) == ("customer@example.com", run["manifest_sha256"])
    assert rental.refusal(run, "accept") == rental.refusal(run, "reject") == "already_decided"
    order = rental.get(f"orders/{rental.order.code}/")
    assert (order["payment"], order["provisioning"]) == ("unpaid", "delivered")

    for row in (Decision.objects.get(), Check.objects.first(), ManifestVersion.objects.get()):
        with pytest.raises(HistoryRewritten):
            row.save()


def test_a_failed_check_takes_its_owners_gap_and_stays_failed(rental):
    run = rental.run(run=DROPS_ONE, result=[ALL_THREE | {"owner": "Colleague@example.com"}])
    refusal = rental.decide(run, "accept", status=409)
    assert refusal["checks"] == ["result-all-three"]
    assert "2 of 3 results; 2 is missing" in refusal["detail"]
    assert rental.refusal(run, "checks/result-all-three/review", "colleague", verdict="passed") == "not_reviewable"
    rental.decide(run, GAP, "customer", 403)  # ran the test and owns the acceptance, but not this criterion
    rental.decide(run, GAP, "approver", 403)
    assert rental.refusal(run, "checks/execution-finished/accept-gap") == "nothing_to_decide"
    rental.decide(run, "checks/no-such-check/accept-gap", status=404)

    rental.decide(run, GAP, "colleague")
    rental.decide(run, "accept")
    run = rental.reread(run)
    check = checks_of(run)["result-all-three"]
    assert (run["verdict"], check["verdict"], check["resolution"]) == ("failed", "failed", "gap")


def test_a_gap_that_affects_the_service_needs_the_switch_owner_too(rental):
    run = rental.run(run=DROPS_ONE, result=[ALL_THREE | {"affects_service": True}])
    rental.decide(run, GAP)
    assert rental.refusal(run, GAP) == "already_signed"
    assert rental.refusal(run, "accept") == "checks_open"
    rental.decide(run, GAP, "approver")
    rental.decide(run, "accept")


@pytest.mark.parametrize("two_people", [False, True])
def test_the_two_person_rule(rental, cast, two_people):
    cast.team.two_person_rule = two_people
    cast.team.save()
    assign_owner(actor=cast.admin, order=rental.order, role="switch", user=cast.customer)
    run = rental.run(run=DROPS_ONE, result=[ALL_THREE | {"affects_service": True}])
    rental.decide(run, GAP)
    if two_people:
        assert rental.refusal(run, GAP) == "two_person_rule"
        assert rental.refusal(run, "accept") == "checks_open"
        assign_owner(actor=cast.admin, order=rental.order, role="switch", user=cast.colleague)
        rental.decide(run, GAP, "colleague")
        assign_owner(actor=cast.admin, order=rental.order, role="switch", user=cast.customer)
    rental.decide(run, "accept")
    rental.decide(run, "adopt", "approver", 403, tasks=["nightly"])  # a member was named instead
    rental.decide(run, "adopt", "customer", 409 if two_people else 201, tasks=["nightly"])


def test_no_gap_covers_a_workload_that_did_not_run(rental):
    run = rental.run(run="exit 3")
    assert [step["verdict"] for step in run["steps"][4:]] == ["failed", "not_checked", "not_checked"]
    assert run["steps"][4]["decision"] == "Find the dependency or setting."
    for verb in ("checks/execution-finished/accept-gap", GAP, "accept"):
        assert rental.refusal(run, verb) == "workload_did_not_run"
    rental.decide(run, "reject")


def test_an_omitted_result_and_export_are_not_passed(rental):
    run = rental.run(result=None, export=None)
    assert run["verdict"] == "not_checked"
    assert len(rental.decide(run, "accept", status=409)["checks"]) == 2


def test_the_latest_review_counts(rental):
    run = rental.run(result=[LOOKS_RIGHT])
    assert (run["verdict"], rental.refusal(run, "accept")) == ("needs_review", "checks_open")
    rental.decide(run, REVIEW, "colleague", 403, verdict="passed")
    rental.decide(run, REVIEW, status=400, verdict="needs_review")
    rental.decide(run, REVIEW, verdict="passed")
    rental.decide(run, REVIEW, verdict="failed")
    assert rental.refusal(run, "accept") == "checks_open"
    rental.decide(run, REVIEW, verdict="passed")
    rental.decide(run, "accept")
    assert rental.refusal(run, REVIEW, verdict="failed") == "already_decided"


def test_a_missing_item_waits_for_its_owner_or_a_reassignment(rental):
    run = rental.run(missing=[{"item": "licence server", "owner": "outsider@example.com"}])
    [key] = rental.decide(run, "accept", status=409)["checks"]
    assert checks_of(run)[key]["owner"] is None
    rental.decide(run, f"checks/{key}/review", "outsider", 404, verdict="passed")
    rental.decide(run, f"checks/{key}/review", "customer", 403, verdict="passed")
    rental.decide(run, f"checks/{key}/reassign", "customer", 403, owner="customer@example.com")
    for address in ("outsider@example.com", "viewer@example.com"):
        rental.decide(run, f"checks/{key}/reassign", "admin", 400, owner=address)
    rental.decide(run, f"checks/{key}/reassign", "admin", owner="colleague@example.com")
    rental.decide(run, f"checks/{key}/review", "colleague", verdict="passed")
    rental.decide(run, "accept")


@pytest.mark.parametrize("selection", [{"steps": ["access"]}, {"input": "2"}])
def test_a_diagnostic_run_can_never_be_accepted(rental, selection):
    version = rental.version(
        run='echo x > "$RACKPROOF_OUTPUT/2.txt"',
        result=[{"name": "One each", "identifiers": {"files": "*", "expect": "inputs"}}],
    )
    run = rental.run_version(version, **selection)
    assert run["diagnostic"]
    assert checks_of(run)["result-one-each"]["verdict"] == ("passed" if "input" in selection else "not_checked")
    assert rental.refusal(run, "accept") == "diagnostic_run"


def test_a_cancelled_run_is_not_checked_and_cannot_be_accepted(rental):
    run = rental.post(f"manifests/{rental.version()['id']}/runs/")
    assert (run["state"], run["verdict"]) == ("queued", None)
    assert [step["verdict"] for step in run["steps"]] == [None] * 7
    assert rental.refusal(run, "accept") == "run_not_finished"
    rental.post(f"runs/{run['id']}/cancel/", "viewer", 403)
    rental.post(f"runs/{run['id']}/cancel/", status=200)
    run = rental.finish("runs", run)
    assert (run["state"], run["verdict"]) == ("cancelled", "not_checked")
    assert rental.refusal(run, "accept") == "run_not_finished"


def test_an_earlier_pass_does_not_outvote_a_later_failure(rental):
    version = rental.version(run='cd "$RACKPROOF_OUTPUT"; touch {1,2,3}.txt; rm -f $(cat ~/drop)')
    lucky = rental.run_version(version)
    (rental.server.home / "drop").write_text("2.txt")
    assert (lucky["verdict"], rental.run_version(version)["verdict"]) == ("passed", "failed")
    assert rental.refusal(lucky, "accept") == "later_run_failed"


def test_an_overruled_owner_shows_in_the_record(rental):
    run = rental.run(result=[LOOKS_RIGHT | {"owner": "colleague@example.com"}])
    rental.decide(run, REVIEW, "colleague", verdict="failed")
    rental.decide(run, "checks/result-looks-right/reassign", "admin", owner="admin@example.com")
    rental.decide(run, REVIEW, "admin", verdict="passed")
    rental.decide(run, "accept")
    said = dict(AcceptanceRecord.objects.get().predicate["summary"])["Refused or reassigned"]
    assert "colleague@example.com reviewed it as failed" in said
    assert "admin@example.com reassigned it to admin@example.com" in said


def test_a_misspelt_diagnostic_option_starts_no_full_run(rental):
    assert "'step'" in rental.post(f"manifests/{rental.version()['id']}/runs/", status=400, step=["scope"])["detail"]
