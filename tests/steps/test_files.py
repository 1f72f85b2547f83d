import hashlib
import os
import subprocess

import pytest

from remote.probe import files, snapshots


@pytest.fixture
def tree(tmp_path):
    for name in ("a.txt", ".hidden.txt", "x/b.txt", "x/y/c.txt", "x/y/d.cache", "shot[1]/e.png", "x/.git/f.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    return tmp_path


@pytest.mark.parametrize(
    "patterns, exclude, found",
    [
        ("*.txt", [], ["a.txt"]),
        (".*.txt", [], [".hidden.txt"]),
        ("**/*.txt", [], ["a.txt", "x/b.txt", "x/y/c.txt"]),
        ("./x//**", [], ["x/b.txt", "x/y/c.txt", "x/y/d.cache"]),
        ("x/**", ["*.cache", "b.txt"], ["x/y/c.txt"]),
        ("*/", [], ["shot[1]", "x"]),
        ("shot[1]/*", [], ["shot[1]/e.png"]),
        (["[ab].txt", "a.*"], [], ["a.txt"]),
        ("a.txt/*", [], []),
        ("absent/*", [], []),
    ],
)
def test_glob(tree, patterns, exclude, found):
    assert files.glob(tree, patterns, exclude) == found


def test_repeated_double_stars_walk_a_tree_once(tmp_path):
    (tmp_path / ("d/" * 30)).mkdir(parents=True)
    (tmp_path / ("d/" * 30 + "x")).touch()
    assert files.glob(tmp_path, "**/" * 30 + "x") == ["d/" * 30 + "x"]


def test_an_absolute_pattern_gives_absolute_names(tree):
    assert files.glob(tree / "x", f"{tree}/*.txt") == [f"{tree}/a.txt"]
    assert files.fixed_folder(tree, [f"{tree}/x/*", f"{tree}/x/y/*"]) == f"{tree}/x/"


def test_a_folder_that_cannot_be_listed_is_not_taken_for_an_empty_one(tree):
    (tree / "loop").symlink_to("loop")
    problems = {}
    assert files.glob(tree, "*/*.png", problems=problems) == ["shot[1]/e.png"]
    assert list(problems) == ["loop"]
    with pytest.raises(OSError, match="symbolic links"):
        files.glob(tree, "*/*.png")


def test_odd_names_stay_apart_and_on_one_line():
    names = ["a\nb", "a\\x0ab", os.fsdecode(b"caf\xe9"), "café", "caf\\xe9"]
    shown = [files.shown(name) for name in names]
    assert len(set(shown)) == len(names)
    assert all(name.isprintable() for name in shown)


@pytest.mark.parametrize("size", [0, 1, files.BLOCK - 1, files.BLOCK, 3 * files.BLOCK + 5])
def test_digests_are_those_of_sha256sum(tmp_path, size):
    (tmp_path / "file").write_bytes(os.urandom(size))
    expected = subprocess.check_output(["sha256sum", tmp_path / "file"], text=True)[:64]
    snapshot = snapshots.take(tmp_path)
    assert (snapshot.files["file"][:32].hex(), snapshot.size) == (expected, size)


def test_pipes_and_links_never_hang_a_walk(tree):
    os.mkfifo(tree / "x/pipe")
    (tree / "x/y/up").symlink_to("..")
    (tree / "x/zero").symlink_to("/dev/zero")
    (tree / "x/gone").symlink_to("nothing")
    snapshot = snapshots.take(tree, ["x"])
    assert sorted(snapshot.files) == ["x/.git/f.txt", "x/b.txt", "x/y/c.txt", "x/y/d.cache"]
    assert sorted(snapshot.problems) == ["x/gone", "x/pipe", "x/zero"]
    with pytest.raises(OSError, match="not a regular file"):
        files.open_file(tree / "x/pipe")


def test_the_limit_cuts_a_snapshot_and_a_glob(tree, monkeypatch):
    monkeypatch.setattr(files, "FILE_LIMIT", 7)
    assert len(snapshots.take(tree).files) == 7
    monkeypatch.setattr(files, "FILE_LIMIT", 4)
    assert snapshots.take(tree).cut
    with pytest.raises(files.TooManyFiles):
        files.glob(tree, "**")


def test_a_second_look_reads_only_what_was_touched_even_if_its_date_was_put_back(tree, monkeypatch):
    monkeypatch.setattr(snapshots, "_SETTLED_NS", -(10**9))
    known = {name: bytes(32) + seen[32:] for name, seen in snapshots.take(tree).files.items()}
    before = (tree / "a.txt").stat()
    while (tree / "a.txt").stat().st_ctime_ns == before.st_ctime_ns:
        (tree / "a.txt").write_text("A.TXT")
        os.utime(tree / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    again = snapshots.take(tree, known=known).files
    assert again["a.txt"][:32] == hashlib.sha256(b"A.TXT").digest()
    assert again["x/b.txt"][:32] == bytes(32)


def test_a_file_changed_a_moment_ago_is_always_read_again(tree, monkeypatch):
    monkeypatch.setattr(snapshots, "_SETTLED_NS", 10**15)
    known = {name: bytes(32) + seen[32:] for name, seen in snapshots.take(tree).files.items()}
    assert snapshots.take(tree, known=known).files["a.txt"][:32] == hashlib.sha256(b"a.txt").digest()
