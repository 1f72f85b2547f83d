"""The keys that sign acceptance records and inspection reports."""

from django.db import models

from common.models import Entity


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
