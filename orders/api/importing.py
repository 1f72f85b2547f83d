"""Calls that import units and hosts from CSV."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import ApiView
from accounts.api.parsers import ObjectParser
from accounts.models import StaffRole
from accounts.roles import require_staff
from orders import actions
from orders.actions.importing import sample_file
from orders.spreadsheets import MAX_BYTES, text_of


class FleetFileSerializer(serializers.Serializer):
    file = serializers.FileField(required=False, help_text="The file, in a multipart body.")
    source = serializers.CharField(required=False, trim_whitespace=False, help_text="Or its text.")  # type: ignore[assignment]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs) != 1:
            raise serializers.ValidationError("Give either `file` or `source`.")
        return {"source": attrs.get("source") or text_of(attrs["file"].read(MAX_BYTES + 1))}


class SampleFileSerializer(serializers.Serializer):
    source = serializers.CharField()  # type: ignore[assignment]


class ImportedGpuSerializer(serializers.Serializer):
    uuid = serializers.CharField()
    serial = serializers.CharField()


class ImportedRowSerializer(serializers.Serializer):
    row = serializers.IntegerField(help_text="As the spreadsheet numbers it.")
    unit = serializers.CharField()
    server = serializers.CharField(help_text="Empty unless several rows share the unit.")
    offer = serializers.CharField()
    serial = serializers.CharField()
    gpus = ImportedGpuSerializer(many=True)
    host = serializers.CharField()
    connection = serializers.CharField(help_text="Empty unless the row adds a host.")
    errors = serializers.ListField(child=serializers.CharField())  # type: ignore[assignment]


class FleetImportSerializer(serializers.Serializer):
    summary = serializers.CharField()
    rows = ImportedRowSerializer(many=True)
    ignored_columns = serializers.ListField(child=serializers.CharField())


class ImportView(ApiView):
    parser_classes = [ObjectParser, MultiPartParser]

    def source(self) -> str:
        require_staff(self.actor, StaffRole.OPERATIONS)
        return str(self.body(FleetFileSerializer)["source"])


class Preview(ImportView):
    @extend_schema(
        summary="Preview an import (operations)", request=FleetFileSerializer, responses=FleetImportSerializer
    )
    def post(self, request: Request) -> Response:
        """Stores nothing. Each row lists its errors."""
        return self.one(FleetImportSerializer, actions.preview_import(actor=self.actor, source=self.source()))


class ImportFleet(ImportView):
    @extend_schema(
        summary="Import units and hosts (operations)",
        request=FleetFileSerializer,
        responses={201: FleetImportSerializer},
    )
    def post(self, request: Request) -> Response:
        """All rows or none: the problem `invalid_rows` lists `errors` by row."""
        return self.one(FleetImportSerializer, actions.import_fleet(actor=self.actor, source=self.source()), 201)


class Sample(ApiView):
    @extend_schema(summary="A sample file to import (staff)", responses=SampleFileSerializer)
    def get(self, request: Request) -> Response:
        require_staff(self.actor)
        return self.one(SampleFileSerializer, {"source": sample_file()})
