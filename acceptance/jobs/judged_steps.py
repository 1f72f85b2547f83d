"""Keep judged steps in the database, and give them back to the judges."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from django.db.models import Case, F, JSONField, TextField, Value, When
from django.db.models.functions import Cast, Length
from django.utils import timezone

from acceptance.criteria.figures import Figure
from acceptance.models import Check, HostWork, JudgedStep
from acceptance.steps.context import Rental, RunContext, StepResult
from common.verdicts import Finding, Verdict
from inspections.reports import pinned_report
from remote.jobs import attachments_of
from remote.models import Job

_FIELDS = tuple(Finding.__dataclass_fields__)
_LARGE = 2**20  # characters of JSON


class _LargeFacts(Mapping[str, Any]):
    """Read when first asked for: those of 250,000 files take tens of megabytes, and most steps need none of them."""

    def __init__(self, read: Callable[[], dict[str, Any]], text: str = "") -> None:
        self._read, self.text = read, text

    @cached_property
    def _facts(self) -> dict[str, Any]:
        return self._read()

    def __getitem__(self, key: str) -> Any:
        return self._facts[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._facts)

    def __len__(self) -> int:
        return len(self._facts)


def store_findings(
    job: Job, step: str, findings: Iterable[Finding], figures: Mapping[str, Figure] | None = None
) -> None:
    stated = {key: figure.model_dump(mode="json") for key, figure in (figures or {}).items()}
    Check.objects.bulk_create(
        Check(job=job, step=step, position=position, figure=stated.get(finding.key), **vars(finding))
        for position, finding in enumerate(findings, job.checks.count())
    )


def packed(result: StepResult) -> StepResult:
    """Large facts become JSON now, outside the transaction that stores them, and their objects are freed."""
    text = json.dumps(result.facts)
    return result if len(text) < _LARGE else replace(result, facts=_LargeFacts(partial(json.loads, text), text))


def store_step(job: Job, result: StepResult) -> StepResult:
    """Returns it as `stored_steps` would, so that a judge sees the same whichever worker stored it."""
    text = getattr(result.facts, "text", "") or json.dumps(dict(result.facts))
    JudgedStep.objects.create(job=job, name=result.name, facts=Cast(Value(text), JSONField()))
    store_findings(job, result.name, result.findings, result.figures)
    return _as_stored(job, result.name, result.findings, json.loads(text) if len(text) < _LARGE else None)


def findings_of(job: Job) -> dict[str, list[Finding]]:
    """By step."""
    findings: dict[str, list[Finding]] = {}
    for row in job.checks.values("step", *_FIELDS):
        fields: dict[str, Any] = {**row, "verdict": Verdict(row["verdict"]), "files": tuple(row["files"])}
        step = fields.pop("step")
        findings.setdefault(step, []).append(Finding(**fields))
    return findings


def stored_steps(job: Job) -> dict[str, StepResult]:
    rows = job.judged_steps.alias(size=Length(Cast("facts", TextField()))).order_by("created_at")
    steps = list(rows.values_list("name", Case(When(size__lt=_LARGE, then=F("facts")))))
    findings = findings_of(job) if steps else {}
    return {name: _as_stored(job, name, findings.get(name, ()), facts) for name, facts in steps}


def _as_stored(job: Job, name: str, findings: Iterable[Finding], small: dict[str, Any] | None) -> StepResult:
    def read() -> dict[str, Any]:
        return dict(job.judged_steps.values_list("facts", flat=True).get(name=name))

    facts = _LargeFacts(read) if small is None else small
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

    def free_large_facts(self) -> None:
        reference = self._context and self._context.reference
        for result in (*(self._done or {}).values(), *(reference.steps.values() if reference else ())):
            if isinstance(result.facts, _LargeFacts):
                vars(result.facts).pop("_facts", None)

    def keep(self, job: Job, result: StepResult) -> None:
        self.done(job)[result.name] = store_step(job, result)
