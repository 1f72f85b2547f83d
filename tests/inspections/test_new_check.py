"""A hardware check is one value in one list. Every form of a report shows it, and no earlier report changes."""

import csv
import hashlib
import io
import json
import pkgutil
import re
import zipfile
from dataclasses import replace

import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from accounts.signing import current_key
from common.envelopes import open_envelope
from common.verdicts import Verdict
from inspections.actions import drafts
from inspections.layout.display import display
from inspections.models import Printout
from inspections.observations import known
from inspections.reports import document
from inspections.reports.exports import as_csv
from inspections.verdicts import checks
from inspections.verdicts.check import Check, Metric, Outcome, finding
from inspections.verdicts.checks import CHECKS, metrics
from orders.actions import add_unit
from tests.inspections.samples import UUIDS, pdf_pages, scrollback
from tests.readers import samples
from tests.releases import SAMPLES

POWER = "$ nvidia-smi --query-gpu=index,power.limit --format=csv,noheader\n0, 700 W\n1, 412.5 W\n"
REASON = "It may draw too little power."
WHEREABOUTS = ",Server,Server serial,GPU in server,Cause,Superseded"
RELEASED_CSV = (
    "Report,Simulated,Date,Item,Manufacturer,Model,Report result,GPU,gpu-burn,NVLink,ECC corr.,ECC uncorr.,GPU result,"
    "Reason,Flags,GPU model,UUID,Serial,PCI address,Memory (MiB),Gflop/s,Peak temperature (C),ECC volatile corrected,"
    "ECC volatile uncorrected,ECC aggregate corrected,ECC aggregate uncorrected,Limits,Note"
)


def watts(gpu):
    return known(gpu.seen.power_limit_w)


def judge(gpu, unit):
    if watts(gpu) is None:
        return Outcome(Verdict.NOT_CHECKED, "No evidence gives its power limit.")
    return Outcome(Verdict.PASSED) if watts(gpu) >= 500 else Outcome(Verdict.FAILED, REASON, observed="Starved")


HEADROOM = Check(
    key="headroom",
    name="Headroom",
    judge=judge,
    survey=lambda unit: [finding("supply", "Supply", Verdict.PASSED, "It feeds every GPU.")],
    metrics=(
        Metric(key="cap_w", name="Cap", unit="W", decimals=1, of_gpu=watts),
        Metric(key="budget_w", name="Budget", unit="W", of_unit=lambda unit: 1450),
    ),
    guide="What a GPU may draw.",
)


@pytest.fixture
def register():
    before = list(CHECKS)
    yield CHECKS.append
    CHECKS[:] = before


@pytest.fixture
def staff(cast, signed_in):
    return signed_in(cast.operator)


def words(client, url):
    return " ".join(strip_tags(client.get(url).text).split())


def forms_of(client, report):
    def file(name):
        return client.get(reverse("report-file", args=[report.code, name])).content

    for kept in Printout.objects.all():
        kept.discard()
    files = {name: file(f"report.{name}") for name in ("pdf", "csv", "json", "dsse.json")}
    return files | {"page": words(client, report.get_absolute_url())}


def test_a_new_check_shows_everywhere_and_an_older_report_stays(cast, api, staff, offer, draft, fill, issue, register):
    older = issue(fill(draft, scrollback() + POWER))
    before = forms_of(staff, older)
    second = fill(
        drafts.open_draft(actor=cast.operator, unit=add_unit(actor=cast.operator, offer=offer, name="second")),
        scrollback() + POWER,
    )
    assert "Headroom" not in words(staff, second.get_absolute_url())

    register(HEADROOM)
    drafted = words(staff, second.get_absolute_url())
    newer = issue(second)

    assert (older.verdict, newer.verdict) == ("passed", "failed")
    assert forms_of(staff, older) == before
    forms = forms_of(staff, newer)
    for text in (drafted, forms["page"], " ".join(pdf_pages(forms["pdf"]))):
        for shown in ("Headroom", "Starved", REASON, "Cap", "412.5 W", "Supply", "It feeds every GPU.", "1,450 W"):
            assert shown in text
    assert HEADROOM.guide in forms["page"]

    header, _, row = csv.reader(io.StringIO(forms["csv"].decode("utf-8-sig")))
    assert ",".join(header) == RELEASED_CSV + ",Headroom,Cap (W),Unit: Supply,Unit: Budget (W)" + WHEREABOUTS
    assert (row[header.index("Reason")], *row[-9:-5]) == (REASON, "Starved", "412.5", "passed", "1450")

    calls, cap = api(cast.operator), {"key": "cap_w", "value": 412.5, "unit": "W"}
    signed = open_envelope(json.loads(forms["dsse.json"]), current_key().public_key_pem)
    assert {"name": "report.json", "digest": {"sha256": hashlib.sha256(forms["json"]).hexdigest()}} in signed["subject"]
    for content in (json.loads(forms["json"]), calls.get(reverse("api:report", args=[newer.code])).json()["document"]):
        found = {check["key"]: check["reason"] for check in content["gpus"][1]["checks"]}
        assert found["gpu-1-headroom"] == REASON
        assert cap in content["gpus"][1]["measurements"]
        assert content["measurements"] == [{"key": "budget_w", "value": 1450, "unit": "W"}]

    history = reverse("gpu-history", args=[UUIDS[1]])
    for url in (reverse("fleet-gpus"), history):
        for shown in (REASON, "Cap W", "412.5"):
            assert shown in words(staff, url)
    assert [at["values"].get("cap_w") for at in staff.get(history).context["gpu"].points] == [None, 412.5]
    rows = calls.get(reverse("api:gpu-history", args=[UUIDS[1]])).json()["history"]
    assert [cap in row["result"]["measurements"] for row in rows] == [True, False]
    assert cap in calls.get(reverse("api:fleet-gpus"), {"q": "second"}).json()["results"][1]["result"]["measurements"]

    CHECKS.remove(HEADROOM)
    assert forms_of(staff, newer) == forms
    assert "cap_w W" in words(staff, history)


