"""A run's page: its verdict, its numbers beside the reference's, its images and its log."""

import json
import re

import numpy as np
import pytest
from django.db import connection, models
from django.test.utils import CaptureQueriesContext
from PIL import Image

from acceptance.models import Check
from acceptance.records import run_evidence
from tests.support.qualifying import ALL_THREE, DROPS_ONE, LOOKS_RIGHT, WORKLOAD

COPIES = 'cp m.json "$RACKPROOF_OUTPUT"'
LOSS = {"name": "Loss", "number": {"file": "m.json", "field": "loss", "min": 0, "max": 0.5}}
RATE = {"name": "Rate", "number": {"file": "m.json", "field": "rate", "min": "reference", "rel_tol": 0.1}}


@pytest.fixture
def page(cast, signed_in):
    client = signed_in(cast.customer)
    return lambda run, tab="": client.get(f"/runs/{run['id']}/{tab}")


def measuring(rental, result, **metrics):
    (rental.workdir / "m.json").write_text(json.dumps(metrics))
    return rental.run(run=COPIES, result=result)


def numbers(response):
    return [(row.theirs, row.value, row.change, row.bound, row.margin) for row in response.context["numbers"].rows]


def test_each_number_stands_beside_the_references_with_its_bound_margin_and_past(rental, page):
    first = measuring(rental, [LOSS, RATE], loss=0.4, rate=1000)
    assert numbers(page(first)) == [("", "0.4", "", "0 to 0.5", "0.1 to spare"), ("", "1,000", "", "", "")]
    rental.decide(first, "accept-baseline")
    rental.decide(first, "adopt", "approver", tasks=["nightly"])

    second = measuring(rental, [LOSS, RATE], loss=0.57, rate=900)
    assert numbers(page(second)) == [
        ("0.4", "0.57", "+42%", "0 to 0.5", "0.07 outside"),
        ("1,000", "900", "−10%", "at least 900", "none to spare"),
    ]
    other_field = LOSS | {"number": LOSS["number"] | {"field": "error"}}
    measuring(rental, [other_field, RATE], error=0.2, rate=950)
    last = measuring(rental, [LOSS, RATE], loss=0.1, rate=float("nan"))
    assert numbers(page(last)) == [
        ("0.4", "0.1", "−75%", "0 to 0.5", "0.1 to spare"),
        ("1,000", "", "", "at least 900", ""),
    ]

    marks = page(last).context["numbers"].rows[0].plot.marks
    assert [(mark.point.version, mark.shown, mark.point.verdict, mark.point.is_reference) for mark in marks] == [
        (1, "0.4", "passed", True),
        (2, "0.57", "failed", False),
        (4, "0.1", "passed", False),
    ]
    assert marks[1].y < marks[0].y < marks[2].y
    assert [len(row.points) for row in page(second).context["numbers"].rows] == [2, 2]  # no later version

    def queries(run):
        with CaptureQueriesContext(connection) as made:
            page(run)
        return sum("acceptance_check" in query["sql"] for query in made)

    assert queries(last) == queries(measuring(rental, [LOSS, RATE], loss=0.1, rate=float("nan")))


def test_the_worst_repeat_gives_the_margin_where_each_is_judged(rental, page):
    command = 'echo x >> count; echo "{\\"loss\\": 0.$(($(wc -l < count) * 2))}" > "$RACKPROOF_OUTPUT/m.json"'
    quick = {"name": "Quick", "duration": {"max": "1h"}}
    shown = page(rental.run(execution={"run": command, "gpus": 0, "repeat": 3}, result=[LOSS, quick]))
    loss, time = shown.context["numbers"].rows
    assert (loss.value, loss.spread, loss.margin) == ("0.4", "median of repeats, from 0.2 to 0.6", "0.1 outside")
    assert (time.bound, len(time.figure.ends)) == ("at most 3,600 s", 2)
    assert time.margin.endswith(" s to spare")


def test_arrays_have_the_number_that_explains_their_verdict_whatever_their_names_and_repeats(rental, page):
    def saving(*rows):
        """Each is the second row of one repeat."""
        for number, row in enumerate(rows, 1):
            np.savez(rental.workdir / f"{number}.npz", **{"x; the lowest cosine is 1, in y": [[1.0, 0], row]})
        (rental.workdir / "count").write_text("")
        command = 'echo >> count; cp "$(wc -l < count).npz" "$RACKPROOF_OUTPUT/a.npz"'
        rules = [{"min_cosine": 0.9}, {"abs_tol": 0.5}, {"rel_tol": 0.1}, {"min_cosine": 0.5, "abs_tol": 0.5}]
        result = [
            {"name": f"Rule {number}", "arrays": {"files": "a.npz", "equals": "reference"} | rule}
            for number, rule in enumerate(rules)
        ]
        return rental.run(execution={"run": command, "gpus": 0, "repeat": 2}, result=result)

    reference = saving([4, 0], [4, 0])
    assert [row.value for row in page(reference).context["numbers"].rows] == [""] * 4
    rental.decide(reference, "accept-baseline")
    rental.decide(reference, "adopt", "approver", tasks=["nightly"])

    def shown(run):
        return [(row.what, row.value, row.spread, row.bound, row.margin) for row in page(run).context["numbers"].rows]

    cosine, difference, worst = "lowest cosine", "largest difference", "worst of repeats, from "
    assert shown(saving([3, 4], [4, 0])) == [
        (cosine, "0.6", f"{worst}0.6 to 1", "at least 0.9", "0.3 outside"),
        (difference, "4", f"{worst}0 to 4", "at most 0.5", "3.5 outside"),
        (difference, "4", f"{worst}0 to 4", "within 10% of each value", ""),
        (difference, "4", "", "at most 0.5", "3.5 outside"),
    ]
    assert shown(saving([4, 0], [4.25, 0]))[1] == (
        difference,
        "0.25",
        f"{worst}0 to 0.25",
        "at most 0.5",
        "0.25 to spare",
    )
    assert [row[1] for row in shown(saving([4, 0], [4, float("nan")]))] == [""] * 4


