"""Keep judged steps in the database, and give them back to the judges."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django.utils import timezone

from acceptance.models import Check, HostWork, JudgedStep
from acceptance.steps.context import Rental, RunContext, StepResult
from common.verdicts import Finding, Verdict
from inspections.reports import pinned_report
from remote.jobs import attachments_of
from remote.models import Job

_FIELDS = tuple(Finding.__dataclass_fields__)


def store_findings(job: Job, step: str, findings: Iterable[Finding]) -> None:
    Check.objects.bulk_create(
        Check(job=job, step=step, position=position, **vars(finding))
        for position, finding in enumerate(findings, job.checks.count())
    )


def store_step(job: Job, result: StepResult) -> StepResult:
    """Returns it as `stored_steps` would, so that a judge sees the same whichever worker stored it."""
    JudgedStep.objects.create(job=job, name=result.name, facts=result.facts)
    store_findings(job, result.name, result.findings)
    return _as_stored(job, result.name, result.findings, json.loads(json.dumps(result.facts)))


def findings_of(job: Job) -> dict[str, list[Finding]]:
    """By step."""
    findings: dict[str, list[Finding]] = {}
    for row in job.checks.values("step", *_FIELDS):
        fields: dict[str, Any] = {**row, "verdict": Verdict(row["verdict"]), "files": tuple(row["files"])}
        step = fields.pop("step")
        findings.setdefault(step, []).append(Finding(**fields))
    return findings


def stored_steps(job: Job) -> dict[str, StepResult]:
    steps = list(job.judged_steps.order_by("created_at").values_list("name", "facts"))
    findings = findings_of(job) if steps else {}
    return {name: _as_stored(job, name, findings.get(name, ()), facts) for name, facts in steps}


def _as_stored(job: Job, name: str, findings: Iterable[Finding], facts: dict[str, Any]) -> StepResult:
    attachments = attachments_of(job, name) if name == "result" else {}
    return StepResult(name=name, findings=tuple(findings), facts=facts, attachments=attachments)


def seconds_left(job: Job) -> float:
    """An extension of the rental moves the job's deadline."""
    return max((job.deadline - timezone.now()).total_seconds(), 1) if job.deadline else 1


def rental_of(work: HostWork, job: Job) -> Rental:
    report = pinned_report(work.delivery)
    return Rental(
        terms=work.delivery.terms,
        login=job.host.login,
        allocated_uuids=tuple(work.delivery.gpus.exclude(uuid="").values_list("uuid", flat=True)),
        inspected_uuids=tuple(report.gpu_uuids) if report else (),
        seconds_left=seconds_left(job),
        team=str(work.order.team_id),
    )


class JudgedJob:
    """What judging a run or a survey needs, read once for each visit."""

    _context: RunContext | None = None
    _done: dict[str, StepResult] | None = None

    def read_context(self, job: Job) -> RunContext:
        raise NotImplementedError

    def context(self, job: Job) -> RunContext:
        self._context = self._context or self.read_context(job)
        assert self._context.rental
        return replace(self._context, rental=replace(self._context.rental, seconds_left=seconds_left(job)))

    def done(self, job: Job) -> dict[str, StepResult]:
        if self._done is None:
            self._done = stored_steps(job)
        return self._done

    def keep(self, job: Job, result: StepResult) -> None:
        self.done(job)[result.name] = store_step(job, result)
