"""One step takes a first run through its baseline reviews, and through no other."""

import pytest

from tests.support.qualifying import ALL_THREE, LOOKS_RIGHT, WORKLOAD

SAME = {"name": "Same", "identical": {"files": "*.txt"}}
LOSS = {"name": "Loss", "number": {"file": "m.jsonl", "field": "loss", "equals": "reference"}}
pytestmark = pytest.mark.slow


def run_with(rental, *result, last="0.5"):
    rows = f"""printf '{{"loss": 1}}\\n{{"loss": {last}}}\\n' > "$RACKPROOF_OUTPUT/m.jsonl" """
    return rental.run(run=f"{WORKLOAD}; {rows}", result=[ALL_THREE, *result])


def test_the_page_reviews_each_first_value_and_accepts(rental, client, cast):
    run = run_with(rental, SAME, LOSS)
    assert (run["can_be_baseline"], rental.refusal(run, "accept")) == (True, "checks_open")
    assert "accept --baseline" in rental.decide(run, "accept", status=409)["detail"]
    rental.decide(run, "accept-baseline", "colleague", 403)
    client.force_login(cast.customer)
    page = f"/runs/{run['id']}/accept-baseline/"
    assert page in client.get(f"/runs/{run['id']}/").text
    assert client.post(page, {"reason": "As on the old host."}).status_code == 302
    decisions = [(one["kind"], one["check"]) for one in rental.reread(run)["decisions"]]
    assert decisions == [("review", "result-same"), ("review", "result-loss"), ("accept", "")]

    rental.decide(run, "adopt", "approver", tasks=["nightly"])
    renamed = run_with(rental, SAME, LOSS, LOSS | {"name": "Another"})
    assert (renamed["can_be_baseline"], rental.refusal(renamed, "accept-baseline")) == (False, "checks_open")
    assert "--baseline" not in rental.decide(renamed, "accept", status=409)["detail"]


@pytest.mark.parametrize("other", ["a review", "a doubt", "someone else's"])
def test_nothing_else_is_waved_through(rental, cast, other):
    criterion = {"a review": LOOKS_RIGHT, "a doubt": LOSS, "someone else's": LOSS | {"owner": cast.colleague.email}}
    run = run_with(rental, SAME, criterion[other], last="null" if other == "a doubt" else "0.5")
    status, code = (403, "not_check_owner") if other == "someone else's" else (409, "checks_open")
    assert rental.decide(run, "accept-baseline", status=status)["code"] == code
    assert rental.reread(run)["decisions"] == []
