"""The `result` step: the output meets every written criterion."""

from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import Any

from acceptance.criteria import budget, repeats
from acceptance.criteria.case import Case, Judgement
from acceptance.manifest import CommandRule, Criterion, DurationRule, IdentifiersRule, Manifest, NumberRule, ValueRule
from acceptance.steps.checks import Check, bounded
from acceptance.steps.context import Done, RunContext, StepResult
from acceptance.steps.evidence import Unusable, read, require_completed
from acceptance.steps.kind import StepKind
from acceptance.steps.kinds import reference_output
from acceptance.steps.requests import step_for
from common.verdicts import Finding, Verdict
from remote.probe.tasks.result import key_of, prefix_of
from remote.steps import DEFAULT_TIMEOUT, Outcome, Step

MAIN = Check("result-criteria", "Criteria", "The content meets every written criterion")


def request(context: RunContext, done: Done) -> Step:
    if not context.manifest.result:
        raise Unusable("The manifest has no `result` criteria, so nothing was asked of the output.")
    criteria = [_arguments(criterion) for criterion in context.manifest.result if not criterion.duration]
    repeat = context.manifest.execution.repeat
    timeout = DEFAULT_TIMEOUT + repeat * sum(criterion.get("timeout", 0) for criterion in criteria)
    arguments: dict[str, Any] = {"criteria": criteria, "repeat": repeat, "seal": context.selection is None}
    if context.reference and any(map(_may_compare, context.manifest.result)):
        arguments["reference_sealed"] = reference_output.sealed(context)
    return step_for(context, "result", arguments, timeout=timeout)


def judge(context: RunContext, done: Done, outcome: Outcome) -> StepResult:
    with budget.for_criteria(outcome):
        return _judge(context, done, outcome)


def _judge(context: RunContext, done: Done, outcome: Outcome) -> StepResult:
    findings, baselines, figures = [], {}, {}
    for criterion in context.manifest.result:
        # Imported on use: decoding images takes libraries that most runs never need.
        kind = import_module(f"acceptance.criteria.{criterion.kind}")
        try:
            require_completed(outcome)
            budget.current().check()
            cases = _cases(context, done, outcome, criterion)
            if hasattr(kind, "judge_repeats"):
                judgement = kind.judge_repeats(criterion.rule, cases)
            else:
                judgement = repeats.of_each([repeats.attempt(kind.judge, criterion.rule, one) for one in cases])
        except Unusable as why:
            judgement = Judgement(Verdict.NOT_CHECKED, "", str(why))
        if judgement.baseline:
            baselines[criterion.key] = {"kind": criterion.kind, **judgement.baseline}
        if judgement.figure:
            figures[criterion.key] = judgement.figure
        findings.append(
            Finding(
                key=criterion.key,
                name=criterion.name,
                verdict=judgement.verdict,
                expected=bounded(kind.expected(criterion.rule) + _over_repeats(criterion, context.manifest)),
                observed=bounded(judgement.observed),
                reason=bounded(judgement.reason),
                owner=criterion.owner or "",
                affects_service=criterion.affects_service,
                files=judgement.files,
            )
        )
    findings += reference_output.for_other_commands(context, done)
    facts: dict[str, Any] = {"criteria": baselines}
    with suppress(Unusable):  # without it the output is not kept, which its adoption then says
        require_completed(outcome)
        facts["output"] = read(outcome, "output", reference_output.Sealed).model_dump()
    return StepResult(
        name="result", findings=tuple(findings), facts=facts, attachments=outcome.attachments, figures=figures
    )


def _may_compare(criterion: Criterion) -> bool:
    return bool(criterion.command and criterion.command.compares)


def _over_repeats(criterion: Criterion, manifest: Manifest) -> str:
    if (count := manifest.execution.repeat) == 1:
        return ""
    by_median = criterion.duration or (criterion.number and criterion.number.by_median)
    return f", by the median of {count} repeats" if by_median else f", in each of {count} repeats"


def _not_done(manifest: Manifest, reason: str) -> list[Finding]:
    """Criteria keep their own checks, so that only their owners can wave them through."""
    checks = [Check(one.key, one.name, "", one.owner or "", one.affects_service) for one in manifest.result]
    return [check.not_checked(reason) for check in checks or [MAIN]]


def _arguments(criterion: Criterion) -> dict[str, Any]:
    """What to look at. The host is not told what the right answer is."""
    rule, arguments = criterion.rule, {"key": criterion.key, "kind": criterion.kind}
    if isinstance(rule, CommandRule):
        return {**arguments, "run": rule.run, "timeout": rule.timeout}
    if isinstance(rule, NumberRule):
        return {
            **arguments,
            "files": list(rule.patterns),
            "field": rule.field,
            "pick": rule.pick,
            "one": bool(rule.file),
        }
    if isinstance(rule, ValueRule):
        return {**arguments, "files": [rule.file], "field": rule.field, "one": True}
    if isinstance(rule, IdentifiersRule) and rule.field:
        return {**arguments, "files": list(rule.files), "field": rule.field, "one": False}
    assert not isinstance(rule, DurationRule)
    return {**arguments, "files": list(rule.files)}


def _cases(context: RunContext, done: Done, outcome: Outcome, criterion: Criterion) -> list[Case]:
    """One for each repeat."""
    reference = context.reference.steps.get("result") if context.reference else None
    compared = not criterion.identifiers  # that has no baseline, and the others' may be large
    baseline = reference.facts.get("criteria", {}).get(criterion.key, {}) if reference and compared else {}
    last = Case(
        key=criterion.key,
        outcome=outcome,
        inputs=done["loading"].facts.get("matches") if "loading" in done else None,
        one_input=context.selection.input if context.selection else "",
        has_reference=context.reference is not None,
        baseline=baseline if baseline.get("kind") == criterion.kind else {},
        reference_files=reference.attachments if reference else {},
        no_reference_output=reference_output.trouble(context, done, outcome) if _may_compare(criterion) else "",
        reference_seconds=context.reference.facts("execution").get("seconds") if context.reference else None,
    )
    count = context.manifest.execution.repeat
    times = done["execution"].facts.get("each_seconds", ()) if "execution" in done else ()
    return [
        replace(
            last,
            key=key_of(criterion.key, number, count),
            prefix=prefix_of(number, count),
            seconds=times[number - 1] if len(times) == count else None,
        )
        for number in range(1, count + 1)
    ]


KIND = StepKind(
    name="result",
    request=request,
    judge=judge,
    main=MAIN,
    purpose="Does the output meet your criteria?",
    decision="Do not scale up.",
    advice="Do not use this version for real work until its output is right.",
    needs=("execution",),
    not_done=_not_done,
)
