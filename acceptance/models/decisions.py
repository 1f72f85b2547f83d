"""What people decided about runs and references."""

from functools import cached_property

from django.db import models
from django.urls import reverse

from acceptance.models.environments import Environment
from acceptance.models.runs import Run
from accounts.models import User
from common.models import AppendOnly, AppendOnlyQuerySet
from common.verdicts import VERDICT_CHOICES
from orders.models import Order


class Decision(AppendOnly):
    """What a person decided about a run, or about one of its checks."""

    class Kind(models.TextChoices):
        ACCEPT = "accept"
        REJECT = "reject"
        DECLINE = "decline"
        REVIEW = "review"
        GAP = "gap"
        REASSIGN = "reassign"

    run = models.ForeignKey(Run, models.PROTECT, related_name="decisions")
    kind = models.CharField(max_length=10, choices=Kind)
    check_key = models.CharField(max_length=140, blank=True)
    verdict = models.CharField(max_length=12, choices=VERDICT_CHOICES, blank=True)  # of a review
    as_check_owner = models.BooleanField(default=False)  # the two signatures that a gap can need
    as_switch_owner = models.BooleanField(default=False)
    new_owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    reason = models.TextField()
    decided_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    manifest_sha256 = models.CharField(max_length=64)

    class Meta:
        ordering = ["created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["run"], condition=models.Q(kind__in=["accept", "reject"]), name="run_decided_once"
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} on {self.run}"


class AcceptanceRecord(AppendOnly):
    run = models.OneToOneField(Run, models.PROTECT, related_name="record")
    predicate = models.JSONField()
    envelope = models.JSONField()

    def __str__(self) -> str:
        return f"record of {self.run}"


class Switch(AppendOnly):
    """A change of reference. An environment's switches form one chain."""

    class Kind(models.TextChoices):
        ADOPTION = "adoption"
        ROLLBACK = "rollback"

    environment = models.ForeignKey(Environment, models.PROTECT, related_name="switches")
    kind = models.CharField(max_length=10, choices=Kind)
    run = models.ForeignKey(Run, models.PROTECT, related_name="switches")  # the reference from here on
    previous = models.OneToOneField("self", models.PROTECT, null=True, related_name="+")
    restores = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")  # a rollback's adoption
    tasks = models.JSONField()
    reason = models.TextField()
    rollback_waiver = models.TextField(blank=True)
    decided_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    manifest_sha256 = models.CharField(max_length=64)

    class Meta:
        ordering = ["created_at"]
        constraints = [
            models.UniqueConstraint(fields=["run"], condition=models.Q(kind="adoption"), name="run_adopted_once"),
            models.UniqueConstraint(fields=["environment"], condition=models.Q(previous=None), name="one_first_switch"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} in {self.environment}"

    @cached_property
    def way_back(self) -> "Switch | None":
        """The adoption that a rollback from here restores."""
        before = (self.restores or self).previous
        return (before.restores or before) if before else None

    @property
    def tasks_lost_by_rollback(self) -> list[str]:
        """Those that a rollback from here leaves with no reference."""
        return [task for task in self.tasks if task not in self.way_back.tasks] if self.way_back else []


class Task(AppendOnly):
    """A named piece of the customer's work. It stays with the environment first adopted for it."""

    order = models.ForeignKey(Order, models.PROTECT, related_name="tasks")
    environment = models.ForeignKey(Environment, models.PROTECT, related_name="tasks")
    name = models.CharField(max_length=100)
    key = models.TextField()  # the name without its case

    class Meta:
        constraints = [models.UniqueConstraint(fields=["order", "key"], name="task_in_one_environment")]

    def __str__(self) -> str:
        return self.name


class RollbackRequestQuerySet(AppendOnlyQuerySet["RollbackRequest"]):
    def open(self) -> "RollbackRequestQuerySet":
        """Any later switch settles a request, the rollback that it asked for included."""
        return self.filter(switch=models.F("environment__current_switch"), refusal=None)


class RollbackRequest(AppendOnly):
    environment = models.ForeignKey(Environment, models.PROTECT, related_name="rollback_requests")
    switch = models.ForeignKey(Switch, models.PROTECT, related_name="+")  # the one to be undone
    reason = models.TextField()
    requested_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    objects = RollbackRequestQuerySet.as_manager()  # type: ignore[misc]

    def __str__(self) -> str:
        return f"request to roll back {self.environment}"

    def get_absolute_url(self) -> str:
        return reverse("environment-rollback", args=[self.environment.order.code, self.environment.name])


class RollbackRefusal(AppendOnly):
    request = models.OneToOneField(RollbackRequest, models.PROTECT, related_name="refusal")
    reason = models.TextField()
    decided_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"refusal of the {self.request}"
