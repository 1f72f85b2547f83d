"""Issued reports, and what is made from them."""

import json
import secrets
from functools import cached_property
from typing import Any

from django.db import models
from django.urls import reverse

from accounts.models import User
from common.models import AppendOnly, Entity
from common.verdicts import VERDICT_CHOICES
from inspections.models.drafts import Inspection
from inspections.models.files import StoredFile
from orders.models import StatedTerms, Unit


def new_share_token() -> str:
    return secrets.token_urlsafe(24)


def states_terms(offer: StatedTerms, offered: dict[str, Any]) -> bool:
    return all(getattr(offer, name) == value for name, value in offered.items())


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
    gpu_uuids = models.JSONField(default=list)  # of the GPUs that the evidence shows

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
        return states_terms(offer, self.document["offered"])


class Printout(Entity, StoredFile):
    """A report's PDF, kept only to save printing it again."""

    report = models.ForeignKey(Report, models.PROTECT, related_name="printouts")
    made_from = models.CharField(max_length=64)  # a digest of the layout and of all that it shows

    def __str__(self) -> str:
        return f"PDF of {self.report}"


class ReportedGpu(AppendOnly):
    """One GPU's line of an issued report, copied out so that the fleet can be searched."""

    report = models.ForeignKey(Report, models.PROTECT, related_name="gpus")
    index = models.PositiveIntegerField()
    uuid = models.CharField(max_length=100, blank=True, db_index=True)  # in lower case, if it has one
    present = models.BooleanField()
    verdict = models.CharField(max_length=12, choices=VERDICT_CHOICES)
    flagged = models.BooleanField()
    result = models.JSONField()

    def __str__(self) -> str:
        return f"GPU {self.index} in {self.report}"


def reported(gpu: dict[str, Any]) -> dict[str, Any]:
    """The fields of a ReportedGpu, from an entry of a report's `gpus`."""
    released = ("cells", "ecc_counts", "gflops", "max_temperature_c")
    kept = ("uuid", "model", "serial", "reason", "flags", "measurements", "methods", *released)
    return {
        "index": min(gpu["index"], 2**31 - 1),
        "uuid": (gpu["uuid"] or "").lower()[:100],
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
