"""A person's own details."""

from django.db import transaction

from accounts.history import add_history
from accounts.models import User
from accounts.time_zones import zone_names
from common.errors import BadInput


@transaction.atomic
def rename(*, actor: User, name: str) -> User:
    if name != actor.name:
        summary = f"Changed their name from “{actor.name}” to “{name}”."
        actor.name = name
        actor.save(update_fields=["name"])
        add_history(actor, "user.renamed", summary, subject=actor.pk)
    return actor


def set_time_zone(*, actor: User, time_zone: str) -> User:
    """An empty zone follows the browser."""
    if time_zone and time_zone not in zone_names():
        raise BadInput("unknown_time_zone", f"{time_zone!r} is not a time zone. Use a name such as Europe/Berlin.")
    actor.time_zone = time_zone
    actor.save(update_fields=["time_zone"])
    return actor
