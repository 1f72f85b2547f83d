"""What is for rent, who rented it, and what they were given."""

from datetime import timedelta
from decimal import Decimal

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.urls import reverse
from django.utils import timezone
from guardian.models import GroupObjectPermissionBase, UserObjectPermissionBase

from accounts.models import Membership, Tenant, User
from common.models import Entity
from common.references import new_reference
from orders.terms import Terms
from remote.models import Host

REFERENCE_PREFIX = "RP"
DURATIONS = [(3, "3 days"), (7, "7 days"), (30, "30 days")]


class StatedTerms(Entity):
    """The hardware that an offer states and an order copies."""

    class Vendor(models.TextChoices):
        NVIDIA = "nvidia", "NVIDIA"
        AMD = "amd", "AMD"

    vendor = models.CharField(max_length=10, choices=Vendor)
    gpu_model = models.CharField("GPU model", max_length=100)
    gpu_count = models.PositiveSmallIntegerField("GPU count")
    memory_mib = models.PositiveIntegerField("memory per GPU (MiB)")
    links = models.PositiveSmallIntegerField("active links per GPU", default=0)
    cpu_cores = models.PositiveIntegerField("CPU cores", null=True, blank=True)
    ram_gib = models.PositiveIntegerField("RAM (GiB)", null=True, blank=True)
    disk_gib = models.PositiveIntegerField("disk (GiB)", null=True, blank=True)
    currency = models.CharField(max_length=3, default="USD")

    class Meta:
        abstract = True

    @property
    def terms(self) -> Terms:
        return Terms(**{name: getattr(self, name) for name in Terms.__dataclass_fields__})

    @property
    def hardware(self) -> str:
        return f"{self.gpu_count} × {self.gpu_model}"

    @property
    def memory_gib(self) -> int:
        return round(self.memory_mib / 1024)


class OfferQuerySet(models.QuerySet["Offer"]):
    def visible_to(self, user: User | AnonymousUser) -> "OfferQuerySet":
        return self.all() if user.is_staff else self.filter(listed=True)

    def with_stock(self) -> "OfferQuerySet":
        """Adds `in_stock` (some unit has enough free GPUs) and `simulated` (some unit's host is)."""
        rented = Allocation.objects.filter(released_at=None).values("gpu")
        free = Gpu.objects.exclude(pk__in=rented).order_by().values("unit", "unit__offer__gpu_count")
        enough = free.annotate(count=models.Count("pk")).filter(count__gte=models.F("unit__offer__gpu_count"))
        return self.annotate(
            in_stock=models.Exists(enough.filter(unit__offer=models.OuterRef("pk"))),
            simulated=models.Exists(Unit.objects.filter(offer=models.OuterRef("pk"), host__simulated=True)),
        )


class Offer(StatedTerms):
    name = models.CharField(max_length=100)
    description = models.TextField(blank=True)
    price_3_days = models.DecimalField(max_digits=10, decimal_places=2)
    price_7_days = models.DecimalField(max_digits=10, decimal_places=2)
    price_30_days = models.DecimalField(max_digits=10, decimal_places=2)
    listed = models.BooleanField(default=True)

    objects = OfferQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("offer", args=[self.pk])

    def price_for(self, days: int) -> Decimal:
        return {3: self.price_3_days, 7: self.price_7_days, 30: self.price_30_days}[days]

    @property
    def prices(self) -> list[tuple[int, Decimal]]:
        return [(days, self.price_for(days)) for days, _ in DURATIONS]


class Unit(Entity):
    """A server, node or rack behind an offer."""

    class Kind(models.TextChoices):
        SERVER = "server"
        NODE = "node"
        RACK = "rack"

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="units")
    name = models.CharField(max_length=100, unique=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.SERVER)
    manufacturer = models.CharField(max_length=100, blank=True)
    model = models.CharField(max_length=100, blank=True)
    serial = models.CharField(max_length=100, blank=True)
    # The provider's own login, for inspections. A customer's comes with the delivery.
    host = models.ForeignKey(Host, models.PROTECT, null=True, blank=True, related_name="units")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("unit", args=[self.pk])


