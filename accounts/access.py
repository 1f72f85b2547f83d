"""The one door to a team, and to what hangs on it."""

from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from accounts.models import HistoryEntry, Team, User
from accounts.roles import require_admin, require_staff


def team_for(actor: User, team_id: UUID) -> Team:
    """Another team looks absent."""
    return get_object_or_404(Team.objects.visible_to(actor), pk=team_id)


def administered_team(actor: User, team_id: UUID) -> Team:
    team = team_for(actor, team_id)
    require_admin(actor, team.pk)
    return team


def team_history(team: Team) -> QuerySet[HistoryEntry]:
    """Of its people and settings. Each order has a history of its own."""
    return team.history.filter(subject=team.pk).select_related("actor")


def staff_history(actor: User) -> QuerySet[HistoryEntry]:
    require_staff(actor)
    return HistoryEntry.objects.filter(team=None, action__startswith="staff.").select_related("actor")
