"""A worker's visit to a job: start the plan's next step once, store its journal, judge it, and so on for a while.

All that a visit knows is in the database or on the host, so the next visit may be any worker's.
"""

import logging
import time
from contextlib import suppress
from datetime import timedelta
from itertools import pairwise
from uuid import UUID

from django.utils import timezone

from accounts.history import add_history
from common.encryption import CannotDecrypt
from common.files import new_files
from common.full_disk import DiskFull, is_disk_full
from common.live import announce
from remote import connections, events, jobs, kept_outputs
from remote.agent import Agent, HostFailed, News, Unreachable, spec_of, step_of
from remote.job_kinds import JOB_KINDS, NoTurn, NotYet
from remote.journal import Entry, JournalChecker, RefusedEntry
from remote.leases import Lease, LeaseLost
from remote.models import UNREACHABLE_AFTER, Attachment, Event, Host, Job, JobStep
from remote.steps import Ending, Step

logger = logging.getLogger(__name__)

RENTAL_ENDED = "The rental ended."
DISK_FULL = "The portal's disk is full. The host keeps the results, and this carries on once there is room."

_VISIT_SECONDS = 2.0
_POLL_SECONDS = 0.2
_HANDSHAKE_SECONDS = 0.75  # worth waiting for once; a slower connection goes on without a slot
_YOUNG = timedelta(seconds=3)  # most steps end this soon, so they keep their slot even when others wait
_OVERDUE = timedelta(minutes=5)
_MAX_FAILED_VISITS = 10
_QUIET_VISITS_A_SECOND = 60
_MAX_RETRY_SECONDS = 10
_ROOM_RETRY = timedelta(seconds=5)
_STORED_KINDS = frozenset(Event.Kind.values)


def visit(job_id: UUID) -> bool:
    """Work on a job unless another worker does. Returns whether it should be queued again at once."""
    lease = Lease.claim(job_id)
    if lease is None:
        return False
    try:
        with lease.renewed():
            return _Visit(lease).run()
    except LeaseLost:
        return False
    except jobs.DATABASE_TROUBLE:
        logger.exception("The database failed during a visit to job %s. It is tried again.", job_id)
        return False


def others_wait() -> bool:
    """Whether some job has been in the queue for longer than a free slot would take to pick it up."""
    return Job.objects.unleased().filter(sent_at__lt=timezone.now() - timedelta(seconds=0.25)).exists()


