from django.db import models


class Fingerprint(models.Model):
    """Of something that every process of an installation must have in common: a key, or the file store."""

    name = models.CharField(max_length=40, primary_key=True)
    digest = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.name
