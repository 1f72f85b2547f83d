"""The files are written by NumPy, safetensors and pyarrow themselves."""

import io
import pickle
import zipfile

import ml_dtypes
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import safetensors.numpy

from acceptance.criteria.array_files import BLOCK
from acceptance.criteria.array_measures import measure_files
from acceptance.manifest import ArraysRule
from remote.probe import limits

EMBEDDINGS = np.random.default_rng(7).normal(size=(300, 384)).astype(np.float32)


def saved(write, *arguments, **named):
    write(file := io.BytesIO(), *arguments, **named)
    return file.getvalue()


def npy(array):
    return saved(np.save, array)


def parquet(**columns):
    return saved(lambda file: pq.write_table(pa.table(columns), file, row_group_size=70))


FORMS = {
    "plain.npy": npy,
    "by-column.npy": lambda array: npy(np.asfortranarray(array)),
    "big-endian.npy": lambda array: npy(array.astype(">f4")),
    "plain.npz": lambda array: saved(np.savez, vectors=array),
    "packed.npz": lambda array: saved(np.savez_compressed, vectors=np.asfortranarray(array)),
    "model.safetensors": lambda array: safetensors.numpy.save({"vectors": array}, {"format": "pt"}),
    "lists.parquet": lambda array: parquet(id=range(len(array)), text=["a"] * len(array), vectors=list(array)),
    "fixed.parquet": lambda array: parquet(vectors=pa.FixedSizeListArray.from_arrays(array.ravel(), array.shape[1])),
    "tensors.parquet": lambda array: parquet(vectors=pa.FixedShapeTensorArray.from_numpy_ndarray(array)),
}


def arrays(files="*", **rule):
    return {"arrays": {"files": files, **rule}}


def changed(array, place, value):
    array = array.copy()
    array[place] = value
    return array


@pytest.fixture
def held():
    """What the confined process answers, without a host around it."""

    def run(ours, theirs=None, **rule):
        files = [
            one if one is None else io.BytesIO(npy(one) if isinstance(one, np.ndarray) else one)
            for one in (ours, theirs)
        ]
        stated = ArraysRule(files="*", **({} if theirs is None else {"equals": "reference"}), **rule)
        terms = {**stated.model_dump(), "by_element": stated.by_element}
        found = measure_files("f", *files, terms)
        return "; ".join(filter(None, [*found["faults"], found["unchecked"]]))

    return run


@pytest.mark.slow
def test_every_format_names_the_worst_element_and_its_place(check):
    rule = {"shape": [300, 384], "dtype": "float32", "equals": "reference", "abs_tol": 1e-4}
    criteria = [arrays(name, **rule) for name in FORMS]

    def run(array, **options):
        return check({name: write(array) for name, write in FORMS.items()}, *criteria, **options)

    first = run(base := changed(EMBEDDINGS, (250, 17), 0.5))
    assert {(one.verdict, one.reason[:25]) for one in first.step.findings} == {
        ("needs_review", "There is no reference yet")
    }
    assert {one.verdict for one in run(base + np.float32(5e-5), reference=first).step.findings} == {"passed"}
    for finding in run(
        changed(changed(base, (250, 17), 0.75), (3, 3), base[3, 3] + 0.01), reference=first
    ).step.findings:
        assert finding.verdict == "failed"
        assert finding.reason.endswith(
            "differs from the reference's in 2 of 115,200 values. "
            "The worst is at [250, 17], 0.75 against 0.5: 0.25 apart, where 0.0001 is allowed."
        )
        assert "the largest difference is 0.25" in finding.observed


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("value, word", [(np.nan, "NaN"), (-np.inf, "-inf")])
def test_a_value_that_is_not_finite_fails_even_where_the_reference_has_it(held, form, value, word):
    broken = FORMS[form](changed(EMBEDDINGS, (299, 2), value))
    assert held(broken).endswith(f"f has {word} at [299, 2]")
    assert held(broken, broken).endswith(f"f has {word} at [299, 2]")
    for rule in ({"rel_tol": 0.1}, {"abs_tol": 10}, {"min_cosine": 0.1}):
        assert "in 1 of" in held(FORMS[form](EMBEDDINGS), broken, **rule)


@pytest.mark.parametrize("form", FORMS)
def test_a_file_that_is_cut_short_anywhere_says_so(held, form):
    whole = FORMS[form](EMBEDDINGS[:9, :5].copy())
    assert held(whole) == ""
    for length in [*range(9, len(whole), 13), len(whole) - 1]:
        assert "cut short" in held(whole[:length]), length
    assert held(whole, whole[:-1]).startswith("the reference's f is cut short")