class _Visit:
    def __init__(self, lease: Lease) -> None:
        self._lease, self._job = lease, lease.job()
        self._connection: connections.Connection | None = None
        self._step = self._job.steps.filter(judged=False).first()
        self._kind = JOB_KINDS[self._job.kind]()
        self._start_sent = False

    def run(self) -> bool:
        try:
            with new_files():
                return self._work()
        except LeaseLost:
            raise
        except NotYet as other:
            self._wait_for(other)
        except Unreachable as trouble:
            self._retry_later(trouble)
        except (HostFailed, CannotDecrypt) as failure:
            self._interrupt(str(failure))
        except Exception as error:
            if is_disk_full(error):
                self._wait_for_room()
            elif isinstance(error, jobs.DATABASE_TROUBLE):
                raise
            else:
                logger.exception("Job %s failed in the portal.", self._job.pk)
                self._interrupt(jobs.portal_failure(error))
        finally:
            if self._connection:
                self._connection.close()
        return False

    def _work(self) -> bool:
        if self._job.failed_visits >= _MAX_FAILED_VISITS:
            self._interrupt(f"The portal's workers failed on this job {_MAX_FAILED_VISITS} times in a row.")
            return False
        leave_at = time.monotonic() + _VISIT_SECONDS
        while self._job.active:
            if self._job.deadline and self._job.deadline <= timezone.now() and not self._job.cancel_requested_at:
                self._stop_at_deadline()
            elif self._step is None:
                self._advance_or_wait()
            elif self._step.ending:
                self._judge(self._step)
            else:
                step = self._step
                age = timezone.now() - (step.started_at or step.created_at)
                young = age < _YOUNG and not (step.spec.get("long") and step.started_at)
                crowded = not young and others_wait()
                moved = self._follow(step, wait=0 if crowded else _POLL_SECONDS)
                crowded = crowded or (not step.prepared and others_wait())  # it is still connecting
                if not step.ending and (crowded or time.monotonic() > leave_at):
                    # In a crowd, a quiet job waits for the sweep instead of spinning through the queue.
                    return self._leave(again=moved or young or not crowded)
                if not step.ending:
                    self._job = self._lease.job()
        return False

    def _stop_at_deadline(self) -> None:
        with self._lease.held() as self._job:  # read again: the rental may just have been extended
            if self._job.deadline and self._job.deadline <= timezone.now():
                jobs.request_cancel(self._job, RENTAL_ENDED)

    def _advance_or_wait(self) -> None:
        """What was settled on the way to a wait is kept, since the others may be waiting for just that."""
        with self._lease.held() as job:
            try:
                return self._advance(job)
            except NotYet as other:
                waiting = other
        raise waiting

    def _advance(self, job: Job) -> None:
        self._step, self._start_sent = None, False
        if job.cancel_requested_at:
            jobs.end_job(job, Job.State.CANCELLED, job.reason)
        elif step := self._next_step(job):
            self._step = JobStep.objects.create(job=job, name=step.name, spec=spec_of(step))
        else:
            jobs.finish(job, self._kind)
        self._job = job

    def _next_step(self, job: Job) -> Step | None:
        """Steps that need no host are settled on the way, so all before the last that went to the host are done."""
        names, sent = [step.name for step in job.plan], job.steps.values_list("name", flat=True)
        ahead = names[max(map(names.index, sent), default=-1) + 1 :]
        return next(filter(None, (self._kind.request(job, name) for name in ahead)), None)

    def _judge(self, row: JobStep) -> None:
        if row.ending in (Ending.CANCELLED, Ending.INTERRUPTED):
            with self._lease.held() as self._job:
                if row.ending == Ending.INTERRUPTED:
                    jobs.end_job(self._job, Job.State.INTERRUPTED, row.detail)
                else:
                    jobs.end_job(self._job, Job.State.CANCELLED, self._job.reason or "It was cancelled on the host.")
            return
        step = step_of(row.spec)
        judged = self._kind.judge(self._job, step, jobs.outcome_of(self._job, row))
        with self._lease.held() as job:
            self._kind.store(job, step, judged)
            JobStep.objects.filter(pk=row.pk).update(judged=True)
            announce(job.group)
        self._step = None

    def _follow(self, step: JobStep, wait: float) -> bool:
        """Returns whether anything happened."""
        self._connection = self._connection or connections.take(self._job.pk, self._job.host)
        handshake = self._connection.opened_at + _HANDSHAKE_SECONDS - time.monotonic()
        agent = self._connection.agent(max(wait, handshake) if wait and not self._job.trouble else wait)
        if agent is None:
            return False
        if not step.prepared:
            agent.prepare(step.name)
            self._note_prepared(step)
        checker = JournalChecker(str(self._job.pk), step.name, step.tally)
        if self._job.cancel_requested_at:
            agent.cancel(step.name)
        elif not checker.received and not self._start_sent:
            if (source := step.spec.get("upload")) and kept_outputs.upload_next(agent, self._job, step.name, source):
                return True
            # The host holds the timeout too, so the step stops at the rental's end even if the portal is away.
            left = (self._job.deadline - timezone.now()).total_seconds() + 2 if self._job.deadline else float("inf")
            agent.start(step.spec | {"timeout": min(step.spec["timeout"], left)})
            self._start_sent = True
            if following := dict(pairwise(planned.name for planned in self._job.plan)).get(step.name):
                agent.prepare_ahead(following)

        before = checker.received
        news = agent.news(step.name, checker, wait)
        if self._job.trouble or self._job.failed_visits:
            self._note_recovery()
        moved = checker.received > before or news.ending is not None
        if moved or not step.started_at:
            self._store(step, *self._with_files(agent, step, news), checker)
        elif (timezone.now() - step.started_at - _OVERDUE).total_seconds() > step.spec["timeout"]:
            raise HostFailed("The host did not end the step at its time limit.")
        return moved

    def _note_recovery(self) -> None:
        with self._lease.held() as job:
            self._lease.update(trouble="", failed_connections=0, failed_visits=0)
            if job.failed_connections >= UNREACHABLE_AFTER:
                add_history(None, "host.reachable", f"{self._job.host} answers again.", subject=job.host_id)
            announce(job.group)

    def _note_prepared(self, step: JobStep) -> None:
        """Only after this may the step be started: a folder that is missing later was wiped, not never made."""
        with self._lease.held() as job:
            step.prepared = True
            step.save(update_fields=["prepared"])
            job.state, job.step, job.started_at = Job.State.RUNNING, step.name, job.started_at or timezone.now()
            job.save(update_fields=["state", "step", "started_at"])
            events.append(job, step.name, [(Event.Kind.STEP_STARTED, {})])

    def _with_files(self, agent: Agent, step: JobStep, news: News) -> tuple[News, dict[str, Attachment]]:
        files: dict[str, Attachment] = {}
        for index, entry in enumerate(news.entries):
            if entry.kind == "attachment":
                try:
                    files[entry.data["name"]] = self._save_file(step, entry, agent.fetch(step.name, entry.data))
                except RefusedEntry as refusal:
                    return agent.refuse(step.name, news.entries[:index], refusal), files
                except DiskFull:
                    if self._job.cancel_requested_at and agent.cancel(step.name, wait=10):
                        return News(news.entries[:index], Ending.CANCELLED), files  # or it would keep its host
                    raise
        return news, files

    def _save_file(self, step: JobStep, entry: Entry, content: bytes) -> Attachment:
        job, data = self._job, entry.data
        path = jobs.save_file(job, content)
        fields = {name: data[name] for name in ("name", "size", "sha256")}
        return Attachment(job_id=job.pk, team_id=job.team_id, step=step.name, file=path, **fields)

    def _store(self, step: JobStep, news: News, files: dict[str, Attachment], checker: JournalChecker) -> None:
        entries = [(entry.kind, entry.data) for entry in news.entries if entry.kind in _STORED_KINDS]
        if news.ending:
            entries.append((Event.Kind.STEP_ENDED, {"ending": news.ending.value, "detail": news.detail}))
        with self._lease.held() as job:
            events.append_from_host(job, step.name, entries)
            if files:
                Attachment.objects.bulk_create(
                    files.values(),
                    update_conflicts=True,  # of two files with one name, the later counts
                    unique_fields=["job", "step", "name"],
                    update_fields=["size", "sha256", "file"],
                )
            step.tally, step.started_at = checker.tally, step.started_at or timezone.now()
            step.ending, step.detail = news.ending or "", news.detail
            step.save(update_fields=["tally", "started_at", "ending", "detail"])

    def _leave(self, again: bool) -> bool:
        if self._connection:
            connections.keep(self._connection)
            self._connection = None
        now = timezone.now()
        if again:
            return self._lease.release(due_at=now, sent_at=now)
        # The more jobs there are, the longer a quiet one rests, or looking at them would fill every slot.
        rest = timedelta(seconds=min(Job.objects.active().count() / _QUIET_VISITS_A_SECOND, 5))
        self._lease.release(due_at=now + rest)
        return False

    def _wait_for(self, other: NotYet) -> None:
        if self._connection:
            connections.keep(self._connection)
            self._connection = None
        due = {} if isinstance(other, NoTurn) else {"due_at": timezone.now()}
        self._lease.release(trouble=str(other), failed_visits=0, **due)  # the next sweep looks again

    def _wait_for_room(self) -> None:
        logger.warning("Job %s waits, since the disk is full.", self._job.pk)
        self._lease.release(trouble=DISK_FULL, failed_visits=0, due_at=timezone.now() + _ROOM_RETRY)
        announce(self._job.group)

    def _retry_later(self, trouble: Unreachable) -> None:
        if self._connection:
            seen = {"offered_host_key": self._connection.seen.host, "offered_jump_host_key": self._connection.seen.jump}
            if offered := {field: key for field, key in seen.items() if key}:
                Host.objects.filter(pk=self._job.host_id).update(**offered)
        with self._lease.held() as job:
            failures, host = job.failed_connections + 1, self._job.host
            pause = timedelta(seconds=min(job.failed_connections * 2, _MAX_RETRY_SECONDS))
            self._lease.release(trouble=str(trouble), failed_connections=failures, due_at=timezone.now() + pause)
            if failures == UNREACHABLE_AFTER:
                summary = f"A job cannot reach {host}. {trouble}"
                add_history(None, "host.unreachable", summary, subject=host.pk, link=host.get_absolute_url())
            if str(trouble) != job.trouble:
                announce(job.group)

    def _interrupt(self, reason: str) -> None:
        if step := self._job.steps.filter(prepared=True, ending="").first():
            stopped = False
            if self._connection:
                self._connection.close()  # it may be in the middle of a reply
            with suppress(Unreachable, HostFailed, CannotDecrypt):
                self._connection = connections.take(self._job.pk, self._job.host)
                agent = self._connection.agent(30)
                stopped = agent is not None and agent.cancel(step.name, wait=10)
            if not stopped:
                reason += " The host did not confirm that the step has stopped."
        with self._lease.held() as job:
            jobs.end_job(job, Job.State.INTERRUPTED, reason)
