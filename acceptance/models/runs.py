"""Work on a delivered host, and what was found there."""

from functools import cached_property

from django.db import models
from django.urls import reverse

from acceptance.manifest import Manifest, load_manifest
from acceptance.models.environments import Environment, ManifestVersion
from accounts.models import User
from common.models import AppendOnly, Entity
from common.verdicts import VERDICT_CHOICES
from orders.models import Delivery, Order
from remote.models import Job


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
    trial = models.BooleanField(default=False)  # of a change that may never be merged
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

    @property
    def kind(self) -> str:
        return "diagnostic" if self.diagnostic else "trial" if self.trial else "full"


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
    figure = models.JSONField(null=True)  # a `criteria.figures.Figure`, where its judge stated one

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["job", "key"], name="check_key_once")]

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
        return load_manifest(self.source)

    @cached_property
    def differences(self) -> list[dict[str, str]]:
        found = models.Q(found_by=self.job_id) | models.Q(found_by__leader=self.job_id)
        drifts = Drift.objects.filter(found, run=self.against_id).order_by("created_at") if self.against_id else []
        return [row for drift in drifts for row in drift.differences]

    @property
    def drifted(self) -> bool:
        return bool(self.differences)


class Drift(AppendOnly):
    """A later run or survey found the host changed, so this run no longer speaks for it."""

    run = models.ForeignKey(Run, models.PROTECT, related_name="drifts")
    found_by = models.ForeignKey(Job, models.PROTECT, related_name="+")
    differences = models.JSONField()  # [{"item", "before", "after"}]

    def __str__(self) -> str:
        return f"drift since {self.run}"


class DriftCleared(AppendOnly):
    """A still later run or survey saw all of a drift's differences gone."""

    drift = models.OneToOneField(Drift, models.PROTECT, related_name="cleared")
    found_by = models.ForeignKey(Job, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"end of {self.drift}"

    @property
    def run(self) -> Run:
        return self.drift.run


class RunPart(HostWork):
    """What a run does on one of its order's other servers."""

    run = models.ForeignKey(Run, models.PROTECT, related_name="parts")
    observed = models.JSONField(default=dict)  # its server, as it found it

    def __str__(self) -> str:
        return f"{self.run} on {self.delivery.server}"