def test_what_is_no_plain_array_gets_its_reason_and_runs_nothing(check, tmp_path):
    class Visitor:
        def __reduce__(self):
            return open, (str(tmp_path / "unpickled"), "w")

    def torch_save(file):
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("model/data.pkl", pickle.dumps(Visitor()))

    packed = saved(np.savez, vectors=EMBEDDINGS)
    cases = {
        "objects.npy": (npy(np.array([Visitor()])), "not_checked", "is pickled"),
        "objects.npz": (saved(np.savez, a=np.ones(2), b=np.array([Visitor()])), "not_checked", "is pickled"),
        "dumped.npy": (pickle.dumps(Visitor()), "not_checked", "is pickled"),
        "model.pt": (saved(torch_save), "not_checked", "is pickled"),
        "records.npy": (npy(np.zeros(2, "f4,f4")), "not_checked", "holds records"),
        "twice.npy": (npy(np.ones(2)) + npy(np.array([np.nan])), "not_checked", "more bytes after its array"),
        "ragged.parquet": (parquet(tokens=[[1, 2], [3]]), "not_checked", "lists of different lengths"),
        "records.parquet": (parquet(meta=[{"a": 1.0}]), "not_checked", "has records in its column meta"),
        "null.parquet": (parquet(count=[1, None]), "failed", "has a null in its column count"),
        "null-list.parquet": (parquet(v=[[1.0], None]), "failed", "has a null in its column v"),
        "pandas.parquet": (parquet(score=[1.0, None]), "failed", "has NaN at [1]"),
        "flipped.npz": (packed[:5000] + b"\1\2" + packed[5002:], "failed", "Bad CRC"),
        "empty.npy": (b"", "failed", "is empty"),
        "nothing.npy": (npy(np.zeros((0, 384))), "failed", "holds no values"),
        "text.npy": (b"0.1,0.2\n", "failed", "is not a .npy"),
        "lfs.safetensors": (b"version https://git-lfs.github.com/spec/v1\n", "failed", "Git LFS pointer"),
    }
    judged = check({name: case[0] for name, case in cases.items()}, *map(arrays, cases))
    for finding, (name, (_, verdict, words)) in zip(judged.step.findings, cases.items(), strict=True):
        assert (finding.verdict, name in finding.reason, words in finding.reason) == (verdict, True, True), finding
    assert not (tmp_path / "unpickled").exists()


@pytest.mark.parametrize("kind", [ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, np.float16])
def test_short_floats_are_read_as_their_values(held, kind):
    def tensors(values, kind=kind):
        return safetensors.numpy.save({"w": np.array(values, kind)})

    assert held(tensors([1.5, -2]), tensors([1.5, -2], np.float32), dtype=np.dtype(kind).name) == ""
    assert "at [1], -2.5 against -2.0" in held(tensors([1.5, -2.5]), tensors([1.5, -2]))
    assert held(tensors([1, np.nan])) == "w in f has NaN at [1]"


def test_shapes_types_and_names_are_held(held):
    both = saved(np.savez, ids=np.arange(300), vectors=EMBEDDINGS)
    assert held(EMBEDDINGS, shape=["any", 384]) == ""
    assert held(EMBEDDINGS, shape=[384, 300]) == "f has the shape [300, 384], not [384, 300]"
    assert held(EMBEDDINGS, dtype="float16") == "f is float32, not float16"
    assert held(both, shape=[300, 384]) == "ids in f has the shape [300], not [300, 384]"
    assert held(both, shape=[300, 384], names="vec*") == ""
    assert held(both, names=["vectors", "logits"]) == "f has no array named logits; it has ids and vectors"
    assert held(saved(np.savez, vectors=EMBEDDINGS), both) == "f lacks ids, which the reference's has"
    assert held(both, saved(np.savez, vectors=EMBEDDINGS)) == "f has ids, which the reference's lacks"
    assert held(np.ones((2, 3)), np.ones((3, 2))) == "f is float64 [2, 3], but the reference's is float64 [3, 2]"
    assert held(parquet(a=[1.0, 2.0, 3.0], b=[1, 2, 3], name=list("xyz")), shape=[3, 2]) == ""
    assert "not [4, 2]" in held(parquet(a=[1.0, 2.0, 3.0], b=[1, 2, 3]), shape=[4, 2])


def test_ids_and_text_are_compared_exactly(held):
    assert "1 apart" in held(np.array([2**62 + 1]), np.array([2**62]))
    assert "255 apart" in held(np.array([-128], "i1"), np.array([127], "i1"), abs_tol=2)
    assert "True against False" in held(np.array(True), np.array(False))
    ours, theirs = (parquet(id=ids, text=["a", "b"], v=[[1.0], [2.0]]) for ids in ([1, 3], [1, 2]))
    assert held(ours, theirs, min_cosine=0.9).startswith("id in f differs")
    assert held(parquet(text=["a", None]), parquet(text=["a", "b"]), abs_tol=5).endswith("[1], “None” against “b”")


