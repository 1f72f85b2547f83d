"""Follow a job with no worker."""

import time
from uuid import UUID

from remote import connections
from remote.events import log_by_step
from remote.jobs import call_next
from remote.models import Job
from remote.visits import visit


def run_to_end(job_id: UUID, seconds: float = 120) -> Job:
    """Drive a job in this thread, with no queue."""
    deadline = time.monotonic() + seconds
    while (job := Job.objects.get(pk=job_id)).active:
        if time.monotonic() > deadline:
            raise TimeoutError(f"The job is still {job.state} after {seconds:g} s. {job.trouble}")
        if job.waiting:
            call_next(job.host_id)  # no transaction commits in most tests
        if not visit(job_id) and Job.objects.active().filter(pk=job_id).exists():
            time.sleep(0.2)
    connections.drop(job_id)
    return job


def log_text(job: Job) -> str:
    return "".join(text for _, text in log_by_step(job, most=2**22)[0])
