"""Launch reviews and final retrievals."""

from django.db import models
from django.urls import reverse

from acceptance.models.environments import Environment, ManifestVersion
from acceptance.models.runs import HostWork
from accounts.models import User
from common.models import AppendOnly
from common.verdicts import VERDICT_CHOICES


class LaunchNote(AppendOnly):
    """One step in the review of a version's launch procedure, up to its handover."""

    class Kind(models.TextChoices):
        QUESTION = "question"
        ANSWER = "answer"
        APPROVAL = "approval"
        HANDOVER = "handover"

    version = models.ForeignKey(ManifestVersion, models.PROTECT, related_name="launch_notes")
    kind = models.CharField(max_length=10, choices=Kind)
    question = models.OneToOneField("self", models.PROTECT, null=True, related_name="answer")
    text = models.TextField()
    written_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return f"{self.kind} on {self.version}"


class RetrievalPlan(AppendOnly):
    """A folder that must be off the host before the rental ends. The latest plan of an environment counts."""

    environment = models.ForeignKey(Environment, models.PROTECT, related_name="retrieval_plans")
    folder = models.CharField(max_length=1000)
    planned_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.folder


class Retrieval(HostWork):
    plan = models.ForeignKey(RetrievalPlan, models.PROTECT, related_name="retrievals")
    version = models.ForeignKey(ManifestVersion, models.PROTECT, related_name="+")  # whose `export` it uses
    verdict = models.CharField(max_length=12, choices=VERDICT_CHOICES, blank=True)

    def __str__(self) -> str:
        return f"final retrieval of {self.plan}"

    def get_absolute_url(self) -> str:
        return reverse("retrieval", args=[self.pk])
