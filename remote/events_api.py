"""The call that lists a job's events, for each app to put behind its own door."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from accounts.api.base import ApiView
from remote.events import events_after
from remote.models import Event, Job


class EventSerializer(serializers.ModelSerializer):
    class Meta:
        model = Event
        fields = ["number", "step", "kind", "data", "at"]
        read_only_fields = fields


class EventPageSerializer(serializers.Serializer):
    results = EventSerializer(many=True)
    next = serializers.URLField(allow_null=True, help_text="Null when nothing more is stored yet.")


class EventQuerySerializer(serializers.Serializer):
    after = serializers.IntegerField(min_value=0, max_value=2**31 - 1, default=0, help_text="The last number you have.")
    kind = serializers.ListField(child=serializers.ChoiceField(Event.Kind.choices), required=False)
    limit = serializers.IntegerField(min_value=1, max_value=500, default=500)


class EventsView(ApiView):
    pagination_class = None

    def job_for(self, **route: Any) -> Job:
        """Fetch the job through the same door as the object that it belongs to."""
        raise NotImplementedError

    @extend_schema(summary="List numbered events", parameters=[EventQuerySerializer], responses=EventPageSerializer)
    def get(self, request: Request, **route: Any) -> Response:
        job = self.job_for(**route)
        query = EventQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        asked = query.validated_data
        events, more = events_after(job, asked["after"], asked.get("kind", ()), asked["limit"])
        following = replace_query_param(request.build_absolute_uri(), "after", events[-1].number) if more else None
        return self.one(EventPageSerializer, {"results": events, "next": following})
