"""Each limit of a manifest or a run, met through `rackproof check` under caps on memory and processor time.

A process that passes a cap is ended by the kernel, so the expected exit code and sentence show that it kept to both.
"""

import io
import json
import os
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from PIL import Image

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
KIB = 1024
BASE = "format: 1\napplication: {name: sample}\nworkdir: .\nexecution: {run: 'true', gpus: 0}\n"
CAPPED = """import resource, sys
seconds, mib = map(int, sys.argv[1:3])
resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
resource.setrlimit(resource.RLIMIT_AS, (mib << 20, mib << 20))
from portal.cli import main
code = main(sys.argv[3:])
assert not {"PIL.Image", "OpenEXR"} & sys.modules.keys(), "a decoder was loaded in the judging process"
sys.exit(code)"""


@pytest.fixture
def check(tmp_path):
    def check(source, *options, seconds=5, mib=512):
        (tmp_path / "manifest").write_text(source)
        done = subprocess.run(
            [sys.executable, "-c", CAPPED, str(seconds), str(mib), "check", tmp_path / "manifest", "--json", *options],
            cwd=ROOT,
            env={**os.environ, "RACKPROOF_HOME": str(tmp_path / "home")},
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return check


@pytest.fixture
def run(check):
    """The checks of a run by key, as a verdict and its words."""

    def run(command="true", *options, timeout="1h", seconds=10, mib=1024, **sections):
        execution = {"run": command, "gpus": 0, "timeout": timeout}
        manifest = {"format": 1, "application": {"name": "sample"}, "workdir": ".", "execution": execution, **sections}
        done = check(json.dumps(manifest), *options, seconds=seconds, mib=mib)
        assert done.returncode in (0, 1), done.stderr
        checks = [each for step in json.loads(done.stdout)["steps"] for each in step["checks"]]
        return {each["key"]: (each["verdict"], each["reason"] or each["observed"]) for each in checks}

    return run


def filled(start, piece, end=""):
    """A manifest just under 256 KiB. `piece` may hold {n}, which is always four characters."""
    count = (256 * KIB - len(BASE + start + end)) // len(piece.replace("{n}", "0000").encode())
    return BASE + start + "".join(piece.replace("{n}", f"{n:04x}") for n in range(count)) + end


def criteria(count, rule):
    return BASE + "result:\n" + "".join(f"- name: C{n}\n  {rule}\n" for n in range(count))


REFUSED = {
    "one byte too large": (BASE + "#" * (256 * KIB + 1 - len(BASE)), "at most 256 KiB"),
    "33 levels": (BASE + "launch: " + "[" * 32 + "]" * 32, "32 levels"),
    "all brackets": (filled("launch: ", "["), "32 levels"),
    "all dashes": (filled("launch:\n", "- "), "32 levels"),
    "deep JSON": ('{"a":' * 50_000, "32 levels"),
    "deep by aliases": ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(40)), "32 levels"),
    "alias bomb": (
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30)),
        "Aliases expand",
    ),
    "wide aliases": (filled(f"launch: [&a {'x' * 100_000},", "*a,", "]"), "Aliases expand"),
    "dense list": (filled("launch: [", "a,", "]"), "must be a single value"),
    "dense list, never closed": (filled("launch: [", "a,"), "Line "),
    "dense and deep": (filled("launch: " + "[" * 29, "[],", "]" * 29), "must be a single value"),
    "a mistake in each value": (filled("secrets: [", "1,", "]"), "more mistakes"),
    "unknown keys": (filled("", "k{n}:\n"), "more mistakes"),
    "too many criteria": (filled("result: [", "{},", "]"), "at most 200 entries"),
    "vast range": (criteria(1, f"identifiers: {{files: a, expect: 1..{'9' * 18}}}"), "the limit is 250,000"),
    "one identifier too many": (criteria(1, "identifiers: {files: a, expect: 0..250000}"), "the limit is 250,000"),
    "many ranges": (criteria(200, "identifiers: {files: a, expect: 1..250000}"), "1,000,000 identifiers"),
    "patterns slow to compile": (
        criteria(200, "identifiers: {files: a, expect: [a], pattern: '(?i)" + "[!-\ufb00]" * 98 + "'}"),
        "needs a group",
    ),
    "endless timeout": (BASE.replace("gpus: 0", "timeout: 999999999d"), "at most 366 days"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_manifest_past_a_limit_is_refused(check, case):
    source, says = REFUSED[case]
    done = check(source)
    assert done.returncode == 2
    assert says in done.stderr and len(done.stderr) < 10_000


def test_a_file_without_end_is_refused(check, tmp_path):
    done = check(BASE, "--reference", "/dev/zero", mib=1024)
    assert (done.returncode, "at most 512 MiB" in done.stderr) == (2, True)
    (tmp_path / "manifest").unlink()
    (tmp_path / "manifest").symlink_to("/dev/zero")
    done = check("")
    assert (done.returncode, "at most 256 KiB" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "source",
    [
        filled("result:\n- name: A\n  identifiers: {files: a, expect: [", "{n},", "]}"),
        criteria(4, "identifiers: {files: a, expect: 1..250000}"),
        BASE + f"secrets: [{','.join(f'S{n}' for n in range(5000))}]",
    ],
    ids=["256 KiB", "1,000,000 identifiers", "5,000 secrets"],
)
def test_a_manifest_at_a_limit_runs(check, source):
    done = check(source, "--step", "access")
    assert (done.returncode, json.loads(done.stdout)["state"]) == (1, "finished")


def test_a_slow_pattern_is_stopped_and_spoils_no_other(run):
    name = "a" * 100
    patterns = {"slow": r"^((a|aa)+)b", "nested": "(" * 60 + "a" + ")+" * 60, "sound": "(a+)"}
    result = [
        {"name": key, "identifiers": {"files": "*", "expect": [name], "pattern": pattern}}
        for key, pattern in patterns.items()
    ]
    checks = run(f'touch "$RACKPROOF_OUTPUT/{name}"', result=result)
    assert checks["result-slow"][0] == "not_checked" and "limit of 5 s" in checks["result-slow"][1]
    assert checks["result-nested"] == checks["result-sound"] == ("passed", "1 of 1 result")


def black_png(width, height):
    """Whole and sound, in a thousandth of the memory that it unpacks to."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    rows = zlib.compress(bytes(height * (1 + (width + 7) // 8)))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def test_images_past_a_limit_are_not_checked_and_spoil_no_other(run, tmp_path):
    Image.linear_gradient("L").save(sound := io.BytesIO(), "PNG")
    images = {
        "pixels": black_png(10_001, 10_000),
        "memory": black_png(10_000, 10_000),  # within the limit, but more than this test's cap can hold
        "bytes": sound.getvalue() + bytes(25 * 2**20),
        "sound": sound.getvalue(),
    }
    for name, content in images.items():
        (tmp_path / f"{name}.png").write_bytes(content)
    result = [{"name": name, "images": {"files": f"{name}.png"}} for name in images]
    checks = run('cp *.png "$RACKPROOF_OUTPUT"', result=result, mib=512)
    assert checks["result-pixels"] == ("not_checked", "pixels.png is larger than the limit of 100 megapixels.")
    assert checks["result-memory"][0] == "not_checked" and "of memory" in checks["result-memory"][1]
    assert checks["result-bytes"] == ("not_checked", "bytes.png is larger than the limit of 25 MiB.")
    assert checks["result-sound"][0] == "passed"


def test_a_metrics_file_past_its_limit_is_not_checked(run):
    result = [{"name": "Loss", "number": {"file": "log.csv", "field": "loss"}}]
    checks = run('truncate -s 8G "$RACKPROOF_OUTPUT/log.csv"', result=result)
    assert checks["result-loss"] == ("not_checked", "log.csv is larger than the limit of 64 MiB for a metrics file.")


def test_250000_files_are_read_and_one_more_is_not_checked(run, tmp_path):
    (tmp_path / "many").mkdir()
    folder = os.open(tmp_path / "many", os.O_RDONLY)
    for number in range(250_000):  # links cost a file system less than files do
        if number % 10_000:
            os.link(str(number - number % 10_000), str(number), src_dir_fd=folder, dst_dir_fd=folder)
        else:
            (tmp_path / "many" / str(number)).touch()
    os.close(folder)
    verdict, said = run("true", "--step", "loading", loading={"inputs": "many"}, seconds=40)["loading-readable"]
    assert verdict == "passed" and said.startswith("250,000 files")

    (tmp_path / "many/one-more").touch()
    result = [{"name": "Files", "files": {"files": "many/*"}}, {"name": "Command", "command": {"run": "true"}}]
    checks = run(
        'mv many "$RACKPROOF_OUTPUT"', loading={"inputs": "many"}, result=result, export={"to": "share"}, seconds=20
    )
    for key in ("loading-readable", "result-files", "result-command", "export-read-back"):
        assert checks[key][0] == "not_checked" and "250,000 files" in checks[key][1], key
    subprocess.run(["rm", "-r", tmp_path / "home"], check=True)


def test_each_command_is_stopped_at_its_time_limit(run, tmp_path):
    stubborn = "trap '' TERM; echo $$ > pid; sleep 500"
    verdict, said = run(stubborn, timeout="1s")["execution-finished"]
    assert verdict == "failed" and "whose `timeout` is 1.0 s, was stopped at its time limit" in said
    assert not Path("/proc", (tmp_path / "pid").read_text().strip()).exists()

    checks = run(
        'echo 1 > "$RACKPROOF_OUTPUT/one"',
        result=[{"name": "Slow", "command": {"run": "yes", "timeout": "0.5s"}}],
        export={"run": "sleep 500", "retrieve": "true", "timeout": "0.5s"},
    )
    assert checks["execution-finished"][0] == "passed"
    for key in ("result-slow", "export-read-back"):
        assert checks[key][0] == "failed" and "stopped at its time limit" in checks[key][1]
