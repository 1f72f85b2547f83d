"""How an app above plans and judges its jobs, while `remote.jobs` gets each step to the host and back."""

from collections.abc import Callable
from typing import Protocol

from remote.models import Job
from remote.steps import Outcome, Step


class Program(Protocol):
    """`next_step`, `store` and `job_ended` run in a transaction that holds the job's lease, so each lands once.

    One is made for each visit to a job and dropped at the first error, so it may remember what it read and stored.
    """

    def next_step(self, job: Job) -> Step | None:
        """The step to run now, decided from what is stored. None finishes the job."""

    def judge(self, job: Job, step: Step, outcome: Outcome) -> object:
        """Judge a step that completed, crashed or timed out. It may be slow and may be repeated: store nothing."""

    def store(self, job: Job, step: Step, judged: object) -> None:
        """Store what `judge` returned."""

    def job_ended(self, job: Job) -> None:
        """The job is finished, cancelled or interrupted; `job.state` and `job.reason` say which and why."""


PROGRAMS: dict[str, Callable[[], Program]] = {}  # by Job.kind; filled in each app's AppConfig.ready
