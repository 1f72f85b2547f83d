"""Scripts, the rules that apply them, and the logins that they make."""

from typing import Self

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from common.models import AppendOnly, Entity
from orders.models import Delivery, Gpu, Offer, Order, Reclaim, Server, Unit
from remote.models import Host, Job


class Script(AppendOnly):
    """One version of the programs that make a rental's login, close it and wipe it."""

    name = models.SlugField(max_length=50, db_index=False)
    version = models.PositiveIntegerField()
    prepare = models.TextField()
    revoke = models.TextField(blank=True)
    wipe = models.TextField()
    timeout_seconds = models.PositiveIntegerField()  # of each
    saved_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "version"], name="script_version_once")]

    def __str__(self) -> str:
        return f"{self.name} v{self.version}"

    def get_absolute_url(self) -> str:
        return reverse("script", args=[self.pk])

    @classmethod
    def newest(cls, name: str) -> "Script | None":
        return Script.objects.filter(name=name).order_by("version").last()


class Rule(Entity):
    """How an offer's rentals are prepared and reclaimed. A unit's own stands in for its offers'."""

    offer = models.OneToOneField(Offer, models.CASCADE, null=True, related_name="provisioning_rule")
    unit = models.OneToOneField(Unit, models.CASCADE, null=True, related_name="provisioning_rule")
    script = models.SlugField(max_length=50, db_index=False)  # a name, whose newest version runs
    variables = models.JSONField(default=dict)
    prepare_once_paid = models.BooleanField(default=False)
    grace_hours = models.PositiveSmallIntegerField(default=48)
    burn_seconds = models.PositiveIntegerField(null=True)  # None for that of the inspection schedule's depth
    set_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(offer=None) ^ models.Q(unit=None), name="rule_of_offer_or_unit")
        ]

    def __str__(self) -> str:
        return f"{self.script} for {self.offer or self.unit}"

    @classmethod
    def of(cls, order: Order, unit_id: object) -> "Rule | None":
        rules = cls.objects.filter(models.Q(offer=order.offer_id) | models.Q(unit__pk__in=[unit_id]))
        return min(rules.select_related("set_by"), key=lambda rule: rule.unit_id is None, default=None)

    @property
    def starts_by_itself(self) -> bool:
        """It acts with its maker's rights, so it stops when those end."""
        return self.prepare_once_paid and self.set_by.is_active and self.set_by.is_operations


class LoginQuerySet(models.QuerySet["Login"]):
    def open(self) -> Self:
        return self.filter(state__in=Login.State.values[:-1])  # not by exclusion, which would read every closed one

    def on_the_host(self) -> Self:
        return self.open().exclude(state=Login.State.WIPED)


class Login(Entity):
    """What a script makes for an order on one server, until it is wiped. A renewal takes it over."""

    class State(models.TextChoices):
        PREPARING = "preparing", _("Preparing")
        CHECKING = "checking", _("Checking")
        READY = "ready", _("Ready")
        RENTED = "rented", _("Rented")
        REVOKING = "revoking", _("Revoking")
        KEPT = "kept", _("Data kept")
        WIPING = "wiping", _("Wiping")
        WIPED = "wiped", _("Wiped")  # its inspection is still to start
        CLOSED = "closed", _("Closed")

    UNDELIVERED = (State.PREPARING, State.CHECKING, State.READY)
    ENDING = (State.REVOKING, State.KEPT, State.WIPING)

    order = models.ForeignKey(Order, models.PROTECT, related_name="logins")
    reference = models.CharField(max_length=20)  # of its first order: scripts name things by it
    server = models.ForeignKey(Server, models.PROTECT, related_name="logins")
    gpus = models.ManyToManyField(Gpu, related_name="logins")
    host = models.OneToOneField(Host, models.PROTECT, related_name="made_for")  # its `login` is empty until answered
    # Copied from the rule, so that the wipe matches what was prepared.
    script = models.SlugField(max_length=50, db_index=False)
    variables = models.JSONField(default=dict)
    grace_hours = models.PositiveSmallIntegerField()
    burn_seconds = models.PositiveIntegerField(null=True)
    acts_for = models.ForeignKey(User, models.PROTECT, related_name="+")
    rule = models.CharField(max_length=100)  # as history names it

    state = models.CharField(max_length=10, choices=State, default=State.PREPARING, db_index=True)
    work = models.ForeignKey("LoginJob", models.PROTECT, null=True, related_name="+")  # of its present state
    failure = models.TextField(blank=True)  # why it was never delivered
    problem = models.TextField(blank=True)  # why it waits for a person
    keep_until = models.DateTimeField(null=True)

    objects = LoginQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.order} on {self.server}"

    def get_absolute_url(self) -> str:
        return reverse("login", args=[self.pk])

    @property
    def groups(self) -> list[str]:
        """Its page listens to whichever job it shows."""
        return [self.order.group, *(work.job.group for work in self.jobs.select_related("job"))]

    def last_delivery(self) -> Delivery | None:
        return self.host.deliveries.select_related("order").order_by("created_at").last()

    def reclaim(self) -> Reclaim | None:
        return Reclaim.objects.filter(delivery__in=[self.last_delivery()]).first()


class LoginJob(Entity):
    """One script's run, or the check of the login. Its job has no team, so no tenant can read its log."""

    class Stage(models.TextChoices):
        PREPARE = "prepare", _("Prepare")
        CHECK = "check", _("Check")
        REVOKE = "revoke", _("Revoke")
        WIPE = "wipe", _("Wipe")

    login = models.ForeignKey(Login, models.PROTECT, related_name="jobs")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    stage = models.CharField(max_length=10, choices=Stage)
    script = models.ForeignKey(Script, models.PROTECT, null=True, related_name="+")
    repeat = models.BooleanField(default=False)  # of one that a crash cut short
    passed = models.BooleanField(default=False)
    cause = models.TextField(blank=True)  # why it did not pass
    found = models.JSONField(default=dict)  # the script's answer, or the checks and the keys installed

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return f"{self.get_stage_display()} {self.login}"

    def get_absolute_url(self) -> str:
        return f"{reverse('login', args=[self.login_id])}?job={self.pk}"

    @property
    def outcome(self) -> str:
        return self.job.state if self.job.active else "passed" if self.passed else "failed"

    @property
    def why_not(self) -> str:
        return self.cause or self.job.reason


class KeyBlock(Entity):
    """The marked block of a delivered host's authorized_keys."""

    host = models.OneToOneField(Host, models.PROTECT, related_name="key_block")
    order = models.ForeignKey(Order, models.PROTECT, null=True, related_name="+")  # whose keys it may hold
    proven = models.BooleanField(default=False)  # the last try put them there, and the host read them
    problem = models.TextField(blank=True)
    due_at = models.DateTimeField(null=True)  # no other try before this

    def __str__(self) -> str:
        return f"Keys on {self.host}"
