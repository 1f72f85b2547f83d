"""What a host sends is untrusted."""

import json

import pytest

from remote.journal import JournalChecker, RefusedEntry
from remote.probe import limits
from tests.remote.script import python


def line(number=2, kind="observation", data=None, **changes):
    data = {"name": "x", "data": {"value": "VALUE"}} if data is None else data
    return json.dumps({"number": number, "job": "job", "step": "work", "kind": kind, "data": data, **changes}) + "\n"


def with_value(text):
    return line().replace('"VALUE"', text)


def read(*lines, tally=None):
    return list(JournalChecker("job", "work", tally).read("".join(lines).encode(errors="surrogateescape")))


START = line(1, "start", {})
END = {"ending": "completed", "detail": ""}


def test_sound_records_are_read():
    entries = read(START, with_value('[1.5, "é", "\\ud83d\\ude00", null]'), line(3, "end", END))
    assert [entry.kind for entry in entries] == ["start", "observation", "end"]
    assert entries[1].data["data"] == {"value": [1.5, "é", "😀", None]}


@pytest.mark.parametrize(
    "sent, why",
    [
        *((with_value(number), "not finite") for number in ("NaN", "-Infinity", "1e999", "9" * 400)),
        (with_value("9" * 5000), "not readable"),
        (with_value('"\\u0000"'), "NUL"),
        (with_value('{"\\ud800": 1}'), "half a character"),
        (with_value('"\udcff"'), "not readable"),
        (with_value("[" * 40 + "]" * 40), "32 levels"),
        (with_value("[" * 100_000), "not readable"),
        (with_value('"' + "x" * 2**19 + '"'), "512 KiB"),
        (with_value('"' + "x" * 2**20 + '"'), "520 KiB"),
        (line().rstrip(), "no end"),
        ("Welcome!\n", "not readable"),
        ("[]\n", "fields"),
        (line(extra=1), "fields"),
        (line(job="another"), "another job"),
        (line(step="another"), "another job or step"),
        *((line(number), "out of order") for number in (1, 3, 2.0, "2")),
        (line(2, "start", {}), "starts once"),
        (line(2, "job_ended", {}), "unknown"),
        (line(2, ["log"], {}), "unknown"),
        (line(2, "log", {"text": 1}), "text is not valid"),
        (line(2, "progress", {"done": True, "total": 1, "label": ""}), "done is not valid"),
        (line(2, "end", {"ending": "passed", "detail": ""}), "ending is not valid"),
        (line(2, "end", END) + line(3), "follows the step's end"),
        (line(2, "attachment", {"name": "f", "index": 1, "size": 2**26, "sha256": "0" * 64}), "32 MiB"),
        (line(2, "attachment", {"name": "f", "index": 1, "size": 1, "sha256": "../x"}), "sha256 is not valid"),
    ],
    ids=lambda value: ascii(value[-30:]),
)
def test_a_bad_record_is_refused_with_the_reason(sent, why):
    with pytest.raises(RefusedEntry, match=why):
        read(START, sent)


@pytest.mark.parametrize(
    "spent, sent, why",
    [
        ({"observed": limits.OBSERVED}, line(), "128 MiB"),
        ({"observations": limits.OBSERVATIONS}, line(), "200,000 observations"),
        ({"logged": 3 * limits.MIB}, line(2, "log", {"text": "x"}), "first and last 1 MiB"),
    ],
)
def test_limits_hold_across_workers(spent, sent, why):
    assert read(sent, tally={"received": 1})
    with pytest.raises(RefusedEntry, match=why):
        read(sent, tally={"received": 1, **spent})


def test_an_observation_exactly_at_the_limit_is_taken(probe):
    outcome = probe.run(python(f"step.observe('é', {{'t': 'x' * ({limits.OBSERVATION} - 8)}})"))
    assert (outcome.ending, len(outcome.observations)) == ("completed", 1)


def test_a_file_that_does_not_match_its_digest_crashes_the_step(probe):
    code = """
step._reporter.send("attachment", b'{"name":"f","index":1,"size":0,"sha256":"%s"}' % (b"0" * 64))
"""
    outcome = probe.run(python(code))
    assert (outcome.ending, outcome.attachments) == ("crashed", {})
    assert "does not match its digest" in outcome.detail


@pytest.mark.parametrize(
    "written, ending, detail",
    [("b'{\"number\": 2'", "interrupted", "no end entry"), ("b'x' * 2**22", "crashed", "no end within")],
)
def test_only_whole_lines_count(probe, written, ending, detail):
    code = f"""
import os, time
with open(step.job_folder / "steps/work/journal", "ab") as journal: journal.write({written})
os.kill(os.getppid(), 9); time.sleep(60)
"""
    outcome = probe.run(python(code))
    assert outcome.ending == ending and detail in outcome.detail
