"""Write down who did what."""

from uuid import UUID

from accounts.models import HistoryEntry, Team, User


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
    return HistoryEntry.objects.create(
        actor=actor, action=action, summary=summary, team=team, subject=subject, link=link, details=details
    )
