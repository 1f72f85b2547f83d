"""Environments, their manifest versions, the runs that test them, and what people decided."""

from functools import cached_property, lru_cache

from django.db import models
from django.urls import reverse

from acceptance.manifest import Manifest, load_manifest
from accounts.models import User
from common.models import AppendOnly, AppendOnlyQuerySet, Entity
from common.verdicts import VERDICT_CHOICES
from orders.models import Delivery, Order
from remote.models import Job

DEFAULT_ENVIRONMENT = "default"

_loaded = lru_cache(maxsize=64)(load_manifest)


class Environment(Entity):
    order = models.ForeignKey(Order, models.PROTECT, related_name="environments")
    name = models.SlugField(max_length=50)
    current_switch = models.OneToOneField("Switch", models.PROTECT, null=True, related_name="+")
    continues = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")  # in the renewed order

    class Meta:
        ordering = ["created_at"]
        constraints = [models.UniqueConstraint(fields=["order", "name"], name="environment_name_once")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("environment", args=[self.order.code, self.name])

    @property
    def reference_run(self) -> "Run | None":
        return self.current_switch.run if self.current_switch else None

    @property
    def baseline_run(self) -> "Run | None":
        """What a new run is compared with: the reference, or after a renewal the earlier order's."""
        return self.reference_run or (self.continues.baseline_run if self.continues else None)

    def latest_version(self) -> "ManifestVersion | None":
        return self.versions.order_by("-number").first()

    def open_rollback_request(self) -> "RollbackRequest | None":
        return RollbackRequest.objects.open().filter(environment=self).select_related("requested_by").first()


class ManifestVersion(AppendOnly):
    environment = models.ForeignKey(Environment, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    source = models.TextField()
    sha256 = models.CharField(max_length=64)
    application = models.TextField()  # name and version, so that lists need not read the source
    written_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    carried_over = models.BooleanField(default=False)  # copied from the renewed order

    class Meta:
        constraints = [models.UniqueConstraint(fields=["environment", "number"], name="manifest_version_once")]

    def __str__(self) -> str:
        return f"version {self.number} of {self.environment}"

    def get_absolute_url(self) -> str:
        return reverse("manifest", args=[self.pk])

    @property
    def manifest(self) -> Manifest:
        return _loaded(self.source)


class HostWork(Entity):
    """Something done on a delivered host. It has its job's id."""

    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    environment = models.ForeignKey(Environment, models.PROTECT, related_name="%(class)ss")
    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="+")
    started_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # None on a schedule

    class Meta:
        abstract = True

    @property
    def order(self) -> Order:
        return self.environment.order

    @property
    def simulated(self) -> bool:
        return self.delivery.host.simulated


class Run(HostWork):
    version = models.ForeignKey(ManifestVersion, models.PROTECT, related_name="runs")
    number = models.PositiveIntegerField()
    manifest_sha256 = models.CharField(max_length=64)
    baseline_switch = models.ForeignKey("Switch", models.PROTECT, null=True, related_name="+")
    baseline_run = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    diagnostic = models.BooleanField(default=False)
    only_steps = models.JSONField(default=list)
    only_input = models.CharField(max_length=255, blank=True)
    verdict = models.CharField(max_length=12, choices=VERDICT_CHOICES, blank=True)
    observed = models.JSONField(default=dict)  # the host as this run found it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["environment", "number"], name="run_number_once")]

    def __str__(self) -> str:
        return f"run {self.number} of {self.environment}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])


class JudgedStep(AppendOnly):
    job = models.ForeignKey(Job, models.PROTECT, related_name="judged_steps")
    name = models.CharField(max_length=60)
    facts = models.JSONField(default=dict)  # can be megabytes: pages read Check instead

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "name"], name="step_judged_once")]

    def __str__(self) -> str:
        return self.name


class Check(AppendOnly):
    """A stored Finding."""

    job = models.ForeignKey(Job, models.PROTECT, related_name="checks")
    step = models.CharField(max_length=60)
    position = models.PositiveIntegerField()
    key = models.CharField(max_length=140)
    name = models.TextField()
    verdict = models.CharField(max_length=12, choices=VERDICT_CHOICES)
    required = models.BooleanField()
    expected = models.TextField(blank=True)
    observed = models.TextField(blank=True)
    reason = models.TextField(blank=True)
    owner = models.TextField(blank=True)
    affects_service = models.BooleanField()
    files = models.JSONField(default=list)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["job", "key"], name="check_key_once")]

    def __str__(self) -> str:
        return self.name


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


class Survey(HostWork):
    """Scope and inventory alone: to draft a manifest, or to see whether the host has drifted from an accepted run."""

    source = models.TextField()  # the manifest that says where to look
    against = models.ForeignKey(Run, models.PROTECT, null=True, related_name="drift_checks")
    draft = models.TextField(blank=True)
    problem = models.TextField(blank=True)  # why the host could not be surveyed whole

    def __str__(self) -> str:
        return f"survey of {self.environment}"

    def get_absolute_url(self) -> str:
        return reverse("survey", args=[self.pk])

    @property
    def manifest(self) -> Manifest:
        return _loaded(self.source)

    @cached_property
    def differences(self) -> list[dict[str, str]]:
        drift = Drift.objects.filter(run=self.against_id, found_by=self.job_id).first() if self.against_id else None
        return drift.differences if drift else []

    @property
    def drifted(self) -> bool:
        return bool(self.differences)


class Drift(AppendOnly):
    """A later run or survey found the host changed, so this run no longer speaks for it."""

    run = models.OneToOneField(Run, models.PROTECT, related_name="drift")
    found_by = models.ForeignKey(Job, models.PROTECT, related_name="+")
    differences = models.JSONField()  # [{"item", "before", "after"}]

    def __str__(self) -> str:
        return f"drift since {self.run}"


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


class Question(AppendOnly):
    """A question to the provider. One about a check carries what was expected and observed."""

    order = models.ForeignKey(Order, models.PROTECT, related_name="questions")
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="questions")
    check_key = models.CharField(max_length=140, blank=True)
    subject = models.TextField()
    expected = models.TextField(blank=True)
    observed = models.TextField(blank=True)
    text = models.TextField()
    asked_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.subject

    def get_absolute_url(self) -> str:
        return reverse("question", args=[self.pk])


class Answer(AppendOnly):
    question = models.OneToOneField(Question, models.PROTECT, related_name="answer")
    text = models.TextField()
    answered_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"answer to {self.question}"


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
