import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from inspections.actions import drafts, issuing
from inspections.reports import document
from orders.actions import add_unit
from orders.stock import gpus_with_state
from tests.inspections.samples import UUIDS, scrollback

OTHER = "GPU-99999999-42be-4c19-8e07-5b6f90a1c2d0"
REMAPPED = (
    "$ nvidia-smi --query-gpu=index,remapped_rows.pending,remapped_rows.failure --format=csv,noheader\n1, No, No\n"
)
LOWERED = "$ nvidia-smi --query-gpu=index,power.limit,power.default_limit --format=csv,noheader\n0, 400 W, 700 W\n"


@pytest.fixture
def inspected(cast, fill, issue):
    return lambda unit, output=None: issue(fill(drafts.open_draft(actor=cast.operator, unit=unit), output))


@pytest.fixture
def more(cast, offer):
    return lambda name: add_unit(actor=cast.operator, offer=offer, name=name)


@pytest.fixture
def read(cast, api):
    client = api(cast.billing)
    return lambda name, *args, **query: client.get(reverse(f"api:{name}", args=args), query).json()


def test_the_fleet_shows_the_current_report_and_a_failed_gpu_is_quarantined(unit, more, inspected, read):
    more("spare")
    inspected(unit)
    report = inspected(unit, scrollback(uncorrected=1) + LOWERED)

    first, spare = read("fleet")["results"]

    assert (first["verdict"], first["report"], spare["verdict"]) == ("failed", report.code, "not_inspected")
    assert [(gpu["state"], gpu["verdict"], gpu["flagged"]) for gpu in first["gpus"] + spare["gpus"]] == [
        ("available", "needs_review", True),
        ("quarantined", "failed", False),
        *[("available", "not_inspected", False)] * 2,
    ]
    assert first["gpus"][0]["result"]["flags"][0]["key"] == "power-limit"


@pytest.mark.parametrize(
    "query, units, gpus",
    [
        ({}, ["server-01", "spare"], 4),
        ({"q": "SPARE h100"}, ["spare"], 2),
        ({"q": "7e92b4c1"}, ["server-01"], 1),
        ({"q": "%"}, [], 0),
        ({"state": "quarantined"}, ["server-01"], 1),
        ({"verdict": "not_inspected"}, ["spare"], 2),
        ({"flagged": "true"}, ["server-01"], 1),
        ({"flagged": "false"}, ["spare"], 3),
    ],
)
@pytest.mark.slow
def test_pages_and_calls_find_the_same(cast, signed_in, unit, more, inspected, read, query, units, gpus):
    more("spare")
    unit.gpus.filter(index=1).update(uuid=UUIDS[1].upper())
    inspected(unit, scrollback(uncorrected=1) + LOWERED)
    pages = signed_in(cast.billing)

    assert [row["name"] for row in read("fleet", **query)["results"]] == units
    assert [row.name for row in pages.get(reverse("fleet"), query).context["page"]] == units
    assert len(read("fleet-gpus", **query)["results"]) == gpus
    assert len(pages.get(reverse("fleet-gpus"), query).context["page"]) == gpus


def test_a_filter_that_makes_no_sense_finds_nothing(cast, signed_in, unit, read):
    assert read("fleet", state="melted")["status"] == 400
    assert "Nothing matches" in signed_in(cast.billing).get(reverse("fleet"), {"q": "a\0"}).text


@pytest.mark.parametrize("query", ["", "page=1", "q=&state="])
def test_an_empty_fleet_says_how_to_begin_unless_it_is_filtered(cast, signed_in, query):
    assert "No units yet" in signed_in(cast.billing).get(f"{reverse('fleet')}?{query}").text


def test_a_gpu_that_was_swapped_in_does_not_inherit_its_slots_pass(cast, signed_in, unit, inspected, read):
    inspected(unit)
    unit.gpus.filter(index=1).update(uuid=OTHER)

    assert [gpu["verdict"] for gpu in read("fleet-gpus")["results"]] == ["passed", "not_inspected"]
    assert "does not cover 1 GPU." in signed_in(cast.billing).get(reverse("fleet")).text
    assert read("gpu-history", OTHER)["history"] == []


def test_a_gpu_is_followed_across_units_and_a_correction_is_drawn_once(
    cast, signed_in, unit, more, inspected, issue, read
):
    inspected(unit)
    second = more("second")
    second.gpus.filter(index=0).update(uuid=UUIDS[1])
    issue(issuing.correct_report(actor=cast.operator, report=inspected(second, scrollback(uncorrected=3))))

    card = read("gpu-history", UUIDS[1].upper())

    assert (card["slot"]["unit_name"], card["slot"]["index"], card["slot"]["verdict"]) == ("second", 0, "failed")
    assert [(row["unit_name"], row["verdict"], row["corrected"]) for row in card["history"]] == [
        ("second", "failed", False),
        ("second", "failed", True),
        ("server-01", "passed", False),
    ]
    points = signed_in(cast.billing).get(reverse("gpu-history", args=[UUIDS[1]])).context["gpu"].points
    keys = ("ecc_corrected", "ecc_uncorrected", "burn_gflops")
    assert [[at["values"][key] for key in keys] for at in points] == [[2, 0, 50300], [2, 3, 50300]]
    assert read("gpu-history", OTHER)["status"] == 404


