import json

import pytest

from common.errors import BadInput
from inspections.observations import NA, Counts, Ecc
from inspections.readers import gpu_burn, read, read_packages
from tests.readers import samples as s


def one(text):
    (reading,) = read(text)
    return reading


@pytest.mark.parametrize("layout", [s.query, s.xml])
def test_counters_are_summed_for_each_scope(layout):
    reading = one(layout(corrected=7, uncorrected=1, lifetime=3, pending="Yes"))
    gpu = reading.gpus[1]
    assert (reading.driver, reading.cut, gpu.memory_mib, gpu.pci) == ("550.90.07", False, 81559, "0000:11:00.0")
    assert gpu.ecc == Ecc(volatile=Counts(corrected=7, uncorrected=1), aggregate=Counts(corrected=7, uncorrected=3))
    assert (reading.gpus[0].remapped_rows.pending, gpu.remapped_rows.pending) == (False, True)


def test_unmentioned_unavailable_and_zero_stay_apart():
    gpus = one(s.csv(uncorrected="[N/A]", lifetime="[Not Supported]")).as_json()["gpus"]
    assert gpus[0]["ecc"] == {"volatile": {"uncorrected": 0}, "aggregate": {"uncorrected": 0}}
    assert gpus[1]["ecc"] is None
    assert "serial" not in gpus[1]


def test_xml_entities_are_refused_and_a_dtd_is_not_loaded(tmp_path):
    dtd = tmp_path / "smi.dtd"
    dtd.write_text('<!ENTITY name "From the DTD">')
    reading = one(s.xml(model="&name;").replace("nvsmi_device_v12.dtd", dtd.as_uri()))
    assert reading.cut
    assert [gpu.model for gpu in reading.gpus] == [s.MODEL, None]
    with pytest.raises(BadInput, match="entities"):
        read(s.xml(model="&a;").replace('SYSTEM "nvsmi_device_v12.dtd"', '[<!ENTITY a "aaaa">]'))


@pytest.mark.parametrize(
    "text",
    [
        "name, memory.total [MiB]\nNVIDIA L4, 23034 MiB",
        "sep=;\r\nOur cards;\r\n;\r\nName;Memory.Total [MiB]\r\nNVIDIA L4;23.034\r\n;\r\n",
        '"name"," memory.total [MiB]",,\n"NVIDIA L4","23,034",,\n',
        "name\tmemory.total [MiB]\nNVIDIA L4\t23034.0\n",
        '"name, memory.total [MiB]"\n"NVIDIA L4, 23034 MiB"\n',
        "| name | memory.total [MiB] |\n|---|---|\n| NVIDIA L4 | 23034 MiB |\n",
        "name,\nmemory.total [MiB]\nNVIDIA L4, 23034\nMiB\n",
        "(base) op@node:~$ nvidia-smi --query-gpu=memory.total,gpu_name \\\n --format=csv,noheader\n23034, NVIDIA L4\n",
        "PS C:\\Users\\op> nvidia-smi.exe --query-gpu name,memory.total --format=csv,noheader\r\nNVIDIA L4, 23034 MiB",
        "Name,Memory total [MiB]\nNVIDIA L4,23034\n",
        "NVIDIA L4, 3 MiB, 23034 MiB\n",
    ],
)
def test_csv_as_people_save_it(text):
    reading = one(text)
    assert [(gpu.model, gpu.memory_mib) for gpu in reading.gpus] == [("NVIDIA L4", 23034)]
    assert not reading.cut


def test_a_looped_csv_keeps_the_highest_count_of_each_gpu():
    gpus = one(s.csv(uncorrected=2) + s.csv().partition("\n")[2]).gpus
    assert [gpu.ecc.volatile.uncorrected for gpu in gpus] == [0, 2]


def test_a_serial_rounded_by_a_spreadsheet_is_left_out():
    reading = one("name,serial\nNVIDIA L4,1.65012E+12\n")
    assert reading.gpus[0].serial is None
    assert "spreadsheet" in reading.notes[0]


def test_link_states_and_counters():
    links = one(s.nvlink(last=("25 GB/s", "<inactive>"))).gpus[1].links
    assert [(link.active, link.speed_gbs) for link in links.each] == [(True, 25), (False, None)]
    assert one(s.heading(0) + "Device does not have or support Nvlink\n").gpus[0].links is NA
    counters = "\tLink 2: Tx packets: 91\n\tLink 2: FEC Errors - 0: 55\n\tLink 2: Rx Errors: 4\n"
    gpu = one(s.heading(0) + counters).gpus[0]
    assert (gpu.links, gpu.link_errors) == (None, {2: {"Rx Errors": 4}})


