"""People, the teams they work in, their tokens, the signing keys, and the history of what they did."""

from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from common.models import AppendOnly, Entity


class StaffRole(models.TextChoices):
    BILLING = "billing"
    OPERATIONS = "operations"
    APPROVER = "approver"


class UserManager(BaseUserManager["User"]):
    def create_user(self, email: str, password: str | None = None, **fields: Any) -> "User":
        user = self.model(email=email.strip().lower(), **fields)
        user.set_password(password)
        user.save(using=self._db)
        return user

    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email__iexact=username)


class User(Entity, AbstractBaseUser, PermissionsMixin):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=150, blank=True)
    is_active = models.BooleanField(default=True)
    time_zone = models.CharField(max_length=64, blank=True)  # empty: the browser's
    second_factor_since = models.DateTimeField(null=True, editable=False)
    # The provider's three staff roles. Being a superuser confers none of them.
    is_billing = models.BooleanField(default=False)
    is_operations = models.BooleanField(default=False)
    is_approver = models.BooleanField(default=False)

    rule = ""  # see `history.by_rule`
    processor = ""  # see `history.by_processor`

    USERNAME_FIELD = EMAIL_FIELD = "email"
    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        constraints = [models.UniqueConstraint(Lower("email"), name="one_user_per_address")]

    def __str__(self) -> str:
        return self.name or self.email

    def get_session_auth_hash(self) -> str:
        """A new second factor ends the other sessions, as a new password does."""
        usual = super().get_session_auth_hash()
        if not self.second_factor_since:
            return usual
        return salted_hmac(
            "second factor", f"{usual}{self.second_factor_since.timestamp()}", algorithm="sha256"
        ).hexdigest()

    @property
    def name_and_address(self) -> str:
        return f"{self.name} ({self.email})" if self.name else self.email

    @property
    def staff_roles(self) -> list[StaffRole]:
        return [role for role in StaffRole if getattr(self, f"is_{role}")]

    @property
    def is_staff(self) -> bool:
        return bool(self.staff_roles)


class TeamQuerySet(models.QuerySet["Team"]):
    def visible_to(self, user: User) -> "TeamQuerySet":
        return self.all() if user.is_staff else self.filter(memberships__user=user)


class Team(Entity):
    name = models.CharField(max_length=150)
    two_person_rule = models.BooleanField(
        default=False, help_text="Whoever accepted a run may not also adopt it, and a shared gap needs two people."
    )

    objects = TeamQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("team", args=[self.pk])


class Membership(Entity):
    class Role(models.TextChoices):
        ADMIN = "admin"
        MEMBER = "member"
        VIEWER = "viewer"

    team = models.ForeignKey(Team, models.PROTECT, related_name="memberships")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "team"], name="member_once")]

    def __str__(self) -> str:
        return f"{self.user}, {self.role} of {self.team}"


class Invitation(Entity):
    """One use of one link by one address. Only the link's hash is kept."""

    team = models.ForeignKey(Team, models.PROTECT, related_name="invitations")
    email = models.EmailField()
    role = models.CharField(max_length=10, choices=Membership.Role)
    invited_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    expires_at = models.DateTimeField()
    emailed = models.BooleanField(null=True, editable=False)  # whether a mail server took it; None when unknown
    accepted_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.email} to {self.team}"

    @property
    def state(self) -> str:
        if self.accepted_at or self.revoked_at:
            return "accepted" if self.accepted_at else "revoked"
        return "open" if self.expires_at > timezone.now() else "expired"


class Token(Entity):
    """An API token, which counts as its owner. Only its hash is kept."""

    user = models.ForeignKey(User, models.PROTECT, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    hint = models.CharField(max_length=12, help_text="The secret's first characters.")
    read_only = models.BooleanField(default=False)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    @property
    def state(self) -> str:
        if self.revoked_at:
            return "revoked"
        return "active" if self.expires_at > timezone.now() else "expired"


class StoredAnswer(Entity):
    """What a POST with an Idempotency-Key answered, written in the same transaction as what it did."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=255)
    fingerprint = models.CharField(max_length=64)
    rights = models.JSONField(default=list)  # the teams and staff roles that the caller had
    status = models.PositiveSmallIntegerField(default=0)
    headers = models.JSONField(default=dict)
    body = models.BinaryField(default=b"")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="idempotency_key_once")]
        indexes = [models.Index(fields=["created_at"])]

    def __str__(self) -> str:
        return self.key


class SentForm(Entity):
    """A form that is being carried out, or was. See `accounts.sent_forms`."""

    fingerprint = models.CharField(max_length=64, unique=True)
    status = models.PositiveSmallIntegerField(null=True)  # of its answer; None while it is under way
    location = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["created_at"])]

    def __str__(self) -> str:
        return self.fingerprint


class SigningKey(Entity):
    """A retired key keeps only its public half, so its records still verify and it can sign no more."""

    number = models.PositiveIntegerField(unique=True)  # two workers cannot both make the next key
    key_id = models.CharField(max_length=64, unique=True)
    public_key_pem = models.TextField()
    encrypted_private_key = models.TextField(blank=True, editable=False)
    retired_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Signing key {self.number}"

    @property
    def current(self) -> bool:
        return self.retired_at is None


class HistoryEntry(AppendOnly):
    """Who did what. An entry without a team is the provider's own."""

    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="history")
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # None for the portal itself
    action = models.CharField(max_length=60)  # stable, such as "payment.confirmed"
    summary = models.TextField()
    subject = models.UUIDField(null=True)  # the order, unit or host on whose page this shows
    link = models.CharField(max_length=300, blank=True)
    details = models.JSONField(default=dict)

    class Meta:
        ordering = ["-created_at"]
        indexes = [models.Index(fields=["subject", "-created_at"]), models.Index(fields=["team", "-created_at"])]

    def __str__(self) -> str:
        return self.summary
