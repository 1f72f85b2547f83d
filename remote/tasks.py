"""Celery tasks. Each may arrive twice, or never."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

from celery import shared_task
from django.db import close_old_connections, connection, transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from common.sweeps import in_slots, take_a_turn
from remote import jobs, visits
from remote.enrolment.actions import check_next_host
from remote.models import Job

_LOST_AFTER = timedelta(seconds=10)  # a queue may lose its messages: Redis flushed, or the web process restarted


@shared_task
def follow_job(job_id: str) -> None:
    with _database():
        # A new job goes first, however many long ones are ahead of it in the queue.
        new = Job.objects.unleased().filter(state=Job.State.QUEUED, sent_at__isnull=False, trouble="")
        waiting, own = list(new.order_by("sent_at").values_list("pk", flat=True)[:100]), UUID(job_id)
        overtakes = waiting and own not in waiting and visits.others_wait()
        for pk in (waiting[0], own) if overtakes else (own,):
            if visits.visit(pk):
                jobs.send(pk)


@shared_task(every=2)
def sweep_jobs() -> None:
    """Queue each job that is due and has no worker."""
    with _database():
        at_work = Job.objects.active().filter(host=OuterRef("host"), waiting=False)
        for host_id in set(Job.objects.active().filter(~Exists(at_work), waiting=True).values_list("host", flat=True)):
            jobs.call_next(host_id)
        now = timezone.now()
        due = Job.objects.unleased().filter(Q(sent_at=None) | Q(sent_at__lt=now - _LOST_AFTER), due_at__lte=now)
        if not due.exists():
            return
        with transaction.atomic():
            free = due.select_for_update(skip_locked=True, no_key=True).order_by("due_at")
            ids = list(free.values_list("pk", flat=True)[:5000])
            Job.objects.filter(pk__in=ids).update(sent_at=now)
        for pk in ids:
            if not jobs.send(pk):
                break


@shared_task(every=5)
@in_slots(1)  # a wrong address takes many seconds to fail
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
