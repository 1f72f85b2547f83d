"""A run's job."""

from acceptance.jobs.drift import mark_drift, packages_drifted
from acceptance.jobs.gpu_errors import put_to_provider
from acceptance.jobs.judged_steps import JudgedJob, packed, rental_of, store_findings, stored_steps
from acceptance.jobs.sign_offs import loosened_criteria
from acceptance.jobs.slow_judging import watched
from acceptance.models import KeptOutput, Run
from acceptance.steps import plan
from acceptance.steps.context import LOOSENED, Reference, RunContext, Selection, StepResult
from acceptance.steps.kinds.gpu_errors import FOR_THE_PROVIDER
from common.verdicts import Verdict
from orders.access import add_order_history
from remote.models import Job
from remote.steps import Outcome, Step


class RunJob(JudgedJob):
    def _run(self, job: Job) -> Run:
        return Run.objects.select_related("version", "environment__order", "delivery").get(job=job)

    def read_context(self, job: Job) -> RunContext:
        run = self._run(job)
        reference = None
        if baseline := run.baseline_run:
            copy = KeptOutput.of(baseline)
            kept = copy.state == KeptOutput.State.KEPT
            reference = Reference(
                run_id=str(baseline.pk),
                manifest=baseline.version.manifest,
                steps=stored_steps(baseline.job),
                on_this_host=baseline.delivery.host_id == run.delivery.host_id,
                live=run.baseline_switch_id is not None,
                damaged=bool(run.version.manifest.setup) and packages_drifted(baseline),
                kept=kept,
                not_kept="" if kept else copy.detail,
            )
        selection = Selection(steps=tuple(run.only_steps), input=run.only_input) if run.diagnostic else None
        return RunContext(
            run_id=str(run.pk),
            manifest=run.version.manifest,
            plan=job.plan,
            rental=rental_of(run, job),
            reference=reference,
            selection=selection,
        )

    def request(self, job: Job, name: str) -> Step | None:
        asked = plan.request(self.context(job), self.done(job), name)
        if isinstance(asked, Step):
            return asked
        self.keep(job, asked)
        return None

    def judge(self, job: Job, step: Step, outcome: Outcome) -> StepResult:
        with watched(job, step.name):
            result = plan.judge(self.context(job), self.done(job), step.name, outcome)
        self.free_large_facts()
        return packed(result)

    def store(self, job: Job, step: Step, judged: StepResult) -> None:
        self.keep(job, judged)
        for finding in judged.findings:
            if finding.key in FOR_THE_PROVIDER and finding.verdict == Verdict.NEEDS_REVIEW:
                put_to_provider(self._run(job), finding)

    def job_ended(self, job: Job) -> None:
        run, done = self._run(job), self.done(job)
        if job.state != Job.State.FINISHED:
            for result in plan.unfinished(self.context(job), done, job.reason or f"The run was {job.state}."):
                self.keep(job, result)
        elif not run.diagnostic:
            store_findings(job, LOOSENED, loosened_criteria(run.version, run.baseline_run, done))
        run.verdict, run.observed = plan.run_verdict(job.plan, done), plan.observed(done)
        run.save(update_fields=["verdict", "observed"])
        mark_drift(run, run.version.manifest, done, run.observed)

        findings = plan.required_findings(job.plan, done)
        failure = next((finding.reason for finding in findings if finding.verdict == Verdict.FAILED), "")
        ending = Verdict(run.verdict).label.lower() if job.state == Job.State.FINISHED else f"was {job.state}"
        ending = {"not checked": "was not fully checked"}.get(ending, ending)
        cause = job.reason or failure
        kind = "Trial run" if run.trial else "Run"
        summary = f"{kind} {run.number} on {run.version} {ending}{f': {cause}' if cause else '.'}"
        add_order_history(
            run.order, None, "run.ended", summary, link=run.get_absolute_url(), verdict=run.verdict, trial=run.trial
        )
