"""Calls on a team's webhooks, for its admins."""

import json
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import ApiView
from notices.access import kept_team, webhook_for, webhooks_of
from notices.models import Webhook, WebhookAttempt, WebhookMessage
from notices.webhooks import actions
from notices.webhooks.event_types import EVENTS

_TAGS = ["webhooks"]


class WebhookSerializer(serializers.ModelSerializer):
    team = serializers.UUIDField(source="team_id", read_only=True)
    events = serializers.ListField(
        child=serializers.ChoiceField(EVENTS), required=False, max_length=100, help_text="Empty for all."
    )

    class Meta:
        model = Webhook
        fields = ["id", "team", "name", "url", "events", "active", "created_at"]


class WebhookWithSecretSerializer(WebhookSerializer):
    secret = serializers.CharField(read_only=True, allow_null=True, help_text="Shown once. Null in a replay.")

    class Meta(WebhookSerializer.Meta):
        fields = [*WebhookSerializer.Meta.fields, "secret"]


class WebhookAttemptSerializer(serializers.ModelSerializer):
    status = serializers.IntegerField(allow_null=True, help_text="Null when there was no answer.")
    milliseconds = serializers.IntegerField()

    class Meta:
        model = WebhookAttempt
        fields = ["created_at", "status", "error", "response", "milliseconds"]


class WebhookMessageSerializer(serializers.ModelSerializer):
    payload = serializers.SerializerMethodField()
    next_attempt_at = serializers.SerializerMethodField()
    attempts = WebhookAttemptSerializer(many=True, help_text="Newest first.")

    class Meta:
        model = WebhookMessage
        fields = ["id", "type", "state", "created_at", "next_attempt_at", "payload", "attempts"]

    def get_payload(self, message: WebhookMessage) -> dict[str, Any]:
        return dict(json.loads(message.body))

    def get_next_attempt_at(self, message: WebhookMessage) -> datetime | None:
        return message.due_at if message.state == WebhookMessage.State.PENDING else None


class MessageFilter(filters.FilterSet):
    class Meta:
        model = WebhookMessage
        fields = ["state", "type"]


class WebhookView(ApiView):
    queryset: QuerySet[Any] = Webhook.objects.none()
    shape: type[serializers.ModelSerializer] = WebhookSerializer
    of_provider = False

    def webhook(self, webhook_id: UUID) -> Webhook:
        webhook = webhook_for(self.actor, webhook_id)
        if (webhook.team_id is None) != self.of_provider:
            raise Http404
        return webhook

    def with_secret(self, webhook: Webhook, secret: str) -> Response:
        return Response({**self.shape(webhook).data, "secret": secret}, status=201)

    def resend(self, webhook_id: UUID, message_id: UUID) -> Response:
        message = get_object_or_404(self.webhook(webhook_id).messages, pk=message_id)
        return self.one(WebhookMessageSerializer, actions.resend(actor=self.actor, message=message))


class Webhooks(WebhookView):
    shown_once = ("secret",)

    @extend_schema(summary="List webhooks (admin)", tags=_TAGS, responses=WebhookSerializer(many=True))
    def get(self, request: Request, team_id: UUID | None = None) -> Response:
        return self.page(self.shape, webhooks_of(kept_team(self.actor, team_id)))

    @extend_schema(
        summary="Add a webhook (admin)",
        tags=_TAGS,
        request=WebhookSerializer,
        responses={201: WebhookWithSecretSerializer},
    )
    def post(self, request: Request, team_id: UUID | None = None) -> Response:
        team = kept_team(self.actor, team_id)
        return self.with_secret(*actions.add_webhook(actor=self.actor, team=team, **self.body(self.shape)))


class OneWebhook(WebhookView):
    @extend_schema(summary="Read a webhook (admin)", responses=WebhookSerializer)
    def get(self, request: Request, webhook_id: UUID) -> Response:
        return self.one(self.shape, self.webhook(webhook_id))

    @extend_schema(summary="Change or pause a webhook (admin)", request=WebhookSerializer, responses=WebhookSerializer)
    def patch(self, request: Request, webhook_id: UUID) -> Response:
        webhook = self.webhook(webhook_id)
        body = self.body(self.shape, partial=True)
        return self.one(self.shape, actions.change_webhook(actor=self.actor, webhook=webhook, **body))

    @extend_schema(summary="Remove a webhook and its log (admin)", responses={204: None})
    def delete(self, request: Request, webhook_id: UUID) -> Response:
        actions.remove_webhook(actor=self.actor, webhook=self.webhook(webhook_id))
        return Response(status=204)


class ReplaceSecret(WebhookView):
    shown_once = ("secret",)

    @extend_schema(summary="Make a new secret (admin)", request=None, responses={201: WebhookWithSecretSerializer})
    def post(self, request: Request, webhook_id: UUID) -> Response:
        webhook = self.webhook(webhook_id)
        return self.with_secret(webhook, actions.replace_secret(actor=self.actor, webhook=webhook))


class SendTest(WebhookView):
    @extend_schema(summary="Send a test event (admin)", request=None, responses={201: WebhookMessageSerializer})
    def post(self, request: Request, webhook_id: UUID) -> Response:
        message = actions.send_test(actor=self.actor, webhook=self.webhook(webhook_id))
        return self.one(WebhookMessageSerializer, message, 201)


class Messages(WebhookView):
    queryset = WebhookMessage.objects.none()
    filterset_class = MessageFilter

    @extend_schema(summary="A webhook's delivery log (admin)", responses=WebhookMessageSerializer(many=True))
    def get(self, request: Request, webhook_id: UUID) -> Response:
        messages = self.webhook(webhook_id).messages.prefetch_related("attempts")
        return self.page(WebhookMessageSerializer, messages)


class Resend(WebhookView):
    @extend_schema(summary="Send a message again (admin)", request=None, responses={200: WebhookMessageSerializer})
    def post(self, request: Request, webhook_id: UUID, message_id: UUID) -> Response:
        return self.resend(webhook_id, message_id)
