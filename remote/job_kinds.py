"""What an app above says about each step of its jobs' plans, while `remote` takes the steps to the host and back."""

from collections.abc import Callable
from typing import Any, Protocol

from remote.models import Job
from remote.steps import Outcome, Step


class NotYet(Exception):
    """From `request` or `judge`: the job waits for one on another host. The text, if any, is that one's trouble.

    Steps that were settled without the host are then asked for again.
    """


class NoTurn(NotYet):
    """From `judge`: it is the portal that has no room for the job yet, so the job counts as overdue meanwhile."""


class JobKind(Protocol):
    """`request`, `store` and `job_ended` run in a transaction that holds the job's lease, so each lands once.

    One is made for each visit to a job and dropped at the first error, so it may remember what it read and stored.
    """

    def request(self, job: Job, name: str) -> Step | None:
        """What to ask of the host for this step of the plan. None when the step was settled without the host."""

    def judge(self, job: Job, step: Step, outcome: Outcome) -> object:
        """Judge a step that completed, crashed or timed out. It may be slow and may be repeated: store nothing."""

    def store(self, job: Job, step: Step, judged: Any) -> None:
        """Store what `judge` returned."""

    def job_ended(self, job: Job) -> None:
        """The job is finished, cancelled or interrupted; `job.state` and `job.reason` say which and why."""


JOB_KINDS: dict[str, Callable[[], JobKind]] = {}  # by Job.kind; filled in each app's AppConfig.ready
