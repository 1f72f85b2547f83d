"""The loops that judge a step and start the next: for runs, surveys and final retrievals."""

from dataclasses import replace
from typing import Any

from django.utils import timezone

from acceptance.drift import mark_drift
from acceptance.judged_steps import store_findings, store_step, stored_steps
from acceptance.manifest.drafts import draft_from_survey
from acceptance.models import HostWork, Retrieval, Run, Survey
from acceptance.sign_offs import loosened_criteria
from acceptance.standing import LOOSENED
from acceptance.steps import plan, retrieval
from acceptance.steps import survey as surveying
from acceptance.steps.context import STEPS, Reference, Rental, RunContext, Selection, StepResult
from common.live import announce
from common.verdicts import Verdict, worst
from inspections.reports import pinned_report
from orders.access import record_on
from remote.jobs import outcome_of
from remote.models import Job
from remote.steps import Ending, Outcome, Step


def _seconds_left(job: Job) -> float:
    """An extension of the rental moves the job's deadline."""
    return max((job.deadline - timezone.now()).total_seconds(), 1) if job.deadline else 1


def _rental(work: HostWork, job: Job) -> Rental:
    report = pinned_report(work.delivery)
    return Rental(
        terms=work.order.terms,
        login=job.host.login,
        allocated_uuids=tuple(work.delivery.gpus.exclude(uuid="").values_list("uuid", flat=True)),
        inspected_uuids=tuple(report.gpu_uuids) if report else (),
        seconds_left=_seconds_left(job),
    )


class _JudgedSteps:
    """What judging a run or a survey needs, read once for each visit."""

    _context: RunContext | None = None
    _done: dict[str, StepResult] | None = None

    def read_context(self, job: Job) -> RunContext:
        raise NotImplementedError

    def context(self, job: Job) -> RunContext:
        self._context = self._context or self.read_context(job)
        assert self._context.rental
        return replace(self._context, rental=replace(self._context.rental, seconds_left=_seconds_left(job)))

    def done(self, job: Job) -> dict[str, StepResult]:
        if self._done is None:
            self._done = stored_steps(job)
        return self._done

    def keep(self, job: Job, result: StepResult) -> None:
        done = self.done(job)
        done[result.name] = store_step(job, result, after=sum(len(step.findings) for step in done.values()))


class RunProgram(_JudgedSteps):
    def _run(self, job: Job) -> Run:
        return Run.objects.select_related("version", "environment__order", "delivery").get(job=job)

    def read_context(self, job: Job) -> RunContext:
        run = self._run(job)
        reference = None
        if baseline := run.baseline_run:
            reference = Reference(
                run_id=str(baseline.pk),
                manifest=baseline.version.manifest,
                steps=stored_steps(baseline.job),
                on_this_host=baseline.delivery.host_id == run.delivery.host_id,
                live=run.baseline_switch_id is not None,
            )
        selection = Selection(steps=tuple(run.only_steps) or STEPS, input=run.only_input) if run.diagnostic else None
        return RunContext(
            run_id=str(run.pk),
            manifest=run.version.manifest,
            rental=_rental(run, job),
            reference=reference,
            selection=selection,
        )

    def next_step(self, job: Job) -> Step | None:
        while isinstance(upcoming := plan.upcoming(self.context(job), self.done(job)), StepResult):
            self.keep(job, upcoming)
        return upcoming

    def judge(self, job: Job, step: Step, outcome: Outcome) -> object:
        return plan.judge(self.context(job), self.done(job), step, outcome)

    def store(self, job: Job, step: Step, judged: Any) -> None:
        self.keep(job, judged)

    def job_ended(self, job: Job) -> None:
        run, done = self._run(job), self.done(job)
        if job.state != Job.State.FINISHED:
            for result in plan.unfinished(self.context(job), done, job.reason or f"The run was {job.state}."):
                self.keep(job, result)
        elif not run.diagnostic:
            store_findings(job, LOOSENED, loosened_criteria(run.version, run.baseline_run))
        run.verdict, run.observed = plan.run_verdict(done), plan.observed(done)
        run.save(update_fields=["verdict", "observed"])
        mark_drift(run, run.version.manifest, done, run.observed)

        findings = [finding for name in STEPS if name in done for finding in done[name].findings if finding.required]
        failure = next((finding.reason for finding in findings if finding.verdict == Verdict.FAILED), "")
        ending = Verdict(run.verdict).label.lower() if job.state == Job.State.FINISHED else f"was {job.state}"
        ending = {"not checked": "was not fully checked"}.get(ending, ending)
        cause = job.reason or failure
        summary = f"Run {run.number} on {run.version} {ending}{f': {cause}' if cause else '.'}"
        record_on(run.order, None, "run.ended", summary, link=run.get_absolute_url(), verdict=run.verdict)


