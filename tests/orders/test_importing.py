"""Units and hosts from a spreadsheet."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from orders.models import Server, Unit
from remote.models import Host

SHEET = "unit,offer,serial,gpus,host,address,login\nsérveur,H100 pair,007,4,own,127.0.0.1,ops\n,,,,theirs,127.0.0.1,a\n"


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
    assert call("units/import", source=sample)["summary"] == "3 units with 26 GPUs, and 2 hosts"


@pytest.mark.parametrize(
    "sheet, servers",
    [
        ("Hostname,Offer\ngpu-01,H100 pair", [("gpu-01", "", None, None)]),
        ("Host name,Offer,User\nlocalhost,H100 pair,ops", [("localhost", "", "localhost", "localhost")]),
        ("Hostname,Offer,IP,User\ngpu-01,H100 pair,127.0.0.1,ops", [("gpu-01", "", "gpu-01", "127.0.0.1")]),
        ("Name,Offer,Hostname,User\na,H100 pair,localhost,ops", [("a", "", "localhost", "localhost")]),
        ("unit,offer,host,FQDN,login\na,H100 pair,own,localhost,ops", [("a", "", "own", "localhost")]),
        (
            "unit,offer,host name,address,login\na,H100 pair,own,,\n,,own,127.0.0.1,ops",
            [("a", "", "own", "127.0.0.1")],
        ),
        (
            "Unit,Kind,Offer,Hostname\nr,Rack,H100 pair,u01\nr,,,u02",
            [("r", "u01", None, None), ("r", "u02", None, None)],
        ),
    ],
)
def test_a_hostname_stands_for_the_names_that_its_row_lacks(call, offer, sheet, servers):
    assert call("units/import", source=sheet)["ignored_columns"] == []
    assert list(Server.objects.values_list("unit__name", "name", "host__name", "host__address")) == servers


def test_a_hostname_that_is_no_host_and_has_no_login_says_what_is_missing(call, offer):
    detail = call("units/import", source="Unit,Offer,Hostname\na,H100 pair,gpu-01")["detail"]
    assert "No host is named “gpu-01”. To add it, give its address and a login." in detail
