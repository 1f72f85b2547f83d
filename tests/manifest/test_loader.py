import codecs
import json
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from acceptance.manifest import ManifestError, check_key, json_schema, load_manifest, read_source
from acceptance.manifest.document import parse
from acceptance.manifest.starters import PRESETS, starter
from common.errors import TooLarge

BASE = "format: 1\napplication: {name: café}\nworkdir: /srv/job\nexecution: {run: ./job.sh}\n"
seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))


def criterion(rule):
    return f"{BASE}result:\n  - name: Check\n    {rule}\n"


def refusal(source):
    with pytest.raises(ManifestError) as caught:
        load_manifest(source)
    return caught.value


def test_only_four_keys_are_required():
    manifest = load_manifest(BASE)
    assert (manifest.execution.timeout, manifest.execution.gpus) == (3600, 1)
    assert (manifest.result, manifest.export, manifest.loading) == ((), None, None)
    assert load_manifest(BASE + "result:\nexport:\nsystem: null\n") == manifest


@pytest.mark.parametrize("typed", ["3.10", "057", "1e-3", "no", "0x1F", "1_000", "2024-01-02", "12:30", "~", ".inf"])
def test_scalars_keep_their_spelling(typed):
    assert load_manifest(f"{BASE}env:\n  A: {typed}\n").env == {"A": typed}


def test_json_keeps_spelling_and_may_use_tabs():
    source = (
        '{\n\t"format": 1,\n\t"application": {"name": "a\\/\\ud83d\\ude00", "version": 3.10},\n\t"workdir"\n\t: "w",\n'
        '\t"env": {"A": 1e-3, "B": true, "C": "null"},\n\t"execution": {"run": "x"}\n}'
    )
    manifest = load_manifest(source)
    assert (manifest.application.name, manifest.application.version) == ("a/😀", "3.10")
    assert manifest.env == {"A": "1e-3", "B": "true", "C": "null"}
    assert refusal(source.replace('"run"', '"rnu"')).message.startswith("Line 7: Unknown key `rnu`")
    assert refusal(source.replace('"w",', '"w"')).message.startswith("Line 6: This is not valid JSON")
    assert refusal(source.replace('"B"', '"A"')).message.startswith("Line 6: Duplicate key `A`")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_saved_file_reads_as_a_clean_one(encoding, end):
    assert read_source(BASE.replace("\n", end).encode(encoding)) == BASE


@pytest.mark.parametrize("text, encoding", [("run: ✓\n", "utf-8"), ("a: ™→", "utf-8"), ("a: ÄÖÜß €", "cp1252")])
def test_a_short_file_keeps_its_characters(text, encoding):
    assert read_source(text.encode(encoding)) == text


def test_half_a_character_is_refused():
    assert "damaged" in refusal(BASE.encode("utf-16")[:-1]).message


def test_the_limit_counts_the_clean_text():
    full = BASE + "#" * (256 * 1024 - len(BASE.encode()))
    assert load_manifest(codecs.BOM_UTF16_LE + full.replace("\n", "\r\n").encode("utf-16-le")) == load_manifest(BASE)
    with pytest.raises(TooLarge, match="256 KiB"):
        load_manifest(full + "#")


def test_every_kind_of_criterion():
    rules = [
        "identifiers: {files: './r/*.json', expect: [008..010, f9.a..f10.a, 057], pattern: '(\\d+)'}",
        "files: {files: [a, b], count: 2, min_bytes: 10}",
        "number: {file: m.csv, field: val.acc, pick: max, equals: 9007199254740993, rel_tol: 1e-3}",
        "identical: {files: a}",
        "images: {files: '*.png', size: 640x480, equals: reference, max_diff: 0.02}",
        "command: {run: ./check, timeout: 1h30m}",
        "review: {files: a.png}",
    ]
    result = load_manifest(BASE + "result:\n" + "".join(f"- name: C {n}\n  {r}\n" for n, r in enumerate(rules))).result
    assert [each.kind for each in result] == [rule.partition(":")[0] for rule in rules]
    identifiers, files, number, _, images, command, _ = (each.rule for each in result)
    assert identifiers.files == ("r/*.json",)
    assert identifiers.expected() == ("008", "009", "010", "f9.a", "f10.a", "057")
    assert (files.files, files.count, files.min_bytes) == (("a", "b"), 2, 10)
    assert (number.equals, number.rel_tol, number.abs_tol) == (9007199254740993, 0.001, None)
    assert (images.size, images.not_blank, command.timeout) == ((640, 480), True, 5400)


