"""What someone in a hurry tries after a failure, and the honest work that must not be held up."""

import base64
import io
import json

import pytest
from pypdf import PdfReader

from acceptance.manifest import load_manifest
from acceptance.manifest.sameness import same_work
from orders.actions import assign_owner
from portal.client import gate
from tests.support.qualifying import ALL_THREE, DROPS_ONE, LOOKS_RIGHT, WORKLOAD

BARE = {"format": 1, "application": {"name": "job"}, "workdir": "work"}
COLLEAGUES = {"owner": "colleague@example.com"}
EACH_INPUT = {"name": "One each", "identifiers": {"files": "*.txt", "expect": "inputs"}}
SHOWN = {"name": "Shown", "review": {"files": "shown"}}
COPIES = 'for n in $(ls inputs); do grep -q bad inputs/$n || cp inputs/$n "$RACKPROOF_OUTPUT/$n.txt"; done'
SCORES = f'{WORKLOAD}; cp score.json "$RACKPROOF_OUTPUT"'
FLAKY = f'{WORKLOAD}; test ! -e drop || rm "$RACKPROOF_OUTPUT/2.txt"'
SIGN_OFF = "checks/loosened-result-accuracy/review"


def accuracy(least, **more):
    return {"name": "Accuracy", "number": {"file": "score.json", "field": "accuracy", "min": least}} | more


def scored(rental, least, score=0.92, **selection):
    (rental.workdir / "score.json").write_text(json.dumps({"accuracy": score}))
    return rental.run_version(rental.version(run=SCORES, result=[accuracy(least, **COLLEAGUES)]), **selection)


def loosened_in(rental, **sections):
    return rental.get(f"manifests/{rental.version(**sections)['id']}/changes/")["loosened"]


def adoption(rental, run, status=409):
    return rental.decide(run, "adopt", "approver", status, tasks=["nightly"]).get("code")


@pytest.fixture
def record(rental, signed_in):
    def accept(run):
        """The predicate, and the text of the JSON, the page and the PDF without its spaces."""
        rental.decide(run, "accept")
        path = f"runs/{run['id']}/record/"
        predicate = json.loads(base64.b64decode(rental.get(path)["payload"]))["predicate"]
        pdf = PdfReader(io.BytesIO(rental.api(rental.cast.viewer).get(f"/api/v1/{path}pdf/").getvalue()))
        forms = [
            json.dumps(predicate, ensure_ascii=False),
            signed_in(rental.cast.viewer).get(f"/{path}").text,
            "".join(page.extract_text() for page in pdf.pages),
        ]
        texts = ["".join(form.replace("\u200b", "").split()) for form in forms]
        return predicate, lambda words: all("".join(words.split()) in text for text in texts)

    return accept


def test_a_colleagues_criterion_that_was_never_checked_cannot_be_deleted_quietly(rental):
    rental.run(run="exit 3", result=[ALL_THREE, accuracy(0.9, **COLLEAGUES), LOOKS_RIGHT])
    run = rental.run()
    assert [(one["name"], one["owner"]) for one in run["loosened"]] == [("Loosened: Accuracy", "colleague@example.com")]
    assert rental.refusal(run, "accept") == "checks_open"


def test_nor_can_one_with_no_named_owner_that_left_the_output_in_doubt(rental):
    (rental.workdir / "score.json").write_text('[{"accuracy": 0.92}, {"accuracy": null}]')
    (rental.workdir / "inputs/again").mkdir()
    (rental.workdir / "inputs/again/1").touch()  # two inputs of one name cannot be matched to results
    inputs = {"inputs": ["inputs/1", "inputs/again/1"]}
    run = rental.run(run=SCORES, loading=inputs, result=[ALL_THREE, EACH_INPUT, accuracy(0.9)])
    assert [check["verdict"] for check in run["steps"][5]["checks"]] == ["passed", "not_checked", "needs_review"]
    assert [one["name"] for one in loosened_in(rental, loading=inputs)] == ["Loosened: One each", "Loosened: Accuracy"]


