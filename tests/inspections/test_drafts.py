import hashlib

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from inspections.actions import drafts
from inspections.models import Inspection, Report
from inspections.reports import document
from tests.inspections.samples import GOOD_CONDITION, phone_photo, scrollback

FORM = {"inspected_on": "2026-01-05", "power": "on"} | dict.fromkeys(GOOD_CONDITION, "good")


def limits(content):
    return {limit["check"]: limit["reason"] for limit in content["limits"]}


@pytest.mark.parametrize(
    "changes, verdict",
    [
        ({}, "passed"),
        ({"condition": {"chassis": {"state": "worn", "note": "Scuffed lid"}}}, "passed"),
        ({"serials": [{"part": "Chassis", "serial": ""}]}, "passed"),
        ({"condition": {"fans": {"state": "defective", "note": "Fan 3 is seized"}}}, "failed"),
        ({"condition": {"fans": {"state": "not_checked", "note": ""}}}, "not_checked"),
        ({"power": "fails", "power_note": "No standby light"}, "failed"),
        ({"power": "unavailable", "power_note": "No feed"}, "not_checked"),
        ({"power": "not_tried"}, "not_checked"),
        ({"as_lot": True}, "not_checked"),
    ],
)
def test_what_staff_saw_counts_beside_sound_gpus(cast, draft, fill, changes, verdict):
    draft = drafts.edit_draft(actor=cast.operator, inspection=fill(draft), **changes)
    assert document.build(draft)["verdict"] == verdict


def test_good_looks_do_not_save_a_bad_gpu(draft, fill):
    content = document.build(fill(draft, scrollback(uncorrected=1)))
    assert content["verdict"] == "failed"
    assert [gpu["verdict"] for gpu in content["gpus"]] == ["passed", "failed"]


def test_good_looks_alone_are_no_pass(cast, draft):
    draft = drafts.edit_draft(actor=cast.operator, inspection=draft, power="on", condition=GOOD_CONDITION)
    content = document.build(draft)
    assert content["verdict"] == "not_checked"
    assert limits(content)["gpu-burn"] == "No tool output was gathered or imported."


def test_all_of_a_unit_is_expected_even_when_the_offer_rents_out_part(draft, fill, unit):
    unit.gpus.create(index=2, number=2, server=unit.servers.get())
    assert document.build(fill(draft))["verdict"] == "failed"


def test_an_unpowered_lot_states_why_nothing_was_checked(cast, signed_in, draft, issue):
    typed = {"power": "unavailable", "power_note": "No three-phase feed", "as_lot": "on"}
    typed |= {"serials": "Rack: R-17\r\n\r\nPDU A\t0042\r\nPDU B:", "limits": "Cabling: Still wrapped: not opened"}
    assert signed_in(cast.operator).post(reverse("inspection-edit", args=[draft.pk]), FORM | typed).status_code == 302

    report = issue(draft)

    assert (report.verdict, report.gpu_uuids) == ("not_checked", [])
    assert [row["serial"] for row in report.document["serials"]] == ["R-17", "0042", ""]
    stated = limits(report.document)
    assert stated["Power-on"] == "It could not be powered. No three-phase feed."
    assert stated["Serial number: PDU B"] == "No label."
    assert stated["Cabling"] == "Still wrapped: not opened"
    assert "as a lot" in stated["Tests of each part"]
    assert all("not running" in stated[check] for check in ("gpu-burn", "NVLink", "ECC"))


@pytest.mark.parametrize(
    "typed, message",
    [
        ({"fans": "defective"}, "Fans: say in the note what was seen."),
        ({"power": "unavailable"}, "say in the note why"),
        ({"serials": "Chassis: 1\nno colon here"}, "Line 2 should look like"),
        ({"inspected_on": "2999-01-01"}, "in the future"),
    ],
)
def test_a_refused_edit_keeps_what_was_typed(cast, signed_in, draft, typed, message):
    response = signed_in(cast.operator).post(
        reverse("inspection-edit", args=[draft.pk]), FORM | typed | {"notes": "A long story"}
    )
    assert response.status_code == 400
    assert message in response.text
    assert "A long story" in response.text
    assert Inspection.objects.get().notes == ""


