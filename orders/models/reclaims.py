"""What is owed before a login or a GPU goes to the next customer."""

from functools import cached_property
from typing import Any

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.models import User
from common.models import Entity
from orders.models.catalogue import Gpu, Unit
from orders.models.rentals import Allocation, Delivery, Order


def renewal_keeping(reclaim: Any) -> models.QuerySet[Allocation, str]:
    """The reference of the undelivered renewal that holds a reclaim's unwiped GPUs, if any. Takes an id or OuterRef."""
    owing = [result for result in ReclaimedGpu.Result if result != ReclaimedGpu.Result.KEPT]
    held = Allocation.objects.filter(
        released_at=None,
        order__provisioning__in=Order.UNDELIVERED,
        order__continues=models.F("gpu__reclaims__reclaim__delivery__order"),
        gpu__reclaims__reclaim=reclaim,
        gpu__reclaims__reclaim__wiped_at=None,
        gpu__reclaims__result__in=owing,
    )
    return held.values_list("order__code", flat=True)[:1]


class Reclaim(Entity):
    """The checklist of one delivery that ended: revoke the access, wipe, inspect."""

    delivery = models.OneToOneField(Delivery, models.PROTECT, related_name="reclaim")
    revoked_at = models.DateTimeField(null=True)
    revoked_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    revocation_note = models.TextField(blank=True)
    wiped_at = models.DateTimeField(null=True)
    wiped_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    wipe_note = models.TextField(blank=True)
    # A renewal that kept the login and every GPU. All three steps are then owed when that one ends.
    continued_by = models.ForeignKey(Order, models.PROTECT, null=True, related_name="+")
    by_script = models.BooleanField(default=False)  # a provisioning script is still to wipe it
    kept_until = models.DateTimeField(null=True)  # the end of that script's grace period
    closed_at = models.DateTimeField(null=True, db_index=True)

    def __str__(self) -> str:
        return f"{self.unit} after {self.order}"

    def get_absolute_url(self) -> str:
        return reverse("reclaim", args=[self.pk])

    @property
    def unit(self) -> Unit:
        return self.delivery.unit

    @property
    def order(self) -> Order:
        return self.delivery.order

    @cached_property
    def kept_for(self) -> str | None:
        """Lists annotate it."""
        return next(iter(renewal_keeping(self.pk)), None)

    @property
    def step(self) -> str:
        """What is next: revoke, wipe, decide or inspect. Empty once it is closed."""
        if self.closed_at:
            return ""
        if not self.wiped_at:
            return "wipe" if self.revoked_at else "revoke"
        return "decide" if any(one.undecided for one in self.gpus.all()) else "inspect"

    @property
    def next_step(self) -> str:
        if self.kept_for:
            return _("Do not wipe it: it is kept for the renewal %s") % self.kept_for
        if self.by_script and self.kept_until:
            return _("Do not wipe it: its script does, after %s") % f"{self.kept_until:%-d %b %Y, %H:%M} UTC"
        if self.by_script:
            return _("Wait for its script to revoke and wipe it")
        return {
            "revoke": _("Revoke the customer's access"),
            "wipe": _("Wipe the customer's data"),
            "inspect": _("Inspect the GPUs and issue the report"),
            "decide": _("Decide on the GPUs that could not be fully checked"),
        }.get(self.step, "")


class ReclaimedGpu(Entity):
    """One GPU of a reclaim. Until `released_at` it goes to no other team."""

    class Result(models.TextChoices):
        PENDING = "pending"
        PASSED = "passed"
        FAILED = "failed"
        UNDECIDED = "undecided"  # inspected, neither passed nor failed
        CLEARED = "cleared"  # was undecided; staff let it go with a reason
        KEPT = "kept"  # the same team goes on with it, so the inspection is owed when that delivery ends

    SETTLED = (Result.PASSED, Result.CLEARED, Result.KEPT)

    reclaim = models.ForeignKey(Reclaim, models.PROTECT, related_name="gpus")
    gpu = models.ForeignKey(Gpu, models.PROTECT, related_name="reclaims")
    result = models.CharField(max_length=10, choices=Result, default=Result.PENDING)
    reason = models.TextField(blank=True)  # why it has not passed
    report_reference = models.CharField(max_length=40, blank=True)
    report_link = models.CharField(max_length=200, blank=True)
    cleared_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    clearing_reason = models.TextField(blank=True)
    released_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["gpu__index"]
        constraints = [models.UniqueConstraint(fields=["reclaim", "gpu"], name="gpu_reclaimed_once")]

    def __str__(self) -> str:
        return str(self.gpu)

    @property
    def undecided(self) -> bool:
        return self.result == self.Result.UNDECIDED and not self.gpu.quarantined_at
