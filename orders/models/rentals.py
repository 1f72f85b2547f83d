"""Who rented what, and what they were given."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from guardian.models import GroupObjectPermissionBase, UserObjectPermissionBase

from accounts.models import Membership, Team, User
from common.models import Entity
from common.references import new_reference
from orders import money
from orders.models.catalogue import DURATIONS, Gpu, Offer, Server, StatedTerms, Unit
from orders.models.fields import PriceField
from orders.terms import Terms
from remote.models import Host

REFERENCE_PREFIX = "RP"
SHORTEST_DAYS = 3


def new_order_code() -> str:
    return new_reference(REFERENCE_PREFIX)


class OrderQuerySet(models.QuerySet["Order"]):
    def visible_to(self, user: User) -> "OrderQuerySet":
        if user.is_staff:
            return self.all()
        return self.filter(team__in=Membership.objects.filter(user=user).values("team"))


class Order(StatedTerms):
    class Preset(models.TextChoices):
        UBUNTU = "ubuntu", "Ubuntu"
        PYTORCH = "pytorch", "PyTorch"
        BLENDER = "blender", "Blender"
        CUSTOM = "custom", _("Custom")

    class Payment(models.TextChoices):
        UNPAID = "unpaid", _("Unpaid")
        SIGNALLED = "signalled", _("Signalled")
        CONFIRMED = "confirmed", _("Confirmed")

    class Provisioning(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        PREPARING = "preparing", _("Preparing")
        DELIVERED = "delivered", _("Delivered")
        ENDED = "ended", _("Ended")
        CANCELLED = "cancelled", _("Cancelled")

    UNDELIVERED = (Provisioning.WAITING, Provisioning.PREPARING)

    class HoldEnding(models.TextChoices):
        EXPIRED = "expired"
        RELEASED = "released"  # by staff
        OUTRANKED = "outranked"  # by an order whose payment is confirmed
        FAULTY = "faulty"  # a held GPU was quarantined

    code = models.CharField("reference", max_length=20, unique=True, default=new_order_code, editable=False)
    team = models.ForeignKey(Team, models.PROTECT, related_name="orders")
    ordered_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    offer = models.ForeignKey(Offer, models.PROTECT, related_name="orders")
    days = models.PositiveSmallIntegerField(choices=DURATIONS)
    price = PriceField(max_digits=16, decimal_places=money.MAX_DECIMALS)
    preset = models.CharField(max_length=10, choices=Preset)
    payment = models.CharField(max_length=10, choices=Payment, default=Payment.UNPAID)
    transaction = models.CharField(max_length=200, blank=True)  # as the customer gave it
    provisioning = models.CharField(max_length=10, choices=Provisioning, default=Provisioning.WAITING)
    starts_at = models.DateTimeField(null=True)  # the first delivery
    ends_at = models.DateTimeField(null=True)
    continues = models.OneToOneField("self", models.PROTECT, null=True, related_name="renewal")
    hold_expires_at = models.DateTimeField(null=True)  # counts only while it is waiting and unpaid
    hold_ending = models.CharField(max_length=10, choices=HoldEnding, blank=True)
    keys_pending = models.BooleanField(default=False)  # staff have yet to put its present SSH keys on the host

    objects = OrderQuerySet.as_manager()

    class Meta:
        permissions = [("own_acceptance", "Acceptance owner"), ("own_switch", "Switch owner")]
        indexes = [
            models.Index(fields=["team", "-created_at"]),
            models.Index(fields=["-created_at"]),
            models.Index(fields=["provisioning", "-created_at"]),
            models.Index(fields=["payment", "-created_at"]),
        ]

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return reverse("order", args=[self.code])

    @property
    def group(self) -> str:
        return f"order.{self.pk}"

    @property
    def amount(self) -> str:
        return money.amount(self.price, self.currency)

    @property
    def stands(self) -> bool:
        return self.provisioning != self.Provisioning.CANCELLED

    @property
    def time_left(self) -> timedelta | None:
        """None unless the rental is running."""
        if self.provisioning != self.Provisioning.DELIVERED or self.ends_at is None:
            return None
        return max(self.ends_at - timezone.now(), timedelta(0))

    @property
    def last_stretch(self) -> timedelta:
        """How long before its end a rental counts as ending. The shortest would otherwise do so from delivery."""
        return timedelta(days=3 if self.days > SHORTEST_DAYS else 1)

    @property
    def ending(self) -> bool:
        return self.time_left is not None and self.time_left <= self.last_stretch

    def related(self, name: str) -> models.QuerySet[Any]:
        """Its invoices, say. That takes no query where `listings.orders_to_track` has seen that there are none."""
        rows = getattr(self, name)
        return rows.all() if getattr(self, f"has_{name}", True) else rows.none()

    def allocated_gpus(self) -> list[Gpu]:
        held = self.allocations.filter(released_at=None)
        return list(Gpu.objects.filter(pk__in=held.values("gpu")).select_related("unit"))

    @property
    def keeps_machine(self) -> bool:
        """It renews a rental of the same offer, and so goes on with that one's GPUs, host, SSH keys and owners."""
        return self.continues is not None and self.continues.offer_id == self.offer_id

    def last_deliveries(self) -> list["Delivery"]:
        """One for each server, by rank."""
        every = self.deliveries.select_related("unit", "host").order_by("rank", "created_at")
        return list({delivery.rank: delivery for delivery in every}.values())

    def last_gpus(self) -> models.QuerySet[Gpu]:
        return Gpu.objects.filter(deliveries__in=self.last_deliveries())

    def delivery_to_keep(self) -> "Delivery | None":
        if not (self.continues and self.keeps_machine):
            return None
        last = self.continues.last_deliveries()
        fits = last and Gpu.objects.filter(deliveries__in=last).count() == self.gpu_count
        return last[0] if fits and self.offer.all_units().filter(pk=last[0].unit_id).exists() else None

    def current_deliveries(self) -> list["Delivery"]:
        live = self.deliveries.filter(ended_at=None).select_related("host__made_on", "server__unit").order_by("rank")
        return list(live) if self.time_left else []

    def live_delivery(self) -> "Delivery | None":
        return next(iter(self.current_deliveries()), None)

    @property
    def why_no_delivery(self) -> str:
        return "The rental has ended" if self.starts_at else "The rental has not been delivered yet"


