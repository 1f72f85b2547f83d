"""Judging that takes long can be stopped, and leaves most of a worker's slots to other teams."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from acceptance.criteria import budget
from acceptance.steps.evidence import Unusable
from common.database import release_connection
from common.slots import Slots
from remote.job_kinds import NoTurn, NotYet
from remote.models import Job
from remote.visits import RENTAL_ENDED

QUICK_SECONDS = 2.0  # as long as any visit
_LOOK_SECONDS = 0.5

_seats = Slots(settings.WORKER_SLOTS // 2)
_turned_away: deque[tuple[UUID, str]] = deque(maxlen=1000)  # these start again only once they have a seat


@contextmanager
def watched(job: Job, step: str) -> Iterator[Callable[[], None]]:
    """Gives what slow work has to call often. It raises Unusable once the job is stopped, or NotYet for its turn."""
    watch = _Watch(job, step)
    with watch, budget.for_team(job.team_id, watch.look):
        with suppress(Unusable):  # it is raised again to the judges, who record it
            watch.look()  # before anything large is read
        yield watch.look


class _Watch(ExitStack):
    def __init__(self, job: Job, step: str) -> None:
        super().__init__()
        self._job, self._work = job, (job.pk, step)
        self._next_look = time.monotonic() + (0 if self._work in _turned_away else QUICK_SECONDS)
        self._seated, self._stopped = False, ""

    def look(self) -> None:
        if not self._stopped and time.monotonic() >= self._next_look:
            self._stopped = self._why_stopped()
            release_connection()
            self._next_look = time.monotonic() + _LOOK_SECONDS
            if not (self._stopped or self._seated):
                self._take_a_seat()
        if self._stopped:
            raise Unusable(f"{self._stopped} This was not judged yet.")

    def _why_stopped(self) -> str:
        job = Job.objects.get(pk=self._job.pk)
        if job.cancel_requested_at or not job.active:
            return job.reason or "The run has ended."
        return RENTAL_ENDED if job.deadline and job.deadline <= timezone.now() else ""

    def _take_a_seat(self) -> None:
        self._seated = self.enter_context(_seats.if_free(self._job.team_id, back_within=15))
        if not self._seated:
            if self._work not in _turned_away:
                _turned_away.append(self._work)
            raise NotYet if _seats.is_held_by(self._job.team_id) else NoTurn  # its own backlog is no stall
