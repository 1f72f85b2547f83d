import csv
import hashlib
import io
import json

import pytest
from django.urls import reverse

from accounts.signing import current_key
from common.envelopes import INSPECTION_REPORT, open_envelope
from common.errors import Refused
from common.models import HistoryRewritten
from inspections.actions import drafts, issuing
from inspections.models import Evidence, Inspection, Photo, Report
from inspections.reports import pinned_report
from inspections.reports.document import DISCLAIMER
from orders.models import Unit
from tests.inspections.samples import GOOD_CONDITION, UUIDS, pdf_pages, phone_photo, scrollback

FILES = ["report.pdf", "report.json", "report.csv", "report.dsse.json", "photo-01.jpg"]


@pytest.fixture
def report(cast, draft, fill, issue):
    drafts.add_photos(actor=cast.operator, inspection=draft, files=[("a.jpg", phone_photo())], caption="Front")
    return issue(fill(draft))


def file(client, report, name):
    return client.get(reverse("report-file", args=[report.code, name]))


def csv_rows(client, report):
    return list(csv.DictReader(io.StringIO(file(client, report, "report.csv").content.decode("utf-8-sig"))))


def unlist(offer):
    offer.listed = False
    offer.save()


def test_a_buyer_reads_the_report_on_the_offer_without_signing_in(client, offer, report):
    assert report.get_absolute_url() in client.get(offer.get_absolute_url()).text
    page = client.get(report.get_absolute_url()).text
    printed = " ".join(pdf_pages(file(client, report, "report.pdf").content))
    for words in (report.code, DISCLAIMER, "gpu-burn", "NVLink", "ECC corr.", "ECC uncorr.", "S100", "Front", UUIDS[1]):
        assert words in page
        assert words in printed
    rows = csv_rows(client, report)
    assert [(row["UUID"], row["GPU result"], row["ECC aggregate corrected"]) for row in rows] == [
        (UUIDS[0], "passed", "0"),
        (UUIDS[1], "passed", "2"),
    ]
    assert rows[0]["Note"] == DISCLAIMER
    assert report.gpu_uuids == UUIDS


def test_the_signature_binds_the_json_the_evidence_and_the_photos(cast, signed_in, report):
    client = signed_in(cast.operator)
    signed = open_envelope(file(client, report, "report.dsse.json").json(), current_key().public_key_pem)
    assert signed["predicateType"] == INSPECTION_REPORT
    assert {subject["name"]: subject["digest"]["sha256"] for subject in signed["subject"]} == {
        name: hashlib.sha256(file(client, report, name).content).hexdigest()
        for name in ("report.json", "evidence-01.txt", "photo-01.jpg")
    }
    assert hashlib.sha256(file(client, report, "report.json").content).hexdigest() == report.sha256


@pytest.mark.parametrize("simulated", [True, False])
def test_simulated_data_is_marked_on_every_form(cast, client, offer, draft, issue, simulated):
    files = [("terminal.txt", scrollback().encode())]
    drafts.import_evidence(actor=cast.operator, inspection=draft, files=files, simulated=simulated)
    report = issue(draft)

    pages = pdf_pages(file(client, report, "report.pdf").content)
    marks = [
        "Simulated." in client.get(report.get_absolute_url()).text,
        "Simulated" in client.get(offer.get_absolute_url()).text,
        *("SIMULATED" in page for page in pages),
        file(client, report, "report.json").json()["simulated"],
        *(row["Simulated"] == "yes" for row in csv_rows(client, report)),
        open_envelope(report.envelope, current_key().public_key_pem)["predicate"]["simulated"],
    ]
    assert len(pages) > 1
    assert set(marks) == {simulated}


def test_hostile_text_stays_text(cast, client, draft, fill, issue):
    markup = '#panic("ran") $x$ ] *bold* <script>alert(1)</script> #read("/etc/passwd")'
    changes = {
        "notes": f"{markup}\nМосква 東京 \u202e{'W' * 300}",
        "manufacturer": '=HYPERLINK("x")',
        "model": "a;@SUM(1)",
    }
    changes |= {"condition": GOOD_CONDITION | {"fans": {"state": "worn", "note": markup}}}
    report = issue(fill(draft, **changes))

    printed = " ".join(pdf_pages(file(client, report, "report.pdf").content))
    assert markup in printed
    assert "Москва" in printed
    assert "<script>alert" not in client.get(report.get_absolute_url()).text
    assert "\u202e" not in report.source
    row = csv_rows(client, report)[0]
    assert (row["Manufacturer"], row["Model"], row["Serial"]) == ('\'=HYPERLINK("x")', "a;'@SUM(1)", "'0324018045603")


