import pytest

from acceptance.manifest import load_manifest
from acceptance.manifest.changes import Row, compare, loosened

SOURCE = """\
format: 1
application: {name: trainer, version: A, version_command: ./train --version}
system: {python: "3.11", driver: ">=535"}
dependencies: {torch: "2.3", numpy: "1.26"}
data_format: shards-v1
workdir: /srv/a
env: {FLOOR: "0.9", BATCH: "8"}
secrets: [HF_TOKEN]
missing: [{item: licence, owner: ops@example.com}]
access: {user: render, paths: {scratch: write, data: read}}
loading: {inputs: data/*, exclude: [a.tmp], count: 10}
execution: {run: ./train, gpus: 2}
result:
  - {name: Ids, identifiers: {files: "r/*", expect: 01..10}}
  - {name: Parts, files: {files: [p1, p2], count: 2, min_bytes: 100}}
  - name: Loss
    owner: data@example.com
    affects_service: true
    number: {file: m.csv, field: loss, min: 0, max: 0.5, equals: reference, rel_tol: 0.01}
  - {name: Same, identical: {files: s.bin}}
  - {name: Frames, images: {files: "*.png", size: 64x48, not_blank: true, equals: reference}}
  - {name: Score, command: {run: ./score $FLOOR, timeout: 5m}}
  - {name: Look, review: {files: [a.png, b.png]}}
export: {run: ./send, retrieve: ./fetch, verify: ./open}
rollback: {resume: ./train --resume, state: [checkpoints]}
"""
BEFORE = load_manifest(SOURCE)


def edited(*pairs):
    source = SOURCE
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert source.count(old) == 1
        source = source.replace(old, new)
    return load_manifest(source)


@pytest.mark.parametrize(
    "old, looser, sound, key, says",
    [
        ("01..10", "[01..06, 08..10]", "[06..10, 01..05]", "result-ids", "no longer expects 07"),
        ("01..10", "01..11", "[01..10]", "result-ids", "also expects 11"),
        ("01..10", "inputs", "01 .. 10", "result-ids", "to inputs"),
        ('"r/*"', '"r/*.json"', '["./r/*"]', "result-ids", "`files` changed"),
        ("01..10", "01..10, pattern: (..)", "01..10, pattern: null", "result-ids", "`pattern` is now"),
        ("[p1, p2]", "[p1]", "[p2, p1]", "result-parts", "`files` changed"),
        ("count: 2", "count: 3", "count: 02", "result-parts", "from 2 to 3"),
        ("min_bytes: 100", "min_bytes: 99", "min_bytes: 101", "result-parts", "from 100 to 99"),
        ("name: Loss", "name: Error", "name: LOSS", "result-loss", "removed or renamed"),
        ("data@example.com", "me@example.com", "Data@example.com", "result-loss", "owner changed"),
        ("service: true", "service: no", "service: yes", "result-loss", "affecting the service"),
        ("max: 0.5", "max: 0.6", "max: 0.4", "result-loss", "from 0.5 to 0.6"),
        ("min: 0, ", "", "min: 0.1, ", "result-loss", "`min` (0) was removed"),
        ("field: loss", "field: loss, pick: min", "field: loss, pick: last", "result-loss", "from last to min"),
        ("field: loss", "field: step", "field: 'loss'", "result-loss", "from loss to step"),
        ("rel_tol: 0.01", "rel_tol: 0.1", "rel_tol: 1e-3", "result-loss", "from 0.01 to 0.1"),
        ("rel_tol: 0.01", "rel_tol: 0.01, abs_tol: 1", "abs_tol: 0", "result-loss", "from 0 to 1"),
        (", equals: reference, rel_tol: 0.01", "", ", equals: reference", "result-loss", "`equals` (reference)"),
        ("identical:", "files:", "affects_service: true, identical:", "result-same", "from identical to files"),
        ("s.bin", "t.bin", "[s.bin]", "result-same", "from s.bin to t.bin"),
        ("not_blank: true, ", "not_blank: false, ", "", "result-frames", "Blank images"),
        ("size: 64x48, ", "", "size: 64 x 48, ", "result-frames", "(64x48) was removed"),
        ("64x48", "64x48, max_diff: 0.02", "64x48, max_diff: 0", "result-frames", "from 0.01 to 0.02"),
        (", equals: reference}", "}", ", equals: reference, max_diff: 0.01}", "result-frames", "`equals`"),
        ("./score $FLOOR", "./score $FLOOR || true", "'./score $FLOOR'", "result-score", "`run` changed"),
        ("5m", "6m", "240", "result-score", "from 300 to 360"),
        ('"0.9", BATCH: "8"', '"0.1", BATCH: "8"', '"0.9", BATCH: "4"', "result-score", "env.FLOOR"),
        ("[a.png, b.png]", "[a.png]", "[a.png, b.png, c.png]", "result-look", "b.png"),
        ("count: 10", "count: 9", "count: 010", "loading", "from 10 to 9"),
        ("data/*", "data/0*", "[data/*]", "loading", "`inputs` changed"),
        ("[a.tmp]", "[a.tmp, '07']", "[]", "loading", "excludes 07"),
        ("\nloading:", "\n#", "\nloading: ", "loading", "no longer checked"),
        ("gpus: 2", "gpus: 0", "gpus: 4", "execution-gpus", "from 2 to 0"),
        ("\nexport:", "\n#", "\nexport: ", "export", "no longer checked"),
        (", verify: ./open", "", ", verify: ./open, timeout: 1m", "export", "`verify`"),
        ("./send, retrieve: ./fetch", "./send, retrieve: ./copy", "./post, retrieve: ./fetch", "export", "`retrieve`"),
        ("[checkpoints]", "[]", "[checkpoints, cache]", "rollback", "checkpoints"),
        ("resume: ./train --resume, ", "", "resume: ./b --resume, ", "rollback", "`rollback.resume`"),
        ("scratch: write", "scratch: read", "scratch: write, more: read", "access", "writable"),
        (", data: read", "", ", data: write", "access", "no longer lists data"),
        ("[HF_TOKEN]", "[]", "[HF_TOKEN, OTHER]", "access", "HF_TOKEN"),
        (', numpy: "1.26"', "", ', NumPy: "2.0"', "inventory", "no longer lists numpy"),
        ('"1.26"', '"*"', '"2"', "inventory", "Any version of numpy"),
        (', driver: ">=535"', "", ', driver: "550"', "inventory", "`system.driver`"),
    ],
)
def test_a_loosening_is_flagged_and_its_twin_is_not(old, looser, sound, key, says):
    [found] = loosened(BEFORE, edited(old, looser))
    assert found.key == key and says in found.sentence
    assert found.owner == ("data@example.com" if key == "result-loss" else None)
    assert loosened(BEFORE, edited(old, sound)) == []


