"""One worker at a time writes a job. A worker whose lease was taken over changes nothing."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, Self
from uuid import UUID, uuid4

from django.db import connection, transaction
from django.db.models import Case, F, When
from django.utils import timezone

from remote.jobs import DATABASE_TROUBLE
from remote.models import Host, Job

LENGTH = timedelta(seconds=10)  # also how long a killed worker's job waits for the next one
# A worker whose machine froze or vanished in a transaction would keep the job's row locked until TCP gives up.
MAX_SILENCE = timedelta(seconds=60)
_LOCK = """SELECT *, set_config('idle_in_transaction_session_timeout', %s, true)
    FROM remote_job WHERE id = %s AND lease = %s FOR NO KEY UPDATE"""


class LeaseLost(Exception):
    """Another worker has the job, or it has ended."""


class Lease:
    def __init__(self, job_id: UUID) -> None:
        self.job_id, self._token = job_id, uuid4()
        self._mine = Job.objects.active().filter(pk=job_id, lease=self._token)
        self._host: Host | None = None

    @classmethod
    def claim(cls, job_id: UUID) -> Self | None:
        lease = cls(job_id)
        claimed = (
            Job.objects.unleased()
            .filter(pk=job_id)
            .update(
                # A lease that is still there was never released: that visit failed.
                failed_visits=Case(When(lease=None, then=0), default=F("failed_visits") + 1),
                lease=lease._token,
                leased_until=timezone.now() + LENGTH,
                sent_at=None,
            )
        )
        return lease if claimed else None

    def job(self) -> Job:
        """As it is now, with its host as it was when the visit began."""
        found = self._mine[:1] if self._host else self._mine.select_related("host")[:1]
        job = next(iter(found), None)
        if job is None:
            raise LeaseLost
        self._host = job.host = self._host or job.host
        return job

    @contextmanager
    def held(self) -> Iterator[Job]:
        """A transaction that has the job's row locked, and its lease."""
        with transaction.atomic():
            if connection.vendor == "postgresql":
                silence = f"{MAX_SILENCE.total_seconds():.0f}s"
                job = next(iter(Job.objects.raw(_LOCK, [silence, self.job_id, self._token])), None)
            else:
                job = self._mine.first()  # SQLite's transactions take turns
            if job is None or not job.active:
                raise LeaseLost
            if self._host:
                job.host = self._host
            yield job

    def update(self, **changes: Any) -> bool:
        return bool(self._mine.update(**changes))

    def release(self, **changes: Any) -> bool:
        return self.update(lease=None, leased_until=timezone.now(), **changes)

    @contextmanager
    def renewed(self) -> Iterator[None]:
        """Keep the lease through a slow judge or download."""
        done = threading.Event()
        # Inside a caller's transaction, no other connection could see the job.
        if not connection.in_atomic_block:
            threading.Thread(target=self._renew, args=[done], name="lease", daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _renew(self, done: threading.Event) -> None:
        while not done.wait(LENGTH.total_seconds() / 3):
            with suppress(*DATABASE_TROUBLE):
                self.update(leased_until=timezone.now() + LENGTH)
            connection.close()
