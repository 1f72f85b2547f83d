"""Calls on issued reports."""

from uuid import UUID

from django.http import Http404, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import ApiView
from accounts.roles import require_staff
from inspections.access import report_for, reports_for
from inspections.actions import issuing
from inspections.api import serializers as shapes
from inspections.listings import ReportFilter
from inspections.models import Report, ShareLink
from inspections.reports import exports, pinned_report
from orders.access import order_for

TAGS = ["reports"]


class Reports(ApiView):
    queryset = Report.objects.none()
    filterset_class = ReportFilter

    @extend_schema(tags=TAGS, responses=shapes.ReportSummarySerializer(many=True))
    def get(self, request: Request) -> Response:
        """The issued reports that you may read."""
        return self.page(shapes.ReportSummarySerializer, reports_for(self.actor).defer("envelope"))


class OneReport(ApiView):
    @extend_schema(tags=TAGS, responses=shapes.ReportSerializer)
    def get(self, request: Request, code: str) -> Response:
        """An issued report and the addresses of its files."""
        return self.one(shapes.ReportSerializer, report_for(self.actor, code))


class ReportFile(ApiView):
    @extend_schema(
        tags=TAGS, responses={(200, "application/json"): OpenApiTypes.OBJECT, (200, "*/*"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request, code: str, name: str) -> HttpResponse:
        """report.pdf, report.json, report.csv, report.dsse.json (the signed record), a photo or raw evidence."""
        return exports.report_file(report_for(self.actor, code), name, staff=self.actor.is_staff)


class OrderReport(ApiView):
    @extend_schema(tags=TAGS, responses=shapes.ReportSerializer)
    def get(self, request: Request, reference: str) -> Response:
        """The report that the order's latest delivery pinned, or 404 when there is none."""
        delivery = order_for(self.actor, reference).deliveries.order_by("-created_at").first()
        if not (report := delivery and pinned_report(delivery)):
            raise Http404
        return self.one(shapes.ReportSerializer, report)


class Correct(ApiView):
    starts_slowly = True

    @extend_schema(tags=TAGS, request=None, responses={201: shapes.InspectionSerializer})
    def post(self, request: Request, code: str) -> Response:
        """Open a draft that is a copy of this report."""
        correct = issuing.correct_report.prepare(actor=self.actor, report=report_for(self.actor, code))
        return self.once(lambda: self.one(shapes.InspectionSerializer, correct(), 201))


class Links(ApiView):
    queryset = ShareLink.objects.none()

    @extend_schema(tags=TAGS, responses=shapes.ShareLinkSerializer(many=True))
    def get(self, request: Request, code: str) -> Response:
        """The report's share links, for staff."""
        report = report_for(self.actor, code)
        require_staff(self.actor)
        return self.page(shapes.ShareLinkSerializer, report.links.all())

    @extend_schema(tags=TAGS, request=shapes.NewShareLinkSerializer, responses={201: shapes.ShareLinkSerializer})
    def post(self, request: Request, code: str) -> Response:
        """Make a link that opens this report without signing in."""
        report = report_for(self.actor, code)
        link = issuing.share_report(actor=self.actor, report=report, **self.body(shapes.NewShareLinkSerializer))
        return self.one(shapes.ShareLinkSerializer, link, 201)


class RevokeLink(ApiView):
    @extend_schema(tags=TAGS, request=None, responses=shapes.ShareLinkSerializer)
    def post(self, request: Request, code: str, link_id: UUID) -> Response:
        """Stop a link for good."""
        link = issuing.revoke_link(actor=self.actor, report=report_for(self.actor, code), link_id=link_id)
        return self.one(shapes.ShareLinkSerializer, link)
