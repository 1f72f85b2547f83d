"""What a unit's current report means for renting it out."""

from datetime import timedelta

import pytest

from common.errors import Refused
from inspections.actions import drafts, issuing
from inspections.reports import current_report
from orders import actions
from tests.inspections.samples import GOOD_CONDITION, UUIDS, scrollback

DEFECTIVE = {"condition": GOOD_CONDITION | {"fans": {"state": "defective", "note": "Fan 2 is seized."}}}
DEAD = {"power": "fails", "power_note": "Both supplies are dead."}


def stock(api, cast, offer):
    answer = api(cast.customer).get(f"/api/v1/offers/{offer.pk}/").json()
    return answer["stock"], answer["stock_not_inspected"], answer["stock_failed"]


@pytest.mark.parametrize("fault", [DEFECTIVE, DEAD])
@pytest.mark.parametrize("uncorrected", [0, 3])
def test_a_unit_that_failed_as_a_whole_leaves_the_stock(cast, unit, draft, fill, issue, fault, uncorrected):
    report = issue(fill(draft, scrollback(uncorrected), **fault))
    assert [report.code in gpu.quarantine_reason for gpu in unit.gpus.all()] == [True, True]


def test_one_failed_gpu_leaves_the_others_in_stock(unit, draft, fill, issue):
    issue(fill(draft, scrollback(uncorrected=3)))
    assert unit.gpus.filter(quarantined_at=None).count() == 1


@pytest.mark.parametrize("verdict, words", [(None, "not inspected"), ("failed", "failed inspection"), ("passed", "")])
def test_wherever_a_unit_is_available_a_missing_or_failed_inspection_is_said(
    api, client, signed_in, cast, order, offer, unit, draft, fill, issue, verdict, words
):
    if verdict:
        issue(fill(draft, **DEFECTIVE if verdict == "failed" else {}))
    if verdict == "failed":
        actions.release_from_quarantine(actor=cast.operator, unit=unit, reason="The fan was replaced.")
    assert stock(api, cast, offer) == (1, verdict is None, verdict == "failed")
    assert api(cast.operator).get(f"/api/v1/units/{unit.pk}/").json()["report_verdict"] == verdict
    staff = signed_in(cast.operator)
    pages = [client.get("/offers/"), client.get(offer.get_absolute_url()), staff.get("/units/")]
    for page in [*pages, staff.get(unit.get_absolute_url()), staff.get(f"/orders/{order.code}/deliver/")]:
        assert [said for said in ("not inspected", "failed inspection") if said in page.text] == [words] * bool(words)


def test_a_unit_that_passed_is_held_before_one_that_was_never_inspected(cast, offer, unit, report):
    actions.add_unit(actor=cast.operator, offer=offer, name="a-new-one")
    order = actions.place_order(actor=cast.customer, team=cast.team, offer=offer, days=3, preset="custom")
    assert {gpu.unit for gpu in order.allocated_gpus()} == {unit}


@pytest.mark.parametrize("fault", [DEFECTIVE, DEAD])
def test_a_failed_report_never_says_that_no_check_failed(draft, fill, issue, fault):
    listed = "".join(f"GPU {index}: NVIDIA H100 80GB HBM3 (UUID: {uuid})\n" for index, uuid in enumerate(UUIDS))
    report = issue(fill(draft, listed, **fault))
    assert report.verdict == "failed"
    assert "could not be fully checked" in report.document["summary"]
    assert "No check failed" not in report.source


def test_an_older_inspection_does_not_supersede_a_newer_one(cast, unit, draft, fill, issue):
    today = draft.inspected_on
    failed = issue(fill(draft, inspected_on=today - timedelta(5), **DEFECTIVE))
    older = fill(drafts.open_draft(actor=cast.operator, unit=unit), inspected_on=today - timedelta(6))
    with pytest.raises(Refused, match=failed.code):
        issue(older)
    assert current_report(unit) == failed
    later = issue(drafts.edit_draft(actor=cast.operator, inspection=older, inspected_on=today))

    correction = issuing.correct_report(actor=cast.operator, report=later)
    with pytest.raises(Refused, match=failed.code):
        issue(drafts.edit_draft(actor=cast.operator, inspection=correction, inspected_on=today - timedelta(6)))
    corrected = issue(drafts.edit_draft(actor=cast.operator, inspection=correction, inspected_on=today - timedelta(5)))
    assert current_report(unit) == corrected
