"""Calls on a rental's health checks."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import ApiView
from inspections.access import health_check_for
from inspections.actions import health
from inspections.health.comparing import speeds_beside
from inspections.models import Fault, HealthCheck
from inspections.reports import pinned_report
from inspections.views.health import evidence_file
from orders.access import order_for
from remote.events_api import EventsView
from remote.models import Job

TAGS = ["inspections"]


class NewHealthCheckSerializer(serializers.Serializer):
    burn_seconds = serializers.IntegerField(
        min_value=0, max_value=health.MAX_BURN_SECONDS, default=0, help_text="0 reads the GPUs and loads none."
    )
    python = serializers.CharField(
        max_length=200, allow_blank=True, default="", help_text="A Python with PyTorch on the host."
    )


class FaultSerializer(serializers.ModelSerializer):
    class Meta:
        model = Fault
        fields = ["gpu", "verdict", "text", "noted_by_team", "noted_by_provider"]


class SpeedSerializer(serializers.Serializer):
    gpu = serializers.IntegerField()
    key = serializers.CharField()
    value = serializers.FloatField()
    reported = serializers.FloatField(allow_null=True, help_text="In the pinned report, under the same test.")
    change = serializers.FloatField(allow_null=True, help_text="-0.1 is a tenth slower.")


class HealthCheckSummarySerializer(serializers.Serializer):
    id = serializers.UUIDField()
    state = serializers.ChoiceField(Job.State.choices, source="job.state")
    reason = serializers.CharField(source="job.reason")
    burn_seconds = serializers.IntegerField()
    verdict = serializers.CharField(help_text="As an inspection's, so `not_checked` at best without a burn.")
    faults = FaultSerializer(many=True, help_text="Those that this check was the first to find.")
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(source="job.ended_at", allow_null=True)


class HealthCheckSerializer(HealthCheckSummarySerializer):
    result = serializers.DictField(allow_null=True, help_text="As `rackproof inspect --json`, without the evidence.")
    speeds = serializers.SerializerMethodField()

    @extend_schema_field(SpeedSerializer(many=True))
    def get_speeds(self, check: HealthCheck) -> Any:
        pinned = pinned_report(check.delivery)
        rows = speeds_beside(check.result, pinned) if check.result else []
        return SpeedSerializer(rows, many=True).data


class HealthChecks(ApiView):
    queryset = HealthCheck.objects.none()

    @extend_schema(tags=TAGS, responses=HealthCheckSummarySerializer(many=True))
    def get(self, request: Request, reference: str) -> Response:
        """The checks of a rental's GPUs, newest first."""
        rows = HealthCheck.objects.filter(delivery__order=order_for(self.actor, reference)).defer("result")
        return self.page(HealthCheckSummarySerializer, rows.select_related("job").prefetch_related("faults"))

    @extend_schema(tags=TAGS, request=NewHealthCheckSerializer, responses={201: HealthCheckSerializer})
    def post(self, request: Request, reference: str) -> Response:
        """Read the rental's GPUs, or test them under load. Operations may only read them."""
        order = order_for(self.actor, reference)
        check = health.check_health(actor=self.actor, order=order, **self.body(NewHealthCheckSerializer))
        return self.one(HealthCheckSerializer, check, 201)


class OneHealthCheck(ApiView):
    @extend_schema(tags=TAGS, responses=HealthCheckSerializer)
    def get(self, request: Request, check_id: UUID) -> Response:
        """Its result, and each speed beside the pinned report's."""
        return self.one(HealthCheckSerializer, health_check_for(self.actor, check_id))


class HealthEvidence(ApiView):
    @extend_schema(tags=TAGS, responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, check_id: UUID) -> HttpResponse:
        """Its result with the tools' output, as `rackproof inspect --json` gives it."""
        return evidence_file(health_check_for(self.actor, check_id))


class CancelHealthCheck(ApiView):
    @extend_schema(tags=TAGS, request=None, responses=HealthCheckSerializer)
    def post(self, request: Request, check_id: UUID) -> Response:
        """Stop it."""
        check = health.cancel_check(actor=self.actor, check=health_check_for(self.actor, check_id))
        return self.one(HealthCheckSerializer, check)


class NoteFaults(ApiView):
    @extend_schema(tags=TAGS, request=None, responses=HealthCheckSerializer)
    def post(self, request: Request, check_id: UUID) -> Response:
        """Take its faults out of your side's inboxes."""
        check = health.note_faults(actor=self.actor, check=health_check_for(self.actor, check_id))
        return self.one(HealthCheckSerializer, check)


@extend_schema(tags=TAGS)
class HealthEvents(EventsView):
    def job_for(self, **route: Any) -> Job:
        return health_check_for(self.actor, route["check_id"]).job
