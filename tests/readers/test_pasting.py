import json
import subprocess
import sys
import textwrap

import pytest

from common.errors import BadInput, TooLarge
from inspections.readers import MAX_BYTES, merge, read
from tests.readers import samples as s

OUTPUTS = {
    "nvidia-smi-query": s.query(corrected=1234, lifetime=56),
    "nvidia-smi-xml": s.xml(corrected=1234, lifetime=56),
    "nvidia-smi-table": s.table(uncorrected=12),
    "nvidia-smi-list": s.listing(),
    "nvidia-smi-nvlink": s.nvlink(),
    "nvidia-smi-csv": s.csv(),
    "gpu-burn": s.burn(middle="12  (WARNING!)"),
    "kernel-log": s.kernel(119),
    "dcgm-diag-json": s.dcgm(),
    "amd-smi-json": s.amd_metric(345),
    "nccl-tests": s.nccl(),
}


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


CHANGES = {
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "quoted": each_line(lambda line: f"> > {line}"),
    "coloured": each_line(lambda line: f"\x1b[1;32m{line}\x1b[0m"),
    "fenced": lambda text: f"```text\n{text}```",
    "unindented": each_line(lambda line: " ".join(line.split())),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "wrapped": each_line(lambda line: textwrap.fill(line, 72, break_long_words=False, break_on_hyphens=False)),
    "no final line end": str.rstrip,
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", OUTPUTS)
def test_a_paste_reads_like_the_file(name, change):
    assert read(CHANGES[change](OUTPUTS[name])) == read(OUTPUTS[name])


def test_progress_records_wrapped_by_a_terminal():
    wrap = each_line(
        lambda line: "\n".join(line[at : at + 50] for at in range(0, len(line), 50)) if "%" in line else line
    )
    assert read(wrap(OUTPUTS["gpu-burn"])) == read(OUTPUTS["gpu-burn"])


@pytest.mark.parametrize("prompt", ["", "[op@node ~]$ ./collect\n"])
def test_outputs_in_a_row_are_each_read(prompt):
    readings = read("".join(prompt + text for text in OUTPUTS.values()))
    assert [reading.format for reading in readings] == list(OUTPUTS)
    assert [reading.gpus for reading in readings] == [read(text)[0].gpus for text in OUTPUTS.values()]
    assert not any(reading.cut for reading in readings)


def test_merging_keeps_the_worse_news():
    merged = merge(read(s.query(uncorrected=2) + s.nvlink() + s.query() + s.burn()))
    assert [(gpu.ecc.volatile.uncorrected, gpu.links.active, gpu.burn.verdict) for gpu in merged.gpus] == [
        (0, 4, "pass"),
        (2, 4, "pass"),
    ]


def test_a_gpu_command_that_is_not_understood_is_named():
    (reading,) = read(f"$ nvidia-smi topo -m\nGPU0 X NV18\n$ ls\nnotes\n$ nvidia-smi -L\n{s.listing()}")
    assert reading.unread == ["nvidia-smi topo -m"]


def numbers(value, path=()):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {key: found for name, item in items for key, found in numbers(item, (*path, name)).items()}
    return {path: value} if type(value) in (int, float) else {}


@pytest.mark.parametrize(
    "name", ["nvidia-smi-query", "nvidia-smi-xml", "nvidia-smi-table", "amd-smi-json", "nccl-tests"]
)
def test_a_number_cut_in_the_middle_is_not_a_value(name):
    text = OUTPUTS[name]
    whole = numbers(read(text)[0].as_json())
    for end in range(len(text) // 2, len(text)):
        if text[end].isdigit() or text[end] == ".":
            (reading,) = read(text[:end])
            assert reading.cut, text[:end]
            assert numbers(reading.as_json()).items() <= whole.items(), text[:end]


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"Dear all,\nthe GPU is fine.\n",
        b"name,age\nSam,4\n",
        b'{"gpu": 1}',
        b"PORT=80\n",
        b"PK\x03\x04",
        b"\xff" * 99,
    ],
)
def test_anything_else_is_refused_with_what_is_understood(data):
    with pytest.raises(BadInput, match=r"nvidia-smi .* gpu-burn"):
        read(data)


@pytest.mark.parametrize("data", [b" " * (MAX_BYTES + 1), s.listing().encode() * 1001], ids=["bytes", "outputs"])
def test_past_a_limit_is_refused(data):
    with pytest.raises(TooLarge):
        read(data)


def command(*arguments, stdin=b""):
    program = "import sys, portal.cli; code = portal.cli.main(); assert 'django' not in sys.modules; sys.exit(code)"
    return subprocess.run([sys.executable, "-c", program, "read", *arguments], input=stdin, capture_output=True)


@pytest.mark.slow
def test_the_command_exits_0_for_a_failed_gpu_and_2_for_what_it_cannot_read(tmp_path):
    (tmp_path / "burn.log").write_text(OUTPUTS["gpu-burn"])
    done = command(str(tmp_path / "burn.log"))
    assert done.returncode == 0
    assert b"GPU 1: The GPU computed 12 wrong results" in done.stdout
    for refused in (command("-", stdin=b"hello"), command(str(tmp_path / "absent"))):
        assert (refused.returncode, refused.stdout) == (2, b"")
        assert refused.stderr.startswith(b"rackproof read: ")


def test_the_command_gives_a_scrollback_merged_and_in_parts():
    result = json.loads(command("-", "--json", stdin=(s.query() + s.nvlink() + s.kernel(79)).encode()).stdout)
    assert [part["format"] for part in result["parts"]] == ["nvidia-smi-query", "nvidia-smi-nvlink", "kernel-log"]
    assert (result["error"], result["xids"], result["gpus"][1]["links"]["active"]) == ("gpu-lost", [79], 4)
