"""Rebuilding a reference, removing old builds, and a run's packages."""

from uuid import UUID

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from acceptance import files
from acceptance.access import environment_for, run_for
from acceptance.actions.builds import rebuild_reference, remove_old_builds
from acceptance.api.serializers import RunSerializer
from accounts.api.base import ApiView
from orders.access import order_for


class BuildRemovalSerializer(serializers.Serializer):
    builds = serializers.IntegerField(help_text="How many are being removed, beside those that no run completed.")


class Rebuild(ApiView):
    @extend_schema(request=None, responses={201: RunSerializer})
    def post(self, request: Request, reference: str, name: str) -> Response:
        """Run the reference's manifest on today's host, and compare it with its own earlier results."""
        environment = environment_for(self.actor, reference, name)
        return self.one(RunSerializer, rebuild_reference(actor=self.actor, environment=environment), 201)


class RemoveBuilds(ApiView):
    @extend_schema(request=None, responses={202: BuildRemovalSerializer})
    def post(self, request: Request, reference: str) -> Response:
        """Remove the builds that no reference, rollback or pending adoption needs. The history has the outcome."""
        count = remove_old_builds(actor=self.actor, order=order_for(self.actor, reference))
        return self.one(BuildRemovalSerializer, {"builds": count}, 202)


class Requirements(ApiView):
    @extend_schema(responses={(200, "text/plain"): OpenApiTypes.STR})
    def get(self, request: Request, pk: UUID) -> FileResponse:
        """The packages that the run found installed, as a requirements file."""
        return files.requirements(run_for(self.actor, pk))
