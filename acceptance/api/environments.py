"""Environments, their manifest versions and their references."""

from datetime import UTC, datetime, time
from typing import Any
from uuid import UUID

from django.utils.dateparse import parse_date
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from acceptance.access import environment_for, environments_of, version_for
from acceptance.actions.environments import add_environment, add_version
from acceptance.actions.switches import decline_rollback, request_rollback, roll_back
from acceptance.api import serializers as out
from acceptance.listings import SwitchFilter, VersionFilter
from acceptance.manifest import json_schema
from acceptance.models import ManifestVersion, Switch
from acceptance.status.changes import changes_in_version
from acceptance.status.environments import status_of, statuses_of
from acceptance.status.task_references import references_of, task_for
from acceptance.views.drafts import first_draft, with_pasted_packages
from accounts.api.base import ApiView
from common.api import NoMisspeltKeys, ReasonSerializer
from orders.access import order_for


class Source(serializers.CharField):
    """Any text at all: the manifest reader names what is wrong with it, and on which line."""

    def __init__(self, **options: Any) -> None:
        super().__init__(trim_whitespace=False, **options)
        self.validators = []


class NewEnvironmentSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=50)


class ManifestSourceSerializer(serializers.Serializer):
    source = Source(help_text="The manifest's text, YAML or JSON.")  # type: ignore[assignment]


class PastedPackagesSerializer(ManifestSourceSerializer):
    packages = Source(help_text="The output of pip freeze or conda, or a requirements.txt.")


class RollbackSerializer(NoMisspeltKeys, ReasonSerializer):
    from_switch = serializers.UUIDField(required=False, allow_null=True, help_text="Refuse if another is current.")
    from_version = serializers.IntegerField(required=False, allow_null=True, help_text="Refuse if it is another.")


