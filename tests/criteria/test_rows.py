"""Criteria on the rows of several files: means and percentiles, one-sided bounds, `value` and `identifiers.field`."""

import json

import numpy as np
import pytest


def number(field="ms", **rule):
    return {"number": {"field": field, **({} if "file" in rule else {"files": "*.csv"}), **rule}}


def said(judged):
    return [(finding.verdict, finding.reason) for finding in judged.step.findings]


def lines(field, values):
    return "".join(json.dumps({field: value, "other": 1}) + "\n" for value in values)


def test_picks_over_several_files_agree_with_numpy(check):
    values = np.random.default_rng(3).lognormal(4, 1, 501).round(3)
    files = {f"{n}.csv": "ms\n" + "\n".join(map(str, part)) for n, part in enumerate(np.array_split(values, 4))}
    right = {"mean": values.mean(), "sum": values.sum(), "median": np.median(values), "last": values[-1]}
    right |= {"min": values.min(), "max": values.max()} | {f"p{p}": np.percentile(values, p) for p in (1, 95, 99.9)}
    judged = check(files, *(number(pick=pick, equals=float(value), rel_tol=1e-12) for pick, value in right.items()))
    assert said(judged) == [("passed", "")] * len(right)


def test_one_bad_file_among_several_is_named(check):
    sound = {"a.csv": "id,ms\n1,10\n2,20\n", "c.csv": "id,ms\n5,30\n"}
    for content, verdict, reason in [
        ("id,ms\n3,900\n", "failed", "The mean of ms is 240 in a.csv, b.csv and c.csv, above the maximum of 25."),
        ("id,ms\n3,nan\n", "failed", "ms is nan on line 2 in b.csv, which is not a finite number."),
        ("id,time\n3,1\n", "failed", "b.csv has no field ms; it has id, time."),
        ("", "failed", "b.csv is empty."),
        (
            "id,ms\n3,\n4,20\n",
            "needs_review",
            "b.csv has a blank for ms on line 2, which is how some tools write NaN. That row is left out.",
        ),
        (
            "id,ms\n3,NA\n4,20\n",
            "needs_review",
            "b.csv has NA for ms on line 2, which is how some tools write NaN. That row is left out.",
        ),
    ]:
        assert check({**sound, "b.csv": content}, number(pick="mean", max=25)).said == (verdict, reason)


def test_a_bound_against_the_reference_leaves_the_good_side_open(check):
    rules = [number(file="m.json", min="reference", rel_tol=0.1), number(file="m.json", max="reference", abs_tol=10)]
    first = check({"m.json": '{"ms": 100}'}, *rules)
    assert [verdict for verdict, _ in said(first)] == ["needs_review"] * 2
    for value, verdicts in [(90, "passed passed"), (110, "passed passed"), (200, "passed failed")]:
        judged = check({"m.json": json.dumps({"ms": value})}, *rules, reference=first)
        assert [verdict for verdict, _ in said(judged)] == verdicts.split()
    assert said(check({"m.json": '{"ms": 89.9}'}, *rules, reference=first)) == [
        ("failed", "ms is 89.9 in m.json, 10.1 below the reference's 100, where 10% is allowed."),
        ("passed", ""),
    ]


VALUES = [
    ('{"label": "POSITIVE"}', "POSITIVE", "passed", ""),
    ('{"label": "positive"}', "POSITIVE", "failed", "label is “positive” in 1.txt, not “POSITIVE”."),
    ('{"label": true}', True, "passed", ""),
    ('{"label": false}', True, "failed", "not “true”"),
    ('{"label": 1}', True, "failed", "not “true”"),
    ("id;label\r\n1;TRUE\r\n".encode("utf-16"), True, "passed", ""),
    ('{"label": "057"}', "57", "failed", "“057”"),
    ('{"label": null}', "None", "failed", "label is null or blank."),
    ('{"label": {"a": 1}}', "a", "failed", "has an object for label"),
    ('{"lable": "a"}', "a", "failed", "the nearest is lable"),
    ("id,label\n", "a", "failed", "has no rows with label"),
    (lines("label", "aba"), "a", "failed", "label is “b” in row 2 of 3"),
    ('{"label": "a"}\n{"label": "a', "a", "failed", "is cut short on line 2"),
    (lines("label", ["x" * 300 + "a"]), "x" * 300 + "a", "passed", ""),
    (lines("label", ["x" * 300 + "a"]), "x" * 300 + "b", "failed", "not “xxx"),
]