class SurveyProgram(_JudgedSteps):
    _row: Survey | None = None

    def _survey(self, job: Job) -> Survey:
        self._row = self._row or Survey.objects.select_related("environment__order", "delivery").get(job=job)
        return self._row

    def read_context(self, job: Job) -> RunContext:
        survey = self._survey(job)
        return RunContext(run_id=str(survey.pk), manifest=survey.manifest, rental=_rental(survey, job))

    def next_step(self, job: Job) -> Step | None:
        return None if self.done(job) else surveying.request(self.context(job))

    def judge(self, job: Job, step: Step, outcome: Outcome) -> object:
        return surveying.judge(self.context(job), outcome), outcome

    def store(self, job: Job, step: Step, judged: Any) -> None:
        results, outcome = judged
        for result in results:
            self.keep(job, result)
        if outcome.ending != Ending.COMPLETED:
            survey = self._survey(job)
            survey.problem = f"The survey did not complete. {outcome.detail}"
            survey.save(update_fields=["problem"])

    def job_ended(self, job: Job) -> None:
        survey, done = self._survey(job), self.done(job)
        order, link = survey.order, survey.get_absolute_url()
        if job.state != Job.State.FINISHED:
            survey.problem = job.reason or f"The survey was {job.state}."
            if not done and (step := job.steps.exclude(ending="").first()):
                outcome = outcome_of(job, step)
                if surveying.has_scope(outcome):
                    self.keep(job, surveying.judge(self.context(job), outcome)[0])
        observed = plan.observed(done)
        mark_drift(survey, survey.manifest, done, observed, repeats=None if survey.problem else survey.against)
        if not survey.against and not survey.problem:
            survey.draft = draft_from_survey(
                preset=order.preset,
                login=job.host.login,
                workdir=survey.manifest.workdir,
                activate=survey.manifest.activate or "",
                observed=observed,
            )
            record_on(
                order, survey.started_by, "host.surveyed", f"Surveyed the host for {survey.environment}.", link=link
            )
        survey.save(update_fields=["problem", "draft"])
        announce(order.group)


class RetrievalProgram:
    def next_step(self, job: Job) -> Step | None:
        if job.checks.exists():
            return None
        work = Retrieval.objects.get(job=job)
        return retrieval.request(str(job.pk), work.version.manifest, work.plan.folder, _seconds_left(job))

    def judge(self, job: Job, step: Step, outcome: Outcome) -> object:
        return retrieval.judge(outcome)

    def store(self, job: Job, step: Step, judged: Any) -> None:
        store_findings(job, "export", judged)

    def job_ended(self, job: Job) -> None:
        work = Retrieval.objects.get(job=job)
        work.verdict = worst(job.checks.filter(required=True).values_list("verdict", flat=True))
        work.save(update_fields=["verdict"])
        ending = "read back whole from its destination" if work.verdict == Verdict.PASSED else "did not pass"
        link = work.get_absolute_url()
        record_on(work.order, None, "retrieval.ended", f"The {work} {ending}.", link=link, verdict=work.verdict)