class Gpu(Entity):
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="gpus")
    index = models.PositiveSmallIntegerField()
    uuid = models.CharField("UUID", max_length=80, blank=True)
    serial = models.CharField(max_length=80, blank=True)

    class Meta:
        ordering = ["index"]
        constraints = [
            models.UniqueConstraint(fields=["unit", "index"], name="gpu_index_once"),
            models.UniqueConstraint(fields=["uuid"], condition=~models.Q(uuid=""), name="gpu_uuid_once"),
        ]

    def __str__(self) -> str:
        return f"GPU {self.index}"


def new_order_code() -> str:
    return new_reference(REFERENCE_PREFIX)


class OrderQuerySet(models.QuerySet["Order"]):
    def visible_to(self, user: User) -> "OrderQuerySet":
        if user.is_staff:
            return self.all()
        return self.filter(tenant__in=Membership.objects.filter(user=user).values("tenant"))


class Order(StatedTerms):
    class Preset(models.TextChoices):
        UBUNTU = "ubuntu", "Ubuntu"
        PYTORCH = "pytorch", "PyTorch"
        BLENDER = "blender", "Blender"
        CUSTOM = "custom", "Custom"

    class Payment(models.TextChoices):
        UNPAID = "unpaid"
        SIGNALLED = "signalled"
        CONFIRMED = "confirmed"

    class Provisioning(models.TextChoices):
        WAITING = "waiting"
        PREPARING = "preparing"
        DELIVERED = "delivered"
        ENDED = "ended"
        CANCELLED = "cancelled"

    code = models.CharField("reference", max_length=20, unique=True, default=new_order_code, editable=False)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="orders")
    ordered_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    offer = models.ForeignKey(Offer, models.PROTECT, related_name="orders")
    days = models.PositiveSmallIntegerField(choices=DURATIONS)
    price = models.DecimalField(max_digits=10, decimal_places=2)
    preset = models.CharField(max_length=10, choices=Preset)
    payment = models.CharField(max_length=10, choices=Payment, default=Payment.UNPAID)
    provisioning = models.CharField(max_length=10, choices=Provisioning, default=Provisioning.WAITING)
    starts_at = models.DateTimeField(null=True)  # the first delivery
    ends_at = models.DateTimeField(null=True)
    continues = models.OneToOneField("self", models.PROTECT, null=True, related_name="renewal")

    objects = OrderQuerySet.as_manager()

    class Meta:
        permissions = [("own_acceptance", "Acceptance owner"), ("own_switch", "Switch owner")]
        indexes = [models.Index(fields=["tenant", "-created_at"]), models.Index(fields=["-created_at"])]

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return reverse("order", args=[self.code])

    @property
    def group(self) -> str:
        return f"order.{self.pk}"

    @property
    def time_left(self) -> timedelta | None:
        """None unless the rental is running."""
        if self.provisioning != self.Provisioning.DELIVERED or self.ends_at is None:
            return None
        return max(self.ends_at - timezone.now(), timedelta(0))

    def allocated_gpus(self) -> list[Gpu]:
        held = self.allocations.filter(released_at=None)
        return list(Gpu.objects.filter(pk__in=held.values("gpu")).select_related("unit"))

    def live_delivery(self) -> "Delivery | None":
        return self.deliveries.filter(ended_at=None).select_related("host").first() if self.time_left else None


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
    """One host and login for an order. It starts when it is created; a replaced host is a new delivery."""

    order = models.ForeignKey(Order, models.PROTECT, related_name="deliveries")
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="deliveries")
    host = models.ForeignKey(Host, models.PROTECT, related_name="deliveries")
    gpus = models.ManyToManyField(Gpu, related_name="deliveries")
    delivered_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["order"], condition=models.Q(ended_at=None), name="one_live_delivery"),
            models.UniqueConstraint(fields=["host"], condition=models.Q(ended_at=None), name="host_rented_once"),
        ]

    def __str__(self) -> str:
        return f"{self.host} for {self.order}"
