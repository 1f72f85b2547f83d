"""A person's own details."""

from django.db import transaction

from accounts.history import record
from accounts.models import User


@transaction.atomic
def rename(*, actor: User, name: str) -> User:
    if name != actor.name:
        summary = f"Changed their name from “{actor.name}” to “{name}”."
        actor.name = name
        actor.save(update_fields=["name"])
        record(actor, "user.renamed", summary, subject=actor.pk)
    return actor