def test_ordinary_changes_loosen_nothing():
    after = edited("version: A", "version: B", "/srv/a", "/srv/b", "run: ./train,", "run: ./fast,", "\nmissing:", "\n#")
    assert loosened(BEFORE, after) == []
    assert {row.item for row in compare(BEFORE, after).changed} == {
        "Application",
        "Working folder",
        "Command",
        "Missing: licence",
    }


def test_the_record_has_reason_owner_and_what_was_kept():
    after = edited('"1.26"', '"2.0"', "\nworkdir", "\nchange: {reason: faster, owner: me@example.com}\nworkdir")
    record = compare(BEFORE, after)
    assert (record.reason, record.owner, record.broad) == ("faster", "me@example.com", ())
    assert record.changed == (record.rows[0],) == (Row("numpy", "1.26", "2.0", True),)
    assert Row("torch", "2.3", "2.3", False) in record.kept


def test_two_layers_moving_together_are_broad():
    assert compare(BEFORE, edited('"2.3"', '"2.4"')).broad == ()
    assert compare(BEFORE, edited('"2.3"', '"2.4"', "-v1", "-v2")).broad == ("framework", "data format")


def test_what_moved_on_the_host_shows_although_the_manifest_is_silent():
    seen = {"driver": "535.1", "cuda": "12.2", "package:torch": "2.3.0"} | {f"package:p{n}": "1" for n in range(300)}
    moved = seen | {"driver": "550.2", "cuda": "12.4", "package:new": "1"}
    record = compare(BEFORE, BEFORE, observed_before=seen, observed_after=moved)
    assert [row.item for row in record.changed] == ["Driver", "CUDA", "new"]
    assert record.broad == () and len(record.kept) < 40
    record = compare(BEFORE, BEFORE, observed_before=seen, observed_after=moved | {"package:torch": "2.3.1"})
    assert record.broad == ("driver", "framework")


def test_a_candidate_that_has_not_run_is_compared_by_its_manifest():
    seen = {"driver": "535.1", "gpu": "1 x A100", "package:torch": "2.3.0"}
    assert compare(BEFORE, BEFORE, observed_before=seen) == compare(BEFORE, BEFORE)
