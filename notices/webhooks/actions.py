"""What a team's admins do with its webhooks, and operations staff with the provider's."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from accounts.actions.teams import lock_team
from accounts.history import add_history
from accounts.models import Team, User
from common.encryption import encrypt
from common.errors import BadInput, Refused
from common.text import listed
from notices.access import require_keeper, webhooks_of
from notices.models import Webhook, WebhookMessage
from notices.webhooks.destinations import destination_of
from notices.webhooks.event_types import TEST_EVENT, events_for
from notices.webhooks.events import store_test
from notices.webhooks.sending import new_secret

MAX_WEBHOOKS = 10
CHANGEOVER = timedelta(hours=24)
_SETTINGS = ("name", "url", "events", "active")


def _locked(actor: User, webhook: Webhook) -> Webhook:
    require_keeper(actor, webhook.team_id)
    return get_object_or_404(Webhook.objects.select_for_update(no_key=True), pk=webhook.pk)


def _record(actor: User, action: str, summary: str, webhook: Webhook) -> None:
    add_history(actor, action, summary, team=webhook.team, subject=webhook.team_id, webhook=str(webhook.pk))


def _known(events: Sequence[str], team: Team | None) -> list[str]:
    if unknown := sorted(set(events) - set(events_for(team))):
        raise BadInput("unknown_event", f"There is no event {listed(unknown)}.")
    return sorted(set(events))


@transaction.atomic
def add_webhook(
    *, actor: User, team: Team | None, name: str, url: str, events: Sequence[str] = (), active: bool = True
) -> tuple[Webhook, str]:
    """Gives the webhook and its secret, which is never shown again."""
    require_keeper(actor, team.pk if team else None)
    destination_of(url, settings.WEBHOOK_NETWORKS)
    if team:
        lock_team(team.pk)
    if webhooks_of(team).count() >= MAX_WEBHOOKS:
        whose = "A team" if team else "The provider"
        raise Refused("too_many_webhooks", f"{whose} can have {MAX_WEBHOOKS} webhooks. Remove one first.")
    secret = new_secret()
    webhook = Webhook.objects.create(
        team=team, name=name, url=url, events=_known(events, team), active=active, encrypted_secret=encrypt(secret)
    )
    _record(actor, "webhook.added", f"Added the webhook “{webhook}”.", webhook)
    return webhook, secret


@transaction.atomic
def change_webhook(*, actor: User, webhook: Webhook, **wanted: Any) -> Webhook:
    webhook = _locked(actor, webhook)
    wanted["events"] = _known(wanted.get("events", webhook.events), webhook.team)
    changed = [name for name in _SETTINGS if name in wanted and wanted[name] != getattr(webhook, name)]
    if "url" in changed:
        destination_of(wanted["url"], settings.WEBHOOK_NETWORKS)
    if changed:
        for name in changed:
            setattr(webhook, name, wanted[name])
        webhook.save(update_fields=changed)
        words = {"url": "address", "active": f"state (now {'on' if webhook.active else 'paused'})"}
        summary = f"Changed the {listed([words.get(name, name) for name in changed])} of the webhook “{webhook}”."
        _record(actor, "webhook.changed", summary, webhook)
    return webhook


@transaction.atomic
def replace_secret(*, actor: User, webhook: Webhook) -> str:
    webhook, secret = _locked(actor, webhook), new_secret()
    webhook.encrypted_old_secret, webhook.old_secret_until = webhook.encrypted_secret, timezone.now() + CHANGEOVER
    webhook.encrypted_secret = encrypt(secret)
    webhook.save(update_fields=["encrypted_secret", "encrypted_old_secret", "old_secret_until"])
    _record(actor, "webhook.secret_replaced", f"Made a new secret for the webhook “{webhook}”.", webhook)
    return secret


@transaction.atomic
def remove_webhook(*, actor: User, webhook: Webhook) -> None:
    require_keeper(actor, webhook.team_id)
    webhook = get_object_or_404(Webhook.objects.select_for_update(), pk=webhook.pk)  # waits for events being stored
    _record(actor, "webhook.removed", f"Removed the webhook “{webhook}”.", webhook)
    webhook.delete()


def _require_active(webhook: Webhook) -> None:
    if not webhook.active:
        raise Refused("webhook_paused", "This webhook is paused. Turn it on first.")


@transaction.atomic
def send_test(*, actor: User, webhook: Webhook) -> WebhookMessage:
    """Takes the place of a test that still waits, so that pressing the button again piles nothing up."""
    webhook = _locked(actor, webhook)
    _require_active(webhook)
    if waiting := webhook.messages.filter(type=TEST_EVENT, state=WebhookMessage.State.PENDING).first():
        return resend(actor=actor, message=waiting)
    return store_test(actor, webhook)


@transaction.atomic
def resend(*, actor: User, message: WebhookMessage) -> WebhookMessage:
    """The same id and body, signed afresh, with a new round of retries."""
    webhook = _locked(actor, message.webhook)
    _require_active(webhook)
    message.state, message.tries, message.due_at = WebhookMessage.State.PENDING, 0, timezone.now()
    message.save(update_fields=["state", "tries", "due_at"])
    return message
