"""A unit of several servers. Imported outputs are written samples; live ones are simulated, over real OpenSSH."""

import csv
import io
import tarfile
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from common import archives
from common.errors import Problem
from inspections import readers, tasks
from inspections.actions import drafts
from inspections.actions.live_runs import cancel_live, inspect_live
from inspections.reports import document, exports
from orders.actions import add_offer, add_unit
from remote.simulated import gpus
from tests.inspections.samples import GOOD_CONDITION, pdf_pages
from tests.inspections.test_network import UP, ibstat
from tests.readers import samples as s
from tests.support.jobs import run_to_end
from tests.support.rentals import SAMPLE_OFFER


def uuid(server, gpu):
    return f"GPU-{server:08}{s.uuid(gpu)[12:]}"


def of_server(number, text):
    """Every server has its GPUs at the same PCI addresses."""
    return text.replace(s.uuid(0), uuid(number, 0)).replace(s.uuid(1), uuid(number, 1)).encode()


def outputs(number):
    plain_burn = s.burn(speed=50100 + number).replace(s.listing(), "")  # it names no GPU
    texts = {"smi.txt": s.query(), "links.txt": s.nvlink(), "burn.log": plain_burn, "dmesg.txt": ""}
    return {f"rack/node-{number}/{name}": of_server(number, text) for name, text in texts.items()}


def logged(*hosts):
    return "".join(f"Mar  2 10:00:00 {host} kernel: NVRM: Xid (PCI:0000:11:00): 79, gone\n" for host in hosts).encode()


def all_reduce(*numbers, gbs="90.00", operation="sum", **options):
    ranks = [f"#  Rank {n} Group  0 Pid  412 on  node-{n} device  0 [0x11] NVIDIA H100 80GB HBM3\n" for n in numbers]
    first, rest = s.nccl(**options).replace("17.61", gbs).replace(" sum", f" {operation}").split("\n", 1)
    return f"{first}\n{''.join(ranks)}{rest}"


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, kind=tarfile.REGTYPE):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.type = len(content), kind
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


@pytest.fixture
def rack(cast):
    def make(count=3, name="r1", ports=None, **fields):
        terms = SAMPLE_OFFER | {"name": name, "gpu_count": 2 * count, "links": 4}
        terms |= {"network_ports": ports, "network_gbits": ports and 400}
        offer, first = add_offer(actor=cast.operator, **terms), 1 if name == "r1" else 100
        servers = [
            {"name": f"node-{n}", "serial": f"SN{n}", "gpus": [{"uuid": uuid(n, gpu)} for gpu in (0, 1)]}
            for n in range(first, first + count)
        ]
        unit = add_unit(actor=cast.operator, offer=offer, name=name, kind="rack", servers=servers)
        draft = drafts.open_draft(actor=cast.operator, unit=unit)
        return drafts.edit_draft(actor=cast.operator, inspection=draft, power="on", condition=GOOD_CONDITION, **fields)

    return make


@pytest.fixture
def give(cast):
    def import_(draft, files, **options):
        rows = drafts.import_evidence(actor=cast.operator, inspection=draft, files=list(files.items()), **options)
        return [str(row.server) for row in rows]

    return import_


def verdicts(content):
    return [(gpu["server"], gpu["number"], gpu["verdict"]) for gpu in content["gpus"] if gpu["verdict"] != "passed"]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_sound_rack_passes_from_one_archive(cast, api, rack, issue, pack):
    draft = rack()
    files = outputs(1) | outputs(2) | outputs(3) | {"__MACOSX/._rack": b"\0", "rack/.DS_Store": b"\0"}
    upload = {"file": SimpleUploadedFile("rack", pack(files))}
    answer = api(cast.operator).post(reverse("api:inspection-import", args=[draft.pk]), upload, format="multipart")
    assert (answer.status_code, draft.evidence.count()) == (201, 9)
    content = issue(draft).document
    assert (content["verdict"], content["summary"]) == ("passed", "All 3 servers and their 6 GPUs passed.")
    assert [(gpu["index"], gpu["server"], gpu["uuid"]) for gpu in content["gpus"]][3] == (3, "node-2", uuid(2, 1))


