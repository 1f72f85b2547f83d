"""The one door to a webhook."""

from uuid import UUID

from django.shortcuts import get_object_or_404

from accounts.models import Team, User
from accounts.roles import require_admin
from notices.models import Webhook


def webhook_for(actor: User, webhook_id: UUID) -> Webhook:
    """Another team's looks absent. An address often holds a secret, so only admins read it."""
    visible = Webhook.objects.filter(team__in=Team.objects.visible_to(actor)).select_related("team")
    webhook = get_object_or_404(visible, pk=webhook_id)
    require_admin(actor, webhook.team_id)
    return webhook
