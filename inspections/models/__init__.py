"""Drafts, their evidence, and the reports issued from them."""

from inspections.models.drafts import (
    REFERENCE_PREFIX,
    Condition,
    Evidence,
    Inspection,
    LiveRun,
    Photo,
    new_report_code,
)
from inspections.models.files import StoredFile, file_path, stored, write_ahead
from inspections.models.health import Fault, HealthCheck, InspectionSchedule
from inspections.models.reports import Printout, Report, ReportedGpu, ShareLink, new_share_token, reported

__all__ = [
    "REFERENCE_PREFIX",
    "Condition",
    "Evidence",
    "Fault",
    "HealthCheck",
    "Inspection",
    "InspectionSchedule",
    "LiveRun",
    "Photo",
    "Printout",
    "Report",
    "ReportedGpu",
    "ShareLink",
    "StoredFile",
    "file_path",
    "new_report_code",
    "new_share_token",
    "reported",
    "stored",
    "write_ahead",
]
