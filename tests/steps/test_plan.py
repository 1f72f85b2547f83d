from dataclasses import replace

import pytest

from acceptance.steps import plan
from acceptance.steps.context import ROLLBACK_CHECK, WORKLOAD_FINISHED, Rental, RunContext, Selection
from acceptance.steps.kinds.reference_output import LOOK, PUT_BACK
from acceptance.steps.local_run import LocalRun, manifest_in
from orders.terms import Terms
from remote.local import LocalProbe, default_home
from remote.steps import Ending, Observation
from tests.support.steps import STEPS

OWNED = [{"name": "All there", "files": {"files": "*.txt"}, "owner": "data@example.com", "affects_service": True}]


def verdicts(run):
    return {name: run.done[name].verdict for name in STEPS[2:]}


def test_a_sound_run_passes(bench):
    run = bench.run()
    assert tuple(run.done) == STEPS
    assert set(verdicts(run).values()) == {"passed"}
    assert run.verdict == "passed"
    assert plan.run_verdict(run.context.plan, {name: run.done[name] for name in STEPS[:-1]}) == "not_checked"


@pytest.mark.parametrize("loading", [{"inputs": "inputs/*"}, None])
def test_failed_access_skips_all_that_follows_and_criteria_keep_their_owners(bench, loading):
    run = bench.run(access={"paths": {"absent": "read"}}, loading=loading, result=OWNED, run="touch ran")
    assert list(verdicts(run).values()) == ["failed", *["not_checked"] * 4]
    assert run.ended(WORKLOAD_FINISHED, "not_checked", "Skipped")
    assert (run.check("All there").owner, run.check("All there").affects_service) == ("data@example.com", True)
    assert not (bench.workdir / "ran").exists()


def test_failed_inventory_and_result_skip_nothing(bench):
    run = bench.run(dependencies={"absent": "1"}, run=f'{bench.workload}; rm "$RACKPROOF_OUTPUT/002.txt"')
    assert list(verdicts(run).values()) == ["passed", "passed", "passed", "failed", "passed"]
    assert run.verdict == "failed"


@pytest.mark.parametrize(
    "omitted, verdict", [("loading", "passed"), ("result", "not_checked"), ("export", "not_checked")]
)
def test_omitted_sections(bench, omitted, verdict):
    run = bench.run(**{"result": OWNED, omitted: None})
    assert run.done[omitted].verdict == "not_checked"
    assert run.verdict == verdict


def test_a_diagnostic_run_of_one_input(bench):
    run = bench.run(
        "result",
        input="002",
        reference=bench.run("loading").adopted(),
        loading={"inputs": "inputs/*", "count": 3},
        run='cp inputs/$RACKPROOF_INPUT/data "$RACKPROOF_OUTPUT/$RACKPROOF_INPUT.txt"',
    )
    assert list(verdicts(run).values()) == ["passed", "passed", "passed", "passed", "not_checked"]
    assert run.ended("loading-readable", "passed", "1 file,")
    assert ROLLBACK_CHECK not in run.done
    assert run.verdict == "not_checked"
    assert bench.run("loading", input="009").ended("loading-readable", "failed", "009")


def test_only_a_live_reference_gets_a_rollback_check_and_a_stopped_run_owes_it(bench):
    first = bench.run("access")
    context = LocalRun(first.source, bench.folder, first.adopted()).context
    owed = plan.unfinished(context, {"scope": first.done["scope"]}, "Cancelled.")
    assert [result.name for result in owed if result.findings] == [*STEPS[1:], ROLLBACK_CHECK]
    assert {(check.verdict, check.required) for result in owed for check in result.findings} == {("not_checked", True)}
    elsewhere = LocalRun(first.source, bench.folder, first.adopted(live=False))
    assert [step.name for step in elsewhere.context.plan if step.name not in (LOOK, PUT_BACK)] == list(STEPS)


