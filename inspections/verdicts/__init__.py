"""Judge readings against an offer, card by card."""

from inspections.verdicts.assessment import assess
from inspections.verdicts.results import Assessment, Evidence, GpuResult, Limit

__all__ = ["Assessment", "Evidence", "GpuResult", "Limit", "assess"]
