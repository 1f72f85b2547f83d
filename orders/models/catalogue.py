"""What is for rent."""

from decimal import Decimal
from urllib.parse import urlencode
from uuid import UUID

from django.contrib.auth.models import AnonymousUser
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from common.models import Entity
from common.verdicts import VERDICT_CHOICES
from orders.models.fields import PriceField
from orders.money import MAX_DECIMALS
from orders.terms import SPEEDS, Terms
from remote.models import Host

DURATIONS = [(3, _("3 days")), (7, _("7 days")), (30, _("30 days"))]
CAVEATS = {
    "failed": "failed inspection",
    "": "not inspected",
    "not_checked": "not fully checked",
    "needs_review": "in need of review",
}
# PostgreSQL's limits, held on SQLite too: the API is then the same on both, and a backup moves between them.
_SMALL, _USUAL = [MaxValueValidator(2**15 - 1)], [MaxValueValidator(2**31 - 1)]


class StatedTerms(Entity):
    """The hardware that an offer states and an order copies."""

    class Vendor(models.TextChoices):
        NVIDIA = "nvidia", "NVIDIA"
        AMD = "amd", "AMD"

    vendor = models.CharField(max_length=10, choices=Vendor)
    gpu_model = models.CharField("GPU model", max_length=100)
    gpu_count = models.PositiveSmallIntegerField("GPU count", validators=_SMALL)
    memory_mib = models.PositiveIntegerField("memory per GPU (MiB)", validators=_USUAL)
    links = models.PositiveSmallIntegerField("active links per GPU", default=0, validators=_SMALL)
    cpu_cores = models.PositiveIntegerField("CPU cores", null=True, blank=True, validators=_USUAL)
    ram_gib = models.PositiveIntegerField("RAM (GiB)", null=True, blank=True, validators=_USUAL)
    disk_gib = models.PositiveIntegerField("disk (GiB)", null=True, blank=True, validators=_USUAL)
    ecc = models.BooleanField("ECC memory", null=True, blank=True, help_text="Empty: as the model usually has it.")
    network_ports = models.PositiveSmallIntegerField(
        "InfiniBand or RoCE ports per server", null=True, blank=True, validators=_SMALL
    )
    network_gbits = models.PositiveSmallIntegerField("rate per port (Gb/s)", null=True, blank=True, validators=_SMALL)
    floors = models.JSONField(
        "speed floors", default=dict, blank=True, help_text="The least of each measurement, by key."
    )
    currency = models.CharField(max_length=4, default="USD")

    class Meta:
        abstract = True

    @property
    def terms(self) -> Terms:
        return Terms(**{name: getattr(self, name) for name in Terms.__dataclass_fields__})

    @property
    def stated_floors(self) -> list[tuple[str, float, str]]:
        return [(name, self.floors[key], unit) for key, (name, unit) in SPEEDS.items() if key in self.floors]

    @property
    def hardware(self) -> str:
        return f"{self.gpu_count} × {self.gpu_model}"

    @property
    def memory_gib(self) -> int:
        return round(self.memory_mib / 1024)


class OfferQuerySet(models.QuerySet["Offer"]):
    def visible_to(self, user: User | AnonymousUser) -> "OfferQuerySet":
        return self.all() if user.is_staff else self.filter(listed=True)

    def with_simulated(self) -> "OfferQuerySet":
        """Adds `simulated`: the host of some unit behind it is."""
        behind = models.Q(offer=models.OuterRef("pk")) | models.Q(smaller_offers=models.OuterRef("pk"))
        return self.annotate(
            simulated=models.Exists(Unit.objects.filter(behind, retired_at=None, servers__host__simulated=True))
        )


class Offer(StatedTerms):
    name = models.CharField(max_length=100)
    description = models.TextField(blank=True)
    price_3_days = PriceField(max_digits=16, decimal_places=MAX_DECIMALS)
    price_7_days = PriceField(max_digits=16, decimal_places=MAX_DECIMALS)
    price_30_days = PriceField(max_digits=16, decimal_places=MAX_DECIMALS)
    listed = models.BooleanField(default=True)

    objects = OfferQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("offer", args=[self.pk])

    def price_for(self, days: int) -> Decimal:
        return {3: self.price_3_days, 7: self.price_7_days, 30: self.price_30_days}[days]

    def all_units(self) -> models.QuerySet["Unit"]:
        """Those behind it, and those that are rented in parts as it. None is retired."""
        behind = models.Q(offer=self) | models.Q(pk__in=self.split_units.values("pk"))
        return Unit.objects.filter(behind, retired_at=None)

    @property
    def prices(self) -> list[tuple[int, Decimal]]:
        return [(days, self.price_for(days)) for days in dict(DURATIONS)]


