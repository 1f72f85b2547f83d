import pytest


def number(file="m.json", field="loss", **rule):
    return {"number": {"file": file, "field": field, **rule}}


def verdicts(judged):
    return [finding.verdict for finding in judged.step.findings]


@pytest.mark.parametrize(
    "name, template, broken, place",
    [
        ("m.json", '{"loss": %s}', "NaN", ""),
        ("m.json", '{"loss": [0.9, %s, 0.1]}', "-Infinity", ""),
        ("m.json", '{"loss": %s}', "1e999", ""),
        ("m.json", '{"loss": "%s"}', "nan", ""),
        ("m.jsonl", '{"loss": 0.9}\n{"loss": %s}\n{"loss": 0.1}\n', "NaN", " on line 2"),
        ("m.csv", "step,loss\n1,0.9\n2,%s\n3,0.1\n", "nan", " on line 3"),
        ("m.csv", "step,loss\n1,0.9\n2,%s\n3\n", "inf", " on line 3"),
    ],
)
def test_a_nan_cannot_hide_behind_pick(check, name, template, broken, place):
    picks = [number(name, pick=pick, max=1) for pick in ("last", "min", "max")]
    assert verdicts(check({name: template % "0.5"}, *picks)) == ["passed"] * 3
    assert {(each.verdict, each.reason) for each in check({name: template % broken}, *picks).step.findings} == {
        ("failed", f"loss is {broken}{place} in {name}, which is not a finite number.")
    }


TABLE = "step,loss\n1,0.9\n2,0.25\n"
SAVED_FORMS = {
    "last-row-lacks-it.jsonl": '{"loss": 0.9}\n{"loss": 0.25}\n{"runtime": 12}\n',
    "null-between.jsonl": '{"loss": 0.9}\n{"loss": null}\n\n{"loss": 0.25}',
    "rows.json": '[{"loss": 0.9}, {"loss": 0.25}, {"runtime": 12}]',
    "utf16.json": '{\r\n "loss": 2.5e-1\r\n}\r\n'.encode("utf-16"),
    "json-lines.log": '{"loss": 0.9}\n{"loss": "0.25"}\n',
    "blank-cells.csv": "step,loss,acc\n1,,0.1\n2,0.25,\n3, ,0.9\n,,\n",
    "short-last-row.csv": TABLE + "3\n",
    "no-last-newline.csv": TABLE.strip(),
    "semicolons.csv": "step;loss\n1;1,234\n2;0,25\n",
    "quoted-commas.csv": '"step","loss"\n"1","1.234,5"\n"2","0,25"\n',
    "one-column.csv": "loss\n0,9\n0,25\n",
    "tabs.tsv": TABLE.replace(",", "\t"),
    "bom-crlf.csv": "loss,step\r\n0.25,1\r\n".encode("utf-8-sig"),
    "utf16.csv": TABLE.encode("utf-16"),
    "utf16-unmarked.csv": TABLE.encode("utf-16-be"),
    "windows.csv": "étape;loss\r1;0,25\r".encode("cp1252"),
    "titles.csv": 'sep=;\nRun "7, loss by step\nloss\n\nstep;loss\n1;0,25\n',
    "numpy.csv": "# loss,step\n2.500000e-01,1\n# 9,2\n",
    "resumed.csv": "step,loss\n1,0.9\nloss,step\n0.25,2\n",
}


def test_every_saved_form_gives_the_same_value(check):
    sound = check(SAVED_FORMS, *({"name": name, **number(name, equals=0.25)} for name in SAVED_FORMS))
    assert {each.name: each.reason for each in sound.step.findings if each.verdict != "passed"} == {}
    for finding in check(SAVED_FORMS, *(number(name, max=0.2) for name in SAVED_FORMS)).step.findings:
        assert finding.verdict == "failed"
        assert finding.reason.startswith("loss is 0.25")


