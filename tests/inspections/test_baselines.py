"""Speeds against a GPU's last report, its model's fleet and the offer's floors. The outputs are written samples."""

import json

import pytest
from django.urls import reverse

from inspections.actions import drafts
from inspections.reports import document
from orders.actions import add_unit, change_gpu, change_offer
from portal import cli
from tests.inspections.samples import UUIDS, scrollback


def speeds(*tflops, software="PyTorch 2.11.0+cu130"):
    burns = [
        {"state": "done", "checked": 900, "wrong": 0, "seconds": 60, "covered": 0.89, "method": "bfloat16"}
        | {"figures": {"matmul_tflops": rate}}
        for rate in tflops
    ]
    gpus = [{"pci": f"0000:{bus}:00.0", "tests": {"burn": burn}} for bus, burn in zip(("18", "2a"), burns, strict=True)]
    return json.dumps({"format": "rackproof-gpu-tests", "vendor": "nvidia", "software": software, "gpus": gpus})


@pytest.fixture
def measured(cast, offer, fill):
    """A draft for the unit of that number, which has two GPUs of its own."""
    units = {}

    def measure(number, *tflops, uncorrected=0, simulated=False, **options):
        if number not in units:
            units[number] = add_unit(actor=cast.operator, offer=offer, name=f"unit-{number}")
        draft = drafts.open_draft(actor=cast.operator, unit=units[number])
        files = [("speeds.json", speeds(*tflops, **options).encode())]
        drafts.import_evidence(actor=cast.operator, inspection=draft, files=files, simulated=simulated)
        output = scrollback(uncorrected)
        for uuid in UUIDS:
            output = output.replace(uuid, f"{uuid[:-2]}{number:02}")
        return fill(draft, output)

    return measure


def reasons(draft):
    return [(gpu["verdict"], gpu["reason"]) for gpu in document.build(draft)["gpus"]]


def test_a_gpu_more_than_a_tenth_below_its_own_last_report_needs_review(cast, signed_in, measured, issue):
    assert issue(measured(1, 700, 700)).verdict == "passed"
    slower = measured(1, 631, 629)
    assert reasons(slower) == [
        ("passed", ""),
        ("needs_review", "Matmul: 629.0 TFLOP/s is 10% below its last report (700.0 TFLOP/s)."),
    ]
    issue(slower)
    history = signed_in(cast.operator).get(reverse("gpu-history", args=[f"{UUIDS[1][:-2]}01"])).text
    assert 'data-key="matmul_tflops"' in history and '"matmul_tflops": 629' in history
    assert reasons(measured(1, 300, 300, software="PyTorch 2.12.0")) == [("passed", "")] * 2  # another test


def test_gpus_as_slow_as_their_siblings_need_review_once_five_sound_ones_are_known(cast, measured, issue):
    def at_half_speed():
        draft = measured(9, 350, 350)
        found = reasons(draft)
        drafts.discard_draft(actor=cast.operator, inspection=draft)
        return found

    for number in (1, 2):
        issue(measured(number, 700, 710))
    issue(measured(3, 700, 700, simulated=True))
    assert at_half_speed() == [("passed", "")] * 2
    issue(measured(4, 690, 690, uncorrected=1))  # only its first GPU is sound
    reason = "Matmul: 350.0 TFLOP/s is 50% below the median of 5 sound GPUs of its model (700.0 TFLOP/s)."
    assert at_half_speed() == [("needs_review", reason)] * 2


def test_a_floor_fails_what_is_below_it_and_passes_nothing_unmeasured(cast, api, signed_in, offer, measured):
    page, address = signed_in(cast.operator), reverse("offer-edit", args=[offer.pk])
    form = page.get(address).context["form"]
    filled = {field.name: field.value() for field in form if field.value() is not None}
    assert page.post(address, filled | {"matmul_tflops": "650"}).status_code == 302
    call = reverse("api:offer", args=[offer.pk])
    assert api(cast.customer).get(call).json()["floors"] == {"matmul_tflops": 650}
    for floors in ({"speed": 1}, {"matmul_tflops": -1}, {"matmul_tflops": "fast"}, [650]):
        assert api(cast.operator).patch(call, {"floors": floors}).status_code == 400

    draft = measured(1, 650, 649)
    draft.unit.offer.refresh_from_db()
    assert reasons(draft) == [("passed", ""), ("failed", "Matmul: 649.0 TFLOP/s is below the offer's 650.0 TFLOP/s.")]
    change_offer(actor=cast.operator, offer=offer, floors={"memory_gbs": 2000})
    draft.unit.offer.refresh_from_db()
    assert {verdict for verdict, _ in reasons(draft)} == {"not_checked"}


def test_the_json_of_the_command_is_evidence_for_a_draft(draft, fill, tmp_path, capsys):
    for name, text in (("paste.txt", scrollback()), ("speeds.json", speeds(700, 690))):
        (tmp_path / name).write_text(text)
    assert cli.main(["inspect", "--json", *(f"--from={tmp_path / name}" for name in ("paste.txt", "speeds.json"))]) == 0
    content = document.build(fill(draft, capsys.readouterr().out))
    assert content["verdict"] == "passed"
    assert {"key": "matmul_tflops", "value": 690, "unit": "TFLOP/s"} in content["gpus"][1]["measurements"]


def test_one_machines_output_does_not_pass_a_second_unit(cast, offer, report, fill):
    second = add_unit(actor=cast.operator, offer=offer, name="second")
    draft = fill(drafts.open_draft(actor=cast.operator, unit=second))
    assert (report.verdict, document.build(draft)["verdict"]) == ("passed", "needs_review")
    for gpu, uuid in zip(second.gpus.all(), UUIDS, strict=True):
        change_gpu(actor=cast.operator, gpu=gpu, uuid=uuid)
    assert document.build(draft)["verdict"] == "passed"