def test_the_api_refuses_a_misspelt_part_and_changes_only_what_is_named(cast, api, draft, fill):
    client, url = api(cast.operator), reverse("api:inspection", args=[fill(draft).pk])
    seized = {"state": "defective", "note": "Seized"}
    assert (
        client.patch(url, {"condition": {"fan": seized}}).json()["detail"] == "condition.fan: There is no such field."
    )

    changed = client.patch(url, {"condition": {"fans": seized}}).json()

    assert changed["condition"] == GOOD_CONDITION | {"fans": seized}
    assert (changed["power"], changed["document"]["verdict"]) == ("on", "failed")


@pytest.mark.parametrize("way", ["paste", "upload", "api text", "api file"])
def test_every_way_in_gives_the_same_results(cast, signed_in, api, draft, way):
    data = scrollback().replace("\n", "\r\n").encode("utf-16")
    upload = SimpleUploadedFile("rack-secret-7.log", data)
    page, call = (reverse(name, args=[draft.pk]) for name in ("inspection-import", "api:inspection-import"))
    response = {
        "paste": lambda: signed_in(cast.operator).post(page, {"text": scrollback()}),
        "upload": lambda: signed_in(cast.operator).post(page, {"uploads": upload}),
        "api text": lambda: api(cast.operator).post(call, {"text": scrollback()}),
        "api file": lambda: api(cast.operator).post(call, {"file": upload}, "multipart", HTTP_IDEMPOTENCY_KEY="1"),
    }[way]()

    assert response.status_code in (201, 302), response.text
    assert response.status_code == 201 or response.url == draft.get_absolute_url()
    assert [gpu["verdict"] for gpu in document.build(draft)["gpus"]] == ["passed", "passed"]
    row = draft.evidence.get()
    download = signed_in(cast.billing).get(reverse("draft-evidence", args=[draft.pk, row.pk]))
    assert download.content == (data if way in ("upload", "api file") else scrollback().encode())
    assert hashlib.sha256(download.content).hexdigest() == row.sha256
    assert download["Content-Disposition"].startswith("attachment")


@pytest.mark.parametrize(
    "text, message", [("Dear team, all is well.", "gpu-burn"), ("numpy==2.1.0\ntorch==2.4.0\n", "list of packages")]
)
def test_a_paste_that_is_no_gpu_output_is_refused_and_kept(cast, signed_in, draft, text, message):
    response = signed_in(cast.operator).post(reverse("inspection-import", args=[draft.pk]), {"text": text})
    assert response.status_code == 400
    assert message in response.context["form"].non_field_errors()[0]
    assert text in response.text
    assert not draft.evidence.exists()


def test_output_past_the_limit_is_refused(cast, api, draft):
    upload = SimpleUploadedFile("big.log", b"\n" * (32 * 2**20 + 1))
    response = api(cast.operator).post(reverse("api:inspection-import", args=[draft.pk]), {"file": upload}, "multipart")
    assert (response.status_code, response.json()["detail"]) == (413, "big.log is larger than the limit of 32 MiB.")


def test_imported_output_can_be_removed_on_the_record(cast, api, signed_in, draft, fill):
    client, row = api(cast.operator), fill(draft).evidence.get()
    again = client.post(reverse("api:inspection-import", args=[draft.pk]), {"text": scrollback()})
    assert again.json()["code"] == "evidence_twice"

    assert client.delete(reverse("api:draft-evidence", args=[draft.pk, row.pk])).status_code == 204

    assert client.get(reverse("api:inspection", args=[draft.pk])).json()["document"]["verdict"] == "not_checked"
    assert "Removed terminal.txt" in signed_in(cast.operator).get(draft.unit.get_absolute_url()).text


def test_a_unit_has_one_draft_until_it_is_discarded(cast, api, draft, fill):
    client, url = api(cast.operator), reverse("api:inspection-open", args=[draft.unit_id])
    drafts.add_photos(actor=cast.operator, inspection=fill(draft), files=[("a.jpg", phone_photo())])
    assert client.post(url).json()["code"] == "draft_open"
    assert client.delete(reverse("api:inspection", args=[draft.pk])).status_code == 204
    assert client.post(url).status_code == 201


