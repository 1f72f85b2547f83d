"""The one door to a team, and to what hangs on it."""

from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from accounts.models import HistoryEntry, Tenant, User
from accounts.roles import require_admin, require_staff


def team_for(actor: User, team_id: UUID) -> Tenant:
    """Another team looks absent."""
    return get_object_or_404(Tenant.objects.visible_to(actor), pk=team_id)


def administered_team(actor: User, team_id: UUID) -> Tenant:
    tenant = team_for(actor, team_id)
    require_admin(actor, tenant.pk)
    return tenant


def team_history(tenant: Tenant) -> QuerySet[HistoryEntry]:
    """Of its people and settings. Each order has a history of its own."""
    return tenant.history.filter(subject=tenant.pk).select_related("actor")


def staff_history(actor: User) -> QuerySet[HistoryEntry]:
    require_staff(actor)
    return HistoryEntry.objects.filter(tenant=None, action__startswith="staff.").select_related("actor")