@pytest.mark.parametrize(
    "log, verdicts",
    [
        (s.burn(), ["pass", "pass"]),
        (s.burn(mark="FAULTY"), ["pass", "fail"]),
        (s.burn(middle="12  (WARNING!)"), ["pass", "fail"]),
        (s.burn(middle="-5 "), ["pass", "fail"]),
        (s.burn(middle="0  (DIED!)"), ["pass", "fail"]),
        (s.burn(work=0), ["pass", "incomplete"]),
        (s.burn().partition("Tested")[0], ["incomplete", "incomplete"]),
        (s.burn().replace("done", "Failure during compute: Error in sync\ndone"), ["incomplete", "incomplete"]),
    ],
)
def test_burn_verdicts(log, verdicts):
    assert [gpu.burn.verdict for gpu in one(log).gpus] == verdicts


def test_burn_errors_add_up_over_summaries_but_not_within_one():
    rising = "".join(s.record(percent, errors=("0 ", f"{n}  (WARNING!)")) for percent, n in ((2, 3), (11, 5)))
    log = s.listing() + rising + s.SUMMARY + s.record(22, errors=("0 ", "4  (WARNING!)"))
    assert [gpu.burn.errors for gpu in one(log).gpus] == [0, 9]


def test_a_burn_of_one_gpu_goes_to_the_gpu_that_was_initialised():
    log = f"{s.listing()}Initialized device 1 with 81000 MB of memory\n{s.record(100, (9,), ('0 ',))}\n"
    gpus = one(log + "Tested 1 GPUs:\n\tGPU 0: OK\n").gpus
    assert [gpu.burn and gpu.burn.verdict for gpu in gpus] == [None, "pass"]


def test_a_second_burn_does_not_hide_the_first():
    readings = read(s.burn(mark="FAULTY") + s.burn())
    assert [reading.gpus[1].burn.verdict for reading in readings] == ["fail", "pass"]


def test_a_progress_record_with_an_unknown_temperature():
    first, second = gpu_burn.progress(s.record(40).replace("61 C", "--", 1))
    assert (first.percent, first.temperature_c, second.temperature_c, second.gflops) == (40, None, 61, 50100)
    assert gpu_burn.progress("Summary at: noon") is None


def test_xids_from_the_journal():
    reading = one(
        "Mar 02 10:00:01 node kernel: NVRM: Xid (PCI:0000:3b:00 GPU-I:05): 94, pid=1, Contained\n"
        "2026-03-02T10:00:02+0000 node kernel: NVRM: Xid (0000:3b:00): 94, Contained\n"
        "Mar 02 10:00:03 node kernel: NVRM: Xid (PCI:0000:4c:00): 145, RLW_RXPIPE Nonfatal XC0\n"
        "Mar 02 10:00:04 node kernel: nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 12028, Non-fatal, Link 3\n"
    )
    assert [(xid.code, xid.pci, xid.count, xid.fatal) for xid in reading.xids] == [
        (94, "0000:3b:00.0", 2, False),
        (145, "0000:4c:00.0", 1, False),
    ]
    assert [(xid.code, xid.fatal) for xid in reading.switch_xids] == [(12028, False)]


def test_an_empty_kernel_log_counts_but_a_refused_one_does_not():
    assert one("$ dmesg | grep -i xid\n$ ").xids == []
    with pytest.raises(BadInput):
        read("$ dmesg\ndmesg: read kernel buffer failed: Operation not permitted\n")


@pytest.mark.parametrize(
    "text, error",
    [
        ("Unable to determine the device handle for GPU2: 0000:4C:00.0: Unknown Error\n", "gpu-lost"),
        ("Failed to initialize NVML: Driver/library version\nmismatch\n", "driver-mismatch"),
        ("Failed to initialize NVML: Unknown Error\n", "tool-failed"),
        ("bash: nvidia-smi: command not found\n", "tool-missing"),
        ("ERROR:root:Driver not initialized (amdgpu not found in modules)\n", "driver-not-loaded"),
        (s.table() + "WARNING: infoROM is corrupted at gpu 0000:11:00.0\n", "inforom-corrupt"),
        (s.table(), None),
    ],
)
def test_tool_failures(text, error):
    assert one(text).error == error


