"""Create, cancel and end jobs. `remote.visits` does the work in between."""

import hashlib
import logging
from dataclasses import asdict
from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID, uuid4

from celery import current_app
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import InterfaceError, InternalError, OperationalError, transaction
from django.utils import timezone
from django.utils.functional import SimpleLazyObject

from accounts.models import Team
from common.errors import Problem, Refused
from common.full_disk import is_disk_full
from common.live import announce
from remote import events, routing, steps
from remote.job_kinds import JOB_KINDS, JobKind
from remote.models import Attachment, Event, Host, Job, JobStep

logger = logging.getLogger(__name__)

# These may pass, so the visit is tried again. PostgreSQL ending a silent transaction is an InternalError.
DATABASE_TROUBLE = (OperationalError, InterfaceError, InternalError)

MAX_WAITING = 20  # jobs, for one host
GAVE_WAY = "It gave way to other work on the host."


@transaction.atomic
def create_job(
    *,
    kind: str,
    plan: steps.Plan,
    host: Host,
    team: Team | None,
    deadline: datetime | None = None,
    queues: bool = False,
    gives_way: bool = False,
) -> Job:
    """On a busy host a job that `queues` waits, and any other is refused. One that `gives_way` makes none wait."""
    Host.objects.select_for_update(no_key=True).get(pk=host.pk)  # also waits for an edit of its address
    others = list(Job.objects.active().filter(host=host))
    staying = [other for other in others if gives_way or not other.gives_way]
    if staying and not queues:
        raise Refused("host_busy", "This host is busy with another job. Wait for it to end, or cancel it.")
    if sum(other.waiting for other in others) >= MAX_WAITING:
        raise Refused("host_busy", f"{MAX_WAITING} runs wait for this host already. Let one end, or cancel one.")
    ahead = [other for other in others if other in staying or request_cancel(other, GAVE_WAY).active]
    job = Job(kind=kind, host=host, team=team, deadline=deadline, waiting=bool(ahead), gives_way=gives_way)
    job.stored_plan, job.sent_at = [asdict(step) for step in plan], None if ahead else timezone.now()
    job.save()
    if not ahead:
        transaction.on_commit(lambda: send(job), robust=True)
    return job


def call_next(host_id: UUID) -> None:
    """Give a free host to the job that has waited longest. The sweep repeats this, so a lost call only delays."""
    line = Job.objects.active().filter(host=host_id, waiting=True).order_by("created_at")
    if not line.exists():
        return
    with transaction.atomic():
        Host.objects.select_for_update(no_key=True).get(pk=host_id)
        waiting, now = list(line), timezone.now()
        free = waiting and not Job.objects.active().filter(host=host_id, waiting=False).exists()
        if free and line.filter(pk=waiting[0].pk).update(waiting=False, due_at=now, sent_at=now):
            transaction.on_commit(lambda: send(waiting[0]), robust=True)
        for job in waiting:
            announce(job.group)


@transaction.atomic
def request_cancel(job: Job, reason: str) -> Job:
    """The job stays active until its host confirms, unless nothing of it can be running there."""
    locked = lock(job.pk)
    if locked.active and not locked.cancel_requested_at:
        locked.cancel_requested_at = locked.due_at = timezone.now()
        locked.reason = reason
        locked.save(update_fields=["cancel_requested_at", "due_at", "reason"])
        if locked.steps.filter(prepared=True, judged=False).exists():
            announce(locked.group)
            transaction.on_commit(lambda: send(locked), robust=True)
        else:
            end_job(locked, Job.State.CANCELLED, reason)
    job.refresh_from_db()
    return job


def save_file(job: Job, content: bytes) -> str:
    """Under a name of its own, so that a worker that lost the lease cannot clean away its successor's copy."""
    return default_storage.save(f"jobs/{job.pk}/{uuid4().hex}", ContentFile(content))


def attachments_of(job: Job, step_name: str, **only: str) -> dict[str, steps.Attachment]:
    return {
        row.name: steps.Attachment(row.name, row.size, row.sha256, partial(_read, str(row.file), row.sha256))
        for row in Attachment.objects.filter(job=job, step=step_name, **only).order_by("name")
    }