def test_a_step_that_a_diagnostic_run_left_out_holds_nobody(rental):
    rental.run_version(rental.version(result=[accuracy(0.9, **COLLEAGUES)]), steps=["access"])
    assert loosened_in(rental) == []


@pytest.mark.parametrize("way", ["deleted", "swapped", "excluded", "diagnosed"])
def test_getting_rid_of_the_failing_input_needs_review(rental, record, way):
    bad, sections = rental.workdir / "inputs/2", {"run": COPIES, "result": [EACH_INPUT | COLLEAGUES]}
    bad.write_text("bad")
    version = rental.version(**sections)
    assert rental.run_version(version, **{"input": "2"} if way == "diagnosed" else {})["verdict"] == "failed"
    if way == "swapped":
        bad.write_text("1")
    elif way == "excluded":
        version = rental.version(**sections, loading={"inputs": "inputs/*", "exclude": ["inputs/2"]})
    else:
        bad.unlink()
    run = rental.run_version(version)
    assert (run["verdict"], rental.refusal(run, "accept")) == ("passed", "checks_open")
    [flagged] = run["loosened"]
    rental.decide(run, f"checks/{flagged['key']}/review", "colleague", verdict="passed")
    _, says = record(run)
    assert says(f"inputs/2 is {'changed' if way == 'swapped' else 'missing'}")


def test_so_does_deleting_an_input_that_crashed_the_workload(rental):
    version = rental.version(run=f"test ! -e inputs/2 && {WORKLOAD}")
    assert rental.run_version(version)["verdict"] == "failed"
    (rental.workdir / "inputs/2").unlink()
    assert rental.refusal(rental.run_version(version), "accept") == "checks_open"


def test_inputs_may_be_added_after_a_failure_and_removed_after_a_pass(rental):
    rental.run(run=DROPS_ONE, result=[EACH_INPUT])
    (rental.workdir / "inputs/4").write_text("4")
    assert rental.run(run=COPIES, result=[EACH_INPUT])["loosened"] == []
    (rental.workdir / "inputs/4").unlink()
    rental.decide(rental.run(run=COPIES, result=[EACH_INPUT]), "accept")


def test_the_record_names_each_earlier_attempt(rental, record):
    (rental.workdir / "drop").touch()
    version = rental.version(run=FLAKY)
    attempts = [rental.run_version(version), rental.run_version(version, trial=True), rental.run(run="exit 3")]
    (rental.workdir / "drop").unlink()
    predicate, says = record(rental.run_version(version))
    assert [(one["run"], one["verdict"], one["kind"]) for one in predicate["earlier_attempts"]] == [
        (attempt["id"], "failed", kind) for attempt, kind in zip(attempts, ["full", "trial", "full"], strict=True)
    ]
    assert all(says(attempt["id"]) for attempt in attempts)
    assert says("2 is missing") and says("3, of which 3 failed")


def test_a_later_runs_failed_review_stops_adoption_until_it_is_withdrawn(rental):
    version, review = rental.version(result=[LOOKS_RIGHT]), "checks/result-looks-right/review"
    first = rental.run_version(version)
    rental.decide(first, review, verdict="passed")
    rental.decide(first, "accept")
    later = rental.run_version(version)
    rental.decide(later, review, verdict="failed", reason="Blurred.")
    assert adoption(rental, first) == "later_run_failed"
    assert "1 file to look at; reviewed: Blurred." in rental.reread(first)["refusal"]["detail"]
    rental.decide(later, review, verdict="passed")
    adoption(rental, first, 201)