def test_a_counter_that_was_not_measured_is_a_gap_and_not_zero(cast, signed_in, unit, inspected):
    inspected(unit, scrollback().replace("0, 0, 2, 0", "[N/A], [N/A], [N/A], [N/A]"))
    gpu = signed_in(cast.billing).get(reverse("gpu-history", args=[UUIDS[1]])).context["gpu"]
    [point], [row] = gpu.points, gpu.history
    assert set(point["values"]) == {"memory_mib", "burn_gflops", "max_temperature_c"}
    assert [text for _, text in row.figures] == ["50,300", "63", "N/A", "N/A"]


def test_only_staff_see_the_fleet(cast, api, signed_in, report):
    for name, args, refusal in [("fleet", [], 403), ("fleet-gpus", [], 403), ("gpu-history", [UUIDS[0]], 404)]:
        for who, status in [(cast.approver, 200), (cast.admin, refusal), (cast.superuser, refusal)]:
            assert signed_in(who).get(reverse(name, args=args)).status_code == status
            assert api(who).get(reverse(f"api:{name}", args=args)).status_code == status


@pytest.mark.slow
def test_more_hardware_takes_no_more_queries_and_paging_loses_none(cast, api, signed_in, unit, more, inspected):
    pages, calls = signed_in(cast.billing), api(cast.billing)

    def counts():
        for name, args in [("fleet", []), ("fleet-gpus", []), ("inspections", []), ("gpu-history", [UUIDS[0]])]:
            for client, prefix in [(pages, ""), (calls, "api:")]:
                with CaptureQueriesContext(connection) as queries:
                    assert client.get(reverse(prefix + name, args=args)).status_code == 200
                yield len(queries)

    def grow(names):
        for each in map(more, names):
            inspected(each)
            drafts.open_draft(actor=cast.operator, unit=each)

    grow("a")
    list(counts())  # a token's first use is recorded
    few = list(counts())
    grow("bcd")
    assert list(counts()) == few

    seen, url = [], reverse("api:fleet-gpus") + "?limit=3"
    while url:
        page = calls.get(url).json()
        seen, url = seen + [(gpu["unit_name"], gpu["index"]) for gpu in page["results"]], page["next"]
    assert seen == [(name, index) for name in [*"abcd", unit.name] for index in (0, 1)]


def test_reports_and_drafts_are_searched(cast, signed_in, unit, more, inspected, read):
    old, new = inspected(unit), inspected(unit, scrollback(uncorrected=1))
    draft = drafts.open_draft(actor=cast.operator, unit=more("spare"))
    client = signed_in(cast.billing)

    def found(**query):
        context = client.get(reverse("inspections"), query).context
        assert [row["reference"] for row in read("reports", **query)["results"]] == [r.code for r in context["page"]]
        return [*context["drafts"], *context["page"]]

    assert found(q="spare") == [draft]
    assert found(q=UUIDS[0].upper()) == [new, old]
    assert found(q="server", verdict="passed") == [old]
    assert found(q="server", current="true") == [new]


def test_a_report_shows_on_the_offers_that_rent_out_part_of_its_unit(client, offer, unit, report):
    offer.listed = False
    offer.save()
    offer.pk, offer._state.adding, offer.name, offer.gpu_count, offer.listed = None, True, "One H100", 1, True
    offer.save()
    assert client.get(report.get_absolute_url()).status_code == 404

    unit.smaller_offers.add(offer)

    assert report.code in client.get(offer.get_absolute_url()).text
    assert client.get(report.get_absolute_url()).status_code == 200


def test_old_evidence_stays_old_in_a_correction_and_when_imported_again(cast, unit, report, inspected, issue, fill):
    then = timezone.now()
    corrected = issue(issuing.correct_report(actor=cast.operator, report=report))
    again = inspected(unit)
    fresh = inspected(unit, scrollback().replace("50100", "50150"))

    assert [document.gathered_at(each.inspection) > then for each in (corrected, again, fresh)] == [False, False, True]


def test_reclaimed_gpus_come_back_only_with_a_fresh_report(request, cast, unit, report, inspected, issue):
    from orders.actions import end_rental, record_revocation, record_wipe
    from orders.models import Reclaim

    end_rental(actor=cast.operator, order=request.getfixturevalue("delivered"), reason="Done")
    reclaim = Reclaim.objects.get()
    record_revocation(actor=cast.operator, reclaim=reclaim)
    record_wipe(actor=cast.operator, reclaim=reclaim, note="Reinstalled")

    issue(issuing.correct_report(actor=cast.operator, report=report))
    assert {gpu.state for gpu in gpus_with_state()} == {"reclaiming"}

    inspected(unit, scrollback().replace("50100", "50150"))
    assert {gpu.state for gpu in gpus_with_state()} == {"available"}


def test_an_old_memory_error_fails_a_gpu_only_when_the_count_has_risen(cast, unit, inspected, issue):
    assert [inspected(unit, scrollback(old=1) + REMAPPED).verdict for _ in range(2)] == ["needs_review"] * 2
    report = inspected(unit, scrollback(old=3) + REMAPPED)
    for _ in range(2):
        report = issue(issuing.correct_report(actor=cast.operator, report=report))
        assert report.verdict == "failed"
        assert "2 uncorrected memory errors since its last report" in report.document["gpus"][1]["reason"]