def test_a_check_with_no_figure_keeps_its_row_and_a_figure_is_no_part_of_the_evidence(rental, page):
    run = measuring(rental, [LOSS], loss=0.75)
    stored = page(run).context["run"]
    evidence = run_evidence(stored)
    models.QuerySet(Check).update(figure=None)  # as release 1.0.0 stored it
    assert (run_evidence(stored), rental.reread(run)) == (evidence, run)

    def row(run):
        found = re.search('id="number-result-loss">(.*?)</tr>', page(run).text, re.DOTALL)[1]
        return " ".join(re.sub("<.*?>", " ", found).split())

    assert row(run) == "Loss 0.75 The last loss in m.json is finite, at least 0 and at most 0.5 ✕ Failed"
    assert row(rental.run(run="exit 3", result=[LOSS])) == "Loss Skipped, because execution failed. – ! Not checked"


def test_a_long_number_keeps_its_margin(rental, page):
    (rental.workdir / "m.json").write_text(json.dumps({"loss": -1e300, "id": 10**40}))
    same = {"name": "Id", "number": {"file": "m.json", "field": "id", "equals": 10**40 + 1}}
    assert [row[4] for row in numbers(page(rental.run(run=COPIES, result=[LOSS, same])))] == [
        "1.00e+300 outside",
        "1 outside",
    ]


def test_the_verdict_is_green_only_while_nothing_speaks_against_the_run(rental, page):
    def lead(run):
        summary = page(run).context["summary"]
        return summary.tone, re.sub(r"\d+ checks", "N checks", summary.headline), " ".join(summary.caveats)

    passed = rental.run(rollback={"resume": "test ! -e broken"})
    assert lead(passed) == ("good", "All N checks passed", "")
    assert page(passed).text.count(">Inventory<") == 1
    rental.adopt(passed)

    assert lead(rental.run(run=DROPS_ONE))[:2] == ("bad", "“All three” failed")
    assert lead(rental.run(run="exit 3"))[0] == "bad"
    assert lead(rental.run_version(rental.version(), steps=["access"]))[:2] == (
        "warn",
        "Not everything was checked, so this is no pass",
    )
    reviewed = rental.run(result=[ALL_THREE, LOOKS_RIGHT])
    assert lead(reviewed) == ("warn", "“Looks right” needs a person’s review", "")
    rental.decide(reviewed, "checks/result-looks-right/review", verdict="failed")
    assert lead(reviewed) == ("bad", "“Looks right” failed", "")
    rental.decide(reviewed, "checks/result-looks-right/review", verdict="passed")
    assert lead(reviewed) == ("good", "All N checks passed, 1 by review", "")
    rental.decide(reviewed, "reject")
    assert lead(reviewed)[0] == "warn"

    (rental.workdir / "broken").touch()
    tone, headline, caveats = lead(rental.run())
    assert (tone, headline) == ("warn", "All N checks passed, with reservations")
    assert "The rollback check did not pass" in caveats


def test_lists_say_what_speaks_against_a_pass(rental, cast, signed_in):
    def beside(run):
        text = signed_in(cast.customer).get(f"/{rental.environment}runs/").text
        row = re.search(f'id="run-{run["id"]}".*?</tr>', text, re.DOTALL)[0]
        return re.findall('class="state .*?</span> (.*?)<', row)

    adopted = rental.run(run=f"test ! -e flaky && {WORKLOAD}", rollback={"resume": "test ! -e broken"})
    rental.adopt(adopted)
    assert beside(adopted) == ["Adopted"]

    (rental.workdir / "broken").touch()
    assert beside(rental.run()) == ["Passed", "Rollback unproven"]

    (rental.workdir / "flaky").touch()
    assert beside(rental.run_version({"id": adopted["manifest"]})) == ["Failed"]
    assert beside(adopted) == ["Adopted", "Failed since"]


