"""Hosts, the jobs that run on them, and what those jobs report."""

from typing import Self

from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.models import Team, User
from common.models import Entity
from remote.steps import Plan, PlannedStep

UNREACHABLE_AFTER = 3  # failed connections in a row; one or two are a passing drop


class HostQuerySet(models.QuerySet["Host"]):
    def in_service(self) -> Self:
        """Those that staff choose from: not retired, and not made for one rental."""
        return self.filter(retired_at=None, made_on=None)

    def with_work(self) -> Self:
        """Adds `busy`, and `job_trouble`: why the active job cannot get through."""
        active = Job.objects.active().filter(host=models.OuterRef("pk"))
        trouble = active.filter(failed_connections__gte=UNREACHABLE_AFTER).values("trouble")[:1]
        return self.annotate(busy=models.Exists(active), job_trouble=models.Subquery(trouble))

    def unreachable(self) -> Self:
        """Those that staff have to look at: a job cannot get through, the key changed, or the last test failed."""
        sound = models.Q(job_trouble__isnull=True, offered_host_key="", offered_jump_host_key="", check_cause="")
        return self.with_work().filter(retired_at=None).exclude(sound)

    def twins_of(self, host: "Host") -> Self:
        """Other rows for its login. Behind two jump hosts one private address can be two machines; their keys tell."""
        same_way = models.Q(jump_address__iexact=host.jump_address)
        if host.jump_address:
            same_way &= models.Q(jump_port=host.jump_port)
        if host.host_key:
            same_way |= models.Q(host_key=host.host_key)
        same_login = self.filter(same_way, address__iexact=host.address, port=host.port, login=host.login)
        return same_login.exclude(pk=host.pk)


class Host(Entity):
    """A login on a machine. Only staff set its address."""

    name = models.CharField(max_length=100)
    address = models.CharField(max_length=253)
    port = models.PositiveIntegerField(default=22)
    login = models.CharField(max_length=64)
    python = models.CharField("Python path", max_length=200, default="python3")
    public_key = models.TextField(editable=False)
    encrypted_private_key = models.TextField(editable=False)
    host_key = models.TextField(blank=True)  # pinned
    offered_host_key = models.TextField(blank=True)  # shown instead of the pinned one; staff may accept it
    simulated = models.BooleanField(default=False)
    retired_at = models.DateTimeField(null=True)
    # The host on which a provisioning script made this login, for one rental.
    made_on = models.ForeignKey("self", models.PROTECT, null=True, related_name="logins")

    jump_address = models.CharField(max_length=253, blank=True)
    jump_port = models.PositiveIntegerField(default=22)
    jump_login = models.CharField(max_length=64, blank=True)
    jump_host_key = models.TextField(blank=True)
    offered_jump_host_key = models.TextField(blank=True)

    # The customer's way in, where it is not the portal's.
    public_address = models.CharField(max_length=253, blank=True)
    public_port = models.PositiveIntegerField(null=True)  # None: the same as `port`
    customer_jump_login = models.CharField(max_length=64, blank=True)

    # The last connection test.
    checked_at = models.DateTimeField(null=True)
    check_cause = models.CharField(max_length=30, blank=True)  # empty when it worked
    check_message = models.TextField(blank=True)

    objects = HostQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("host", args=[self.pk])

    @property
    def why_unreachable(self) -> str:
        """For a row that came through `with_work`. Empty when nothing is known to be wrong."""
        if self.offered_host_key or self.offered_jump_host_key:
            return "The host key changed: it is refused until staff accept its new key."
        return vars(self)["job_trouble"] or (self.check_message if self.check_cause else "")


class Tunnel(Entity):
    """How a host behind NAT keeps its SSH port open on the jump host, at the host's `port`."""

    host = models.OneToOneField(Host, models.PROTECT, related_name="tunnel")
    login = models.CharField(max_length=32)  # on the jump host
    ssh_port = models.PositiveIntegerField(default=22)  # on the machine itself
    public = models.BooleanField()  # whether the jump host listens on all its addresses, or only on loopback
    public_key = models.TextField()  # the private one is shown once

    def __str__(self) -> str:
        return f"Tunnel of {self.host}"


class Enrolment(Entity):
    """A token with which machines ask to become hosts. Only its hash is kept."""

    digest = models.CharField(max_length=64, unique=True, editable=False)
    hint = models.CharField(max_length=12, help_text="The token's first characters.")
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.hint}…"

    @property
    def state(self) -> str:
        if self.revoked_at or not (self.made_by.is_active and self.made_by.is_operations):
            return "revoked"
        return "active" if self.expires_at > timezone.now() else "expired"


class EnrolledMachine(Entity):
    """What a machine said of itself. The portal connects to nothing here until staff make it a host."""

    enrolment = models.ForeignKey(Enrolment, models.PROTECT, related_name="machines")
    name = models.CharField(max_length=100)
    address = models.CharField(max_length=253)
    port = models.PositiveIntegerField()
    login = models.CharField(max_length=64)
    python = models.CharField(max_length=200)
    host_key = models.TextField()
    called_from = models.CharField(max_length=64, blank=True)
    public_key = models.TextField(editable=False)
    encrypted_private_key = models.TextField(editable=False)

    def __str__(self) -> str:
        return self.name