@pytest.mark.parametrize("difference", ["comment", "shell comment", "notes", "renamed", "environment", "label"])
def test_a_failure_of_the_same_work_in_other_words_stops_adoption(rental, difference):
    first = rental.run(run=FLAKY)
    rental.decide(first, "accept")
    assert gate.objections(rental.reread(first)) == []
    (rental.workdir / "drop").touch()
    if difference == "environment":
        rental.post(f"orders/{rental.order.code}/environments/", name="fresh")
        rental.environment = rental.environment.replace("default", "fresh")
    sections = {
        "shell comment": {"run": f"# again\n{FLAKY}  # it's flaky\n"},
        "notes": {"change": {"reason": "Again."}, "launch": "Run it.", "export": {"to": "elsewhere"}},
        "label": {"application": {"name": "final", "version": "A"}},
        "renamed": {"result": [ALL_THREE | COLLEAGUES | {"name": "Complete"}]},
    }.get(difference, {})
    source = "# again\n" + rental.source(**{"run": FLAKY} | sections)
    assert rental.run_version(rental.post(f"{rental.environment}manifests/", source=source))["verdict"] == "failed"
    assert adoption(rental, first) == "later_run_failed"
    assert "2 is missing" in " ".join(gate.objections(rental.reread(first)))


@pytest.mark.parametrize("command", ["echo 'a #{}'", 'echo "a \\" #{}"', "echo a#{}", "echo \\#{}", "echo $#{}"])
def test_a_hash_that_starts_no_comment_is_part_of_the_work(command):
    one, two = (load_manifest(json.dumps(BARE | {"execution": {"run": command.format(n)}})) for n in (1, 2))
    assert not same_work(one, two)


def test_a_failure_of_other_work_or_of_a_stricter_bound_does_not(rental):
    first = scored(rental, 0.9)
    assert scored(rental, 0.95)["verdict"] == rental.run(run="exit 3")["verdict"] == "failed"
    assert rental.reread(first)["refusal"] is None
    assert scored(rental, 0.5, score=0.4)["verdict"] == "failed"
    assert rental.reread(first)["refusal"]["code"] == rental.refusal(first, "accept") == "later_run_failed"
    assert gate.objections(rental.reread(first))


@pytest.mark.parametrize(("before", "code"), [("not_checked", "later_run_failed"), ("failed", None)])
def test_a_gap_covers_a_later_failure_only_if_it_was_signed_for_a_failure(rental, before, code):
    shown = rental.workdir / "shown"
    version = rental.version(run=f'{WORKLOAD}; cp shown "$RACKPROOF_OUTPUT"; true', result=[SHOWN])
    if before == "not_checked":
        with shown.open("wb") as file:
            file.truncate(2**26)  # too large to be sent for review
    first = rental.run_version(version)
    assert first["verdict"] == before
    rental.decide(first, "checks/result-shown/accept-gap")
    rental.decide(first, "accept")
    shown.unlink(missing_ok=True)
    assert rental.run_version(version)["verdict"] == "failed"
    assert adoption(rental, first, 409 if code else 201) == code


@pytest.mark.parametrize("bounds", [(0.9, 0.95), (0.95, 0.93)])
def test_the_sign_off_and_the_record_show_the_strictest_bound_that_failed(rental, record, signed_in, bounds):
    for least in bounds:
        if (run := scored(rental, least))["verdict"] == "passed":
            rental.adopt(run)
    run = scored(rental, 0.5, score=0.61)
    page = signed_in(rental.cast.colleague).get(f"/runs/{run['id']}/{SIGN_OFF}/").text
    rental.decide(run, SIGN_OFF, "colleague", verdict="passed")
    _, says = record(run)
    for words in ("changed from 0.95 to 0.5", "accuracy is 0.92", "This run found: 0.61"):
        assert words in page and words in run["loosened"][0]["reason"] and says(words)
    assert ("from 0.9 to 0.5" in page, "0.93" in page) == (0.9 in bounds, False)
    assert says("is finite and at least 0.5")


def test_adopting_the_reference_again_does_not_wipe_a_failure(rental):
    reference = rental.version()
    rental.adopt(rental.run_version(reference))
    rental.run(result=[ALL_THREE, accuracy(0.9)])
    rental.adopt(rental.run_version(reference))
    assert [one["name"] for one in loosened_in(rental, run=DROPS_ONE)] == ["Loosened: Accuracy"]


