"""Output published by other people, against the values labelled beside each file."""

import json
import os
from pathlib import Path

import pytest

from inspections.readers import merge, read

CORPUS = Path(os.environ.get("RACKPROOF_CORPUS") or Path(__file__).parents[3] / "shared" / "corpus")
FILES = sorted(path for path in CORPUS.glob("*/*") if not path.name.endswith(".expected.json"))
LABELLED = {
    *("format", "driver", "error", "gpus", "xids", "tests", "bus_bandwidth_gbs", "wrong", "packages"),
    *("index", "model", "memory_mib", "uuid", "serial", "ecc", "links", "burn", "name", "gpu", "status"),
    *("volatile", "aggregate", "corrected", "uncorrected", "active", "inactive", "verdict", "errors"),
}

__test__ = bool(FILES)  # the folder is no part of the project
pytestmark = pytest.mark.corpus
each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")


def labelled(value):
    """Only the keys that labels use, so that an absent label must be absent here too."""
    if isinstance(value, list):
        return [labelled(item) for item in value]
    if isinstance(value, dict):
        keys = LABELLED if "format" in value else LABELLED - {"error"}
        return {key: item if key == "packages" else labelled(item) for key, item in value.items() if key in keys}
    return value


def expected(path):
    return json.loads(path.with_suffix(".expected.json").read_text())


@each_file
def test_a_file_gives_its_labelled_values(path):
    (reading,) = read(path.read_bytes())
    assert labelled(reading.as_json()) == expected(path)


@each_file
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: "Here it is:\n\n" + "".join(f"> {line}\n" for line in text.splitlines()) + "\nRegards\n",
        lambda text: "```console\n" + "".join(f"\x1b[32m{line}\x1b[0m\n" for line in text.splitlines()) + "```",
        lambda text: f"op@node:~$ hostname\nnode\nop@node:~$ ./collect\n{text}\nop@node:~$ ",
        lambda text: text.rstrip(),
    ],
    ids=["windows", "mail", "coloured", "scrollback", "trimmed"],
)
def test_a_pasted_file_reads_the_same(path, change):
    assert labelled(merge(read(change(path.read_bytes().decode()))).as_json()) == expected(path)
