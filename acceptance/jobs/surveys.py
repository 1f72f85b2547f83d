"""A survey's job."""

from acceptance.jobs.builds import built_by
from acceptance.jobs.drift import mark_drift
from acceptance.jobs.judged_steps import JudgedJob, rental_of
from acceptance.jobs.racks import stop
from acceptance.manifest.drafts import draft_from_survey
from acceptance.models import Survey
from acceptance.steps import plan
from acceptance.steps import survey as surveying
from acceptance.steps.context import RunContext, StepResult
from common.live import announce
from orders.access import add_order_history
from remote.job_kinds import NotYet
from remote.jobs import outcome_of
from remote.models import Job
from remote.steps import Ending, Outcome, Step


class SurveyJob(JudgedJob):
    _row: Survey | None = None

    def _survey(self, job: Job) -> Survey:
        self._row = self._row or Survey.objects.select_related("environment__order", "delivery").get(job=job)
        return self._row

    def read_context(self, job: Job) -> RunContext:
        survey = self._survey(job)
        manifest = built_by(survey.against, survey.delivery.rank) if survey.against else survey.manifest
        return RunContext(run_id=str(survey.pk), manifest=manifest, rental=rental_of(survey, job))

    def request(self, job: Job, name: str) -> Step:
        return surveying.request(self.context(job))

    def judge(self, job: Job, step: Step, outcome: Outcome) -> object:
        if job.label and not job.cancel_requested_at and (others := job.followers.active()):
            raise NotYet(next((f"{other.label}: {other.trouble}" for other in others if other.trouble), ""))
        return surveying.judge(self.context(job), outcome), outcome

    def store(self, job: Job, step: Step, judged: tuple[list[StepResult], Outcome]) -> None:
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
        if job.label:
            stop(job.followers.active(), job.reason)
            others = Survey.objects.filter(job__leader=job).exclude(problem="").values_list("job__label", "problem")
            survey.problem = survey.problem or " ".join(f"{label}: {problem}" for label, problem in others)
        if not survey.against and not survey.problem:
            survey.draft = draft_from_survey(
                preset=order.preset,
                login=job.host.login,
                workdir=survey.manifest.workdir,
                activate=survey.manifest.activate or "",
                observed=observed,
            )
            add_order_history(
                order, survey.started_by, "host.surveyed", f"Surveyed the host for {survey.environment}.", link=link
            )
        survey.save(update_fields=["problem", "draft"])
        announce(order.group)
