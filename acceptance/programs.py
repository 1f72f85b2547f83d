"""The loops that judge a step and start the next: for runs, surveys and final retrievals."""

from typing import Any, cast

from django.utils import timezone

from acceptance.drift import mark_drift
from acceptance.judged_steps import store_findings, store_step, stored_steps
from acceptance.manifest.drafts import draft_from_survey
from acceptance.models import HostWork, Retrieval, Run, Survey
from acceptance.sign_offs import loosened_criteria
from acceptance.standing import LOOSENED
from acceptance.steps import plan, retrieval
from acceptance.steps.context import STEPS, Reference, Rental, RunContext, Selection, StepResult
from common.live import announce
from common.verdicts import Verdict, worst
from inspections.reports import pinned_report
from orders.access import record_on
from remote.models import Job
from remote.steps import Ending, Outcome, Step

SURVEYED = ("scope", "inventory")


def _seconds_left(work: HostWork) -> float:
    ends_at = work.order.ends_at
    return max((ends_at - timezone.now()).total_seconds(), 1) if ends_at else 1


def _rental(work: HostWork) -> Rental:
    report = pinned_report(work.delivery)
    return Rental(
        terms=work.order.terms,
        login=work.delivery.host.login,
        allocated_uuids=tuple(work.delivery.gpus.exclude(uuid="").values_list("uuid", flat=True)),
        inspected_uuids=tuple(report.gpu_uuids) if report else (),
        seconds_left=_seconds_left(work),
    )


class _PlannedSteps:
    """Steps that `acceptance.steps.plan` orders and judges."""

    def context(self, job: Job) -> RunContext:
        raise NotImplementedError

    def next_step(self, job: Job) -> Step | None:
        context, done = self.context(job), stored_steps(job)
        while isinstance(upcoming := plan.upcoming(context, done), StepResult):
            store_step(job, upcoming)
            done[upcoming.name] = upcoming
        return upcoming

    def judge(self, job: Job, step: Step, outcome: Outcome) -> object:
        return plan.judge(self.context(job), stored_steps(job), step, outcome), outcome

    def store(self, job: Job, step: Step, judged: Any) -> None:
        store_step(job, judged[0])


class RunProgram(_PlannedSteps):
    def _run(self, job: Job) -> Run:
        related = ("version", "environment__order", "delivery__host", "baseline_run__version", "baseline_run__delivery")
        return Run.objects.select_related(*related).get(job=job)

    def context(self, job: Job) -> RunContext:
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
            rental=_rental(run),
            reference=reference,
            selection=selection,
        )

    def job_ended(self, job: Job) -> None:
        run, done = self._run(job), stored_steps(job)
        if job.state != Job.State.FINISHED:
            for result in plan.unfinished(self.context(job), done, job.reason or f"The run was {job.state}."):
                store_step(job, result)
                done[result.name] = result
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


class SurveyProgram(_PlannedSteps):
    def _survey(self, job: Job) -> Survey:
        return Survey.objects.select_related("environment__order", "delivery__host", "against").get(job=job)

    def context(self, job: Job) -> RunContext:
        survey = self._survey(job)
        return RunContext(
            run_id=str(survey.pk), manifest=survey.manifest, rental=_rental(survey), selection=Selection(steps=SURVEYED)
        )

    def store(self, job: Job, step: Step, judged: Any) -> None:
        super().store(job, step, judged)
        outcome = cast(Outcome, judged[1])
        if outcome.ending != Ending.COMPLETED:
            Survey.objects.filter(job=job).update(problem=f"The {step.name} step did not complete. {outcome.detail}")

    def job_ended(self, job: Job) -> None:
        survey, done = self._survey(job), stored_steps(job)
        order, link = survey.order, survey.get_absolute_url()
        if job.state != Job.State.FINISHED:
            survey.problem = job.reason or f"The survey was {job.state}."
        observed = plan.observed(done)
        mark_drift(survey, survey.manifest, done, observed, repeats=None if survey.problem else survey.against)
        if not survey.against and not survey.problem:
            survey.draft = draft_from_survey(
                preset=order.preset,
                login=survey.delivery.host.login,
                workdir=survey.manifest.workdir,
                activate=survey.manifest.activate or "",
                observed=observed,
            )
            record_on(
                order, survey.started_by, "host.surveyed", f"Surveyed the host for {survey.environment}.", link=link
            )
        survey.save()
        announce(order.group)


class RetrievalProgram:
    def next_step(self, job: Job) -> Step | None:
        if job.checks.exists():
            return None
        work = Retrieval.objects.get(job=job)
        return retrieval.request(str(job.pk), work.version.manifest, work.plan.folder, _seconds_left(work))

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