def outcome_of(job: Job, step: JobStep) -> steps.Outcome:
    """Built from what is stored, so that any worker can judge a step that another followed."""
    observed = Event.objects.filter(job=job, step=step.name, kind=Event.Kind.OBSERVATION).order_by("number")
    rows = observed.values_list("data", flat=True)
    large = step.tally.get("observed", 0) > 2**20  # a cursor spares memory, and costs three more round trips
    observations: Any
    if large:  # read when first used, since a run may have to wait for its turn to be judged
        observations = SimpleLazyObject(lambda: [steps.PackedObservation(**data) for data in rows.iterator(10)])
    else:
        observations = [steps.Observation(**data) for data in rows]
    return steps.Outcome(
        ending=steps.Ending(step.ending),
        detail=step.detail,
        observations=observations,
        attachments=attachments_of(job, step.name) if step.tally.get("attachments") else {},
    )


def lock(job_id: UUID) -> Job:
    return Job.objects.select_for_update(no_key=True).get(pk=job_id)


def send(*due: Job) -> None:
    """Ask for a worker's visit to each. With the broker down they just stay due, and a later sweep sends them."""
    try:
        workers = routing.workers()
        for job in due:
            queue = routing.queue_for(job.host_id, workers)
            # Undeclared, so that a dead worker's queue is not made anew.
            current_app.send_task(
                "remote.tasks.follow_job", [str(job.pk)], queue=queue, declare=[], retry=False, ignore_result=True
            )
    except Exception as error:
        logger.warning("Jobs could not be queued: %s", type(error).__name__)
        Job.objects.filter(pk__in=[job.pk for job in due]).update(sent_at=None)


def finish(job: Job, kind: JobKind) -> None:
    """End a job whose steps have all ended. The caller holds its row lock."""
    job.started_at = job.started_at or timezone.now()
    if failure := _close(job, Job.State.FINISHED, "", kind):
        _close(job, Job.State.INTERRUPTED, portal_failure(failure))
    _tell_the_end(job)


def end_job(job: Job, state: Job.State, reason: str) -> None:
    """End it early, whatever its kind's `job_ended` does. The caller holds its row lock."""
    for step in job.steps.filter(prepared=True, ending=""):
        step.ending, step.detail = steps.Ending.INTERRUPTED, reason
        step.save(update_fields=["ending", "detail"])
        events.append(job, step.name, [(Event.Kind.STEP_ENDED, {"ending": step.ending, "detail": reason})])
    _close(job, state, reason)
    _tell_the_end(job)


def _tell_the_end(job: Job) -> None:
    events.append(job, "", [(Event.Kind.JOB_ENDED, {"state": job.state, "reason": job.reason})])
    # Only once this job's row is free again: a host is always locked before its jobs.
    transaction.on_commit(lambda: call_next(job.host_id), robust=True)


def portal_failure(error: Exception) -> str:
    """For the team. An exception's own text may hold anything, so it goes to the server's log only."""
    if isinstance(error, Problem):
        return error.message
    return f"The portal failed while working on this job ({type(error).__name__}). Its log has the details."


def _close(job: Job, state: Job.State, reason: str, kind: JobKind | None = None) -> Exception | None:
    job.state, job.reason, job.ended_at = state, reason, timezone.now()
    job.step = job.trouble = ""
    job.lease = job.sent_at = None
    job.save(update_fields=["state", "reason", "started_at", "ended_at", "step", "trouble", "lease", "sent_at"])
    try:
        with transaction.atomic():
            (kind or JOB_KINDS[job.kind]()).job_ended(job)
    except Exception as error:
        if is_disk_full(error) or (isinstance(error, DATABASE_TROUBLE) and state != Job.State.INTERRUPTED):
            raise
        logger.exception("Job %s failed at its end.", job.pk)
        return error
    return None


def _read(path: str, digest: str) -> bytes:
    with default_storage.open(path) as file:
        content: bytes = file.read()
    if hashlib.sha256(content).hexdigest() != digest:
        raise OSError(f"The stored file {path} does not match its digest.")
    return content