class Moment(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> datetime:
        try:
            day = parse_date(str(value))
        except ValueError:
            day = None
        return datetime.combine(day, time.max, UTC) if day else super().to_internal_value(value)


class MomentSerializer(serializers.Serializer):
    at = Moment(required=False, help_text="A time, or a date for the end of that day in UTC. Default: now.")


class Environments(ApiView):
    page_order = ("created_at",)

    @extend_schema(responses=out.EnvironmentSerializer(many=True))
    def get(self, request: Request, reference: str) -> Response:
        """An order's environments."""
        statuses = statuses_of(self.on_page(environments_of(order_for(self.actor, reference))))
        return self.get_paginated_response(out.EnvironmentSerializer(statuses, many=True).data)

    @extend_schema(request=NewEnvironmentSerializer, responses={201: out.EnvironmentSerializer})
    def post(self, request: Request, reference: str) -> Response:
        """Add an environment."""
        order = order_for(self.actor, reference)
        environment = add_environment(actor=self.actor, order=order, **self.body(NewEnvironmentSerializer))
        return self.one(out.EnvironmentSerializer, status_of(environment), 201)


class OneEnvironment(ApiView):
    @extend_schema(responses=out.EnvironmentSerializer)
    def get(self, request: Request, reference: str, name: str) -> Response:
        """An environment and its reference."""
        return self.one(out.EnvironmentSerializer, status_of(environment_for(self.actor, reference, name)))


class Versions(ApiView):
    queryset = ManifestVersion.objects.none()  # for the schema
    filterset_class = VersionFilter
    starts_slowly = True

    @extend_schema(responses=out.ManifestVersionSummarySerializer(many=True))
    def get(self, request: Request, reference: str, name: str) -> Response:
        """The manifest versions, newest first."""
        versions = environment_for(self.actor, reference, name).versions
        return self.page(out.ManifestVersionSummarySerializer, versions.defer("source").select_related("written_by"))

    @extend_schema(request=ManifestSourceSerializer, responses={201: out.ManifestVersionSerializer})
    def post(self, request: Request, reference: str, name: str) -> Response:
        """Store a manifest as the next version. It never changes afterwards."""
        environment = environment_for(self.actor, reference, name)
        add = add_version.prepare(actor=self.actor, environment=environment, **self.body(ManifestSourceSerializer))
        return self.once(lambda: self.one(out.ManifestVersionSerializer, add(), 201))


class Draft(ApiView):
    starts_slowly = True

    @extend_schema(responses=ManifestSourceSerializer)
    def get(self, request: Request, reference: str, name: str) -> Response:
        """A text to start the next version from: the latest one, or the preset's starter."""
        return Response({"source": first_draft(environment_for(self.actor, reference, name))})

    @extend_schema(request=PastedPackagesSerializer, responses=ManifestSourceSerializer)
    def post(self, request: Request, reference: str, name: str) -> Response:
        """Put a package list into a manifest's `dependencies`. Nothing is stored."""
        environment_for(self.actor, reference, name)
        source = with_pasted_packages(**self.body(PastedPackagesSerializer))
        return self.once(lambda: Response({"source": source}))


class OneVersion(ApiView):
    @extend_schema(responses=out.ManifestVersionSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """A manifest version with its text."""
        return self.one(out.ManifestVersionSerializer, version_for(self.actor, pk))


class VersionChanges(ApiView):
    @extend_schema(responses=out.ChangeRecordSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """What this version changes, keeps and loosens, compared with today's reference."""
        return self.one(out.ChangeRecordSerializer, changes_in_version(version_for(self.actor, pk)))


class ManifestSchema(ApiView):
    authentication_classes = ()
    permission_classes = ()

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """The manifest's JSON Schema, for editors."""
        return Response(json_schema())


class Switches(ApiView):
    queryset = Switch.objects.none()  # for the schema
    filterset_class = SwitchFilter

    @extend_schema(responses=out.SwitchSerializer(many=True))
    def get(self, request: Request, reference: str, name: str) -> Response:
        """Every adoption and rollback, newest first."""
        switches = environment_for(self.actor, reference, name).switches
        return self.page(out.SwitchSerializer, switches.select_related("run__version", "decided_by"))


class Rollback(ApiView):
    @extend_schema(request=RollbackSerializer, responses={201: out.SwitchSerializer})
    def post(self, request: Request, reference: str, name: str) -> Response:
        """Restore the adoption before the current one. For the switch owner."""
        environment = environment_for(self.actor, reference, name)
        switch = roll_back(actor=self.actor, environment=environment, **self.body(RollbackSerializer))
        return self.one(out.SwitchSerializer, switch, 201)


class RequestRollback(ApiView):
    @extend_schema(request=ReasonSerializer, responses={201: out.RequestedRollbackSerializer})
    def post(self, request: Request, reference: str, name: str) -> Response:
        """Ask the switch owner to roll back."""
        environment = environment_for(self.actor, reference, name)
        asked = request_rollback(actor=self.actor, environment=environment, **self.body(ReasonSerializer))
        return self.one(out.RequestedRollbackSerializer, asked, 201)


class DeclineRollback(ApiView):
    @extend_schema(request=ReasonSerializer, responses={201: out.RequestedRollbackSerializer})
    def post(self, request: Request, reference: str, name: str) -> Response:
        """Decline the open request to roll back. For the switch owner."""
        environment = environment_for(self.actor, reference, name)
        asked = decline_rollback(actor=self.actor, environment=environment, **self.body(ReasonSerializer))
        return self.one(out.RequestedRollbackSerializer, asked, 201)


class Tasks(ApiView):
    @extend_schema(responses=out.TaskReferenceSerializer(many=True))
    def get(self, request: Request, reference: str) -> Response:
        """An order's tasks, each with its reference."""
        tasks = self.on_page(order_for(self.actor, reference).tasks.select_related("environment"))
        return self.get_paginated_response(out.TaskReferenceSerializer(references_of(tasks), many=True).data)


class OneTask(ApiView):
    @extend_schema(parameters=[MomentSerializer], responses=out.TaskReferenceSerializer)
    def get(self, request: Request, reference: str, task: str) -> Response:
        """Which version is the reference for this task, now or at a past moment."""
        found = task_for(order_for(self.actor, reference), task)
        moment = MomentSerializer(data=request.query_params)
        moment.is_valid(raise_exception=True)
        return self.one(out.TaskReferenceSerializer, references_of([found], moment.validated_data.get("at"))[0])
