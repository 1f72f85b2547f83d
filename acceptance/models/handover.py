"""Launch reviews and final retrievals."""

from django.db import models
from django.urls import reverse

from acceptance.models.environments import Environment, ManifestVersion
from acceptance.models.runs import HostWork
from accounts.models import User
from common.models import AppendOnly
from common.verdicts import VERDICT_CHOICES, Verdict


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
    class Method(models.TextChoices):
        EXPORT = "export"
        DOWNLOAD = "download"
        RECHECK = "recheck"  # a later look at the folder that `rechecks` took off the host

    plan = models.ForeignKey(RetrievalPlan, models.PROTECT, related_name="retrievals")
    method = models.CharField(max_length=10, choices=Method, default=Method.EXPORT)
    rechecks = models.ForeignKey("self", models.PROTECT, null=True, related_name="looks")
    version = models.ForeignKey(ManifestVersion, models.PROTECT, null=True, related_name="+")  # for workdir and export
    verdict = models.CharField(max_length=12, choices=VERDICT_CHOICES, blank=True)

    def __str__(self) -> str:
        return f"final retrieval of {self.plan}"

    def get_absolute_url(self) -> str:
        return reverse("retrieval", args=[self.pk])

    @property
    def awaits_receipt(self) -> bool:
        return self.verdict == Verdict.NEEDS_REVIEW and not hasattr(self, "receipt")


class Receipt(AppendOnly):
    """Where a retrieval's copy is, when the host cannot show that: the owner's word, or a verified download."""

    retrieval = models.OneToOneField(Retrieval, models.PROTECT, related_name="receipt")
    destination = models.TextField()
    given_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.destination