def test_nobody_issues_a_draft_that_changed_behind_them(cast, signed_in, draft, fill):
    client, url = signed_in(cast.operator), reverse("inspection-issue", args=[draft.pk])
    seen = client.get(url).context["revision"]
    fill(draft)

    stale = client.post(url, {"revision": seen})

    assert stale.status_code == 409
    assert not Report.objects.exists()
    assert client.post(url, {"revision": stale.context["revision"]}).url == Report.objects.get().get_absolute_url()


@pytest.mark.parametrize(
    "who, reads, changes",
    [
        ("operator", 200, 201),
        ("billing", 200, 403),
        ("approver", 200, 403),
        ("admin", 404, 404),
        ("superuser", 404, 404),
    ],
)
def test_staff_read_drafts_and_operations_change_them(cast, api, signed_in, draft, fill, who, reads, changes):
    calls, pages = api(getattr(cast, who)), signed_in(getattr(cast, who))
    row = fill(draft).evidence.get()
    for name, args in [("inspection", []), ("inspection-preview", []), ("draft-evidence", [row.pk])]:
        assert pages.get(reverse(name, args=[draft.pk, *args])).status_code == reads
        assert calls.get(reverse(f"api:{name}", args=[draft.pk, *args])).status_code == reads
    assert pages.get(reverse("inspections")).status_code == (200 if reads == 200 else 403)
    assert calls.get(reverse("api:inspections")).status_code == (200 if reads == 200 else 403)
    for name in ("edit", "import", "photos", "issue", "discard"):
        assert pages.get(reverse(f"inspection-{name}", args=[draft.pk])).status_code == (
            200 if changes == 201 else changes
        )
    assert pages.get(reverse("report", args=[draft.code])).status_code == 404

    photo = {"file": SimpleUploadedFile("a.jpg", phone_photo())}
    assert calls.post(reverse("api:inspection-photos", args=[draft.pk]), photo, "multipart").status_code == changes
    assert calls.post(reverse("api:inspection-issue", args=[draft.pk])).status_code == changes
    assert Report.objects.exists() == (changes == 201)


def open_editor(client, draft):
    """A function that saves the form as it was opened, with some fields typed over."""
    url = reverse("inspection-edit", args=[draft.pk])

    def filled(response):
        return {field.name: field.value() or "" for field in response.context["form"]}

    shown = filled(client.get(url))

    def save(**typed):
        response = client.post(url, shown | typed)
        shown.update(filled(response) if response.status_code != 302 else {})
        return response

    return save


def test_two_editors_keep_each_others_changes(cast, signed_in, draft, fill):
    fill(draft, notes="Two\nlines")
    first, second = (open_editor(signed_in(cast.operator), draft) for _ in range(2))
    assert first(fans="defective", fans_note="Seized", serials="Chassis: S200", notes="").status_code == 302

    assert second(model="R760", notes="Two\r\nlines").status_code == 302

    draft.refresh_from_db()
    assert (draft.model, draft.notes, draft.serials[0]["serial"]) == ("R760", "", "S200")
    assert draft.condition["fans"] == {"state": "defective", "note": "Seized"}


def test_a_field_that_two_editors_changed_is_replaced_only_knowingly(cast, signed_in, draft, fill):
    fill(draft)
    first, second = (open_editor(signed_in(cast.operator), draft) for _ in range(2))
    first(fans="defective", fans_note="Seized", manufacturer="Sample")

    refused = second(fans="worn", fans_note="Dusty")

    assert "Someone else has since saved “Defective” here." in refused.text
    assert Inspection.objects.get().condition["fans"]["state"] == "defective"
    assert second().status_code == 302
    draft.refresh_from_db()
    assert (draft.condition["fans"], draft.manufacturer) == ({"state": "worn", "note": "Dusty"}, "Sample")


def test_the_api_refuses_an_edit_of_an_older_revision(cast, api, draft):
    client, url = api(cast.operator), reverse("api:inspection", args=[draft.pk])
    read = {"revision": client.get(url).json()["revision"]}
    assert client.patch(url, read | {"notes": "First"}).status_code == 200
    assert client.patch(url, read | {"notes": "Second"}).json()["code"] == "draft_changed"
    assert Inspection.objects.get().notes == "First"
