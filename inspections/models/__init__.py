"""Drafts, their evidence, and the reports issued from them."""

from inspections.models.drafts import (
    MOST_BURN_SECONDS,
    REFERENCE_PREFIX,
    Condition,
    Evidence,
    Inspection,
    LiveRun,
    Photo,
    new_report_code,
)
from inspections.models.files import StoredFile, file_path, stored
from inspections.models.reports import Measurement, Printout, Report, ShareLink, measured, new_share_token

__all__ = [
    "MOST_BURN_SECONDS",
    "REFERENCE_PREFIX",
    "Condition",
    "Evidence",
    "Inspection",
    "LiveRun",
    "Measurement",
    "Photo",
    "Printout",
    "Report",
    "ShareLink",
    "StoredFile",
    "file_path",
    "measured",
    "new_report_code",
    "new_share_token",
    "stored",
]
