"""What the API takes and gives."""

from typing import Any

from django.conf import settings
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from common.verdicts import VERDICT_CHOICES
from inspections.actions.unattended import MAX_DAYS
from inspections.depths import DEPTHS
from inspections.live import MAX_BURN_SECONDS
from inspections.models import Condition, Evidence, Inspection, LiveRun, Photo, Report, ShareLink
from inspections.reports import circumstances, document
from orders.api.serializers import SerialLabelSerializer
from orders.models import Server, Unit
from remote.models import Job


class StatedLimitSerializer(serializers.Serializer):
    check = serializers.CharField(max_length=100)
    reason = serializers.CharField(max_length=500)


class PartConditionSerializer(serializers.Serializer):
    state = serializers.ChoiceField(Condition.choices)
    note = serializers.CharField(max_length=500, allow_blank=True, default="")


class NoStrays(serializers.Serializer):
    """A misspelt field would otherwise be dropped in silence, and with it a defect."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (strays := sorted(data.keys() - self.fields.keys())):
            raise serializers.ValidationError({name: ["There is no such field."] for name in strays})
        return super().to_internal_value(data)


class VisualConditionSerializer(NoStrays):
    chassis = PartConditionSerializer(required=False)
    connectors = PartConditionSerializer(required=False)
    fans = PartConditionSerializer(required=False)
    labels = PartConditionSerializer(required=False)
    damage = PartConditionSerializer(required=False)


class DraftFieldsSerializer(NoStrays):
    inspected_on = serializers.DateField(required=False)
    manufacturer = serializers.CharField(max_length=100, allow_blank=True, required=False)
    model = serializers.CharField(max_length=100, allow_blank=True, required=False)
    serials = SerialLabelSerializer(many=True, required=False)
    condition = VisualConditionSerializer(required=False)
    power = serializers.ChoiceField(Inspection.Power.choices, required=False)
    power_note = serializers.CharField(max_length=500, allow_blank=True, required=False)
    as_lot = serializers.BooleanField(required=False)
    limits = StatedLimitSerializer(many=True, required=False)
    notes = serializers.CharField(max_length=4000, allow_blank=True, required=False)
    publish_evidence = serializers.BooleanField(required=False)


class InspectionChangeSerializer(DraftFieldsSerializer):
    revision = serializers.IntegerField(required=False, help_text="Refuse if the draft has changed since this one.")


class InspectionEvidenceSerializer(serializers.ModelSerializer):
    formats = serializers.ListField(child=serializers.CharField())
    size = serializers.IntegerField(help_text="In bytes.")

    class Meta:
        model = Evidence
        fields = ["id", "name", "formats", "size", "sha256", "live_run", "server", "created_at"]


class InspectionPhotoSerializer(serializers.ModelSerializer):
    class Meta:
        model = Photo
        fields = ["id", "caption", "sha256"]


class InspectionSummarySerializer(serializers.Serializer):
    id = serializers.UUIDField()
    reference = serializers.CharField(source="code")
    unit = serializers.UUIDField(source="unit_id")
    issued = serializers.BooleanField()
    revision = serializers.IntegerField()
    created_at = serializers.DateTimeField()


class InspectionSerializer(InspectionSummarySerializer, DraftFieldsSerializer):
    evidence = serializers.SerializerMethodField()
    photos = serializers.SerializerMethodField()
    document = serializers.SerializerMethodField(help_text="The report's JSON as the draft now stands, or as issued.")

    @extend_schema_field(InspectionEvidenceSerializer(many=True))
    def get_evidence(self, inspection: Inspection) -> Any:
        return InspectionEvidenceSerializer(inspection.evidence.all(), many=True).data

    @extend_schema_field(InspectionPhotoSerializer(many=True))
    def get_photos(self, inspection: Inspection) -> Any:
        return InspectionPhotoSerializer(inspection.photos.all(), many=True).data

    @extend_schema_field(OpenApiTypes.OBJECT)
    def get_document(self, inspection: Inspection) -> dict[str, Any]:
        return inspection.report.document if inspection.issued else document.build(inspection)


class NewEvidenceSerializer(serializers.Serializer):
    text = serializers.CharField(default="", trim_whitespace=False, help_text="Pasted output.")
    file = serializers.FileField(required=False, help_text="Or a file or an archive, as multipart/form-data.")
    moment = serializers.ChoiceField(Evidence.Moment.choices, default="", allow_blank=True)
    simulated = serializers.BooleanField(default=False)
    server = serializers.CharField(
        default="", allow_blank=True, max_length=100, help_text="Its id or name, where the output does not tell."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if bool(attrs["text"].strip()) == ("file" in attrs):
            raise serializers.ValidationError("Send either text or a file.")
        return attrs


class NewPhotoSerializer(serializers.Serializer):
    file = serializers.FileField()
    caption = serializers.CharField(max_length=200, allow_blank=True, default="")


class PhotoChangeSerializer(serializers.Serializer):
    caption = serializers.CharField(max_length=200, allow_blank=True, required=False)


class IssueSerializer(serializers.Serializer):
    revision = serializers.IntegerField(required=False, help_text="Refuse if the draft has changed since this one.")


class _TestPythonSerializer(serializers.Serializer):
    python = serializers.CharField(
        max_length=200, required=False, allow_blank=True, help_text="A Python with PyTorch on the host."
    )
    install = serializers.CharField(
        max_length=500, required=False, allow_blank=True, help_text="pip's arguments, to build that Python instead."
    )


class InspectionScheduleSerializer(_TestPythonSerializer):
    every_days = serializers.IntegerField(min_value=0, max_value=MAX_DAYS, help_text="0 turns it off.")
    depth = serializers.ChoiceField(list(DEPTHS), default="quick")


class NewLiveInspectionsSerializer(_TestPythonSerializer):
    units = serializers.ListField(
        child=serializers.PrimaryKeyRelatedField(queryset=Unit.objects.all(), pk_field=serializers.UUIDField()),
        min_length=1,
        max_length=500,
    )
    burn_seconds = serializers.IntegerField(
        min_value=0, max_value=MAX_BURN_SECONDS, required=False, help_text="In place of the depth's. 0 for no load."
    )
    depth = serializers.ChoiceField(
        list(DEPTHS), required=False, help_text="`quick` when only `burn_seconds` is given."
    )

    servers = serializers.ListField(
        child=serializers.PrimaryKeyRelatedField(queryset=Server.objects.all(), pk_field=serializers.UUIDField()),
        required=False,
        max_length=500,
        help_text="Only these servers of the units.",
    )

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if not data.keys() & {"burn_seconds", "depth"}:
            raise serializers.ValidationError({"burn_seconds": "Give this or a depth."}, "required")
        return data


class LiveStepSerializer(serializers.Serializer):
    name = serializers.CharField()
    state = serializers.CharField(help_text="waiting, running, done or not_completed. Done is not a verdict.")
    notes = serializers.ListField(child=serializers.CharField())


class LiveInspectionSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    inspection = serializers.UUIDField(source="inspection_id")
    unit = serializers.UUIDField(source="inspection.unit_id")
    server = serializers.UUIDField(source="server_id", allow_null=True, help_text="Null in a unit of one server.")
    state = serializers.ChoiceField(Job.State.choices, source="job.state")
    reason = serializers.CharField(source="job.reason")
    trouble = serializers.CharField(source="job.trouble")
    simulated = serializers.BooleanField(source="job.host.simulated")
    burn_seconds = serializers.IntegerField()
    depth = serializers.CharField()
    steps = serializers.SerializerMethodField()
    created_at = serializers.DateTimeField()

    @extend_schema_field(LiveStepSerializer(many=True))
    def get_steps(self, run: LiveRun) -> Any:
        return LiveStepSerializer(circumstances.step_rows(run), many=True).data


class RefusedUnitSerializer(serializers.Serializer):
    unit = serializers.UUIDField()
    code = serializers.CharField()
    detail = serializers.CharField()


class StartedLiveInspectionsSerializer(serializers.Serializer):
    started = LiveInspectionSerializer(many=True)
    refused = RefusedUnitSerializer(many=True)


class ReportSummarySerializer(serializers.Serializer):
    reference = serializers.CharField(source="code")
    item = serializers.CharField(source="document.item.name")
    verdict = serializers.ChoiceField(VERDICT_CHOICES)
    summary = serializers.CharField(source="document.summary")
    simulated = serializers.BooleanField()
    sha256 = serializers.CharField(help_text="Of the file report.json.")
    issued_at = serializers.DateTimeField(source="created_at")
    superseded_by = serializers.CharField(source="superseded_by.code", allow_null=True)
    url = serializers.SerializerMethodField(help_text="The report's page.")

    def get_url(self, report: Report) -> str:
        return settings.SITE_URL + report.get_absolute_url()


class ReportSerializer(ReportSummarySerializer):
    document = serializers.DictField()
    files = serializers.SerializerMethodField(help_text="The path of each file on this portal, by name.")

    def get_files(self, report: Report) -> dict[str, str]:
        content = report.document
        raw = content["evidence_published"] or self.context["request"].user.is_staff
        attached = [row["file"] for row in content["photos"] + (content["evidence"] if raw else [])]
        names = ["report.pdf", "report.json", "report.csv", "report.dsse.json", *attached]
        return {name: reverse("api:report-file", args=[report.code, name]) for name in names}


class NewShareLinkSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            "label": serializers.CharField(max_length=100, allow_blank=True, default="")
        }  # Field has its own `label`


class ShareLinkSerializer(serializers.ModelSerializer):
    url = serializers.SerializerMethodField()

    class Meta:
        model = ShareLink
        fields = ["id", "label", "url", "created_at", "revoked_at"]

    def get_url(self, link: ShareLink) -> str | None:
        return None if link.revoked_at else settings.SITE_URL + link.get_absolute_url()
