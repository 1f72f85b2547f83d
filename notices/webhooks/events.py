"""Turn history into messages: a team's orders' for its webhooks, and all orders' and the fleet's for the provider's."""

import json
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import connection
from django.db.models import Q
from django.urls import Resolver404, resolve
from django.utils import timezone

from accounts.models import HistoryEntry, Team, User
from notices.models import Webhook, WebhookMessage
from notices.webhooks.event_types import TEST_EVENT
from orders.models import Offer, Order, Unit
from remote.models import Host


def _team_and_actor(team: Team | None, actor: User | None) -> dict[str, Any]:
    return {"team": {"id": str(team.pk), "name": team.name} if team else None, "actor": actor.email if actor else None}


def _subject(entry: HistoryEntry) -> tuple[dict[str, Any], str] | None:
    """What the entry is about, and that thing's page. None for what is no event, such as a change to an account."""
    order = Order.objects.filter(pk=str(entry.subject)).first()
    if order and entry.team_id in (None, order.team_id):
        return {**_team_and_actor(order.team, entry.actor), "order": order.code}, order.get_absolute_url()
    kinds: dict[str, Any] = {"unit": Unit, "host": Host, "offer": Offer} if entry.team_id is None else {}
    for name, model in kinds.items():
        if found := model.objects.filter(pk=entry.subject).first():
            named = {name: {"id": str(found.pk), "name": found.name}}
            return {**_team_and_actor(None, entry.actor), **named}, found.get_absolute_url()
    return None


def _linked(link: str) -> dict[str, str]:
    """The ids with which a receiver can ask the API for more."""
    try:
        match = resolve(link)
    except Resolver404:
        return {}
    if match.url_name in ("run", "manifest", "survey", "retrieval", "question"):
        return {match.url_name: str(match.kwargs["pk"])}
    return {"environment": match.kwargs["name"]} if match.url_name in ("environment", "environment-rollback") else {}


def store_event(entry: HistoryEntry) -> None:
    """In the entry's own transaction: a decision and its messages exist together or not at all."""
    if entry.subject is None:
        return
    webhooks = Webhook.objects.filter(Q(team=entry.team_id) | Q(team=None), active=True)
    wanting = [webhook for webhook in webhooks if not webhook.events or entry.action in webhook.events]
    if not (subject := _subject(entry) if wanting else None):
        return
    about, page = subject
    data = {
        **about,
        **_linked(entry.link),
        "summary": entry.summary,
        "url": settings.SITE_URL + (entry.link or page),
        "details": entry.details,
    }
    body = json.dumps({"type": entry.action, "timestamp": entry.created_at.isoformat(), "data": data})
    WebhookMessage.objects.bulk_create(
        [
            WebhookMessage(webhook=webhook, event_id=entry.pk, type=entry.action, body=body)
            for webhook in _kept(wanting)
        ],
        ignore_conflicts=True,
    )


def _kept(webhooks: list[Webhook]) -> list[Webhook]:
    """Those not being removed. PostgreSQL checks a foreign key at commit, where it would fail the decision itself."""
    if connection.vendor != "postgresql":
        return webhooks
    query = "SELECT id FROM notices_webhook WHERE id = ANY(%s) FOR KEY SHARE SKIP LOCKED"
    return list(Webhook.objects.raw(query, [[webhook.pk for webhook in webhooks]]))


def store_test(actor: User, webhook: Webhook) -> WebhookMessage:
    data = {**_team_and_actor(webhook.team, actor), "summary": f"A test of the webhook “{webhook}”."}
    body = json.dumps({"type": TEST_EVENT, "timestamp": timezone.now().isoformat(), "data": data})
    return webhook.messages.create(event_id=uuid4(), type=TEST_EVENT, body=body)
