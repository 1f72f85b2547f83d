"""Celery tasks. Each may arrive twice, or never."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import islice
from uuid import UUID

from celery import shared_task
from django.conf import settings
from django.db import close_old_connections, connection, transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from redis import RedisError

from common.sweeps import take_a_turn
from remote import jobs, routing, visits
from remote.enrolment.actions import check_next_host
from remote.models import Job

_LOST_AFTER = timedelta(seconds=10)  # a queue may lose its messages: Redis flushed, or the web process restarted


@shared_task(lane="visits", threads=settings.WORKER_SLOTS)
def follow_job(job_id: str) -> None:
    with routing.visiting(), _database():
        own = UUID(job_id)
        for pk in (*_overtaking(own), own):
            if visits.visit(pk):
                jobs.send(Job.objects.only("host").get(pk=pk))


def _overtaking(own: UUID) -> list[UUID]:
    """A new job goes first, however many long ones are ahead of it in this worker's queue."""
    queued = Job.objects.unleased().filter(state=Job.State.QUEUED, sent_at__isnull=False, trouble="")
    new = dict(queued.order_by("sent_at").values_list("pk", "host")[:100])
    if not new or own in new or not visits.others_wait():
        return []
    with suppress(RedisError):
        workers, here = routing.workers(), (routing.OWN_QUEUE, routing.SHARED_QUEUE)
        return list(islice((pk for pk, host in new.items() if routing.queue_for(host, workers) in here), 1))
    return []


@shared_task(lane="check-in")
def check_in() -> None:
    """A worker sends this to itself, so it is given hosts only while it reads its queue and reaches the database."""
    with _database():
        connection.ensure_connection()
    routing.check_in()


@shared_task(every=2, lane="due-jobs")
def sweep_jobs() -> None:
    """Queue each job that is due and has no worker."""
    with _database():
        at_work = Job.objects.active().filter(host=OuterRef("host"), waiting=False)
        for host_id in set(Job.objects.active().filter(~Exists(at_work), waiting=True).values_list("host", flat=True)):
            jobs.call_next(host_id)
        now = timezone.now()
        lost = now if routing.drop_silent_workers() else now - _LOST_AFTER
        due = Job.objects.unleased().filter(Q(sent_at=None) | Q(sent_at__lt=lost), due_at__lte=now)
        if not due.exists():
            return
        with transaction.atomic():
            free = due.select_for_update(skip_locked=True, no_key=True).order_by("due_at")
            taken = list(free.only("host")[:5000])
            Job.objects.filter(pk__in=[job.pk for job in taken]).update(sent_at=now)
        jobs.send(*taken)


@shared_task(every=5, lane="enrolment")  # a wrong address takes many seconds to fail
def check_enrolled_hosts() -> None:
    with _database():
        take_a_turn(check_next_host)


@contextmanager
def _database() -> Iterator[None]:
    """A pool's thread lives on, so its connection has to be handed back."""
    if connection.in_atomic_block:
        yield
        return
    close_old_connections()
    try:
        yield
    finally:
        connection.close()