@pytest.mark.parametrize("seed", range(12))
def test_it_agrees_with_numpy_on_whole_arrays(held, seed):
    random = np.random.default_rng(seed)
    shape = [(3, BLOCK + 77), (700, 191), (5, 41, 333), (2 * BLOCK,)][seed % 4]
    theirs = random.normal(size=shape).astype(random.choice(["f4", "f8"]))
    ours = theirs + random.normal(scale=1e-3, size=shape).astype(theirs.dtype)
    ours = np.asfortranarray(ours) if seed % 3 else ours
    a, b = ours.astype(float), theirs.astype(float)

    distance = np.abs(a - b)
    outside = distance > np.maximum(2e-3, 1e-2 * np.abs(b))
    worst = [int(at) for at in np.unravel_index(np.where(outside, distance, 0).argmax(), shape)]
    said = held(ours, theirs, abs_tol=2e-3, rel_tol=1e-2)
    assert f"in {outside.sum():,} of {a.size:,} values. The worst is at {worst}," in said
    assert held(ours, theirs, abs_tol=distance.max() * 1.000001) == ""

    cosines = (a * b).sum(-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)
    row = f" in row {[int(at) for at in np.unravel_index(cosines.argmin(), shape[:-1])]}" if shape[1:] else ""
    assert held(ours, theirs, min_cosine=cosines.min() + 1e-12).endswith(f"The lowest is {cosines.min():.9g}{row}")
    assert held(ours, theirs, min_cosine=cosines.min() - 1e-12) == ""
    assert held(ours, ours, min_cosine=1) == ""


def test_a_row_of_zeros_agrees_only_with_another(held):
    zeros, ones = np.zeros((2, 4)), np.ones((2, 4))
    assert held(zeros, zeros, min_cosine=0.9) == ""
    assert "2 of 2 rows" in held(zeros, ones, min_cosine=0.9)
    assert "2 of 2 rows" in held(ones * 1e-200, ones * -1e-200, min_cosine=0.9)
    assert held(changed(ones, 1, 0), ones, min_cosine=0.9).endswith("1 of 2 rows. It is all zeros in row [1]")
    assert held(ones, changed(ones, 1, 0), min_cosine=0.9).endswith("The reference's is all zeros in row [1]")


def test_a_wrong_row_is_not_lost_in_the_cosines_of_a_tables_columns(held):
    sound = np.random.default_rng(0).normal(size=(5000, 4))
    ours, theirs = (parquet(**dict(zip("abcd", one.T, strict=True))) for one in (changed(sound, 7, -sound[7]), sound))
    assert held(ours, theirs, min_cosine=0.99).startswith("f has its numbers in separate columns")
    assert "Write each vector as a list" in held(theirs, min_cosine=0.99)
    assert "The worst is at [7]" in held(ours, theirs, min_cosine=0.99, abs_tol=1e-3)
    assert held(theirs, theirs, min_cosine=0.99, names="a") == ""


@pytest.mark.slow
def test_a_large_file_travels_in_parts_and_a_lost_part_is_no_pass(check):
    large = np.arange(limits.ATTACHMENT // 4 + 1000, dtype="u4")
    rule = arrays(equals="reference")
    first = check({"a.npy": npy(large)}, rule)
    assert max(part.size for part in first.step.attachments.values()) == limits.PART
    assert (
        f"at [{len(large) - 1}]" in check({"a.npy": npy(changed(large, -1, 0))}, rule, reference=first).finding.reason
    )
    unavailable = ("not_checked", "the reference's copy of a.npy is not available.")
    (first.output.parent / "steps" / "result" / "attachment-3").write_bytes(b"damaged")
    assert check({"a.npy": npy(large)}, rule, reference=first).said == unavailable
    first.step.attachments.popitem()
    assert check({"a.npy": npy(large)}, rule, reference=first).said == unavailable


def test_both_sides_need_the_same_files(check):
    rule, one = arrays(equals="reference"), npy(np.ones(3))
    first = check({"a.npy": one, "b.npy": one[:-1]}, rule)
    assert check({"a.npy": one}, rule, reference=first).said == (
        "failed",
        "b.npy is in the reference but missing here.",
    )
    assert check({"a.npy": one, "b.npy": one}, rule, reference=first).said == (
        "needs_review",
        "The reference has no usable b.npy to compare with.",
    )


def test_a_secret_across_two_parts_stays_on_the_host(check, monkeypatch):
    monkeypatch.setenv("TOKEN", secret := "correct-horse-battery")
    judged = check({"a.npy": bytes(limits.PART - 10) + secret.encode()}, arrays(), secrets=["TOKEN"])
    assert judged.said == ("not_checked", "a.npy holds a declared secret, so it does not leave the host.")
    assert not judged.outcome.attachments
