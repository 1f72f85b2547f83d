"""The keys of `arrays`, `number`, `duration`, `value` and `repeat`: their mistakes, schema and changes."""

import json

import jsonschema
import pytest
import yaml

from acceptance.manifest import ManifestError, NumberRule, json_schema, load_manifest
from acceptance.manifest.changes import compare, loosened

ARRAYS = "arrays: {files: a.npy, %s}"
NUMBER = "number: {field: x, %s}"


def source(rule, repeat=3):
    head = "format: 1\napplication: {name: a}\nworkdir: .\n"
    return f"{head}execution: {{run: go, repeat: {repeat}}}\nresult:\n  - name: It\n    {rule}\n"


# From the first to the second is a loosening. Whether the way back is one too.
CHANGES = [
    (ARRAYS, "equals: reference, abs_tol: 0.01", "equals: reference, abs_tol: 0.1", False),
    (ARRAYS, "equals: reference", "equals: reference, rel_tol: 0.1", False),
    (ARRAYS, "equals: reference", "dtype: null", False),
    (ARRAYS, "equals: reference", "equals: reference, min_cosine: 0.99", True),
    (ARRAYS, "min_cosine: 0.99", "min_cosine: 0.9", False),
    (ARRAYS, "min_cosine: 0.99", "equals: null", False),
    (ARRAYS, "shape: [3, 4]", "shape: [4, 3]", True),
    (ARRAYS, "shape: [3, 4]", "shape: [any, 4]", True),
    (ARRAYS, "shape: []", "shape: null", False),
    (ARRAYS, "dtype: float32", "dtype: bfloat16", True),
    (ARRAYS, "names: null", "names: logits", True),
    (NUMBER, "file: m, min: reference", "file: m, min: reference, rel_tol: 0.1", False),
    (NUMBER, "file: m, max: reference, abs_tol: 1", "file: m, max: reference, abs_tol: 2", False),
    (NUMBER, "file: m, max: reference", "file: m", False),
    (NUMBER, "file: m, min: reference", "file: m, min: 5", True),
    (NUMBER, "file: m, pick: p99", "file: m, pick: mean", True),
    (NUMBER, "files: [a, b]", "files: a", True),
    (NUMBER, "file: m", "file: m, repeats: median", False),
    ("duration: {%s}", "max: 1m", "max: 90s", False),
    ("duration: {%s}", "max: 1m", "max: reference", True),
    ("duration: {%s}", "max: reference", "max: reference, rel_tol: 0.1", False),
    ("duration: {%s}", "max: reference", "max: reference, abs_tol: 5s", False),
    ("value: {file: a, field: b, %s}", "equals: true", "equals: reference", True),
    ("value: {file: a, field: b, %s}", "equals: x", "equals: x, pick: last", False),
    ("command: {run: go, %s}", "compares: true", "compares: false", False),
    ("identifiers: {files: a, expect: 1..9, %s}", "field: id", "field: row", True),
]


@pytest.mark.parametrize("template, strict, loose, both_ways", CHANGES)
def test_each_key_takes_part_in_loosening_and_the_change_record(template, strict, loose, both_ways):
    before, after = (load_manifest(source(template % keys)) for keys in (strict, loose))
    assert [one.key for one in loosened(before, after)] == ["result-it"]
    assert bool(loosened(after, before)) == both_ways
    assert loosened(after, after) == []
    assert [row.item for row in compare(before, after).changed] == ["Criterion: It"]


def test_the_schema_takes_each_key():
    validator = jsonschema.Draft202012Validator(json.loads(json.dumps(json_schema())))
    for template, *forms, _ in CHANGES:
        for keys in forms:
            validator.validate(yaml.safe_load(source(template % keys)))
    assert not validator.is_valid(yaml.safe_load(source(NUMBER % "file: m, pick: p100")))


def test_fewer_repeats_ask_less_of_the_workload_and_of_each_criterion():
    thrice, once = (load_manifest(source(NUMBER % "file: m", repeat)) for repeat in (3, 1))
    assert {(one.key, one.sentence) for one in loosened(thrice, once)} == {
        (key, "`execution.repeat` changed from 3 to 1.") for key in ("result-it", "execution-finished")
    }
    assert loosened(once, thrice) == []
    assert [(row.item, row.after) for row in compare(once, thrice).changed] == [("Repeats", "3")]
    assert "Repeats" not in [row.item for row in compare(once, once).rows]


@pytest.mark.parametrize(
    "rule, words",
    [
        (ARRAYS % "abs_tol: 1", "`abs_tol` does nothing without `equals: reference`"),
        (ARRAYS % "min_cosine: 99", "at most 1"),
        (ARRAYS % "equals: reference, rel_tol: 1", "zeros would pass"),
        (ARRAYS % "equals: reference, rel_tol: 10%", "as a fraction"),
        (ARRAYS % "shape: 1000x384", "such as [1000, 384]"),
        (ARRAYS % "dtype: fp16", "`float16`"),
        (NUMBER % "min: 1", "either `file`, or `files`"),
        (NUMBER % "file: a, files: b", "either `file`, or `files`"),
        (NUMBER % "file: a, pick: average", "a percentile such as `p95`"),
        (NUMBER % "file: a, max: 5, rel_tol: 0.1", "set `min` or `max` to `reference`"),
        (NUMBER % "file: a, min: reference, rel_tol: 10", "0.1 for 10%"),
        ("duration: {max: soon}", "such as 90s, or `reference`"),
        ("duration: {max: 1m, rel_tol: 0.1}", "does nothing without `max: reference`"),
        ("command: {run: ls $RACKPROOF_REFERENCE_OUTPUT, compares: no}", "a command that never reads"),
        ("value: {file: a, field: b}", "`value.equals` is required"),
    ],
)
def test_a_mistake_says_what_to_write(rule, words):
    with pytest.raises(ManifestError) as raised:
        load_manifest(source(rule))
    assert words in str(raised.value)


def test_a_fields_name_tells_speed_from_content():
    speeds = ["ms", "rows_per_second", "tokens/s", "latency_p99", "train.runtime", "samplesPerSec", "it/s", "fps"]
    content = ["loss", "accuracy", "items", "rms", "timeouts", "errors_per_second", "audio_seconds"]
    assert [field for field in speeds + content if NumberRule(file="a", field=field).by_median] == speeds
