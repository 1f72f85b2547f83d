from django.urls import URLPattern, path

from inspections import sockets as consumers
from inspections.api import drafts as drafts_api
from inspections.api import fleet as fleet_api
from inspections.api import health as health_api
from inspections.api import live_runs as live_api
from inspections.api import reports as reports_api
from inspections.views import drafts, fleet, health, live_runs, reports

DRAFT = "inspections/<uuid:inspection_id>"
HEALTH = "health-checks/<uuid:check_id>"
LIVE = "live-inspections/<uuid:run_id>"
REPORT = "reports/<slug:code>"

pages: list[URLPattern] = [
    path("hardware/", fleet.search, name="hardware-search"),
    path("units/", fleet.units, name="units"),
    path("fleet/", fleet.units, name="fleet"),  # its other released address
    path("fleet/gpus/", fleet.gpus, name="fleet-gpus"),
    path("fleet/cards/<path:uuid>/", fleet.history, name="gpu-history"),
    path("inspections/", fleet.inspections, name="inspections"),
    path("inspections/schedule/", live_runs.schedule, name="inspection-schedule"),
    path("inspections/live/", live_runs.start, name="inspect-live"),
    path("inspections/live/<uuid:run_id>/", live_runs.watch, name="live-inspection"),
    path("inspections/live/<uuid:run_id>/samples/", live_runs.samples, name="live-inspection-samples"),
    path("inspections/live/<uuid:run_id>/cancel/", live_runs.cancel, name="live-inspection-cancel"),
    path("units/<uuid:unit_id>/inspections/", drafts.open_draft, name="inspection-open"),
    path(f"{DRAFT}/", drafts.draft, name="inspection"),
    path(f"{DRAFT}/edit/", drafts.edit, name="inspection-edit"),
    path(f"{DRAFT}/import/", drafts.import_output, name="inspection-import"),
    path(f"{DRAFT}/issue/", drafts.issue, name="inspection-issue"),
    path(f"{DRAFT}/discard/", drafts.discard, name="inspection-discard"),
    path(f"{DRAFT}/preview.pdf", drafts.preview, name="inspection-preview"),
    path(f"{DRAFT}/evidence/<uuid:evidence_id>/", drafts.evidence, name="draft-evidence"),
    path(f"{DRAFT}/evidence/<uuid:evidence_id>/remove/", drafts.remove_evidence, name="draft-evidence-remove"),
    path(f"{DRAFT}/photos/", drafts.add_photos, name="inspection-photos"),
    path(f"{DRAFT}/photos/<uuid:photo_id>/", drafts.photo, name="draft-photo"),
    path(f"{DRAFT}/photos/<uuid:photo_id>/caption/", drafts.caption_photo, name="draft-photo-caption"),
    path(f"{DRAFT}/photos/<uuid:photo_id>/remove/", drafts.remove_photo, name="draft-photo-remove"),
    path(f"{REPORT}/", reports.report, name="report"),
    path(f"{REPORT}/files/<str:name>", reports.report_file, name="report-file"),
    path(f"{REPORT}/correct/", reports.correct, name="report-correct"),
    path(f"{REPORT}/links/", reports.share, name="report-share"),
    path(f"{REPORT}/links/<uuid:link_id>/revoke/", reports.revoke, name="report-link-revoke"),
    path("orders/<str:reference>/health-checks/", health.start, name="health-checks"),
    path(f"{HEALTH}/", health.show, name="health-check"),
    path(f"{HEALTH}/evidence.json", health.evidence, name="health-check-evidence"),
    path(f"{HEALTH}/cancel/", health.cancel, name="health-check-cancel"),
    path(f"{HEALTH}/note/", health.note, name="health-check-note"),
    path("shared/<slug:token>/", reports.shared, name="shared-report"),
    path("shared/<slug:token>/<str:name>", reports.shared_file, name="shared-file"),
]
api: list[URLPattern] = [
    path("fleet/units/", fleet_api.FleetUnits.as_view(), name="fleet"),
    path("fleet/gpus/", fleet_api.FleetGpus.as_view(), name="fleet-gpus"),
    path("fleet/cards/<path:uuid>/", fleet_api.OneGpu.as_view(), name="gpu-history"),
    path("inspections/", drafts_api.Inspections.as_view(), name="inspections"),
    path("units/<uuid:unit_id>/inspections/", drafts_api.UnitInspections.as_view(), name="inspection-open"),
    path(f"{DRAFT}/", drafts_api.OneInspection.as_view(), name="inspection"),
    path(f"{DRAFT}/preview.pdf", drafts_api.Preview.as_view(), name="inspection-preview"),
    path(f"{DRAFT}/evidence/", drafts_api.ImportEvidence.as_view(), name="inspection-import"),
    path(f"{DRAFT}/evidence/<uuid:evidence_id>/", drafts_api.OneEvidence.as_view(), name="draft-evidence"),
    path(f"{DRAFT}/photos/", drafts_api.AddPhoto.as_view(), name="inspection-photos"),
    path(f"{DRAFT}/photos/<uuid:photo_id>/", drafts_api.OnePhoto.as_view(), name="draft-photo"),
    path(f"{DRAFT}/issue/", drafts_api.Issue.as_view(), name="inspection-issue"),
    path("live-inspections/", live_api.LiveInspections.as_view(), name="live-inspections"),
    path(f"{LIVE}/", live_api.OneLiveInspection.as_view(), name="live-inspection"),
    path(f"{LIVE}/events/", live_api.LiveEvents.as_view(), name="live-inspection-events"),
    path(f"{LIVE}/cancel/", live_api.CancelLive.as_view(), name="live-inspection-cancel"),
    path("inspection-schedule/", live_api.Schedule.as_view(), name="inspection-schedule"),
    path("orders/<str:reference>/health-checks/", health_api.HealthChecks.as_view(), name="health-checks"),
    path(f"{HEALTH}/", health_api.OneHealthCheck.as_view(), name="health-check"),
    path(f"{HEALTH}/evidence.json", health_api.HealthEvidence.as_view(), name="health-check-evidence"),
    path(f"{HEALTH}/events/", health_api.HealthEvents.as_view(), name="health-check-events"),
    path(f"{HEALTH}/cancel/", health_api.CancelHealthCheck.as_view(), name="health-check-cancel"),
    path(f"{HEALTH}/note/", health_api.NoteFaults.as_view(), name="health-check-note"),
    path("reports/", reports_api.Reports.as_view(), name="reports"),
    path(f"{REPORT}/", reports_api.OneReport.as_view(), name="report"),
    path(f"{REPORT}/files/<str:name>", reports_api.ReportFile.as_view(), name="report-file"),
    path(f"{REPORT}/correct/", reports_api.Correct.as_view(), name="report-correct"),
    path(f"{REPORT}/links/", reports_api.Links.as_view(), name="report-links"),
    path(f"{REPORT}/links/<uuid:link_id>/revoke/", reports_api.RevokeLink.as_view(), name="report-link-revoke"),
    path("orders/<str:reference>/report/", reports_api.OrderReport.as_view(), name="order-report"),
]
sockets: list[URLPattern] = [
    path("ws/inspections/", consumers.ListSocket.as_asgi(), name="inspections-socket"),  # type: ignore[arg-type]
    path(f"ws/{DRAFT}/", consumers.DraftSocket.as_asgi(), name="inspection-socket"),  # type: ignore[arg-type]
    path(f"ws/{HEALTH}/", consumers.HealthCheckSocket.as_asgi(), name="health-check-socket"),  # type: ignore[arg-type]
    path(f"ws/{LIVE}/", consumers.LiveRunSocket.as_asgi(), name="live-inspection-socket"),  # type: ignore[arg-type]
]
