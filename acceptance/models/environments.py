"""Environments and their manifest versions."""

from functools import cached_property
from typing import TYPE_CHECKING

from django.db import models
from django.urls import reverse

from acceptance.manifest import Manifest, load_manifest
from accounts.models import User
from common.models import AppendOnly, Entity
from orders.models import Order

if TYPE_CHECKING:
    from acceptance.models import RollbackRequest, Run

DEFAULT_ENVIRONMENT = "default"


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
        return self.rollback_requests.open().select_related("requested_by").first()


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

    @cached_property
    def manifest(self) -> Manifest:
        return load_manifest(self.source)
