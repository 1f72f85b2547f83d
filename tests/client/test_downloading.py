"""`rackproof retrieve`, when what arrives is not what was listed."""

import hashlib
import json

import pytest

OCTETS = {"Content_Type": "application/octet-stream"}


@pytest.fixture
def retrieve(scripted, rackproof, tmp_path):
    def call(files, *parts):
        scripted.answer({"final_retrieval": {"folder": "out"}})
        scripted.answer({"id": "one", "state": "finished", "verdict": "needs_review"})
        listed = [
            {"path": path, "size": len(text), "sha256": hashlib.sha256(text.encode()).hexdigest()}
            for path, text in files.items()
        ]
        scripted.answer({"files": listed})
        for part in parts:
            scripted.answer(part, **OCTETS)
        scripted.answer({})
        done = rackproof("retrieve", tmp_path / "target")
        done.confirmed = [json.loads(one.body) for one in scripted.requests if one.path.endswith("confirm/")]
        done.starts = [one.path.rpartition("=")[2] for one in scripted.requests if "content/" in one.path]
        return done

    return call


def test_it_goes_on_where_an_answer_ended_and_skips_what_is_here(retrieve, tmp_path):
    (tmp_path / "target").mkdir()
    for name, text in {"a": "here", "c": "too", "d": "old"}.items():
        (tmp_path / "target" / name).write_text(text)
    done = retrieve({"a": "here", "b/b": "first", "b/empty": "", "c": "too", "d": "new"}, "fir", "sttoon", "ew")
    assert (done.code, done.starts, len(done.confirmed)) == (0, ["4", "7", "13"], 1)
    assert [(tmp_path / "target" / name).read_text() for name in ("b/b", "b/empty", "d")] == ["first", "", "new"]


@pytest.mark.parametrize("parts, code", [(["wrong"], 1), (["ri", "", "", ""], 4)])
def test_a_file_that_is_not_whole_is_neither_kept_nor_confirmed(retrieve, tmp_path, parts, code):
    done = retrieve({"a": "right"}, *parts)
    assert (done.code, done.confirmed, list((tmp_path / "target").iterdir())) == (code, [], [])


@pytest.mark.parametrize("path", ["../x", "a/../../x", "{folder}/x", r"\x2e\x2e/x", "link/x", "", r"a\x00"])
def test_no_path_leads_out_of_the_target(retrieve, tmp_path, path):
    (tmp_path / "target").mkdir()
    (tmp_path / "target/link").symlink_to(tmp_path)
    done = retrieve({"sound": "a", path.format(folder=tmp_path): "x"}, "ax")
    assert (done.code, done.starts) == (1, []) and "would lead out" in done.err


def test_a_link_in_the_target_is_replaced_and_not_written_through(retrieve, tmp_path):
    (tmp_path / "target").mkdir()
    (tmp_path / "own").write_text("mine")
    (tmp_path / "target/a").symlink_to(tmp_path / "own")
    assert retrieve({"a": "ours"}, "ours").code == 0
    assert [(tmp_path / name).read_text() for name in ("own", "target/a")] == ["mine", "ours"]


def test_two_names_that_are_one_file_here_are_not_confirmed(retrieve, tmp_path):
    (tmp_path / "target/a").mkdir(parents=True)
    (tmp_path / "target/A").symlink_to("a")
    done = retrieve({"A/x": "1", "a/x": "2"}, "12")
    assert (done.code, done.confirmed) == (1, [])
