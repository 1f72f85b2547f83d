"""Calls on the provider's webhooks, for operations staff. They are a team's calls, with no team and more events."""

from uuid import UUID

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from notices.api import webhooks as teams
from notices.models import Webhook
from notices.webhooks.event_types import events_for


class ProviderWebhookSerializer(serializers.ModelSerializer):
    events = serializers.ListField(
        child=serializers.ChoiceField(events_for(None)), required=False, max_length=100, help_text="Empty for all."
    )

    class Meta:
        model = Webhook
        fields = ["id", "name", "url", "events", "active", "created_at"]


class ProviderWebhookWithSecretSerializer(ProviderWebhookSerializer):
    secret = serializers.CharField(read_only=True, allow_null=True, help_text="Shown once. Null in a replay.")

    class Meta(ProviderWebhookSerializer.Meta):
        fields = [*ProviderWebhookSerializer.Meta.fields, "secret"]


_Shape, _WITH_SECRET = ProviderWebhookSerializer, {201: ProviderWebhookWithSecretSerializer}
_TAGS = ["provider-webhooks"]


class OfTheProvider(teams.WebhookView):
    shape = _Shape
    of_provider = True


@extend_schema_view(
    get=extend_schema(summary="List the provider's webhooks (operations)", tags=_TAGS, responses=_Shape(many=True)),
    post=extend_schema(summary="Add one (operations)", tags=_TAGS, request=_Shape, responses=_WITH_SECRET),
)
class Webhooks(OfTheProvider, teams.Webhooks):
    pass


@extend_schema_view(
    get=extend_schema(summary="Read one (operations)", responses=_Shape),
    patch=extend_schema(summary="Change or pause one (operations)", request=_Shape, responses=_Shape),
    delete=extend_schema(summary="Remove one and its log (operations)"),
)
class OneWebhook(OfTheProvider, teams.OneWebhook):
    pass


@extend_schema_view(post=extend_schema(summary="Make a new secret (operations)", responses=_WITH_SECRET))
class ReplaceSecret(OfTheProvider, teams.ReplaceSecret):
    pass


@extend_schema_view(post=extend_schema(summary="Send a test event (operations)"))
class SendTest(OfTheProvider, teams.SendTest):
    pass


@extend_schema_view(get=extend_schema(summary="Its delivery log (operations)"))
class Messages(OfTheProvider, teams.Messages):
    pass


class Resend(OfTheProvider):
    @extend_schema(summary="Send a message again (operations)", request=None, responses=teams.WebhookMessageSerializer)
    def post(self, request: Request, webhook_id: UUID, provider_message_id: UUID) -> Response:
        return self.resend(webhook_id, provider_message_id)
