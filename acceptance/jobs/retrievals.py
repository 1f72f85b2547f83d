"""A final retrieval's job."""

from acceptance.jobs.judged_steps import seconds_left, store_findings
from acceptance.models import Retrieval
from acceptance.steps import retrieval
from common.verdicts import Finding, Verdict, worst
from orders.access import add_order_history
from remote.models import Job
from remote.steps import Outcome, Step


class RetrievalJob:
    def request(self, job: Job, name: str) -> Step:
        work = Retrieval.objects.get(job=job)
        return retrieval.request(str(job.pk), work.version.manifest, work.plan.folder, seconds_left(job))

    def judge(self, job: Job, step: Step, outcome: Outcome) -> object:
        return retrieval.judge(outcome)

    def store(self, job: Job, step: Step, judged: tuple[Finding, ...]) -> None:
        store_findings(job, "export", judged)

    def job_ended(self, job: Job) -> None:
        work = Retrieval.objects.get(job=job)
        work.verdict = worst(job.checks.filter(required=True).values_list("verdict", flat=True))
        work.save(update_fields=["verdict"])
        ending = "read back whole from its destination" if work.verdict == Verdict.PASSED else "did not pass"
        link = work.get_absolute_url()
        add_order_history(work.order, None, "retrieval.ended", f"The {work} {ending}.", link=link, verdict=work.verdict)
