"""Output as other drivers, releases and people produce it. Each fault stands beside its sound twin."""

import json

import pytest

from inspections.readers import read
from orders.gpu_models import same_model
from tests.readers import samples as s


def verdicts(assessment):
    return [gpu.verdict for gpu in assessment.gpus]


def stated(assessment):
    return " ".join(limit.reason for limit in assessment.limits)


def long_burn(work=lambda gpu, percent: percent, speed=lambda gpu, percent: 50000, count=2, until=100):
    records = [
        s.record(at, [work(n, at) for n in range(count)], ["0 "] * count, [speed(n, at) for n in range(count)])
        for at in range(2, until + 1, 2)
    ]
    marks = "".join(f"\tGPU {n}: OK\n" for n in range(count))
    return f"Burning for 600 seconds.\n{s.listing(count)}{''.join(records)}\ndone\n\nTested {count} GPUs:\n{marks}"


def test_a_steady_burn_passes():
    assert s.inspect(load=long_burn()).verdict == "passed"


@pytest.mark.parametrize(
    "work, expected",
    [
        (lambda gpu, at: min(at, 80) if gpu else at, ["passed", "needs_review"]),
        (lambda gpu, at: min(at, 10), ["needs_review", "needs_review"]),
        (lambda gpu, at: at // 30 if gpu else at, ["passed", "passed"]),  # it reports seldom, to the end
    ],
)
def test_a_gpu_that_hangs_is_noticed_late_in_a_burn_and_when_all_hang(work, expected):
    assert verdicts(s.inspect(load=long_burn(work))) == expected


def test_slow_gpus_cannot_hide_by_being_the_majority():
    burn = long_burn(speed=lambda gpu, at: 50000 if gpu == 0 else 30000, count=4)
    result = s.judge(s.query(4), s.nvlink(4), burn)
    assert verdicts(result) == ["passed", *["needs_review"] * 3]


def test_a_gpu_that_fades_as_it_warms_is_flagged():
    result = s.inspect(load=long_burn(speed=lambda gpu, at: 25000 if gpu and at > 70 else 50000))
    assert verdicts(result) == ["passed", "needs_review"]
    assert "fell by 50%" in result.gpus[1].reason


@pytest.mark.parametrize("heat, verdict", [(84, "passed"), (96, "needs_review")])
def test_a_gpu_that_overheats_is_flagged(heat, verdict):
    assert verdicts(s.inspect(load=s.burn().replace("- 61 C", f"- {heat} C"))) == ["passed", verdict]


@pytest.mark.parametrize("iterations, verdict", [(280, "passed"), (1, "not_checked")])
def test_a_burn_with_room_for_one_result_compares_nothing(iterations, verdict):
    line = f"Results are 268435456 bytes each, thus performing {iterations} iterations\n"
    assert verdicts(s.inspect(load=s.burn().replace("Killing", line + "Killing"))) == [verdict] * 2


@pytest.mark.parametrize("used", [72434, 2000])
def test_a_burn_of_little_memory_is_a_stated_limit(used):
    line = "Initialized device {} with 81008 MB of memory (80483 MB available, using {} MB of it), using FLOATS\n"
    result = s.inspect(load=s.burn().replace("Killing", line.format(0, 72434) + line.format(1, used) + "Killing"))
    assert ("as little as 2% of a GPU's memory" in stated(result)) == (used == 2000)


@pytest.mark.parametrize(
    "log", [long_burn(until=40), *(s.burn().replace(s.SUMMARY, f"\n{gap}\n", 1) for gap in ("...", "[...]", "<snip>"))]
)
def test_a_burn_log_that_somebody_shortened_is_no_pass(log):
    assert verdicts(s.inspect(load=log)) == ["not_checked"] * 2


@pytest.mark.parametrize("answer, verdict", [("No", "passed"), ("Yes", "failed")])
@pytest.mark.parametrize("label", ["Reset Required", "Drain and Reset Recommended"])
def test_drivers_before_570_ask_for_a_reset_in_other_words(label, answer, verdict):
    name = label.lower().replace(" ", "_")
    in_xml = f"<gpu_reset_status><{name}>{answer}</{name}></gpu_reset_status></gpu>\n</nvidia"
    for gpus in (
        s.query(failure=f"No\n    GPU Reset Status\n        {label} : {answer}"),
        s.xml().replace("</gpu>\n</nvidia", in_xml),
        f"{s.query()}$ nvidia-smi --query-gpu=index,reset_status.{name} --format=csv,noheader\n0, No\n1, {answer}\n",
    ):
        assert verdicts(s.inspect(gpus=gpus)) == ["passed", verdict]


@pytest.mark.parametrize("action, verdict", [("None", "passed"), ("N/A", "passed"), ("Drain P2P", "failed")])
def test_every_recovery_action_counts(action, verdict):
    assert verdicts(s.inspect(gpus=s.query(failure=f"No\n    GPU Recovery Action : {action}"))) == ["passed", verdict]


@pytest.mark.parametrize("layout", [s.query, s.xml])
@pytest.mark.parametrize("counter", ["uncorrected", "lifetime", "failure"])
@pytest.mark.parametrize("word", ["Unknown Error", "Insufficient Permissions"])
def test_a_counter_that_the_driver_failed_to_read_is_not_zero(layout, counter, word):
    assert s.inspect(gpus=layout(**{counter: word})).gpus[1].verdict == "not_checked"


def test_a_sensor_that_reads_err_is_flagged():
    head, _, tail = s.table().rpartition(" 70W")
    assert verdicts(s.inspect(s.table())) == ["passed", "passed"]
    assert verdicts(s.inspect(f"{head}ERR!{tail}")) == ["passed", "needs_review"]


def test_another_drivers_no_devices_in_the_kernel_log_fails_nothing():
    assert s.inspect(s.kernel() + "[    5.200000] megaraid_sas: No devices found\n").verdict == "passed"
    assert s.inspect("No devices were found\n").verdict == "failed"


@pytest.mark.parametrize(
    "typed, looked",
    [
        ("$ sudo dmesg -T | grep -iE 'xid|nvrm'\n", True),
        ("$ dmesg | grep -i usb\n[    1.000000] usb 1-1: new device\n", False),
        ("$ dmesg | tail -n 1\n[  901.000000] eth0: link up\n", False),
        ("$ dmesg\ndmesg: read kernel buffer failed: Function not implemented\n", False),
    ],
)
def test_only_a_kernel_log_that_could_show_an_xid_counts_as_read(typed, looked):
    result = s.inspect(gpus=f"$ nvidia-smi -q\n{s.query()}{typed}")
    assert ("No kernel log was read" not in stated(result)) == looked


def test_an_xid_counts_whatever_filtered_the_log():
    assert verdicts(s.inspect(f"$ dmesg | tail\n{s.kernel(48)}")) == ["passed", "failed"]


@pytest.mark.parametrize("first", [True, False])
def test_a_paste_that_reads_the_counters_only_before_its_burn_says_so(first):
    parts = [f"$ nvidia-smi -q\n{s.query()}", f"$ ./gpu_burn 120\n{s.burn()}"]
    result = s.judge("".join(parts if first else parts[::-1]), s.nvlink())
    assert ("only before the burn" in stated(result)) == first


NONE = "No bad pages found."
PAGE = {"page_address": "0x3f2a1", "page_size": 4096, "status": "RESERVED"}


@pytest.mark.parametrize(
    "pages, ecc, words",
    [
        ({}, "passed", ""),
        ({"retired": [PAGE, PAGE]}, "passed", "2 memory pages out of use"),
        ({"retired": PAGE}, "passed", "1 memory page out of use"),  # one page comes without its list
        ({"pending": [PAGE]}, "failed", "waiting to be replaced"),
        ({"un_res": PAGE}, "failed", "could not be replaced"),
    ],
)
def test_amd_bad_pages(pages, ecc, words):
    clean = dict.fromkeys(("retired", "pending", "un_res"), NONE)
    output = json.dumps([{"gpu": 0} | clean, {"gpu": 1} | clean | pages])
    sound, gpu = s.judge(s.amd_static(), s.amd_metric(), output, terms=s.AMD_TERMS).gpus
    assert (sound.ecc.verdict, sound.flags, gpu.ecc.verdict) == ("passed", (), ecc)
    said = gpu.ecc.reason + "".join(flag.text for flag in gpu.flags)
    assert words in said
    assert bool(said) == bool(words)


def test_amd_bad_pages_as_text():
    text = f"GPU: 0\n    RETIRED: {NONE}\n    PENDING:\n        PAGE_ADDRESS: 0x3f2a1\n    UN_RES: {NONE}\n"
    pages = read(text)[0].gpus[0].retired_pages
    assert (pages.uncorrected, pages.pending, pages.failed) == (0, True, False)


def test_rocm_smi_without_json():
    lines = [
        "==================== ROCm System Management Interface ====================",
        "Driver version: 6.8.5",
        *(f"GPU[{n}]\t\t: Card Series: \t\tAMD Instinct MI300X" for n in range(2)),
        *(f"GPU[{n}]\t\t: VRAM Total Memory (B): 206141652992" for n in range(2)),
        "GPU[1]\t\t: PCI Bus: 0000:2A:00.0",
        "==================== End of ROCm SMI Log ====================",
    ]
    [whole], [cut] = read("\n".join(lines) + "\n"), read("\n".join(lines[:6])[:-4])
    assert [(gpu.model, gpu.memory_mib) for gpu in whole.gpus] == [("AMD Instinct MI300X", 196592)] * 2
    assert (whole.format, whole.driver, whole.gpus[1].pci) == ("rocm-smi-text", "6.8.5", "0000:2a:00.0")
    assert (whole.cut, cut.cut, cut.gpus[1].memory_mib) == (False, True, None)


def test_an_amd_gpu_passed_through_to_a_guest_is_the_same_model():
    assert same_model("MI300X", "AMD Instinct MI300X VF") is True
    assert same_model("MI300X", "AMD Instinct MI308X VF") is False