class JobQuerySet(models.QuerySet["Job"]):
    def active(self) -> Self:
        return self.filter(state__in=Job.ACTIVE)

    def unleased(self) -> Self:
        """Those that a worker may take."""
        return self.active().filter(waiting=False, leased_until__lte=timezone.now())

    def left_on_host(self) -> Self:
        """Those that have ended and still have a folder on their host."""
        return self.filter(ended_at__isnull=False, started_at__isnull=False, forgotten_at=None)


class Job(Entity):
    """A sequence of steps on one host: a run, an inspection, a survey."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        FINISHED = "finished"
        CANCELLED = "cancelled"
        INTERRUPTED = "interrupted"

    ACTIVE = (State.QUEUED, State.RUNNING)

    kind = models.CharField(max_length=30)  # a key of JOB_KINDS
    stored_plan = models.JSONField(default=list)
    host = models.ForeignKey(Host, models.PROTECT, related_name="jobs")
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="+")  # None for the provider's own
    state = models.CharField(max_length=12, choices=State, default=State.QUEUED)
    waiting = models.BooleanField(default=False)  # behind another job of its host
    leader = models.ForeignKey("self", models.PROTECT, null=True, related_name="followers")  # has its log too
    label = models.CharField(max_length=100, blank=True)  # before each line of its log, where several hosts print
    gives_way = models.BooleanField(default=False)  # a routine look, which any other job cancels
    reason = models.TextField(blank=True)  # why it was cancelled or interrupted
    trouble = models.TextField(blank=True)  # why the host cannot be reached just now
    step = models.CharField(max_length=60, blank=True)  # the step under way
    cancel_requested_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)
    deadline = models.DateTimeField(null=True)  # the rental's end
    forgotten_at = models.DateTimeField(null=True)  # when its folder, outputs included, was removed from the host

    lease = models.UUIDField(null=True)  # of the one worker that may write
    leased_until = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)  # for its next visit
    sent_at = models.DateTimeField(null=True)  # to the queue, where it still waits
    failed_connections = models.PositiveIntegerField(default=0)  # in a row
    failed_visits = models.PositiveIntegerField(default=0)  # in a row: the worker died or lost the database

    objects = JobQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["host"],
                condition=models.Q(state__in=["queued", "running"], waiting=False),
                name="one_job_at_work_per_host",
            )
        ]
        indexes = [models.Index(fields=["state", "due_at"])]

    def __str__(self) -> str:
        return f"{self.kind} on {self.host}"

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def ahead(self) -> list["Job"]:
        """The jobs that it waits for, the one at work first."""
        if not (self.waiting and self.active):
            return []
        before = models.Q(waiting=False) | models.Q(created_at__lt=self.created_at)
        return list(Job.objects.active().filter(before, host=self.host_id).order_by("waiting", "created_at"))

    @property
    def plan(self) -> Plan:
        return [PlannedStep(**step) for step in self.stored_plan]

    @property
    def group(self) -> str:
        return f"job.{self.pk}"


class JobStep(Entity):
    """A step as it was planned, and how far its journal is stored."""

    job = models.ForeignKey(Job, models.PROTECT, related_name="steps", db_index=False)
    name = models.CharField(max_length=60)
    spec = models.JSONField()
    prepared = models.BooleanField(default=False)  # its folder was made: from here on it may be running
    started_at = models.DateTimeField(null=True)  # when the host was first seen to run it
    tally = models.JSONField(default=dict)  # of remote.journal.JournalChecker
    ending = models.CharField(max_length=12, blank=True)
    detail = models.TextField(blank=True)
    judged = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "name"], name="step_name_once")]

    def __str__(self) -> str:
        return self.name


class Attachment(Entity):
    """A file that a step sent along."""

    job = models.ForeignKey(Job, models.PROTECT, related_name="attachments", db_index=False)
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="+", db_index=False)
    step = models.CharField(max_length=60)
    name = models.CharField(max_length=255)  # the host's text: never part of a path
    size = models.PositiveIntegerField()
    sha256 = models.CharField(max_length=64)
    file = models.FileField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "step", "name"], name="attachment_name_once")]

    def __str__(self) -> str:
        return self.name


class Event(models.Model):
    """One numbered thing that happened in a job."""

    class Kind(models.TextChoices):
        STEP_STARTED = "step_started"
        LOG = "log"  # {"text"}
        PROGRESS = "progress"  # {"done", "total", "label"}
        OBSERVATION = "observation"  # {"name", "data"}
        STEP_ENDED = "step_ended"  # {"ending", "detail"}
        JOB_ENDED = "job_ended"  # {"state", "reason"}

    id = models.BigAutoField(primary_key=True)
    job = models.ForeignKey(Job, models.PROTECT, related_name="events", db_index=False)
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="+", db_index=False)
    number = models.PositiveIntegerField()
    step = models.CharField(max_length=60, blank=True)
    kind = models.CharField(max_length=20, choices=Kind)
    data = models.JSONField(default=dict)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "number"], name="event_number_once")]

    def __str__(self) -> str:
        return f"{self.kind} {self.number}"
