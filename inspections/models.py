"""An inspection is the draft that staff work on. Issuing it writes a report, and from then on neither changes."""

import hashlib
import json
import secrets
from functools import cached_property
from typing import Any, TypeVar

from django.core.files.base import ContentFile
from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from common.errors import Refused
from common.models import AppendOnly, Entity, HistoryRewritten
from common.references import new_reference
from common.verdicts import VERDICT_CHOICES
from inspections import live
from orders.models import StatedTerms, Unit
from remote.models import Job
from remote.steps import Step

REFERENCE_PREFIX = "QR"
MOST_BURN_SECONDS = 24 * 3600
Row = TypeVar("Row", bound="Drafted")


def new_report_code() -> str:
    return new_reference(REFERENCE_PREFIX)


def new_share_token() -> str:
    return secrets.token_urlsafe(24)


def file_path(row: Entity, name: str) -> str:
    return f"inspections/{row._meta.model_name}/{row.pk}"


def stored(content: bytes) -> dict[str, Any]:
    """The fields of a StoredFile. The file is written when its row is saved."""
    return {"file": ContentFile(content, name="new"), "sha256": hashlib.sha256(content).hexdigest()}


class StoredFile(models.Model):
    """Bytes in the portal's file storage, which count only while they match their hash."""

    file = models.FileField(max_length=200, upload_to=file_path)
    sha256 = models.CharField(max_length=64)

    class Meta:
        abstract = True

    def read(self) -> bytes:
        try:
            with self.file.storage.open(self.file.name) as file:
                content = bytes(file.read())
        except FileNotFoundError:
            raise Refused("file_damaged", "A stored file is missing. Restore it from a backup.") from None
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise Refused("file_damaged", "A stored file no longer matches its hash. Restore it from a backup.")
        return content

    def discard(self) -> None:
        """Delete the row, and its file unless another row has it too: a correction shares its original's."""
        storage, name = self.file.storage, self.file.name
        self.delete()
        if name and not type(self)._default_manager.filter(file=name).exists():
            transaction.on_commit(lambda: storage.delete(name), robust=True)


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
        if Report.objects.filter(inspection_id=getattr(self, "inspection_id", self.pk)).exists():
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

    PARTS = ("chassis", "connectors", "fans", "labels", "damage")
    REPORT_PATH = "report"

    code = models.CharField("reference", max_length=20, unique=True, default=new_report_code, editable=False)
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="inspections")
    opened_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    corrects = models.ForeignKey("Report", models.PROTECT, null=True, related_name="+")
    revision = models.PositiveIntegerField(default=1)  # counts changes, so nobody issues what they have not seen

    inspected_on = models.DateField(default=timezone.localdate)
    manufacturer = models.CharField(max_length=100, blank=True)
    model = models.CharField(max_length=100, blank=True)
    serials = models.JSONField(default=list)  # [{"part", "serial"}]; an empty serial is a missing label
    condition = models.JSONField(default=dict)  # {part: {"state", "note"}}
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
    started_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    burn_seconds = models.PositiveIntegerField()  # 0 leaves the burn out
    steps = models.JSONField(default=list)  # [{"name", "ending", "detail", "limits", "cards"}], as each is stored
    # GPUs that showed errors in a burn whose log never came back, so that cancelling cannot hide them.
    burn_errors = models.JSONField(default=list)

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return f"Live inspection for {self.inspection}"

    def get_absolute_url(self) -> str:
        return reverse("live-inspection", args=[self.pk])

    def plan(self) -> list[Step]:
        steps = live.steps(self.inspection.unit.offer.vendor, self.burn_seconds or 1)
        return [step for step in steps if self.burn_seconds or step.name != "burn"]


