"""An inspection is the draft that staff work on. Once its report is issued, nothing of it changes."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from common.errors import Refused
from common.models import Entity, HistoryRewritten
from common.references import new_reference
from inspections.models.files import StoredFile
from orders.models import Server, Unit
from remote.models import Job

REFERENCE_PREFIX = "QR"
Row = TypeVar("Row", bound="Drafted")


def new_report_code() -> str:
    return new_reference(REFERENCE_PREFIX)


class DraftedQuerySet(models.QuerySet[Row]):
    def update(self, **changes: Any) -> int:
        self._refuse_issued()
        return super().update(**changes)

    def delete(self) -> tuple[int, dict[str, int]]:
        self._refuse_issued()
        return super().delete()

    def _refuse_issued(self) -> None:
        if self.filter(**{f"{self.model.REPORT_PATH}__isnull": False}).exists():
            raise HistoryRewritten("An issued report cannot be changed.")


class Drafted(Entity):
    """A row that can change only until its report is issued."""

    REPORT_PATH = "inspection__report"

    objects = DraftedQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        self._refuse_issued()
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        self._refuse_issued()
        return super().delete(*args, **kwargs)

    def _refuse_issued(self) -> None:
        if Inspection.objects.filter(pk=getattr(self, "inspection_id", self.pk), report__isnull=False).exists():
            raise HistoryRewritten("An issued report cannot be changed.")


class Condition(models.TextChoices):
    NOT_CHECKED = "not_checked", "Not checked"
    GOOD = "good", "Good"
    WORN = "worn", "Cosmetic wear"
    DEFECTIVE = "defective", "Defective"


class Inspection(Drafted):
    class Power(models.TextChoices):
        NOT_TRIED = "not_tried", "Not tried"
        ON = "on", "Powers on"
        FAILS = "fails", "Does not power on"
        UNAVAILABLE = "unavailable", "Cannot be powered here"

    class Unattended(models.TextChoices):
        RUNNING = "running"
        WAITING = "waiting"  # it did not pass, so a person must read it

    PARTS = ("chassis", "connectors", "fans", "labels", "damage")
    REPORT_PATH = "report"

    code = models.CharField("reference", max_length=20, unique=True, default=new_report_code, editable=False)
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="inspections")
    opened_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    corrects = models.ForeignKey("Report", models.PROTECT, null=True, related_name="+")
    tests_between = models.BooleanField(default=False)  # its servers are still to be tested together
    rule = models.CharField(max_length=100, blank=True)  # that started it, in the name of `opened_by`
    unattended = models.CharField(max_length=10, choices=Unattended, blank=True)
    revision = models.PositiveIntegerField(default=1)  # counts changes, so nobody issues what they have not seen

    inspected_on = models.DateField(default=timezone.localdate)
    manufacturer = models.CharField(max_length=100, blank=True)
    model = models.CharField(max_length=100, blank=True)
    serials = models.JSONField(default=list)  # [{"part", "serial"}]; an empty serial is a missing label
    condition = models.JSONField(default=dict)  # {part: {"state", "note"}}, and "seen_on" if carried forward
    power = models.CharField(max_length=12, choices=Power, default=Power.NOT_TRIED)
    power_note = models.CharField(max_length=500, blank=True)
    as_lot = models.BooleanField(default=False)
    limits = models.JSONField(default=list)  # [{"check", "reason"}], beside those that follow from the evidence
    notes = models.TextField(blank=True)
    simulated = models.BooleanField(default=False)  # once set, never cleared
    # Raw output can name hosts, users and processes, so readers get only its hashes unless staff decide otherwise.
    publish_evidence = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return reverse("inspection", args=[self.pk])

    @property
    def issued(self) -> bool:
        return hasattr(self, "report")

    @property
    def group(self) -> str:
        return f"inspection.{self.pk}"


class LiveRun(Entity):
    """One job that gathers evidence for an inspection from the unit's host."""

    inspection = models.ForeignKey(Inspection, models.PROTECT, related_name="live_runs")
    job = models.ForeignKey(Job, models.PROTECT, related_name="live_runs")  # a correction refers to it again
    server = models.ForeignKey(Server, models.PROTECT, null=True, related_name="+")  # None in a unit of one
    started_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    burn_seconds = models.PositiveIntegerField()  # 0 puts no GPU under load
    depth = models.CharField(max_length=10, default="quick")
    python = models.CharField(max_length=200, blank=True)  # for the built-in tests
    install = models.CharField(max_length=500, blank=True)  # pip's arguments, to build that Python instead
    # For a server's part in an all-reduce: its "round", the "servers" that take part, "among", and at last "ending".
    group_test = models.JSONField(default=dict)
    steps = models.JSONField(default=list)  # [{"name", "ending", "detail", "limits", "cards"}], as each is stored
    # GPUs that showed errors in a burn whose log never came back, so that cancelling cannot hide them.
    burn_errors = models.JSONField(default=list)

    left_out: Sequence[Refused] = ()  # when it has just started: why other servers did not

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return f"Live inspection for {self.inspection}"

    def get_absolute_url(self) -> str:
        return reverse("live-inspection", args=[self.pk])

    @property
    def machine(self) -> Server:
        return self.server or self.inspection.unit.servers.all()[0]

    @property
    def title(self) -> str:
        return f"{self.server} of {self.inspection.unit}" if self.server else str(self.inspection.unit)

    def with_the_others(self) -> list["LiveRun"]:
        """Those that were started together, one for each server."""
        return list(self.inspection.live_runs.filter(created_at=self.created_at).order_by("server__position"))


class Evidence(Drafted, StoredFile):
    """Tool output, byte for byte as it came."""

    class Moment(models.TextChoices):
        BEFORE = "before", "Before the burn"
        DURING = "during", "During the burn"
        AFTER = "after", "After the burn"

    inspection = models.ForeignKey(Inspection, models.CASCADE, related_name="evidence")
    live_run = models.ForeignKey(LiveRun, models.PROTECT, null=True, related_name="evidence")  # None when imported
    # None in a unit of one server, and for what was measured between servers.
    server = models.ForeignKey(Server, models.PROTECT, null=True, related_name="+")
    step = models.CharField(max_length=60, blank=True)
    moment = models.CharField(max_length=6, choices=Moment, blank=True)
    pci_order = models.BooleanField(default=False)  # a burn log whose columns are known to be in nvidia-smi's order
    name = models.CharField(max_length=200)  # for staff only: an uploaded file's name may hold a host's
    formats = models.JSONField(default=list)
    identifiers = models.TextField(blank=True)  # the UUIDs and serials in it, for staff's search
    size = models.PositiveIntegerField()

    class Meta:
        ordering = ["created_at", "id"]

    def __str__(self) -> str:
        return self.name


class Photo(Drafted, StoredFile):
    """A re-encoded JPEG. The original, with its location data, is never kept."""

    inspection = models.ForeignKey(Inspection, models.CASCADE, related_name="photos")
    caption = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["created_at", "id"]

    def __str__(self) -> str:
        return self.caption or "Photo"
