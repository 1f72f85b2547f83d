"""The public keys with which a team logs in."""

from django.db import models

from accounts.models import Team, User
from common.models import Entity
from orders.models.rentals import Order


class StoredKey(Entity):
    key = models.TextField()  # its type and its base64, and nothing else
    comment = models.CharField(max_length=100, blank=True)
    fingerprint = models.CharField(max_length=60)
    added_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        abstract = True
        ordering = ["created_at", "fingerprint"]

    def __str__(self) -> str:
        return f"{self.fingerprint} ({self.comment})" if self.comment else self.fingerprint

    @property
    def line(self) -> str:
        return f"{self.key} {self.comment}".strip()


class TeamKey(StoredKey):
    """A key that each of the team's orders is given."""

    team = models.ForeignKey(Team, models.PROTECT, related_name="ssh_keys")

    class Meta(StoredKey.Meta):
        constraints = [models.UniqueConstraint(fields=["team", "fingerprint"], name="team_key_once")]


class SshKey(StoredKey):
    """A key that an order's host should have. Once the order is over, these stay as the list of what to revoke."""

    order = models.ForeignKey(Order, models.PROTECT, related_name="ssh_keys")
    inherited = models.BooleanField(default=False)  # from the team: nobody has given it to this order by name

    class Meta(StoredKey.Meta):
        constraints = [models.UniqueConstraint(fields=["order", "fingerprint"], name="ssh_key_once")]
