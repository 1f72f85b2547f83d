"""The public keys with which a team logs in."""

from django.db import models

from accounts.models import User
from common.models import Entity
from orders.models.rentals import Order


class SshKey(Entity):
    """A public key that the team wants on its host."""

    order = models.ForeignKey(Order, models.PROTECT, related_name="ssh_keys")
    key = models.TextField()  # its type and its base64, and nothing else
    comment = models.CharField(max_length=100, blank=True)
    fingerprint = models.CharField(max_length=60)
    added_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["created_at", "fingerprint"]
        constraints = [models.UniqueConstraint(fields=["order", "fingerprint"], name="ssh_key_once")]

    def __str__(self) -> str:
        return f"{self.fingerprint} ({self.comment})" if self.comment else self.fingerprint

    @property
    def line(self) -> str:
        return f"{self.key} {self.comment}".strip()