def test_amd_outputs():
    static = one("/opt/rocm/x.py:3: SyntaxWarning: invalid escape\n" + s.amd_static())
    assert (static.driver, static.gpus[1].memory_mib, static.gpus[1].pci) == ("6.10.5", 196592, "0000:21:00.0")
    assert one(s.amd_metric(2)).gpus[1].ecc == Ecc(volatile=Counts(corrected=3, uncorrected=2))
    links = one(s.amd_xgmi("D")).gpus[1].links
    assert [(link.number, link.active, link.speed_gbs) for link in links.each] == [(0, True, 64), (2, False, None)]
    text = one("GPU: 0\n    ASIC:\n        MARKET_NAME: MI210\n    VRAM:\n        SIZE: 65520 MB\n    ECC: N/A\n")
    assert (text.gpus[0].model, text.gpus[0].memory_mib, text.gpus[0].ecc) == ("MI210", 65520, NA)
    rocm = one(json.dumps({"card1": {"Card Series": "Instinct MI210", "VRAM Total Memory (B)": str(2**36)}}))
    assert (rocm.gpus[0].index, rocm.gpus[0].model, rocm.gpus[0].memory_mib) == (1, "Instinct MI210", 65536)


def test_json_escapes_bring_no_control_characters():
    assert one(s.amd_static().replace("MI300X", "MI\\u0000\\ud800")).gpus[0].model == "AMD Instinct MI\ufffd\ufffd"


def test_dcgm_results_of_several_gpus_a_summary_and_the_table():
    tests = [
        {"name": "pcie", "results": [{"gpu_ids": "0,1", "status": "Pass"}], "test_summary": {"status": "Fail"}},
    ]
    reading = one(json.dumps({"DCGM Diagnostic": {"test_categories": [{"tests": tests}]}}))
    assert [(test.gpu, test.status) for test in reading.tests] == [(0, "pass"), (1, "pass"), (None, "fail")]
    table = one(
        "| Diagnostic     | Result          |\n| Denylist       | Pass            |\n"
        "| GPU Memory     | Pass - GPUs: 0  |\n|                | Fail - GPU: 1   |\n+------+------+\n"
    )
    assert [(test.name, test.gpu, test.status) for test in table.tests] == [
        ("Denylist", None, "pass"),
        ("GPU Memory", 0, "pass"),
        ("GPU Memory", 1, "fail"),
    ]


def test_nccl_counts_only_when_it_validated():
    assert [one(log).wrong for log in (s.nccl(), s.nccl(wrong=2), s.nccl(validation=0))] == [0, 2, NA]
    assert one(s.nccl(wrong=2).partition("# Out")[0]).failure


@pytest.mark.parametrize(
    "text, packages",
    [
        ("torch==2.3.1+cu121\nmine @ file:///src\n", {"torch": "2.3.1+cu121", "mine": None}),
        (
            "# tools\n--index-url https://example.com\nnumpy >= 1.26, <2  # why\nrich\n"
            "uvicorn[standard]==0.30 ; python_version > '3.8' \\\n  --hash=sha256:00\n-e git+https://example.com/a#egg=a\n",
            {"numpy": ">=1.26,<2", "rich": None, "uvicorn": "0.30", "a": None},
        ),
        ("$ pip list\nPackage Version\n------- -------\npip     24.0\n\n[notice] Update pip\n$ ", {"pip": "24.0"}),
        ("# platform: linux-64\npython=3.10=h1_0\nzlib=1.2.13=h5e_1\n", {"python": "3.10", "zlib": "1.2.13"}),
        ("@EXPLICIT\nhttps://example.com/linux-64/ca-certs-2024.2-h0_0.conda\n", {"ca-certs": "2024.2"}),
        ("# Name  Version  Build  Channel\nblas  1.0  mkl\n", {"blas": "1.0"}),
        (
            "channels:\n- defaults\ndependencies:\n- forge::python=3.10\n- scipy>=1.9,<2\n- pip\n- pip:\n  - a==1.0\n"
            "prefix: /opt/env\n",
            {"python": "3.10", "scipy": ">=1.9,<2", "pip": None, "a": "1.0"},
        ),
        ('[{"name": "pip", "version": "24.0"}]', {"pip": "24.0"}),
    ],
)
def test_package_lists(text, packages):
    assert read_packages(text) == one(text).packages == packages


def test_pasted_packages_may_be_bare_names_but_none_is_dropped():
    assert read_packages("numpy\npandas") == {"numpy": None, "pandas": None}
    for text in ("numpy\n-r base.txt\n", "numpy\nthis is prose\n", ""):
        with pytest.raises(BadInput):
            read_packages(text)