class Evidence(Drafted, StoredFile):
    """Tool output, byte for byte as it came."""

    class Moment(models.TextChoices):
        BEFORE = "before", "Before the burn"
        AFTER = "after", "After the burn"

    inspection = models.ForeignKey(Inspection, models.CASCADE, related_name="evidence")
    live_run = models.ForeignKey(LiveRun, models.PROTECT, null=True, related_name="evidence")  # None when imported
    step = models.CharField(max_length=60, blank=True)
    moment = models.CharField(max_length=6, choices=Moment, blank=True)
    pci_order = models.BooleanField(default=False)  # a burn log whose columns are known to be in nvidia-smi's order
    name = models.CharField(max_length=200)  # for staff only: an uploaded file's name may hold a host's
    formats = models.JSONField(default=list)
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


class Report(AppendOnly):
    """What was issued. Every form of it is made from `source` alone, whatever happens to the unit later."""

    inspection = models.OneToOneField(Inspection, models.PROTECT, related_name="report")
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="reports")
    code = models.CharField("reference", max_length=20, unique=True)
    supersedes = models.OneToOneField("self", models.PROTECT, null=True, related_name="superseded_by")
    issued_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    source = models.TextField()  # canonical JSON
    sha256 = models.CharField(max_length=64)  # of `source` in UTF-8
    envelope = models.JSONField()  # DSSE
    verdict = models.CharField(max_length=12, choices=VERDICT_CHOICES)
    simulated = models.BooleanField()
    gpu_uuids = models.JSONField(default=list)  # of the cards that the evidence shows

    class Meta:
        indexes = [models.Index(fields=["unit", "-created_at"])]
        constraints = [
            models.UniqueConstraint(fields=["unit"], condition=models.Q(supersedes=None), name="one_first_report")
        ]

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return reverse("report", args=[self.code])

    @cached_property
    def document(self) -> dict[str, Any]:
        return dict(json.loads(self.source))

    def judged_against(self, offer: StatedTerms) -> bool:
        """Whether the offer still states the GPUs that this report compared the unit with."""
        return all(getattr(offer, name) == value for name, value in self.document["offered"].items())


class Printout(Entity, StoredFile):
    """A report's PDF, kept only to save printing it again."""

    report = models.ForeignKey(Report, models.PROTECT, related_name="printouts")
    made_from = models.CharField(max_length=64)  # a digest of the layout and of all that it shows

    def __str__(self) -> str:
        return f"PDF of {self.report}"


class Measurement(AppendOnly):
    """One GPU's line of an issued report, copied out so that the fleet can be searched."""

    report = models.ForeignKey(Report, models.PROTECT, related_name="measurements")
    index = models.PositiveIntegerField()
    card = models.CharField(max_length=100, blank=True, db_index=True)  # its UUID in lower case, if it has one
    present = models.BooleanField()
    verdict = models.CharField(max_length=12, choices=VERDICT_CHOICES)
    flagged = models.BooleanField()
    result = models.JSONField()

    def __str__(self) -> str:
        return f"GPU {self.index} in {self.report}"


def measured(gpu: dict[str, Any]) -> dict[str, Any]:
    """The fields of a Measurement, from an entry of a report's `gpus`."""
    kept = ("uuid", "model", "serial", "reason", "flags", "cells", "ecc_counts", "gflops", "max_temperature_c")
    return {
        "index": min(gpu["index"], 2**31 - 1),
        "card": (gpu["uuid"] or "").lower()[:100],
        "present": gpu["present"],
        "verdict": gpu["verdict"],
        "flagged": bool(gpu["flags"]),
        "result": {name: gpu[name] for name in kept},
    }


class ShareLink(Entity):
    """Whoever has the link reads this one report, until it is revoked."""

    report = models.ForeignKey(Report, models.PROTECT, related_name="links")
    token = models.CharField(max_length=40, unique=True, default=new_share_token, editable=False)
    label = models.CharField(max_length=100, blank=True)  # whom it was made for; only staff see it
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.label or f"Link to {self.report}"

    def get_absolute_url(self) -> str:
        return reverse("shared-report", args=[self.token])