REFUSED = {
    "true.json": ('{"loss": true}', "failed", "has true for loss, which is not a number"),
    "false.csv": ("step,loss\n1,False\n", "failed", 'has "False" for loss on line 2, which is not a plain number'),
    "object.json": ('{"loss": {"train": 1}}', "failed", "has an object for loss"),
    "percent.csv": ("step,loss\n1,25%\n", "failed", 'has "25%" for loss on line 2'),
    "underscore.csv": ("step,loss\n1,1_0\n", "failed", 'has "1_0"'),
    "cut.jsonl": ('{"loss": 0.9}\n{"loss": 0.2', "failed", "is cut short on line 2"),
    "cut.csv": ("step,loss,acc\n1,0.9,0.1\n2,0.2", "failed", "is cut short on line 3"),
    "open-quote.csv": ('step,loss\n1,0.9\n"2,nan\n', "failed", "is not valid CSV on line 3"),
    "damaged.jsonl": ('{"loss": 0.9}\n{oops}\n{"loss": 0.1}\n', "failed", "is not valid JSON on line 2"),
    "empty.json": ("", "failed", "is empty"),
    "binary.csv": ("step,loss\n1,0.9\n\0\0\0\0", "failed", "holds binary data"),
    "header-only.csv": ("step,loss\n", "failed", "has no number for loss"),
    "null.json": ('{"loss": null}', "failed", "has no number for loss"),
    "misspelt.json": ('{"losses": 1}', "failed", "has no field loss; the nearest is losses"),
    "absent.csv": ("a;b\n1;2\n", "failed", "has no field loss; it has a, b"),
    "comma.csv": ("step;loss\n1;1,234\n", "not_checked", '"1,234" for loss on line 2, which may mean 1.234 or 1234'),
    "point.csv": ("step;loss\n1;1.234\n", "not_checked", "may mean 1.234 or 1234"),
    "unquoted.csv": ("step,loss\n1,0,9\n", "not_checked", "has 3 cells on line 2 under a header of 2"),
    "two-columns.csv": ("loss,loss\n1,2\n", "not_checked", "has 2 columns named loss"),
    "two-keys.json": ('{"loss": NaN, "loss": 0.1}', "not_checked", "gives loss twice"),
    "total.csv": (TABLE + "Total,1.15\n", "not_checked", 'has a summary row, "Total", on line 4'),
    "deep.json": ("[" * 100_000, "not_checked", "is nested too deeply"),
    "ends-null.jsonl": ('{"loss": 0.9}\n{"loss": null}\n', "needs_review", "ends with null for loss on line 2"),
}


def test_damage_and_doubt_are_named_and_never_pass(check):
    files = {name: content for name, (content, _, _) in REFUSED.items()}
    for finding in check(files, *({"name": name, **number(name)} for name in files)).step.findings:
        _, verdict, words = REFUSED[finding.name]
        assert (finding.name, finding.verdict) == (finding.name, verdict)
        assert finding.reason.startswith(finding.name)
        assert words in finding.reason


@pytest.mark.parametrize(
    "name, content, field, value",
    [
        ("m.json", '{"val.acc": 0.9, "val": {"acc": 0.1}}', "val.acc", 0.9),
        ("m.json", '{"val": {"acc": 0.9}}', "val.acc", 0.9),
        ("m.json", '{"best": {"val.acc": 0.9}}', "best.val.acc", 0.9),
        ("m.json", '{"log_history": [{"loss": 2}, {"loss": 0.9}, {"runtime": 1}]}', "log_history.loss", 0.9),
        ("m.json", '{"runs": [{"loss": 0.9}, {"loss": 2}]}', "runs.0.loss", 0.9),
        ("m.csv", "step;val.acc\n1;0,9\n", "val.acc", 0.9),
        ("m.csv", "rate;loss\n0,5;1,234\n", "loss", 1.234),
        ("m.csv", "rate;loss\n0,5;1.234\n", "loss", 1234),
        ("m.csv", "step,loss\n1,1.234\n", "loss", 1.234),
        ("m.json", '{"rows": 9007199254740993}', "rows", 9007199254740993),
    ],
)
def test_fields_and_their_values(check, name, content, field, value):
    judged = check({name: content}, number(name, field, equals=value), number(name, field, equals=value - 1))
    assert verdicts(judged) == ["passed", "failed"]


