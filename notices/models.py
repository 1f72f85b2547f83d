"""What waits for whom, the e-mail that says so, and the webhooks that tell a team's own programs."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.models import HistoryEntry, Team, User
from common.models import Entity
from notices.kinds import NEWS_KINDS, URGENT, Kind
from notices.webhooks.event_types import in_words
from orders.models import Order


class Item(Entity):
    """Something that waits for someone. Derived from the other apps' rows, and deleted once it is done."""

    key = models.CharField(max_length=250, unique=True)
    subject = models.UUIDField(db_index=True)  # the order, unit or host that it was derived from
    kind = models.CharField(max_length=20, choices=Kind)
    audience = models.CharField(max_length=50)  # see orders.whose_turn
    barred = models.UUIDField(null=True)  # the one of its audience whom the two-person rule keeps from it
    position = models.CharField(max_length=50)  # sorts by kind and then by age, in one index
    order = models.ForeignKey(Order, models.CASCADE, null=True, related_name="+")
    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="+")
    text = models.TextField()
    detail = models.TextField(blank=True)
    link = models.CharField(max_length=400)
    since = models.DateTimeField()
    due_at = models.DateTimeField(null=True)
    reminder = models.PositiveSmallIntegerField(default=0)  # the last of the hours-before-the-end marks passed

    class Meta:
        indexes = [
            models.Index(fields=["audience", "position"]),
            models.Index(fields=["audience", "kind", "position"]),
            models.Index(fields=["kind", "reminder"]),
        ]

    def __str__(self) -> str:
        return self.text

    @property
    def button(self) -> str:
        return str(Kind(self.kind).button)

    @property
    def urgent(self) -> bool:
        return self.kind in URGENT

    @property
    def is_news(self) -> bool:
        return self.kind in NEWS_KINDS

    @property
    def remark(self) -> str:
        return self.detail.partition("\n")[0]

    @property
    def commands(self) -> str:
        """The lines of its detail after the first. They are to be copied, so nothing wraps or cuts them."""
        return self.detail.partition("\n")[2]


class News(models.Model):
    """A history entry that its team is told of. Entries from before an upgrade or long ago have none."""

    entry = models.OneToOneField(HistoryEntry, models.CASCADE, primary_key=True, related_name="+")

    def __str__(self) -> str:
        return str(self.entry)


class NewsRead(models.Model):
    """Each member clears the team's news for themselves."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.user} until {self.until}"


class Change(models.Model):
    """A subject whose items may be out of date. Written with the history entry, so that a crash loses none."""

    subject = models.UUIDField()
    actor = models.UUIDField(null=True, db_index=True)
    due_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return str(self.subject)


class MutedKind(Entity):
    """A kind that a person wants no e-mail about. It still shows in their inbox."""

    user = models.ForeignKey(User, models.CASCADE, related_name="muted_kinds", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "kind"], name="kind_muted_once")]

    def __str__(self) -> str:
        return self.kind


class Mail(Entity):
    """One e-mail to one person about one item."""

    class State(models.TextChoices):
        PENDING = "pending"
        SENT = "sent"
        FAILED = "failed"
        DROPPED = "dropped"  # by its turn, the item was done or no longer this person's

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    item_key = models.CharField(max_length=250)
    occasion = models.CharField(max_length=20, blank=True)  # tells an item's reminders apart
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    tries = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "item_key", "occasion"], name="mailed_once")]
        indexes = [models.Index(fields=["state", "due_at"])]

    def __str__(self) -> str:
        return f"{self.item_key} to {self.user}"


class Webhook(Entity):
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="webhooks")  # None for the provider's own
    name = models.CharField(max_length=100)
    url = models.CharField(max_length=2000)
    events = models.JSONField(default=list)  # empty for all
    active = models.BooleanField(default=True)
    encrypted_secret = models.TextField(editable=False)
    encrypted_old_secret = models.TextField(blank=True, editable=False)  # it signs too, while the receiver changes over
    old_secret_until = models.DateTimeField(null=True, editable=False)
    free_at = models.DateTimeField(default=timezone.now, editable=False)  # one worker at a time talks to a receiver

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("webhook", args=[self.pk])

    @property
    def event_names(self) -> list[str]:
        return [in_words(code) for code in self.events]

    @property
    def list_url(self) -> str:
        return reverse("webhooks", args=[self.team_id]) if self.team_id else reverse("provider-webhooks")


class WebhookMessage(Entity):
    """One event for one webhook. Its id is the `webhook-id` of every attempt."""

    class State(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="messages", db_index=False)
    event_id = models.UUIDField()  # of the history entry
    type = models.CharField(max_length=60)
    body = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    tries = models.PositiveSmallIntegerField(default=0)  # since it was stored or resent
    due_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["webhook", "event_id"], name="event_announced_once")]
        indexes = [models.Index(fields=["state", "due_at"]), models.Index(fields=["webhook", "-created_at"])]

    def __str__(self) -> str:
        return self.type

    @property
    def event_name(self) -> str:
        return in_words(self.type)


class WebhookAttempt(Entity):
    message = models.ForeignKey(WebhookMessage, models.CASCADE, related_name="attempts")
    status = models.PositiveSmallIntegerField(null=True)  # None when nothing answered
    error = models.TextField(blank=True)  # empty when it was delivered
    response = models.TextField(blank=True)  # the start of the answer
    milliseconds = models.PositiveIntegerField()

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.error or f"HTTP {self.status}"
