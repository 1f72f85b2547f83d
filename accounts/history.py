"""Write down who did what."""

from copy import copy
from uuid import UUID

from accounts.models import HistoryEntry, Team, User


def by_rule(maker: User, rule: str) -> User:
    """An actor with its maker's rights, whom history names as the rule."""
    actor = copy(maker)
    actor.rule = rule
    return actor


def by_processor(name: str) -> User:
    """A payment processor as an actor. It has billing's rights and no account, so it outlasts whoever connected it."""
    actor = User(name=name, is_billing=True)
    actor.processor = name
    return actor


def add_history(
    actor: User | None,
    action: str,
    summary: str,
    *,
    team: Team | None = None,
    subject: UUID | None = None,
    link: str = "",
    **details: object,
) -> HistoryEntry:
    """`summary` is a sentence without its actor: "Confirmed the payment."."""
    if actor and actor.rule:
        summary, details = f"{summary} By {actor.rule}, which {actor} set.", {**details, "rule": actor.rule}
        actor = None
    elif actor and actor.processor:
        summary, details = f"{summary} By {actor.processor}.", {**details, "processor": actor.processor}
        actor = None
    return HistoryEntry.objects.create(
        actor=actor, action=action, summary=summary, team=team, subject=subject, link=link, details=details
    )
