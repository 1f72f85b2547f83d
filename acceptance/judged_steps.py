"""Keep judged steps in the database, and give them back to the judges."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from acceptance.models import Check, JudgedStep
from acceptance.steps.context import StepResult
from common.verdicts import Finding, Verdict
from remote.jobs import attachments_of
from remote.models import Job

_FIELDS = tuple(Finding.__dataclass_fields__)


def store_findings(job: Job, step: str, findings: Iterable[Finding]) -> None:
    Check.objects.bulk_create(
        Check(job=job, step=step, position=position, **asdict(finding))
        for position, finding in enumerate(findings, job.checks.count())
    )


def store_step(job: Job, result: StepResult) -> None:
    JudgedStep.objects.create(job=job, name=result.name, facts=result.facts)
    store_findings(job, result.name, result.findings)


def findings_of(job: Job) -> dict[str, list[Finding]]:
    """By step."""
    findings: dict[str, list[Finding]] = {}
    for row in job.checks.values("step", *_FIELDS):
        fields: dict[str, Any] = {name: row[name] for name in _FIELDS} | {
            "verdict": Verdict(row["verdict"]),
            "files": tuple(row["files"]),
        }
        findings.setdefault(row["step"], []).append(Finding(**fields))
    return findings


def stored_steps(job: Job) -> dict[str, StepResult]:
    findings = findings_of(job)
    return {
        step.name: StepResult(
            name=step.name,
            findings=tuple(findings.get(step.name, ())),
            facts=step.facts,
            attachments=attachments_of(job, step.name) if step.name == "result" else {},
        )
        for step in job.judged_steps.order_by("created_at")
    }
