"""The job of a final retrieval, and of each later look at its folder."""

from acceptance.jobs.builds import built_on
from acceptance.jobs.judged_steps import seconds_left, store_step
from acceptance.models import Retrieval
from acceptance.steps import retrieval
from acceptance.steps.context import StepResult
from acceptance.steps.file_sets import FileSet
from common.verdicts import Verdict, worst
from orders.access import add_order_history
from remote.models import Job
from remote.steps import Outcome, Step


class RetrievalJob:
    def request(self, job: Job, name: str) -> Step:
        work, left = Retrieval.objects.get(job=job), seconds_left(job)
        manifest, folder = built_on(work.delivery, work.version) if work.version else None, work.plan.folder
        if manifest and work.method == Retrieval.Method.EXPORT:
            return retrieval.request(str(job.pk), manifest, folder, left)
        return retrieval.request_hashes(work.method, manifest, left, folder=folder, of=str(work.rechecks_id or ""))

    def judge(self, job: Job, step: Step, outcome: Outcome) -> StepResult:
        work = Retrieval.objects.get(job=job)
        if work.rechecks:
            return retrieval.judge_recheck(outcome, FileSet(**work.rechecks.job.judged_steps.get().facts["sent"]))
        return (retrieval.judge_download if work.method == Retrieval.Method.DOWNLOAD else retrieval.judge)(outcome)

    def store(self, job: Job, step: Step, judged: StepResult) -> None:
        store_step(job, judged)

    def job_ended(self, job: Job) -> None:
        work = Retrieval.objects.get(job=job)
        work.verdict = worst(job.checks.filter(required=True).values_list("verdict", flat=True))
        work.save(update_fields=["verdict"])
        link = work.get_absolute_url()
        if not work.rechecks_id:
            summary = f"The {work} {_ending(work)}."
            add_order_history(work.order, None, "retrieval.ended", summary, link=link, verdict=work.verdict)
        elif work.verdict == Verdict.FAILED:
            summary = f"The {work} is open again: {job.checks.get().reason}"
            add_order_history(work.order, None, "retrieval.reopened", summary, link=link)


def _ending(work: Retrieval) -> str:
    if work.verdict == Verdict.PASSED:
        return "read back whole from another machine's file server"
    if work.verdict != Verdict.NEEDS_REVIEW:
        return "did not pass"
    if work.method == Retrieval.Method.DOWNLOAD:
        return "is ready to download"
    return "read back whole, and waits for the acceptance owner to say where it went"
