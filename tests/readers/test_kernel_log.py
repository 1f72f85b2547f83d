"""What the GPU drivers write to the kernel log. The lines are invented, in the drivers' wording."""

import pytest

from inspections import readers
from tests.readers import samples as s


def verdicts(assessment):
    return [gpu.verdict for gpu in assessment.gpus]


@pytest.mark.parametrize(
    "codes, verdict",
    [
        ((11, 13, 25, 31, 32, 37, 43, 45, 69, 80, 106, 107), "passed"),
        ((1, 8, 46, 63, 94, 109, 121, 144, 156, 160, 167, 999), "needs_review"),
        ((48, 54, 64, 74, 79, 95, 136, 140, 143, 157, 158, 161, 171, 172), "failed"),
    ],
)
def test_each_xid_has_its_class(codes, verdict):
    assert {code: s.inspect(s.kernel(code)).gpus[1].verdict for code in codes} == dict.fromkeys(codes, verdict)


@pytest.mark.parametrize(
    "actions, verdict",
    [
        (["0x1 (GPU Reset Required)"], "needs_review"),
        (["0x1 (GPU Reset Required)", "0x0 (None)"], "passed"),
        (["0x0 (None)", "0x4 (Drain and Reset)"], "needs_review"),
        (["0x0 (None)", "0x"], "needs_review"),
    ],
)
def test_the_last_recovery_action_counts(actions, verdict):
    log = "".join(s.kernel(154, text=f"GPU recovery action changed from 0x0 (None) to {each}") for each in actions)
    assert verdicts(s.inspect(log)) == ["passed", verdict]


@pytest.mark.parametrize(
    "line, verdict",
    [
        ("NVRM: GPU 0000:11:00.0: RmInitAdapter failed! (0x62:0x40:2015)", "needs_review"),
        ("NVRM: GPU 0000:11:00.0: rm_init_adapter failed, device minor number 1", "needs_review"),
        ("nvidia: probe of 0000:11:00.0 failed with error -1", "needs_review"),
        ("nvidia 0000:11:00.0: probe with driver nvidia failed with error -1", "needs_review"),
        ("NVRM: GPU 0000:11:00.0: GPU does not have the necessary power cables connected.", "failed"),
        ("mlx5_core: probe of 0000:11:00.0 failed with error -1", "passed"),
        ("amdgpu 0000:c2:00.0: amdgpu: GPU reset begin!", "passed"),
    ],
)
def test_nvidia_faults_without_an_xid(line, verdict):
    result = s.inspect(f"{s.kernel()}[  900.000001] {line}\n")
    assert (result.verdict, verdicts(result)) == (verdict, ["passed", verdict])


def test_a_message_that_names_no_gpu_passes_none():
    assert verdicts(s.inspect("NVRM: RmInitAdapter failed! (0x26:0xffff:1113)\n")) == ["needs_review"] * 2


@pytest.mark.parametrize("other_lines", ["", s.kernel()], ids=["alone", "beside NVIDIA's"])
@pytest.mark.parametrize(
    "words, outcome",
    [
        ("2 uncorrectable hardware errors detected in umc block", "failed"),
        ("{1}1 uncorrectable hardware errors detected in umc block", "failed"),
        ("{3}socket: 1, die: 2,\n10 new uncorrectable hardware errors detected in gfx block", "failed"),
        ("{1}uncorrectable hardware error(ERREVENT_ATHUB_INTERRUPT) detected!", "failed"),
        ("GPU reset for gfx RAS poison consumption is issued!", "failed"),
        ("Saved bad pages 130 reaches threshold value 128", "failed"),
        ("RAS records:130 exceed threshold:128", "failed"),
        ("device lost from bus!", "failed"),
        ("Fatal error during GPU init", "review"),
        ("socket: 1, die: 2, 1 new deferred hardware errors detected in umc block", "review"),
        ("ring gfx_0.0.0 timeout, signaled seq=1148, emitted seq=1150", "review"),
        ("GPU reset(2) failed", "review"),
        ("4 correctable hardware errors detected in umc block", "noted"),
        ("[gfxhub0] no-retry page fault (src_id:0 ring:24 vmid:8 pasid:32769)", "noted"),
        ("socket: 1, die: 2, 0 uncorrectable hardware errors detected in total in umc block", ""),
        ("SRAM ECC is active.", ""),
    ],
)
def test_amdgpu_messages(words, outcome, other_lines):
    log = f"{other_lines}amdgpu 0000:21:00.0: amdgpu: {words}\n"
    first, second = s.judge(s.amd_static(), log, terms=s.AMD_TERMS).gpus
    said = [fault.verdict for fault in second.faults] + ["review" if f.needs_review else "noted" for f in second.flags]
    assert ("".join(said), first.faults, first.flags) == (outcome, (), ())


def log_counts(command, output="", terms=s.TERMS, listing=None):
    result = s.judge(f"{listing or s.query()}op@node:~$ {command}\n{output}", terms=terms)
    return all(limit.check != "Kernel log" for limit in result.limits)


@pytest.mark.parametrize(
    "command",
    [
        "sudo dmesg -T | grep Xid",
        "dmesg 2>&1 | grep -iE 'xid|nvrm'",
        "journalctl -k -b --no-pager | grep -n NVRM",
        "journalctl -t kernel -g xid",
        "journalctl --utc | grep -i xid",
    ],
)
def test_a_search_of_the_whole_log_that_finds_nothing_is_a_clean_log(command):
    assert log_counts(command)


@pytest.mark.parametrize(
    "command",
    [
        "journalctl -xeu nvidia-fabricmanager",
        "journalctl -b --unit=nvidia-persistenced | grep Xid",
        "journalctl -t nv-fabricmanager",
        "journalctl _COMM=dcgm",
        "journalctl -k --since today",
        "journalctl -k -p crit",
        "dmesg -l emerg",
        "dmesg | tail | grep Xid",
        "dmesg | grep xid",
        "dmesg | grep -v Xid",
        "dmesg | grep amdgpu",
        "dmesg > kernel.txt",
        "sudo dmesg -C",
    ],
)
def test_a_command_that_would_not_show_an_xid_proves_nothing(command):
    assert not log_counts(command)


def test_a_search_for_xids_says_nothing_of_amd_gpus():
    counts = [log_counts(f"dmesg | grep {word}", "", s.AMD_TERMS, s.amd_static()) for word in ("Xid", "amdgpu")]
    assert counts == [False, True]


@pytest.mark.parametrize("gap", ["...", "[...]", "…", "<snip>", "... 212 more lines ..."])
@pytest.mark.parametrize("command", ["", "$ sudo dmesg\n"])
@pytest.mark.parametrize("line", ["[    9.100000] NVRM: loading", "[    9.100000] amdgpu 0000:05:00.0: amdgpu: ready"])
def test_a_log_with_lines_left_out_is_cut(gap, command, line):
    for text in (f"{line}\n{gap}\n{line}\n", f"{gap}\n{line}\n", f"{line}\n\n{gap}\n"):
        assert [bool(one.cut) for one in readers.read(command + text)] == [True]
    assert not readers.read(f"{command}{line} ...\n[    9.200000] ... version: 5\n")[0].cut


def test_dots_in_the_words_around_a_log_do_not_cut_it():
    assert not readers.read("...and then I rebooted.\nHere is the log:\n[    9.100000] NVRM: loading\n")[0].cut