@pytest.mark.parametrize("published", [True, False])
def test_raw_output_reaches_buyers_only_when_staff_publish_it(client, draft, fill, issue, published):
    report = issue(fill(draft, publish_evidence=published))
    assert "rack-secret-7" not in report.source + client.get(report.get_absolute_url()).text
    assert "terminal.txt" not in report.source

    response = file(client, report, "evidence-01.txt")

    assert response.status_code == (200 if published else 404)
    if published:
        assert response["Content-Type"] == "application/octet-stream"
        assert response["Content-Disposition"].startswith("attachment")


@pytest.mark.parametrize(
    "change",
    [
        lambda report: report.save(),
        lambda report: report.delete(),
        lambda report: Report.objects.update(verdict="failed"),
        lambda report: report.inspection.save(),
        lambda report: Inspection.objects.update(notes="Later"),
        lambda report: Inspection.objects.all().delete(),
        lambda report: Evidence.objects.update(sha256=""),
        lambda report: report.inspection.evidence.get().delete(),
        lambda report: report.inspection.photos.all().delete(),
        lambda report: Photo.objects.create(inspection=report.inspection, file="x"),
    ],
)
def test_no_code_can_change_an_issued_report(report, change):
    with pytest.raises(HistoryRewritten):
        change(report)


def test_the_api_refuses_changes_and_later_records_leave_the_report_alone(cast, api, client, offer, unit, report):
    calls, args = api(cast.operator), [report.inspection_id]
    before = [file(client, report, name).content for name in FILES]
    refusals = [
        calls.patch(reverse("api:inspection", args=args), {"notes": "Later"}),
        calls.delete(reverse("api:inspection", args=args)),
        calls.post(reverse("api:inspection-import", args=args), {"text": scrollback(1)}),
        calls.post(reverse("api:inspection-issue", args=args)),
    ]
    assert [response.json()["code"] for response in refusals] == ["report_issued"] * 4
    assert "The offer has changed" not in client.get(offer.get_absolute_url()).text

    unit.name, offer.gpu_model = "Renamed", "B200"
    unit.save()
    offer.save()

    assert [file(client, report, name).content for name in FILES] == before
    assert "The offer has changed" in client.get(offer.get_absolute_url()).text


def test_a_correction_supersedes_and_the_old_report_says_so(cast, client, offer, report, issue):
    copy = issuing.correct_report(actor=cast.operator, report=report)
    drafts.edit_draft(actor=cast.operator, inspection=copy, model="Corrected")
    later = issue(copy)

    assert later.document["supersedes"] == {"reference": report.code, "verdict": "passed", "sha256": report.sha256}
    for part in ("evidence", "photos", "gpus"):
        assert later.document[part] == report.document[part]
    assert later.code in client.get(report.get_absolute_url()).text
    assert "SUPERSEDED" in pdf_pages(file(client, report, "report.pdf").content)[0]
    assert file(client, report, "report.json").content == report.source.encode()
    assert report.code not in client.get(offer.get_absolute_url()).text
    with pytest.raises(Refused, match="superseded"):
        issuing.correct_report(actor=cast.operator, report=report)
    assert not Inspection.objects.filter(report=None).exists()


def test_delivery_pins_the_report_of_its_day(cast, api, signed_in, request, offer, unit, report, fill, issue):
    pinned = issue(issuing.correct_report(actor=cast.operator, report=report))
    order = request.getfixturevalue("delivered")
    later = issue(fill(drafts.open_draft(actor=cast.operator, unit=unit), scrollback(uncorrected=1)))
    unlist(offer)

    assert pinned_report(order.deliveries.get()) == pinned
    url = reverse("api:order-report", args=[order.code])
    assert api(cast.viewer).get(url).json()["reference"] == pinned.code
    assert api(cast.outsider).get(url).status_code == 404
    customer = signed_in(cast.customer)
    page = customer.get(f"/orders/{order}/hardware/").text
    assert page.index(pinned.code) < page.index("Issued since delivery") < page.index(later.code)
    assert [customer.get(each.get_absolute_url()).status_code for each in (report, pinned, later)] == [404, 200, 200]
    assert api(cast.outsider).get(reverse("api:reports")).json()["results"] == []
    assert cast.team.name not in later.source
    assert order.code not in later.source


def test_a_report_issued_after_delivery_is_not_pinned(delivered, draft, fill, issue):
    issue(fill(draft))
    assert pinned_report(delivered.deliveries.get()) is None