@pytest.mark.parametrize(
    "sound, broken, says",
    [
        ("number: {file: m, field: f, min: 1, max: 2}", "number: {file: m, field: f, min: 3, max: 2}", "above `max`"),
        ("number: {file: m, field: f}", "number: {file: m, field: f, abs_tol: 1}", "without `equals`"),
        ("number: {file: m, field: f, max: 1}", "number: {file: m, field: f, max: }", "has no value"),
        ("number: {file: m, field: f, max: 1e3}", "number: {file: m, field: f, max: 1e999}", "finite"),
        ("number: {file: m, field: f, equals: 1}", "number: {file: m, field: f, equals: 1, rel_tol: .nan}", "finite"),
        ("number: {file: m, field: f, equals: 1}", "number: {file: m, field: f, equals: 1, abs_tol: -1}", "negative"),
        ("number: {file: m, field: f, equals: reference}", "number: {file: m, field: f, equals: ref}", "`reference`"),
        ("number: {file: m, field: f, pick: min}", "number: {file: m, field: f, pick: best}", "not `best`"),
        ("number: {file: a..b, field: f}", "number: {file: a/../../b, field: f}", "leaves it"),
        ("files: {files: etc/*}", "files: {files: /etc/*}", "leaves it"),
        ("files: {files: a}", "files: {files: $RACKPROOF_OUTPUT/a}", "already starts"),
        ("files: {files: [a]}", "files: {files: []}", "check nothing"),
        ("files: {files: a, count: 1}", "files: {files: a, count: 0}", "whole number"),
        ("files: {files: '*.png'}", "files: {files: *.png}", "in quotes"),
        ("files: {files: a}", "files: a", "its keys are files, count, min_bytes"),
        ("files: {files: a}", "fiels: {files: a}", "Did you mean `files`?"),
        ("files: {files: a, min_bytes: 1}", "min_bytes: 1", "belongs under `files`"),
        ("images: {files: a}", "images: {files: a, max_diff: 0.1}", "without `equals"),
        ("images: {files: a, equals: reference}", "images: {files: a, equals: reference, max_diff: 1}", "any image"),
        ("images: {files: a, size: 4x3}", "images: {files: a, size: 1080p}", "1920x1080"),
        ("identifiers: {files: a, expect: 1..250000}", "identifiers: {files: a, expect: 1..999999999999}", "250,000"),
        ("identifiers: {files: a, expect: 1..9}", "identifiers: {files: a, expect: 9..1}", "backwards"),
        ("identifiers: {files: a, expect: 1..9}", "identifiers: {files: a, expect: 1-9}", "must be a range"),
        ("identifiers: {files: a, expect: 01..09}", "identifiers: {files: a, expect: 1..09}", "padded"),
        ("identifiers: {files: a, expect: [1..3, 4]}", "identifiers: {files: a, expect: [1..3, 3]}", "`3` twice"),
        ("identifiers: {files: a, expect: [inputs]}", "identifiers: {files: a, expect: inputs}", "loading.inputs"),
        ("identifiers: {files: a, expect: [a]}", "identifiers: {files: a, expect: [a], pattern: (a}", "regular"),
        ("identifiers: {files: a, expect: [a]}", "identifiers: {files: a, expect: [a], pattern: a}", "needs a group"),
        ("command: {run: '! grep E log'}", "command: {run: ! grep E log}", "starts with `!`"),
        ("command: {run: x, timeout: 90}", "command: {run: x, timeout: 10 parsecs}", "duration"),
        ("command: {run: x, timeout: 1s}", "command: {run: x, timeout: -1s}", "duration"),
    ],
)
def test_a_mistaken_rule_names_its_line_and_cause(sound, broken, says):
    assert load_manifest(criterion(sound)).result
    [error] = refusal(criterion(broken)).errors
    assert error.line == 7 and says in error.message