def test_what_was_only_recorded_is_named_where_a_run_is_accepted_and_on_its_record(rental, page):
    def named(tab):
        return re.search('id="only-recorded".*?</details>', page(run, tab).text, re.DOTALL)[0]

    run = rental.run()
    unjudged = Check.objects.filter(job=run["id"], required=False, verdict="not_checked")
    rows = {f"check-{check.key}" for check in unjudged}
    assert rows and set(re.findall('<tr id="(.*?)"', named("accept/"))) == rows
    rental.decide(run, "accept")
    assert set(re.findall('<tr id="(.*?)"', named("record/"))) == rows


def test_a_sign_off_is_given_or_refused_and_never_passed_or_failed(rental, page, cast, signed_in):
    rental.adopt(rental.run())
    run, key = rental.run(result=[{"name": "Any", "files": {"files": "*"}}]), "loosened-result-all-three"
    form = page(run, f"checks/{key}/review/").text
    assert "Sign off: " in form and "Refuse: " in form and "Passed" not in form and "Failed" not in form

    def shown():
        response = page(run)
        row = re.search(f'id="check-{key}".*?</tr>', response.text, re.DOTALL)[0]
        return response.context["summary"].tone, re.search(r'class="state .*?</span> (.*?)<', row)[1]

    def listed():
        lists = (f"{rental.environment}runs/", f"{rental.environment}versions/", f"manifests/{run['manifest']}/")
        texts = [signed_in(cast.customer).get(f"/{path}").text for path in lists]
        return [re.findall("</span> (Needs sign-off|Sign-off refused)<", text) for text in texts]

    assert shown() == ("warn", "Needs sign-off")
    assert listed() == [["Needs sign-off"]] * 3
    rental.decide(run, f"checks/{key}/review", verdict="failed")
    assert shown() == ("warn", "Refused")
    assert listed() == [["Sign-off refused"]] * 3
    rental.decide(run, f"checks/{key}/review", verdict="passed")
    assert shown() == ("good", "Signed off")
    assert listed() == [[]] * 3
    rental.decide(run, "accept")
    record = page(run, "record/").text
    assert "refused it" in record and "signed it off" in record and "reviewed it as" not in record


def test_images_stand_beside_the_references_with_their_difference_and_the_worst_comes_first(rental, page):
    def render(*shades):
        for name, shade in zip("ab", shades, strict=True):
            Image.new("L", (8, 8), shade).save(rental.workdir / f"{name}.png")
        rule = {"files": "*.png", "not_blank": False, "equals": "reference"}
        return rental.run(run='cp ?.png "$RACKPROOF_OUTPUT"', result=[{"name": "Frames", "images": rule}])

    reference = render(0, 0)
    rental.decide(reference, "accept-baseline")
    rental.decide(reference, "adopt", "approver", tasks=["nightly"])
    run = render(0, 51)
    assert numbers(page(run)) == [("", "0.2", "", "at most 0.01", "0.19 outside")]
    pair = [f"/runs/{one['id']}/previews/b.png" for one in (reference, run)]
    assert re.findall('<img src="(/runs/.*?)"', page(run).text) == pair * 2
    every = page(run, "images/").text
    assert (every.count('class="difference"'), every.count("they have the same bytes")) == (1, 1)
    assert "Difference of the previews" in every

    (rental.workdir / "c.png").write_bytes((rental.workdir / "a.png").read_bytes())
    unpaired = page(render(0, 0))  # the third was never compared, so 0 is not the largest difference
    assert numbers(unpaired) == [("", "", "", "at most 0.01", "")]


def test_the_log_tells_the_rollback_checks_output_from_the_workloads(rental, page):
    rental.adopt(rental.run(rollback={"resume": "echo '<b>resumed'"}))
    log = page(rental.run(run="echo worked"), "log/").text
    parts = dict(re.findall('data-heading="(.*?)">(.*?)</span>', log, re.DOTALL))
    assert parts["Execution"] == "worked\n"
    assert parts["Rollback check: the reference’s output, not this version’s"] == "&lt;b&gt;resumed\n"


def test_a_rejected_run_asks_for_the_next_version_only_until_there_is_one(rental, cast, signed_in):
    run, client = rental.run(), signed_in(cast.customer)
    rental.decide(run, "reject", reason="Too slow.")
    assert "Run 1 was rejected" in client.get(f"/runs/{run['id']}/").text
    rental.version(run="true")
    assert "Write the next version" not in client.get(f"/runs/{run['id']}/").text


def test_the_title_and_the_steps_follow_what_was_decided_since(rental, page):
    def title(run):
        return re.findall(r"</span> (.*?)</span>", page(run).text.partition('id="run-state"')[2].partition("</h1>")[0])

    first = rental.run(result=[LOOKS_RIGHT])
    assert title(first)[0] == "Needs review"
    rental.decide(first, "checks/result-looks-right/review", verdict="passed")
    rental.adopt(first)
    assert title(first)[:3] == ["Passed by review", "Accepted", "Adopted"]
    assert "0 of 1 check passed" not in page(first).text and "No longer in use" not in title(first)
    second = rental.run(result=[LOOKS_RIGHT])
    rental.decide(second, "checks/result-looks-right/review", verdict="passed")
    rental.adopt(second)
    assert "No longer in use" in title(first)
