import io

import pytest
from PIL import Image

# Each repeat takes the next line of `script`.
SCRIPTED = 'test -z "$(ls -A "$RACKPROOF_OUTPUT")" || exit 9; line=$(head -1 script); sed -i 1d script; eval "$line"'


def repeated(bench, lines, *criteria, reference=None):
    bench.write("script", "".join(f'here=$PWD; cd "$RACKPROOF_OUTPUT"; {line}\n' for line in lines))
    result = [{"name": f"c{at}", **criterion} for at, criterion in enumerate(criteria)]
    execution = {"run": SCRIPTED, "gpus": 0, "repeat": len(lines)}
    return bench.run("result", execution=execution, result=result, loading=None, reference=reference)


def test_every_repeat_must_meet_the_criteria_on_content(bench):
    for name, picture in {"good": Image.linear_gradient("L"), "blank": Image.new("L", (9, 9))}.items():
        picture.save(file := io.BytesIO(), "PNG")
        bench.write(name, "").write_bytes(file.getvalue())
    good = """echo '{"loss": 0.1, "ok": true}' > m.json; touch a.txt; cp $here/good f.png"""
    bad = """echo '{"loss": 0.9, "ok": false}' > m.json; cp $here/blank f.png"""
    criteria = [
        {"files": {"files": "a.txt"}},
        {"number": {"file": "m.json", "field": "loss", "max": 0.5}},
        {"value": {"file": "m.json", "field": "ok", "equals": True}},
        {"command": {"run": 'test -e "$RACKPROOF_OUTPUT/a.txt"'}},
        {"images": {"files": "*.png"}},
    ]
    sound, flaky = (repeated(bench, [good, middle, good], *criteria) for middle in (good, bad))
    assert sound.ended("execution-finished", "passed", "the median of 3 repeats")
    for at in range(len(criteria)):
        assert sound.ended(f"c{at}", "passed")
        assert flaky.ended(f"c{at}", "failed", "Repeat 2 of 3: ")
        assert flaky.check(f"c{at}").expected.endswith("in each of 3 repeats")
    [shown] = flaky.check("c4").files
    assert flaky.done["result"].attachments[shown].read() == (bench.workdir / "blank").read_bytes()


def test_an_exact_value_is_content_whatever_its_name(bench):
    lines = [f"""echo '{{"latency": {{"count": {count}}}}}' > m.json""" for count in (100, 37, 100)]
    run = repeated(bench, lines, {"number": {"file": "m.json", "field": "latency.count", "equals": 100}})
    assert run.ended("c0", "failed", "Repeat 2 of 3: latency.count is 37")


def test_a_link_by_its_full_path_stays_with_its_own_repeat(bench):
    lines = [f'echo {word} > ep5; ln -s "$RACKPROOF_OUTPUT/ep5" best' for word in ("bad", "good")]
    criteria = [{"files": {"files": "best"}}, {"command": {"run": 'grep good "$RACKPROOF_OUTPUT/best"'}}]
    run = repeated(bench, lines, *criteria)
    assert run.ended("c0", "passed")
    assert run.ended("c1", "failed", "Repeat 1 of 2: ")


@pytest.mark.parametrize("before, after", [("last", "all"), ("all", "last")])
def test_a_value_keeps_its_baseline_when_other_rows_are_picked(bench, before, after):
    def run(pick, reference=None):
        rule = {"file": "l.csv", "field": "label", "pick": pick, "equals": "reference"}
        return repeated(bench, [r"printf 'label\ncat\ndog\n' > l.csv"], {"value": rule}, reference=reference)

    assert run(after, run(before).adopted()).ended("c0", "passed", "as in the reference")


def test_a_repeat_that_crashes_ends_the_run(bench):
    run = repeated(bench, ["true", "echo out of memory; exit 3", "touch $here/third"], {"duration": {"max": "1h"}})
    assert run.ended("execution-finished", "failed", "Repeat 2 of 3 of the workload exited 3")
    assert run.ended("c0", "not_checked", "execution failed")
    assert not (bench.workdir / "third").exists()


def test_speed_is_judged_by_the_median_with_its_spread(bench):
    rule = {"file": "s.json", "field": "rows_per_second", "min": "reference", "rel_tol": 0.1}

    def run(*speeds, reference=None):
        lines = [f"""echo '{{"rows_per_second": {speed}}}' > s.json""" for speed in speeds]
        return repeated(bench, lines, {"number": rule}, {"number": {**rule, "repeats": "each"}}, reference=reference)

    reference = run(100, 90, 500).adopted()
    noisy = run(95, 200, 40, reference=reference)
    assert noisy.ended("c0", "passed", "95, the median of 3 repeats, from 40 to 200; the reference's 100")
    assert noisy.ended("c1", "failed", "Repeat 3 of 3: rows_per_second is 40")
    assert run(80, 85, 200, reference=reference).ended("c0", "failed", "15 below the reference's 100")
    assert run(100, "NaN", 100, reference=reference).ended("c0", "failed", "Repeat 2 of 3: rows_per_second is NaN")


@pytest.mark.slow
def test_duration_is_the_median_and_may_always_be_shorter(bench):
    criteria = [{"duration": {"max": "reference", "rel_tol": 0.1}}, {"duration": {"max": "1.5s"}}]
    first = repeated(bench, ["sleep 0.8"], *criteria)
    assert first.ended("c0", "needs_review", "no reference yet")
    faster = repeated(bench, ["true", "sleep 1.6", "true"], *criteria, reference=first.adopted())
    assert faster.ended("c0", "passed", "the median of 3 repeats, from")
    assert faster.ended("c1", "passed")
    slower = repeated(bench, ["sleep 1.6"], *criteria, reference=first.adopted())
    assert slower.ended("c0", "failed", "longer than the reference's")
    assert slower.ended("c1", "failed", "over the maximum of 1.5 s")