def test_a_new_check_without_evidence_is_a_limit_and_never_a_pass(draft, register):
    register(HEADROOM)

    result = samples.inspect(gpus=samples.csv(), terms=replace(samples.TERMS, gpu_count=3))
    assert [(gpu.row[-1].text, gpu.checks[-1].verdict) for gpu in result.gpus] == [
        *[("Not checked", "not_checked")] * 2,
        ("Not found", "not_checked"),
    ]
    assert ("Headroom", (0, 1)) in [(limit.check, limit.gpus) for limit in result.limits]
    assert "Headroom" in [limit["check"] for limit in document.build(draft)["limits"]]


def test_a_check_that_does_not_apply_is_stated_and_not_required(register):
    outcome = Outcome(Verdict.NOT_CHECKED, "The offer has none.", observed="None offered", required=False)
    register(replace(HEADROOM, judge=lambda gpu, unit: outcome))

    result = samples.inspect(samples.kernel())

    assert (result.verdict, result.limits, result.gpus[0].row[-1].text) == ("passed", (), "None offered")


def test_a_finding_of_the_unit_that_does_not_apply_is_not_required(register):
    absent = replace(finding("supply", "Supply", Verdict.NOT_CHECKED, "The offer has none."), required=False)
    register(Check(key="supply", name="Supply", survey=lambda unit: [absent]))

    assert samples.inspect(samples.kernel()).verdict == "passed"


def test_a_report_of_the_first_release_shows_its_own_figures_and_no_later_check(register):
    with zipfile.ZipFile(SAMPLES / "1.0.0" / "backup.zip") as backup:
        rows = backup.read("tables/inspections_report").splitlines()
    reports = [json.loads(json.loads(row)["source"]) for row in rows]
    before = [(display(content), as_csv(content)) for content in reports]

    register(HEADROOM)

    assert [(display(content), as_csv(content)) for content in reports] == before
    content = next(each for each in reports if each["verdict"] == "failed" and each["gpus"])
    shown = display(content)
    assert as_csv(content).decode("utf-8-sig").splitlines()[0] == RELEASED_CSV + WHEREABOUTS
    assert shown["columns"] == ["gpu-burn", "NVLink", "ECC corr.", "ECC uncorr."]
    for gpu, row, measured in zip(content["gpus"], shown["rows"], shown["measured"][0]["rows"], strict=True):
        assert {cell["key"]: cell["text"] for cell in row["row"]} == gpu["cells"]
        counts = gpu["ecc_counts"]
        assert [figure["text"] for figure in measured["figures"]] == [
            f"{gpu['gflops']:,.0f}",
            f"{gpu['memory_mib']:,} MiB",
            f"{gpu['max_temperature_c']} °C",
            f"{counts['volatile_corrected']} / {counts['aggregate_corrected']}",
            f"{counts['volatile_uncorrected']} / {counts['aggregate_uncorrected']}",
        ]


def test_every_module_is_listed_and_no_key_is_declared_twice():
    modules = [getattr(checks, module.name) for module in pkgutil.iter_modules(checks.__path__)]
    declared = [check for module in modules for check in getattr(module, "CHECKS", None) or [module.CHECK]]
    assert {check.key for check in declared} == {check.key for check in CHECKS}
    columns = [cell.key for cell in samples.inspect().gpus[0].row]
    for keys in ([check.key for check in CHECKS], [metric.key for metric in metrics()], columns):
        assert len(set(keys)) == len(keys)
    assert all(re.fullmatch("[a-z0-9-]+", check.key) for check in CHECKS)