@pytest.mark.parametrize(
    "added, line, says",
    [
        ("system:\n\tos: Ubuntu\n", 6, "tab"),
        ("system:\n  os: Ubuntu\n\tpython: 3\n", 7, "tab"),
        ("system:\n\u00a0\u00a0os: Ubuntu\n", 6, "no-break"),
        ("system:\n  driver: >=535\n", 6, "in quotes"),
        ("system:\u00a0a\nlaunch: x\n", 5, "no-break"),
        ("```\n", 5, "Markdown fence"),
        ("// a note\nlaunch: x\n", 5, "start with `#`"),
        ("access: {paths: {.: READ}}\n", 5, "The access to `.` must be `read` or `write`, not `READ`"),
        ("system: {driver: '=>535'}\n", 5, "range such as"),
        ("workdir: /other\n", 5, "already set on line 3"),
        ("dependancies: {}\n", 5, "Did you mean `dependencies`?"),
        ("dependencies:\n  Py_Yaml: 1\n  py-yaml: 2\n", 7, "listed twice"),
        ("dependencies:\n  numpy==1.2:\n", 6, "name alone"),
        ("env: {RACKPROOF_OUTPUT: /old}\n", 5, "set by Rackproof"),
        ("launch: 'open\nenv: {}\n", 5, "never closed"),
        ("launch: Step 1: start\n", 5, "colon"),
        ("launch: a\x00b\n", 5, "NUL"),
        ('launch: "a\\0b"\n', 5, "NUL"),
        ("launch: a\ud800\n", 5, "damaged"),
        ('launch: "\\ud800"\n', 5, "not a character"),
        ('launch: "\\UFFFFFFFF"\n', 5, "not a character"),
        ("system: {driver: >=535}\n", 5, "in quotes"),
        ("system: {driver:}\n", 5, "a space and a value"),
        ("launch: & wait\n", 5, "starts with `&`"),
        ("system:\n  os: Ubuntu\n python: 3\n", 7, "does not line up"),
        ("export: {to: 'archive:results'}\n", 5, "use `run` with `retrieve`"),
        ("export: {to: '\\\\nas\\results'}\n", 5, "use `run` with `retrieve`"),
        ("export: {to: /scratch/$USER/results}\n", 5, "`$USER` is not filled in"),
        ("export: {to: '${SHARE}'}\n", 5, "`${SHARE}` is not filled in"),
        ("launch: a\u202eb\n", 5, "U+202E"),
        ("launch: !!python/object/apply:os.getcwd []\n", 5, "tags"),
        ("launch: " + "[" * 50_000, 5, "32 levels"),
        ("launch: &a [*a]\n", 5, "alias"),
        ("---\nformat: 1\n", 6, "second document"),
        ("export: {to: /a, run: b, retrieve: c}\n", 5, "not both"),
        ("export: {run: b}\n", 5, "read back"),
        ("export: {verify: b}\n", 5, "needs either"),
        ("export: {to: 's3://bucket/x'}\n", 5, "use `run` with `retrieve`"),
        ("result:\n- name: A\n", 6, "needs one of"),
        ("result:\n- {name: A, review: {}, files: {files: a}}\n", 6, "`files` and `review`"),
        ("result:\n- {name: A b, review: {}}\n- {name: a  B, review: {}}\n", 7, "Two criteria"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_mistake_names_its_line_and_cause(added, line, says):
    problem = refusal(BASE + added)
    [error] = problem.errors
    assert error.line == line and says in error.message
    assert (problem.code, problem.message) == ("invalid_manifest", f"Line {line}: {error.message}")
    assert json.loads(json.dumps(problem.details)) == {"errors": [{"line": line, "message": error.message}]}


@pytest.mark.parametrize("to", ["~/results", "./archive:results", "/mnt/12:30/$5 a day"])
def test_an_odd_folder_is_still_a_folder(to):
    assert load_manifest(f"{BASE}export:\n  to: {to}\n").export.to == to


def test_a_glob_inside_braces_may_hold_question_marks():
    assert load_manifest(criterion("files: {files: frame_????.png}")).result[0].rule.files == ("frame_????.png",)


def test_a_later_format_is_the_only_complaint():
    [error] = refusal(BASE.replace("format: 1", "format: 2") + "future: yes\n").errors
    assert error.line == 1 and "format 2" in error.message


def test_all_mistakes_come_at_once_and_a_misspelt_key_is_not_also_missing():
    problem = refusal("format: 1\napplication: {name: a}\nworkdri: w\nexecution:\n  run: x\n  gpus: two\n")
    assert [error.line for error in problem.errors] == [3, 6]
    assert len(refusal(BASE + "".join(f"key{n}: 1\n" for n in range(300))).errors) == 20


@pytest.mark.parametrize("nested", [lambda n: "[" * n + "]" * n, lambda n: '{"a":' * n + "1" + "}" * n])
def test_thirty_two_levels_and_no_more(nested):
    assert parse(nested(32)).levels == 32
    for levels in (33, 20_000):
        assert "32 levels" in refusal(nested(levels)).message


def test_aliases_and_merges_work_but_a_bomb_is_refused():
    shared = BASE + "result:\n- &a {name: A, owner: a@example.com, review: {}}\n- {<<: *a, name: B}\n"
    assert [(each.name, each.owner) for each in load_manifest(shared).result][1] == ("B", "a@example.com")
    bomb = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))
    assert "Aliases expand" in refusal(bomb).message


# Assembled here, so that no scanner takes this file for a leak.
RANDOM = "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF1hJ3kL"


@pytest.mark.parametrize(
    "added",
    [
        f"# -----BEGIN OPENSSH PRIVATE {'KEY'}----- {RANDOM}",
        f"# hf_{RANDOM}",
        f"ghp_{RANDOM}: [",
        f'launch: "\\x68f_{RANDOM}"',
        "launch: rpt_" + "0a" * 24,
        f"activate: export SERVICE_TOKEN={RANDOM}",
        f"env: {{AWS_SECRET_ACCESS_KEY: {RANDOM}}}",
        f"launch: git clone https://me:{RANDOM}@example.com/a.git",
        f"launch: curl -H 'Authorization:Bearer {RANDOM}'",
        f"env: {{LICENCE: {RANDOM}}}\nsecrets: [LICENCE]",
        f"secrets: [LICENCE={RANDOM}]",
    ],
)
def test_a_credential_is_refused_and_not_repeated(added):
    problem = refusal(BASE + added)
    assert problem.errors[0].line == 5 and "`secrets`" in problem.message
    assert RANDOM[:8] not in problem.message + str(problem.details)


@pytest.mark.parametrize(
    "added",
    [
        "activate: export HF_TOKEN=$HF_TOKEN API_KEY=${KEY} TOKEN=$(cat ~/token)",
        "launch: git clone https://me:$GIT_TOKEN@example.com:8443/a.git",
        "launch: check sha256=" + "9f3a" * 16 + " at commit " + "4be1" * 10,
        "env: {TOKENIZER: Qwen2p5Coder32BInstruct, PAD_TOKEN: end_of_text_marker, TOKEN_FILE: /run/a1b2c3d4e5f6a7b8}",
        "launch: call hf_hub_download_with_retries_and_backoff for task-0123456789abcdef0123456789abcdef",
        "secrets: [HF_TOKEN, AWS_SECRET_ACCESS_KEY]\nsecrets_file: ~/.config/secret.env",
    ],
)
def test_names_and_hashes_are_no_alarm(added):
    assert load_manifest(BASE + added) != load_manifest(BASE)


def test_check_keys_are_readable_stable_and_distinct():
    assert check_key("result", "One result  per Folder") == "result-one-result-per-folder"
    names = ["Top 1", "Top-1", "Top_1", "Töp 1", "Top 1!", "精度", "損失", "🙂", "x" * 60, "x" * 61]
    keys = {check_key("result", name) for name in names}
    assert len(keys) == len(names) and all(re.fullmatch(r"result-[a-z0-9-]{1,64}", key) for key in keys)


@pytest.mark.parametrize("preset", PRESETS)
def test_the_editor_schema_agrees_with_the_loader(preset):
    document = yaml.safe_load(starter(preset, "render"))
    jsonschema.validate(document, json_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document | {"reslut": []}, json_schema())


def test_the_manual_shows_valid_manifests_and_names_every_key():
    manual = (Path(__file__).parents[2] / "docs" / "manifest.md").read_text(encoding="utf-8")
    whole, *fragments = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    assert load_manifest(whole).result and all(load_manifest(BASE + fragment) for fragment in fragments)
    assert [key for key in KEYS if not re.search(rf"[`.]{key}[`.]", manual)] == []


@pytest.mark.slow
def test_the_manifest_needs_no_django():
    code = "import sys, acceptance.manifest.drafts, portal.commands.verify; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def loads_or_is_refused_at_a_line(data):
    try:
        assert load_manifest(data).format == 1
    except ManifestError as problem:
        assert problem.errors and all(1 <= error.line <= len(data) + 1 for error in problem.errors)
        assert problem.message.encode()


PIECES = st.sampled_from([*"{}[]:,-?&*!|>'\"%#\\\t\n ", "<<: ", "&a ", "*a", "!!", "---\n", "%YAML 1.", "null", "\\U"])


@seeded
@given(st.binary() | st.text() | st.lists(PIECES | st.text(max_size=2)).map("".join))
@pytest.mark.slow
def test_no_text_crashes_the_loader(data):
    loads_or_is_refused_at_a_line(data)


@seeded
@given(st.sampled_from(PRESETS), st.integers(0, 2000), st.integers(0, 20), st.lists(PIECES, max_size=4))
def test_no_edit_crashes_the_loader(preset, at, cut, pieces):
    source = re.sub(r"(?m) *#.*", "", starter(preset, "render"))
    at %= len(source)
    loads_or_is_refused_at_a_line(source[:at] + "".join(pieces) + source[at + cut :])


KEYS = sorted({key for model in (json_schema(), *json_schema()["$defs"].values()) for key in model["properties"]})
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from([*KEYS, "[key]"]), inner, max_size=3),
    max_leaves=5,
)