def test_no_step_outlasts_the_rental(bench):
    run = bench.run(reference=bench.run("loading", rollback={"resume": "true", "state": "inputs"}).adopted())
    terms = Terms(vendor="nvidia", gpu_model="H100", gpu_count=1, memory_mib=1, links=0)
    rental = Rental(terms=terms, login="render", allocated_uuids=(), inspected_uuids=(), seconds_left=7)
    done = {}
    for name, result in run.done.items():
        if name != PUT_BACK:  # there is nothing to put back
            assert plan.request(replace(run.context, rental=rental), done, name).timeout == 7
        ended = plan.request(replace(run.context, rental=replace(rental, seconds_left=0)), done, name)
        assert name in (LOOK, PUT_BACK) or ended.findings[0].reason == "The rental has ended."
        done[name] = result
    assert len(done) == 11


def spoilt(outcome):
    """The evidence of a step that passed, each time with one thing wrong."""
    for ending in (Ending.CRASHED, Ending.TIMED_OUT):
        yield ending, replace(outcome, ending=ending, detail="why")
    seen = list(outcome.observations)
    for at, observation in enumerate(seen):
        # The first is not judged for a CPU workload, and the second is only kept for later runs.
        if observation.name.startswith(("gpu_use", "left-state")):
            continue
        yield f"no {observation.name}", replace(outcome, observations=seen[:at] + seen[at + 1 :])
        for key in observation.data:
            for value in (None, [[]], *([True] if key == "cut" else [])):
                changed = Observation(observation.name, {**observation.data, key: value})
                yield (
                    (observation.name, key, value),
                    replace(outcome, observations=[*seen[:at], changed, *seen[at + 1 :]]),
                )


def test_evidence_that_is_absent_malformed_or_cut_never_passes(bench):
    bench.install("numpy", "1.26.4")
    source = bench.source(
        application={"name": "copy", "version": "A", "version_command": "echo A", "files": "inputs/001/*"},
        dependencies={"numpy": "1.26"},
        export={"to": "../share", "verify": "true"},
        rollback={"resume": "true", "state": "inputs"},
    )
    manifest = manifest_in(source, bench.folder)
    reference = replace(bench.run("inventory", "loading").adopted(), manifest=manifest)
    inventory = bench.run("inventory", application={"name": "copy", "files": "inputs/001/*"}).done["inventory"]
    reference = replace(reference, steps={**reference.steps, "inventory": inventory})
    context = RunContext(
        run_id="spoilt", manifest=manifest, plan=plan.plan_for(manifest, manifest), reference=reference
    )
    done, tried = {}, 0
    with LocalProbe(default_home(), context.run_id) as probe:
        for planned in context.plan:
            step = plan.request(context, done, planned.name)
            outcome = probe.run(step)
            result = plan.judge(context, done, step.name, outcome)
            if step.name not in ("scope", "result"):
                assert result.verdict == "passed", result
                for fault, evidence in spoilt(outcome):
                    judged = plan.judge(context, done, step.name, evidence)
                    assert judged.verdict != "passed", (step.name, fault)
                    assert any(finding.required for finding in judged.findings), (step.name, fault)
                    tried += 1
            done[step.name] = result
    assert ROLLBACK_CHECK in done
    assert tried > 200


def test_inputs_past_the_limit_are_not_checked_but_the_workload_runs(bench):
    context = replace(bench.run("access").context, selection=Selection(steps=("execution",)))
    done = {name: result for name, result in bench.run("access").done.items() if name in STEPS[:3]}
    step = plan.request(context, done, "loading")
    with LocalProbe(default_home(), "cut") as probe:
        outcome = probe.run(step)
    cut = [Observation(seen.name, {**seen.data, "cut": True}) for seen in outcome.observations]
    done["loading"] = plan.judge(context, done, step.name, replace(outcome, observations=cut))
    assert [(check.verdict, "250,000" in check.reason) for check in done["loading"].findings] == [("not_checked", True)]
    assert plan.request(context, done, "execution").task == "execution"