def test_a_value_is_compared_as_it_was_typed(check):
    files = {f"{at}.txt": case[0] for at, case in enumerate(VALUES)}
    rules = [{"value": {"file": f"{at}.txt", "field": "label", "equals": case[1]}} for at, case in enumerate(VALUES)]
    for (verdict, reason), case in zip(said(check(files, *rules)), VALUES, strict=True):
        assert (verdict, case[3] in reason) == (case[2], True), (case, reason)


def test_values_are_held_to_the_references_row_by_row(check):
    rules = [{"value": {"file": "a.jsonl", "field": "v", "equals": "reference", "pick": p}} for p in ("all", "last")]
    first = check({"a.jsonl": lines("v", "abc")}, *rules)
    assert [verdict for verdict, _ in said(first)] == ["needs_review"] * 2
    for rows, verdict, reason in [
        ("abc", "passed", ""),
        ("axc", "failed", "v is “x” in row 2 of 3 in a.jsonl, not the reference's “b”."),
        ("bc", "failed", "a.jsonl has 2 values of v, and the reference's has 3."),
    ]:
        assert said(check({"a.jsonl": lines("v", rows)}, *rules, reference=first)) == [
            (verdict, reason),
            ("passed", ""),
        ]


@pytest.mark.parametrize(
    "second, reason",
    [
        ("id,x\n4,a\nid,x\n\n5,b\n", ""),
        ("id,x\n4,a\n", "4 of 5 results; 5 is missing"),
        ("id,x\n3,a\n4,a\n5,a\n", "5 of 5 results; 3 occurs 2 times (a.jsonl and b.csv)"),
        ("id,x\n4,a\n5,a\n6,a\n", "5 of 5 results; 6 is extra"),
        ("id,x\n4,a\n,b\n5,a\n", "5 of 5 results; id is null or blank in 1 row of b.csv"),
        ("id,x\n4,a\n5", "b.csv is cut short on line 3."),
    ],
)
def test_identifiers_come_from_the_rows_of_all_files(check, second, reason):
    rule = {"identifiers": {"files": "*", "field": "id", "expect": "1..5"}}
    judged = check({"a.jsonl": lines("id", [2, "1", 3]), "b.csv": second}, rule)
    assert judged.said == ("failed" if reason else "passed", reason)


def test_rows_may_name_the_inputs_in_any_usual_way(check):
    inputs = ["clips/a.wav", "clips/b.wav"]
    forms = {"stems": "ab", "names": ["a.wav", "b.wav"], "paths": inputs, "urls": ["s3://x/a#1", "s3://x/b#1"]}
    rules = [{"files": f"{name}.jsonl", "field": "clip", "expect": "inputs"} for name in forms]
    rules[-1]["pattern"] = r"//x/(\w+)#"
    files = {f"{name}.jsonl": lines("clip", values) for name, values in forms.items()}
    judged = check(files, *({"identifiers": rule} for rule in rules), inputs=inputs, loading={"inputs": "clips/*"})
    assert said(judged) == [("passed", "")] * 4


def test_the_last_of_numbered_files_is_the_highest_number(check):
    files = {f"epoch{n}.csv": f"loss\n{7 if n == 10 else 0.1}\n" for n in (1, 9, 10)}
    assert check(files, number("loss", max=0.5)).said == (
        "failed",
        "loss is 7 on line 2 in epoch10.csv, above the maximum of 0.5.",
    )


def test_a_row_that_reports_an_error_in_place_of_its_value_is_not_skipped(check):
    failed = {
        "text.jsonl": '{"ms": 9}\n{"id": 2, "error": "timed out"}\n{"ms": 9}\n',
        "object.json": '[{"ms": 9}, {"error": {"code": 500}}, {"ms": 9}]',
        "column.csv": "id,ms,Exception\n1,9,\n2,,ReadTimeout\n3,9,\n",
    }
    sound = {
        "metric.jsonl": '{"ms": 9}\n{"error": 0.05}\n{"error": null}\n{"error": false}\n{"error": ""}\n',
        "metric.csv": "id,ms,error\n1,9,\n2,,0.05\n3,,None\n",
    }
    judged = check(failed | sound, *(number(file=name, pick="p95", max=50) for name in failed | sound))
    assert [verdict for verdict, _ in said(judged)] == ["needs_review"] * 3 + ["passed"] * 2
    assert said(judged)[0][1] == "text.jsonl has an error for ms on line 2. That row is left out."
    files = {"a.json": '[{"ok": true, "ms": 9}, {"error": "boom"}]'}
    each = {"value": {"file": "a.json", "field": "ok", "equals": True}}
    judged = check(files, each, number("0.ms", file="a.json", max=50))
    assert [verdict for verdict, _ in said(judged)] == ["failed", "passed"]