def test_a_link_opens_one_report_until_it_is_revoked(cast, api, client, offer, report):
    unlist(offer)
    calls, url = api(cast.operator), reverse("api:report-links", args=[report.code])
    assert api(cast.billing).post(url).status_code == 403
    assert api(cast.outsider).post(url).status_code == 404
    link, other = (calls.post(url, {"label": "A reseller"}).json() for _ in range(2))

    def statuses(address):
        return {client.get(address + name).status_code for name in ["", *FILES]}

    assert statuses(link["url"]) == {200}
    assert f"{link['url'].split('/')[-2]}/photo-01.jpg" in client.get(link["url"]).text
    assert "A reseller" not in client.get(link["url"]).text
    assert client.get(link["url"] + "evidence-01.txt").status_code == 404
    assert {file(client, report, name).status_code for name in FILES} == {404}
    assert client.get(report.get_absolute_url()).status_code == 404

    assert calls.post(reverse("api:report-link-revoke", args=[report.code, link["id"]])).json()["url"] is None

    assert statuses(link["url"]) == {410}
    for name in ["", *FILES]:
        page = client.get(link["url"] + name).text
        assert "has revoked this link" in page
        assert not [told for told in (report.code, report.unit.name, "A reseller", "Passed") if told in page]
    assert statuses(link["url"].replace("/shared/", "/shared/x")) == {404}
    assert statuses(other["url"]) == {200}


def test_share_links_are_shown_only_to_staff(cast, api, client, signed_in, report):
    staff = signed_in(cast.operator)
    page = staff.post(reverse("report-share", args=[report.code]), follow=True).text
    token = report.links.get().token
    assert token in page
    assert token not in client.get(report.get_absolute_url()).text
    assert api(cast.admin).get(reverse("api:report-links", args=[report.code])).status_code == 403


def test_the_api_lists_reports_and_serves_each_file_it_names(cast, api, offer, report):
    calls = api(cast.outsider)
    [row] = calls.get(reverse("api:reports"), {"offer": offer.pk, "current": True}).json()["results"]
    assert (row["reference"], row["superseded_by"]) == (report.code, None)
    files = calls.get(reverse("api:report", args=[report.code.lower()])).json()["files"]
    assert {name: calls.get(url).status_code for name, url in files.items()} == dict.fromkeys(FILES, 200)


def test_what_a_tool_says_loses_the_hosts_address_and_its_control_characters(unit, closed_host, draft, fill, issue):
    unit.servers.update(host=closed_host(address="gpu7.example.com"))
    card = {"gpu": 0, "asic": {"market_name": "MI300X at GPU7.example.com \ud800\x00"}, "vram": {"size": "196592 MB"}}
    unit.offer.vendor = "amd"
    unit.offer.save()

    report = issue(fill(draft, json.dumps([card])))

    assert report.document["gpus"][0]["model"].startswith("MI300X at [host]")
    assert "example.com" not in report.source
    assert "\\u0000" not in report.source


def test_each_photo_is_captioned_until_the_report_is_issued(cast, api, signed_in, client, draft, fill, issue):
    files = [(name, phone_photo("JPEG")) for name in "ab"]
    one, two = drafts.add_photos(actor=cast.operator, inspection=fill(draft), files=files, caption="Both")
    pages, calls = signed_in(cast.operator), api(cast.operator)
    page, call = (
        reverse("draft-photo-caption", args=[draft.pk, one.pk]),
        reverse("api:draft-photo", args=[draft.pk, two.pk]),
    )
    assert page in pages.get(draft.get_absolute_url()).text
    assert pages.post(page, {"caption": "Front <b>panel"}).url == f"{draft.get_absolute_url()}#photos"
    assert calls.patch(call, {"caption": "x" * 201}).status_code == 400
    assert api(cast.billing).patch(call, {"caption": "Mine"}).status_code == 403
    assert calls.patch(call, {"caption": "Rear fans"}).json()["caption"] == "Rear fans"

    report = issue(draft)

    assert calls.patch(call, {"caption": "Later"}).json()["code"] == "report_issued"
    assert pages.post(page, {"caption": "Later"}).status_code == 409
    assert [photo["caption"] for photo in report.document["photos"]] == ["Front <b>panel", "Rear fans"]
    assert "Front &lt;b&gt;panel" in client.get(report.get_absolute_url()).text
    assert "Rear fans" in " ".join(pdf_pages(file(client, report, "report.pdf").content))


def test_a_units_serial_is_copied_into_its_report(cast, client, unit, issue):
    Unit.objects.update(serial="0042017")
    report = issue(drafts.open_draft(actor=cast.operator, unit=unit))
    assert report.document["serials"] == [{"part": "Server", "serial": "0042017"}]
    assert "0042017" in client.get(report.get_absolute_url()).text
    assert "0042017" in " ".join(pdf_pages(file(client, report, "report.pdf").content))


@pytest.mark.parametrize(
    "carried, added", [(("Chassis", "S100"), True), (("Chassis", "0042017"), False), (("Server", ""), False)]
)
def test_labels_that_are_carried_forward_gain_the_units_serial_once(carried, added):
    labels = [dict(zip(("part", "serial"), carried, strict=True))]
    own = [{"part": "Server", "serial": "0042017"}] * added
    assert drafts.with_own_serial(Unit(serial="0042017"), labels) == own + labels
