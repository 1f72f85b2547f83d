from django.urls import URLPattern, path

from inspections import sockets as consumers
from inspections.api import drafts as draft_calls
from inspections.api import fleet as fleet_calls
from inspections.api import reports as report_calls
from inspections.views import drafts, fleet, live_runs, reports

_DRAFT = "inspections/<uuid:inspection_id>"
_LIVE = "live-inspections/<uuid:run_id>"
_REPORT = "reports/<slug:code>"

pages: list[URLPattern] = [
    path("fleet/", fleet.units, name="fleet"),
    path("fleet/gpus/", fleet.gpus, name="fleet-gpus"),
    path("fleet/cards/<path:uuid>/", fleet.card, name="card"),
    path("inspections/", drafts.inspections, name="inspections"),
    path("inspections/live/", live_runs.start, name="inspect-live"),
    path("inspections/live/<uuid:run_id>/", live_runs.watch, name="live-inspection"),
    path("inspections/live/<uuid:run_id>/samples/", live_runs.samples, name="live-inspection-samples"),
    path("inspections/live/<uuid:run_id>/cancel/", live_runs.cancel, name="live-inspection-cancel"),
    path("units/<uuid:unit_id>/inspections/", drafts.open_draft, name="inspection-open"),
    path(f"{_DRAFT}/", drafts.draft, name="inspection"),
    path(f"{_DRAFT}/edit/", drafts.edit, name="inspection-edit"),
    path(f"{_DRAFT}/import/", drafts.import_output, name="inspection-import"),
    path(f"{_DRAFT}/issue/", drafts.issue, name="inspection-issue"),
    path(f"{_DRAFT}/discard/", drafts.discard, name="inspection-discard"),
    path(f"{_DRAFT}/preview.pdf", drafts.preview, name="inspection-preview"),
    path(f"{_DRAFT}/evidence/<uuid:evidence_id>/", drafts.evidence, name="draft-evidence"),
    path(f"{_DRAFT}/evidence/<uuid:evidence_id>/remove/", drafts.remove_evidence, name="draft-evidence-remove"),
    path(f"{_DRAFT}/photos/", drafts.add_photos, name="inspection-photos"),
    path(f"{_DRAFT}/photos/<uuid:photo_id>/", drafts.photo, name="draft-photo"),
    path(f"{_DRAFT}/photos/<uuid:photo_id>/remove/", drafts.remove_photo, name="draft-photo-remove"),
    path(f"{_REPORT}/", reports.report, name="report"),
    path(f"{_REPORT}/files/<str:name>", reports.report_file, name="report-file"),
    path(f"{_REPORT}/correct/", reports.correct, name="report-correct"),
    path(f"{_REPORT}/links/", reports.share, name="report-share"),
    path(f"{_REPORT}/links/<uuid:link_id>/revoke/", reports.revoke, name="report-link-revoke"),
    path("shared/<slug:token>/", reports.shared, name="shared-report"),
    path("shared/<slug:token>/<str:name>", reports.shared_file, name="shared-file"),
]
api: list[URLPattern] = [
    path("fleet/units/", fleet_calls.FleetUnits.as_view(), name="fleet"),
    path("fleet/gpus/", fleet_calls.FleetGpus.as_view(), name="fleet-gpus"),
    path("fleet/cards/<path:uuid>/", fleet_calls.OneCard.as_view(), name="card"),
    path("inspections/", draft_calls.Inspections.as_view(), name="inspections"),
    path("units/<uuid:unit_id>/inspections/", draft_calls.UnitInspections.as_view(), name="inspection-open"),
    path(f"{_DRAFT}/", draft_calls.OneInspection.as_view(), name="inspection"),
    path(f"{_DRAFT}/preview.pdf", draft_calls.Preview.as_view(), name="inspection-preview"),
    path(f"{_DRAFT}/evidence/", draft_calls.ImportEvidence.as_view(), name="inspection-import"),
    path(f"{_DRAFT}/evidence/<uuid:evidence_id>/", draft_calls.OneEvidence.as_view(), name="draft-evidence"),
    path(f"{_DRAFT}/photos/", draft_calls.AddPhoto.as_view(), name="inspection-photos"),
    path(f"{_DRAFT}/photos/<uuid:photo_id>/", draft_calls.OnePhoto.as_view(), name="draft-photo"),
    path(f"{_DRAFT}/issue/", draft_calls.Issue.as_view(), name="inspection-issue"),
    path("live-inspections/", draft_calls.LiveInspections.as_view(), name="live-inspections"),
    path(f"{_LIVE}/", draft_calls.OneLiveInspection.as_view(), name="live-inspection"),
    path(f"{_LIVE}/events/", draft_calls.LiveEvents.as_view(), name="live-inspection-events"),
    path(f"{_LIVE}/cancel/", draft_calls.CancelLive.as_view(), name="live-inspection-cancel"),
    path("reports/", report_calls.Reports.as_view(), name="reports"),
    path(f"{_REPORT}/", report_calls.OneReport.as_view(), name="report"),
    path(f"{_REPORT}/files/<str:name>", report_calls.ReportFile.as_view(), name="report-file"),
    path(f"{_REPORT}/correct/", report_calls.Correct.as_view(), name="report-correct"),
    path(f"{_REPORT}/links/", report_calls.Links.as_view(), name="report-links"),
    path(f"{_REPORT}/links/<uuid:link_id>/revoke/", report_calls.RevokeLink.as_view(), name="report-link-revoke"),
    path("orders/<str:reference>/report/", report_calls.OrderReport.as_view(), name="order-report"),
]
sockets: list[URLPattern] = [
    path("ws/inspections/", consumers.ListSocket.as_asgi(), name="inspections-socket"),  # type: ignore[arg-type]
    path(f"ws/{_DRAFT}/", consumers.DraftSocket.as_asgi(), name="inspection-socket"),  # type: ignore[arg-type]
    path(f"ws/{_LIVE}/", consumers.LiveRunSocket.as_asgi(), name="live-inspection-socket"),  # type: ignore[arg-type]
]
