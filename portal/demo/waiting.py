import time

from remote.models import Job


def ended(job: Job, seconds: float = 300) -> Job:
    """Wait for the worker to end a job."""
    deadline = time.monotonic() + seconds
    while (job := Job.objects.get(pk=job.pk)).active:
        if time.monotonic() > deadline:
            raise TimeoutError(f"The {job} did not end. {job.trouble}")
        time.sleep(0.1)
    return job