def test_an_xid_fails_its_own_servers_gpu_and_an_unexamined_server_nothing(signed_in, cast, rack, give, issue):
    draft = rack()
    give(draft, {"rack.zip": zipped(outputs(1) | outputs(2))})
    assert give(draft, {"paste": f"ops@node-2:~$ dmesg\n{s.kernel(79)}".encode()}) == ["node-2"]
    report = issue(draft)
    assert verdicts(report.document) == [("node-2", 1, "failed"), *(("node-3", n, "not_checked") for n in (0, 1))]
    assert report.document["summary"] == "1 server failed: node-2. 1 server not examined: node-3. 1 of 3 passed."
    assert [gpu.index for gpu in report.unit.gpus.exclude(quarantined_at=None)] == [3]

    page = signed_in(cast.customer)
    whole, one = (page.get(report.get_absolute_url(), query).text for query in ({}, {"server": "node-1"}))
    assert "node-2 GPU 1" in whole and uuid(1, 0) not in whole
    assert uuid(1, 0) in one and "Xid 79" not in one
    assert "node-2 · 1" in pdf_pages(exports.report_file(report, "report.pdf", staff=False).content)[0]

    issue(drafts.open_draft(actor=cast.operator, unit=report.unit))
    report.refresh_from_db()
    rows = list(csv.DictReader(io.StringIO(exports.report_file(report, "report.csv", staff=False).text)))
    told = [(row["Server"], row["Server serial"], row["GPU in server"], row["Superseded"]) for row in rows]
    assert (len(rows), told[3], rows[0]["Cause"]) == (6, ("node-2", "SN2", "1", "yes"), "")
    assert "Xid 79" in rows[3]["Cause"] and rows[4]["Cause"] == "It was not examined."


def test_a_fault_of_a_whole_server_quarantines_that_server_alone(rack, give, issue):
    draft = rack(2)
    give(draft, {"rack.zip": zipped(outputs(1) | outputs(2) | {"node-1/nccl.txt": s.nccl(wrong=3).encode()})})
    assert [gpu.index for gpu in issue(draft).unit.gpus.exclude(quarantined_at=None)] == [0, 1]


