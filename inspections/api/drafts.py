"""Calls on drafts. All are for staff."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import ApiView
from accounts.api.parsers import ObjectParser
from accounts.models import StaffRole
from accounts.roles import require_staff
from inspections import forms
from inspections.access import inspection_for, unit_for
from inspections.actions import drafts, issuing
from inspections.api import serializers as shapes
from inspections.listings import InspectionFilter
from inspections.models import Inspection
from inspections.reports import exports

TAGS = ["inspections"]


class DraftView(ApiView):
    def to_change(self, inspection_id: UUID) -> Inspection:
        """The role is checked before the body is read."""
        inspection = inspection_for(self.actor, inspection_id)
        require_staff(self.actor, StaffRole.OPERATIONS)
        return inspection


class Inspections(ApiView):
    queryset = Inspection.objects.none()
    filterset_class = InspectionFilter

    @extend_schema(tags=TAGS, responses=shapes.InspectionSummarySerializer(many=True))
    def get(self, request: Request) -> Response:
        """Drafts and issued inspections."""
        require_staff(self.actor)
        rows = Inspection.objects.select_related("report").defer("report__source", "report__envelope")
        return self.page(shapes.InspectionSummarySerializer, rows)


class UnitInspections(ApiView):
    @extend_schema(tags=TAGS, request=None, responses={201: shapes.InspectionSerializer})
    def post(self, request: Request, unit_id: UUID) -> Response:
        """Open a draft report on a unit. A unit has one draft at a time."""
        draft = drafts.open_draft(actor=self.actor, unit=unit_for(self.actor, unit_id))
        return self.one(shapes.InspectionSerializer, draft, 201)


class OneInspection(DraftView):
    @extend_schema(tags=TAGS, responses=shapes.InspectionSerializer)
    def get(self, request: Request, inspection_id: UUID) -> Response:
        """A draft, with its results as they now stand."""
        return self.one(shapes.InspectionSerializer, inspection_for(self.actor, inspection_id))

    @extend_schema(tags=TAGS, request=shapes.InspectionChangeSerializer, responses=shapes.InspectionSerializer)
    def patch(self, request: Request, inspection_id: UUID) -> Response:
        """Change the fields given."""
        draft = self.to_change(inspection_id)
        draft = drafts.edit_draft(actor=self.actor, inspection=draft, **self.body(shapes.InspectionChangeSerializer))
        return self.one(shapes.InspectionSerializer, draft)

    @extend_schema(tags=TAGS, responses={204: None})
    def delete(self, request: Request, inspection_id: UUID) -> Response:
        """Discard a draft that holds no live evidence."""
        drafts.discard_draft(actor=self.actor, inspection=self.to_change(inspection_id))
        return Response(status=204)


class Preview(ApiView):
    @extend_schema(tags=TAGS, responses={(200, "application/pdf"): OpenApiTypes.BINARY})
    def get(self, request: Request, inspection_id: UUID) -> HttpResponse:
        """The draft as a PDF, marked as a draft."""
        return exports.draft_pdf(inspection_for(self.actor, inspection_id))


class ImportEvidence(DraftView):
    parser_classes = [ObjectParser, MultiPartParser]
    max_json_bytes = 48 * 2**20
    starts_slowly = True

    @extend_schema(
        tags=TAGS, request=shapes.NewEvidenceSerializer, responses={201: shapes.InspectionEvidenceSerializer}
    )
    def post(self, request: Request, inspection_id: UUID) -> Response:
        """Import tool output of up to 32 MiB, recognised by content. An archive answers with its first file."""
        draft = self.to_change(inspection_id)
        body = self.body(shapes.NewEvidenceSerializer)
        files = forms.uploaded_output([body.pop("file")] if "file" in body else [], body.pop("text"))
        keep = drafts.import_evidence.prepare(actor=self.actor, inspection=draft, files=files, **body)
        return self.once(lambda: self.one(shapes.InspectionEvidenceSerializer, keep()[0], 201))


class OneEvidence(DraftView):
    @extend_schema(tags=TAGS, responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, inspection_id: UUID, evidence_id: UUID) -> HttpResponse:
        """The raw output, byte for byte."""
        row = get_object_or_404(inspection_for(self.actor, inspection_id).evidence, pk=evidence_id)
        return exports.evidence_file(row, row.name)

    @extend_schema(tags=TAGS, responses={204: None})
    def delete(self, request: Request, inspection_id: UUID, evidence_id: UUID) -> Response:
        """Remove imported output. What was gathered live stays."""
        drafts.remove_evidence(actor=self.actor, inspection=self.to_change(inspection_id), evidence_id=evidence_id)
        return Response(status=204)


class AddPhoto(DraftView):
    parser_classes = [MultiPartParser]
    starts_slowly = True

    @extend_schema(tags=TAGS, request=shapes.NewPhotoSerializer, responses={201: shapes.InspectionPhotoSerializer})
    def post(self, request: Request, inspection_id: UUID) -> Response:
        """Add a photo of up to 25 MiB. It is turned upright and loses all its metadata."""
        draft = self.to_change(inspection_id)
        body = self.body(shapes.NewPhotoSerializer)
        files = forms.uploaded_photos([body["file"]])
        keep = drafts.add_photos.prepare(actor=self.actor, inspection=draft, files=files, caption=body["caption"])
        return self.once(lambda: self.one(shapes.InspectionPhotoSerializer, keep()[0], 201))


class OnePhoto(DraftView):
    @extend_schema(tags=TAGS, responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, inspection_id: UUID, photo_id: UUID) -> HttpResponse:
        """The photo as it is kept."""
        return exports.photo_file(get_object_or_404(inspection_for(self.actor, inspection_id).photos, pk=photo_id))

    @extend_schema(tags=TAGS, request=shapes.PhotoChangeSerializer, responses=shapes.InspectionPhotoSerializer)
    def patch(self, request: Request, inspection_id: UUID, photo_id: UUID) -> Response:
        """Caption a draft's photo. An empty caption removes it."""
        draft = self.to_change(inspection_id)
        photo = get_object_or_404(draft.photos, pk=photo_id)
        if change := self.body(shapes.PhotoChangeSerializer):
            photo = drafts.caption_photo(actor=self.actor, inspection=draft, photo_id=photo_id, **change)
        return self.one(shapes.InspectionPhotoSerializer, photo)

    @extend_schema(tags=TAGS, responses={204: None})
    def delete(self, request: Request, inspection_id: UUID, photo_id: UUID) -> Response:
        """Remove a photo from a draft."""
        drafts.remove_photo(actor=self.actor, inspection=self.to_change(inspection_id), photo_id=photo_id)
        return Response(status=204)


class Issue(DraftView):
    starts_slowly = True

    @extend_schema(tags=TAGS, request=shapes.IssueSerializer, responses={201: shapes.ReportSerializer})
    def post(self, request: Request, inspection_id: UUID) -> Response:
        """Freeze and sign the draft. The report supersedes the unit's current one."""
        draft = self.to_change(inspection_id)
        issue = issuing.issue_report.prepare(actor=self.actor, inspection=draft, **self.body(shapes.IssueSerializer))
        return self.once(lambda: self.one(shapes.ReportSerializer, issue(), 201))