@pytest.mark.parametrize("rule", ["off", "on", "on too late"])
def test_the_record_states_each_signers_role_and_the_two_person_rule(rental, cast, record, rule):
    def turn(on):
        cast.team.two_person_rule = on
        cast.team.save()

    turn(rule == "on")
    run = rental.run(run=DROPS_ONE, result=[ALL_THREE | COLLEAGUES | {"affects_service": True}])
    if rule != "on":
        assign_owner(actor=cast.admin, order=rental.order, role="switch", user=cast.colleague)
    for who in ["colleague", "approver"][: 1 + (rule == "on")]:
        rental.decide(run, "checks/result-all-three/accept-gap", who)
    turn(rule != "off")
    predicate, says = record(run)
    roles = ["check owner", "switch owner"] if rule == "on" else ["check owner and switch owner"]
    assert [decision["role"] for decision in predicate["gaps"][0]["decisions"]] == roles
    assert all(says(role) for role in [*roles, "acceptance owner"])
    assert predicate["two_person_rule"] is (rule != "off")
    stated = dict(predicate["summary"])["Two-person rule"]
    assert says("Two-person rule") and says(stated)
    assert (stated.split()[0], "one person" in stated) == (rule.split()[0].capitalize(), rule == "on too late")


def test_a_sign_off_holds_until_the_criterion_changes_again(rental, record):
    scored(rental, 0.95)
    signed, waiting = scored(rental, 0.5), scored(rental, 0.5, score=0.7)
    assert gate.objections(waiting)
    rental.decide(signed, SIGN_OFF, "colleague", verdict="passed", reason="Half is plenty.")
    assert gate.objections(rental.reread(waiting)) == []
    assert rental.refusal(scored(rental, 0.4), "accept") == "checks_open"

    rental.decide(signed, SIGN_OFF, "colleague", verdict="failed")
    assert rental.refusal(waiting, "accept") == "checks_open"
    rental.decide(signed, SIGN_OFF, "colleague", verdict="passed", reason="Half is plenty.")
    _, says = record(waiting)
    assert says("from 0.95 to 0.5") and says("signed it off in run 2") and says("Half is plenty.")


def test_a_sign_off_does_not_stretch_to_a_change_that_reads_the_same(rental):
    def expecting(identifiers):
        return rental.run(result=[{"name": "Accuracy", "identifiers": {"files": "*.txt", "expect": identifiers}}])

    expecting("1..30")
    rental.decide(expecting(["1..3", "30"]), SIGN_OFF, verdict="passed")
    assert expecting(["1..3", "9"])["loosened"][0]["resolution"] == "open"


def test_a_trial_is_judged_but_never_accepted_and_holds_nobody_to_its_criteria(rental, signed_in):
    first = scored(rental, 0.9)
    failed = scored(rental, 0.95, trial=True)
    assert (failed["trial"], failed["verdict"], bool(gate.objections(failed))) == (True, "failed", True)
    assert [turn["kind"] for turn in rental.get(rental.environment)["turns"]] == ["acceptance"]
    rental.adopt(first)
    assert (
        scored(rental, 0.9)["loosened"] == loosened_in(rental, run=SCORES, result=[accuracy(0.91, **COLLEAGUES)]) == []
    )

    looser = scored(rental, 0.5, trial=True)
    assert (len(looser["loosened"]), gate.objections(looser)) == (1, [])
    assert rental.refusal(looser, "accept") == rental.refusal(looser, SIGN_OFF, "colleague", verdict="passed")
    assert rental.refusal(looser, "accept") == "trial_run"
    refused = rental.post(f"manifests/{looser['manifest']}/runs/", status=400, trial=True, steps=["scope"])
    assert refused["code"] == "trial_is_full"

    browser = signed_in(rental.cast.customer)
    button = f"/manifests/{looser['manifest']}/trial/"
    assert button in browser.get(f"/runs/{looser['id']}/").text
    assert "Trial run 5" in browser.post(button, follow=True).text
