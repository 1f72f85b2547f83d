"""The one door to a webhook. An address often holds a secret, so only those who may change it read it."""

from uuid import UUID

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from accounts.access import administered_team
from accounts.models import StaffRole, Team, User
from accounts.roles import require_admin, require_staff
from notices.models import Webhook


def require_keeper(actor: User, team_id: UUID | None) -> None:
    """A team's admins keep its webhooks, and operations staff the provider's, which have no team."""
    if team_id:
        require_admin(actor, team_id)
    else:
        require_staff(actor, StaffRole.OPERATIONS)


def kept_team(actor: User, team_id: UUID | None) -> Team | None:
    if team_id:
        return administered_team(actor, team_id)
    require_keeper(actor, None)
    return None


def webhooks_of(team: Team | None) -> QuerySet[Webhook]:
    return Webhook.objects.filter(team=team)


def webhook_for(actor: User, webhook_id: UUID) -> Webhook:
    """Another team's looks absent, and to a customer so does the provider's."""
    visible = Q(team__in=Team.objects.visible_to(actor)) | (Q(team=None) if actor.is_staff else Q(pk__in=[]))
    webhook = get_object_or_404(Webhook.objects.filter(visible).select_related("team"), pk=webhook_id)
    require_keeper(actor, webhook.team_id)
    return webhook