@pytest.mark.parametrize(
    "name, text, choice, placed",
    [
        ("a", of_server(2, s.query()), "", "node-2"),
        ("a", b"ops@node-1:~$ ssh gpu-box nvidia-smi -q\n" + of_server(2, s.query()), "", "node-2"),
        ("node-3_dmesg.txt", s.kernel(79).encode(), "", "node-3"),
        ("a", b"Mar  2 10:00:00 node-1 kernel: NVRM: Xid (PCI:0000:11:00): 79, gone\n", "", "node-1"),
        ("a", s.kernel(79).encode(), "NODE-3", "node-3"),
        ("a", s.kernel(79).encode(), "", "server_needed"),
        ("node-10.txt", s.kernel(79).encode(), "", "server_needed"),
        ("a", f"ops@node-1:~$ ssh node-2 dmesg\n{s.kernel(79)}".encode(), "", "server_needed"),
        ("a", of_server(1, s.query()) + of_server(2, s.query()), "", "several_servers"),
        ("node-1/smi.txt", of_server(2, s.query()), "", "gpu_listed_twice"),
        ("a", s.kernel(79).encode(), "node-9", "unknown_server"),
        ("a", f"ops@node-1:~$ ssh node-2 all_reduce_perf\n{all_reduce(2)}".encode(), "node-2", "node-2"),
        ("sn2/dmesg.txt", s.kernel(79).encode(), "", "node-2"),
        ("a", logged("node-2.example.com", "node-2"), "", "node-2"),
        ("node-1/syslog", logged("node-1", "node-2"), "", "several_servers"),
        ("a", logged("node-1", "another-racks"), "", "several_servers"),
        ("a", logged("node-2"), "node-1", "several_servers"),
        (
            "a",
            b"node-1: [ 9.1] NVRM: loading\nnode-2: NVRM: Xid (PCI:0000:11:00): 79, x\n",
            "node-1",
            "several_servers",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_output_is_tied_to_a_server_and_never_by_a_guess(rack, give, name, text, choice, placed):
    draft = rack()
    try:
        assert give(draft, {name: text}, server=choice) == [placed]
    except Problem as problem:
        assert (problem.code, draft.evidence.count()) == (placed, 0)


def test_a_number_in_a_date_names_no_server(rack, give):
    draft = rack()
    for server in draft.unit.servers.all():
        draft.unit.servers.filter(pk=server.pk).update(name=f"0{server.position + 1}")
    assert give(draft, {"03/dmesg.txt": s.kernel(79).encode()}) == ["03"]
    with pytest.raises(Problem, match="Choose the server"):
        give(draft, {"2026-03-01/dmesg.txt": s.kernel(48).encode()})


@pytest.mark.parametrize(
    "log, verdict, words",
    [
        (all_reduce(1, 2, 3), "passed", "All 3 servers"),
        (all_reduce(1, 2, 3) + all_reduce(1, 2, 3, gbs="20.00", operation="none"), "passed", "All 3 servers"),
        (all_reduce(1, 2), "not_checked", "It left out node-3."),
        (all_reduce(7, 8, 9), "not_checked", "It left out node-1, node-2 and node-3."),
        (all_reduce(1, 2, 3, validation=0), "not_checked", "no whole all-reduce with validation"),
        (all_reduce(1, 2, 3, gbs="20.00"), "needs_review", "ran at 20 GB/s, under half of the ports' 50 GB/s"),
        (all_reduce(1, 2) + all_reduce(2, 3, wrong=2), "failed", "Pairs point to node-3."),
    ],
    ids=range(7),
)
def test_an_imported_all_reduce_is_judged_as_a_live_one(rack, give, log, verdict, words):
    draft = rack(ports=1)
    ports = {f"node-{n}/ibstat": f"{ibstat(UP)}\t\tPort GUID: 0x0{n}\n".encode() for n in (1, 2, 3)}
    give(draft, {"rack.zip": zipped(outputs(1) | outputs(2) | outputs(3) | ports), "nccl.log": log.encode()})
    content = document.build(draft)
    assert (content["verdict"], words in content["summary"]) == (verdict, True), content["summary"]
    assert content["summary"].startswith("All 3 servers") == (verdict == "passed")
    with pytest.raises(Problem, match="is already in this draft"):
        give(draft, {"node-2/copied": ports["node-1/ibstat"]})


def test_what_every_servers_own_file_shows_is_one_limit(rack, give):
    draft = rack(2)
    give(draft, {"rack.zip": zipped(outputs(1) | outputs(2))})
    content = document.build(draft)
    [limit] = [limit for limit in content["limits"] if "may number the GPUs" in limit["reason"]]
    assert (limit["servers"], limit["reason"][:23]) == (["node-1", "node-2"], "In the server's output,")
    assert content["summary"] == "Both servers and their 4 GPUs passed."


def test_every_file_that_is_no_output_is_named_at_once(rack, give):
    with pytest.raises(Problem, match=r"^README: .* Also not read: node-1/lspci and collect\.sh\.$"):
        give(rack(), {"rack.zip": zipped({"README": "Hello", "node-1/lspci": "00:00.0", "collect.sh": "#!/bin/sh"})})


def test_issuing_reads_the_evidence_again_before_it_takes_the_lock(rack, give, issue, monkeypatch):
    draft, depths, read = rack(2), [], readers.read
    give(draft, {"rack.zip": zipped(outputs(1) | outputs(2)), "nccl.log": all_reduce(1, 2).encode()})
    document.build(draft)
    monkeypatch.setattr(readers, "read", lambda data: depths.append(len(connection.atomic_blocks)) or read(data))
    issue(draft)
    assert depths == [len(connection.atomic_blocks)] * 7


def test_one_machines_output_cannot_pass_two_servers(rack, give):
    draft = rack(2)
    draft.unit.gpus.update(uuid="")
    copied = {name.replace("node-1", "node-2"): content for name, content in outputs(1).items()}
    with pytest.raises(Problem, match="is already in this draft"):
        give(draft, {"rack.zip": zipped(outputs(1) | copied)})
    copied["rack/node-2/burn.log"] = outputs(2)["rack/node-2/burn.log"]
    give(draft, {"rack.zip": zipped(outputs(1) | copied)})
    content = document.build(draft)
    assert {gpu["verdict"] for gpu in content["gpus"]} == {"not_checked"} == {content["verdict"]}
    assert f"{uuid(1, 0)} is listed in node-1 and node-2." in content["summary"]


@pytest.mark.parametrize(
    "archive, code",
    [
        (lambda: zipped(outputs(1) | {"../x.txt": b"1"}), "bad_archive"),
        (lambda: tarred(outputs(1) | {"/x.txt": b"1"}), "bad_archive"),
        (lambda: zipped({"C:\\x.txt": b"1"}), "bad_archive"),
        (lambda: tarred({"node-1/link": b""}, tarfile.SYMTYPE), "bad_archive"),
        (lambda: zipped(outputs(1))[:-40], "bad_archive"),
        (lambda: tarred(outputs(1))[:400], "bad_archive"),
        (lambda: zipped({str(n): b"" for n in range(archives.MAX_FILES + 1)}), "archive_too_large"),
        (lambda: zipped(outputs(1) | {"large": b" " * 2**20}), "archive_too_large"),
        (lambda: zipped(outputs(1) | {"node-1/README": b"Dear provider,"}), "unrecognised_output"),
    ],
)
def test_a_bad_archive_is_refused_and_nothing_of_it_is_kept(rack, give, monkeypatch, archive, code):
    monkeypatch.setattr(archives, "MAX_BYTES", 2**20)
    draft = rack()
    with pytest.raises(Problem) as refusal:
        give(draft, {"rack": archive()})
    assert (refusal.value.code, draft.evidence.count()) == (code, 0)


def test_a_lot_lists_every_gpu_and_what_was_sampled(cast, rack, give, offer, fill):
    draft = rack(as_lot=True)
    assert [gpu["uuid"] for gpu in document.build(draft)["gpus"]] == [uuid(n, gpu) for n in (1, 2, 3) for gpu in (0, 1)]
    give(draft, {"rack.zip": zipped(outputs(2))})
    limits = {limit["check"]: limit["reason"] for limit in document.build(draft)["limits"]}
    assert limits["Sample"] == "2 of 6 GPUs examined (in node-2). The checks stopped there."

    undivided = drafts.open_draft(
        actor=cast.operator, unit=add_unit(actor=cast.operator, offer=offer, name="u", gpus=4)
    )
    content = document.build(fill(undivided, as_lot=True))
    assert [gpu["verdict"] for gpu in content["gpus"]] == ["passed", "passed", "not_checked", "not_checked"]


def test_a_burn_log_of_576_gpus_is_whole():
    records = [s.record(percent, (9 * percent,) * 576, ("0 ",) * 576, (50000,) * 576) for percent in (50, 100)]
    marks = "".join(f"\tGPU {n}: OK\n" for n in range(576))
    [reading] = readers.read(f"Burning for 60 seconds.\n{''.join(records)}\ndone\n\nTested 576 GPUs:\n{marks}")
    assert (reading.cut, {gpu.burn.verdict for gpu in reading.gpus}, len(reading.gpus)) == (False, {"pass"}, 576)


def test_a_racks_page_takes_as_many_queries_as_a_servers(cast, signed_in, rack, give, issue, report):
    draft = rack(8, name="large")
    give(draft, {"rack.zip": zipped({name: text for n in range(100, 108) for name, text in outputs(n).items()})})
    page, counts = signed_in(cast.operator), []
    for each in (report, issue(draft)):
        with CaptureQueriesContext(connection) as queries:
            assert page.get(each.get_absolute_url()).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_servers_are_inspected_at_once_and_one_out_of_reach_holds_no_other_back(
    cast, api, openssh, ssh_host, closed_host, simulated_gpus, issue
):
    machine = gpus.sound("reached", 2)
    openssh.set_environment(simulated_gpus(machine))
    offer = add_offer(actor=cast.operator, **SAMPLE_OFFER | {"gpu_count": 6})
    servers = [{"name": "away", "host": closed_host()}, {"name": "bare"}, {"name": "here", "host": ssh_host}]
    unit = add_unit(actor=cast.operator, offer=offer, name="r1", servers=servers)
    answer = (
        api(cast.operator).post(reverse("api:live-inspections"), {"units": [str(unit.pk)], "burn_seconds": 1}).json()
    )
    assert (len(answer["started"]), [each["code"] for each in answer["refused"]]) == (2, ["no_host"])
    away, here = unit.inspections.get().live_runs.first().with_the_others()
    assert run_to_end(here.job_id).state == "finished" and away.job.active
    again = inspect_live(actor=cast.operator, unit=unit, burn_seconds=0, servers=[here.server])
    run_to_end(again.job_id)
    cancel_live(actor=cast.operator, run=away)
    tasks.test_between_servers()

    content = issue(
        drafts.edit_draft(actor=cast.operator, inspection=here.inspection, condition=GOOD_CONDITION)
    ).document
    assert [server["verdict"] for server in content["servers"]] == ["not_checked", "not_checked", "passed"]
    assert [gpu.uuid for gpu in unit.gpus.all()] == ["", "", "", "", *machine.uuids]
    assert "away: Live inspection" in [limit["check"] for limit in content["limits"]]
