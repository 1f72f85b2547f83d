"""Whatever is wrong with the host's evidence, no criterion passes on it."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from acceptance.manifest import load_manifest
from acceptance.steps import plan
from acceptance.steps.context import RunContext
from acceptance.steps.kinds import result
from remote.steps import Ending, Observation, PlannedStep

CRITERIA = [
    {"identifiers": {"files": "*.json", "expect": ["m"]}},
    {"files": {"files": "*.json"}},
    {"number": {"file": "m.json", "field": "loss", "max": 1}},
    {"identical": {"files": "*.json"}},
    {"images": {"files": "*.png", "equals": "reference"}},
    {"arrays": {"files": "*.npy", "equals": "reference"}},
    {"value": {"file": "m.json", "field": "loss", "equals": "reference"}},
    {"identifiers": {"files": "m.json", "field": "loss", "expect": ["0.5"]}},
    {"review": {"files": "*.png"}},
    {"command": {"run": "true"}},
]


@pytest.fixture
def sound(check):
    Image.linear_gradient("L").save(frame := io.BytesIO(), "PNG")
    np.save(array := io.BytesIO(), np.ones(3))
    files = {"m.json": '{"loss": 0.5}', "1.png": frame.getvalue(), "a.npy": array.getvalue()}
    judged = check(files, *CRITERIA, reference=check(files, *CRITERIA))
    assert [finding.verdict for finding in judged.step.findings] == [*["passed"] * 8, "needs_review", "passed"]
    return judged


def judged_with(sound, **changes):
    return result.judge(sound.context, sound.done, replace(sound.outcome, **changes))


def test_a_step_that_did_not_complete_proves_nothing(sound):
    for ending in set(Ending) - {Ending.COMPLETED}:
        step = judged_with(sound, ending=ending, detail="Stopped.")
        assert [finding.verdict for finding in step.findings] == ["not_checked"] * len(CRITERIA)
        assert step.facts == {"criteria": {}}


@pytest.mark.slow
def test_each_lost_repeated_or_malformed_record_stops_its_own_criterion(sound):
    records = list(sound.outcome.observations)
    for index, record in enumerate(records):
        spoilt = [[], [record, record], [Observation(record.name, {})]]
        spoilt += [[Observation(record.name, {**record.data, key: [[]]})] for key in record.data]
        for replacement in spoilt:
            step = judged_with(sound, observations=records[:index] + replacement + records[index + 1 :])
            stopped = [finding.key for finding in step.findings if finding.verdict == "not_checked"]
            own = {"output": [], "reference-output": [step.findings[-1].key]}.get(record.name)
            assert stopped == ([record.name.partition(":")[0]] if own is None else own), replacement
            assert ("output" in step.facts) == (record.name != "output")


@pytest.mark.parametrize("text", ["NaN", "-Infinity", "", "0.5\n1", "1E+9999999"])
def test_a_value_that_is_no_number_is_refused(sound, text):
    last = {"line": 0, "text": "0.5", "number": text}
    records = [
        Observation(record.name, {**record.data, "picked": last}) if record.name.endswith(":reading") else record
        for record in sound.outcome.observations
    ]
    assert judged_with(sound, observations=records).findings[2].verdict == "not_checked"


def test_a_list_cut_by_the_limit_proves_nothing(sound):
    records = [Observation(record.name, {**record.data, "cut": True}) for record in sound.outcome.observations]
    for finding in judged_with(sound, observations=records).findings[:-1]:
        assert finding.verdict == "not_checked"
        assert "the limit of 250,000 files" in finding.reason


def test_files_that_did_not_arrive_are_not_checked(sound):
    images, review = judged_with(sound, attachments={}).findings[4:6]
    assert (images.verdict, review.verdict) == ("not_checked", "not_checked")


def test_a_glob_that_matches_nothing_fails_for_every_kind(check):
    for finding in check({}, *CRITERIA[:-1]).step.findings:
        assert finding.verdict == "failed"
        assert "no file matches" in finding.reason


def test_no_criteria_is_not_a_pass():
    manifest = load_manifest("{format: 1, application: {name: a}, workdir: a, execution: {run: 'true'}}")
    context = RunContext(run_id="run", manifest=manifest, plan=[PlannedStep("result")])
    assert plan.request(context, {}, "result").verdict == "not_checked"
