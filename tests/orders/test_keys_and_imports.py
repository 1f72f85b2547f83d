import asyncssh
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from orders.models import SshKey, Unit
from remote.models import Host

PAIR = asyncssh.generate_private_key("ssh-ed25519", comment="me@laptop")
PUBLIC, PRIVATE = PAIR.export_public_key().decode().strip(), PAIR.export_private_key().decode()
WEAK = asyncssh.generate_private_key("ssh-rsa", key_size=1024).export_public_key().decode()
SHEET = "unit,offer,serial,gpus,host,address,login\nsérveur,H100 pair,007,4,own,127.0.0.1,ops\n,,,,theirs,127.0.0.1,a\n"


@pytest.mark.parametrize(
    "typed",
    [PUBLIC, f"\ufeff {PUBLIC}\r\n\r\n{PUBLIC}", PAIR.export_public_key("rfc4716").decode()],
    ids=["clean", "pasted twice", "RFC 4716"],
)
def test_staff_get_the_keys_ready_to_paste(call, signed_in, cast, delivered, typed):
    path = f"orders/{delivered.code}"
    assert call(f"{path}/ssh-keys", "viewer", keys=typed)["http"] == 403
    assert [key["line"] for key in call(f"{path}/ssh-keys", "customer", keys=typed)["added"]] == [PUBLIC]
    assert f">{PUBLIC}\n</pre>" in signed_in(cast.operator).get(f"/{path}/").text
    assert call(f"{path}/confirm-ssh-keys", fingerprints=[])["code"] == "ssh_keys_changed"
    assert call(f"{path}/confirm-ssh-keys", fingerprints=[PAIR.get_fingerprint()])["keys_pending"] is False
    signed_in(cast.customer).post(f"/{path}/ssh-keys/{SshKey.objects.get().pk}/remove/")
    delivered.refresh_from_db()
    assert (delivered.keys_pending, SshKey.objects.count()) == (True, 0)


@pytest.mark.parametrize(
    "typed, cause",
    [
        (f"{PUBLIC}\n{PRIVATE}", "private key"),
        (PRIVATE.splitlines()[3], "not an SSH public key"),
        (f"no-pty {PUBLIC}", "options"),
        (PUBLIC[:60], "cut short"),
        (WEAK, "1024 bits"),
    ],
    ids=["private", "part of a private", "options", "cut", "weak"],
)
def test_a_refused_key_is_neither_kept_nor_shown(call, signed_in, cast, order, typed, cause):
    answer = call(f"orders/{order.code}/ssh-keys", "customer", keys=typed)
    page = signed_in(cast.customer).post(f"/orders/{order.code}/ssh-keys/add/", {"keys": typed})
    assert (answer["http"], page.status_code, SshKey.objects.count()) == (400, 400, 0)
    for text in (answer["detail"], page.text):
        assert (cause in text, max(typed.split(), key=len) in text) == (True, False)


@pytest.mark.parametrize(
    "saved",
    [
        SHEET.encode(),
        SHEET.replace(",", "\t").encode("utf-16"),
        ("Fleet;;\n\n" + SHEET.replace(",", ";").replace("\n", "\r\n;;;\r\n")).encode("cp1252"),
        SHEET.replace("unit,offer", "UNIT, Offer ")
        .replace("H100", "h100")
        .replace("007,4", '="007",4.0')
        .encode("utf-8-sig"),
    ],
    ids=["plain", "utf-16", "title and semicolons", "typed"],
)
def test_a_sheet_reads_the_same_however_it_was_saved(signed_in, cast, offer, saved):
    browser = signed_in(cast.operator)
    preview = browser.post("/units/import/", {"file": SimpleUploadedFile("a.csv", saved)})
    assert (preview.status_code, Unit.objects.count(), Host.objects.count()) == (200, 0, 0)
    browser.post("/units/import/", {"previewed": preview.context["previewed"]})
    unit = Unit.objects.get()
    assert (unit.name, unit.serial, unit.gpus.count(), unit.host.name, Host.objects.count()) == (
        "sérveur",
        "007",
        4,
        "own",
        2,
    )


@pytest.mark.parametrize(
    "row, cause",
    [
        ("b,H100 pair,1.65E+12", "turned into a number"),
        ("b,H200", "No offer is named"),
        ("SÉRVEUR,H100 pair", "already a unit"),
        ("b,H100 pair,,2.000", "whole number"),
        (",,,,third,127.0.0.1,a", "already has this address"),
        ("b,H100 pair,,,,,,extra", "more cells"),
        ('"b,H100 pair\nc,H100 pair', "opens a quote"),
    ],
)
def test_one_bad_row_is_named_and_nothing_is_imported(call, offer, row, cause):
    detail = call("units/import", source=SHEET + row)["detail"]
    assert ("Row 4" in detail, cause in detail, Unit.objects.count(), Host.objects.count()) == (True, True, 0, 0)


def test_the_sample_file_imports(call, signed_in, cast, offer):
    sample = signed_in(cast.operator).get("/units/import/sample/").text
    assert call("units/import", "billing", source=sample)["http"] == 403
    assert call("units/import", source=sample)["summary"] == "2 units with 10 GPUs, and 2 hosts"