class OrderUserGrant(UserObjectPermissionBase):
    content_object = models.ForeignKey(Order, models.CASCADE, related_name="grants")


class OrderGroupGrant(GroupObjectPermissionBase):
    content_object = models.ForeignKey(Order, models.CASCADE, related_name="+")


class Allocation(Entity):
    order = models.ForeignKey(Order, models.PROTECT, related_name="allocations")
    gpu = models.ForeignKey(Gpu, models.PROTECT, related_name="allocations")
    released_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["gpu"], condition=models.Q(released_at=None), name="gpu_rented_once")
        ]

    def __str__(self) -> str:
        return f"{self.gpu} for {self.order}"


class Delivery(Entity):
    """An order's login on one server. It starts when it is created; a replaced host is a new delivery."""

    order = models.ForeignKey(Order, models.PROTECT, related_name="deliveries")
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="deliveries")
    host = models.ForeignKey(Host, models.PROTECT, related_name="deliveries")
    # Only where the order covers several servers. The one of rank 0 leads its runs.
    server = models.ForeignKey(Server, models.PROTECT, null=True, related_name="+")
    rank = models.PositiveSmallIntegerField(default=0)
    gpus = models.ManyToManyField(Gpu, related_name="deliveries")
    delivered_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["order", "rank"], condition=models.Q(ended_at=None), name="one_live_delivery"
            ),
            models.UniqueConstraint(fields=["host"], condition=models.Q(ended_at=None), name="host_rented_once"),
        ]

    def __str__(self) -> str:
        return f"{self.host} for {self.order}"

    @property
    def terms(self) -> Terms:
        """What the order promises of this one login."""
        return replace(self.order.terms, gpu_count=self.gpus.count()) if self.server_id else self.order.terms


class Extension(Entity):
    """More days for a running rental. Its payment and its grant are two facts, and neither sets the other."""

    class State(models.TextChoices):
        REQUESTED = "requested"
        GRANTED = "granted"
        CANCELLED = "cancelled"
        LAPSED = "lapsed"  # the rental ended first

    order = models.ForeignKey(Order, models.PROTECT, related_name="extensions")
    days = models.PositiveSmallIntegerField(choices=DURATIONS)
    price = PriceField(max_digits=18, decimal_places=money.MAX_DECIMALS)
    currency = models.CharField(max_length=4)
    payment = models.CharField(max_length=10, choices=Order.Payment, default=Order.Payment.UNPAID)
    transaction = models.CharField(max_length=200, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.REQUESTED)
    requested_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["created_at"]
        constraints = [
            models.UniqueConstraint(fields=["order"], condition=models.Q(state="requested"), name="one_open_extension")
        ]

    def __str__(self) -> str:
        return f"{self.days} more days for {self.order}"

    def get_absolute_url(self) -> str:
        return f"{reverse('order-payment', args=[self.order.code])}#extensions"

    @property
    def amount(self) -> str:
        return money.amount(self.price, self.currency)

    @property
    def stands(self) -> bool:
        return self.state in (self.State.REQUESTED, self.State.GRANTED)