class Unit(Entity):
    """A server, node or rack behind an offer."""

    class Kind(models.TextChoices):
        SERVER = "server", _("Server")
        NODE = "node", _("Node")
        RACK = "rack", _("Rack")

    offer = models.ForeignKey(Offer, models.PROTECT, related_name="units")
    smaller_offers = models.ManyToManyField(Offer, blank=True, related_name="split_units")  # rented in parts as
    name = models.CharField(max_length=100, unique=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.SERVER)
    manufacturer = models.CharField(max_length=100, blank=True)
    model = models.CharField(max_length=100, blank=True)
    serial = models.CharField(max_length=100, blank=True)
    # Of its current report, since orders cannot import inspections. Empty until it has one.
    report_verdict = models.CharField(max_length=12, choices=VERDICT_CHOICES, blank=True, editable=False)
    retired_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("unit", args=[self.pk])

    @property
    def caveat(self) -> str:
        """What to know before renting it out. Empty when it passed."""
        return CAVEATS.get(self.report_verdict, "")

    @property
    def hosts(self) -> list[Host]:
        """Those of its servers. Prefetch `servers__host` for a list of units."""
        return [server.host for server in self.servers.all() if server.host]

    @property
    def host(self) -> Host | None:
        return next(iter(self.hosts), None)

    @property
    def has_simulated_host(self) -> bool:
        return any(host.simulated for host in self.hosts)


class ServerManager(models.Manager["Server"]):
    def get_queryset(self) -> models.QuerySet["Server"]:
        return super().get_queryset().select_related("host")


class Server(Entity):
    """One machine of a unit. Every unit has at least one, and pages do not show a lone one."""

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="servers")
    position = models.PositiveSmallIntegerField(default=0)
    name = models.CharField(max_length=100, blank=True)  # empty for the one that a unit starts with
    serial = models.CharField(max_length=100, blank=True)
    labels = models.JSONField(default=list, blank=True)  # [{"part", "serial"}]; an empty serial is a missing label
    # The provider's own login, for inspections. A customer's comes with the delivery.
    host = models.ForeignKey(Host, models.PROTECT, null=True, blank=True, related_name="servers")

    objects = ServerManager()

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["unit", "name"], name="server_name_once")]

    def __str__(self) -> str:
        return self.name or self.unit.name

    def get_absolute_url(self) -> str:
        return f"{self.unit.get_absolute_url()}?{urlencode({'server': str(self)})}#servers"


class Gpu(Entity):
    class State(models.TextChoices):
        """Never stored: `orders.stock` works it out from allocations, reclaims and the quarantine."""

        AVAILABLE = "available", _("Available")
        RESERVED = "reserved", _("Reserved")
        RENTED = "rented", _("Rented")
        RECLAIMING = "reclaiming", _("Reclaiming")
        QUARANTINED = "quarantined", _("Quarantined")

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="gpus")
    server = models.ForeignKey(Server, models.PROTECT, related_name="gpus")
    index = models.PositiveSmallIntegerField()  # in the unit
    number = models.PositiveSmallIntegerField(default=0)  # in its server, as the vendor's tools count there
    uuid = models.CharField("UUID", max_length=80, blank=True)
    serial = models.CharField(max_length=80, blank=True)
    quarantined_at = models.DateTimeField(null=True, blank=True)
    quarantine_reason = models.TextField(blank=True)

    class Meta:
        ordering = ["index"]
        constraints = [
            models.UniqueConstraint(fields=["unit", "index"], name="gpu_index_once"),
            models.UniqueConstraint(fields=["uuid"], condition=~models.Q(uuid=""), name="gpu_uuid_once"),
        ]

    def __str__(self) -> str:
        return f"GPU {self.index}"


class OrderingSettings(models.Model):
    """The provider's one row of them."""

    id = models.UUIDField(primary_key=True, default=UUID(int=1), editable=False)
    payment_instructions = models.TextField(blank=True, max_length=4000)
    receipt_issuer = models.TextField(blank=True, max_length=500)
    hold_hours = models.PositiveSmallIntegerField(default=24, validators=[MinValueValidator(1), MaxValueValidator(720)])
    holds_per_team = models.PositiveSmallIntegerField(default=1, validators=[MaxValueValidator(100)])

    def __str__(self) -> str:
        return "Payment and holds"

    @classmethod
    def current(cls) -> "OrderingSettings":
        return cls.objects.first() or cls()
