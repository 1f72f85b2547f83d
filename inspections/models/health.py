"""Checks of a rental's GPUs, the faults that they find, and the schedule for units that stand idle."""

from django.db import models
from django.urls import reverse

from accounts.models import User
from common.models import Entity
from common.verdicts import VERDICT_CHOICES
from orders.models import Delivery, Order
from remote.models import Job


class HealthCheck(Entity):
    """The steps of an inspection, through the customer's own login. It is their word, and changes no report."""

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="health_checks")
    job = models.OneToOneField(Job, models.PROTECT, related_name="health_check")
    started_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # None on the schedule
    burn_seconds = models.PositiveIntegerField()  # 0 puts no GPU under load
    python = models.CharField(max_length=200, blank=True)
    may_load = models.BooleanField(default=False)  # the login was seen to reach no more GPUs than were rented
    verdict = models.CharField(max_length=12, choices=VERDICT_CHOICES, blank=True)
    result = models.JSONField(null=True)  # as `rackproof inspect` gives it, without the evidence

    class Meta:
        indexes = [models.Index(fields=["delivery", "-created_at"])]

    def __str__(self) -> str:
        what = "GPU test" if self.burn_seconds else "Health check"
        return f"{what} of {self.delivery.server}" if self.delivery.server_id else what

    def get_absolute_url(self) -> str:
        return reverse("health-check", args=[self.pk])

    @property
    def order(self) -> Order:
        return self.delivery.order


class Fault(Entity):
    """Something wrong that the pinned report did not state. Each side is told of it once."""

    delivery = models.ForeignKey(Delivery, models.PROTECT, related_name="faults", db_index=False)
    found_by = models.ForeignKey(HealthCheck, models.PROTECT, related_name="faults")
    key = models.CharField(max_length=300)
    gpu = models.CharField(max_length=150, blank=True)  # its number and UUID; empty for the whole machine
    verdict = models.CharField(max_length=12, choices=VERDICT_CHOICES)
    text = models.TextField()
    noted_by_team = models.BooleanField(default=False)
    noted_by_provider = models.BooleanField(default=False)

    class Meta:
        ordering = ["created_at", "key"]
        constraints = [models.UniqueConstraint(fields=["delivery", "key"], name="fault_told_once")]

    def __str__(self) -> str:
        return f"{self.gpu}: {self.text}" if self.gpu else self.text


class InspectionSchedule(Entity):
    """The newest row holds. It acts with the rights of whoever set it."""

    set_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    every_days = models.PositiveSmallIntegerField()  # 0 is off
    depth = models.CharField(max_length=10)
    python = models.CharField(max_length=200, blank=True)
    install = models.CharField(max_length=500, blank=True)

    def __str__(self) -> str:
        return f"Every {self.every_days} days"

    @classmethod
    def current(cls) -> "InspectionSchedule":
        return cls.objects.select_related("set_by").order_by("created_at").last() or cls(every_days=0, depth="quick")