@seeded
@given(st.sampled_from(PRESETS), st.lists(st.integers(0, 99), min_size=1, max_size=4), VALUES)
@pytest.mark.slow
def test_no_misplaced_value_crashes_the_loader(preset, steps, value):
    document = inner = parse(starter(preset, "render")).plain()
    for step in steps:
        if isinstance(inner, dict | list):
            keys = list(inner) if isinstance(inner, dict) else range(len(inner))
            holder, key = inner, keys[step % len(keys)]
            inner = holder[key]
    holder[key] = value
    loads_or_is_refused_at_a_line(json.dumps(document, indent=1))


@pytest.mark.parametrize(
    "lines, advice",
    [
        ("requirements: {torch: 2}", "Did you mean `dependencies`?"),
        ("criteria: []", "Did you mean `result`?"),
        ("gpu: 1", "`execution.gpus`"),
        ("inputs: data/*", "It belongs under `change` or `loading`"),
        ("result: [{name: A, arrays: {files: a, equals: reference, atol: 1}}]", "Did you mean `abs_tol`?"),
        ("result: [{name: A, number: {file: a, metric: loss}}]", "Did you mean `field`?"),
    ],
)
def test_another_tools_word_leads_to_the_key(lines, advice):
    source = f"format: 1\napplication: {{name: a}}\nworkdir: .\nexecution: {{run: a}}\n{lines}\n"
    assert advice in refusal(source).message