def test_picks_bounds_and_tolerances(check):
    rules = [
        (number(pick="min", min=0.1), "passed"),
        (number(pick="min", min=0.11), "failed"),
        (number(pick="max", max=2), "passed"),
        (number(pick="max", max=1.9), "failed"),
        (number(equals=0.3, abs_tol=0.1), "passed"),
        (number(equals=0.3, abs_tol=0.099), "failed"),
        (number(equals=0.5, rel_tol=0.2), "passed"),
        (number(equals=0.5, rel_tol=0.19), "failed"),
        (number(equals=0.5, rel_tol=0.01, abs_tol=0.1), "passed"),
        (number(equals=0), "failed"),
        (number(max=0), "failed"),
    ]
    judged = check({"m.json": '{"loss": [2, 0.1, 0.4]}'}, *(rule for rule, _ in rules))
    assert verdicts(judged) == [verdict for _, verdict in rules]


def test_comparison_with_the_reference(check):
    rule = number(equals="reference", rel_tol=0.01, max=1)
    first = check({"m.json": '{"loss": 0.5}'}, rule)
    assert first.finding.verdict == "needs_review"
    assert check({"m.json": '{"loss": 0.505}'}, rule, reference=first).finding.verdict == "passed"
    assert check({"m.json": '{"loss": 0.51}'}, rule, reference=first).said == (
        "failed",
        "loss is 0.51 in m.json, 0.01 away from the reference's 0.5, where 1% is allowed.",
    )
    assert check({"m.json": '{"loss": 2}'}, rule).said == ("failed", "loss is 2 in m.json, above the maximum of 1.")


def test_a_nan_is_no_baseline(check):
    rule = number(equals="reference")
    broken = check({"m.json": '{"loss": [0.5, NaN]}'}, rule)
    assert broken.finding.verdict == "failed"
    assert check({"m.json": '{"loss": 0.5}'}, rule, reference=broken).finding.verdict == "needs_review"


def test_the_file_must_be_one(check):
    files = {"a/m.json": '{"loss": 1}', "b/m.json": '{"loss": NaN}'}
    assert verdicts(check(files, number("a/*.json"), number("*/m.json"))) == ["passed", "failed"]


def test_a_loss_of_zero_that_may_stand_for_nan_needs_review(check):
    files = {
        "beside-nan.jsonl": '{"loss": 0.01}\n{"loss": 0.0, "grad_norm": NaN}\n',
        "from-the-start.csv": "step,loss,eval_loss\n1,0.0,\n2,0.0,nan\n",
        "sudden.json": '{"loss": [1.6, 4.9, 0.0, 0.0]}',
        "converged.json": '{"loss": [1.6, 0.002, 0.0]}',
        "one-empty-batch.json": '{"loss": [1.6, 0.0, 0.4]}',
    }
    assert verdicts(check(files, *(number(name, max=0.5) for name in files))) == ["needs_review"] * 3 + ["passed"] * 2
    assert verdicts(check({"m.json": '{"packet_loss": [3, 0]}'}, number(field="packet_loss", max=0))) == ["passed"]


def test_a_loss_that_ends_blank_needs_review_unless_the_log_is_sparse(check):
    nan = {
        "pandas.csv": "epoch,loss\n1,0.9\n2,0.2\n3,\n4,\n",
        "with-index.csv": ",loss,lr\n0,0.9,0.1\n1,,0.1\n2,0.2,0.1\n3,,0.01\n",
        "beside-others.csv": "epoch;loss;acc\n1;0,9;0,5\n2;0,2;0,9\n3;;0,1\n",
        "before-an-evaluation.csv": "step,loss,acc\n1,0.2,\n2,,\n2,,0.1\n",
        "one-column.csv": 'loss\n0.2\n""\n',
        "no-step.csv": "loss,grad\n0.2,1\n,\n",
        "text.json": '{"loss": [0.2, ""]}',
    }
    sparse = {
        "evaluation-last.csv": "step,loss,acc\n1,0.9,\n2,0.2,\n2,,0.8\n",
        "every-other-row.csv": "step,loss,acc\n1,,0.5\n2,0.2,0.6\n3,,0.7\n",
        "rate-last.csv": "step,loss,lr\n1,0.2,\n2,,0.01\n",
        "recovered.csv": "step,loss\n1,\n2,0.2\n,\n\n",
    }
    judged = check(nan | sparse, *({"name": name, **number(name, max=0.5)} for name in nan | sparse))
    said = {each.name: each.verdict for each in judged.step.findings}
    assert said == dict.fromkeys(nan, "needs_review") | dict.fromkeys(sparse, "passed")
    assert judged.step.findings[0].reason.startswith("pandas.csv ends with a blank for loss on line 4")
