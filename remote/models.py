"""Hosts, the jobs that run on them, and what those jobs report."""

from django.db import models
from django.utils import timezone

from accounts.models import Tenant
from common.models import Entity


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
    simulated = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name


class Job(Entity):
    """A sequence of steps on one host: a run, an inspection, a survey."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        FINISHED = "finished"
        CANCELLED = "cancelled"
        INTERRUPTED = "interrupted"

    ACTIVE = (State.QUEUED, State.RUNNING)

    kind = models.CharField(max_length=30)  # names the program that plans and judges it
    host = models.ForeignKey(Host, models.PROTECT, related_name="jobs")
    tenant = models.ForeignKey(Tenant, models.PROTECT, null=True, related_name="+")  # None for the provider's own
    state = models.CharField(max_length=12, choices=State, default=State.QUEUED)
    reason = models.TextField(blank=True)  # why it was cancelled or interrupted
    trouble = models.TextField(blank=True)  # why the host cannot be reached just now
    step = models.CharField(max_length=60, blank=True)  # the step under way
    cancel_requested_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.kind} on {self.host}"

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def group(self) -> str:
        return f"job.{self.pk}"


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
    tenant = models.ForeignKey(Tenant, models.PROTECT, null=True, related_name="+", db_index=False)
    number = models.PositiveIntegerField()
    step = models.CharField(max_length=60, blank=True)
    kind = models.CharField(max_length=20, choices=Kind)
    data = models.JSONField(default=dict)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "number"], name="event_number_once")]

    def __str__(self) -> str:
        return f"{self.kind} {self.number}"
